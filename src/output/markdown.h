// The building blocks of GitHub-flavoured Markdown and of Mermaid, in which users' text must stay
// text. Characters that do not show, or that move the text around them, are spelled as in Java:
// \u000A.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/job.h"
#include "output/wording.h"
#include "tables/inventory/family.h"

namespace route_router::output {

// A code span, cut after 200 characters.
std::string code_span(std::string_view name);

// A message for the inside of a line, cut after 1,000 characters. What it has in double quotes
// becomes a code span, and so does any other word that could be taken for markup, a link or a
// mention.
std::string prose(std::string_view message);

// A fenced block without its last line end. Tabs and line feeds are kept, and nothing is cut.
std::string code_block(std::string_view text, std::string_view language);

// The same with every character as it is, for commands that are to be run.
std::string exact_code_block(std::string_view text, std::string_view language);
// Apart from tabs and line feeds.
bool has_hidden_characters(std::string_view text);

// What goes between the double quotes of a node's label, cut after 60 characters.
std::string mermaid_label(std::string_view name);

// The blocks take Markdown, so users' text must pass through one of the functions above. An empty
// piece is left out, and so is a block that has none.

using Rows = std::vector<Pieces>;

std::string section(const std::string& heading, Pieces blocks);
std::string bullets(Pieces items);
// "**`label`:** `content`".
std::string labelled(std::string_view label, const std::string& content);
// A colon after a heading aligns its column to the right.
std::string table(std::initializer_list<std::string_view> headings, const Rows& rows);

// A message with a full stop, and a capital unless it starts with a key or a name.
std::string sentence(std::string_view message);
// "`t_N` (3 tables), `u`, 5 other tables".
std::string families(std::span<const inventory::Family> families, std::string_view noun);
// The same for the `most` largest families among these ids.
template <typename Ids>
std::string families_of(const Ids& ids, std::size_t most, std::string_view noun) {
  inventory::FamilyTally tally;
  for (const std::string_view id : ids) tally.add(id);
  return families(tally.largest(most), noun);
}
// "3.5 to 3.6", or "3.6" if the job keeps its version.
std::string versions_of(const audit::Job& job);

}  // namespace route_router::output
