#include "cli/database_failure.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace route_router::cli {
namespace {

// Servers cut longer names short, and a piece of a name could not be found again to hide it.
constexpr std::size_t kLongestWholeName = 32;

constexpr char kEscapeHint[] =
    "In a URL, write @ / ? # % and a space in a password as %40 %2F %3F %23 %25 and %20. Or leave "
    "it out, and set PGPASSWORD or MYSQL_PWD.";

// What libpq, libmariadb and the servers say, and what is said for it here.
constexpr std::pair<std::string_view, std::string_view> kCauses[] = {
    {"authentication failed", "authentication failed"},
    {"Access denied", "access was denied"},
    {"no password supplied", "no password was supplied"},
    {"FATAL:  role", "the role does not exist or may not log in"},
    {"FATAL:  database", "the database does not exist or is closed"},
    {"Unknown database", "the database does not exist"},
    {"pg_hba.conf", "pg_hba.conf does not allow the connection"},
    {"could not translate host name", "the host is unknown"},
    {"Unknown server host", "the host is unknown"},
    {"timeout expired", "the server did not answer in time"},
    {"did not answer", "the server did not answer in time"},
    {"Is the server running", "no server answers there"},
    {"Can't connect", "no server answers there"},
    {"SSL", "TLS could not be set up"},
    {"invalid ", "a setting is not valid"},
};

bool is_plain(std::string_view text, std::string_view punctuation) {
  return valid_utf8_prefix(text) == text.size() && std::ranges::all_of(text, [&](char c) {
           return is_ascii_alnum(c) || (c & 0x80) != 0 || contains(punctuation, {&c, 1});
         });
}

bool looks_as_meant(const Attempt& attempt) {
  using std::ranges::all_of;
  const auto is_name = [](std::string_view name) {
    const bool is_ipv6 = std::ranges::count(name, ':') > 1 &&
                         name.find_first_not_of("0123456789abcdef:") == std::string_view::npos;
    return is_ipv6 || is_plain(name, "_-.");
  };
  return all_of(attempt.names, is_name) &&
         all_of(attempt.paths, [](std::string_view path) { return is_plain(path, "_-./"); }) &&
         all_of(attempt.ports,
                [](std::string_view port) { return port.size() <= 5 && all_of(port, is_digit); }) &&
         all_of(attempt.hidden, [](std::string_view value) {
           return value.size() <= kLongestWholeName && is_plain(value, "_-.");
         });
}

// Replaces `word` wherever it stands alone. Quotation marks depend on the server's language.
std::string without_word(std::string_view text, std::string_view word) {
  if (word.empty()) return std::string(text);
  const auto joins = [&](std::size_t at) {
    return at < text.size() && (is_ascii_alnum(text[at]) || contains("_-./", text.substr(at, 1)));
  };
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (text.substr(at).starts_with(word) && !joins(at - 1) && !joins(at + word.size())) {
      result += "...";
      at += word.size();
    } else {
      result += text[at++];
    }
  }
  return result;
}

}  // namespace

Error connection_failure(std::string_view library_message, const Attempt& attempt) {
  if (looks_as_meant(attempt) && valid_utf8_prefix(library_message) == library_message.size()) {
    std::string message = without_word(trim(library_message), attempt.password);
    for (const std::string& value : attempt.hidden) message = without_word(message, value);
    return {ErrorKind::kInvalidValue, "could not connect: " + message};
  }
  const auto* cause = std::ranges::find_if(
      kCauses, [&](const auto& known) { return contains(library_message, known.first); });
  return {
      ErrorKind::kInvalidValue,
      "could not connect" + (cause == std::end(kCauses) ? "" : ": " + std::string(cause->second)),
      kEscapeHint, "The full message is not shown, in case it holds a password."};
}

Error unreadable_target(std::string_view problem) {
  return {ErrorKind::kInvalidValue, "the connection string " + std::string(problem), kEscapeHint,
          "It is not shown, in case it holds a password."};
}

}  // namespace route_router::cli
