#include "base/yaml/tree.h"

#include <yaml.h>

#include <algorithm>
#include <exception>
#include <new>
#include <utility>

#include "base/interrupt.h"
#include "base/keys.h"
#include "base/limits.h"
#include "base/text.h"

namespace route_router::yaml {
namespace {

// Twice what kMaxRules rules with all four keys need.
constexpr std::size_t kMaxNodes = 20 * kMaxRules;
// libyaml compares each directive with all before it, and copies its prefix into every tag.
constexpr int kMaxTagDirectives = 64;
constexpr std::size_t kMaxTagBytes = 1024;

constexpr const char* kQuoteHint =
    "Put the value in single quotes if it starts with one of * & ! % @ ` [ { | > or holds \": \".";
constexpr const char* kIndentHint =
    "Start each rule with \"- \", line up the keys of one block, and put a space after each colon.";

void check_directives(std::string_view text) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find("%TAG", at)) != std::string_view::npos; ++at) {
    // Every line break of YAML's ends in a control character or a byte outside ASCII.
    const bool starts_line = at == 0 || static_cast<signed char>(text[at - 1]) < ' ';
    if (starts_line && ++count > kMaxTagDirectives) {
      throw Error(ErrorKind::kLimit,
                  fmt::format("YAML has more than {} %TAG directives", kMaxTagDirectives));
    }
  }
}

Error tab_error(int line) {
  return error_at(line, "a tab stands where YAML needs spaces", "Replace the tab with spaces.");
}

// Whether a line that no separator joins to the one above is something else than a table's name.
bool is_stray_line(std::string_view above, std::string_view line) {
  if (contains(",;|\\", above.back()) || !is_key_char(line.front())) {
    return false;
  }
  const std::string_view after_key =
      trim({std::ranges::find_if_not(line, is_key_char), line.end()});
  return after_key.starts_with(':') || after_key.starts_with('=') ||
         !contains(line.substr(0, line.find(' ')), ".");
}

// `written` is the scalar as the file has it, and `node` as it was read.
std::size_t find_stray_line(std::string_view written, const Node& node) {
  if (node.style == Node::Style::kLiteral || node.style == Node::Style::kFolded) {
    written.remove_prefix(std::min(written.find('\n'), written.size()));
  }
  if (contains(written, "(?x")) return 0;  // a regex in which line ends do not count
  std::string_view above;
  std::size_t at = 0;
  for (std::string_view line : split(written, '\n')) {
    poll_interrupt();
    line = trim(line);
    if (line.empty()) continue;
    // Up to a quote or an escape, the line is in the text as it was typed.
    const std::string_view start = line.substr(0, line.find_first_of("\\'\"&!"));
    at = node.text.find(start, at);
    if (at == std::string::npos) break;
    if (!above.empty() && is_stray_line(above, line)) return at;
    at += start.size();
    above = line;
  }
  return 0;
}

struct Event : yaml_event_t {
  Event() : yaml_event_t{} {}
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { yaml_event_delete(this); }
};

class TreeBuilder {
 public:
  TreeBuilder(std::string_view text, Origin origin, std::size_t& nodes)
      : text_(text), unread_(text), origin_(origin), nodes_(nodes) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input(&parser_, feed, this);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
  }
  TreeBuilder(const TreeBuilder&) = delete;
  TreeBuilder& operator=(const TreeBuilder&) = delete;
  ~TreeBuilder() { yaml_parser_delete(&parser_); }

  std::optional<Document> next_document() {
    Event event;
    do {
      next(event);
      if (event.type == YAML_STREAM_END_EVENT) return std::nullopt;
    } while (event.type != YAML_DOCUMENT_START_EVENT);
    next(event);
    Node root = read_node(event, 1);
    next(event);
    scan_up_to(event.start_mark);
    return Document{std::move(root),
                    std::exchange(tab_error_, std::nullopt),
                    std::exchange(escaped_slash_line_, std::nullopt),
                    event.start_mark.index,
                    event.start_mark.line,
                    std::exchange(comments_, {})};
  }

 private:
  // Polls here too, because one token can be the whole file. No exception may cross libyaml.
  static int feed(void* data, unsigned char* buffer, std::size_t size, std::size_t* length) {
    auto& self = *static_cast<TreeBuilder*>(data);
    try {
      poll_interrupt();
    } catch (...) {
      self.interrupt_ = std::current_exception();
      return 0;
    }
    *length = self.unread_.copy(reinterpret_cast<char*>(buffer), size);
    self.unread_.remove_prefix(*length);
    return 1;
  }

  void next(Event& event) {
    yaml_event_delete(&event);
    if (yaml_parser_parse(&parser_, &event) != 0) return;
    if (interrupt_) std::rethrow_exception(interrupt_);
    if (parser_.error == YAML_MEMORY_ERROR || parser_.problem == nullptr) throw std::bad_alloc();
    throw syntax_error();
  }

  int file_line(std::size_t line) const {
    return origin_.first_line + (origin_.keeps_lines ? static_cast<int>(line) : 0);
  }

  Node read_node(Event& event, int depth) {
    Node node;
    node.line = file_line(event.start_mark.line);
    node.span.begin = event.start_mark.index;
    if (++nodes_ > kMaxNodes) {
      throw Error(ErrorKind::kLimit,
                  fmt::format("YAML has more than {} keys and values", kMaxNodes));
    }
    if (event.type == YAML_ALIAS_EVENT) {
      node.kind = Node::Kind::kAlias;
    } else if (event.type == YAML_SCALAR_EVENT) {
      read_scalar(event, node);
    } else {
      read_collection(event, depth, node);
    }
    // A collection without brackets ends in a mark of no width, where the next token starts.
    const bool has_no_end = !node.items.empty() && event.end_mark.index == event.start_mark.index;
    node.span.end = has_no_end ? Span::kWithLastItem : event.end_mark.index;
    return node;
  }

  void read_collection(Event& event, int depth, Node& node) {
    if (depth > kMaxDocumentDepth) {
      throw Error(ErrorKind::kLimit, fmt::format("line {}: YAML is nested more than {} deep",
                                                 node.line, kMaxDocumentDepth));
    }
    if (event.type == YAML_SEQUENCE_START_EVENT) {
      node.kind = Node::Kind::kList;
      node.tag = read_tag(event.data.sequence_start.tag);
    } else {
      node.kind = Node::Kind::kMapping;
      node.tag = read_tag(event.data.mapping_start.tag);
      if (event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE) {
        node.style = Node::Style::kFlow;
      }
    }
    for (next(event); event.type != YAML_SEQUENCE_END_EVENT && event.type != YAML_MAPPING_END_EVENT;
         next(event)) {
      node.items.push_back(read_node(event, depth + 1));
    }
  }

  void read_scalar(const Event& event, Node& node) {
    const auto& scalar = event.data.scalar;
    node.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    node.tag = read_tag(scalar.tag);
    node.below_key = event.end_mark.line != line_seen_;
    node.style = scalar.style == YAML_PLAIN_SCALAR_STYLE     ? Node::Style::kPlain
                 : scalar.style == YAML_LITERAL_SCALAR_STYLE ? Node::Style::kLiteral
                 : scalar.style == YAML_FOLDED_SCALAR_STYLE  ? Node::Style::kFolded
                                                             : Node::Style::kQuoted;
    if (event.end_mark.index == event.start_mark.index) return;
    scan_up_to(event.start_mark);
    const std::size_t first_byte = bytes_seen_;
    bool in_header = node.style == Node::Style::kLiteral || node.style == Node::Style::kFolded;
    for (bool escaped = false; chars_seen_ < event.end_mark.index && bytes_seen_ < text_.size();) {
      const char32_t c = step();
      in_header = in_header && c != '#' && c != '\n';
      if (c == '\t' && in_header && !tab_error_) tab_error_ = tab_error(node.line);
      if (c == '\t' && escaped && !tab_error_) {
        tab_error_ =
            error_at(node.line, "Flink CDC refuses a backslash before a tab in double quotes",
                     R"(Write \t for a tab, or use single quotes.)");
      }
      if (escaped && c == '/' && !escaped_slash_line_) escaped_slash_line_ = node.line;
      escaped = !escaped && c == '\\' && scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    }
    if (event.end_mark.line > event.start_mark.line) {
      node.stray_line = find_stray_line(text_.substr(first_byte, bytes_seen_ - first_byte), node);
    }
    line_seen_ = event.end_mark.line;
    after_plain_ = node.style == Node::Style::kPlain;
  }

  static Node::Tag read_tag(const yaml_char_t* tag) {
    if (tag == nullptr) return Node::Tag::kNone;
    const std::string_view name = reinterpret_cast<const char*>(tag);
    if (name.size() > kMaxTagBytes) {
      throw Error(ErrorKind::kLimit,
                  fmt::format("YAML has a tag of more than {} bytes", kMaxTagBytes));
    }
    return name == YAML_STR_TAG ? Node::Tag::kString : Node::Tag::kOther;
  }

  char32_t step() {
    ++chars_seen_;
    return next_char(text_, bytes_seen_);
  }

  // Reads what stands between scalars. There SnakeYAML takes a tab only in a comment or right after
  // a plain scalar.
  void scan_up_to(const yaml_mark_t& mark) {
    bool in_comment = false;
    while (chars_seen_ < mark.index && bytes_seen_ < text_.size()) {
      const char32_t c = step();
      if (c == '\t' && !in_comment && !after_plain_ && !tab_error_) {
        tab_error_ = tab_error(file_line(line_seen_));
      }
      if (c == '#' && !in_comment) keep_comment(bytes_seen_ - 1);
      if (c == '\n') ++line_seen_;
      in_comment = c == '#' || (in_comment && c != '\n');
      after_plain_ = after_plain_ && (c == ' ' || c == '\t');
    }
  }

  void keep_comment(std::size_t start) {
    poll_interrupt();
    const std::string_view comment = text_.substr(start, text_.find('\n', start) - start);
    if (!contains(ascii_lower(comment), "flink")) return;
    const std::size_t before = text_.substr(0, start).find_last_not_of(" \t");
    comments_.push_back({file_line(line_seen_),
                         before == std::string_view::npos || text_[before] == '\n',
                         std::string(comment)});
  }

  std::string_view line_text(std::size_t line) const {
    std::string_view rest = text_;
    for (; line > 0 && contains(rest, "\n"); --line) rest.remove_prefix(rest.find('\n') + 1);
    return rest.substr(0, rest.find('\n'));
  }

  Error syntax_error() const {
    const std::string problem = parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      const std::string_view before = text_.substr(0, parser_.problem_offset);
      return error_at(file_line(std::count(before.begin(), before.end(), '\n')),
                      parser_.problem_value == 0 ? "YAML allows no NUL character" : problem,
                      "Remove the character, and save the file as UTF-8.");
    }
    const std::string_view context = parser_.context != nullptr ? parser_.context : "";
    const bool unclosed = contains(context, "quoted scalar") && contains(problem, "unexpected");
    const bool at_start = unclosed || contains(context, "simple key");
    const std::size_t index = (at_start ? parser_.context_mark : parser_.problem_mark).line;
    const int line = file_line(index);
    const std::string_view text = line_text(index);

    if (contains(problem, "Unicode character escape")) {
      return error_at(line, "a \\u escape is a surrogate, or no character",
                      "Type the character itself, or use \\U and eight digits.");
    }
    if (contains(problem, "escape") || contains(problem, "hexdecimal")) {
      return error_at(line, "a backslash inside double quotes starts a YAML escape",
                      R"(Use single quotes, as in 'db.\.*', or none.)");
    }
    if (text.starts_with("```")) {
      return error_at(line, "a Markdown code fence is not YAML", "Remove the lines of ```.");
    }
    if (unclosed) return error_at(line, "a quote is never closed", "Add the closing quote.");
    if (contains(problem, "tab ") || text.find('\t') < text.find_first_not_of(" \t-")) {
      return tab_error(line);
    }
    if (auto error = find_lookalike(text.substr(0, text.find(" #")), line)) return *error;
    // A line without a proper colon is found only on the next one.
    if (index > 0 && contains(problem, "mapping values")) {
      const std::string_view above = line_text(index - 1);
      if (!contains(above, ": ") && !contains(above, "#")) {
        if (auto error = find_lookalike(above, file_line(index - 1))) return *error;
      }
    }
    if (contains(problem, "'-' indicator")) {
      return error_at(line, "a dash is missing, or a key is not lined up with its rule",
                      kIndentHint);
    }
    if (contains(context, "flow")) {
      return error_at(line,
                      fmt::format("invalid YAML inside the brackets from line {}: {}",
                                  file_line(parser_.context_mark.line), problem),
                      "Close the bracket, and quote any value that holds one of , [ ] { }.");
    }
    if (contains(context, "scanning") && !at_start) {
      return error_at(line, "invalid YAML: a value starts with a reserved character", kQuoteHint);
    }
    return error_at(
        line, fmt::format("invalid YAML: a dash, an indent or a quote is wrong ({})", problem),
        fmt::format("{} {}", kIndentHint, kQuoteHint));
  }

  std::string_view text_;
  std::string_view unread_;
  Origin origin_;
  std::size_t& nodes_;
  yaml_parser_t parser_{};
  std::exception_ptr interrupt_;

  // How far the search for tabs and comments has come. libyaml's marks count characters.
  std::size_t chars_seen_ = 0;
  std::size_t bytes_seen_ = 0;
  std::size_t line_seen_ = 0;
  bool after_plain_ = false;
  std::optional<Error> tab_error_;
  std::vector<Comment> comments_;
  std::optional<int> escaped_slash_line_;
};

}  // namespace

bool means_null(std::string_view plain) {
  return plain.empty() || is_listed(plain, "~ null Null NULL");
}

const Node* Node::find(std::string_view key) const {
  for (std::size_t i = is_mapping() ? items.size() : 0; i > 0; i -= 2) {
    if (items[i - 2].text == key) return &items[i - 1];
  }
  return nullptr;
}

void parse(std::string_view text, Origin origin, std::size_t& nodes,
           const std::function<void(Document&)>& visit) {
  check_directives(text);
  TreeBuilder builder(text, origin, nodes);
  while (std::optional<Document> document = builder.next_document()) visit(*document);
}

Error error_at(int line, const std::string& problem, std::string hint) {
  return {ErrorKind::kInvalidValue, fmt::format("line {}: {}", line, problem), std::move(hint)};
}

std::optional<Error> find_lookalike(std::string_view text, int line) {
  struct Lookalike {
    std::string_view character, name, remedy;
  };
  constexpr Lookalike kLookalikes[] = {
      {"\u00A0", "a non-breaking space (U+00A0)", "Replace it with an ordinary space."},
      {"\u202F", "a non-breaking space (U+202F)", "Replace it with an ordinary space."},
      {"\u3000", "a full-width space (U+3000)", "Replace it with ordinary spaces."},
      {"\u200B", "a zero-width space (U+200B)", "Remove it."},
      {"\uFEFF", "a byte order mark (U+FEFF)", "Remove it."},
      {"\uFF1A", "a full-width colon (U+FF1A)", "Replace it with \":\" and a space."},
      {"\uFF0C", "a full-width comma (U+FF0C)", "Replace it with \",\"."},
      {"\u2013", "an en dash (U+2013)", "Replace it with \"-\"."},
      {"\u2018", "a curly quote (U+2018)", "Use straight single quotes."},
      {"\u201C", "a curly quote (U+201C)", "Use straight single quotes."},
  };
  if (is_ascii(text)) return std::nullopt;
  for (const Lookalike& lookalike : kLookalikes) {
    poll_interrupt();
    if (contains(text, lookalike.character)) {
      return error_at(line, fmt::format("{} is ordinary text to YAML", lookalike.name),
                      fmt::format("{} If it is part of a name, put the value in single quotes.",
                                  lookalike.remedy));
    }
  }
  return std::nullopt;
}

}  // namespace route_router::yaml
