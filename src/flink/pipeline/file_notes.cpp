#include "flink/pipeline/file_notes.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/interrupt.h"
#include "flink/pipeline/blocks.h"

namespace route_router::pipeline {
namespace {

// In the order of FileNote::Kind. Users store these names, so they never change.
constexpr auto kNoteNames =
    std::to_array<std::string_view>({"repeated key", "empty block", "too long", "escaped slash",
                                     "alias", "unread document", "near version"});

}  // namespace

Value write_notes(const std::vector<FileNote>& notes) {
  Value list = Value::array();
  for (const FileNote& note : notes) {
    Value& entry = list.items.emplace_back(Value::object());
    entry.add("note", Value::of(kNoteNames[static_cast<std::size_t>(note.kind)]));
    if (!note.path.block.empty()) entry.add("block", Value::of(note.path.block));
    if (note.path.item) entry.add("item", Value::of(*note.path.item + 1));
    if (!note.path.key.empty()) entry.add("key", Value::of(note.path.key));
    if (note.line) entry.add("line", Value::of(note.line));
    if (note.earlier_line) entry.add("earlier_line", Value::of(note.earlier_line));
  }
  return list;
}

std::vector<FileNote> read_notes(const Value* notes) {
  std::vector<FileNote> result;
  if (notes == nullptr) return result;
  for (const Value& entry : notes->items) {
    poll_interrupt();
    const auto text = [&](std::string_view key) {
      const Value* member = entry.find(key);
      return member == nullptr ? std::string() : member->text;
    };
    const auto* name = std::ranges::find(kNoteNames, text("note"));
    if (name == kNoteNames.end()) continue;
    FileNote note = {static_cast<FileNote::Kind>(name - kNoteNames.begin()),
                     {.block = text("block"), .key = text("key")},
                     positive_number(entry.find("line")),
                     positive_number(entry.find("earlier_line"))};
    if (const auto item = positive_number(entry.find("item"))) note.path.item = *item - 1;
    result.push_back(std::move(note));
  }
  return result;
}

}  // namespace route_router::pipeline
