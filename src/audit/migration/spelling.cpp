#include "audit/migration/spelling.h"

#include <algorithm>
#include <cstdio>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/routing/dialect.h"
#include "regex/parser.h"

namespace route_router::migration {
namespace {

using routing::Dialect;

// A pattern without commas, and where each node of its tree was typed.
struct Parsed {
  explicit Parsed(std::string_view pattern)
      : typed(without_commas(pattern)),
        spelled(routing::spell_whole_id(typed)),
        tree(regex::parse(spelled.text, false)) {}

  std::size_t begin(const regex::Node& node) const { return spelled.origin[node.span.begin]; }

  std::string typed;
  routing::Spelled spelled;
  regex::Tree tree;
};

}  // namespace

std::string case_flag(bool ignore_case, const Version& run) {
  if (ignore_case == run.ignores_case) return "";
  return ignore_case ? "(?i)" : "(?-i)";
}

// Flink splits, trims and rewrites a pattern with no regard for backslashes, so the characters that
// it acts on are written in hexadecimal.
std::string literal_name(std::string_view name) {
  std::string typed;
  for (char c : name) {
    if (c == ',' || c == '\\' || static_cast<unsigned char>(c) <= ' ') {
      char escape[5];
      std::snprintf(escape, sizeof escape, "\\x%02x", static_cast<unsigned char>(c));
      typed += escape;
      continue;
    }
    if (contains("^$*+?()[]{}|", {&c, 1})) typed += '\\';
    typed += c;
  }
  // Flink takes "_dot_placeholder_" for a dot, even where a separator supplies an underscore.
  return replace_all(typed, "dot_placeholder", "dot\\x5fplaceholder");
}

std::string literal_id(std::string_view id, const Version& run, std::string_view flag) {
  const bool whole = run.dialect == Dialect::kWholeId;
  Parts parts;
  for (std::string_view part : split(id, '.')) {
    parts.push_back(std::string(whole ? "" : flag) + literal_name(part));
  }
  return whole ? join(parts, ".") : write_parts({&parts, 1}, run);
}

std::string literal_sink(std::string_view sink, const Version& run) {
  if (run.expansion == routing::Expansion::kPlainText) return std::string(sink);
  return replace_all(replace_all(sink, "\\", "\\\\"), "$", "\\$");
}

std::string without_commas(std::string_view typed) {
  while (typed.ends_with(',')) typed.remove_suffix(1);
  std::vector<std::string> pieces;
  for (std::string_view piece : split(typed, ',')) pieces.emplace_back(trim(piece));
  return join(pieces, "|");
}

std::string without_captures(std::string_view typed) {
  const Parsed parsed(typed);
  std::string result;
  std::size_t copied = 0;
  regex::walk(parsed.tree.root, [&](const regex::Node& node) {
    if (node.kind != regex::Kind::kGroup || node.group == 0) return;
    const std::size_t inside = parsed.begin(node) + 1;
    result.append(parsed.typed, copied, inside - copied).append("?:");
    const bool named = parsed.typed.compare(inside, 2, "?<") == 0;
    copied = named ? parsed.typed.find('>', inside) + 1 : inside;
  });
  return result.append(parsed.typed, copied);
}

std::string with_commas(std::string_view typed) {
  Parsed parsed(typed);
  if (parsed.tree.root.kind != regex::Kind::kAlternation) return parsed.typed;
  for (const regex::Node& branch : parsed.tree.root.children) {
    const std::size_t at = parsed.begin(branch);
    if (at > 0 && parsed.typed[at - 1] == '|') parsed.typed[at - 1] = ',';
  }
  return parsed.typed;
}

std::vector<Parts> read_parts(std::string_view typed, bool collapse_equal_parts) {
  std::vector<Parts> selectors;
  for (const routing::SpelledSelector& spelled :
       routing::spell_parts(typed, collapse_equal_parts)) {
    Parts& parts = selectors.emplace_back();
    for (const std::vector<routing::Spelled>& part : spelled) {
      std::vector<std::string> pieces(part.size());
      std::ranges::transform(part, pieces.begin(), [](const routing::Spelled& piece) {
        return replace_all(piece.text, ".", "\\.");
      });
      parts.push_back(join(pieces, "|"));
    }
  }
  return selectors;
}

std::string write_parts(std::span<const Parts> selectors, const Version& run) {
  std::vector<std::string> entries;
  for (Parts parts : selectors) {
    poll_interrupt();
    for (auto part = parts.begin(); part != parts.end(); ++part) {
      while (part->empty() ||
             (run.collapses_equal_parts && std::find(parts.begin(), part, *part) != part)) {
        *part = group(*part);
      }
    }
    entries.push_back(join(parts, "."));
  }
  return join(entries, ",");
}

}  // namespace route_router::migration
