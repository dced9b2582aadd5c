// What each table's own columns and key show. It is judged once for all tables of an Output.
#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "audit/checks/places.h"
#include "audit/checks/transforms.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "tables/merge/key_demands.h"

namespace route_router::checks {
namespace {

using merge::Origin;
using merge::Output;
using merge::OutputColumn;
using merge::OutputFault;
using Tables = std::span<const std::uint32_t>;

class OutputCheck {
 public:
  OutputCheck(const merge::TransformedTables& job, const Report& report)
      : job_(job), report_(report), chunk_keys_(job.document().source, job.version()) {
    for (std::uint32_t rule = 0; rule < job.transforms.rules().size(); ++rule) {
      for (const OutputFault& fault : faults_of_any_table(job.transforms, rule)) {
        linted_.emplace(fault.rule, fault.key, fault.reason);
      }
    }
  }

  void check(const Output& output, Tables tables) {
    for (const OutputFault& fault : output.faults) {
      if (linted_.contains({fault.rule, fault.key, fault.reason})) continue;
      Finding finding = finding_of(fault, job_.transforms);
      report_each(tables, "for table ", ", " + std::string(finding.message), finding);
    }
    if (output.shape != nullptr && chunk_keys_.apply()) check_source_key(*output.shape, tables);
    if (const auto refusal = merge::keyless_refusal(output, job_)) {
      Finding finding{.code = "no_primary_key",
                      .hint = merge::keyless_cures(job_.version()),
                      .place = sink_place("type")};
      finding.details.add("refused_by", Value::of("sink"));
      report_each(tables, "table ", " has no primary key, and " + *refusal, finding);
    }
    if (output.key && output.rules.for_key) {
      check_fixed_key(output, *output.key, *output.rules.for_key, tables);
    }
  }

 private:
  // The message has the table's name between `before` and `after`.
  void report_each(Tables tables, const char* before, const std::string& after,
                   Finding& finding) const {
    for (const std::uint32_t table : tables) {
      poll_interrupt();
      finding.table_id = job_.routed.tables.id(table);
      finding.message = before + quote(job_.routed.tables.id(table)) + after;
      report_(finding);
    }
  }

  void check_source_key(const schema::Shape& shape, Tables tables) const {
    const bool is_keyless =
        shape.primary_key && shape.primary_key->empty() && shape.unique_key.empty();
    for (const std::uint32_t& table : tables) {
      poll_interrupt();
      const auto column = chunk_keys_.column_of(job_.routed.emitted(table));
      if (!column && is_keyless) {
        Finding finding{
            .code = "no_primary_key", .hint = chunk_keys_.cures(), .place = source_place("tables")};
        finding.details.add("refused_by", Value::of("source"));
        report_each({&table, 1}, "table ",
                    " has no primary key, so the source cannot take its snapshot", finding);
      } else if (column && std::ranges::count(shape.columns, *column, &schema::Column::name) == 0) {
        Finding finding{.code = "missing_column",
                        .hint = "Name a column that the table has. Names are case-sensitive.",
                        .details = about_key(merge::kChunkKeyOption),
                        .place = source_place(merge::kChunkKeyOption)};
        finding.details.add("column", Value::of(*column));
        report_each({&table, 1}, "table ",
                    fmt::format(" has no column {}, which is to be its chunk key", quote(*column)),
                    finding);
      }
    }
  }

  // Key columns that hold one value for a whole table.
  void check_fixed_key(const Output& output, const std::vector<std::string>& key,
                       std::uint32_t rule, Tables tables) const {
    const auto warn = [&](Code code, const std::string& what, const char* hint) {
      Finding finding{.severity = Severity::kWarning, .code = code, .hint = hint};
      finding.details.add("key", Value::of(key));
      finding = about_transform(std::move(finding), job_.transforms, rule, "primary-keys");
      report_each(tables, "the key of table ", what, finding);
    };
    for (const std::string& name : key) {
      const OutputColumn* column = output.columns.find(name);
      if (column == nullptr || column->origin == Origin::kSource ||
          column->origin == Origin::kComputed) {
        continue;
      }
      if (!fixed_value(*column, job_.routed.emitted(tables.front()), job_.transforms)) {
        warn("merge_key",
             fmt::format(" has the column {}, which is NULL in every row", quote(name)),
             "Fill it in the transform that takes the rows. In an id of two parts the database "
             "is __schema_name__, and __namespace_name__ has no value.");
      }
    }
  }

  const merge::TransformedTables& job_;
  const Report& report_;
  const merge::ChunkKeys chunk_keys_;
  std::set<std::tuple<std::uint32_t, std::string_view, std::string>> linted_;
};

}  // namespace

void check_outputs(const merge::TransformedTables& job, const Report& report) {
  OutputCheck check(job, report);
  job.for_each_output([&](const Output& output, Tables tables) { check.check(output, tables); });
}

}  // namespace route_router::checks
