// One JSON object whose arrays are written an element at a time, each on a line of its own.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "base/value.h"
#include "output/formats.h"

namespace route_router::output {

struct Member {
  template <typename Content>
  Member(const char* name, const Content& content) : name(name), value(Value::of(content)) {}

  const char* name;
  Value value;
};

inline Value object(std::initializer_list<Member> members) {
  Value result = Value::object();
  for (const Member& member : members) result.add(member.name, member.value);
  return result;
}

inline Value text_or_null(const std::string& text) {
  return text.empty() ? Value() : Value::of(text);
}

class JsonObject {
 public:
  explicit JsonObject(const Write& write) : write_(write) {}

  void member(const Member& member) {
    begin(member.name);
    write_(to_json(member.value));
  }

  // `fill(add)` calls `add(value)` for each element.
  template <typename Fill>
  void array(std::string_view name, const Fill& fill) {
    begin(name);
    const char* separator = "\n";
    write_("[");
    fill([&](const Value& element) { write_(std::exchange(separator, ",\n") + to_json(element)); });
    write_("\n]");
  }

  void close() { write_("}\n"); }

 private:
  void begin(std::string_view name) {
    write_(std::string(std::exchange(separator_, ",\n\"")).append(name).append("\": "));
  }

  const Write& write_;
  const char* separator_ = "{\"";
};

}  // namespace route_router::output
