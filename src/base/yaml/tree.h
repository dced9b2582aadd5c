// YAML text to a tree that remembers lines and spelling, within the limits on depth and size.
// Errors name a line and a cause, and never quote the text: any line may hold a password.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace route_router::yaml {

// Where a node is written. From find_pipeline(), these are bytes of the user's file; from parse()
// alone, characters of its text.
struct Span {
  // What parse() gives as the end of a collection without brackets.
  static constexpr std::uint32_t kWithLastItem = UINT32_MAX;

  std::uint32_t begin = 0;
  std::uint32_t end = 0;  // one past the last
};

// SnakeYAML, which Flink CDC reads the file with, refuses a longer document.
inline constexpr std::size_t kSnakeYamlMaxChars = 3145728;

bool means_null(std::string_view plain);

struct Node {
  enum class Kind : std::uint8_t { kScalar, kAlias, kList, kMapping };
  enum class Style : std::uint8_t { kPlain, kQuoted, kLiteral, kFolded, kFlow };
  enum class Tag : std::uint8_t { kNone, kString, kOther };

  bool is_scalar() const { return kind == Kind::kScalar; }
  bool is_list() const { return kind == Kind::kList; }
  bool is_mapping() const { return kind == Kind::kMapping; }
  // A scalar whose type follows from its spelling.
  bool is_plain() const { return is_scalar() && style == Style::kPlain && tag == Tag::kNone; }
  bool is_null() const { return is_plain() && means_null(text); }
  // A mapping's last value for the key, or nullptr.
  const Node* find(std::string_view key) const;

  Kind kind = Kind::kScalar;
  Style style = Style::kPlain;
  Tag tag = Tag::kNone;
  bool below_key : 1 = false;  // a scalar that ends on a later line than the one before it
  // False where the node's own bytes cannot be told, as in a ConfigMap's entry in quotes. `span` is
  // then that of the whole entry, and nothing can be edited in place.
  bool has_own_span : 1 = true;
  int line = 0;
  // Where in `text` a line starts that looks like another option, or 0. YAML folds such a line into
  // the value above it if it is indented too far.
  std::uint32_t stray_line = 0;
  // With its quotes, brackets, tag and anchor, or the `|` of a block. Empty for an absent value.
  Span span;
  std::string text;         // a scalar's content
  std::vector<Node> items;  // a list's elements; a mapping's keys and values in turn
};

struct Comment {
  int line;
  bool has_own_line;
  std::string text;  // from its "#"
};

struct Document {
  Node root;
  // For the first tab that libyaml takes and Flink's SnakeYAML does not.
  std::optional<Error> tab_error;
  // The first `\/` inside double quotes, which SnakeYAML does not take either.
  std::optional<int> escaped_slash_line;
  // From the start of the text to the document's end.
  std::size_t chars = 0;
  std::size_t line_ends = 0;
  // Only those that mention Flink, as one of them may state its version.
  std::vector<Comment> comments = {};
  // From find_pipeline(): where a further document, which Flink never reads, has part of a
  // pipeline.
  std::optional<int> unread_line = {};
};

// Where a text stands in the file that the user sees.
struct Origin {
  int first_line = 1;
  bool keeps_lines = true;  // false inside a quoted string, where all is on `first_line`
};

// Calls `visit` for each document. `nodes` counts the nodes built, so that
// a file and the files within it share one limit.
void parse(std::string_view text, Origin origin, std::size_t& nodes,
           const std::function<void(Document&)>& visit);

// "line N: `problem`".
Error error_at(int line, const std::string& problem, std::string hint);

// An error if the text has a character that a word processor or an input method puts in place of
// a space, a quote or a colon.
std::optional<Error> find_lookalike(std::string_view text, int line);

}  // namespace route_router::yaml
