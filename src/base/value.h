// A JSON value: what the core reads and writes where SQL has jsonb, and its text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace route_router {

struct Value {
  enum class Type { kNull, kBoolean, kNumber, kString, kArray, kObject };

  static Value string(std::string text) { return {Type::kString, std::move(text), {}, {}}; }
  static Value number(std::int64_t n) { return {Type::kNumber, std::to_string(n), {}, {}}; }
  static Value boolean(bool b) { return {Type::kBoolean, b ? "true" : "false", {}, {}}; }
  static Value array() { return {Type::kArray, {}, {}, {}}; }
  static Value array_of(Value item) {
    Value list = array();
    list.items.push_back(std::move(item));
    return list;
  }
  static Value object() { return {Type::kObject, {}, {}, {}}; }

  // From text, a bool, a number, or an optional or a range of those.
  template <typename T>
  static Value of(const T& from) {
    if constexpr (std::is_same_v<T, Value>) {
      return from;
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      return string(std::string(from));
    } else if constexpr (std::is_same_v<T, bool>) {
      return boolean(from);
    } else if constexpr (std::is_integral_v<T>) {
      return number(static_cast<std::int64_t>(from));
    } else if constexpr (requires { from.has_value(); }) {
      return from ? of(*from) : Value();
    } else {
      Value list = array();
      for (const auto& item : from) list.items.push_back(of(item));
      return list;
    }
  }

  bool operator==(const Value&) const = default;

  bool is_null() const { return type == Type::kNull; }
  bool is_array() const { return type == Type::kArray; }
  bool is_object() const { return type == Type::kObject; }
  bool is_scalar() const { return !is_null() && !is_array() && !is_object(); }

  // The last member of that name; nullptr if there is none or it is null.
  const Value* find(std::string_view key) const {
    for (std::size_t i = keys.size(); i-- > 0;) {
      if (keys[i] == key) return items[i].is_null() ? nullptr : &items[i];
    }
    return nullptr;
  }

  Value& add(std::string_view key, Value value) {
    keys.emplace_back(key);
    items.push_back(std::move(value));
    return *this;
  }

  Type type = Type::kNull;
  std::string text;               // a scalar's spelling
  std::vector<std::string> keys;  // an object's member names, in step with `items`
  std::vector<Value> items;       // an array's elements, or an object's member values
};

// Throws Error, which never quotes the text, if it is no JSON or is nested past kMaxDocumentDepth.
Value parse_json(std::string_view text);

// On one line, with members in their order.
std::string to_json(const Value& value);

}  // namespace route_router
