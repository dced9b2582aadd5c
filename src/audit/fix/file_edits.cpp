#include "audit/fix/file_edits.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/yaml/variables.h"
#include "flink/pipeline/document.h"
#include "flink/pipeline/keys.h"
#include "flink/pipeline/stated_version.h"
#include "flink/pipeline/yaml.h"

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
      [](std::string& text, std::string_view name) { text += fmt::format("${{{}}}", name); });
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

namespace {

using routing::RuleSpec;

template <typename Made>
Made or_refuse(std::optional<Made> made) {
  if (made) return std::move(*made);
  throw Error(
      ErrorKind::kUnsupported, "the rewritten rules cannot be put into this file",
      "Leave out --fix and --diff, and paste the block that is printed.",
      "That takes a list of rules that is written out, and new values that keep each ${VAR}.");
}

// A rewritten rule keeps the line of the rule that it comes from. Several rules can start on one
// line, so each is given its number instead.
Value with_numbers_for_lines(Value document) {
  for (std::size_t block = 0; block < document.keys.size(); ++block) {
    if (document.keys[block] != "route") continue;
    std::int64_t number = 0;
    for (Value& rule : document.items[block].items)
      rule.add(std::string(pipeline::kLineKey), Value::number(++number));
  }
  return document;
}

class RuleListEdits {
 public:
  explicit RuleListEdits(const FileEdits& file) : file_(file) {}

  void change(std::size_t rule, const RuleSpec& from, const RuleSpec& to) {
    std::vector<Edit> edits = edits_between(from, to, rule);
    for (const std::string& key : from.unknown_keys) {
      if (to.unknown_keys.empty()) edits.push_back({{"route", rule, key}, Edit::Kind::kRemove});
    }
    make(edits);
  }

  void make(const std::vector<Edit>& edits) {
    const Splices made = or_refuse(file_.splices_for(edits));
    splices.insert(splices.end(), made.begin(), made.end());
  }

  // Adds `spec` beside a rule of the file. If it was made from that rule, it keeps its variables.
  void add(std::size_t rule, bool before, const RuleSpec& spec) {
    const Written beside = item(rule);
    yaml::Members members;
    for (const auto& [key, member] : kRuleMembers) {
      const std::optional<std::string>& value = spec.*member;
      const yaml::Node* typed = spec.line ? beside.value->find(key) : nullptr;
      if (value)
        members.emplace_back(
            key, typed == nullptr ? *value : or_refuse(file_.with_variables(*value, *typed)));
    }
    splices.push_back(file_.editor.add_item(*beside.parent, *beside.value, before, members));
  }

  void remove(std::size_t rule) {
    const Written written = item(rule);
    splices.push_back(file_.editor.remove_item(*written.parent, *written.value));
  }

  Splices splices;

 private:
  Written item(std::size_t rule) const {
    const Written written = file_.written.find({"route", rule});
    const bool usable = written.missing_steps == 0 && written.parent != nullptr &&
                        written.parent->is_list() && written.value->has_own_span;
    return or_refuse(usable ? std::optional(written) : std::nullopt);
  }

  const FileEdits& file_;
};

}  // namespace

std::string with_rewritten_rules(std::string_view text, const Value& variables,
                                 const std::function<Value(const Value&)>& rewrite) {
  const Value numbered = with_numbers_for_lines(pipeline::read_yaml(text, variables));
  const pipeline::Document before = pipeline::read_document(numbered);
  const pipeline::Document after = pipeline::read_document(rewrite(numbered));
  const FileEdits file(text, variables);
  RuleListEdits edits(file);
  std::vector<bool> stays(before.rules.size());
  std::optional<std::size_t> last;
  for (const RuleSpec& spec : after.rules) {
    if (spec.line && !stays[*spec.line - 1]) {
      const std::size_t rule = last.emplace(*spec.line - 1);
      stays[rule] = true;
      edits.change(rule, before.rules[rule], spec);
    } else {
      edits.add(last.value_or(0), !last, spec);
    }
  }
  for (std::size_t rule = 0; rule < stays.size(); ++rule) {
    if (!stays[rule]) edits.remove(rule);
  }
  if (after.route_mode != before.route_mode) {
    edits.make({{{"pipeline", {}, "route-mode"}, Edit::Kind::kSet, after.route_mode.value_or("")}});
  }
  std::string result = or_refuse(yaml::apply(text, std::move(edits.splices)));
  if (after.version) result = pipeline::restate_version(result, *after.version);
  const bool reads_back =
      write_route_block(pipeline::read_document(pipeline::read_yaml(result, variables))) ==
      write_route_block(after);
  return or_refuse(reads_back ? std::optional(result) : std::nullopt);
}

}  // namespace route_router::fix
