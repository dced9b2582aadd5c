#include "flink/routing/rule.h"

#include <utility>

#include "base/keys.h"
#include "base/limits.h"
#include "base/text.h"

namespace route_router::routing {
namespace {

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
    if (done() || !is_digit(text_[at_]))
      fail("\"$\" that names no group", R"(Write "\$" for a dollar sign.)");
    int group = text_[at_++] - '0';
    while (!done() && is_digit(text_[at_]) &&
           group * 10 + (text_[at_] - '0') <= pattern_.group_count()) {
      group = group * 10 + (text_[at_++] - '0');
    }
    if (group > pattern_.group_count()) {
      fail(fmt::format("reference to missing group {}", group),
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
    if (closed && consists_of(name, kDecimalDigits)) {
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

using Segments = std::vector<SinkTemplate::Segment>;

void insert(int what, Segments& segments) {
  segments.back().insert = what;
  segments.emplace_back();
}

}  // namespace

SinkTemplate::SinkTemplate(Segments segments) {
  if (!segments.empty() && segments.back().text.empty()) segments.pop_back();
  for (const Segment& segment : segments) {
    uses_groups_ |= segment.insert >= 0;
    footprint_.add(segment.text);
  }
  segments_ = decltype(segments_)(std::move(segments));
  footprint_.add(segments_.heap_bytes());
}

SinkTemplate SinkTemplate::plain(std::string_view text) {
  return SinkTemplate(Segments{{std::string(text)}});
}

SinkTemplate SinkTemplate::with_symbol(std::string_view text, std::string_view symbol) {
  Segments segments(1);
  for (std::size_t at = 0; at <= text.size();) {
    if (text.substr(at).starts_with(symbol)) {
      insert(kTableName, segments);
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
    append_char(segments.back().text, c);
  }
  return SinkTemplate(std::move(segments));
}

SinkTemplate SinkTemplate::replacement(std::string_view text, const regex::Pattern& pattern) {
  Segments segments(1);
  try {
    for (ReplacementReader reader(text, pattern); !reader.done();) {
      if (reader.at_reference()) {
        insert(reader.reference(), segments);
      } else {
        segments.back().text += reader.literal();
      }
    }
  } catch (Error& fault) {
    SinkTemplate result(Segments{});
    result.footprint_.add(sizeof(Error) + fault.message.size() + fault.hint.size());
    result.fault_ = std::make_unique<Error>(std::move(fault));
    return result;
  }
  return SinkTemplate(std::move(segments));
}

void SinkTemplate::expand(const TableId& id, const regex::Captures& captures,
                          std::string& sink) const {
  if (fault_ != nullptr) throw Error(*fault_);
  for (const Segment& segment : segments()) {
    sink += segment.text;
    if (segment.insert >= 0) sink += captures[segment.insert];
    if (segment.insert == kTableName) sink += id.part_from_right(0).text;
    if (sink.size() > kMaxTableIdBytes) throw_id_too_long("sink id");
  }
}

namespace {

constexpr OtherName kShortKeys[] = {{"source", "source-table"},
                                    {"src-table", "source-table"},
                                    {"sink", "sink-table"},
                                    {"replace", "replace-symbol"},
                                    {"desc", "description"}};

std::string hint_for_keys(const RuleSpec& spec) {
  std::vector<std::string> corrections;
  for (const std::string& key : spec.unknown_keys) {
    if (const auto meant = nearest_name(key, kRuleKeys, kShortKeys)) {
      corrections.push_back(fmt::format("{} instead of {}", quote(*meant), quote(key)));
    }
    if (corrections.size() == std::size(kRuleKeys)) break;
  }
  if (!corrections.empty()) return fmt::format("Write {}.", join(corrections, ", and "));
  return "A rule has source-table and sink-table, and may have replace-symbol and description.";
}

// Checks the rule's shape, and gives its pattern.
std::string_view checked_source(const RuleSpec& spec, const Version& version) {
  auto fail = [&](std::string message) {
    return Error(ErrorKind::kInvalidValue, std::move(message), hint_for_keys(spec));
  };
  if (spec.malformed) throw fail(*spec.malformed);
  if (!spec.source_table) throw fail("source-table is missing");
  if (!spec.sink_table) throw fail("sink-table is missing");
  if (version.parser.is_strict && !spec.unknown_keys.empty()) {
    throw fail("unknown key " + quote(spec.unknown_keys.front()));
  }
  return *spec.source_table;
}

SinkTemplate read_sink(const RuleSpec& spec, const Version& version, const regex::Pattern* whole) {
  std::string_view text = spec.sink_table ? *spec.sink_table : std::string_view();
  if (text.size() > kMaxSinkTemplateBytes) {
    throw Error(ErrorKind::kLimit,
                fmt::format("sink-table is longer than {} bytes", kMaxSinkTemplateBytes));
  }
  if (version.checks_sink_at_start) TableId(text, "sink-table");
  if (version.has_replace_symbol && spec.replace_symbol) {
    return SinkTemplate::with_symbol(text, *spec.replace_symbol);
  }
  if (version.expansion == Expansion::kPlainText || whole == nullptr)
    return SinkTemplate::plain(text);
  return SinkTemplate::replacement(text, *whole);
}

}  // namespace

Rule::Rule(const RuleSpec& spec, const Version& version)
    : source_(compile_option("source-table", checked_source(spec, version), version)),
      sink_(read_sink(spec, version, source_.whole())) {
  const regex::Pattern* whole = source_.whole();
  if (whole == nullptr) return;
  for (const SinkTemplate::Segment& segment : sink_.segments()) {
    if (segment.insert <= 0 || whole->is_reliable(segment.insert)) continue;
    throw Error(
        ErrorKind::kUnsupported,
        fmt::format("group {} of source-table cannot be reproduced exactly", segment.insert),
        "Move the group out of the repeat, lookaround or atomic group around it.",
        "Java can leave text from a failed attempt in such a group, and sink-table uses it.");
  }
  // Where all matches have one length, a search finds the whole id and nothing else.
  regex::Length length = whole->facts().length;
  replaces_all_ = version.expansion == Expansion::kReplaceAll && !spec.replace_symbol &&
                  (length.min != length.max || length.min == 0);
  if (replaces_all_ && !whole->facts().exact_order) {
    throw Error(
        ErrorKind::kUnsupported,
        "a counted group that can match nothing cannot be reproduced exactly on this version",
        "Write the group out as often as it repeats.");
  }
}

bool Rule::matches(const TableId& id, Scratch& scratch) const {
  const regex::Pattern* whole = source_.whole();
  if (whole == nullptr) return source_.matches(id);
  if (!sink_.segments().empty()) __builtin_prefetch(sink_.segments().front().text.data());
  return whole->matches(id.subject(), sink_.uses_groups() ? &scratch.captures : nullptr);
}

std::string_view Rule::sink_for(const TableId& id, Scratch& scratch) const {
  std::string& sink = scratch.sink;
  sink.clear();
  if (replaces_all_) {
    const char* kept = id.printed().begin();
    auto replace = [&](const regex::Captures& match) {
      sink.append(kept, match[0].begin());
      kept = match[0].end();
      sink_.expand(id, match, sink);
    };
    source_.whole()->find_all(id.subject(), scratch.captures, std::cref(replace));
    sink.append(kept, id.printed().end());
  } else {
    sink_.expand(id, scratch.captures, sink);
  }
  return TableId(sink, "sink id").printed();
}

std::string describe(const RuleSpec& spec) {
  if (spec.description) return *spec.description;
  return fmt::format("Route {} to {}", shorten(spec.source_table.value_or("")),
                     shorten(spec.sink_table.value_or("")));
}

}  // namespace route_router::routing
