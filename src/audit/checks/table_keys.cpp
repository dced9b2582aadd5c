// What each table's own key shows. It is judged once for all tables of an Output.
#include "audit/checks/support.h"
#include "flink/connectors/sinks.h"
#include "tables/merge/key_demands.h"

namespace route_router::checks {
namespace {

// The source splits its snapshot by a column of the key, or by one that an option names.
void check_source_key(const TransformedTables& job, const merge::ChunkKeys& chunk_keys,
                      const schema::Shape& shape, std::uint32_t table, const Report& report) {
  poll_interrupt();
  const auto column = chunk_keys.column_of(job.routed.emitted(table));
  if (!column && shape.primary_key && shape.primary_key->empty() && shape.unique_key.empty()) {
    Finding finding{.code = "no_primary_key",
                    .message = " has no primary key, so the source cannot take its snapshot",
                    .hint = chunk_keys.cures(),
                    .place = source_place(kTablesKey)};
    report_each(job.routed, {&table, 1}, "table", finding.with("refused_by", "source"), report);
  } else if (column && std::ranges::count(shape.columns, *column, &schema::Column::name) == 0) {
    Finding finding{
        .code = "missing_column",
        .message = fmt::format(" has no column {}, which is to be its chunk key", quote(*column)),
        .hint = "Name a column that the table has. Names are case-sensitive.",
        .details = about_key(merge::kChunkKeyOption),
        .place = source_place(merge::kChunkKeyOption)};
    report_each(job.routed, {&table, 1}, "table", finding.with("column", *column), report);
  }
}

// If the sink refuses a table without a key, or loses its changes.
std::optional<Finding> find_keyless(const TransformedTables& job, const merge::Output& output) {
  const auto refusal = merge::keyless_refusal(output, job);
  if (!refusal && !(output.key && output.key->empty())) return std::nullopt;
  Finding finding{.code = "no_primary_key",
                  .message = " has no primary key, ",
                  .hint = merge::keyless_cures(job.version()),
                  .place = sink_place("type")};
  if (refusal) {
    finding.message += "and " + *refusal;
    return finding.with("refused_by", "sink");
  }
  const connectors::SinkTraits& sink = connectors::traits_of(job.document().sink);
  if (sink.keyless_loss.empty() || reads_only_snapshot(job.document())) return std::nullopt;
  finding.severity = Severity::kWarning;
  finding.message += fmt::format("so the {} sink {}", sink.factory.type, sink.keyless_loss);
  finding.hint += " If rows are only ever inserted, nothing is lost.";
  return finding;
}

// Key columns that a transform leaves NULL for a whole table.
void check_null_key(const TransformedTables& job, const merge::Output& output, TableNumbers tables,
                    const Report& report) {
  if (!output.key || !output.rules.for_key) return;
  for (const std::string& name : *output.key) {
    const merge::OutputColumn* column = output.columns.find(name);
    if (column == nullptr || column->origin == merge::Origin::kSource ||
        column->origin == merge::Origin::kComputed ||
        fixed_value(*column, job.routed.emitted(tables.front()), job.transforms)) {
      continue;
    }
    Finding finding{
        .severity = Severity::kWarning,
        .code = "merge_key",
        .message = fmt::format(" has the column {}, which is NULL in every row", quote(name)),
        .hint =
            "Fill it in the transform that takes the rows. In an id of two parts the database "
            "is __schema_name__, and __namespace_name__ has no value."};
    finding = about_transform(finding.with("key", output.key), job.transforms,
                              *output.rules.for_key, "primary-keys");
    report_each(job.routed, tables, "the key of table", finding, report);
  }
}

}  // namespace

void check_table_keys(const TransformedTables& job, const Report& report) {
  const merge::ChunkKeys chunk_keys(job.document().source, job.version());
  job.for_each_output([&](const merge::Output& output, TableNumbers tables) {
    if (output.shape != nullptr && chunk_keys.apply()) {
      for (const std::uint32_t table : tables)
        check_source_key(job, chunk_keys, *output.shape, table, report);
    }
    if (const auto finding = find_keyless(job, output))
      report_each(job.routed, tables, "table", *finding, report);
    check_null_key(job, output, tables, report);
  });
}

}  // namespace route_router::checks
