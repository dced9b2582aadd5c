// Only this file includes nlohmann-json, which is slow to compile.
#include "base/value.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"

namespace route_router {
namespace {

using Json = nlohmann::json;

class ValueBuilder : public nlohmann::json_sax<Json> {
 public:
  Value take() { return std::move(open_.front().items.front()); }

  bool null() override { return put({}); }
  bool boolean(bool value) override { return put(Value::boolean(value)); }
  bool number_integer(number_integer_t value) override { return put(Value::number(value)); }
  bool number_unsigned(number_unsigned_t value) override { return number(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override {
    return number(text);
  }
  bool string(string_t& text) override { return put(Value::string(without_nul(text))); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Value::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Value::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    open_.back().keys.push_back(without_nul(name));
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    throw Error(ErrorKind::kInvalidValue, "invalid JSON at byte " + std::to_string(position));
  }

 private:
  static std::string without_nul(std::string& text) {
    if (text.find('\0') == std::string::npos) return std::move(text);
    throw Error(ErrorKind::kInvalidValue, "a JSON string holds a NUL character");
  }

  bool number(std::string text) { return put({Value::Type::kNumber, std::move(text), {}, {}}); }

  bool put(Value value) {
    poll_interrupt();
    open_.back().items.push_back(std::move(value));
    return true;
  }

  bool open(Value collection) {
    if (open_.size() > kMaxDocumentDepth) {
      throw Error(ErrorKind::kLimit,
                  fmt::format("JSON is nested more than {} deep", kMaxDocumentDepth));
    }
    open_.push_back(std::move(collection));
    return true;
  }

  bool close() {
    Value closed = std::move(open_.back());
    open_.pop_back();
    return put(std::move(closed));
  }

  std::vector<Value> open_ = std::vector<Value>(1);  // the first collects the result
};

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

void append_json(std::string& json, const Value& value) {
  poll_interrupt();
  if (value.is_null()) {
    json += "null";
  } else if (value.is_scalar()) {
    json += value.type == Value::Type::kString ? json_string(value.text) : value.text;
  } else {
    json += value.is_array() ? '[' : '{';
    for (std::size_t i = 0; i < value.items.size(); ++i) {
      if (i > 0) json += ',';
      if (value.is_object()) json.append(json_string(value.keys[i])) += ':';
      append_json(json, value.items[i]);
    }
    json += value.is_array() ? ']' : '}';
  }
}

}  // namespace

Value parse_json(std::string_view text) {
  ValueBuilder builder;
  Json::sax_parse(text, &builder);
  return builder.take();
}

std::string to_json(const Value& value) {
  std::string json;
  append_json(json, value);
  return json;
}

}  // namespace route_router
