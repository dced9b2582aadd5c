#include "output/answers.h"

#include <map>
#include <tuple>

#include "base/text.h"
#include "output/json_object.h"
#include "output/visible.h"
#include "output/wording.h"
#include "tables/inventory/family.h"

namespace route_router::output {
namespace {

constexpr std::size_t kShownFamilies = 20;

// "rule 2, pipeline.yaml:14".
std::string decided_by(const audit::Job& job, const std::string& what, std::optional<int> line) {
  return joined(", ", {what, line ? fmt::format("{}:{}", job.file, *line) : ""});
}

std::string in_job(const audit::Job& job) {
  return fmt::format("{} on Flink CDC {}", job.name.empty() ? "" : " in job " + job.name,
                     job.pipeline.version);
}

void write_line(const std::string& line, const Write& write) { write(log_line(line) + "\n"); }

void write_trace_text(std::string_view table_id, const Answer<audit::TraceRow>& answer,
                      const Write& write) {
  constexpr std::size_t kStageWidth = 12;
  write_line(std::string(table_id) + in_job(answer.job), write);
  for (const audit::TraceRow& row : answer.rows) {
    const std::string rule = fmt::format("{} {}", row.stage == "transform" ? "transform" : "rule",
                                         row.rule_no.value_or(0));
    const std::string cause =
        decided_by(answer.job, row.rule_no ? rule : row.option.value_or(""), row.line);
    const std::string result =
        row.result
            ? (row.outcome == "routed" || row.outcome == "written" ? " to " : " as ") + *row.result
            : "";
    write_line(fmt::format("  {:{}}{}{}{}", row.stage, kStageWidth, row.outcome, result,
                           cause.empty() ? "" : fmt::format(" ({})", cause)),
               write);
    if (row.reason) write_line(fmt::format("  {:{}}{}", "", kStageWidth, *row.reason), write);
  }
}

void write_writers_text(std::string_view sink, const Answer<audit::Writer>& answer,
                        const Write& write) {
  using Way = std::tuple<std::optional<std::size_t>, std::optional<int>, std::string_view>;
  std::map<Way, inventory::FamilyTally> ways;
  std::size_t tables = 0;
  for (const audit::Writer& writer : answer.rows) {
    if (&writer == answer.rows.data() || (&writer - 1)->source_table != writer.source_table)
      ++tables;
    ways[{writer.rule_no, writer.line, writer.sink_table}].add(writer.source_table);
  }
  write_line(
      fmt::format("{} is written by {}{}", sink, amount(tables, "table"), in_job(answer.job)),
      write);
  if (answer.nearest) write_line("  the nearest sink is " + *answer.nearest, write);
  for (const auto& [way, sources] : ways) {
    const auto& [rule_no, line, sink_id] = way;
    const std::string rule = rule_no ? fmt::format("rule {}", *rule_no) : "no rule";
    const std::string alias = sink_id == sink ? "" : fmt::format(", as {}", sink_id);
    write_line(fmt::format("  {}{}", decided_by(answer.job, rule, line), alias), write);
    for (const auto& [name, members] : sources.largest(kShownFamilies)) {
      write_line(
          "    " + (!name          ? amount(members, "other table")
                    : members == 1 ? *name
                                   : fmt::format("{} ({})", *name, amount(members, "table"))),
          write);
    }
  }
}

}  // namespace

void write_trace(std::string_view table_id, std::span<const Answer<audit::TraceRow>> answers,
                 bool as_json, const Write& write) {
  if (!as_json) {
    for (const auto& answer : answers) write_trace_text(table_id, answer, write);
    return;
  }
  JsonObject json(write);
  json.member({"table_id", table_id});
  json.array("stages", [&](const auto& add) {
    for (const auto& [job, rows, nearest] : answers) {
      for (const audit::TraceRow& row : rows) {
        add(object({{"stage", row.stage},
                    {"outcome", row.outcome},
                    {"option", row.option},
                    {"rule_no", row.rule_no},
                    {"line", row.line},
                    {"result", row.result},
                    {"reason", row.reason},
                    {"file", job.file},
                    {"job", text_or_null(job.name)}}));
      }
    }
  });
  json.close();
}

void write_writers(std::string_view sink, std::span<const Answer<audit::Writer>> answers,
                   bool as_json, const Write& write) {
  if (!as_json) {
    for (const auto& answer : answers) write_writers_text(sink, answer, write);
    return;
  }
  JsonObject json(write);
  json.member({"sink", sink});
  json.array("writers", [&](const auto& add) {
    for (const auto& [job, rows, nearest] : answers) {
      for (const audit::Writer& row : rows) {
        add(object({{"source_table", row.source_table},
                    {"rule_no", row.rule_no},
                    {"line", row.line},
                    {"sink_table", row.sink_table},
                    {"file", job.file},
                    {"job", text_or_null(job.name)}}));
      }
    }
  });
  json.close();
}

}  // namespace route_router::output
