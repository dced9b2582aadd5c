#include "cli/options.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/keys.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/about.h"
#include "cli/suggest.h"
#include "flink/version.h"

namespace route_router::cli {
namespace {

Error misuse(std::string message) {
  return {ErrorKind::kInvalidValue, std::move(message), "Try \"route-audit --help\"."};
}

Error missing_value(const std::string& name) {
  if (name != "--version") return misuse(name + " needs a value");
  return {ErrorKind::kInvalidValue, "--version needs a value: Flink CDC's, such as 3.6",
          R"(For this command's own, run "route-audit --release".)"};
}

// Splits the arguments into options and operands. A library's messages would repeat arguments, and
// getopt_long takes abbreviations.
class Parser {
 public:
  using Take = std::function<void(const std::string&)>;

  // `take` gets each value, in order.
  void option(const std::string& name, Take take) { known_[name] = {kValue, std::move(take)}; }

  void text(const std::string& name, std::string& target) {
    option(name, [&target](const std::string& value) { target = value; });
  }

  void choice(const std::string& name, std::string& target, std::vector<std::string> choices) {
    option(name, [name, &target, choices = std::move(choices)](const std::string& value) {
      target = ascii_lower(value);
      if (std::ranges::count(choices, target) > 0) return;
      throw misuse(fmt::format("{} takes {} or {}", name,
                               join({choices.begin(), choices.end() - 1}, ", "), choices.back()));
    });
  }

  // The value may be left out, and is then empty.
  void optional_text(const std::string& name, std::optional<std::string>& target) {
    known_[name] = {kOptionalValue, [&target](const std::string& value) { target = value; }};
  }

  void flag(const std::string& name, bool& target) {
    known_[name] = {kNoValue, [&target](const std::string& /*value*/) { target = true; }};
  }

  // Returns the operands.
  std::vector<std::string> parse(std::deque<std::string> rest) const {
    std::vector<std::string> operands;
    for (bool options_ended = false; !rest.empty(); rest.pop_front()) {
      if (options_ended || !is_option(rest.front())) {
        operands.push_back(rest.front());
      } else if (rest.front() == "--") {
        options_ended = true;
      } else {
        read_option(rest);
      }
    }
    return operands;
  }

 private:
  enum Takes { kNoValue, kValue, kOptionalValue };

  static bool is_option(std::string_view argument) {
    return argument.size() > 1 && argument.starts_with('-');
  }

  // Reads "--name", "--name=value", "--name value", "-n", "-nvalue" or "-n value", and leaves the
  // last argument that it used at the front.
  void read_option(std::deque<std::string>& rest) const {
    const std::string argument = rest.front();
    const bool is_long = argument.starts_with("--");
    const std::string name = argument.substr(0, is_long ? argument.find('=') : 2);
    const auto known = known_.find(name);
    if (known == known_.end()) {
      const std::size_t shown = is_long ? name.find_first_not_of("-abcdefghijklmnopqrstuvwxyz") : 2;
      throw misuse("unknown option " + name.substr(0, shown));
    }
    const auto& [takes, take] = known->second;
    std::string value;
    if (argument != name) {
      if (takes == kNoValue) throw misuse(name + " takes no value");
      value = argument.substr(name.size() + (is_long ? 1 : 0));
    } else if (takes != kNoValue && rest.size() > 1 &&
               !(takes == kValue ? rest[1].starts_with("--") : is_option(rest[1]))) {
      rest.pop_front();
      value = rest.front();
    }
    if (takes == kValue && value.empty()) throw missing_value(name);
    take(value);
  }

  std::map<std::string, std::pair<Takes, Take>> known_;
};

// A connection string in the wrong place is no plain word, and must not be quoted as a version.
std::string checked_version(const std::string& value) {
  if (!std::ranges::all_of(value, is_key_char))
    throw misuse("a Flink CDC version is a number, such as 3.6");
  find_version(value);
  return value;
}

void add_variable(const std::string& pair, Value& variables) {
  const std::size_t equals = pair.find('=');
  if (equals == 0 || equals == std::string::npos) throw misuse("--var takes NAME=VALUE");
  if (valid_utf8_prefix(pair) < pair.size()) throw misuse("a --var is not UTF-8 text");
  variables.add(pair.substr(0, equals), Value::string(pair.substr(equals + 1)));
}

void add_codes(std::string_view list, std::set<Code>& codes) {
  for (std::string_view name : split(list, ',')) {
    if (!trim(name).empty()) codes.insert(code_named(name, "--ignore"));
  }
}

double budget_seconds(std::string_view value) {
  double seconds = 0;
  const auto read = std::from_chars(value.begin(), value.end(), seconds);
  if (read.ptr == value.end() && seconds > 0) return seconds;
  throw misuse("--key-budget takes a number of seconds, more than 0");
}

void check_live_options(const Options& options) {
  if (options.database.empty() && options.estate.empty() &&
      (options.check_keys || options.check_server)) {
    throw misuse(options.check_keys ? "--check-keys needs -d" : "--check-server needs -d");
  }
  if (!options.check_keys && (options.key_budget || options.show_keys)) {
    throw misuse("--key-budget and --show-keys need --check-keys");
  }
  if (!options.rewrite.empty() && (options.check_keys || options.check_server)) {
    throw misuse("--rewrite prints YAML, and checks no keys or server");
  }
}

void add_history(std::string_view list, std::vector<std::string>& history) {
  for (const std::string_view version : split(list, ',')) {
    history.push_back(checked_version(std::string(trim(version))));
  }
  if (history.size() >= kMaxEstatePipelines) throw misuse("--history has too many versions");
}

void check_estate_options(const Options& options, bool has_operands) {
  if (has_operands || !options.database.empty()) {
    throw misuse("with --estate, the file names each job's pipeline, and its tables or database");
  }
  if (!options.old.empty() || !options.rewrite.empty()) {
    throw misuse("--old and --rewrite are for one pipeline, not for --estate");
  }
}

void check_short_answers(const Options& options) {
  if (options.unsafe_fixes && !options.mends())
    throw misuse("--unsafe-fixes needs --fix or --diff");
  if (options.diff && !options.write_baseline.empty())
    throw misuse("--diff writes nothing, not even a baseline");
  if (!options.asks_question()) return;
  if ((!options.explain.empty() && !options.who_writes.empty()) || options.mends() ||
      !options.rewrite.empty() || !options.write_baseline.empty()) {
    throw misuse("--explain and --who-writes each give one answer, and do nothing else");
  }
  if (options.format != "markdown" && options.format != "text" && options.format != "json") {
    throw misuse("--explain and --who-writes answer as text or json");
  }
}

// A connection string in the wrong place is no id.
std::string checked_id(const std::string& id) {
  if (contains(id, "://") || valid_utf8_prefix(id) < id.size()) {
    throw misuse("--explain and --who-writes take an id, such as shop.orders");
  }
  return id;
}

void check_review_options(const Options& options) {
  if (options.new_only && !options.is_migration()) throw misuse("--new-only needs --old or --from");
  const bool leaves_out = options.new_only || !options.baseline.empty();
  if (leaves_out && !options.write_baseline.empty()) {
    throw misuse("--write-baseline records every finding, and takes no --baseline or --new-only");
  }
  if (options.write_baseline == "-") throw misuse("--write-baseline takes the name of a file");
  if (!options.rewrite.empty() &&
      (leaves_out || !options.write_baseline.empty() || !options.expect.empty())) {
    throw misuse("--rewrite prints YAML, and takes no baseline or --expect");
  }
}

void check_change_options(const Options& options) {
  if (options.changes.empty()) return;
  const std::pair<bool, std::string_view> others[] = {
      {!options.estate.empty(), "--estate"},
      {options.is_migration(), "--from or --old"},
      {!options.history.empty() || !options.existing.empty(), "--history or --existing"},
      {options.mends(), "--fix or --diff"},
      {options.asks_question(), "--explain or --who-writes"},
      {options.check_keys || options.check_server, "--check-keys or --check-server"},
      {!options.expect.empty(), "--expect"},
      {!options.write_baseline.empty(), "--write-baseline"}};
  for (const auto& [is_given, name] : others) {
    if (!is_given) continue;
    throw misuse(
        fmt::format("--change reports only what its files make worse, and takes no {}", name));
  }
  if (options.tables.empty() && options.database.empty())
    throw misuse("--change needs a table list or -d");
}

void take_operands(const std::vector<std::string>& operands, Options& options) {
  if (!options.estate.empty()) return check_estate_options(options, !operands.empty());
  if (operands.empty()) throw misuse("no pipeline file was given");
  if (operands.size() > 2) {
    throw misuse(options.changes.empty()
                     ? "too many files: give a pipeline and at most one table list"
                     : "too many files: give each migration file its own --change");
  }
  // An unset shell variable must not pass for an audit without tables.
  if (std::ranges::count(operands, "") > 0) throw misuse("a file's name is empty");
  options.pipeline = operands.front();
  if (operands.size() == 2) options.tables = operands.back();
}

void check_combination(const Options& options) {
  if (options.estate.empty()) {
    if (options.from == kFromEstate) throw misuse("--from estate needs --estate");
    const bool has_tables = !options.tables.empty() || !options.database.empty();
    if (!has_tables && !options.history.empty()) throw misuse("--history needs a table list or -d");
    if (!has_tables && !options.existing.empty() && !options.is_migration()) {
      throw misuse("--existing needs a table list or -d");
    }
  }
  const bool has_inventory =
      !options.estate.empty() || !options.tables.empty() || !options.database.empty();
  if (options.format == "runbook" && !(options.is_migration() && has_inventory)) {
    throw misuse("--format runbook needs --from or --old, and a table list or -d");
  }
  if (!options.write_plan.empty()) {
    if (!options.is_migration() || !has_inventory)
      throw misuse("--write-plan needs --from or --old, and a table list or -d");
    if (!options.rewrite.empty() || options.diff || options.asks_question())
      throw misuse("--write-plan takes no --rewrite, --diff, --explain or --who-writes");
  }
  if (options.rewrite.empty()) return;
  if (options.from.empty() || !options.old.empty())
    throw misuse("--rewrite needs --from, and no --old");
  if (options.tables.empty() && options.database.empty())
    throw misuse("--rewrite needs a table list or -d");
  if (options.format != "markdown") throw misuse("--rewrite prints YAML, and takes no --format");
}

}  // namespace

Options read_options(int argc, char** argv) {
  Options options;
  std::string fail_on;
  bool help = false;
  bool release = false;
  std::optional<std::string> described;
  Parser parser;
  parser.option("--version",
                [&](const std::string& value) { options.version = checked_version(value); });
  parser.option("--from", [&](const std::string& value) {
    options.from = value == kFromEstate ? value : checked_version(value);
  });
  parser.text("--estate", options.estate);
  parser.option("--history", [&](const std::string& list) { add_history(list, options.history); });
  parser.option("--change", [&](const std::string& path) { options.changes.push_back(path); });
  parser.text("--old", options.old);
  parser.text("--existing", options.existing);
  parser.text("--default-database", options.default_database);
  parser.option("--var", [&](const std::string& pair) { add_variable(pair, options.variables); });
  parser.option("--ignore", [&](const std::string& list) { add_codes(list, options.ignored); });
  parser.choice("--fail-on", fail_on, {"error", "warning"});
  parser.choice("--format", options.format,
                {"markdown", "text", "github", "gitlab", "sarif", "json", "csv", "runbook"});
  parser.flag("--fix", options.fix);
  parser.flag("--unsafe-fixes", options.unsafe_fixes);
  parser.flag("--diff", options.diff);
  parser.option("--explain", [&](const std::string& id) { options.explain = checked_id(id); });
  parser.option("--who-writes",
                [&](const std::string& id) { options.who_writes = checked_id(id); });
  parser.flag("--suggest", options.suggest);
  parser.text("--sink-database", options.sink_database);
  parser.text("--expect", options.expect);
  parser.text("--baseline", options.baseline);
  parser.text("--write-baseline", options.write_baseline);
  parser.text("--write-plan", options.write_plan);
  parser.flag("--new-only", options.new_only);
  parser.choice("--rewrite", options.rewrite, {"keep", "adopt"});
  parser.text("-d", options.database);
  parser.text("--dbname", options.database);
  parser.flag("--check-keys", options.check_keys);
  parser.option("--key-budget",
                [&](const std::string& value) { options.key_budget = budget_seconds(value); });
  parser.flag("--show-keys", options.show_keys);
  parser.flag("--check-server", options.check_server);
  parser.optional_text("--describe", described);
  parser.flag("-V", release);
  parser.flag("--release", release);
  parser.flag("-h", help);
  parser.flag("--help", help);
  const std::vector<std::string> operands = parser.parse({argv + 1, argv + argc});
  if (help || release || described) {
    options.help = help ? usage() : release ? release_line() : describe(*described);
    return options;
  }
  if (options.suggest || !options.sink_database.empty())
    return with_suggest_operands(options, operands);
  if (fail_on == "error") options.fail_on = Severity::kError;
  if (options.format.empty()) {
    options.format = isatty(STDOUT_FILENO) == 1 && options.rewrite.empty() ? "text" : "markdown";
  }
  take_operands(operands, options);
  check_change_options(options);
  check_combination(options);
  check_live_options(options);
  check_review_options(options);
  check_short_answers(options);
  return options;
}

}  // namespace route_router::cli
