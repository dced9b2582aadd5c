#include "audit/findings/written_pipeline.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/yaml/file.h"
#include "flink/pipeline/keys.h"

namespace route_router {
namespace {

constexpr std::size_t kBlockBytes = 256;

// A list of rules, or one rule, as pipeline::read_yaml takes them.
bool is_only_rules(const yaml::Node& root) {
  if (!root.is_mapping()) return root.is_list();
  bool has_table = false;
  for (std::size_t i = 0; i < root.items.size(); i += 2) {
    if (is_one_of(root.items[i].text, pipeline::kBlockKeys)) return false;
    has_table = has_table || pipeline::means_table(root.items[i].text);
  }
  return has_table;
}

bool enter_item(Written& written, std::size_t item) {
  const yaml::Node& list = *written.value;
  // One item that lacks its dash is read as a list of one.
  if (list.is_mapping()) return item == 0;
  if (item >= list.items.size()) return false;
  written = {&list, nullptr, &list.items[item], written.missing_steps};
  return true;
}

}  // namespace

WrittenPipeline::WrittenPipeline(std::string_view text)
    : text_(text), root_(yaml::find_pipeline(text).root), is_only_rules_(is_only_rules(root_)) {
  for (std::size_t at = text.starts_with("\uFEFF") ? 3 : 0; at < text.size();
       at = yaml::start_of_next_line(text, at)) {
    poll_interrupt();
    line_starts_.push_back(at);
  }
  for (std::size_t at = 0, characters = 0; at <= text.size(); at += kBlockBytes) {
    characters_before_block_.push_back(characters);
    characters += count_chars(text.substr(at, kBlockBytes));
  }
}

Written WrittenPipeline::find(const Place& place) const {
  Written written = {nullptr, nullptr, &root_, 0};
  if (place.block.empty()) return written;
  bool found = is_only_rules_ ? place.block == "route" : enter_key(written, place.block);
  written.missing_steps += found ? 0 : 1;
  if (place.item) {
    found = found && enter_item(written, *place.item);
    written.missing_steps += found ? 0 : 1;
  }
  if (!place.key.empty()) {
    found = found && enter_key(written, place.key);
    written.missing_steps += found ? 0 : 1;
  }
  return written;
}

bool WrittenPipeline::enter_key(Written& written, std::string_view name) const {
  const yaml::Node& mapping = *written.value;
  if (!mapping.is_mapping()) return false;
  const auto [entry, is_new] = key_indexes_.try_emplace(&mapping);
  auto& index = entry->second;
  for (std::size_t i = 0; is_new && i < mapping.items.size(); i += 2) {
    index[mapping.items[i].text] = i;
  }
  auto found = index.find(name);
  // A finding cuts a key short where a value may have run into it.
  if (found == index.end() && name.ends_with("...")) {
    name.remove_suffix(3);
    found = index.upper_bound(name);
  }
  if (found == index.end() || !found->first.starts_with(name)) return false;
  written = {&mapping, &mapping.items[found->second], &mapping.items[found->second + 1],
             written.missing_steps};
  return true;
}

Position WrittenPipeline::position_of(std::size_t byte) const {
  byte = std::clamp<std::size_t>(byte, line_starts_.front(), text_.size());
  const auto next = std::ranges::upper_bound(line_starts_, byte);
  return {static_cast<int>(next - line_starts_.begin()),
          static_cast<int>(characters_before(byte) - characters_before(next[-1])) + 1};
}

yaml::Span WrittenPipeline::line(int number) const {
  const std::uint32_t begin = line_starts_[number - 1];
  std::size_t end = number < line_count() ? line_starts_[number] : text_.size();
  while (end > begin && (text_[end - 1] == '\n' || text_[end - 1] == '\r')) --end;
  return {begin, static_cast<std::uint32_t>(end)};
}

std::size_t WrittenPipeline::characters_before(std::size_t byte) const {
  const std::size_t block = byte / kBlockBytes;
  return characters_before_block_[block] +
         count_chars(text_.substr(block * kBlockBytes, byte % kBlockBytes));
}

}  // namespace route_router
