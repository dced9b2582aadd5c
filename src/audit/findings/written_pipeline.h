// A pipeline file as its author sees it: turns a Place into the key and value that are written
// there, and a byte of the file into a line and a column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "audit/findings/finding.h"
#include "base/yaml/tree.h"

namespace route_router {

// Both from 1. A column counts Unicode code points, and a BOM is none.
struct Position {
  bool operator==(const Position&) const = default;

  int line = 1;
  int column = 1;
};

// What is written at a Place or, where the file lacks that, at the nearest place around it.
struct Written {
  const yaml::Node* parent;  // the mapping or list that holds `value`; null for the whole file
  const yaml::Node* key;     // null for an item of a list and for the whole file
  const yaml::Node* value;
  // How many of the place's block, item and key the file lacks: 1 for a key that could be added
  // to `value`, and 0 if the place itself is there.
  int missing_steps;
};

class WrittenPipeline {
 public:
  // `text` must outlive this. Throws Error where yaml::find_pipeline does.
  explicit WrittenPipeline(std::string_view text);
  WrittenPipeline(const WrittenPipeline&) = delete;
  WrittenPipeline& operator=(const WrittenPipeline&) = delete;

  std::string_view text() const { return text_; }
  const yaml::Node& root() const { return root_; }
  bool has_only_rules() const { return is_only_rules_; }

  // Of a key that is given twice, the last. A file that is only rules counts as its "route" block.
  Written find(const Place& place) const;

  Position position_of(std::size_t byte) const;
  int line_count() const { return static_cast<int>(line_starts_.size()); }
  // Without its line break or a BOM. `number` is from 1 to line_count().
  yaml::Span line(int number) const;

 private:
  bool enter_key(Written& written, std::string_view name) const;
  std::size_t characters_before(std::size_t byte) const;

  std::string_view text_;
  yaml::Node root_;
  bool is_only_rules_;
  std::vector<std::uint32_t> line_starts_;
  // These two keep a lookup quick in a file that is one line, or has a mapping of many keys.
  std::vector<std::uint32_t> characters_before_block_;
  mutable std::map<const yaml::Node*, std::map<std::string_view, std::size_t>> key_indexes_;
};

}  // namespace route_router
