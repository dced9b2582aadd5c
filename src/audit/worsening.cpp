#include "audit/worsening.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "audit/algorithms.h"
#include "audit/audit.h"
#include "audit/checks/all.h"
#include "audit/finding_members.h"
#include "audit/findings/gravest.h"
#include "audit/known.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"

namespace route_router::audit {
namespace {

using checks::sinks_in_words;
using checks::sorted_sinks;
using inventory::Delivery;
using inventory::Inventory;
using inventory::RoutedTables;

// How far around a shard's number may_concern looks for one that is read.
constexpr int kNearbyNumbers = 32;

// The columns that a `merge_columns` finding is about.
std::span<const std::string> columns_of(const ListedFinding& finding) {
  const Value* columns = finding.advice->details.find("columns");
  return columns != nullptr ? columns->keys : std::span<const std::string>();
}

// A code at a sink, and at each of its columns.
std::vector<std::uint64_t> subjects_of(const ListedFinding& finding) {
  const std::uint64_t sink = Gravest::subject(finding.code.name(), finding.sink_table.value_or(""));
  std::vector<std::uint64_t> subjects = {sink};
  for (const std::string& column : columns_of(finding))
    subjects.push_back(Gravest::subject(sink, column));
  return subjects;
}

const schema::Shape* shape_of(const Inventory& tables, std::string_view id) {
  const auto table = tables.find(id);
  return table ? tables.shape(*table) : nullptr;
}

// Null if the table lacks it.
const schema::Column* column_named(const schema::Shape& shape, std::string_view name) {
  const auto column = std::ranges::find(shape.columns, name, &schema::Column::name);
  return column == shape.columns.end() ? nullptr : &*column;
}

// The key's columns without their names, which a change may alter and leave the values as they are.
std::vector<schema::Column> nameless_key(const schema::Shape& shape) {
  std::vector<schema::Column> key;
  for (const std::string& name :
       shape.unique_key.empty() ? shape.primary_key.value_or(shape.unique_key) : shape.unique_key) {
    if (const schema::Column* column = column_named(shape, name))
      key.emplace_back(*column).name.clear();
  }
  return key;
}

class Comparison {
 public:
  Comparison(const Pipeline& pipeline, const SchemaChange& change, const std::set<Code>& ignored)
      : pipeline_(pipeline.rules, pipeline.asked_mode, pipeline.version),
        change_(change),
        ignored_(ignored),
        before_(change.before, pipeline.rules, pipeline.mode.value()),
        after_(change.after, pipeline.rules, pipeline.mode.value()) {
    for (std::size_t cause = 0; cause < change.tables.size(); ++cause) {
      poll_interrupt();
      const auto table = change.after.find(change.tables[cause].after);
      if (!table) continue;
      cause_of_table_[change.after.id(*table)] = cause;
      for (const Delivery& delivery : after_.deliveries(*table)) {
        causes_of_sink_[after_.sink(delivery.sink)].push_back(cause);
        if (brings_new_keys(change.tables[cause])) {
          newcomer_of_sink_[after_.sink(delivery.sink)] = cause;
        }
        if (delivery.rule) cause_of_rule_[*delivery.rule] = cause;
      }
    }
  }

  void report_moves(const WorseningReport& report) const {
    for (std::size_t cause = 0; cause < change_.tables.size(); ++cause) {
      poll_interrupt();
      const std::optional<Finding> finding = describe_move(change_.tables[cause]);
      if (finding && !ignored_.contains(finding->code)) report(*finding, cause);
    }
  }

  void report_new_findings(const WorseningReport& report) const {
    const Options options = {.ignored = ignored_, .finds_destinations = false};
    const Job job = {pipeline_, &change_.after};
    Result result = run({&job, 1}, options);
    if (result.counts.errors + result.counts.warnings == 0) return;
    const Inventory survivors = surviving_tables();
    const Job old_job = {pipeline_, &survivors};
    const Result old = run({&old_job, 1}, options);
    const Baseline known = baseline_of(old);
    Gravest old_merges;
    for (const ListedFinding& listed : old.findings) {
      poll_interrupt();
      for (const std::uint64_t subject : subjects_of(listed))
        old_merges.note(subject, listed.severity);
    }
    result.options.baseline = &known;
    leave_out_known(result);
    FindingMembers members(result);
    for (const ListedFinding& listed : result.findings) {
      poll_interrupt();
      if (listed.severity == Severity::kInfo || is_old_fault(listed, old_merges)) continue;
      if (const auto cause = cause_of(listed, members)) report(describe(listed, *cause), *cause);
    }
  }

 private:
  bool brings_new_keys(const ChangedTable& changed) const {
    const auto was = change_.before.find(changed.before);
    const auto is = change_.after.find(changed.after);
    if (!was || !is || sorted_sinks(before_, *was) != sorted_sinks(after_, *is)) return true;
    const schema::Shape* old = change_.before.shape(*was);
    const schema::Shape* shape = change_.after.shape(*is);
    return old != nullptr && shape != nullptr && nameless_key(*old) != nameless_key(*shape);
  }

  std::optional<Finding> describe_move(const ChangedTable& changed) const {
    const auto was = change_.before.find(changed.before);
    const auto is = change_.after.find(changed.after);
    if (!was || !is || before_.deliveries(*was).empty()) return std::nullopt;
    const auto old_sinks = sorted_sinks(before_, *was);
    const auto sinks = sorted_sinks(after_, *is);
    if (sinks == old_sinks || after_.failure(*is) != nullptr) return std::nullopt;
    Finding finding = {
        .severity = Severity::kWarning, .code = "table_moves", .table_id = changed.after};
    if (sinks.empty()) {
      finding.code = "no_longer_read";
      finding.message =
          fmt::format("the source does not read {} as {}, so its rows in {} go stale",
                      quote(changed.before), quote(changed.after), sinks_in_words(old_sinks));
      finding.hint = R"(Keep the name, or widen the source's "tables" first.)";
    } else {
      finding.message =
          fmt::format("as {}, table {} moves from {} to {}", quote(changed.after),
                      quote(changed.before), sinks_in_words(old_sinks), sinks_in_words(sinks));
      finding.hint = "Keep the name, or first add a rule that sends the new name to the old sink.";
    }
    finding.sink_table = (sinks.empty() ? old_sinks : sinks).front();
    return finding.with("old_table", changed.before)
        .with("old_sinks", old_sinks)
        .with("sinks", sinks);
  }

  // The tables before the change, without those that it drops for good. One that is renamed and
  // keeps its sinks has its new name here, so that it keeps its findings.
  Inventory surviving_tables() const {
    std::map<std::size_t, std::string_view> new_ids;
    for (const ChangedTable& changed : change_.tables) {
      poll_interrupt();
      const auto was = change_.before.find(changed.before);
      const auto is = change_.after.find(changed.after);
      if (!was) continue;
      if (!is && !change_.after.find(changed.before)) {
        new_ids[*was] = {};
      } else if (is && !before_.deliveries(*was).empty() &&
                 sorted_sinks(before_, *was) == sorted_sinks(after_, *is)) {
        new_ids[*was] = changed.after;
      }
    }
    inventory::InventoryBuilder builder;
    for (std::size_t table = 0; table < change_.before.size(); ++table) {
      if (!new_ids.contains(table)) builder.add(change_.before.definition(table));
    }
    for (const auto& [table, id] : new_ids) {
      schema::Definition definition = change_.before.definition(table);
      definition.id = id;
      if (!id.empty()) builder.add(definition);
    }
    Inventory survivors = std::move(builder).finish();
    if (!change_.before.parents_and_children) return survivors;
    for (auto& [parent, child] :
         survivors.parents_and_children.emplace(*change_.before.parents_and_children)) {
      poll_interrupt();
      const auto renamed = new_ids.find(change_.before.find(child).value_or(SIZE_MAX));
      if (renamed != new_ids.end()) child = renamed->second;
    }
    return survivors;
  }

  // A baseline knows a difference among a sink's tables by all its columns, and by the table that
  // is not the usual one. A change that mends a part of it, or renames the key, alters those.
  bool is_old_fault(const ListedFinding& finding, const Gravest& old) const {
    const auto causes = causes_of_sink_.find(finding.sink_table.value_or(""));
    const auto is_old = [&](std::uint64_t subject) {
      return old.covers(subject, finding.severity);
    };
    if (causes == causes_of_sink_.end() || !std::ranges::all_of(subjects_of(finding), is_old))
      return false;
    const std::string_view sink = causes->first;
    if (finding.code == "key_collision") return !newcomer_of_sink_.contains(sink);
    if (finding.code != "merge_columns" && finding.code != "merge_key") return false;
    return std::ranges::all_of(causes->second, [&](std::size_t cause) {
      const ChangedTable& changed = change_.tables[cause];
      const schema::Shape* shape = shape_of(change_.after, changed.after);
      if (shape == nullptr || (changed.before.empty() && finding.table_id == changed.after))
        return false;
      if (finding.code == "merge_key") {
        return had_shape(sink,
                         [&](const schema::Shape& other) {
                           return other.primary_key == shape->primary_key &&
                                  other.unique_key == shape->unique_key;
                         }) &&
               !(finding.table_id == changed.after && brings_new_keys(changed));
      }
      return std::ranges::all_of(columns_of(finding), [&](const std::string& name) {
        const schema::Column* own = column_named(*shape, name);
        return had_shape(sink, [&](const schema::Shape& other) {
          const schema::Column* column = column_named(other, name);
          return own == nullptr || column == nullptr ? own == column : own->type == column->type;
        });
      });
    });
  }

  // Whether a table of the sink passed the test before the change.
  bool had_shape(std::string_view sink,
                 const std::function<bool(const schema::Shape&)>& test) const {
    if (old_shapes_.empty()) {
      for (std::size_t table = 0; table < before_.size(); ++table) {
        poll_interrupt();
        for (const Delivery& delivery : before_.deliveries(table)) {
          old_shapes_[before_.sink(delivery.sink)].insert(change_.before.shape(table));
        }
      }
    }
    return std::ranges::any_of(old_shapes_[sink], [&](const schema::Shape* old) {
      poll_interrupt();
      return old != nullptr && test(*old);
    });
  }

  // A finding on a sink or a rule names one table of many, which need not be the changed one.
  std::optional<std::size_t> cause_of(const ListedFinding& finding, FindingMembers& members) const {
    if (!finding.table_id && !finding.sink_table) return std::nullopt;
    const std::string_view sink = finding.sink_table.value_or("");
    if (newcomer_of_sink_.contains(sink) &&
        (finding.code == "key_collision" || finding.code == "mixed_merge")) {
      return newcomer_of_sink_.at(sink);
    }
    std::vector<std::string> tables = members.of(finding);
    tables.emplace_back(finding.table_id.value_or(""));
    for (const std::string& table : tables) {
      poll_interrupt();
      if (cause_of_table_.contains(table)) return cause_of_table_.at(table);
    }
    if (causes_of_sink_.contains(sink)) return causes_of_sink_.at(sink).back();
    if (finding.rule && cause_of_rule_.contains(*finding.rule))
      return cause_of_rule_.at(*finding.rule);
    if (!causes_of_sink_.empty()) return causes_of_sink_.begin()->second.back();
    if (cause_of_table_.empty()) return std::nullopt;
    return cause_of_table_.rbegin()->second;
  }

  Finding describe(const ListedFinding& listed, std::size_t cause) const {
    const ChangedTable& changed = change_.tables[cause];
    Finding finding = {.severity = listed.severity,
                       .code = listed.code,
                       .rule = listed.rule,
                       .line = listed.line,
                       .table_id = listed.code == "not_read"
                                       ? std::string(listed.table_id.value_or(""))
                                       : changed.after,
                       .sink_table = std::optional<std::string>(listed.sink_table),
                       .message = std::string(listed.message),
                       .hint = listed.advice->hint,
                       .details = listed.advice->details,
                       .place = listed.advice->place};
    const Value* requirement = finding.details.find("requirement");
    if (changed.before.empty() && requirement != nullptr &&
        requirement->text == "REPLICA IDENTITY") {
      finding.hint.insert(0, "Put CREATE TABLE and ALTER TABLE into one transaction. ");
    }
    return finding;
  }

  // With its version as an argument: no table is to blame if none is stated.
  const Pipeline pipeline_;
  const SchemaChange& change_;
  const std::set<Code>& ignored_;
  const RoutedTables before_;
  const RoutedTables after_;
  std::map<std::string_view, std::size_t> cause_of_table_;
  std::map<std::string_view, std::vector<std::size_t>> causes_of_sink_;
  std::map<std::string_view, std::size_t> newcomer_of_sink_;  // the last cause with new keys
  std::map<std::uint32_t, std::size_t> cause_of_rule_;
  mutable std::map<std::string_view, std::set<const schema::Shape*>> old_shapes_;  // by sink
};

}  // namespace

void for_each_worsening(const Pipeline& pipeline, const SchemaChange& change,
                        const std::set<Code>& ignored, const WorseningReport& report) {
  const Comparison comparison(pipeline, change, ignored);
  comparison.report_moves(report);
  comparison.report_new_findings(report);
}

bool may_concern(const Pipeline& pipeline, std::string_view id) {
  const auto is_read = [&](std::string_view candidate) {
    return answer_or(true, [&] { return pipeline.rules.selection().selects(candidate); });
  };
  if (is_read(id)) return true;
  // `tables` may have outgrown several of the numbers at once, so all of them are replaced too.
  const std::vector<std::string_view> numbers = inventory::numbers_in(id);
  const auto with = [&](std::span<const std::string_view> replaced, long value, bool is_padded) {
    std::string other;
    std::size_t copied = 0;
    for (const std::string_view number : replaced) {
      const std::size_t start = number.data() - id.data();
      other.append(id.substr(copied, start - copied));
      other += fmt::format("{:0{}}", value, is_padded ? number.size() : 1);
      copied = start + number.size();
    }
    return other.append(id.substr(copied));
  };
  const auto has_sibling = [&](std::span<const std::string_view> replaced, long from, long to) {
    for (long value = std::max(from, 0L); value <= to; ++value) {
      poll_interrupt();
      const std::string plain = with(replaced, value, false);
      const std::string padded = with(replaced, value, true);
      if (is_read(plain) || (padded != plain && is_read(padded))) return true;
    }
    return false;
  };
  // As a year does in a date, a number that `tables` spells may begin those that it takes.
  const auto& source = pipeline.document().source;
  for (const std::string_view spelled :
       inventory::numbers_in(source ? source->option(connectors::kTablesKey) : "")) {
    for (const std::string_view number : numbers) {
      poll_interrupt();
      if (is_read(std::string(id).replace(number.data() - id.data(),
                                          std::min(spelled.size(), number.size()), spelled)))
        return true;
    }
  }
  return (numbers.size() > 1 && has_sibling(numbers, 0, 1)) ||
         std::ranges::any_of(numbers, [&](const std::string_view& number) {
           int own = 0;
           std::from_chars(number.data(), number.data() + number.size(), own);
           return has_sibling({&number, 1}, 0, 10) ||
                  has_sibling({&number, 1}, long{own} - kNearbyNumbers, long{own} + 1);
         });
}

std::vector<std::size_t> tables_beside(const Pipeline& pipeline, const Inventory& names,
                                       std::span<const ChangedTable> changed) {
  std::vector<bool> is_changed(names.size());
  for (const ChangedTable& table : changed) {
    for (const std::string& id : {table.before, table.after}) {
      if (const auto number = names.find(id)) is_changed[*number] = true;
    }
  }
  const RoutedTables routed(names, pipeline.rules, pipeline.mode.value());
  std::vector<std::size_t> beside;
  for (std::size_t group = 0; group < routed.arrivals().size(); ++group) {
    poll_interrupt();
    const std::span<const Delivery> arrivals = routed.arrivals()[group];
    if (std::ranges::none_of(arrivals,
                             [&](const Delivery& each) { return is_changed[each.table]; }))
      continue;
    for (const Delivery& each : arrivals) {
      if (!is_changed[each.table]) beside.push_back(each.table);
    }
  }
  return beside;
}

}  // namespace route_router::audit
