#include "cli/option_files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/keys.h"
#include "base/text.h"

namespace route_router::cli {
namespace {

using std::filesystem::path;

struct OptionSearch {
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
        if (key != name && key != "loose" + name) continue;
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

  std::string name;  // as loose_key spells it
  std::optional<std::string> value = {};
  std::set<path> open_files = {};  // a file may include itself
};

}  // namespace

std::optional<std::string> find_client_option(std::string_view name, const std::string& only_file) {
  OptionSearch search = {loose_key(name)};
  if (!only_file.empty()) {
    search.read(only_file);
    return search.value;
  }
  const char* server_home = std::getenv("MARIADB_HOME");
  if (server_home == nullptr) server_home = std::getenv("MYSQL_HOME");
  for (const char* folder : {"/etc", "/etc/mysql", server_home}) {
    if (folder != nullptr) search.read(path(folder) / "my.cnf");
  }
  if (const char* home = std::getenv("HOME")) search.read(path(home) / ".my.cnf");
  return search.value;
}

}  // namespace route_router::cli
