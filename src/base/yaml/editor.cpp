#include "base/yaml/editor.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/yaml/file.h"
#include "base/yaml/scalar.h"

namespace route_router::yaml {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

Splice splice(std::size_t begin, std::size_t end, std::string text = {}) {
  return {{static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)}, std::move(text)};
}

std::string spell_members(const Members& members, bool in_brackets, std::string_view separator) {
  std::vector<std::string> pairs;
  for (const auto& [key, text] : members)
    pairs.push_back(key + ": " + spell(text, Quoting::kNone, in_brackets));
  return join(pairs, separator);
}

std::string flow_item(const Members& members) {
  return "{" + spell_members(members, true, ", ") + "}";
}

// `next_line` leads to the column of the dash.
std::string block_item(const Members& members, const std::string& next_line) {
  return "- " + spell_members(members, false, next_line + "  ");
}

}  // namespace

std::optional<std::string> apply(std::string_view file, std::vector<Splice> splices) {
  std::ranges::stable_sort(
      splices, {}, [](const Splice& each) { return std::pair(each.span.begin, each.span.end); });
  std::string result;
  std::size_t copied = 0;
  for (const auto& [span, text] : splices) {
    poll_interrupt();
    if (span.begin < copied) return std::nullopt;
    result.append(file.substr(copied, span.begin - copied)).append(text);
    copied = span.end;
  }
  return result.append(file.substr(copied));
}

Editor::Editor(std::string_view file)
    : file_(file), line_break_(bytes(end_of_line(file, 0), start_of_next_line(file, 0))) {
  if (line_break_.empty()) line_break_ = "\n";
}

bool Editor::in_brackets(const Node& collection) const {
  return collection.is_list() ? file_[collection.span.end - 1] == ']' &&
                                    collection.span.end != collection.items.back().span.end
                              : collection.style == Node::Style::kFlow;
}

std::size_t Editor::start_of_line(std::size_t at) const {
  const std::size_t start = file_.substr(0, at).find_last_of("\r\n") + 1;
  return start == 0 && file_.starts_with("\uFEFF") ? 3 : start;
}

std::size_t Editor::end_of_last_line(const Node& node) const {
  return end_of_line(file_, file_.find_last_not_of(kBlanks, node.span.end - 1));
}

std::size_t Editor::next_token(std::size_t at) const {
  while ((at = file_.find_first_not_of(kBlanks, at)) < file_.size() && file_[at] == '#') {
    at = end_of_line(file_, at);
  }
  return std::min(at, file_.size());
}

std::size_t Editor::start_of_content(const Node& node) const {
  std::size_t begin = node.span.begin;
  while (begin < node.span.end && contains("&!", file_.substr(begin, 1))) {
    begin = next_token(file_.find_first_of(kBlanks, begin));
  }
  return std::min<std::size_t>(begin, node.span.end);
}

std::size_t Editor::dash_of(const Node& list, const Node& item) const {
  return &item == &list.items.front() ? start_of_content(list) : next_token((&item - 1)->span.end);
}

std::string Editor::indent_at(std::size_t at) const {
  std::string indent(count_chars(bytes(start_of_line(at), at)), ' ');
  return indent;
}

Splice Editor::set(const Node& parent, const Node& scalar, std::string_view text) const {
  const std::size_t begin = start_of_content(scalar);
  if (begin == scalar.span.end)
    return splice(begin, begin, " " + spell(text, Quoting::kNone, in_brackets(parent)));
  if (scalar.style == Node::Style::kLiteral || scalar.style == Node::Style::kFolded)
    return set_block(scalar, begin, text);
  const Quoting quoting = file_[begin] == '"'    ? Quoting::kDouble
                          : file_[begin] == '\'' ? Quoting::kSingle
                                                 : Quoting::kNone;
  return splice(begin, scalar.span.end, spell(text, quoting, in_brackets(parent)));
}

// The line with the | or > stays, and so does a comment on it.
Splice Editor::set_block(const Node& scalar, std::size_t header, std::string_view text) const {
  if (trim(scalar.text).empty()) return splice(header, end_of_line(file_, header), spell(text));
  const std::size_t begin = file_.find_first_not_of(kBlanks, end_of_line(file_, header));
  const std::string between =
      (scalar.style == Node::Style::kFolded ? line_break_ : "") + line_break_ + indent_at(begin);
  return splice(begin, end_of_last_line(scalar), replace_all(trim(text), "\n", between));
}

Splice Editor::add_member(const Node& mapping, std::string_view key, std::string_view text) const {
  return append_member(mapping,
                       spell(key) + ": " + spell(text, Quoting::kNone, in_brackets(mapping)));
}

Splice Editor::append_member(const Node& mapping, const std::string& written) const {
  const bool flow = in_brackets(mapping);
  const std::size_t at =
      flow ? mapping.items.back().span.end : end_of_last_line(mapping.items.back());
  const std::string start = flow ? ", " : line_break_ + indent_at(mapping.items.front().span.begin);
  return splice(at, at, start + written);
}

Splice Editor::remove_member(const Node& mapping, const Node& key) const {
  return remove(mapping, key, *(&key + 1), key.span.begin);
}

Splice Editor::add_item(const Node& list, const Node& item, bool before,
                        const Members& members) const {
  if (in_brackets(list)) {
    const std::string mapping = flow_item(members);
    return before ? splice(item.span.begin, item.span.begin, mapping + ", ")
                  : splice(item.span.end, item.span.end, ", " + mapping);
  }
  const std::size_t dash = dash_of(list, item);
  const std::string next_line = line_break_ + indent_at(dash);
  const std::string lines = block_item(members, next_line);
  return before ? splice(dash, dash, lines + next_line)
                : splice(end_of_last_line(item), end_of_last_line(item), next_line + lines);
}

Splice Editor::remove_item(const Node& list, const Node& item) const {
  return remove(list, item, item, in_brackets(list) ? item.span.begin : dash_of(list, item));
}

std::string Editor::spell_list(const Node& mapping, std::string_view key,
                               std::span<const Members> items) const {
  const bool flow = in_brackets(mapping);
  const std::string next_line = line_break_ + indent_at(mapping.items.front().span.begin) + "  ";
  std::vector<std::string> written;
  for (const Members& item : items) {
    written.push_back(flow ? flow_item(item) : next_line + block_item(item, next_line));
  }
  return spell(key) + (flow ? fmt::format(": [{}]", join(written, ", ")) : ":" + join(written, ""));
}

Splice Editor::add_list(const Node& mapping, std::string_view key,
                        std::span<const Members> items) const {
  return append_member(mapping, spell_list(mapping, key, items));
}

Splice Editor::fill_list(const Node& mapping, const Node& key,
                         std::span<const Members> items) const {
  const std::size_t colon = next_token(key.span.end);
  return splice(key.span.begin, std::max<std::size_t>(colon + 1, (&key + 1)->span.end),
                spell_list(mapping, key.text, items));
}

// Removes the children from `first` to `last`, which are written from `begin` on.
Splice Editor::remove(const Node& parent, const Node& first, const Node& last,
                      std::size_t begin) const {
  const bool is_last = &last == &parent.items.back();
  const std::size_t end = file_.find_last_not_of(kBlanks, last.span.end - 1) + 1;
  if (in_brackets(parent)) {
    // One comma goes too, and a comment between that and the children stays.
    const bool is_first = &first == &parent.items.front();
    if (is_first && is_last) return splice(begin, end);
    const std::size_t comma = next_token(is_last ? (&first - 1)->span.end : end);
    const std::string_view between = is_last ? bytes(comma + 1, begin) : bytes(end, comma);
    std::string kept(contains(between, "#") ? between : "");
    return is_last ? splice(comma, end, std::move(kept))
                   : splice(begin, file_.find_first_not_of(' ', comma + 1), std::move(kept));
  }
  const std::size_t next = std::min(file_.find_first_not_of(kBlanks, end), file_.size());
  const bool has_comment = next < end_of_line(file_, end);
  if (!has_comment && trim(bytes(start_of_line(begin), begin)).empty()) {
    return splice(start_of_line(begin), start_of_next_line(file_, end));
  }
  // What follows moves up: a comment, or the next key of an item whose dash stands on this line.
  return splice(begin, next);
}

}  // namespace route_router::yaml
