#include "flink/pipeline/transform_functions.h"

#include <algorithm>
#include <span>
#include <string>

#include "base/text.h"
#include "flink/connectors/options.h"

namespace route_router::pipeline {
namespace {

struct AddedFunctions {
  Release since;
  std::string_view names;  // with a blank before and after each
};

// The first row also has the operators that are words, and the calls that Calcite may rewrite into
// others before Flink CDC sees them, such as MOD and NULLIF.
constexpr AddedFunctions kAddedFunctions[] = {
    {"3.1",
     " ABS AND BETWEEN CASE CEIL CEILING CHAR_LENGTH CHARACTER_LENGTH COALESCE CONCAT CURRENT_DATE "
     "CURRENT_TIME CURRENT_TIMESTAMP DATE_FORMAT FLOOR IF IN ITEM LIKE LOCALTIME LOCALTIMESTAMP "
     "LOWER MOD NOT NOW NULLIF OR REGEXP_REPLACE ROUND SUBSTR TIMESTAMP_DIFF TO_DATE TO_TIMESTAMP "
     "TRIM UPPER UUID "},
    {"3.2", " CAST "},
    {"3.2.1", " SUBSTRING "},
    {"3.3", " FROM_UNIXTIME TIMESTAMPADD TIMESTAMPDIFF UNIX_TIMESTAMP "},
    {"3.6", " DATE_ADD DATE_FORMAT_TZ PARSE_JSON TO_TIMESTAMP_LTZ TRY_PARSE_JSON "},
    {"3.7",
     " AI_COMPLETE AI_EMBED ARRAY ARRAY_CONTAINS ARRAY_POSITION BTRIM CARDINALITY CONCAT_WS "
     "DAYOFMONTH DAYOFWEEK DAYOFYEAR ELEMENT ENDSWITH EXTRACT FROM_BASE64 FROM_BASE64_BINARY HOUR "
     "IFNULL INSTR LEFT LOCATE LPAD LTRIM MAP MINUTE MONTH OVERLAY POSITION QUARTER REGEXP_COUNT "
     "REGEXP_EXTRACT REGEXP_EXTRACT_ALL REGEXP_INSTR REGEXP_SUBSTR REPEAT REPLACE RIGHT ROW RPAD "
     "RTRIM SECOND STARTSWITH TO_BASE64 TRY_CAST WEEK YEAR "},
};

constexpr std::string_view kCastTypes =
    " BIGINT BOOLEAN CHAR CHARACTER DEC DECIMAL DOUBLE FLOAT INT INTEGER NUMERIC SMALLINT STRING "
    "TIMESTAMP TINYINT VARCHAR ";

bool has_word(std::string_view words, std::string_view word) {
  return contains(words, fmt::format(" {} ", word));
}

bool is_vendors(const std::optional<connectors::Connector>& connector,
                std::span<const connectors::ConnectorOptions> known) {
  return connector && !connector->type.empty() &&
         std::ranges::count(known, connector->type, &connectors::ConnectorOptions::type) == 0;
}

}  // namespace

std::optional<Release> first_release_with(std::string_view call) {
  const bool is_operator = contains(call, " ") || call.find_first_of("+-*/%|<>=") == 0;
  for (const AddedFunctions& added : kAddedFunctions) {
    if (is_operator || has_word(added.names, call)) return added.since;
  }
  return std::nullopt;
}

bool is_cast_type(std::string_view type) {
  return has_word(kCastTypes, type.substr(0, type.find('(')));
}

bool shows_all_functions(const Document& document) {
  return (document.setting_keys || (document.source && document.sink)) &&
         !is_vendors(document.source, connectors::known_sources()) &&
         !is_vendors(document.sink, connectors::known_sinks());
}

}  // namespace route_router::pipeline
