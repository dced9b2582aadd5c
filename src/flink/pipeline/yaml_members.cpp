#include "flink/pipeline/yaml_members.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/yaml/scalar.h"
#include "flink/pipeline/keys.h"

namespace route_router::pipeline {
namespace {

// The name of a key that is not kept, cut where a value may have run into it ("password:x y").
std::string shown_name(std::string_view key) {
  constexpr std::size_t kShownBytes = 100;
  if (key == "<<") return "<<";
  std::size_t end = 0;
  for (std::size_t next = 0; end < std::min(key.size(), kShownBytes); end = next) {
    const char32_t c = next_char(key, next);
    const bool in_name = c >= 0x80 || is_key_char(static_cast<char>(c));
    if (!in_name) break;
  }
  return std::string(key.substr(0, end)) + (end < key.size() ? "..." : "");
}

void check_key(const yaml::Node& mapping, const yaml::Node& key, const yaml::Node& value) {
  refuse_alias("a key", key);
  if (!key.is_scalar()) {
    throw yaml::error_at(
        key.line, "a key is a list or a mapping",
        "Render a template before reading it, and quote text that starts with [ or {.");
  }
  if (key.text == "<<") {
    throw yaml::error_at(key.line, "Flink CDC does not apply the YAML merge key \"<<\"",
                         "Write the merged keys out.");
  }
  if (auto error = yaml::find_lookalike(key.text, key.line)) throw std::move(*error);
  // libyaml takes this, and Flink's SnakeYAML does not.
  if (mapping.style == yaml::Node::Style::kFlow && value.is_plain() && contains(value.text, "?")) {
    throw yaml::error_at(value.line, "Flink CDC refuses an unquoted \"?\" inside { }",
                         "Put the value in single quotes.");
  }
  const bool has_no_value = value.is_plain() && value.text.empty();
  if (mapping.style == yaml::Node::Style::kFlow && has_no_value &&
      !is_one_of(key.text, kRuleKeys)) {
    throw yaml::error_at(key.line, "a key inside { } has no value",
                         "Put a space after each colon, and quote any value that holds a comma.");
  }
}

}  // namespace

std::vector<Member> members_of(const yaml::Node& mapping, const Place& path,
                               std::vector<FileNote>& notes) {
  std::vector<Member> members;
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < mapping.items.size(); i += 2) {
    poll_interrupt();
    const yaml::Node& key = mapping.items[i];
    if (is_added_member(key.text)) continue;
    Member member = {shown_name(key.text), key.line, &mapping.items[i + 1]};
    const auto [place, is_new] = places.emplace(member.name, members.size());
    if (is_new) {
      if (members.size() == kMaxRules) {
        throw Error(ErrorKind::kLimit,
                    fmt::format("a YAML mapping has more than {} keys", kMaxRules));
      }
      members.push_back(std::move(member));
      continue;
    }
    // Names that were cut short may differ in the rest.
    if (member.name == key.text && notes.size() < kMaxFileNotes) {
      Place repeated = path;
      (path.block.empty() ? repeated.block : repeated.key) = member.name;
      notes.push_back(
          {FileNote::Kind::kRepeatedKey, repeated, key.line, members[place->second].line});
    }
    members[place->second] = std::move(member);
  }
  return members;
}

std::vector<Member> checked_members(const yaml::Node& mapping, const Place& path,
                                    std::vector<FileNote>& notes) {
  bool has_source_table = false;
  for (std::size_t i = 0; i < mapping.items.size(); i += 2) {
    poll_interrupt();
    const yaml::Node& key = mapping.items[i];
    check_key(mapping, key, mapping.items[i + 1]);
    if (key.text == "source-table" && std::exchange(has_source_table, true)) {
      throw yaml::error_at(key.line, R"(a dash is missing: one rule has a second "source-table")",
                           kDashHint);
    }
  }
  return members_of(mapping, path, notes);
}

}  // namespace route_router::pipeline
