// Changes to a YAML file that leave every other byte as it is. libyaml can only write a whole
// document anew, without its comments and layout.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/yaml/tree.h"

namespace route_router::yaml {

// Puts `text` in place of the bytes of `span`, which may be empty.
struct Splice {
  Span span;
  std::string text;
};

// Nothing if two of them touch the same bytes. Those at one position keep their order.
std::optional<std::string> apply(std::string_view file, std::vector<Splice> splices);

using Members = std::vector<std::pair<std::string, std::string>>;

// Makes the splices for nodes of one file that have their own spans. `parent` is the mapping or
// list that holds the node.
class Editor {
 public:
  explicit Editor(std::string_view file);

  // A scalar keeps its kind of quotes where the new text allows.
  Splice set(const Node& parent, const Node& scalar, std::string_view text) const;

  // The mapping is not empty, and keeps at least one member.
  Splice add_member(const Node& mapping, std::string_view key, std::string_view text) const;
  Splice remove_member(const Node& mapping, const Node& key) const;

  // A mapping as a new item before or after `item`.
  Splice add_item(const Node& list, const Node& item, bool before, const Members& members) const;
  Splice remove_item(const Node& list, const Node& item) const;

  // A list of mappings as a new member, or in place of a member that has an empty value.
  Splice add_list(const Node& mapping, std::string_view key, std::span<const Members> items) const;
  Splice fill_list(const Node& mapping, const Node& key, std::span<const Members> items) const;

 private:
  std::string_view bytes(std::size_t begin, std::size_t end) const {
    return file_.substr(begin, end - begin);
  }
  bool in_brackets(const Node& collection) const;
  std::size_t start_of_line(std::size_t at) const;
  // The end of the line on which the node ends.
  std::size_t end_of_last_line(const Node& node) const;
  // The first byte from `at` on that is neither blank nor part of a comment.
  std::size_t next_token(std::size_t at) const;
  // The same, and after any anchor and tag. At most the end of the node.
  std::size_t start_of_content(const Node& node) const;
  std::size_t dash_of(const Node& list, const Node& item) const;
  std::string indent_at(std::size_t at) const;
  // `written` is a key and its value.
  Splice append_member(const Node& mapping, const std::string& written) const;
  std::string spell_list(const Node& mapping, std::string_view key,
                         std::span<const Members> items) const;
  Splice set_block(const Node& scalar, std::size_t header, std::string_view text) const;
  Splice remove(const Node& parent, const Node& first, const Node& last, std::size_t begin) const;

  std::string_view file_;
  std::string line_break_;
};

}  // namespace route_router::yaml
