#include "audit/fix/file_edits.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/yaml/variables.h"

namespace route_router::fix {
namespace {

// How many bytes around two places are the same.
std::size_t shared_context(std::string_view a, std::size_t in_a, std::string_view b,
                           std::size_t in_b) {
  constexpr std::size_t kEnough = 64;
  std::size_t before = 0;
  while (before < std::min({in_a, in_b, kEnough}) && a[in_a - before - 1] == b[in_b - before - 1])
    ++before;
  const std::string_view after = a.substr(in_a, kEnough);
  return before + (std::ranges::mismatch(after, b.substr(in_b)).in1 - after.begin());
}

// A scalar's content with its variables as they are written.
std::string typed_text(const yaml::Node& scalar) {
  const bool is_block =
      scalar.style == yaml::Node::Style::kLiteral || scalar.style == yaml::Node::Style::kFolded;
  return yaml::replace_masked(
      is_block ? trim(scalar.text) : scalar.text,
      [](std::string& text, std::string_view name) { text.append("${").append(name).append("}"); });
}

yaml::Members with_changes(yaml::Members members, std::span<const Edit> changes) {
  for (const Edit& change : changes) {
    const auto member =
        std::ranges::find(members, change.place.key, &yaml::Members::value_type::first);
    if (member == members.end()) {
      members.emplace_back(change.place.key, change.text);
    } else {
      member->second =
          change.kind == Edit::Kind::kAppend ? member->second + change.text : change.text;
    }
  }
  return members;
}

}  // namespace

std::optional<std::string> FileEdits::with_variables(std::string_view value,
                                                     const yaml::Node& typed) const {
  struct Use {
    std::string spelling;
    std::size_t at;  // in `filled`
    std::size_t size;
  };
  std::vector<Use> uses;
  const std::string filled =
      yaml::replace_masked(typed.text, [&](std::string& text, std::string_view name) {
        const std::string spelling = fmt::format("${{{}}}", name);
        const Value* given = variables_.find(name);
        const std::string& content = given != nullptr ? given->text : spelling;
        uses.push_back({spelling, text.size(), content.size()});
        text += content;
      });
  std::string result;
  std::size_t copied = 0;
  for (const Use& use : uses) {
    // Of several occurrences, the one whose surroundings are most like the variable's.
    const std::string_view content = std::string_view(filled).substr(use.at, use.size);
    std::optional<std::size_t> best;
    const auto likeness = [&](std::size_t at) { return shared_context(filled, use.at, value, at); };
    for (std::size_t at = copied; (at = value.find(content, at)) != std::string_view::npos; ++at) {
      poll_interrupt();
      if (!best || likeness(at) > likeness(*best)) best = at;
    }
    if (!best) return std::nullopt;
    result.append(value.substr(copied, *best - copied)).append(use.spelling);
    copied = *best + use.size;
  }
  return result.append(value.substr(copied));
}

std::optional<yaml::Splice> FileEdits::splice_for(const Edit& edit) const {
  if (edit.kind == Edit::Kind::kAddItem) return copy_item(edit);
  const auto [parent, key, value, missing_steps] = written.find(edit.place);
  if (!value->has_own_span) return std::nullopt;
  if (missing_steps == 1 && edit.kind == Edit::Kind::kSet && !edit.place.key.empty() &&
      value->is_mapping() && !value->items.empty()) {
    return editor.add_member(*value, edit.place.key, edit.text);
  }
  if (missing_steps > 0 || key == nullptr) return std::nullopt;
  switch (edit.kind) {
    case Edit::Kind::kRename:
      if (parent->find(edit.text) != nullptr) return std::nullopt;
      return editor.set(*parent, *key, edit.text);
    case Edit::Kind::kRemove:
      if (parent->items.size() == 2) return std::nullopt;
      return editor.remove_member(*parent, *key);
    case Edit::Kind::kAppend:
      if (!value->is_scalar()) return std::nullopt;
      return editor.set(*parent, *value, typed_text(*value) + edit.text);
    case Edit::Kind::kSet:
    case Edit::Kind::kAddItem:
      break;
  }
  const std::optional<std::string> text = with_variables(edit.text, *value);
  if (!text || !value->is_scalar()) return std::nullopt;
  return editor.set(*parent, *value, *text);
}

std::optional<yaml::Splice> FileEdits::copy_item(const Edit& edit) const {
  const auto [list, key, item, missing_steps] = written.find(edit.place);
  if (missing_steps > 0 || list == nullptr || !list->is_list() || !item->has_own_span ||
      !item->is_mapping() || !std::ranges::all_of(item->items, &yaml::Node::is_scalar)) {
    return std::nullopt;
  }
  yaml::Members members;
  for (std::size_t at = 0; at < item->items.size(); at += 2) {
    const yaml::Node& value = item->items[at + 1];
    if (!value.is_null()) members.emplace_back(item->items[at].text, typed_text(value));
  }
  return editor.add_item(*list, *item, true, with_changes(std::move(members), edit.changes));
}

bool FileEdits::append_items(const std::string& block, std::span<const yaml::Members> items,
                             Splices& splices) const {
  const auto [parent, key, value, missing_steps] = written.find({block});
  if (!value->has_own_span || written.has_only_rules()) return false;
  if (missing_steps > 0) {
    if (!value->is_mapping() || value->items.empty()) return false;
    splices.push_back(editor.add_list(*value, block, items));
  } else if (value->is_null() || (value->is_list() && value->items.empty())) {
    splices.push_back(editor.fill_list(*parent, *key, items));
  } else {
    if (!value->is_list()) return false;
    for (const yaml::Members& item : items) {
      splices.push_back(editor.add_item(*value, value->items.back(), false, item));
    }
  }
  return true;
}

std::optional<Splices> FileEdits::splices_for(std::span<const Edit> edits) const {
  Splices splices;
  std::map<std::string, std::vector<yaml::Members>> new_items;  // by block
  for (const Edit& edit : edits) {
    if (edit.kind == Edit::Kind::kAddItem && !edit.place.item) {
      new_items[edit.place.block].push_back(with_changes({}, edit.changes));
      continue;
    }
    std::optional<yaml::Splice> splice = splice_for(edit);
    if (!splice) return std::nullopt;
    // A value that was empty is filled before a member is added behind it.
    const bool is_there =
        edit.kind != Edit::Kind::kAddItem && written.find(edit.place).missing_steps == 0;
    splices.insert(
        is_there && splice->span.begin == splice->span.end ? splices.begin() : splices.end(),
        std::move(*splice));
  }
  for (const auto& [block, items] : new_items) {
    if (!append_items(block, items, splices)) return std::nullopt;
  }
  return splices;
}

}  // namespace route_router::fix
