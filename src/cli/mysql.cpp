// A live source on libmariadb, which speaks to MySQL and MariaDB.
#include <mariadb/errmsg.h>
#include <mariadb/mysql.h>
#include <mariadb/mysqld_error.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <exception>
#include <filesystem>
#include <fstream>
#include <map>
#include <new>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/keys.h"
#include "base/text.h"
#include "cli/database.h"
#include "cli/files.h"
#include "tables/live/catalog.h"

namespace route_router::cli {
namespace {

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
  std::optional<TlsMode> tls_in_files;  // read only if `tls` is unset
  std::string ssl_ca;
  std::string ssl_cert;
  std::string ssl_key;
  std::string defaults_file;
  std::optional<unsigned> connect_timeout;  // seconds
};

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

// The library cannot check a certificate without its host name, so VERIFY_CA checks both.
TlsMode parse_tls_mode(std::string_view text, std::string_view place) {
  const std::string mode = loose_key(text);
  if (mode == "disabled") return TlsMode::kDisabled;
  if (mode == "preferred") return TlsMode::kPreferred;
  if (mode == "required") return TlsMode::kRequired;
  if (mode == "verifyca" || mode == "verifyidentity") return TlsMode::kVerifyIdentity;
  throw Error(ErrorKind::kInvalidValue, fmt::format("{} has an unknown ssl-mode", place),
              "Write DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY.");
}

// The group that is read beside the client's own.
constexpr char kOptionGroup[] = "route-audit";

// Finds the last ssl-mode in the option files. The library reads them too, but drops the options
// that only MySQL's own client has, and gives no way to see those.
struct TlsModeSearch {
  using path = std::filesystem::path;

  void read(const path& file) {
    constexpr std::string_view kGroups[] = {"client", "client-server", "client-mariadb",
                                            kOptionGroup};
    if (!open_files.insert(file).second) return;
    std::ifstream lines(file);
    bool is_in_group = false;
    for (std::string text; std::getline(lines, text);) {
      text = replace_all(text, "\uFEFF", "");
      const std::string_view line = trim(std::string_view(text).substr(0, text.find('#')));
      if (line.starts_with("!include")) {
        include(line);
      } else if (line.starts_with('[')) {
        is_in_group = is_one_of(ascii_lower(trim(line.substr(1, line.find(']') - 1))), kGroups);
      } else if (const std::size_t equals = line.find('='); is_in_group && equals < line.size()) {
        // "loose" tells a client that lacks the option to pass over it.
        const std::string key = loose_key(trim(line.substr(0, equals)));
        if (key != "sslmode" && key != "loosesslmode") continue;
        value = trim(line.substr(equals + 1));
        std::erase_if(*value, [](char c) { return c == '"' || c == '\''; });
      }
    }
    open_files.erase(file);
  }

  void include(std::string_view line) {
    const path target = trim(line.substr(std::min(line.find_first_of(" \t"), line.size())));
    if (!line.starts_with("!includedir")) return read(target);
    std::error_code unreadable;
    for (const path& file :
         std::set<path>(std::filesystem::directory_iterator(target, unreadable), {})) {
      if (file.extension() == ".cnf") read(file);
    }
  }

  std::optional<std::string> value = {};
  std::set<path> open_files = {};  // a file may include itself
};

// `only_file`, unless empty, takes the place of the usual files.
std::optional<TlsMode> tls_mode_in_files(const std::string& only_file) {
  TlsModeSearch search;
  if (only_file.empty()) {
    const char* server_home = std::getenv("MARIADB_HOME");
    if (server_home == nullptr) server_home = std::getenv("MYSQL_HOME");
    for (const char* folder : {"/etc", "/etc/mysql", server_home}) {
      if (folder != nullptr) search.read(fmt::format("{}/my.cnf", folder));
    }
    if (const char* home = std::getenv("HOME")) search.read(fmt::format("{}/.my.cnf", home));
  } else {
    search.read(only_file);
  }
  if (!search.value) return std::nullopt;
  return parse_tls_mode(*search.value, "a MySQL option file");
}

// A pipe can be read only once, and each attempt to connect reads the option file. The copy is in
// memory, as it may hold a password.
std::string lasting_copy(const std::string& pipe) {
  std::string copy = fmt::format("/proc/self/fd/{}", memfd_create("options", MFD_CLOEXEC));
  read_file(pipe, [&](std::istream& options) { std::ofstream(copy) << read_text(options); });
  return copy;
}

void set_parameter(MySqlUrl& url, std::string_view parameter) {
  const std::string value = percent_decoded(cut_tail(parameter, parameter.find('=')).value_or(""));
  const std::string name = replace_all(parameter, "_", "-");
  const std::map<std::string, std::string*> paths = {{"socket", &url.socket},
                                                     {"ssl-ca", &url.ssl_ca},
                                                     {"ssl-cert", &url.ssl_cert},
                                                     {"ssl-key", &url.ssl_key},
                                                     {"defaults-file", &url.defaults_file}};
  if (paths.contains(name)) {
    *paths.at(name) = value;
  } else if (name == "ssl-mode") {
    url.tls = parse_tls_mode(value, "the connection string");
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

// Reads user[:password]@host[:port]/[database][?name=value&...], since libmariadb takes no URLs.
// Throws Error, which quotes nothing of it.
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

using MySqlHandle = std::unique_ptr<MYSQL, decltype(&mysql_close)>;
using MySqlResult = std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)>;

const char* or_null(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }
std::string or_empty(const char* text) { return text == nullptr ? "" : text; }

void set_flag(MYSQL* handle, mysql_option option, bool is_on) {
  const my_bool value = is_on ? 1 : 0;
  mysql_options(handle, option, &value);
}

// The library reads option files only as it connects, and they then replace what was set before.
// Given an empty list of hosts, it reads them for good and connects nowhere.
void read_option_files(MYSQL* handle, const std::string& only_file) {
  mysql_options(handle, MYSQL_READ_DEFAULT_GROUP, kOptionGroup);  // and [client]
  if (!only_file.empty()) mysql_options(handle, MYSQL_READ_DEFAULT_FILE, only_file.c_str());
  mysql_real_connect(handle, ",", nullptr, nullptr, nullptr, 0, nullptr, CLIENT_REMEMBER_OPTIONS);
  handle->net.last_errno = 0;
}

void set_tls(MYSQL* handle, const MySqlUrl& url) {
  if (url.tls) {
    // Despite its name, this goes on without TLS if the server has none.
    set_flag(handle, MYSQL_OPT_SSL_ENFORCE,
             url.tls >= (url.socket.empty() ? TlsMode::kPreferred : TlsMode::kRequired));
    set_flag(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, url.tls == TlsMode::kVerifyIdentity);
  }
  // A file's ssl-mode only adds to what its other options ask for.
  if (url.tls_in_files >= TlsMode::kRequired) set_flag(handle, MYSQL_OPT_SSL_ENFORCE, true);
  if (url.tls_in_files == TlsMode::kVerifyIdentity) {
    set_flag(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, true);
  }
  if (url.tls == TlsMode::kDisabled) {
    // Any of these would turn TLS on.
    for (const mysql_option option : {MYSQL_OPT_SSL_CA, MYSQL_OPT_SSL_CAPATH, MYSQL_OPT_SSL_CERT,
                                      MYSQL_OPT_SSL_KEY, MYSQL_OPT_SSL_CIPHER}) {
      mysql_options(handle, option, nullptr);
    }
    return;
  }
  if (!url.ssl_ca.empty()) {
    mysql_options(handle, MYSQL_OPT_SSL_CA, url.ssl_ca.c_str());
    mysql_options(handle, MYSQL_OPT_SSL_CAPATH, nullptr);  // or those would be trusted too
  }
  if (!url.ssl_cert.empty()) mysql_options(handle, MYSQL_OPT_SSL_CERT, url.ssl_cert.c_str());
  if (!url.ssl_key.empty()) mysql_options(handle, MYSQL_OPT_SSL_KEY, url.ssl_key.c_str());
}

// Check mysql_errno of the result. The URL beats the option files, and they beat the defaults.
MySqlHandle open_mysql(const MySqlUrl& url) {
  constexpr unsigned kConnectSeconds = 10;
  constexpr unsigned kNoLocalFiles = 0;
  MySqlHandle handle(mysql_init(nullptr), mysql_close);
  if (!handle) throw std::bad_alloc();
  mysql_options(handle.get(), MYSQL_OPT_CONNECT_TIMEOUT, &kConnectSeconds);
  set_flag(handle.get(), MYSQL_OPT_SSL_ENFORCE, url.socket.empty());
  read_option_files(handle.get(), url.defaults_file);

  set_tls(handle.get(), url);
  if (url.connect_timeout) {
    mysql_options(handle.get(), MYSQL_OPT_CONNECT_TIMEOUT, &*url.connect_timeout);
  }
  // As in the client, localhost means the default socket unless a port is given.
  if (!url.socket.empty() || !url.port.empty()) {
    const unsigned protocol = url.socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;
    mysql_options(handle.get(), MYSQL_OPT_PROTOCOL, &protocol);
  }
  mysql_options(handle.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_options(handle.get(), MYSQL_OPT_LOCAL_INFILE, &kNoLocalFiles);
  set_flag(handle.get(), MYSQL_OPT_RECONNECT, false);  // which would silently leave the snapshot
  mysql_options(handle.get(), MYSQL_OPT_NONBLOCK, nullptr);
  // Never none: the library would take one from an option file, and hide the others' tables.
  const char* database = url.database.empty() ? live::kAllMySqlDatabases : url.database.c_str();
  mysql_real_connect(handle.get(), url.socket.empty() ? or_null(url.host) : "localhost",
                     or_null(url.user), url.password ? url.password->c_str() : nullptr, database,
                     url.port.empty() ? 0 : std::stoi(url.port), or_null(url.socket),
                     CLIENT_REMEMBER_OPTIONS);
  return handle;
}

class MySqlConnection final : public live::Connection {
 public:
  MySqlConnection(MySqlUrl url, MySqlHandle handle)
      : url_(std::move(url)), handle_(std::move(handle)) {
    execute("SET NAMES utf8mb4");
    // With these, no result is cut short, and equal values are equal text.
    execute("SET sql_select_limit = 18446744073709551615, sql_mode = '', time_zone = '+00:00'");
    execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
  }

  schema::Dialect dialect() const override { return schema::Dialect::kMySql; }

  std::string description() const override {
    return (url_.database.empty() ? "" : fmt::format("database {} of ", quote(url_.database))) +
           address();
  }

  // An id holds its database, so the connection's own does not matter.
  std::string address() const override {
    const unsigned long version = mysql_get_server_version(get());
    const bool is_socket = contains(mysql_get_host_info(get()), "UNIX socket");
    return fmt::format("{} {}.{}.{} at {}", mariadb_connection(get()) != 0 ? "MariaDB" : "MySQL",
                       version / 10000, version / 100 % 100, version % 100,
                       is_socket ? or_empty(get()->unix_socket)
                                 : fmt::format("{}:{}", or_empty(get()->host), get()->port));
  }

  void in_snapshot(const std::function<void()>& read) override {
    execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    execute("SAVEPOINT unlocked");
    read();
    execute("ROLLBACK");
  }

  // Going back to the savepoint releases a table's metadata lock, which holds up ALTER TABLE and
  // every statement behind that.
  void query(const std::string& sql, const live::RowHandler& on_row,
             live::Clock::time_point deadline) override {
    execute(sql, on_row, deadline);
    execute("ROLLBACK TO SAVEPOINT unlocked");
  }

 private:
  MYSQL* get() const { return handle_.get(); }

  void execute(
      const std::string& sql, const live::RowHandler& on_row = [](live::Row) {},
      live::Clock::time_point deadline = live::kNoDeadline) {
    const HeldSignals held;
    check_signal_and_deadline(deadline);
    // Once the query is cancelled, the library still has to read what the server sends.
    std::exception_ptr stopped;
    const auto finish = [&](int waits_for, const auto& resume) {
      while (waits_for != 0) waits_for = resume(wait(waits_for, deadline, stopped));
    };

    int failed = 0;
    finish(mysql_real_query_start(&failed, get(), sql.data(), sql.size()),
           [&](int ready) { return mysql_real_query_cont(&failed, get(), ready); });
    const MySqlResult result(failed != 0 ? nullptr : mysql_use_result(get()), mysql_free_result);
    std::vector<std::string_view> row(result ? mysql_num_fields(result.get()) : 0);
    for (std::size_t count = 1; result; ++count) {
      MYSQL_ROW cells = nullptr;
      finish(mysql_fetch_row_start(&cells, result.get()),
             [&](int ready) { return mysql_fetch_row_cont(&cells, result.get(), ready); });
      if (cells == nullptr) break;
      if (stopped) continue;
      const unsigned long* lengths = mysql_fetch_lengths(result.get());
      for (std::size_t i = 0; i < row.size(); ++i) row[i] = {cells[i], lengths[i]};
      try {
        on_row(row);
        // A fast server never makes the library wait.
        if (count % 4096 == 0) check_signal_and_deadline(deadline);
      } catch (...) {
        stop(stopped);
      }
    }
    if (stopped) std::rethrow_exception(stopped);
    if (mysql_errno(get()) != 0) fail();
  }

  // Takes and returns the library's MYSQL_WAIT bits.
  int wait(int waits_for, live::Clock::time_point deadline, std::exception_ptr& stopped) {
    const int socket = mysql_get_socket(get());
    const short events = (waits_for & MYSQL_WAIT_WRITE) != 0 ? POLLOUT : POLLIN;
    try {
      if (!stopped) wait_for(socket, events, deadline);
    } catch (const Error&) {
      stop(stopped);
    }
    pollfd wanted = {socket, events, 0};
    if (stopped) poll(&wanted, 1, -1);
    return waits_for & ~MYSQL_WAIT_TIMEOUT;
  }

  // Keeps the exception that is being handled, and cancels the query. That takes a second
  // connection; without one, the server stops when it finds the first closed.
  void stop(std::exception_ptr& stopped) {
    stopped = std::current_exception();
    const MySqlHandle other = open_mysql(url_);
    const std::string kill = "KILL QUERY " + std::to_string(mysql_thread_id(get()));
    if (mysql_errno(other.get()) != 0 || mysql_query(other.get(), kill.c_str()) != 0) {
      shutdown(mysql_get_socket(get()), SHUT_RDWR);
    }
  }

  [[noreturn]] void fail() const {
    const std::string message = mysql_error(get());
    switch (mysql_errno(get())) {
      case ER_DBACCESS_DENIED_ERROR:
      case ER_TABLEACCESS_DENIED_ERROR:
      case ER_COLUMNACCESS_DENIED_ERROR:
      case ER_SPECIFIC_ACCESS_DENIED_ERROR:
      case ER_NO_SUCH_TABLE:
      case ER_BAD_FIELD_ERROR:
      case ER_TABLE_DEF_CHANGED:
      case ER_LOCK_WAIT_TIMEOUT:
        throw live::Refused(message);
      case CR_SERVER_GONE_ERROR:
      case CR_SERVER_LOST:
      case ER_CONNECTION_KILLED:
      case ER_SERVER_SHUTDOWN:
        throw Error(ErrorKind::kInvalidValue, "the connection was lost: " + message);
      default:
        throw Error(ErrorKind::kInvalidValue, "a query failed: " + message);
    }
  }

  MySqlUrl url_;
  MySqlHandle handle_;
};

}  // namespace

std::unique_ptr<live::Connection> connect_to_mysql(std::string_view url_rest) {
  MySqlUrl url = parse_mysql_url(url_rest);
  if (std::error_code absent; std::filesystem::is_fifo(url.defaults_file, absent)) {
    url.defaults_file = lasting_copy(url.defaults_file);
  }
  // The library passes over an option file that it cannot read.
  if (!url.defaults_file.empty() && access(url.defaults_file.c_str(), R_OK) != 0) {
    throw unreadable_target("names a defaults-file that cannot be read");
  }
  if (!url.tls) url.tls_in_files = tls_mode_in_files(url.defaults_file);
  MySqlHandle handle = open_mysql(url);
  if (mysql_errno(handle.get()) == ER_ACCESS_DENIED_ERROR && !url.password) {
    url.password = ask_password();
    if (url.password) handle = open_mysql(url);
  }
  if (mysql_errno(handle.get()) != 0) {
    throw connection_failure(
        replace_all(mysql_error(handle.get()), "system error: " + std::to_string(ETIMEDOUT),
                    "the server did not answer in time"),
        {.names = {url.host, url.database},
         .paths = {url.socket, url.ssl_ca, url.ssl_cert, url.ssl_key},
         .ports = {url.port},
         .hidden = {url.user.empty() ? or_empty(handle->options.user) : url.user},
         .password = url.password.value_or("")});
  }
  if (std::max(url.tls, url.tls_in_files) >= TlsMode::kRequired &&
      mysql_get_ssl_cipher(handle.get()) == nullptr) {
    throw Error(ErrorKind::kInvalidValue, "could not connect: the server does not offer TLS");
  }
  return std::make_unique<MySqlConnection>(std::move(url), std::move(handle));
}

}  // namespace route_router::cli
