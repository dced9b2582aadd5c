// The building blocks of a Markdown report. Their arguments are Markdown already: users' text gets
// there only through markdown_text.h. An empty piece is left out, and so is a block that has none.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/destinations.h"
#include "flink/pipeline/document.h"
#include "tables/inventory/tally.h"

namespace route_router::output {

using Pieces = std::vector<std::string>;
using Rows = std::vector<Pieces>;

std::string joined(std::string_view separator, Pieces pieces);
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
// "1 (line 12), 4 (line 20), none".
std::string rule_list(const audit::RuleNumbers& rules, const pipeline::Document& document);

}  // namespace route_router::output
