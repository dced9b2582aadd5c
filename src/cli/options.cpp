#include "cli/options.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <deque>
#include <functional>
#include <map>

#include "base/error.h"
#include "base/keys.h"
#include "base/limits.h"
#include "base/text.h"
#include "cli/about.h"
#include "flink/version.h"

namespace route_router::cli {
namespace {

void require(bool holds, std::string_view message) {
  if (holds) return;
  throw Error(ErrorKind::kInvalidValue, std::string(message), "Try \"route-audit --help\".");
}

// Arguments are split here: a library's messages would repeat them, and getopt_long takes
// abbreviations.
struct Option {
  std::function<void(const std::string&)> take;  // gets each value, in order
  enum { kValue, kNoValue, kOptionalValue } takes = kValue;
};
using KnownOptions = std::map<std::string, Option>;

bool is_option(std::string_view argument) {
  return argument.size() > 1 && argument.starts_with('-');
}

// Reads "--name", "--name=value", "--name value", "-n", "-nvalue" or "-n value", and leaves the
// last argument that it used at the front.
void read_option(std::deque<std::string>& rest, const KnownOptions& known) {
  const std::string argument = rest.front();
  const bool is_long = argument.starts_with("--");
  const std::string name = argument.substr(0, is_long ? argument.find('=') : 2);
  const std::size_t shown = is_long ? name.find_first_not_of("-abcdefghijklmnopqrstuvwxyz") : 2;
  require(known.contains(name), "unknown option " + name.substr(0, shown));
  const auto& [take, takes] = known.at(name);
  std::string value;
  if (argument != name) {
    require(takes != Option::kNoValue, name + " takes no value");
    value = argument.substr(name.size() + (is_long ? 1 : 0));
  } else if (takes != Option::kNoValue && rest.size() > 1 &&
             !(takes == Option::kValue ? rest[1].starts_with("--") : is_option(rest[1]))) {
    rest.pop_front();
    value = rest.front();
  }
  if (name == "--version" && value.empty()) {
    throw Error(ErrorKind::kInvalidValue, "--version needs a value: Flink CDC's, such as 3.6",
                R"(For this command's own, run "route-audit --release".)");
  }
  require(takes != Option::kValue || !value.empty(), name + " needs a value");
  take(value);
}

// Returns the operands.
std::vector<std::string> read_arguments(std::deque<std::string> rest, const KnownOptions& known) {
  std::vector<std::string> operands;
  for (bool options_ended = false; !rest.empty(); rest.pop_front()) {
    if (options_ended || !is_option(rest.front())) {
      operands.push_back(rest.front());
    } else if (rest.front() == "--") {
      options_ended = true;
    } else {
      read_option(rest, known);
    }
  }
  return operands;
}

Option text(std::string& target) {
  return {[&target](const std::string& value) { target = value; }};
}

Option flag(bool& target) {
  return {[&target](const std::string& /*value*/) { target = true; }, Option::kNoValue};
}

Option choice(const char* name, std::string& target, const std::vector<std::string>& choices) {
  return {[name, &target, choices](const std::string& value) {
    target = ascii_lower(value);
    require(std::ranges::count(choices, target) > 0,
            fmt::format("{} takes {} or {}", name, join({choices.begin(), choices.end() - 1}, ", "),
                        choices.back()));
  }};
}

// A connection string in the wrong place is no id.
Option table_id(std::string& target) {
  return {[&target](const std::string& id) {
    require(!contains(id, "://") && valid_utf8_prefix(id) == id.size(),
            "--explain and --who-writes take an id, such as shop.orders");
    target = id;
  }};
}

// Nor is it a plain word, and it must not be quoted as a version.
std::string checked_version(std::string_view value) {
  require(std::ranges::all_of(value, is_key_char), "a Flink CDC version is a number, such as 3.6");
  find_version(value);
  return std::string(value);
}

// Nor is it the name of a database, and it must not be printed.
bool is_database_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '.');
  return parts.size() <= 2 && !contains(name, "://") && !contains(name, "=") &&
         valid_utf8_prefix(name) == name.size() &&
         std::ranges::none_of(parts, [](std::string_view part) { return trim(part).empty(); });
}

void add_variable(const std::string& pair, Value& variables) {
  const std::size_t equals = pair.find('=');
  require(equals != 0 && equals != std::string::npos, "--var takes NAME=VALUE");
  require(valid_utf8_prefix(pair) == pair.size(), "a --var is not UTF-8 text");
  variables.add(pair.substr(0, equals), Value::string(pair.substr(equals + 1)));
}

void add_codes(std::string_view list, std::set<Code>& codes) {
  for (std::string_view name : split(list, ',')) {
    if (!trim(name).empty()) codes.insert(code_named(name, "--ignore"));
  }
}

void add_history(std::string_view list, std::vector<std::string>& history) {
  for (std::string_view version : split(list, ','))
    history.push_back(checked_version(trim(version)));
  require(history.size() < kMaxEstatePipelines, "--history has too many versions");
}

std::chrono::duration<double> budget_in(std::string_view value) {
  double seconds = 0;
  const auto read = std::from_chars(value.begin(), value.end(), seconds);
  require(read.ptr == value.end() && seconds > 0,
          "--key-budget takes a number of seconds, more than 0");
  return std::chrono::duration<double>(seconds);
}

bool asks_for_audit(const Options& options) {
  return options.is_migration() || options.mends() || options.asks_question() ||
         options.unsafe_fixes || options.new_only || options.check_keys || options.check_server ||
         options.show_keys || options.key_budget || !options.history.empty() ||
         !(options.estate + options.existing + options.format + options.rewrite + options.baseline +
           options.write_baseline + options.write_plan)
              .empty();
}

void take_suggest_operands(const std::vector<std::string>& operands, Options& options) {
  require(options.suggest, "--sink-database needs --suggest");
  require(options.sink_database.empty() != options.expect.empty(),
          "--suggest needs either --sink-database or --expect");
  require(options.sink_database.empty() || is_database_name(options.sink_database),
          "--sink-database takes a name, such as ods");
  require(operands.size() <= 1, "--suggest takes one table list or dump, and no pipeline");
  require(operands.empty() ? !options.database.empty() : !operands.front().empty(),
          "--suggest needs a table list, a dump or -d");
  require(!asks_for_audit(options), "--suggest prints YAML, and takes no option of an audit");
  require(options.version.empty() || find_version(options.version).has_replace_symbol,
          "--suggest writes rules for Flink CDC 3.2 and later");
  if (!operands.empty()) options.tables = operands.front();
}

void take_operands(const std::vector<std::string>& operands, Options& options) {
  if (!options.estate.empty()) {
    require(operands.empty() && options.database.empty(),
            "with --estate, the file names each job's pipeline, and its tables or database");
    return require(options.old.empty() && options.rewrite.empty(),
                   "--old and --rewrite are for one pipeline, not for --estate");
  }
  require(!operands.empty(), "no pipeline file was given");
  require(operands.size() <= 2, options.changes.empty()
                                    ? "too many files: give a pipeline and at most one table list"
                                    : "too many files: give each migration file its own --change");
  // An unset shell variable must not pass for an audit without tables.
  require(std::ranges::count(operands, "") == 0, "a file's name is empty");
  options.pipeline = operands.front();
  if (operands.size() == 2) options.tables = operands.back();
}

// An option or a few, as a message names them, and whether one was given.
struct Given {
  bool is_given;
  std::string_view name;

  void needs(const Given& other) const {
    require(!is_given || other.is_given, fmt::format("{} needs {}", name, other.name));
  }

  // `because` says what the option does.
  void excludes(std::string_view because, std::initializer_list<Given> others) const {
    for (const Given& other : others) {
      require(!is_given || !other.is_given,
              fmt::format("{} {}, and takes no {}", name, because, other.name));
    }
  }
};

void check_combination(const Options& options) {
  const Given estate = {!options.estate.empty(), "--estate"};
  const Given server = {estate.is_given || !options.database.empty(), "-d"};
  const Given tables = {server.is_given || !options.tables.empty(), "a table list or -d"};
  const Given migration = {options.is_migration(), "--old or --from"};
  const Given history = {!options.history.empty(), "--history"};
  const Given existing = {!options.existing.empty(), "--existing"};
  const Given mending = {options.mends(), "--fix or --diff"};
  const Given question = {options.asks_question(), "--explain or --who-writes"};
  const Given check_keys = {options.check_keys, "--check-keys"};
  const Given check_server = {options.check_server, "--check-server"};
  const Given expect = {!options.expect.empty(), "--expect"};
  const Given baseline = {!options.baseline.empty(), "--baseline"};
  const Given new_only = {options.new_only, "--new-only"};
  const Given write_baseline = {!options.write_baseline.empty(), "--write-baseline"};
  const Given write_plan = {!options.write_plan.empty(), "--write-plan"};
  const Given rewrite = {!options.rewrite.empty(), "--rewrite"};
  const Given change = {!options.changes.empty(), "--change"};
  const Given runbook = {options.format == "runbook", "--format runbook"};
  const Given diff = {options.diff, "--diff"};

  change.excludes("reports only what its files make worse",
                  {estate, migration, history, existing, mending, question, check_keys,
                   check_server, expect, write_baseline});
  Given{options.from == kFromEstate, "--from estate"}.needs(estate);
  for (const Given& each : {runbook, write_plan, new_only}) each.needs(migration);
  rewrite.needs({!options.from.empty() && options.old.empty(), "--from, and no --old"});
  for (const Given& each : {change, history, runbook, write_plan, rewrite}) each.needs(tables);
  if (!options.is_migration()) existing.needs(tables);
  for (const Given& each : {check_keys, check_server}) each.needs(server);
  Given{options.key_budget || options.show_keys, "--key-budget or --show-keys"}.needs(check_keys);
  Given{options.unsafe_fixes, "--unsafe-fixes"}.needs(mending);
  write_plan.excludes("writes a migration", {rewrite, diff, question});
  rewrite.excludes("prints YAML", {{options.format != "markdown", "--format"},
                                   check_keys,
                                   check_server,
                                   baseline,
                                   new_only,
                                   write_baseline,
                                   expect});
  write_baseline.excludes("records every finding", {baseline, new_only, diff});
  require(options.write_baseline != "-", "--write-baseline takes the name of a file");
  question.excludes("gives one answer", {mending, rewrite, write_baseline});
  require(options.explain.empty() || options.who_writes.empty(),
          "give either --explain or --who-writes");
  require(!question.is_given || options.format == "markdown" || options.format == "text" ||
              options.format == "json",
          "--explain and --who-writes answer as text or json");
}

}  // namespace

Options read_options(int argc, char** argv) {
  using Text = const std::string&;
  Options options;
  std::string fail_on;
  bool help = false;
  bool release = false;
  std::optional<std::string> described;
  const KnownOptions known = {
      {"--version", {[&](Text value) { options.version = checked_version(value); }}},
      {"--from",
       {[&](Text value) { options.from = value == kFromEstate ? value : checked_version(value); }}},
      {"--estate", text(options.estate)},
      {"--history", {[&](Text list) { add_history(list, options.history); }}},
      {"--change", {[&](Text path) { options.changes.push_back(path); }}},
      {"--old", text(options.old)},
      {"--existing", text(options.existing)},
      {"--default-database", text(options.default_database)},
      {"--var", {[&](Text pair) { add_variable(pair, options.variables); }}},
      {"--ignore", {[&](Text list) { add_codes(list, options.ignored); }}},
      {"--fail-on", choice("--fail-on", fail_on, {"error", "warning"})},
      {"--format",
       choice("--format", options.format,
              {"markdown", "text", "github", "gitlab", "sarif", "json", "csv", "runbook"})},
      {"--fix", flag(options.fix)},
      {"--unsafe-fixes", flag(options.unsafe_fixes)},
      {"--diff", flag(options.diff)},
      {"--explain", table_id(options.explain)},
      {"--who-writes", table_id(options.who_writes)},
      {"--suggest", flag(options.suggest)},
      {"--sink-database", text(options.sink_database)},
      {"--expect", text(options.expect)},
      {"--baseline", text(options.baseline)},
      {"--write-baseline", text(options.write_baseline)},
      {"--write-plan", text(options.write_plan)},
      {"--new-only", flag(options.new_only)},
      {"--rewrite", choice("--rewrite", options.rewrite, {"keep", "adopt"})},
      {"-d", text(options.database)},
      {"--dbname", text(options.database)},
      {"--check-keys", flag(options.check_keys)},
      {"--key-budget", {[&](Text value) { options.key_budget = budget_in(value); }}},
      {"--show-keys", flag(options.show_keys)},
      {"--check-server", flag(options.check_server)},
      {"--describe", {[&](Text code) { described = code; }, Option::kOptionalValue}},
      {"-V", flag(release)},
      {"--release", flag(release)},
      {"-h", flag(help)},
      {"--help", flag(help)}};
  const std::vector<std::string> operands = read_arguments({argv + 1, argv + argc}, known);
  if (help || release || described) {
    options.help = help ? usage() : release ? release_line() : describe(*described);
  } else if (options.suggest || !options.sink_database.empty()) {
    take_suggest_operands(operands, options);
  } else {
    if (fail_on == "error") options.fail_on = Severity::kError;
    if (options.format.empty()) {
      options.format = isatty(STDOUT_FILENO) == 1 && options.rewrite.empty() ? "text" : "markdown";
    }
    take_operands(operands, options);
    check_combination(options);
  }
  return options;
}

}  // namespace route_router::cli
