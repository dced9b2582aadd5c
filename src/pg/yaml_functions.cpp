// Pipeline files in and out, and their version.
#include "flink/pipeline/document.h"
#include "flink/pipeline/stated_version.h"
#include "flink/pipeline/yaml_reader.h"
#include "flink/pipeline/yaml_writer.h"
// PostgreSQL's headers come last.
#include "pg/call.h"

namespace route_router::pg {

SQL_FUNCTION(route_from_yaml) {
  check_document_size(call.datum(0), "YAML is");
  return json_datum(pipeline::read_yaml(call.text(0), read_json(call.datum(1))));
}

SQL_FUNCTION(route_on) {
  check_document_size(call.datum(0), "rules are");
  return json_datum(pipeline::with_version(read_json(call.datum(0)), call.text(1)));
}

SQL_FUNCTION(route_to_yaml) {
  return text_datum(pipeline::write_route_block(pipeline::read_document(read_json(call.datum(0)))));
}

}  // namespace route_router::pg
