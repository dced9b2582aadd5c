#include "output/locations.h"

#include <algorithm>

#include "audit/checks/places.h"
#include "base/interrupt.h"

namespace route_router::output {
namespace {

// A block would cover many lines, so it is marked by its key, and an item by its first key.
const yaml::Node* node_to_mark(const Written& written, bool blames_key) {
  const yaml::Node* node = written.value;
  const bool is_text = node->items.empty() && node->span.end > node->span.begin;
  if (written.key != nullptr && (blames_key || !is_text || written.missing_steps > 0)) {
    return written.key;
  }
  while (!node->items.empty()) node = &node->items.front();
  return node;
}

// The first key or value on the line, or else the last above it.
const yaml::Node* node_on_line(const yaml::Node& root, int line) {
  const yaml::Node* node = &root;
  while (!node->items.empty()) {
    auto next = std::ranges::lower_bound(node->items, line, {}, &yaml::Node::line);
    if (next == node->items.end() || (next->line > line && next != node->items.begin())) --next;
    node = &*next;
  }
  return node;
}

const yaml::Node* node_at_fault(const ListedFinding& finding, const WrittenPipeline& file) {
  const Place& place = finding.advice->place;
  if (!place.block.empty()) return node_to_mark(file.find(place), place.blames_key);
  if (finding.rule) return node_to_mark(file.find(checks::pattern_place(*finding.rule)), false);
  if (finding.line && finding.code != "unread_statement") {
    return node_on_line(file.root(), *finding.line);
  }
  const Written tables = file.find(checks::source_place("tables"));
  return node_to_mark(tables.missing_steps < 2 ? tables : file.find({"route"}), false);
}

}  // namespace

Location Locations::of(const ListedFinding& finding) {
  poll_interrupt();
  const audit::Job& job = result_.jobs[finding.job].job;
  const std::string_view text = job.pipeline.text;
  if (text.empty()) return {job.file};
  std::unique_ptr<WrittenPipeline>& file = files_[text.data()];
  if (file == nullptr) file = std::make_unique<WrittenPipeline>(text);
  const yaml::Node* node = node_at_fault(finding, *file);
  return {job.file, file.get(), node, file->position_of(node->span.begin),
          file->position_of(node->span.end)};
}

}  // namespace route_router::output
