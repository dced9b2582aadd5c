#include <stdexcept>

#include "base/interrupt.h"
// PostgreSQL's headers come last.
#include "pg/errors.h"
#include "pg/rows.h"

namespace route_router::pg {

Rows::Rows(FunctionCallInfo fcinfo)
    : result_(reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo)) {
  if (result_ == nullptr || !IsA(result_, ReturnSetInfo) || result_->expectedDesc == nullptr ||
      (result_->allowedModes & SFRM_Materialize) == 0) {
    throw std::logic_error("a set cannot be returned here");
  }
  pg_call([this] {
    MemoryContextSwitchTo(result_->econtext->ecxt_per_query_memory);
    result_->returnMode = SFRM_Materialize;
    result_->setDesc = CreateTupleDescCopy(result_->expectedDesc);
    result_->setResult = tuplestore_begin_heap(
        (result_->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
    MemoryContextSwitchTo(outer_);
    row_memory_ = AllocSetContextCreate(outer_, "route_router row", ALLOCSET_DEFAULT_SIZES);
  });
  for (int column = 0; column < result_->setDesc->natts; ++column) {
    const std::string_view name = NameStr(TupleDescAttr(result_->setDesc, column)->attname);
    is_findings_ = is_findings_ || name == "message";
  }
}

Rows::~Rows() {
  MemoryContextSwitchTo(outer_);
  MemoryContextDelete(row_memory_);
}

void Rows::begin_row(std::size_t width) {
  if (width != static_cast<std::size_t>(result_->setDesc->natts) || width > kMaxColumns) {
    throw std::logic_error("the library does not fit the extension's SQL");
  }
  poll_interrupt();
  column_ = 0;
  MemoryContextSwitchTo(row_memory_);
}

void Rows::end_row() {
  MemoryContextSwitchTo(outer_);
  pg_call([this] { tuplestore_putvalues(result_->setResult, result_->setDesc, values_, nulls_); });
  MemoryContextReset(row_memory_);
}

void Rows::put_datum(Datum datum, bool null) {
  values_[column_] = datum;
  nulls_[column_++] = null;
}

void Rows::put(const Value& json) {
  if (last_json_ != json) {
    const auto* built = static_cast<const char*>(
        DatumGetPointer(json_datum(is_findings_ ? encodable(json) : json)));
    last_jsonb_.assign(built, VARSIZE(built));
    last_json_ = json;
  }
  void* copy = pg_call([this] { return palloc(last_jsonb_.size()); });
  last_jsonb_.copy(static_cast<char*>(copy), last_jsonb_.size());
  put_datum(PointerGetDatum(copy));
}

void Rows::put_integer(std::int64_t number) {
  if (TupleDescAttr(result_->setDesc, column_)->atttypid == INT8OID) {
    return put_datum(pg_call([number] { return Int64GetDatum(number); }));
  }
  put_datum(Int32GetDatum(static_cast<int32>(number)));
}

}  // namespace route_router::pg
