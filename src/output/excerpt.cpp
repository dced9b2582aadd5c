#include "output/excerpt.h"

#include <algorithm>
#include <string_view>

#include "base/keys.h"
#include "base/text.h"
#include "flink/connectors/kept_values.h"
#include "flink/pipeline/keys.h"
#include "output/harmless.h"
#include "output/visible.h"

namespace route_router::output {
namespace {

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

}  // namespace route_router::output
