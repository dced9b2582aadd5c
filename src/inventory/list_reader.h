// A list of tables, as people export one, to table ids. docs/pipeline-files.md has the forms.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace route_router::inventory {

// The ids in the file's order, repeats included. A name that holds a dot comes in double quotes,
// as in db."a.b". Throws Error, naming the line, where the text is ambiguous.
std::vector<std::string> read_table_list(std::string_view text);

}  // namespace route_router::inventory
