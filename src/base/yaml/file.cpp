#include "base/yaml/file.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/yaml/variables.h"

namespace route_router::yaml {
namespace {

// Tells where in the user's file a node is written. The parser reads a tidied text: it has no BOM,
// no CR and no indent of a paste, its variables are masked, and it may be one entry of a ConfigMap.
// None of that adds a line or changes how many characters a line ends in, so each line of that text
// is the end of one line of the file, and the two can be walked side by side.
class SpanFinder {
 public:
  // The first line of `text` comes from the line of `file` that starts at byte `start`.
  SpanFinder(std::string_view text, std::string_view file, std::size_t start = 0)
      : text_(text), file_(file), in_file_(start) {
    enter_line();
  }

  // Turns the spans that parse() gave into bytes of the file. Takes the documents in their order.
  // False if the text turns out not to be written in the file line by line.
  bool convert(Node& node) {
    node.span.begin = byte_of(node.span.begin);
    for (Node& item : node.items) convert(item);
    if (node.span.end == Span::kWithLastItem) {
      node.span.end = node.items.empty() ? node.span.begin : node.items.back().span.end;
      return in_step_;
    }
    // The parser counts the blank lines after a `|` or `>` block as part of it.
    const std::uint32_t end = byte_of(node.span.end);
    const std::string_view written = file_.substr(node.span.begin, end - node.span.begin);
    node.span.end = node.span.begin + (written.find_last_not_of(" \r\n") + 1);
    return in_step_;
  }

 private:
  std::uint32_t byte_of(std::size_t character) {
    for (; in_step_ && character_ < character && in_text_ < text_.size(); ++character_) {
      if (text_[in_text_] == '\n') {
        ++in_text_;
        in_file_ = start_of_next_line(file_, in_file_);
        enter_line();
      } else {
        const char32_t parsed = next_char(text_, in_text_);
        const char32_t written = next_char(file_, in_file_);
        in_step_ = parsed == written || written == '{' || written == '}';  // masked
      }
    }
    return static_cast<std::uint32_t>(in_file_);
  }

  // Skips the characters that the file's line has before the text's line starts.
  void enter_line() {
    poll_interrupt();
    const auto rest_of_line = [](std::string_view all, std::size_t at) {
      return count_chars(all.substr(at, end_of_line(all, at) - at));
    };
    const std::size_t parsed = rest_of_line(text_, in_text_);
    std::size_t written = rest_of_line(file_, in_file_);
    if (written < parsed) in_step_ = false;
    for (; parsed > 0 && written > parsed; --written) next_char(file_, in_file_);
  }

  std::string_view text_;
  std::string_view file_;
  std::size_t character_ = 0;  // how many the text has before `in_text_`
  std::size_t in_text_ = 0;
  std::size_t in_file_;
  bool in_step_ = true;
};

// Gives the node and all below it the span of the value that holds them.
void share_span(Node& node, Span enclosing) {
  poll_interrupt();
  node.span = enclosing;
  node.has_own_span = false;
  for (Node& item : node.items) share_span(item, enclosing);
}

// Calls visit(line) for each line, whether it ends in LF, CRLF or CR.
template <typename Visit>
void for_each_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    poll_interrupt();
    const std::size_t end = end_of_line(text, 0);
    visit(text.substr(0, end));
    text.remove_prefix(start_of_next_line(text, end));
  }
}

// The text with LF line ends, and without a BOM or the indent of a paste, which would hide `---`.
std::string normalize(std::string_view text) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  std::size_t indent = text.size();
  for_each_line(text, [&](std::string_view line) {
    const std::size_t first = line.find_first_not_of(' ');
    if (first != std::string_view::npos && line[first] != '#') indent = std::min(indent, first);
  });
  std::string result;
  result.reserve(text.size() + 1);
  for_each_line(text, [&](std::string_view line) {
    result.append(line.substr(std::min({indent, line.find_first_not_of(' '), line.size()})));
    result += '\n';
  });
  if (!result.empty() && !text.ends_with('\n') && !text.ends_with('\r')) result.pop_back();
  return result;
}

bool is_manifest(const Node& root) {
  return root.find("kind") != nullptr && root.find("route") == nullptr &&
         root.find("source") == nullptr;
}

// Judged by its lines, because a ConfigMap's other files need not be YAML and a pipeline with a
// syntax error must be reported as that.
bool looks_like_pipeline(std::string_view text) {
  bool route = false, source = false, sink = false;
  for_each_line(text, [&](std::string_view line) {
    if (line.starts_with("\uFEFF")) line.remove_prefix(3);
    route = route || line.starts_with("route:") || contains(line, "sink-table");
    source = source || line.starts_with("source:") || contains(line, "\"source\":");
    sink = sink || line.starts_with("sink:") || contains(line, "\"sink\":");
  });
  return route || (source && sink);
}

// A block, or the rules or transforms that were to go on with one.
bool is_part_of_pipeline(const Node& node) {
  if (node.is_list()) return std::ranges::any_of(node.items, is_part_of_pipeline);
  return std::ranges::any_of(
      std::array{"source", "sink", "route", "transform", "pipeline", "source-table", "sink-table"},
      [&](const char* key) { return node.find(key) != nullptr; });
}

class PipelineFinder {
 public:
  PipelineFinder(std::string_view text, std::string_view file) : file_(file), spans_(text, file) {}

  Document find(std::string_view text) {
    read_documents(text, {}, [this](Document& document) { return visit(document); });
    if (!found_ && in_manifest_) {
      throw Error(ErrorKind::kInvalidValue, "the Kubernetes manifest holds no pipeline",
                  R"(Give a ConfigMap with the pipeline file under "data", or the file itself.)");
    }
    if (!found_) {
      throw Error(ErrorKind::kInvalidValue, "the YAML is empty",
                  R"(Give the text of a pipeline file, or of its "route" block.)");
    }
    if (found_->tab_error) throw Error(*found_->tab_error);
    found_->comments = std::move(comments_);
    found_->unread_line = unread_line_;
    if (!in_manifest_ && contains(file_, "\r\n")) found_->chars += found_->line_ends;
    return std::move(*found_);
  }

 private:
  // Calls `take` for each document until it returns false. Flink reads no further, so the rest need
  // not even be YAML.
  template <typename Take>
  void read_documents(std::string_view text, Origin origin, Take take) {
    bool is_taken = false;
    std::size_t lines_read = 0;
    try {
      parse(text, origin, nodes_, [&](Document& document) {
        std::ranges::move(document.comments, std::back_inserter(comments_));
        lines_read = document.line_ends;
        if (!is_taken) {
          is_taken = !take(document);
        } else if (!unread_line_ && is_part_of_pipeline(document.root)) {
          unread_line_ = document.root.line;
        }
      });
    } catch (const Error&) {
      if (!is_taken) throw;
      std::size_t rest = 0;
      for (std::size_t line = 0; line < lines_read; ++line) rest = start_of_next_line(text, rest);
      if (!unread_line_ && looks_like_pipeline(text.substr(rest))) {
        unread_line_ = origin.first_line + (origin.keeps_lines ? static_cast<int>(lines_read) : 0);
      }
    }
  }

  bool visit(Document& document) {
    spans_.convert(document.root);
    if (document.root.is_null()) return true;
    in_manifest_ = in_manifest_ || is_manifest(document.root);
    if (in_manifest_) {
      search(document.root);
    } else {
      found_ = std::move(document);
    }
    return in_manifest_;
  }

  void search(const Node& resource) {
    poll_interrupt();
    if (const Node* list = resource.find("items")) {
      for (const Node& item : list->items) search(item);
    }
    const Node* kind = resource.find("kind");
    const Node* data = resource.find("data");
    if (kind == nullptr || kind->text != "ConfigMap" || data == nullptr || !data->is_mapping()) {
      return;
    }
    for (std::size_t i = 1; i < data->items.size(); i += 2) read_entry(data->items[i]);
  }

  void read_entry(const Node& entry) {
    const std::string text = normalize(entry.text);
    if (!looks_like_pipeline(text)) return;
    if (found_line_ != 0) {
      throw error_at(entry.line,
                     fmt::format("the manifest holds a second pipeline, after the one at line {}",
                                 found_line_),
                     "Give one pipeline at a time.");
    }
    found_line_ = entry.line;
    const bool literal = entry.style == Node::Style::kLiteral;
    read_documents(text, {entry.line + (literal ? 1 : 0), literal}, [this](Document& each) {
      found_ = std::move(each);
      return false;
    });
    if (!found_) return;
    SpanFinder spans(text, file_, start_of_next_line(file_, entry.span.begin));
    if (!literal || !spans.convert(found_->root)) share_span(found_->root, entry.span);
  }

  std::string_view file_;
  SpanFinder spans_;
  std::size_t nodes_ = 0;
  bool in_manifest_ = false;
  int found_line_ = 0;
  std::optional<Document> found_;
  std::vector<Comment> comments_;
  std::optional<int> unread_line_;
};

}  // namespace

Document find_pipeline(std::string_view file) {
  if (file.size() > kMaxDocumentBytes) {
    throw Error(ErrorKind::kLimit,
                fmt::format("YAML is larger than {} MB", kMaxDocumentBytes >> 20));
  }
  const std::string text = mask_variables(normalize(file));
  return PipelineFinder(text, file).find(text);
}

std::size_t end_of_line(std::string_view file, std::size_t at) {
  const auto is_break = [](char c) { return c == '\n' || c == '\r'; };
  return std::find_if(file.begin() + at, file.end(), is_break) - file.begin();
}

std::size_t start_of_next_line(std::string_view file, std::size_t at) {
  const std::size_t end = end_of_line(file, at);
  return file.substr(end).starts_with("\r\n") ? end + 2 : std::min(end + 1, file.size());
}

}  // namespace route_router::yaml
