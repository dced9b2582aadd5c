// A pipeline's findings on some tables, and what is left of them after their edits.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/checks/all.h"
#include "base/text.h"
#include "flink/pipeline/yaml.h"
#include "tables/inventory/routed_tables.h"

namespace route_router::audited {

// Ids between spaces. "a.b:v" is a view; "f" a foreign table, "P" a parent and "p" a partition.
inline inventory::Inventory tables_of(std::string_view ids) {
  using enum schema::Kind;
  inventory::InventoryBuilder builder;
  for (std::string_view id : split(ids, ' ')) {
    schema::Definition definition{std::string(id.substr(0, id.find(':')))};
    for (const auto& [mark, kind] :
         {std::pair{":v", kView}, std::pair{":f", kForeignTable},
          std::pair{":P", kPartitionedTable}, std::pair{":p", kPartition}}) {
      if (id.ends_with(mark)) definition.kind = kind;
    }
    builder.add(definition);
  }
  return std::move(builder).finish();
}

// `pattern` with each "#" replaced by 1 to `last`, between spaces.
inline std::string shards(std::string_view pattern, int last) {
  std::vector<std::string> ids;
  for (int number = 1; number <= last; ++number) {
    ids.push_back(replace_all(pattern, "#", std::to_string(number)));
  }
  return join(ids, " ");
}

inline Value pipeline_of(const std::string& yaml) {
  return pipeline::read_yaml(yaml, Value::object());
}

inline std::vector<Finding> findings_of(const Value& pipeline, const inventory::Inventory& tables,
                                        std::string_view version) {
  const pipeline::RuleSet rules(pipeline, find_version(version));
  std::vector<Finding> findings;
  const inventory::RoutedTables routed(tables, rules, checks::lenient_mode(rules, std::nullopt));
  const Report keep = [&](const Finding& finding) { findings.push_back(finding); };
  const merge::TransformedTables transformed(routed);
  checks::check_all(rules, std::nullopt, &transformed, keep);
  return findings;
}

inline std::vector<Finding> with_code(std::vector<Finding> findings, Code code) {
  std::erase_if(findings, [&](const Finding& finding) { return finding.code != code; });
  return findings;
}

// Empty if absent.
inline std::string detail(const Finding& finding, std::string_view key) {
  const Value* value = finding.details.find(key);
  return value == nullptr ? "" : value->text;
}

inline Value& member(Value& object, const std::string& key) {
  const auto found = std::ranges::find(object.keys, key);
  if (found == object.keys.end()) return object.add(key, {}).items.back();
  return object.items[found - object.keys.begin()];
}

inline Value edited(Value pipeline, const std::vector<Edit>& edits) {
  for (const Edit& edit : edits) {
    Value& block = member(pipeline, edit.place.block);
    Value& owner = edit.place.item ? block.items.at(*edit.place.item) : block;
    const auto at = &member(owner, edit.place.key) - owner.items.data();
    if (edit.kind == Edit::Kind::kSet) {
      owner.items[at] = Value::string(edit.text);
    } else if (edit.kind == Edit::Kind::kRename) {
      owner.keys[at] = edit.text;
      // A connector or `pipeline` also lists the names of its options.
      if (owner.find("_keys") != nullptr) {
        std::ranges::replace(member(owner, "_keys").keys, edit.place.key, edit.text);
      }
    } else {
      owner.keys.erase(owner.keys.begin() + at);
      owner.items.erase(owner.items.begin() + at);
    }
  }
  return pipeline;
}

// Applies the edits of each finding alone, and expects that finding gone and no error of a new
// kind. Gives the codes of the findings that had edits.
inline std::vector<Code> expect_fixes_work(const Value& pipeline,
                                           const inventory::Inventory& tables,
                                           std::string_view version) {
  const std::vector<Finding> before = findings_of(pipeline, tables, version);
  std::vector<Code> fixed;
  for (const Finding& finding : before) {
    // The cure for keys adds whole rules, and is tried on files.
    if (finding.fix.empty() || finding.code == "key_collision") continue;
    fixed.push_back(finding.code);
    SCOPED_TRACE(finding.message + " / " + finding.hint + " / on " + std::string(version));
    for (const Edit& edit : finding.fix) {
      const auto is_text = [&](const Value& value) { return value.text == edit.text; };
      EXPECT_TRUE(edit.kind == Edit::Kind::kRemove ||
                  std::ranges::any_of(finding.details.items, is_text));
    }
    for (const Finding& after : findings_of(edited(pipeline, finding.fix), tables, version)) {
      EXPECT_FALSE(after.code == finding.code && after.place == finding.place &&
                   after.table_id == finding.table_id &&
                   detail(after, "entry") == detail(finding, "entry"))
          << "still there: " << after.message;
      EXPECT_FALSE(after.severity == Severity::kError && with_code(before, after.code).empty())
          << "a new error: " << after.message;
    }
  }
  return fixed;
}

}  // namespace route_router::audited
