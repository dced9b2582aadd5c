// Table lists, and the files that route-audit sends. Those come as bytes, so that a BOM or a
// comment need not exist in the database's encoding.
#include <algorithm>
#include <string>
#include <vector>

#include "inventory/list_reader.h"
#include "pipeline/yaml_reader.h"
// PostgreSQL's headers come last.
#include "pg/call.h"

namespace route_router::pg {
namespace {

// PostgreSQL's own message would quote the bytes, which may be of a password.
std::string_view utf8_file(Datum datum, const char* hint) {
  const std::string_view bytes = payload_of(datum);
  const std::string_view valid = bytes.substr(
      0, pg_encoding_verifymbstr(PG_UTF8, bytes.data(), static_cast<int>(bytes.size())));
  if (valid.size() == bytes.size()) return bytes;
  const auto line = std::count(valid.begin(), valid.end(), '\n') + 1;
  throw Error(ErrorKind::kInvalidValue, "line " + std::to_string(line) + " is not UTF-8 text",
              hint);
}

Datum inventory_datum(std::string_view text) {
  const std::vector<std::string> ids = inventory::read_table_list(text);
  return text_array_datum(std::vector<std::string_view>(ids.begin(), ids.end()));
}

}  // namespace

SQL_FUNCTION(route_inventory) { return inventory_datum(call.text(0)); }

SQL_FUNCTION(route_inventory_file) {
  return inventory_datum(
      utf8_file(call.datum(0), "Save the file as UTF-8; in a spreadsheet, as \"CSV UTF-8\"."));
}

SQL_FUNCTION(route_pipeline_file) {
  check_document_size(call.datum(0), "YAML is");
  const std::string_view yaml = utf8_file(call.datum(0), "Save the file as UTF-8.");
  return json_datum(pipeline::read_yaml(yaml, read_json(call.datum(1))));
}

}  // namespace route_router::pg
