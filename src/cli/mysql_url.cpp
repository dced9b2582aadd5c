#include "cli/mysql_url.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.h"
#include "cli/database_failure.h"

namespace route_router::cli {
namespace {

// Unset unless all of the text is a number.
std::optional<unsigned> number_in(std::string_view text, int base) {
  unsigned number = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number, base);
  return result.ec == std::errc() && result.ptr == end ? std::optional(number) : std::nullopt;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at];
      continue;
    }
    const unsigned byte =
        at + 2 < text.size() ? number_in(text.substr(at + 1, 2), 16).value_or(0) : 0;
    if (byte == 0) throw unreadable_target("has a % that is not followed by a character's code");
    decoded += static_cast<char>(byte);
    at += 2;
  }
  return decoded;
}

// Removes from `text` all from `separator` on, and returns what followed the separator.
std::optional<std::string_view> cut_tail(std::string_view& text, std::size_t separator) {
  if (separator == std::string_view::npos) return std::nullopt;
  return std::exchange(text, text.substr(0, separator)).substr(separator + 1);
}

TlsMode parse_tls_mode(std::string_view text) {
  const std::string mode = replace_all(ascii_upper(text), "-", "_");
  if (mode == "DISABLED") return TlsMode::kDisabled;
  if (mode == "PREFERRED") return TlsMode::kPreferred;
  if (mode == "REQUIRED") return TlsMode::kRequired;
  if (mode == "VERIFY_IDENTITY") return TlsMode::kVerifyIdentity;
  throw unreadable_target(
      "has an ssl-mode other than DISABLED, PREFERRED, REQUIRED and VERIFY_IDENTITY");
}

void set_parameter(MySqlUrl& url, std::string_view parameter) {
  const std::string value = percent_decoded(cut_tail(parameter, parameter.find('=')).value_or(""));
  const std::string name = replace_all(parameter, "_", "-");
  const std::pair<std::string_view, std::string*> paths[] = {{"socket", &url.socket},
                                                             {"ssl-ca", &url.ssl_ca},
                                                             {"ssl-cert", &url.ssl_cert},
                                                             {"ssl-key", &url.ssl_key},
                                                             {"defaults-file", &url.defaults_file}};
  for (const auto& [known, path] : paths) {
    if (name == known) {
      *path = value;
      return;
    }
  }
  if (name == "ssl-mode") {
    url.tls = parse_tls_mode(value);
  } else if (name == "connect-timeout") {
    const auto seconds = number_in(value, 10);
    if (!seconds) throw unreadable_target("has a connect-timeout that is not a number of seconds");
    url.connect_timeout = *seconds;
  } else {
    throw unreadable_target(
        "has a parameter other than socket, ssl-mode, ssl-ca, ssl-cert, ssl-key, connect-timeout "
        "and defaults-file");
  }
}

void set_address(MySqlUrl& url, std::string_view address) {
  const bool is_ipv6 = address.starts_with('[');
  const std::size_t colon = address.find(':', is_ipv6 ? address.find(']') : 0);
  if (const auto port = cut_tail(address, colon)) {
    const unsigned number = number_in(*port, 10).value_or(0);
    if (number == 0 || number > 65535) throw unreadable_target("has a port that is not valid");
    url.port = *port;
  }
  if (is_ipv6 && address.ends_with(']')) address = address.substr(1, address.size() - 2);
  url.host = percent_decoded(address);
}

}  // namespace

MySqlUrl parse_mysql_url(std::string_view rest) {
  MySqlUrl url;
  // The last @ ends the password, which may so hold most characters as they are.
  if (const auto address = cut_tail(rest, rest.rfind('@'))) {
    const bool has_path = rest.find_first_of("/?", rest.find('@')) != std::string_view::npos;
    if (const auto password = cut_tail(rest, rest.find(':'))) {
      url.password = percent_decoded(*password);
    }
    // Then the @ may belong to a database or a parameter, and what follows it is not a host.
    if (has_path || rest.find_first_of("/?") != std::string_view::npos) {
      throw unreadable_target("has an @ out of place");
    }
    url.user = percent_decoded(std::exchange(rest, *address));
  }
  if (const auto parameters = cut_tail(rest, rest.find('?'))) {
    for (std::string_view parameter : split(*parameters, '&')) {
      if (!parameter.empty()) set_parameter(url, parameter);
    }
  }
  url.database = percent_decoded(cut_tail(rest, rest.find('/')).value_or(""));
  set_address(url, rest);
  return url;
}

}  // namespace route_router::cli
