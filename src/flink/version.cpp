#include "flink/version.h"

#include <algorithm>
#include <deque>

#include "base/error.h"
#include "base/text.h"

namespace route_router {
namespace {

using routing::BinlogTables;
using routing::Dialect;
using routing::Expansion;
using routing::Mode;

struct HistoryRow {
  Release release;
  void (*change)(Version&) = [](Version&) {};
};

// What each release changed, oldest first. All else carries on from the release before.
// clang-format off
constexpr HistoryRow kHistory[] = {
    {"3.0"},
    {"3.1", [](Version& v) {
       v.parser.reads_transforms = true;
       v.source.has_exclude = true;
       v.source.has_snapshot_mode = true;
       v.transform.several_rules = SeveralRules::kFirstProjection;
       v.transform.key_needs_projection = true;
       v.transform.runs_every_filter = true;
       v.transform.filter_sees_all_aliases = true;
       v.merge.types = TypeMerging::kFamilies;
       v.restore.has_option = true;
     }},
    {"3.1.1", [](Version& v) { v.collapses_equal_parts = false; }},
    {"3.2", [](Version& v) {
       v.fixed_mode = Mode::kAllMatch;
       v.has_replace_symbol = true;
       v.checks_sink_at_start = false;
       v.parser.reads_change_lists = true;
       v.parser.takes_empty_options = true;
       v.parser.needs_pipeline_block = true;
       v.parser.takes_empty_pipeline = false;
       v.transform.several_rules = SeveralRules::kAllWidened;
       v.transform.filter_sees_all_aliases = false;
       v.expression.has_cast = true;
       v.expression.passes_each_column_once = true;
       v.merge.default_behavior = "lenient";
       v.restore.was_run = true;
     }},
    {"3.2.1", [](Version& v) {
       v.transform.key_needs_projection = false;
       v.expression.counts_from_one = true;
       v.merge.types = TypeMerging::kWiderType;
     }},
    {"3.3", [](Version& v) {
       v.parser.needs_pipeline_block = false;
       v.parser.lenient_excludes_drops = true;
       v.parser.takes_single_model = true;
       v.source.binlog_tables = BinlogTables::kOneRegex;
       v.transform.several_rules = SeveralRules::kAllUnited;
       v.transform.implies_star = true;
       v.transform.alias_keeps_type = true;
       v.transform.makes_key_not_null = true;
       v.transform.reserves_metadata = true;
       v.transform.has_converter = true;
       v.expression.compares_objects = true;
       v.expression.has_long_literals = true;
       v.expression.sees_column_sizes = true;
       v.expression.casts_leniently = true;
       v.expression.keeps_metadata_apart = true;
       v.expression.compiles_passed_columns = true;
       v.expression.has_big_decimal = false;
       v.expression.rounds_to_scale = false;
       v.merge.types = TypeMerging::kCommonType;
       v.merge.exception_covers_merges = true;
       v.restore.to_new_sink = Restore::kAnnouncesSink;
     }},
    {"3.4", [](Version& v) {
       v.source.binlog_tables = BinlogTables::kList;
       v.transform.several_rules = SeveralRules::kAllEqual;
       v.transform.runs_every_filter = false;
       v.transform.filter_sees_all_aliases = true;
       v.expression.rounds_to_scale = true;
       v.expression.runs_constant_filter = true;
       v.expression.renames_columns = true;
       v.restore.to_new_sink = Restore::kFailsAtFirstRow;
       v.restore.skips_known_tables = true;
     }},
    {"3.5", [](Version& v) {
       v.source.binlog_tables = BinlogTables::kTrimmedList;
       v.transform.several_rules = SeveralRules::kReachedEqual;
       v.transform.first_sets_key = true;
       v.expression.has_date_class = true;
       v.expression.has_unicode_strings = true;
       v.merge.converts_dates = true;
     }},
    {"3.6", [](Version& v) {
       v.dialect = Dialect::kWholeId;
       v.ignores_case = false;
       v.fixed_mode = std::nullopt;
       v.expansion = Expansion::kReplaceAll;
       v.parser.is_strict = true;
       v.parser.always_includes_create = true;
       v.parser.takes_single_model = false;
       v.source.has_include_database = true;
       v.transform.several_rules = SeveralRules::kFirstRule;
       v.transform.runs_bare_converter = true;
       v.transform.deletes_filtered_rows = true;
       v.expression.has_big_decimal = true;
       v.expression.escapes_strings = true;
       v.expression.has_decimal_arithmetic = true;
       v.expression.casts_date_to_timestamp = true;
       v.expression.parses_dates_strictly = true;
     }},
    {"3.7", [](Version& v) {
       v.ignores_case = true;
       v.expansion = Expansion::kFullMatch;
       v.parser.takes_single_model = true;
       v.parser.has_python_and_models = true;
       v.expression.keeps_parentheses = true;
       v.expression.has_null_logic = true;
       v.expression.has_intervals = true;
       v.expression.rescales_decimals = true;
       v.expression.has_precision_mode = true;
       v.merge.cuts_fraction = true;
     }},
};
// clang-format on

// The name without its patch number, if it has a proper one.
std::string_view series_of(std::string_view name) {
  std::size_t dot = name.rfind('.');
  if (dot == name.find('.')) return name;
  std::string_view patch = name.substr(dot + 1);
  bool proper = (patch.size() == 1 || (patch.size() == 2 && patch.front() != '0')) &&
                std::all_of(patch.begin(), patch.end(), is_digit);
  return proper ? name.substr(0, dot) : name;
}

struct AllVersions {
  AllVersions() {
    Version version;
    for (const HistoryRow& row : kHistory) {
      const std::string_view series = series_of(row.release.name);
      if (series == version.name) {
        const std::string_view earlier = version.release.name;
        list.back().name = names.emplace_back(earlier).append(earlier == series ? ".0" : "");
      }
      version.release = row.release;
      version.name = series;
      row.change(version);
      list.push_back(version);
    }
  }

  std::deque<Version> list;
  std::deque<std::string> names;
};

const AllVersions& all_versions() {
  static const AllVersions all;
  return all;
}

}  // namespace

std::string known_versions() {
  return fmt::format("{} to {}", all_versions().list.front().name, all_versions().list.back().name);
}

const Version* next_version(const Version& version) {
  const std::deque<Version>& list = all_versions().list;
  const auto next = std::ranges::upper_bound(list, version.release, {}, &Version::release);
  return next == list.end() ? nullptr : &*next;
}

const Version& find_version(std::string_view name) {
  const std::string_view series = series_of(name);
  for (const Version& version : all_versions().list) {
    if (version.name == name || (version.name == series && series_of(series) == series)) {
      return version;
    }
  }
  throw Error(ErrorKind::kInvalidValue, "unknown Flink CDC version " + quote(name),
              ascii_upper(name).ends_with("_MATCH")
                  ? "The mode comes before the version."
                  : fmt::format("Use {}, with or without a patch number.", known_versions()));
}

const Version* parse_version_argument(std::string_view text) {
  return equal_ignoring_case(text, kAsInPipeline) ? nullptr : &find_version(text);
}

}  // namespace route_router
