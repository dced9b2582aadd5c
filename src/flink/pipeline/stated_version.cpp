#include "flink/pipeline/stated_version.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/interrupt.h"
#include "base/keys.h"
#include "base/text.h"
#include "base/yaml/file.h"
#include "flink/pipeline/document.h"
#include "flink/pipeline/keys.h"
#include "flink/version.h"

namespace route_router::pipeline {
namespace {

struct VersionComment {
  int line;
  std::string_view lead;  // from the "#" up to the version
  std::string_view version;
};

std::string_view skip_any_of(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view leading_name(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_key_char)};
}

// Nothing for any other comment, such as "# flink-cdc: copies the orders".
std::optional<VersionComment> read_version_comment(const yaml::Comment& comment) {
  const std::string_view text = trim(comment.text);
  std::string_view rest = skip_any_of(text, "# \t");
  if (!comment.has_own_line || !equal_ignoring_case(leading_name(rest), kVersionKey)) return {};
  rest = trim(rest.substr(kVersionKey.size()));
  if (!rest.starts_with(':')) return {};
  rest = skip_any_of(rest.substr(1), " \t'\"");
  if (rest.size() > 1 && ascii_lower(rest[0]) == 'v' && is_digit(rest[1])) rest.remove_prefix(1);
  const std::string_view version = leading_name(rest);
  if (rest.empty() || !(is_digit(rest[0]) || rest[0] == '$' || version == rest)) return {};
  const std::string_view remark = skip_any_of(rest.substr(version.size()), " \t'\"");
  const bool stands_alone = remark.empty() || remark[0] == '#' || remark[0] == '(';
  if (!stands_alone || !is_known_version(version)) {
    throw yaml::error_at(
        comment.line,
        stands_alone ? "unknown Flink CDC version " + quote(version)
                     : "the comment names no single Flink CDC version",
        fmt::format("Write one of {}, as in {}.", known_versions(), quote(version_comment("3.5"))));
  }
  return VersionComment{comment.line, text.substr(0, text.size() - rest.size()), version};
}

std::vector<VersionComment> version_comments(const std::vector<yaml::Comment>& comments) {
  std::vector<VersionComment> found;
  for (const yaml::Comment& comment : comments) {
    poll_interrupt();
    if (const auto stated = read_version_comment(comment)) found.push_back(*stated);
  }
  std::ranges::stable_sort(found, {}, &VersionComment::line);
  for (const VersionComment& other : found) {
    const VersionComment& first = found.front();
    if (&find_version(other.version) == &find_version(first.version)) continue;
    throw yaml::error_at(other.line,
                         fmt::format("the file states Flink CDC {} here, and {} at line {}",
                                     other.version, first.version, first.line),
                         "Keep the line with the version that the job runs on.");
  }
  return found;
}

// The version in a comment that says nothing else, such as "# Flink CDC version 3.5".
std::optional<std::string_view> nearly_stated_version(std::string_view comment) {
  constexpr std::string_view kNames = "flinkcdc flinkcdcv flinkcdcversion flinkcdcversionv";
  const auto digit = std::ranges::find_if(comment, is_digit);
  std::string name = ascii_lower(std::string_view(comment.begin(), digit));
  std::erase_if(name, [](char c) { return !is_ascii_letter(c); });
  const std::string_view rest(digit, comment.end());
  const std::string_view version = leading_name(rest);
  const bool is_all = skip_any_of(rest.substr(version.size()), " \t'\"#").empty();
  if (!is_all || !is_listed(name, kNames) || !is_known_version(version)) return std::nullopt;
  return version;
}

void remove_member(Value& object, std::string_view key) {
  for (std::size_t i = object.keys.size(); i-- > 0;) {
    if (object.keys[i] != key) continue;
    object.keys.erase(object.keys.begin() + static_cast<std::ptrdiff_t>(i));
    object.items.erase(object.items.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

}  // namespace

Value with_version(Value rules, std::string_view version) {
  find_version(version);
  if (is_single_rule(rules)) rules = Value::array_of(std::move(rules));
  if (rules.is_array()) rules = std::move(Value::object().add("route", std::move(rules)));
  if (!rules.is_object()) return rules;  // read_document says what is wrong with it
  if (const Value* block = rules.find(kVersionKey); block != nullptr && !block->is_scalar()) {
    rules.add(kDisplacedBlockKey, *block);
  }
  remove_member(rules, kVersionKey);
  return std::move(rules.add(kVersionKey, Value::of(version)));
}

std::string restate_version(std::string_view file_text, std::string_view version) {
  const Version& wanted = find_version(version);
  const yaml::Document before = yaml::find_pipeline(file_text);
  std::string result;
  std::size_t copied = 0;
  std::size_t line_start = 0;
  int line = 1;
  for (const VersionComment& comment : version_comments(before.comments)) {
    poll_interrupt();
    for (; line < comment.line; ++line)
      line_start = yaml::start_of_next_line(file_text, line_start);
    const std::size_t at = file_text.find(std::string(comment.lead).append(comment.version),
                                          std::max(line_start, copied));
    if (at == std::string_view::npos) break;
    result.append(file_text.substr(copied, at - copied)).append(comment.lead).append(version);
    copied = at + comment.lead.size() + comment.version.size();
  }
  result.append(file_text.substr(copied));
  // In a ConfigMap's entry in quotes, the comment may be folded or escaped.
  const yaml::Document after = yaml::find_pipeline(result);
  for (const VersionComment& comment : version_comments(after.comments)) {
    if (&find_version(comment.version) == &wanted) continue;
    throw yaml::error_at(comment.line, "the version cannot be changed in place",
                         fmt::format("Write {} there by hand.", quote(version_comment(version))));
  }
  return result;
}

void read_version_comments(const std::vector<yaml::Comment>& comments, Value& pipeline,
                           std::vector<FileNote>& notes) {
  if (const std::vector<VersionComment> stated = version_comments(comments); !stated.empty()) {
    pipeline = with_version(std::move(pipeline), stated.front().version);
    return;
  }
  for (const yaml::Comment& comment : comments) {
    poll_interrupt();
    if (const auto version = nearly_stated_version(comment.text)) {
      notes.push_back({FileNote::Kind::kNearVersion, {.key = std::string(*version)}, comment.line});
      return;
    }
  }
}

bool is_known_version(std::string_view name) {
  try {
    find_version(name);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string version_comment(std::string_view version) {
  return fmt::format("# {}: {}", kVersionKey, version);
}

}  // namespace route_router::pipeline
