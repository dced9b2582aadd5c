// Users' text in GitHub-flavoured Markdown and in Mermaid, where it must stay text. Characters that
// do not show, or that move the text around them, are spelled as in Java: \u000A.
#pragma once

#include <string>
#include <string_view>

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

}  // namespace route_router::output
