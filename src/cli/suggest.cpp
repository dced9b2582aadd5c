#include "cli/suggest.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "audit/rewrite/fragment.h"
#include "base/error.h"
#include "base/text.h"
#include "base/yaml/scalar.h"
#include "cli/inputs.h"
#include "cli/streams.h"
#include "flink/pipeline/yaml.h"
#include "output/visible.h"

namespace route_router::cli {
namespace {

void require(bool holds, const char* message) {
  if (!holds) throw Error(ErrorKind::kInvalidValue, message, "Try \"route-audit --help\".");
}

// A connection string in the wrong place is none, and must not be printed.
bool is_database_name(std::string_view name) {
  const std::vector<std::string_view> parts = split(name, '.');
  return parts.size() <= 2 && !contains(name, "://") && !contains(name, "=") &&
         valid_utf8_prefix(name) == name.size() &&
         std::ranges::none_of(parts, [](std::string_view part) { return trim(part).empty(); });
}

bool asks_for_audit(const Options& options) {
  return options.is_migration() || options.mends() || options.asks_question() ||
         options.unsafe_fixes || options.new_only || options.check_keys || options.check_server ||
         options.show_keys || options.key_budget || !options.history.empty() ||
         !(options.estate + options.existing + options.format + options.rewrite + options.baseline +
           options.write_baseline + options.write_plan)
              .empty();
}

std::string fragment_yaml(const rewrite::Fragment& fragment) {
  std::string yaml;
  for (const std::string& note : fragment.notes) yaml += "# " + output::visible(note) + "\n";
  pipeline::Document document;
  document.rules = fragment.rules;
  yaml += pipeline::write_route_block(document);
  if (!fragment.transforms.empty()) yaml += "transform:\n";
  for (const merge::CuredRule& rule : fragment.transforms) {
    yaml += fmt::format(
        "  - source-table: {}\n    projection: {}\n    primary-keys: {}\n"
        "    description: Keep the keys of merged tables apart\n",
        yaml::spell(rule.pattern), yaml::spell("\\*" + rule.columns), yaml::spell(rule.key));
  }
  return yaml;
}

}  // namespace

Options with_suggest_operands(Options options, const std::vector<std::string>& operands) {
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
  return options;
}

int print_suggestion(const Options& options) {
  Inputs inputs(options);
  const inventory::Inventory& tables = *inputs.tables(options.tables, options.database);
  const inventory::ExpectedSinks* expected = inputs.expected();
  rewrite::Fragment fragment;
  {
    const Progress progress("Writing the rules");
    fragment = expected != nullptr ? rewrite::suggest_for_sinks(tables, *expected)
                                   : rewrite::suggest_for_database(tables, options.sink_database);
  }
  print(fragment_yaml(fragment));
  return 0;
}

}  // namespace route_router::cli
