// Settings that Flink CDC takes without a word, and that do something else than their authors
// meant.

#include "audit/checks/support.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/sinks.h"
#include "flink/connectors/sources.h"

namespace route_router::checks {
namespace {

Finding warning_at(Code code, const char* block, const Connector& connector, std::string_view key,
                   std::string message, std::string hint) {
  return {.severity = Severity::kWarning,
          .code = code,
          .line = line_of_key(connector.keys, key, connector.line),
          .message = std::move(message),
          .hint = std::move(hint),
          .details = about_key(key),
          .place = {.block = block, .key = std::string(key)}};
}

void check_option_traps(const std::optional<Connector>& source, const Report& report) {
  for (const connectors::OptionTrap& trap : connectors::source_traits_of(source).factory.traps) {
    if (!source || !source->keys.contains(trap.key)) continue;
    report(warning_at(trap.is_ignored ? Code("ignored_setting") : Code("invalid_option"), "source",
                      *source, trap.key, fmt::format("{} {}", trap.key, trap.problem),
                      std::string(trap.hint)));
  }
}

// YamlPipelineDefinitionParser.toSinkDef
void check_change_lists(const Document& document, const Version& version, const Report& report) {
  using connectors::kExcludeChangesKey;
  using connectors::kIncludeChangesKey;
  using connectors::lists_change;
  const connectors::SinkTraits& traits = connectors::traits_of(document.sink);
  if (!document.sink || !version.parser.reads_change_lists || !traits.obeys_change_lists) return;
  const Connector& sink = *document.sink;
  const std::string_view included = sink.option(kIncludeChangesKey);
  const std::string_view excluded = sink.option(kExcludeChangesKey);
  if (connectors::is_unfilled(included) || connectors::is_unfilled(excluded)) return;
  const auto refuse = [&](std::string_view key, const char* hint) {
    Finding finding = warning_at(
        "invalid_option", "sink", sink, key,
        fmt::format("{} keeps create.table from the sink, so the job stops at the first table",
                    key),
        hint);
    finding.severity = Severity::kError;
    report(finding);
  };
  if (lists_change(excluded, "create.table")) {
    refuse(
        kExcludeChangesKey,
        R"(List only the other changes. "create", "table" and "all" stand for create.table too.)");
  } else if (!included.empty() && !lists_change(included, "create.table") &&
             !version.parser.always_includes_create) {
    refuse(kIncludeChangesKey, "Add create.table to the list.");
  }

  // An empty list, or a change that is included by name, is there to let it through.
  const auto behavior = document.settings.find("schema.change.behavior");
  const bool is_lenient = equal_ignoring_case(
      behavior == document.settings.end() ? version.merge.default_behavior : behavior->second,
      "lenient");
  if (!is_lenient || !version.parser.lenient_excludes_drops || !traits.drops_tables ||
      excluded.empty())
    return;
  std::vector<std::string> passed;
  for (const char* change : {"drop.table", "truncate.table"}) {
    const bool is_included =
        included.empty() || (lists_change(included, change) && !contains(included, change));
    if (is_included && !lists_change(excluded, change)) passed.emplace_back(change);
  }
  if (passed.empty()) return;
  report(warning_at("unguarded_drop", "sink", sink, kExcludeChangesKey,
                    fmt::format("{} replaces the exclusions of lenient, so the sink now follows {}",
                                kExcludeChangesKey, join(passed, " and ")),
                    fmt::format("Add {} to the list.", join(passed, " and "))));
}

// TransformTranslator
void check_idle_converters(const Document& document, const Version& version, const Report& report) {
  if (!version.transform.has_converter || version.transform.runs_bare_converter) return;
  const auto is_blank = [](const std::optional<std::string>& text) {
    return !text || trim(*text).empty();
  };
  for (std::size_t rule = 0; rule < document.transforms.size(); ++rule) {
    poll_interrupt();
    const pipeline::TransformSpec& spec = document.transforms[rule];
    if (spec.converter != pipeline::kSoftDelete || !is_blank(spec.projection) ||
        !is_blank(spec.filter))
      continue;
    report(
        {.severity = Severity::kWarning,
         .code = "ignored_setting",
         .line = spec.line,
         .message = fmt::format("this version ignores SOFT_DELETE in transform {}, which has no "
                                "projection and no filter, so rows are deleted",
                                rule + 1),
         .hint =
             R"(Give it the projection "\*, __data_event_type__ AS op_type", which also marks the deleted rows.)",
         .details = about_key("converter-after-transform").add("transform_no", rule_number(rule)),
         .place = {"transform", rule, "converter-after-transform"}});
  }
}

void check_spaced_tables(const RuleSet& rules, const Report& report) {
  const std::optional<Connector>& source = rules.document().source;
  if (!source || rules.version().source.binlog_tables != routing::BinlogTables::kList ||
      !rules.selection().may_select_nothing()) {
    return;
  }
  const std::string_view typed = source->option(kTablesKey);
  std::vector<std::string> entries;
  for (const std::string_view entry : split(typed, ',')) entries.emplace_back(trim(entry));
  const std::string mended = join(entries, ",");
  if (mended == trim(typed)) return;
  Finding finding =
      warning_at("ignored_setting", "source", *source, kTablesKey,
                 fmt::format("beside {}, this version takes a space at a comma in tables for a "
                             "part of a name, so that entry matches nothing",
                             connectors::kBinlogTablesKey),
                 fmt::format("Write {}.", quote(mended)));
  suggest_value(finding, source_place(kTablesKey), mended);
  report(finding);
}

// The first class such as [east|west] or [^temp|^audit]: words with "|" between them.
std::optional<std::string_view> find_bracketed_words(std::string_view pattern) {
  for (std::size_t open = 0; open < pattern.size(); ++open) {
    if (pattern[open] == '\\') {
      ++open;
    } else if (pattern[open] == '[') {
      poll_interrupt();
      const std::size_t close = pattern.find(']', open);
      if (close == std::string_view::npos) break;
      const std::string inside = replace_all(pattern.substr(open + 1, close - open - 1), "^", "");
      const auto is_word = [](std::string_view word) {
        return word.size() > 1 &&
               std::ranges::all_of(word, [](char c) { return is_ascii_alnum(c) || c == '_'; });
      };
      if (contains(inside, "|") && std::ranges::any_of(split(inside, '|'), is_word)) {
        return pattern.substr(open, close + 1 - open);
      }
      open = close;
    }
  }
  return std::nullopt;
}

void check_brackets(const Document& document, const Report& report) {
  const auto check = [&](std::string_view pattern, const Place& place, std::optional<int> line) {
    const std::optional<std::string_view> words = find_bracketed_words(pattern);
    if (!words) return;
    const bool is_negated = words->starts_with("[^");
    const std::string group = fmt::format(
        "({}{})",
        is_negated ? "?!" : "?:", replace_all(words->substr(1, words->size() - 2), "^", ""));
    report({.severity = Severity::kWarning,
            .code = "bracketed_words",
            .rule = place.block == "route" ? place.item : std::nullopt,
            .line = line,
            .message = fmt::format("{} in {} stands for one character, not for a list of words",
                                   quote(*words), place.key),
            .hint = fmt::format("For {} of these words, write {}.",
                                is_negated ? "a name that goes on with none" : "one", quote(group)),
            .details = about_key(place.key),
            .place = place});
  };
  for (const std::string_view key : {kTablesKey, kExcludeKey}) {
    if (document.source)
      check(document.source->option(key), source_place(key), document.source->line);
  }
  for (std::size_t rule = 0; rule < document.rules.size(); ++rule) {
    check(document.rules[rule].source_table.value_or(""), pattern_place(rule), std::nullopt);
  }
  for (std::size_t rule = 0; rule < document.transforms.size(); ++rule) {
    const pipeline::TransformSpec& spec = document.transforms[rule];
    check(spec.source_table.value_or(""), {"transform", rule, "source-table"}, spec.line);
  }
}

// The table that gh-ost or pt-online-schema-change would make this one for, as "t" for "_t_gho".
std::optional<std::string_view> original_of(std::string_view name) {
  constexpr std::size_t kSuffixBytes = 4;
  if (!name.starts_with('_') || name.size() <= kSuffixBytes + 1) return std::nullopt;
  constexpr std::string_view kSuffixes[] = {"_gho", "_ghc", "_del", "_new", "_old"};
  if (!is_one_of(name.substr(name.size() - kSuffixBytes), kSuffixes)) return std::nullopt;
  return name.substr(1, name.size() - 1 - kSuffixBytes);
}

}  // namespace

void lint_pitfalls(const RuleSet& rules, const Report& report) {
  check_option_traps(rules.document().source, report);
  check_spaced_tables(rules, report);
  check_change_lists(rules.document(), rules.version(), report);
  check_idle_converters(rules.document(), rules.version(), report);
  check_brackets(rules.document(), report);
}

void check_written_sinks(const RuleSet& rules, const Report& report) {
  const Document& document = rules.document();
  for (std::size_t rule = 0; document.sink && rule < document.rules.size(); ++rule) {
    poll_interrupt();
    const routing::RuleSpec& spec = document.rules[rule];
    if (rules.router().rule(rule) == nullptr || !spec.sink_table) continue;
    // Any table's name will do for the symbol. A group or an escape could give dots.
    std::string id = *spec.sink_table;
    if (spec.replace_symbol && !spec.replace_symbol->empty())
      id = replace_all(id, *spec.replace_symbol, "t");
    if (id.find_first_of("$\\<") != std::string::npos) continue;
    const auto problem = connectors::check_sink_name(document.sink, id, rules.version());
    if (!problem || !problem->certain || !problem->key.empty()) continue;
    report({.code = "sink_name",
            .rule = rule,
            .sink_table = spec.sink_table,
            .message = replace_all(problem->message, quote(id), quote(*spec.sink_table)),
            .hint = problem->hint,
            .details = Value::object().add("sink_type", Value::string(document.sink->type)),
            .place = sink_table_place(rule)});
  }
}

void check_work_tables(const RoutedTables& routed, const Report& report) {
  const std::optional<Connector>& source = routed.rules.document().source;
  if (!source || !connectors::source_traits_of(source).has_work_tables) return;
  for (std::size_t table = 0; table < routed.size(); ++table) {
    poll_interrupt();
    const std::string_view id = routed.tables.id(table);
    const std::size_t start = id.rfind('.') + 1;
    const std::optional<std::string_view> name = original_of(id.substr(start));
    if (!name || routed.deliveries(table).empty()) continue;
    const std::string original = fmt::format("{}{}", id.substr(0, start), *name);
    if (!routed.tables.find(original)) continue;
    report({.severity = Severity::kWarning,
            .code = "work_table",
            .line = source->line,
            .table_id = std::string(id),
            .message = fmt::format("the source selects {}, which seems to be the work table of an "
                                   "online schema change of {}",
                                   quote(id), quote(original)),
            .hint = routed.rules.version().source.has_exclude
                        ? R"hint(Add "\.*._\.*_(gho|ghc|del|new|old)" to tables.exclude.)hint"
                        : "Narrow tables so that it leaves such tables out.",
            .place = source_place(kTablesKey)});
  }
}

}  // namespace route_router::checks
