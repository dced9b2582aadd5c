#include "output/unified_diff.h"

#include <algorithm>
#include <dtl/dtl.hpp>
#include <functional>
#include <span>
#include <vector>

#include "audit/findings/written_pipeline.h"
#include "base/keys.h"
#include "base/text.h"
#include "base/yaml/credentials.h"
#include "base/yaml/span_finder.h"
#include "base/yaml/variables.h"
#include "flink/connectors/kept_values.h"
#include "output/harmless.h"

namespace route_router::output {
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
    if (differs) changes.back().old_end = in_old, changes.back().new_end = in_new;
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
  std::size_t written_ = 0;  // the old lines that are behind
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
