// jsonb to Value and back; declared in datum.h.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
// PostgreSQL's headers come last.
#include "pg/datum.h"
#include "pg/guard.h"

namespace route_router::pg {
namespace {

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

}  // namespace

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
      values += token == WJB_BEGIN_ARRAY ? json.val.array.nElems : json.val.object.nPairs;
      if (values > kMaxValues) {
        throw Error(ErrorKind::kLimit, fmt::format("JSON has more than {} values", kMaxValues));
      }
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

}  // namespace route_router::pg
