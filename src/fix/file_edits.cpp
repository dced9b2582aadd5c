#include "fix/file_edits.h"

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "yaml/variables.h"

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
        const std::string spelling = "${" + std::string(name) + "}";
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
    case Edit::Kind::kSet:
      break;
  }
  const std::optional<std::string> text = with_variables(edit.text, *value);
  if (!text || !value->is_scalar()) return std::nullopt;
  return editor.set(*parent, *value, *text);
}

std::optional<Splices> FileEdits::splices_for(std::span<const Edit> edits) const {
  Splices splices;
  for (const Edit& edit : edits) {
    std::optional<yaml::Splice> splice = splice_for(edit);
    if (!splice) return std::nullopt;
    splices.push_back(std::move(*splice));
  }
  return splices;
}

}  // namespace route_router::fix
