// The Markdown report: its top, and the order of its sections.
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "output/formats.h"
#include "output/markdown_blocks.h"
#include "output/markdown_estate.h"
#include "output/markdown_findings.h"
#include "output/markdown_keys.h"
#include "output/markdown_sinks.h"
#include "output/markdown_steps.h"
#include "output/markdown_tables.h"
#include "output/markdown_text.h"
#include "output/wording.h"
#include "tables/inventory/counted.h"

namespace route_router::output {
namespace {

constexpr std::size_t kShownHashDigits = 16;

std::string report_title(const audit::JobResult& result) {
  const audit::Job& job = result.job;
  if (!result.is_migration() || !job.old) return "# Route audit";
  return fmt::format(
      "# Migration report: Flink CDC {}{}{}",
      job.old->version == job.pipeline.version ? "" : prose(job.old->version) + " to ",
      prose(job.pipeline.version), job.old->sha256 == job.pipeline.sha256 ? "" : ", new pipeline");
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

std::string inputs_section(const audit::JobResult& result, const audit::Options& options) {
  const audit::Job& job = result.job;
  Rows rows;
  for (const audit::Pipeline& past : job.history) rows.push_back(pipeline_row("History", past));
  if (result.is_migration() && job.old) rows.push_back(pipeline_row("Old pipeline", *job.old));
  rows.push_back(pipeline_row(!result.is_migration() ? "Pipeline" : "New pipeline", job.pipeline));
  for (const auto& [title, list] :
       {std::pair("Tables", job.tables), std::pair("Existing sinks", options.existing)}) {
    if (list == nullptr) continue;
    rows.push_back({title, amount(count_tables(*list), "id"),
                    code_span(list->sha256().substr(0, kShownHashDigits))});
  }
  return section("## Inputs", {table({"Input", "Content", "SHA-256 begins"}, rows)});
}

std::string unchecked_section(const audit::Result& result) {
  Pieces items;
  for (const std::string& sentence : audit::all_unchecked(result)) items.push_back(prose(sentence));
  return section("## Checks not made", {bullets(std::move(items))});
}

std::string job_chapter(const audit::Result& result, std::size_t number) {
  const audit::JobResult& job = result.jobs[number];
  audit::Options options = result.options;
  if (!result.across->is_listed(number)) options.existing = nullptr;
  return section(
      "# Job " + code_span(job.job.name),
      {routing_in_brief(job), job.migration ? bullets(steps_summary(job.migration->plan)) : "",
       table_counts(job), inputs_section(job, options), destinations_section(job),
       job.migration ? steps_section(job.migration->plan) : "", shared_sinks_section(job)});
}

// What is about all the jobs, and then a chapter for each.
std::string estate_report(const audit::Result& result) {
  const bool is_migration = std::ranges::any_of(result.jobs, &audit::JobResult::is_migration);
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
                   joined("\n", {bullets(findings_summary(result)),
                                 job.migration ? bullets(steps_summary(job.migration->plan)) : ""}),
                   table_counts(job), inputs_section(job, result.options)};
  if (job.is_migration()) {
    blocks.push_back(destinations_section(job));
    if (job.migration) blocks.push_back(steps_section(job.migration->plan));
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
