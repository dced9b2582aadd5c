#include "output/excerpt.h"

#include <algorithm>
#include <cstddef>
#include <dtl/dtl.hpp>
#include <functional>
#include <span>
#include <vector>

#include "audit/findings/written_pipeline.h"
#include "base/keys.h"
#include "base/text.h"
#include "base/yaml/credentials.h"
#include "base/yaml/file.h"
#include "base/yaml/variables.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/keys.h"
#include "output/visible.h"

namespace route_router::output {
namespace {

// Whether the key is one of those whose values hold no credential.
bool has_harmless_value(std::string_view key) {
  using namespace pipeline;
  return (is_one_of(key, kRuleKeys) && key != "description") ||
         (is_kept_of_transform(key) && key != kTableOptionsKey) || is_one_of(key, kSourceKeys) ||
         is_one_of(key, kSinkKeys) || is_one_of(key, kPipelineKeys) || connectors::keeps_value(key);
}

// How much of such a value comes before a URL, a login, or something that is set to a credential.
std::size_t harmless_bytes(std::string_view value) {
  if (contains(value, "://") || contains(value, "@")) return 0;
  std::size_t word = 0;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (is_key_char(value[i])) continue;
    if (i + 1 < value.size() && yaml::names_secret(value.substr(word, i - word))) {
      const std::size_t next = value.find_first_not_of(" \"'", i);
      if (next != std::string_view::npos && contains(":=", value.substr(next, 1))) return next + 1;
    }
    word = i + 1;
  }
  return value.size();
}

constexpr std::string_view kWithheld = "***";
constexpr std::size_t kBytesBeforeMark = 100;
constexpr std::size_t kBytesFromMark = 200;

// A key may be the rest of a password that has a comma in it, so only known ones are shown.
bool is_known_key(std::string_view key) {
  return has_harmless_value(key) || is_one_of(key, pipeline::kBlockKeys) ||
         key == pipeline::kTableOptionsKey || key == "description" || pipeline::names_item(key) ||
         key == "username" || key == "password";
}

// A text in an expression may be the key of a cipher, or a token to compare with.
std::string without_sql_texts(std::string_view value, bool in_yaml_quotes) {
  const std::size_t first = value.find_first_of("'\"", in_yaml_quotes ? 1 : 0);
  const bool is_closed = in_yaml_quotes && first == value.size() - 1;
  if (first == std::string_view::npos || is_closed) return std::string(value);
  return std::string(value.substr(0, first + 1)).append(kWithheld);
}

class ExcerptBuilder {
 public:
  ExcerptBuilder(const WrittenPipeline& file, int number, const yaml::Node* marked,
                 const Place& place)
      : text_(file.text()), marked_(marked), place_(place) {
    const yaml::Span line = file.line(number);
    const std::size_t mark = std::clamp(marked->span.begin, line.begin, line.end);
    at_ = start_of_character(mark - std::min(mark - line.begin, kBytesBeforeMark));
    end_ = start_of_character(std::min<std::size_t>(line.end, mark + kBytesFromMark));
    if (at_ > line.begin) excerpt_.before = "...";
    add(file.root(), nullptr, 0);
    add_punctuation(end_);
    piece_->erase(piece_->find_last_not_of(' ') + 1);
    if (end_ < line.end && !in_comment_) excerpt_.after += "...";
  }

  Excerpt finish() && { return std::move(excerpt_); }

 private:
  std::size_t start_of_character(std::size_t byte) const {
    while (byte < text_.size() && (text_[byte] & 0xC0) == 0x80) --byte;
    return byte;
  }

  // `key` is the one that `node` is the value of. `depth` counts the mappings around it, and is
  // kForeign below a key that is not a block's, where no name means what it does in a pipeline.
  void add(const yaml::Node& node, const yaml::Node* key, int depth) {
    if (node.items.empty()) {
      const bool is_harmless = key != nullptr && depth < kForeign && has_harmless_value(key->text);
      return add_leaf(node, [&](std::string_view value) {
        return is_harmless ? shown_value(node, key->text, value) : std::string(kWithheld);
      });
    }
    const bool is_block = key == nullptr || is_one_of(key->text, pipeline::kBlockKeys);
    if (!is_block || (node.is_mapping() && depth >= 2)) depth = kForeign;
    auto item = std::ranges::lower_bound(node.items, at_, {},
                                         [](const yaml::Node& each) { return each.span.end; });
    for (; item != node.items.end() && item->span.begin <= end_; ++item) {
      if (node.is_list()) {
        add(*item, nullptr, depth);
      } else if ((item - node.items.begin()) % 2 == 1) {
        add(*item, &item[-1], depth + 1);
      } else if (item->items.empty()) {
        add_leaf(*item, [&](std::string_view written) { return shown_key(*item, written); });
      } else {
        add(*item, nullptr, kForeign);
      }
    }
  }

  // `show` gets the part of the node that is on the line.
  template <typename Show>
  void add_leaf(const yaml::Node& node, const Show& show) {
    const std::size_t begin = std::max<std::size_t>(node.span.begin, at_);
    const std::size_t end = std::min<std::size_t>(node.span.end, end_);
    add_punctuation(std::min(begin, end_));
    if (&node == marked_) piece_ = &excerpt_.marked;
    if (begin < end) {
      // What is cut off at the start may be what tells that the rest is a credential.
      const bool is_plain = begin == node.span.begin && text_[begin] != '&' && text_[begin] != '!';
      *piece_ += is_plain ? visible(show(text_.substr(begin, end - begin))) : kWithheld;
      at_ = end;
    }
    if (&node == marked_) piece_ = &excerpt_.after;
  }

  // Between nodes there can also be a comment, and a collection's tag or anchor.
  void add_punctuation(std::size_t end) {
    for (; at_ < end && !in_comment_; ++at_) {
      in_comment_ = text_[at_] == '#';
      if (contains(" -:,?[]{}", text_.substr(at_, 1))) *piece_ += text_[at_];
    }
  }

  std::string shown_key(const yaml::Node& key, std::string_view written) const {
    if (is_known_key(key.text)) return std::string(written);
    std::string_view named = place_.key.empty() ? place_.block : place_.key;
    if (!named.empty() && key.text == named) return std::string(written);
    if (!named.ends_with("...") || &key != marked_) return std::string(kWithheld);
    named.remove_suffix(3);
    return std::string(key.text.starts_with(named) ? named : "").append(kWithheld);
  }

  static std::string shown_value(const yaml::Node& node, std::string_view key,
                                 std::string_view written) {
    // The first line of a block has only its sign, and perhaps a comment.
    if (node.style == yaml::Node::Style::kLiteral || node.style == yaml::Node::Style::kFolded) {
      return std::string(written.substr(0, written.find_first_of(" \t#")));
    }
    const bool is_cut = written.size() < node.span.end - node.span.begin;
    if (node.kind == yaml::Node::Kind::kAlias || (is_cut && contains(node.text, "@")) ||
        (connectors::keeps_value(key) && connectors::kept_value(key, node.text) != node.text)) {
      return std::string(kWithheld);
    }
    const std::size_t harmless = harmless_bytes(written);
    std::string shown(written.substr(0, harmless));
    if (harmless < written.size()) shown += kWithheld;
    if (key != "projection" && key != "filter") return shown;
    return without_sql_texts(shown, node.style == yaml::Node::Style::kQuoted);
  }

  static constexpr int kForeign = 3;

  std::string_view text_;
  const yaml::Node* marked_;
  const Place& place_;
  std::size_t at_ = 0;
  std::size_t end_ = 0;
  bool in_comment_ = false;
  Excerpt excerpt_;
  std::string* piece_ = &excerpt_.before;
};

}  // namespace

std::optional<Excerpt> excerpt_at(const Location& location, const Place& place) {
  if (location.node == nullptr || !location.node->has_own_span) return std::nullopt;
  return ExcerptBuilder(*location.file, location.begin.line, location.node, place).finish();
}

namespace {

constexpr std::size_t kContextLines = 3;

bool is_harmless_value(std::string_view key, std::string_view value) {
  // A text in an expression may be the key of a cipher.
  if ((key == "projection" || key == "filter") && contains(value, "'")) return false;
  if (connectors::keeps_value(key) && connectors::kept_value(key, value) != value) return false;
  return (has_harmless_value(key) || key == "description") && harmless_bytes(value) == value.size();
}

bool may_hold_credential(std::string_view comment) {
  std::string words(comment);
  std::ranges::replace_if(words, std::not_fn(is_key_char), ' ');
  return contains(comment, "@") || std::ranges::any_of(split(words, ' '), yaml::names_secret);
}

// One side of a diff: its lines with their line ends, and which bytes must not be shown.
class DiffSide {
 public:
  explicit DiffSide(std::string_view text) : text_(text), hidden_(text.size(), true) {
    for (std::size_t at = 0; at < text.size(); at += lines.back().size()) {
      lines.push_back(text.substr(at, std::min(text.find('\n', at), text.size()) - at + 1));
    }
    // What is outside the pipeline, as in a Kubernetes manifest, stays hidden.
    const WrittenPipeline written(text);
    const yaml::Span root = written.root().span;
    mark({written.line(written.position_of(root.begin).line).begin,
          written.line(written.position_of(root.end - 1).line).end},
         false);
    mark({0, written.line(1).begin}, false);  // a BOM
    hide_values(written.root(), {});
  }

  bool is_context(std::size_t line) const {
    return !contains(lines[line], "#") && shown(line) == lines[line];
  }

  std::string shown(std::size_t line) const {
    const std::size_t start = lines[line].data() - text_.data();
    const std::size_t comment = lines[line].find('#');
    const bool hides_comment =
        comment != std::string_view::npos && may_hold_credential(lines[line].substr(comment));
    std::string result;
    for (std::size_t at = 0; at < lines[line].size(); ++at) {
      const char c = lines[line][at];
      const bool hides = hidden_[start + at] || (hides_comment && at > comment);
      if (!hides || c == '\n' || c == '\r') {
        result += c;
      } else if (!result.ends_with("***")) {
        result += "***";
      }
    }
    return result;
  }

  std::vector<std::string_view> lines;

 private:
  void mark(yaml::Span span, bool hidden) {
    std::fill(hidden_.begin() + span.begin, hidden_.begin() + span.end, hidden);
  }

  // A password without quotes may have a # in it, or start with one.
  void hide_comment_after(std::size_t value_end) {
    const std::size_t next = text_.find_first_not_of(" \t", value_end);
    if (next == std::string_view::npos || text_[next] != '#') return;
    mark({static_cast<std::uint32_t>(next + 1),
          static_cast<std::uint32_t>(yaml::end_of_line(text_, next))},
         true);
  }

  void hide_values(const yaml::Node& node, std::string_view key) {
    if (node.items.empty() &&
        (node.stray_line > 0 || !is_harmless_value(key, node.text) ||
         (key == "description" && yaml::without_credentials(node.text) != node.text))) {
      mark(node.span, true);
      hide_comment_after(node.span.end);
    }
    for (std::size_t i = node.is_mapping() ? 1 : 0; i < node.items.size();
         i += node.is_mapping() ? 2 : 1) {
      hide_values(node.items[i], node.is_mapping() ? node.items[i - 1].text : key);
    }
  }

  std::string_view text_;
  std::vector<bool> hidden_;
};

// Lines that are replaced by others, as ranges on both sides.
struct ChangedLines {
  std::size_t old_begin, old_end, new_begin, new_end;
};

std::vector<ChangedLines> changed_lines(const DiffSide& before, const DiffSide& after) {
  dtl::Diff<std::string_view> diff(before.lines, after.lines);
  diff.compose();
  std::vector<ChangedLines> changes;
  std::size_t in_old = 0;
  std::size_t in_new = 0;
  for (const auto& [line, step] : diff.getSes().getSequence()) {
    const bool differs = step.type != dtl::SES_COMMON;
    if (differs && (changes.empty() || changes.back().old_end != in_old))
      changes.push_back({in_old, in_old, in_new, in_new});
    in_old += step.type == dtl::SES_ADD ? 0 : 1;
    in_new += step.type == dtl::SES_DELETE ? 0 : 1;
    if (!differs) continue;
    changes.back().old_end = in_old;
    changes.back().new_end = in_new;
  }
  return changes;
}

class DiffWriter {
 public:
  DiffWriter(std::string_view before, std::string_view after) : before_(before), after_(after) {}

  UnifiedDiff run() {
    const std::vector<ChangedLines> changes = changed_lines(before_, after_);
    for (auto first = changes.begin(), last = first; first != changes.end(); first = ++last) {
      while (last + 1 != changes.end() &&
             last->old_end + context_from(last->old_end, 2 * kContextLines) >=
                 (last + 1)->old_begin) {
        ++last;
      }
      add_hunk({first, last + 1});
    }
    return std::move(diff_);
  }

 private:
  std::size_t context_from(std::size_t line, std::size_t most) const {
    std::size_t count = 0;
    while (count < most && line + count < before_.lines.size() && before_.is_context(line + count))
      ++count;
    return count;
  }

  void add_hunk(std::span<const ChangedLines> changes) {
    const ChangedLines& first = changes.front();
    const ChangedLines& last = changes.back();
    std::size_t above = 0;
    while (above < kContextLines && first.old_begin - above > written_ &&
           before_.is_context(first.old_begin - above - 1))
      ++above;
    std::size_t below = context_from(last.old_end, kContextLines);
    // Less context on one side tells patch that the file ends there, and git needs a line below.
    if (last.old_end + below < before_.lines.size()) above = std::min(above, below);
    below = std::min(below, std::max<std::size_t>(above, 1));
    diff_.lacks_context |= below == 0 && last.old_end < before_.lines.size();
    const auto range = [&](std::size_t begin, std::size_t end) {
      const std::size_t count = end - begin + above + below;
      return fmt::format("{},{}", begin - above + (count > 0 ? 1 : 0), count);
    };
    diff_.text += fmt::format("@@ -{} +{} @@\n", range(first.old_begin, last.old_end),
                              range(first.new_begin, last.new_end));
    written_ = first.old_begin - above;
    for (const ChangedLines& change : changes) {
      add_lines(' ', before_, written_, change.old_begin);
      add_lines('-', before_, change.old_begin, change.old_end);
      add_lines('+', after_, change.new_begin, change.new_end);
      written_ = change.old_end;
    }
    add_lines(' ', before_, written_, written_ + below);
    written_ += below;
  }

  void add_lines(char sign, const DiffSide& side, std::size_t begin, std::size_t end) {
    for (std::size_t line = begin; line < end; ++line) {
      const std::string shown = side.shown(line);
      diff_.is_masked |= shown != side.lines[line];
      diff_.text.append(1, sign).append(shown).append(
          shown.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
  }

  DiffSide before_;
  DiffSide after_;
  std::size_t written_ = 0;  // how many old lines have been passed
  UnifiedDiff diff_;
};

}  // namespace

UnifiedDiff unified_diff(std::string_view path, std::string_view before, std::string_view after) {
  if (before == after) return {};
  UnifiedDiff diff = DiffWriter(before, after).run();
  // A tab ends a name that holds a space.
  const std::string name = std::string(path.substr(path.starts_with("./") ? 2 : 0)) +
                           (contains(path, " ") ? "\t\n" : "\n");
  diff.text.insert(0, path.starts_with('/') ? fmt::format("--- {}+++ {}", name, name)
                                            : fmt::format("--- a/{}+++ b/{}", name, name));
  return diff;
}

}  // namespace route_router::output
