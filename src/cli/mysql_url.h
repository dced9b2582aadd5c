// Reads mysql://user[:password]@host[:port]/[database][?name=value&...]. libmariadb takes no URLs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace route_router::cli {

enum class TlsMode { kDisabled, kPreferred, kRequired, kVerifyIdentity };

// What is empty or unset is left to the client's option files and environment.
struct MySqlUrl {
  std::string user;
  std::optional<std::string> password;
  std::string host;
  std::string port;  // digits
  std::string database;
  std::string socket;
  std::optional<TlsMode> tls;
  std::string ssl_ca;
  std::string ssl_cert;
  std::string ssl_key;
  std::string defaults_file;
  std::optional<unsigned> connect_timeout;  // seconds
};

// `rest` is what follows "://". Throws Error, which quotes nothing of it.
MySqlUrl parse_mysql_url(std::string_view rest);

}  // namespace route_router::cli
