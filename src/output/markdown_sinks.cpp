#include "output/markdown_sinks.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/text.h"
#include "output/markdown_blocks.h"
#include "output/markdown_text.h"
#include "output/wording.h"
#include "tables/merge/sink.h"
#include "tables/merge/variants.h"

namespace route_router::output {
namespace {

using merge::Contribution;
using merge::Variant;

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
  for (const auto& [name, type] : *columns) {
    if (items.size() == kShownSinkColumns) {
      items.push_back(fmt::format("and {} more", with_commas(columns->size() - kShownSinkColumns)));
      break;
    }
    items.push_back(
        joined(" ", {code_span(name), prose(type.is_known() ? full_name_of(type) : "")}));
  }
  return joined(", ", std::move(items));
}

// Empty for a variant that is like the usual ones, either of which may be null.
std::string difference_in_words(const Variant& variant, const Variant* usual_columns,
                                const Variant* usual_key) {
  const merge::Output& output = variant.output();
  Pieces phrases;
  if (usual_key != nullptr && output.key && sorted_key(output) != sorted_key(usual_key->output())) {
    phrases.push_back(output.key->empty() ? "has no key"
                                          : "has the key " + key_in_words(output.key));
  }
  if (usual_columns != nullptr && output.is_complete()) {
    for (const auto& difference : compare_columns(output, usual_columns->output())) {
      phrases.push_back(prose(difference.describe()));
    }
  }
  return first_few(std::move(phrases));
}

// A row for each way to differ, the commonest first. Empty if the tables are alike.
std::string shapes_table(std::span<const Variant> variants) {
  const Variant* columns = usual_columns(variants);
  const std::vector<const Variant*> keys = by_commonest_key(variants);
  std::map<std::string, std::vector<std::string_view>> by_difference;
  for (const Variant& variant : variants) {
    poll_interrupt();
    auto& ids =
        by_difference[difference_in_words(variant, columns, keys.empty() ? nullptr : keys[0])];
    for (const Contribution& table : variant.tables) ids.push_back(table.table_id());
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
    inventory::FamilyTally tally;
    for (const std::string_view id : ids) tally.add(id);
    rows.push_back({families(tally.largest(kShownShapeFamilies), "table"),
                    difference.empty() ? "the usual shape" : difference});
  }
  return table({"Tables", "Shape"}, rows);
}

std::string shared_sink_block(const merge::SinkRow& row) {
  const std::vector<Variant> variants = variants_of(row.tables);
  return section(
      fmt::format("### {}: {}", code_span(row.sink_table), amount(row.tables.size(), "table")),
      {bullets({labelled("The job stops", row.merged.error ? sentence(*row.merged.error) : ""),
                labelled("Key", key_in_words(row.merged.key)),
                labelled("Columns", columns_in_words(row.merged.columns))}),
       shapes_table(variants)});
}

}  // namespace

std::string shared_sinks_section(const audit::JobResult& job) {
  if (!job.has_sinks()) return "";
  // Those whose tables differ are the first to be shown.
  Pieces differing;
  Pieces alike;
  std::size_t shared = 0;
  for_each_sink(*job.transformed, 2, [&](const merge::SinkRow& row) {
    ++shared;
    const bool differs = std::ranges::any_of(row.tables, [&](const Contribution& each) {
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

}  // namespace route_router::output
