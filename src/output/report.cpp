// The Markdown report: a few pages, whatever the number of tables. Its top is in overview.cpp, its
// sections on where the tables go in report_tables.cpp, and its steps in runbook.cpp.

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "audit/estate/reconciliation.h"
#include "audit/result.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/formats.h"
#include "output/markdown.h"
#include "output/overview.h"
#include "output/remarks.h"
#include "output/report_tables.h"
#include "output/runbook.h"
#include "output/wording.h"
#include "tables/inventory/family.h"
#include "tables/inventory/inventory.h"

namespace route_router::output {
namespace {

// The findings, folded so that any number of them fit a page or two.

using Alike = std::span<const std::uint32_t>;

// How many groups of like findings are shown for a code, by severity.
constexpr std::size_t kShownGroups[] = {20, 10, 3};

std::string hint_item(const Advice& advice, std::set<std::string>& pasted) {
  const std::optional<Paste> paste = paste_of(advice);
  const auto indented = [](const std::string& block) {
    return "\n\n    " + replace_all(block, "\n", "\n    ");
  };
  if (paste && !pasted.insert(paste->yaml).second) return kPastedAbove;
  if (paste) return prose(paste->words) + indented(code_block(paste->yaml, "yaml"));
  // As prose, the quoted names in a statement would turn into code spans.
  const Value* statement = advice.details.find("statement");
  const std::string_view hint = advice.hint;
  const std::size_t at = statement == nullptr || statement->is_null() ? std::string_view::npos
                                                                      : hint.find(statement->text);
  if (at == std::string_view::npos) return prose(hint);
  const std::string_view rest = trim(hint.substr(at + statement->text.size()));
  return prose(trim(hint.substr(0, at))) + indented(code_block(statement->text, "sql")) +
         (rest.empty() ? "" : indented(prose(rest)));
}

// The first finding stands for those like it.
std::string finding_item(const audit::Result& result, Alike alike, std::set<std::string>& pasted) {
  const FindingList& findings = result.findings;
  const ListedFinding& first = findings[alike.front()];
  std::string place = first.rule ? "Rule " + std::to_string(*first.rule + 1) : "";
  if (first.line) place += (first.rule ? ", line " : "Line ") + std::to_string(*first.line);
  if (first.statement) {
    place = fmt::format("{}, line {}", code_span(file_of(first, result)), first.line.value_or(0));
  }
  if (const audit::Job& job = result.jobs[first.job].job; result.is_estate()) {
    if (!place.empty()) place[0] = ascii_lower(place[0]);
    place = joined(
        ", ", {"Job " + code_span(job.name), job.file.empty() ? "" : code_span(job.file), place});
  }
  std::string item =
      place.empty() ? sentence(first.message) : labelled(place, sentence(first.message));
  if (alike.size() > 1) {
    item += fmt::format(" And {} more like it{}.", with_commas(alike.size() - 1),
                        for_family(findings, alike, code_span));
  }
  return joined("\n  - ", {item, hint_item(*first.advice, pasted)});
}

// A subsection for each code and severity.
std::string findings_sections(const audit::Result& result) {
  const Groups<std::uint32_t> groups = result.findings.group_alike();
  struct Kind {
    std::size_t findings = 0;
    std::vector<Alike> largest;
  };
  std::map<std::pair<Severity, std::string_view>, Kind> kinds;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    poll_interrupt();
    const Alike alike = groups[group];
    const ListedFinding& first = result.findings[alike.front()];
    Kind& kind = kinds[{first.severity, first.code.name()}];
    kind.findings += alike.size();
    kind.largest.insert(
        std::ranges::upper_bound(kind.largest, alike.size(), std::greater(), &Alike::size), alike);
    if (kind.largest.size() > kShownGroups[static_cast<int>(first.severity)])
      kind.largest.pop_back();
  }
  Pieces sections;
  std::set<std::string> pasted;
  for (auto& [key, kind] : kinds) {
    std::ranges::sort(kind.largest, {}, &Alike::front);
    Pieces items;
    std::size_t left_out = kind.findings;
    for (Alike alike : kind.largest) {
      items.push_back(finding_item(result, alike, pasted));
      left_out -= alike.size();
    }
    if (left_out > 0) items.push_back(with_commas(left_out) + " more not shown.");
    sections.push_back(section(
        fmt::format("### {}: {}", code_span(key.second), amount(kind.findings, name_of(key.first))),
        {bullets(std::move(items))}));
  }
  return joined("\n\n", std::move(sections));
}

// The sinks that several tables share: their columns and key, and the shards that differ.

constexpr std::size_t kShownSharedSinks = 25;
constexpr std::size_t kShownSinkColumns = 60;
constexpr std::size_t kShownShapes = 10;
constexpr std::size_t kShownShapeFamilies = 3;

std::string key_in_words(const std::optional<std::vector<std::string>>& key) {
  if (!key) return "not known";
  Pieces names;
  for (const std::string& name : *key) names.push_back(code_span(name));
  return names.empty() ? "none" : joined(", ", std::move(names));
}

std::string columns_in_words(const std::optional<std::vector<merge::SinkColumn>>& columns) {
  if (!columns) return "";
  Pieces items;
  for (const auto& [name, type, sink_type] : *columns) {
    if (items.size() == kShownSinkColumns) {
      items.push_back(fmt::format("and {} more", with_commas(columns->size() - kShownSinkColumns)));
      break;
    }
    items.push_back(
        joined(" ", {code_span(name), prose(type.is_known() ? full_name_of(type) : "")}));
  }
  return joined(", ", std::move(items));
}

// Empty for the usual shape.
std::string difference_in_words(const audit::Shape& shape) {
  Pieces phrases;
  if (shape.other_key) {
    phrases.push_back(shape.other_key->empty() ? "has no key"
                                               : "has the key " + key_in_words(shape.other_key));
  }
  for (const std::string& phrase : shape.other_columns) phrases.push_back(prose(phrase));
  return first_few(std::move(phrases));
}

// A row for each way to differ, the commonest first. Empty if the tables are alike.
std::string shapes_table(const merge::SinkRow& sink) {
  std::map<std::string, std::vector<std::string_view>> by_difference;
  for (const audit::Shape& shape : audit::shapes_of(sink)) {
    poll_interrupt();
    std::vector<std::string_view>& ids = by_difference[difference_in_words(shape)];
    ids.insert(ids.end(), shape.tables.begin(), shape.tables.end());
  }
  if (by_difference.size() < 2) return "";
  std::vector<std::pair<std::string, std::vector<std::string_view>>> shapes(by_difference.begin(),
                                                                            by_difference.end());
  std::ranges::stable_sort(shapes, std::greater(),
                           [](const auto& each) { return each.second.size(); });
  Rows rows;
  for (const auto& [difference, ids] : shapes) {
    if (rows.size() == kShownShapes) {
      rows.push_back({amount(shapes.size() - kShownShapes, "more shape"), "See the findings."});
      break;
    }
    rows.push_back({families_of(ids, kShownShapeFamilies, "table"),
                    difference.empty() ? "the usual shape" : difference});
  }
  return table({"Tables", "Shape"}, rows);
}

std::string shared_sink_block(const merge::SinkRow& row) {
  return section(
      fmt::format("### {}: {}", code_span(row.sink_table), amount(row.tables.size(), "table")),
      {bullets({labelled("The job stops", row.merged.error ? sentence(*row.merged.error) : ""),
                labelled("Key", key_in_words(row.merged.key)),
                labelled("Columns", columns_in_words(row.merged.columns))}),
       shapes_table(row)});
}

// Empty without definitions, or if no sink is shared.
std::string shared_sinks_section(const audit::JobResult& job) {
  // Those whose tables differ are the first to be shown.
  Pieces differing;
  Pieces alike;
  std::size_t shared = 0;
  job.for_each_sink(2, [&](const merge::SinkRow& row) {
    ++shared;
    const bool differs = std::ranges::any_of(row.tables, [&](const merge::Contribution& each) {
      return &each.output() != &row.tables.front().output();
    });
    Pieces& blocks = differs || row.merged.error ? differing : alike;
    if (blocks.size() < kShownSharedSinks) blocks.push_back(shared_sink_block(row));
  });
  if (shared == 0) return "";
  Pieces blocks = std::move(differing);
  blocks.insert(blocks.end(), alike.begin(), alike.end());
  if (shared > kShownSharedSinks) {
    blocks.resize(kShownSharedSinks);
    blocks.push_back(
        fmt::format("The JSON output has the other {}.", with_commas(shared - kShownSharedSinks)));
  }
  blocks.insert(blocks.begin(),
                "Each as it becomes if its tables arrive in the order of their ids.");
  return section("## Shared sinks", std::move(blocks));
}

// What the comparison of real key values showed.

using live::KeyOutcome;
using live::KeyResult;

constexpr std::size_t kShownKeyOutcomes = 25;

std::string key_evidence(const KeyOutcome& keys) {
  if (keys.reason) return sentence(*keys.reason);
  const std::size_t rows = keys.compared_rows.value_or(0);
  if (rows == 0) return "No key had to be read to tell the tables apart.";
  std::string read = amount(rows, "key") + " read.";
  if (!keys.table_id || !keys.other_table) return read;
  const std::string key = keys.example_key ? code_span(*keys.example_key) : "One";
  const auto of_job = [](const std::string& job) {
    return job.empty() ? "" : " of job " + code_span(job);
  };
  const bool is_one_table = keys.table_id == keys.other_table && keys.job == keys.other_job;
  return fmt::format(
      "{} {} is in {}{}{}.", read, key, code_span(*keys.table_id), of_job(keys.job),
      is_one_table ? " twice" : " and " + code_span(*keys.other_table) + of_job(keys.other_job));
}

Pieces key_row(const KeyOutcome& keys) {
  Pieces columns;
  for (const std::string& name : keys.key) columns.push_back(code_span(name));
  return {code_span(keys.sink_table), joined(", ", std::move(columns)),
          std::string(name_of(keys.result)), keys.lost_rows ? with_commas(*keys.lost_rows) : "",
          key_evidence(keys)};
}

// Of all the jobs. Empty unless they were compared.
std::string keys_section(const audit::Result& result) {
  std::vector<KeyOutcome> outcomes;
  if (result.across) outcomes = result.across->keys;
  bool were_compared = !outcomes.empty();
  for (const audit::JobResult& job : result.jobs) {
    if (job.keys) outcomes.insert(outcomes.end(), job.keys->begin(), job.keys->end());
    were_compared |= job.keys.has_value();
  }
  if (!were_compared) return "";
  if (outcomes.empty())
    return section("## Key values", {"No tables share a sink, and no transform changes a key."});
  Rows rows;
  Pieces counts;
  for (const KeyResult shown : {KeyResult::kCollide, KeyResult::kUndecided, KeyResult::kDisjoint}) {
    std::size_t count = 0;
    for (const KeyOutcome& keys : outcomes) {
      if (keys.result != shown) continue;
      ++count;
      if (rows.size() < kShownKeyOutcomes) rows.push_back(key_row(keys));
    }
    if (count > 0) counts.push_back(fmt::format("{} {}", with_commas(count), name_of(shown)));
  }
  const std::size_t unshown = outcomes.size() - rows.size();
  return section(
      "## Key values",
      {fmt::format("{}: {}.", amount(outcomes.size(), "sink"), joined(", ", std::move(counts))),
       table({"Sink", "Key", "Result", "Lost rows:", "Evidence"}, rows),
       unshown > 0 ? fmt::format("The JSON output has the other {}.", with_commas(unshown)) : ""});
}

// Several jobs, and the state of the sinks.

using estate::ReconciledSink;
using estate::SinkState;

constexpr std::size_t kShownSinksOfAdvice = 15;

std::string folded_ids(const std::vector<std::string_view>& ids) {
  return ids.empty() ? "" : families_of(ids, 2, "table");
}

std::string state_counts(const std::vector<ReconciledSink>& sinks) {
  std::map<SinkState, std::size_t> counts;
  std::size_t stale = 0;
  for (const ReconciledSink& sink : sinks) {
    ++counts[sink.state];
    stale += sink.state == SinkState::kLive && sink.is_stale() ? 1 : 0;
  }
  Pieces items;
  for (const auto& [state, count] : counts) {
    items.push_back(fmt::format("{} {}", with_commas(count), name_of(state)));
    if (state == SinkState::kLive && stale > 0) {
      items.back() += fmt::format(" ({} with frozen rows or a gap)", with_commas(stale));
    }
  }
  return labelled(amount(sinks.size(), "sink"), items.empty() ? "" : joined(", ", items) + ".");
}

// The sinks have one state and one advice.
std::string advice_block(SinkState state, const std::string& advice,
                         const std::vector<const ReconciledSink*>& sinks) {
  const bool has_sources = std::ranges::any_of(sinks, &ReconciledSink::is_stale);
  const std::size_t shown = std::min(sinks.size(), kShownSinksOfAdvice);
  Rows rows;
  for (const ReconciledSink* sink : std::span(sinks).first(shown)) {
    Pieces& row = rows.emplace_back(Pieces{code_span(sink->sink_table)});
    if (!has_sources) continue;
    row.push_back(folded_ids(sink->frozen_sources));
    row.push_back(folded_ids(sink->gap_sources));
  }
  const std::string kind = state == SinkState::kLive ? "stale" : std::string(name_of(state));
  return section("### " + amount(sinks.size(), kind + " sink"),
                 {has_sources ? table({"Sink", "Frozen sources", "Sources with a gap"}, rows)
                              : table({"Sink"}, rows),
                  shown == sinks.size() ? ""
                                        : with_commas(sinks.size() - shown) +
                                              " more not shown. `--format json` has them all.",
                  labelled("What to do about each", prose(advice))});
}

// A row for each job: its file, version and tables, and how many findings it has.
std::string jobs_table(const audit::Result& result) {
  std::vector<std::array<std::size_t, 3>> findings(result.jobs.size());
  for (const ListedFinding& finding : result.findings) {
    poll_interrupt();
    ++findings[finding.job][static_cast<int>(finding.severity)];
  }
  Rows rows;
  for (std::size_t i = 0; i < result.jobs.size(); ++i) {
    const audit::JobResult& own = result.jobs[i];
    const audit::Job& job = own.job;
    const std::string from = own.is_migration() && job.old ? prose(job.old->version) + " to " : "";
    rows.push_back({code_span(job.name), job.file.empty() ? "" : code_span(job.file),
                    from + prose(job.pipeline.version),
                    own.routing() == nullptr
                        ? ""
                        : with_commas(count_tables(*job.tables) -
                                      own.tables_that_are(pipeline::Status::kExcluded)),
                    with_commas(findings[i][static_cast<int>(Severity::kError)]),
                    with_commas(findings[i][static_cast<int>(Severity::kWarning)])});
  }
  return table({"Job", "Pipeline", "Flink CDC", "Tables read:", "Errors:", "Warnings:"}, rows);
}

// "The sinks as they are": how many have each state, and those that need a look, by what to do.
// Empty unless there is a history, or a list of existing tables outside a migration.
std::string reconciliation_section(const audit::Result& result) {
  const std::vector<ReconciledSink>* sinks = result.reconciliation();
  const bool is_migration = result.is_migration();
  const bool has_history = std::ranges::any_of(
      result.jobs, [](const audit::JobResult& own) { return !own.job.history.empty(); });
  if (sinks == nullptr || !(has_history || (result.options.existing != nullptr && !is_migration))) {
    return "";
  }
  std::map<std::pair<SinkState, std::string>, std::vector<const ReconciledSink*>> by_advice;
  for (const ReconciledSink& sink : *sinks) {
    poll_interrupt();
    std::string advice = estate::advice_for(sink);
    if (!advice.empty()) by_advice[{sink.state, std::move(advice)}].push_back(&sink);
  }
  Pieces blocks = {state_counts(*sinks)};
  for (const auto& [key, alike] : by_advice) {
    blocks.push_back(advice_block(key.first, key.second, alike));
  }
  return section(is_migration ? "## The sinks before the migration" : "## The sinks as they are",
                 std::move(blocks));
}

// The top of the report, and the order of its sections.

constexpr std::size_t kShownHashDigits = 16;

std::string report_title(const audit::JobResult& result) {
  const audit::Job& job = result.job;
  if (!result.is_migration() || !job.old) return "# Route audit";
  return fmt::format("# Migration report: Flink CDC {}{}", versions_of(job),
                     job.old->sha256 == job.pipeline.sha256 ? "" : ", new pipeline");
}

// What follows the verdict in its paragraph.
std::string routing_in_brief(const audit::JobResult& result) {
  const audit::Job& job = result.job;
  Pieces sentences;
  if (job.pipeline.refusal) {
    sentences.push_back(
        fmt::format("No table can be routed: {}.", prose(job.pipeline.refusal->message)));
    if (job.old && job.old->refusal) {
      sentences.push_back(
          fmt::format("The old pipeline is refused too, on {}.", prose(job.old->version)));
    }
  } else if (!job.old && job.tables != nullptr && job.tables->size() > 0) {
    sentences.push_back(fmt::format("A rule routes {} of {}.",
                                    with_commas(result.tables_that_are(pipeline::Status::kRouted)),
                                    amount(count_tables(*job.tables), "table")));
  }
  return joined(" ", std::move(sentences));
}

Pieces pipeline_row(const std::string& title, const audit::Pipeline& pipeline) {
  const auto type = [](const char* word, const std::optional<connectors::Connector>& connector) {
    return connector && !connector->type.empty() ? word + code_span(connector->type) : "";
  };
  const pipeline::Document& document = pipeline.document();
  return {
      title,
      joined(", ", {"Flink CDC " + prose(pipeline.version), amount(document.rules.size(), "rule"),
                    pipeline.mode ? std::string(name_of(*pipeline.mode)) : "",
                    joined(" ", {type("from ", document.source), type("to ", document.sink)})}),
      code_span(pipeline.sha256.substr(0, kShownHashDigits))};
}

std::string inputs_section(const audit::JobResult& result, const inventory::Inventory* existing) {
  const audit::Job& job = result.job;
  Rows rows;
  for (const audit::Pipeline& past : job.history) rows.push_back(pipeline_row("History", past));
  if (result.is_migration() && job.old) rows.push_back(pipeline_row("Old pipeline", *job.old));
  rows.push_back(pipeline_row(!result.is_migration() ? "Pipeline" : "New pipeline", job.pipeline));
  for (const auto& [title, list] :
       {std::pair("Tables", job.tables), std::pair("Existing sinks", existing)}) {
    if (list == nullptr) continue;
    rows.push_back({title, amount(count_tables(*list), "id"),
                    code_span(list->sha256().substr(0, kShownHashDigits))});
  }
  return section("## Inputs", {table({"Input", "Content", "SHA-256 begins"}, rows)});
}

std::string unchecked_section(const audit::Result& result) {
  Pieces items;
  for (const std::string& sentence : result.unchecked) items.push_back(prose(sentence));
  return section("## Checks not made", {bullets(std::move(items))});
}

// What a reader needs to decide, and a diagram. `counts` are further items for the list.
std::string overview(const audit::Result& result, std::size_t number, const Pieces& counts) {
  const audit::JobResult& job = result.jobs[number];
  if (job.routing() == nullptr) return bullets(counts);
  const audit::Stakes stakes = audit::stakes_of(result, number);
  Pieces items = job.migration ? decision_items(result, job, *job.migration) : Pieces();
  items.push_back(stakes_item(job, stakes));
  items.insert(items.end(), counts.begin(), counts.end());
  return joined("\n\n", {bullets(std::move(items)), diagram(job, stakes)});
}

std::string job_chapter(const audit::Result& result, std::size_t number) {
  const audit::JobResult& job = result.jobs[number];
  const inventory::Inventory* existing =
      result.across->is_listed(number) ? result.options.existing : nullptr;
  return section("# Job " + code_span(job.job.name),
                 {routing_in_brief(job), overview(result, number, {}), table_counts(job),
                  inputs_section(job, existing), destinations_section(job), steps_section(job),
                  shared_sinks_section(job)});
}

// What is about all the jobs, and then a chapter for each.
std::string estate_report(const audit::Result& result) {
  const bool is_migration = result.is_migration();
  const VerdictText verdict = verdict_text(result);
  Pieces blocks = {joined(" ", {fmt::format("**{}**", verdict.headline), prose(verdict.rest)}),
                   bullets(findings_summary(result)),
                   jobs_table(result),
                   section(is_migration ? "## Findings on the new routing" : "## Findings",
                           {findings_sections(result)}),
                   reconciliation_section(result),
                   keys_section(result),
                   unchecked_section(result)};
  for (std::size_t job = 0; job < result.jobs.size(); ++job) {
    blocks.push_back(job_chapter(result, job));
  }
  return section((is_migration ? "# Migration report: " : "# Route audit: ") +
                     amount(result.jobs.size(), "job"),
                 std::move(blocks));
}

}  // namespace

std::string markdown_report(const audit::Result& result) {
  if (result.is_estate()) return estate_report(result) + "\n";
  const audit::JobResult& job = result.jobs.front();
  const VerdictText verdict = verdict_text(result);
  Pieces blocks = {joined(" ", {fmt::format("**{}**", verdict.headline), prose(verdict.rest),
                                routing_in_brief(job)}),
                   overview(result, 0, findings_summary(result)), table_counts(job),
                   inputs_section(job, result.options.existing)};
  if (job.is_migration()) {
    blocks.push_back(destinations_section(job));
    blocks.push_back(steps_section(job));
    blocks.push_back(section("## Findings on the new routing", {findings_sections(result)}));
  } else {
    blocks.push_back(section("## Findings", {findings_sections(result)}));
    blocks.push_back(destinations_section(job));
  }
  blocks.push_back(reconciliation_section(result));
  blocks.push_back(shared_sinks_section(job));
  blocks.push_back(keys_section(result));
  blocks.push_back(unchecked_section(result));
  return section(report_title(job), std::move(blocks)) + "\n";
}

}  // namespace route_router::output
