#include "output/markdown_blocks.h"

#include <utility>

#include "base/text.h"
#include "output/markdown_text.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

std::string after(const std::string& start, const std::string& content) {
  return content.empty() ? "" : start + content;
}

}  // namespace

std::string joined(std::string_view separator, Pieces pieces) {
  std::erase(pieces, "");
  return join(pieces, separator);
}

std::string section(const std::string& heading, Pieces blocks) {
  return after(heading + "\n\n", joined("\n\n", std::move(blocks)));
}

std::string bullets(Pieces items) { return after("- ", joined("\n- ", std::move(items))); }

std::string labelled(std::string_view label, const std::string& content) {
  return after(fmt::format("**{}:** ", label), content);
}

std::string table(std::initializer_list<std::string_view> headings, const Rows& rows) {
  if (rows.empty()) return "";
  std::string text = "|";
  std::string rule = "\n|";
  for (std::string_view heading : headings) {
    text.append(" ").append(heading.substr(0, heading.find(':'))).append(" |");
    rule += heading.ends_with(':') ? "---:|" : "---|";
  }
  text += rule;
  for (const Pieces& row : rows) {
    text += "\n|";
    for (const std::string& cell : row)
      text.append(" ").append(replace_all(cell, "|", "\\|")).append(" |");
  }
  return text;
}

std::string sentence(std::string_view message) {
  std::string text(message);
  const std::size_t word = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz");
  if (word != std::string::npos && text[word] == ' ') text[0] = ascii_upper(text[0]);
  return prose(text) + ".";
}

std::string families(std::span<const inventory::Family> families, std::string_view noun) {
  Pieces items;
  for (const auto& [name, members] : families) {
    items.push_back(!name ? amount(members, "other " + std::string(noun))
                    : members == 1
                        ? code_span(*name)
                        : fmt::format("{} ({})", code_span(*name), amount(members, noun)));
  }
  return join(items, ", ");
}

std::string rule_list(const audit::RuleNumbers& rules, const pipeline::Document& document) {
  Pieces items;
  for (const std::optional<std::uint32_t>& rule : rules) {
    if (!rule) continue;
    const std::optional<int> line = document.rules[*rule].line;
    items.push_back(std::to_string(*rule + 1) + (line ? fmt::format(" (line {})", *line) : ""));
  }
  if (rules.contains(std::nullopt)) items.emplace_back("none");
  return first_few(std::move(items));
}

}  // namespace route_router::output
