#include "output/markdown_keys.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.h"
#include "output/markdown_blocks.h"
#include "output/markdown_text.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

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

}  // namespace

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

}  // namespace route_router::output
