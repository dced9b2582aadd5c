#include "tables/merge/key_demands.h"

#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/sinks.h"

namespace route_router::merge {

ChunkKeys::ChunkKeys(const std::optional<connectors::Connector>& source, const Version& version) {
  const connectors::SourceTraits& traits = connectors::source_traits_of(source);
  if (!source || !traits.splits_snapshot_by_key) return;
  const std::string mode = ascii_lower(source->option("scan.startup.mode"));
  const std::string_view option = source->option(kChunkKeyOption);
  apply_ = (mode.empty() || mode == "initial" || mode == "snapshot") && !contains(option, "${");
  has_option_ = traits.factory.find(kChunkKeyOption, version) != nullptr;
  if (apply_ && has_option_ && !option.empty()) apply_ = read_list(option, version);
}

// "db.t_\d+:id;db.log:seq"
bool ChunkKeys::read_list(std::string_view list, const Version& version) {
  std::vector<const routing::TablePattern*> patterns;
  for (const std::string_view entry : split(list, ';')) {
    poll_interrupt();
    if (entry.empty()) continue;
    const std::vector<std::string_view> sides = split(entry, ':');
    if (sides.size() != 2) return false;
    try {
      patterns.push_back(&patterns_.emplace_back(sides[0], pipeline::transform_reading(version)));
    } catch (const Error&) {
      return false;
    }
    columns_.push_back(sides[1]);
  }
  index_.emplace(std::move(patterns));
  return true;
}

std::optional<std::string_view> ChunkKeys::column_of(std::string_view emitted) const {
  if (!index_) return std::nullopt;
  std::optional<std::string_view> column;  // the last entry that matches holds
  const routing::TableId id(emitted);
  for (const std::uint32_t number : index_->find(id)) {
    poll_interrupt();
    const auto [entry, selector] = index_->candidate(number);
    if (patterns_[entry].selector_matches(selector, id)) column = columns_[entry];
  }
  return column;
}

std::string ChunkKeys::cures() const {
  if (!has_option_) return "Give the table a key, or leave it out of the source's tables.";
  return fmt::format(
      "Give the table a key, leave it out of the source's tables, or name a NOT NULL column for it "
      "in {}.",
      kChunkKeyOption);
}

std::string keyless_cures(const Version& version) {
  return version.parser.reads_transforms
             ? "Give the table a key, name one in a transform's primary-keys, or leave it out of "
               "the source's tables."
             : "Give the table a key, or leave it out of the source's tables.";
}

std::optional<std::string> keyless_refusal(const Output& output, const TransformedTables& job) {
  const std::optional<connectors::Connector>& sink = job.document().sink;
  if (!sink || !output.key || !output.key->empty()) return std::nullopt;
  const connectors::SinkTraits& traits = connectors::traits_of(sink);
  if (traits.needs_key) {
    return fmt::format("the {} sink refuses such a table", sink->type);
  }
  if (output.is_complete() && output.columns.size() > 0 &&
      job.version().release < traits.keyless_starts_with_string_since &&
      equal_but_for_null(output.columns.begin()->type, schema::string_type())) {
    return fmt::format(
        "on this version the {} sink refuses such a table if its first column is a STRING",
        sink->type);
  }
  return std::nullopt;
}

}  // namespace route_router::merge
