// A list of tables, as people export one, to table ids. docs/inputs.md has the forms.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "flink/schema/definition.h"
#include "tables/inventory/list_layout.h"

namespace route_router::inventory {

// The ids in the file's order, repeats included. A name that holds a dot comes in double quotes,
// as in db."a.b". Throws Error, naming the line, where the text is ambiguous.
std::vector<std::string> read_table_list(std::string_view text);

struct TableList {
  std::vector<std::string> ids;
  std::vector<schema::Kind> kinds;  // in step with `ids`, or empty if the list does not tell
};
TableList read_list_with_kinds(std::string_view text, std::string_view default_database);

// What one row says of its table. The id is empty for a row that only continues the text of
// another.
std::string id_in_row(const InventoryLayout& layout, const Row& row, bool aligned);
schema::Kind kind_in_row(const InventoryLayout& layout, const Row& row);

// Throws Error if the text is a pipeline, given in place of tables.
void refuse_pipeline(std::string_view text);

// An id as SQL spells it, `db`.`t` or db."T", to the id itself.
std::string unquote_id(std::string_view text);

}  // namespace route_router::inventory
