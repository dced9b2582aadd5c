// From a type as MySQL or PostgreSQL spells it to the one that Flink CDC's source gives the column.
// Each source's own list of types is in its file.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "flink/connectors/connector.h"
#include "flink/schema/definition.h"
#include "flink/schema/type.h"
#include "flink/version.h"

namespace route_router::schema {

// The version, and the source's options.
struct TypeOptions {
  // `source` must outlive this.
  explicit TypeOptions(const Version& version, const connectors::Connector* source = nullptr)
      : release(version.release), source(source) {}

  // Whether the source has that value, in any letter case, for the option.
  bool has(std::string_view key, std::string_view value) const;

  Release release;
  const connectors::Connector* source;
};

// Unknown where the source has no type for it. A PostgreSQL type that is not built in is taken for
// an enum, since definitions give a domain's base type.
Type flink_type(std::string_view spelled, Dialect dialect, const TypeOptions& options);

// A type's text, taken apart: `TIMESTAMP(3) WITH TIME ZONE` has the name "timestamp with time
// zone" and one number.
struct TypeText {
  explicit TypeText(std::string_view text);

  int number(std::size_t index, int otherwise) const {
    return index < numbers.size() ? numbers[index] : otherwise;
  }

  // `names` are separated by commas.
  bool is(std::string_view names) const { return is_listed(name, names, ','); }

  std::string name;
  std::vector<int> numbers;
  bool is_unsigned = false;
};

struct TypeRow {
  std::string_view names;
  Root root;
  int usual_size = -1;  // where the text gives none; -1 if the text's number does not count
};

// Unknown if no row has the name.
Type look_up_type(const TypeText& text, std::span<const TypeRow> rows);
Type nested_type(std::string printed);
bool is_valid_decimal(const Type& type);

}  // namespace route_router::schema
