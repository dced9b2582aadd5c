// Every code that a finding can have. The build takes them from the pages in docs/findings, so a
// check that emits a code without a page does not compile. A page begins like this:
//
//   # unrouted
//
//   **Warning or info.** One sentence on what is wrong.
//   One sentence on what to do.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace route_router {

enum class Severity : std::uint8_t { kError, kWarning, kInfo };

constexpr std::string_view name_of(Severity severity) {
  constexpr std::string_view kNames[] = {"error", "warning", "info"};
  return kNames[static_cast<int>(severity)];
}

struct RegisteredCode {
  std::string_view name;
  // The usual one first; the others depend on the case.
  std::array<std::optional<Severity>, 3> severities;
};

inline constexpr RegisteredCode kRegistry[] = {
#define CODE(name, ...) {#name, {__VA_ARGS__}},
#include "finding_codes.inc"
#undef CODE
};

class Code {
 public:
  // An unknown name runs off the table, which is an error at compile time.
  consteval Code(const char* name) {
    while (kRegistry[index_].name != name) ++index_;
  }

  // Letter case and spaces around the name do not count.
  static std::optional<Code> find(std::string_view name);
  // By name.
  static std::vector<Code> all();

  constexpr std::string_view name() const { return kRegistry[index_].name; }
  constexpr const RegisteredCode& registered() const { return kRegistry[index_]; }
  constexpr bool allows(Severity severity) const {
    return std::ranges::count(registered().severities, severity) > 0;
  }

  // "warning", or "warning or error" where it depends on the case.
  std::string severities() const;
  // Its page in Markdown, and the two sentences that the page opens with.
  std::string_view page() const;
  std::string_view summary() const;
  std::string_view help() const;

  constexpr auto operator<=>(const Code&) const = default;

 private:
  constexpr Code() = default;

  std::uint8_t index_ = 0;
};

// docs/findings.md, which sorts the codes into chapters.
std::string_view index_of_codes();

}  // namespace route_router
