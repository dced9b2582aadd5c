#include <algorithm>
#include <cstring>
#include <map>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/schema/definition.h"
// PostgreSQL's headers come last.
#include "pg/datum.h"
#include "pg/errors.h"

extern "C" {
#include <catalog/namespace.h>
}

namespace route_router::pg {
namespace {

bool same_in_utf8(std::string_view text) {
  return GetDatabaseEncoding() == PG_UTF8 || is_ascii(text);
}

std::string_view convert(char* (*conversion)(const char*, int, int), std::string_view text) {
  const char* result =
      pg_call([&] { return conversion(text.data(), static_cast<int>(text.size()), PG_UTF8); });
  return result == text.data() ? text : result;
}

// Whether the database's encoding has this one character.
bool converts(Oid conversion, std::string_view character) {
  unsigned char in[MAX_MULTIBYTE_CHAR_LEN];
  unsigned char out[MAX_MULTIBYTE_CHAR_LEN * MAX_CONVERSION_GROWTH + 1];
  const int size = static_cast<int>(character.copy(reinterpret_cast<char*>(in), sizeof in));
  return OidIsValid(conversion) &&
         size == pg_call([&] {
           return pg_do_encoding_conversion_buf(conversion, PG_UTF8, GetDatabaseEncoding(), in,
                                                size, out, sizeof out, true);
         });
}

// Without the cost of pg_call, since this runs for every row.
char* allocate_varlena(std::size_t size) {
  if (!AllocSizeIsValid(size)) throw Error(ErrorKind::kLimit, "result is larger than 1 GB");
  auto* bytes = static_cast<char*>(palloc_extended(size, MCXT_ALLOC_NO_OOM));
  if (bytes == nullptr) throw std::bad_alloc();
  SET_VARSIZE(bytes, size);
  return bytes;
}

Datum build_array(std::span<const std::string_view> texts) {
  std::size_t size = 0;
  bool has_nulls = false;
  for (std::string_view text : texts) {
    has_nulls |= text.data() == nullptr;
    size += text.data() == nullptr ? 0 : INTALIGN(VARHDRSZ + text.size());
  }
  std::size_t header =
      has_nulls ? ARR_OVERHEAD_WITHNULLS(1, texts.size()) : ARR_OVERHEAD_NONULLS(1);
  char* bytes = allocate_varlena(header + size);
  auto* array = reinterpret_cast<ArrayType*>(bytes);
  array->ndim = 1;
  array->dataoffset = has_nulls ? static_cast<int32>(header) : 0;
  array->elemtype = TEXTOID;
  ARR_DIMS(array)[0] = static_cast<int>(texts.size());
  ARR_LBOUND(array)[0] = 1;
  char* bitmap = reinterpret_cast<char*>(ARR_LBOUND(array) + 1);
  if (has_nulls) std::fill(bitmap, bytes + header, 0);
  char* next = bytes + header;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (texts[i].data() == nullptr) continue;
    if (has_nulls) bitmap[i / 8] = static_cast<char>(bitmap[i / 8] | 1 << (i % 8));
    char* end = next + INTALIGN(VARHDRSZ + texts[i].size());
    std::memset(end - sizeof(int32), 0, sizeof(int32));  // the padding
    SET_VARSIZE(next, VARHDRSZ + texts[i].size());
    std::memcpy(next + VARHDRSZ, texts[i].data(), texts[i].size());
    next = end;
  }
  return PointerGetDatum(array);
}

// A rule has at most five values. This bounds the memory that a document of tiny ones can take.
constexpr std::size_t kMaxValues = 10 * kMaxRules;

std::string read_string(const JsonbValue& json) {
  return std::string(to_utf8({json.val.string.val, static_cast<std::size_t>(json.val.string.len)}));
}

// A few bytes of jsonb, such as 3e130000, print as thousands of zeros. This spells the same number
// with an exponent where that is much shorter.
std::string without_zero_runs(std::string_view printed) {
  constexpr std::size_t kLongRun = 64;
  const std::size_t first = printed.find_first_not_of("-0.");
  if (first == std::string_view::npos)
    return std::string(printed.size() > kLongRun ? "0" : printed);
  const std::size_t end = printed.find_last_not_of("0.") + 1;
  if (printed.size() - (end - first) <= kLongRun) return std::string(printed);
  const auto point = static_cast<std::ptrdiff_t>(std::min(printed.find('.'), printed.size()));
  const std::ptrdiff_t exponent = point - static_cast<std::ptrdiff_t>(end);
  return fmt::format("{}{}e{}", printed.front() == '-' ? "-" : "",
                     replace_all(printed.substr(first, end - first), ".", ""),
                     exponent < 0 ? exponent + 1 : exponent);
}

Value read_scalar(const JsonbValue& json) {
  if (json.type == jbvString) return Value::string(read_string(json));
  if (json.type == jbvBool) return Value::boolean(json.val.boolean);
  if (json.type != jbvNumeric) return {};
  char* digits = pg_call([&] {
    return DatumGetCString(DirectFunctionCall1(numeric_out, NumericGetDatum(json.val.numeric)));
  });
  Value number = {Value::Type::kNumber, without_zero_runs(digits), {}, {}};
  pg_call([digits] { pfree(digits); });
  return number;
}

class JsonWriter {
 public:
  Datum write(const Value& value) {
    JsonbValue lone;
    if (value.is_array() || value.is_object()) {
      push(WJB_ELEM, value);
    } else {
      lone = scalar(value);
      last_ = &lone;
    }
    return PointerGetDatum(pg_call([this] { return JsonbValueToJsonb(last_); }));
  }

 private:
  static JsonbValue string(std::string_view text) {
    text = from_utf8(text);
    JsonbValue json{};
    json.type = jbvString;
    json.val.string.val = const_cast<char*>(text.data());
    json.val.string.len = static_cast<int>(text.size());
    return json;
  }

  static JsonbValue scalar(const Value& value) {
    if (value.type == Value::Type::kString) return string(value.text);
    JsonbValue json{};
    json.type = value.is_null()                       ? jbvNull
                : value.type == Value::Type::kBoolean ? jbvBool
                                                      : jbvNumeric;
    if (json.type == jbvBool) json.val.boolean = value.text == "true";
    if (json.type != jbvNumeric) return json;
    json.val.numeric = pg_call([&] {
      return DatumGetNumeric(DirectFunctionCall3(numeric_in, CStringGetDatum(value.text.c_str()),
                                                 ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1)));
    });
    return json;
  }

  void token(JsonbIteratorToken kind, JsonbValue* json = nullptr) {
    poll_interrupt();
    last_ = pg_call([&] { return pushJsonbValue(&state_, kind, json); });
  }

  void push(JsonbIteratorToken role, const Value& value) {
    if (!value.is_array() && !value.is_object()) {
      JsonbValue json = scalar(value);
      return token(role, &json);
    }
    token(value.is_array() ? WJB_BEGIN_ARRAY : WJB_BEGIN_OBJECT);
    for (std::size_t i = 0; i < value.items.size(); ++i) {
      if (value.is_object()) {
        JsonbValue key = string(value.keys[i]);
        token(WJB_KEY, &key);
      }
      push(value.is_array() ? WJB_ELEM : WJB_VALUE, value.items[i]);
    }
    token(value.is_array() ? WJB_END_ARRAY : WJB_END_OBJECT);
  }

  JsonbParseState* state_ = nullptr;
  JsonbValue* last_ = nullptr;
};

// A NULL element is 0.
std::span<const Datum> elements_of(Datum array, Oid type) {
  Datum* elements = nullptr;
  bool* nulls = nullptr;
  int count = 0;
  pg_call([&] {
    deconstruct_array(DatumGetArrayTypeP(array), type, -1, false, TYPALIGN_INT, &elements, &nulls,
                      &count);
  });
  return {elements, elements + count};
}

// What PostgreSQL allocates while this lives goes into a context of its own, and is freed with it.
class ScratchMemory {
 public:
  ScratchMemory()
      : scratch_(pg_call([] {
          return AllocSetContextCreate(CurrentMemoryContext, "route_router definitions",
                                       ALLOCSET_DEFAULT_SIZES);
        })),
        outer_(MemoryContextSwitchTo(scratch_)) {}
  ScratchMemory(const ScratchMemory&) = delete;
  ScratchMemory& operator=(const ScratchMemory&) = delete;
  ~ScratchMemory() {
    MemoryContextSwitchTo(outer_);
    MemoryContextDelete(scratch_);
  }

  void free_all() { MemoryContextReset(scratch_); }

 private:
  MemoryContext scratch_;
  MemoryContext outer_;
};

}  // namespace

std::string_view payload_of(Datum datum) {
  auto* value = reinterpret_cast<varlena*>(DatumGetPointer(datum));
  if (VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)) [[unlikely]] {
    value = pg_call([value] { return pg_detoast_datum_packed(value); });
  }
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

std::string_view to_utf8(std::string_view server_text) {
  return same_in_utf8(server_text) ? server_text : convert(pg_server_to_any, server_text);
}

std::string_view from_utf8(std::string_view utf8) {
  return same_in_utf8(utf8) ? utf8 : convert(pg_any_to_server, utf8);
}

std::string encodable(std::string_view utf8) {
  const int encoding = GetDatabaseEncoding();
  if (same_in_utf8(utf8) || encoding == PG_SQL_ASCII) return std::string(utf8);
  const Oid conversion =
      pg_call([encoding] { return FindDefaultConversionProc(PG_UTF8, encoding); });
  std::string result;
  std::map<char32_t, bool> is_held;
  for (std::size_t at = 0; at < utf8.size();) {
    poll_interrupt();
    const std::size_t start = at;
    const char32_t c = next_char(utf8, at);
    const std::string_view bytes = utf8.substr(start, at - start);
    if (c >= 0x80 && !is_held.contains(c)) is_held[c] = converts(conversion, bytes);
    result +=
        c < 0x80 || is_held[c] ? std::string(bytes) : fmt::format("\\x{{{:X}}}", std::uint32_t{c});
  }
  return result;
}

Value encodable(const Value& value) {
  Value result = {value.type, encodable(value.text), {}, {}};
  for (const std::string& key : value.keys) result.keys.push_back(encodable(key));
  for (const Value& item : value.items) result.items.push_back(encodable(item));
  return result;
}

std::vector<std::string_view> read_text_array(Datum datum) {
  const std::span<const Datum> elements = elements_of(datum, TEXTOID);
  std::vector<std::string_view> texts(elements.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    poll_interrupt();
    if (elements[i] != 0) texts[i] = read_text(elements[i]);
  }
  return texts;
}

Datum text_datum(std::string_view text) {
  return same_in_utf8(text) ? exact_text_datum(text) : exact_text_datum(encodable(text));
}

Datum exact_text_datum(std::string_view text) {
  text = from_utf8(text);
  char* bytes = allocate_varlena(VARHDRSZ + text.size());
  text.copy(bytes + VARHDRSZ, text.size());
  return PointerGetDatum(bytes);
}

Datum text_array_datum(std::span<const std::string_view> texts) {
  if (texts.empty()) return PointerGetDatum(pg_call([] { return construct_empty_array(TEXTOID); }));
  if (std::all_of(texts.begin(), texts.end(), same_in_utf8)) return build_array(texts);
  std::vector<std::string_view> converted(texts.size());
  std::transform(texts.begin(), texts.end(), converted.begin(), from_utf8);
  return build_array(converted);
}

void check_document_size(Datum datum, const char* what) {
  if (pg_call([datum] { return toast_raw_datum_size(datum); }) - VARHDRSZ > kMaxDocumentBytes) {
    throw Error(ErrorKind::kLimit,
                fmt::format("{} larger than {} MB", what, kMaxDocumentBytes >> 20));
  }
}

Value read_json(Datum datum) {
  check_document_size(datum, "JSON argument is");
  Jsonb* jsonb = pg_call([datum] { return DatumGetJsonbP(datum); });
  JsonbIterator* iterator = pg_call([jsonb] { return JsonbIteratorInit(&jsonb->root); });
  std::vector<Value> open(1);  // the first collects the result
  for (std::size_t values = 0; open.front().items.empty();) {
    poll_interrupt();
    JsonbValue json;
    JsonbIteratorToken token = pg_call([&] { return JsonbIteratorNext(&iterator, &json, false); });
    if (token == WJB_KEY) {
      open.back().keys.push_back(read_string(json));
    } else if (token == WJB_BEGIN_ARRAY || token == WJB_BEGIN_OBJECT) {
      if (open.size() > kMaxDocumentDepth) {
        throw Error(ErrorKind::kLimit,
                    fmt::format("JSON is nested more than {} deep", kMaxDocumentDepth));
      }
      open.push_back(token == WJB_BEGIN_ARRAY ? Value::array() : Value::object());
      const int size = token == WJB_BEGIN_ARRAY ? json.val.array.nElems : json.val.object.nPairs;
      values += size;
      if (values > kMaxValues) {
        throw Error(ErrorKind::kLimit, fmt::format("JSON has more than {} values", kMaxValues));
      }
      open.back().items.reserve(size);
      if (token == WJB_BEGIN_OBJECT) open.back().keys.reserve(size);
    } else if (token == WJB_END_ARRAY || token == WJB_END_OBJECT) {
      Value closed = std::move(open.back());
      open.pop_back();
      open.back().items.push_back(std::move(closed));
    } else {
      open.back().items.push_back(read_scalar(json));
    }
  }
  Value& result = open.front().items.front();
  return std::move(JB_ROOT_IS_SCALAR(jsonb) ? result.items.front() : result);
}

Datum json_datum(const Value& value) { return JsonWriter().write(value); }

inventory::Inventory read_tables(Datum array) {
  const ScratchMemory memory;
  return inventory::Inventory(read_text_array(array));
}

inventory::Inventory read_definitions(Datum array) {
  const std::span<const Datum> elements = elements_of(array, JSONBOID);
  inventory::InventoryBuilder builder;
  ScratchMemory memory;
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (elements[i] == 0) continue;
    try {
      builder.add(schema::read_definition(read_json(elements[i])));
    } catch (Error& error) {
      error.message.insert(0, fmt::format("element {} of the definitions: ", i + 1));
      throw;
    }
    memory.free_all();
  }
  return std::move(builder).finish();
}

}  // namespace route_router::pg
