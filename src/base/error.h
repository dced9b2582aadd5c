// The one exception that the core throws for bad input. The PostgreSQL layer turns it into an
// ereport with the SQLSTATE of its kind. Cancellation and std::bad_alloc are other types, so
// `catch (const Error&)` never swallows them.
#pragma once

#include <exception>
#include <string>
#include <utility>

namespace route_router {

enum class ErrorKind {
  kInvalidValue,    // 22023: a bad rule, pipeline, mode, version, table id or sink
  kInvalidPattern,  // 2201B: a pattern that the version refuses
  kUnsupported,     // 0A000: valid Java that cannot be reproduced exactly
  kLimit,           // 54000: a stated limit, or an exhausted budget
};

// `message` starts in lower case and has no full stop; `hint` and `detail` are sentences.
struct Error : std::exception {
  Error(ErrorKind kind, std::string message, std::string hint = {}, std::string detail = {})
      : kind(kind), message(std::move(message)), hint(std::move(hint)), detail(std::move(detail)) {}

  const char* what() const noexcept override { return message.c_str(); }

  ErrorKind kind;
  std::string message;
  std::string hint;
  std::string detail;
};

constexpr const char* sqlstate(ErrorKind kind) {
  constexpr const char* kStates[] = {"22023", "2201B", "0A000", "54000"};
  return kStates[static_cast<int>(kind)];
}

}  // namespace route_router
