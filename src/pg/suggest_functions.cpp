// The aggregate route_suggest.
//
// Its state is one buffer in the aggregate's memory context, and owns nothing else. So PostgreSQL
// can drop it at any time. Each row adds its table, a NUL, and then either a second NUL or a mark,
// its sink and a NUL. The final function only reads it, as a window needs.
#include <string_view>
#include <vector>

#include "audit/rewrite/suggest.h"
#include "base/interrupt.h"
// PostgreSQL's headers come last.
#include "pg/call.h"

namespace route_router::pg {
namespace {

constexpr char kSinkMark = '>';

void append_text(StringInfo rows, const text* value) {
  appendBinaryStringInfo(rows, VARDATA_ANY(value), static_cast<int>(VARSIZE_ANY_EXHDR(value)));
}

std::string_view take_text(std::string_view& rows) {
  const std::string_view text = rows.substr(0, rows.find('\0'));
  rows.remove_prefix(text.size() + 1);
  return text;
}

}  // namespace

// Nothing here throws or has a destructor, so it may call PostgreSQL directly.
extern "C" {
PG_FUNCTION_INFO_V1(route_suggest_add);
Datum route_suggest_add(PG_FUNCTION_ARGS) {
  MemoryContext context = nullptr;
  if (AggCheckCallContext(fcinfo, &context) == 0) {
    elog(ERROR, "_route_suggest_add was called outside an aggregate");
  }
  auto* rows = PG_ARGISNULL(0) ? nullptr : reinterpret_cast<StringInfo>(PG_GETARG_POINTER(0));
  if (rows == nullptr) {
    MemoryContext before = MemoryContextSwitchTo(context);
    rows = makeStringInfo();
    MemoryContextSwitchTo(before);
  }
  if (PG_ARGISNULL(1)) PG_RETURN_POINTER(rows);
  append_text(rows, PG_GETARG_TEXT_PP(1));
  appendStringInfoChar(rows, '\0');
  if (!PG_ARGISNULL(2)) {
    appendStringInfoChar(rows, kSinkMark);
    append_text(rows, PG_GETARG_TEXT_PP(2));
  }
  appendStringInfoChar(rows, '\0');
  PG_RETURN_POINTER(rows);
}
}

SQL_FUNCTION(route_suggest_final) {
  const auto* state = reinterpret_cast<StringInfo>(DatumGetPointer(call.datum(0)));
  std::vector<rewrite::Wish> wishes;
  for (std::string_view rows(state->data, state->len); !rows.empty();) {
    poll_interrupt();
    wishes.push_back({to_utf8(take_text(rows))});
    const std::string_view sink = take_text(rows);
    if (!sink.empty()) wishes.back().sink = to_utf8(sink.substr(sizeof kSinkMark));
  }
  return json_datum(rewrite::to_value(rewrite::suggest_rules(wishes)));
}

}  // namespace route_router::pg
