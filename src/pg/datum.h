// Values across the border. The core's text is UTF-8, whatever the database's encoding. What these
// functions allocate lies in the current memory context.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "tables/inventory/inventory.h"
// PostgreSQL's headers come last.
#include "pg/postgres_api.h"

namespace route_router::pg {

// The bytes of a text or jsonb value, detoasted.
std::string_view payload_of(Datum datum);

std::string_view to_utf8(std::string_view server_text);
std::string_view from_utf8(std::string_view utf8);
// For text that people read, which may quote an example of our own making. A character that the
// database's encoding lacks becomes a Java escape, such as \x{4E00}.
std::string encodable(std::string_view utf8);
Value encodable(const Value& value);

inline std::string_view read_text(Datum datum) { return to_utf8(payload_of(datum)); }
// A NULL element has a null data().
std::vector<std::string_view> read_text_array(Datum datum);
// Throws Error past the limits on a document's size and depth.
Value read_json(Datum datum);

// Of encodable(text).
Datum text_datum(std::string_view text);
// Raises an error for a character that the database's encoding lacks, as do the next two.
Datum exact_text_datum(std::string_view text);
// An element with a null data() is NULL.
Datum text_array_datum(std::span<const std::string_view> texts);
Datum json_datum(const Value& value);

// Throws Error if the value, detoasted, is larger than a document may be.
void check_document_size(Datum datum, const char* what);

// A text[] of ids, and a jsonb[] of definitions.
inventory::Inventory read_tables(Datum array);

// NULL elements are left out. Throws Error, which names the element.
inventory::Inventory read_definitions(Datum array);

}  // namespace route_router::pg
