#include "flink/routing/rule.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace route_router::routing {
namespace {

constexpr std::string_view kKeys[] = {"source-table", "sink-table", "replace-symbol",
                                      "description"};

std::string hint_for_keys(const RuleSpec& spec) {
  std::vector<std::string> corrections;
  for (const std::string& key : spec.unknown_keys) {
    for (std::string_view known : kKeys) {
      if (key.size() > 2 * known.size()) continue;
      if (edit_distance(key, known) <= 3 || (key.size() >= 4 && known.starts_with(key))) {
        corrections.push_back(quote(known) + " instead of " + quote(key));
        break;
      }
    }
    if (corrections.size() == std::size(kKeys)) break;
  }
  if (!corrections.empty()) return fmt::format("Write {}.", join(corrections, ", and "));
  return "A rule has source-table and sink-table, and may have replace-symbol and description.";
}

// Checks the rule's shape, and gives its pattern.
std::string_view checked_source(const RuleSpec& spec, const Version& version) {
  auto fail = [&](std::string message) {
    return Error(ErrorKind::kInvalidValue, std::move(message), hint_for_keys(spec));
  };
  if (spec.malformed) throw fail(*spec.malformed);
  if (!spec.source_table) throw fail("source-table is missing");
  if (!spec.sink_table) throw fail("sink-table is missing");
  if (version.parser.is_strict && !spec.unknown_keys.empty()) {
    throw fail("unknown key " + quote(spec.unknown_keys.front()));
  }
  return *spec.source_table;
}

SinkTemplate read_sink(const RuleSpec& spec, const Version& version, const regex::Pattern* whole) {
  std::string_view text = spec.sink_table ? *spec.sink_table : std::string_view();
  if (text.size() > kMaxSinkTemplateBytes) {
    throw Error(ErrorKind::kLimit,
                fmt::format("sink-table is longer than {} bytes", kMaxSinkTemplateBytes));
  }
  if (version.checks_sink_at_start) TableId(text, "sink-table");
  if (version.has_replace_symbol && spec.replace_symbol) {
    return SinkTemplate::with_symbol(text, *spec.replace_symbol);
  }
  if (version.expansion == Expansion::kPlainText || whole == nullptr)
    return SinkTemplate::plain(text);
  return SinkTemplate::replacement(text, *whole);
}

}  // namespace

Rule::Rule(const RuleSpec& spec, const Version& version)
    : source_(compile_option("source-table", checked_source(spec, version), version)),
      sink_(read_sink(spec, version, source_.whole())) {
  const regex::Pattern* whole = source_.whole();
  if (whole == nullptr) return;
  for (const SinkTemplate::Segment& segment : sink_.segments()) {
    if (segment.insert <= 0 || whole->is_reliable(segment.insert)) continue;
    throw Error(
        ErrorKind::kUnsupported,
        fmt::format("group {} of source-table cannot be reproduced exactly", segment.insert),
        "Move the group out of the repeat, lookaround or atomic group around it.",
        "Java can leave text from a failed attempt in such a group, and sink-table uses it.");
  }
  // Where all matches have one length, a search finds the whole id and nothing else.
  regex::Length length = whole->facts().length;
  replaces_all_ = version.expansion == Expansion::kReplaceAll && !spec.replace_symbol &&
                  (length.min != length.max || length.min == 0);
  if (replaces_all_ && !whole->facts().exact_order) {
    throw Error(
        ErrorKind::kUnsupported,
        "a counted group that can match nothing cannot be reproduced exactly on this version",
        "Write the group out as often as it repeats.");
  }
}

bool Rule::matches(const TableId& id, Scratch& scratch) const {
  const regex::Pattern* whole = source_.whole();
  if (whole == nullptr) return source_.matches(id);
  __builtin_prefetch(sink_.segments().data());
  return whole->matches(id.subject(), sink_.uses_groups() ? &scratch.captures : nullptr);
}

std::string_view Rule::sink_for(const TableId& id, Scratch& scratch) const {
  std::string& sink = scratch.sink;
  sink.clear();
  if (replaces_all_) {
    const char* kept = id.printed().begin();
    auto replace = [&](const regex::Captures& match) {
      sink.append(kept, match[0].begin());
      kept = match[0].end();
      sink_.expand(id, match, sink);
    };
    source_.whole()->find_all(id.subject(), scratch.captures, std::cref(replace));
    sink.append(kept, id.printed().end());
  } else {
    sink_.expand(id, scratch.captures, sink);
  }
  return TableId(sink, "sink id").printed();
}

std::string describe(const RuleSpec& spec) {
  if (spec.description) return *spec.description;
  return fmt::format("Route {} to {}", shorten(spec.source_table.value_or("")),
                     shorten(spec.sink_table.value_or("")));
}

}  // namespace route_router::routing
