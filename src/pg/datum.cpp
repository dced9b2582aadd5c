#include <algorithm>
#include <cstring>
#include <map>
#include <new>
#include <string>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
// PostgreSQL's headers come last.
#include "pg/datum.h"
#include "pg/guard.h"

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
    if (c < 0x80 || is_held[c]) {
      result += bytes;
      continue;
    }
    char escape[sizeof "\\x{FFFFFFFF}"];
    snprintf(escape, sizeof escape, "\\x{%X}", static_cast<unsigned>(c));
    result += escape;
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
  Datum* elements = nullptr;
  bool* nulls = nullptr;
  int count = 0;
  pg_call([&] {
    deconstruct_array(DatumGetArrayTypeP(datum), TEXTOID, -1, false, TYPALIGN_INT, &elements,
                      &nulls, &count);
  });
  std::vector<std::string_view> texts(count);
  for (int i = 0; i < count; ++i) {
    poll_interrupt();
    if (!nulls[i]) texts[i] = read_text(elements[i]);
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

}  // namespace route_router::pg
