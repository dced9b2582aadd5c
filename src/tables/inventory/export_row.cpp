#include "tables/inventory/export_row.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/keys.h"
#include "base/sqltext/quoting.h"
#include "base/sqltext/tokenizer.h"
#include "base/text.h"
#include "tables/inventory/column_default.h"
#include "tables/inventory/ddl_types.h"
#include "tables/inventory/list_layout.h"

namespace route_router::inventory {
namespace {

std::optional<std::size_t> place_of(const Row& header, Phrases headings) {
  return find_column(header, {headings.begin(), headings.size()});
}

// Empty for a NULL, however the client prints it.
std::string_view value_at(const Row& row, std::optional<std::size_t> place) {
  if (!place || *place >= row.cells.size()) return {};
  const std::string_view cell = row.cells[*place];
  return cell == "NULL" || cell == "\\N" || cell == "(null)" ? std::string_view() : cell;
}

Error bad_cell(const Row& row, std::string_view heading) {
  return inventory_error(row.line, std::string(heading) + " is missing or has a wrong value",
                         "Export the rows again, as CSV, and check that the export succeeds.");
}

// A spreadsheet may have made 3 into 3.0.
std::optional<int> number_at(const Row& row, std::optional<std::size_t> place,
                             std::string_view heading) {
  std::string_view text = value_at(row, place);
  if (text.empty()) return std::nullopt;
  if (text.ends_with(".0")) text.remove_suffix(2);
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) throw bad_cell(row, heading);
  return number;
}

bool yes_at(const Row& row, std::size_t place, std::string_view heading) {
  const std::string text = ascii_lower(value_at(row, place));
  if (text == "yes" || text == "true" || text == "t" || text == "y" || text == "1") return true;
  if (text == "no" || text == "false" || text == "f" || text == "n" || text == "0") return false;
  throw bad_cell(row, heading);
}

bool only_postgres_says(std::string_view data_type) {
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"integer", "boolean", "numeric", "real", "double precision", "character",
       "character varying", "bytea", "jsonb", "ARRAY", "USER-DEFINED"});
  return is_one_of(data_type, kTypes) || data_type.ends_with(" time zone");
}

}  // namespace

bool is_export_header(const Row& header) {
  return place_of(header, {"columnname"}) &&
         place_of(header, {"columntype", "datatype", "udtname"});
}

ExportRowReader::ExportRowReader(const Row& header, const std::vector<Row>& first_rows)
    : name_(place_of(header, {"columnname"})),
      position_(place_of(header, {"ordinalposition"})),
      nullable_(place_of(header, {"isnullable"})),
      default_(place_of(header, {"columndefault"})),
      key_(place_of(header, {"columnkey"})),
      key_position_(place_of(header, {"keyposition"})),
      extra_(place_of(header, {"extra"})),
      identity_(place_of(header, {"isidentity"})),
      full_type_(place_of(header, {"columntype"})),
      data_type_(place_of(header, {"datatype"})),
      udt_name_(place_of(header, {"udtname"})),
      length_(place_of(header, {"charactermaximumlength"})),
      precision_(place_of(header, {"numericprecision"})),
      scale_(place_of(header, {"numericscale"})),
      time_precision_(place_of(header, {"datetimeprecision"})),
      interval_(place_of(header, {"intervaltype"})),
      unique_position_(place_of(header, {"uniqueposition"})),
      root_sequence_(place_of(header, {"rootsequence"})),
      persistence_(place_of(header, {"relpersistence"})),
      replica_identity_(place_of(header, {"relreplident"})) {
  const Place schema = place_of(header, {"tableschema"});
  const auto is_postgres_row = [&](const Row& row) {
    return only_postgres_says(value_at(row, data_type_)) ||
           only_postgres_says(value_at(row, full_type_)) ||
           (!full_type_ && !extra_ && value_at(row, schema) == "public");
  };
  if (udt_name_ || identity_ || std::ranges::any_of(first_rows, is_postgres_row)) {
    dialect_ = schema::Dialect::kPostgres;
  }
}

std::vector<std::string> ExportRowReader::caveats() const {
  std::vector<std::string> caveats;
  const auto lacks = [&](bool is_there, const std::string& what, const char* consequence) {
    if (!is_there)
      caveats.push_back(fmt::format("The export has no {}, so {}.", what, consequence));
  };
  const bool mysql = dialect_ == schema::Dialect::kMySql;
  lacks(position_.has_value(), "ordinal_position", "columns are in the order of its rows");
  lacks(nullable_.has_value(), "is_nullable", "only a key's columns count as NOT NULL");
  lacks(tells_keys(), mysql ? "column_key" : "key_position", "the tables' keys are not known");
  lacks(mysql ? extra_.has_value() : default_ && identity_,
        mysql ? "extra" : "column_default or is_identity",
        "generated values, and the keys that collide by them, may be missed");
  lacks(full_type_ || (!mysql && udt_name_ && length_ && precision_ && scale_),
        mysql ? "column_type" : "udt_name, length, precision or scale", "types are not exact");
  lacks(mysql || !tells_keys() || unique_position_, "unique_position",
        "a table without a primary key counts as having no unique index either");
  lacks(mysql || (persistence_ && replica_identity_), "relpersistence or relreplident",
        "it does not show whether the tables' changes can be captured");
  return caveats;
}

// The type as DDL would have it, put together from its parts if need be.
std::string ExportRowReader::written_type(const Row& row) const {
  if (full_type_) return std::string(value_at(row, full_type_));
  std::string type(value_at(row, data_type_));
  const std::string_view udt = value_at(row, udt_name_);
  const auto name = [](std::string_view text) {
    return sqltext::quote_name(text, sqltext::Syntax::kPostgres);
  };
  if (type == "ARRAY" || (!data_type_ && udt.starts_with('_'))) {
    if (udt == "_bpchar") return "bpchar[]";
    return name(udt.size() > 1 ? udt.substr(1) : "text") + "[]";
  }
  if (type == "USER-DEFINED") return "unknown." + name(udt.empty() ? type : udt);
  if (!data_type_) type = udt;

  const bool mysql = dialect_ == schema::Dialect::kMySql;
  std::optional<int> size;
  std::optional<int> scale;
  std::size_t size_at = type.size();
  if (type == "numeric" || type == "decimal") {
    size = number_at(row, precision_, "numeric_precision");
    scale = number_at(row, scale_, "numeric_scale");
  } else if (contains(type, "char") || contains(type, "binary") || contains(type, "bit")) {
    size = number_at(row, mysql && type == "bit" ? precision_ : length_, "the length");
    if (type == "character" && !size) return "bpchar";
  } else if (contains(type, "time") || type == "interval") {
    size = number_at(row, time_precision_, "datetime_precision");
    size_at = std::min(type.find(' '), type.size());
    if (const auto fields = value_at(row, interval_); !fields.empty()) {
      return fmt::format("{} {}", type, fields);
    }
    // PostgreSQL gives 6 where no precision was written.
    if (size == 6 && !mysql) return type;
  }
  if (!size || contains(type, "(")) return type;
  return type.insert(size_at,
                     fmt::format("({}{})", *size, scale ? "," + std::to_string(*scale) : ""));
}

const std::string& ExportRowReader::spelled_type(const Row& row) {
  constexpr std::size_t kMostRemembered = 10000;
  if (spellings_.size() > kMostRemembered) spellings_.clear();
  const auto [entry, is_new] = spellings_.try_emplace(written_type(row));
  if (!is_new) return entry->second;
  const sqltext::Syntax syntax =
      dialect_ == schema::Dialect::kMySql ? sqltext::Syntax::kMySql : sqltext::Syntax::kPostgres;
  const std::vector<sqltext::Token> tokens = sqltext::tokenize(entry->first, syntax);
  Cursor cursor(tokens, syntax, row.line);
  try {
    return entry->second = read_type(cursor).spelling;
  } catch (const NotUnderstood&) {
    throw bad_cell(row, "the column's type");
  }
}

ExportedColumn ExportRowReader::read(const Row& row, const Session& names) {
  const auto is_control = [](unsigned char c) { return c < ' '; };
  if (!name_ || *name_ >= row.cells.size() || row.cells[*name_].empty() ||
      std::ranges::any_of(row.cells[*name_], is_control)) {
    throw bad_cell(row, "column_name");
  }
  ExportedColumn read = {{row.cells[*name_], spelled_type(row)}};
  read.position = number_at(row, position_, "ordinal_position");
  if (position_ && !read.position) throw bad_cell(row, "ordinal_position");

  const std::string key = ascii_upper(value_at(row, key_));
  if (!key.empty() && key != "PRI" && key != "UNI" && key != "MUL")
    throw bad_cell(row, "column_key");
  read.unique_position = key == "UNI" ? 0 : number_at(row, unique_position_, "unique_position");
  if (key_position_) {
    read.key_position = number_at(row, key_position_, "key_position");
  } else if (key == "PRI") {
    read.key_position = 0;
  }
  read.column.nullable = nullable_ ? yes_at(row, *nullable_, "is_nullable") : !read.key_position;
  read.column.generated = contains(ascii_lower(value_at(row, extra_)), "auto_increment") ||
                          (identity_ && yes_at(row, *identity_, "is_identity"));
  set_listed_default(read.column, value_at(row, default_), value_at(row, extra_), names);
  if (const std::string_view sequence = value_at(row, root_sequence_); !sequence.empty()) {
    try {
      read.column.sequence = sequence_id(sequence, names);
    } catch (const NotUnderstood&) {
      throw bad_cell(row, "root_sequence");
    }
  }
  if (const std::string_view persistence = value_at(row, persistence_); !persistence.empty()) {
    read.logging.is_logged = persistence == "p";
  }
  read.logging.replica_identity = schema::replica_identity_of(value_at(row, replica_identity_));
  return read;
}

}  // namespace route_router::inventory
