#include "flink/routing/sink_template.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "base/text.h"

namespace route_router::routing {
namespace {

constexpr const char* kDollarHint = R"(Write "\$" for a dollar sign.)";

// Reads a replacement string from the left. Each method throws the Error that Java would.
class ReplacementReader {
 public:
  ReplacementReader(std::string_view text, const regex::Pattern& pattern)
      : text_(text), pattern_(pattern) {}

  bool done() const { return at_ == text_.size(); }
  bool at_reference() const { return text_[at_] == '$'; }

  char literal() {
    start_ = at_;
    if (text_[at_] == '\\' && ++at_ == text_.size()) {
      fail("backslash with nothing after it", R"(Write "\\" for a backslash.)");
    }
    return text_[at_++];
  }

  int reference() {
    start_ = at_++;
    if (!done() && text_[at_] == '{') return named();
    if (done() || !is_digit(text_[at_])) fail("\"$\" that names no group", kDollarHint);
    int group = text_[at_++] - '0';
    while (!done() && is_digit(text_[at_]) &&
           group * 10 + (text_[at_] - '0') <= pattern_.group_count()) {
      group = group * 10 + (text_[at_++] - '0');
    }
    if (group > pattern_.group_count()) {
      fail("reference to missing group " + std::to_string(group),
           fmt::format(
               "Put the text that it stands for in parentheses in source-table, which has {}.",
               amount(pattern_.group_count(), "group")));
    }
    return group;
  }

 private:
  int named() {
    std::size_t begin = ++at_;
    while (!done() && is_ascii_alnum(text_[at_])) ++at_;
    std::string_view name = text_.substr(begin, at_ - begin);
    auto group = pattern_.group_names().find(name);
    bool closed = !done() && text_[at_++] == '}';
    if (closed && group != pattern_.group_names().end()) return group->second;
    if (closed && !name.empty() && std::all_of(name.begin(), name.end(), is_digit)) {
      fail("group number in braces", fmt::format("Write {}.", quote("$" + std::string(name))));
    }
    fail(closed ? "reference to missing group " + quote(name) : "\"${\" that names no group",
         "Name a group with (?<name>...) in source-table, or fill in the variable.");
  }

  [[noreturn]] void fail(const std::string& cause, std::string hint) const {
    throw Error(ErrorKind::kInvalidValue,
                fmt::format("invalid sink-table {}: {} at position {}", quote(text_), cause,
                            count_chars(text_.substr(0, start_)) + 1),
                std::move(hint));
  }

  std::string_view text_;
  const regex::Pattern& pattern_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;
};

}  // namespace

SinkTemplate SinkTemplate::plain(std::string_view text) {
  SinkTemplate result;
  result.segments_.back().text = text;
  return std::move(result).finish();
}

SinkTemplate SinkTemplate::with_symbol(std::string_view text, std::string_view symbol) {
  SinkTemplate result;
  for (std::size_t at = 0; at <= text.size();) {
    if (text.substr(at).starts_with(symbol)) {
      result.insert(kTableName);
      at += symbol.size();
      if (!symbol.empty()) continue;
    }
    if (at == text.size()) break;
    char32_t c = next_char(text, at);
    if (symbol.empty() && c > 0xFFFF) {
      throw Error(
          ErrorKind::kUnsupported,
          "an empty replace-symbol cannot be reproduced exactly in sink-table " + quote(text));
    }
    append_char(result.segments_.back().text, c);
  }
  return std::move(result).finish();
}

SinkTemplate SinkTemplate::replacement(std::string_view text, const regex::Pattern& pattern) {
  SinkTemplate result;
  try {
    for (ReplacementReader reader(text, pattern); !reader.done();) {
      if (reader.at_reference()) {
        result.insert(reader.reference());
      } else {
        result.segments_.back().text += reader.literal();
      }
    }
  } catch (Error& fault) {
    result = {};
    result.fault_ = std::make_unique<Error>(std::move(fault));
    result.footprint_.add(sizeof(Error) + result.fault_->message.size() +
                          result.fault_->hint.size());
  }
  return std::move(result).finish();
}

void SinkTemplate::insert(int what) {
  segments_.back().insert = what;
  segments_.emplace_back();
  uses_groups_ |= what >= 0;
}

SinkTemplate SinkTemplate::finish() && {
  if (segments_.back().text.empty()) segments_.pop_back();
  footprint_.add(segments_);
  for (const Segment& segment : segments_) footprint_.add(segment.text);
  return std::move(*this);
}

void SinkTemplate::expand(const TableId& id, const regex::Captures& captures,
                          std::string& sink) const {
  if (fault_ != nullptr) throw Error(*fault_);
  for (const Segment& segment : segments_) {
    sink += segment.text;
    if (segment.insert >= 0) sink += captures[segment.insert];
    if (segment.insert == kTableName) sink += id.part_from_right(0).text;
    if (sink.size() > kMaxTableIdBytes) throw_id_too_long("sink id");
  }
}

}  // namespace route_router::routing
