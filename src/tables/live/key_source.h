// One table's part in a sink's key: what to select from it, and how to read the values so that two
// keys are the same text exactly when the sink takes them for one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace route_router::live {

class Connection;

enum class Reading : std::uint8_t {
  kBytes,
  kNumber,  // 007 and 7.00 are 7
  kTime,    // a fraction's last zeros do not count, nor does midnight
};

// A part of `value`, or all of it.
std::string_view canonical(std::string_view value, Reading reading);

// One column of the sink's key.
struct KeyPart {
  std::string expression;  // in SQL; empty if every row of the table has the same value
  Reading reading = Reading::kBytes;
  std::optional<std::string> constant = {};  // that value; unset for NULL
  // If a transform joins the value from these, `expression` lists their columns.
  std::vector<KeyPart> pieces = {};
  bool has_quoted_text = false;  // of a transform, which may be a secret
};

// How an index orders its values.
enum class Order : std::uint8_t { kNumbers, kDates, kBytes, kCollation };

struct KeyIndex {
  bool operator==(const KeyIndex&) const = default;

  std::size_t part;
  Order order;
};

struct KeySource {
  std::string id;
  std::string from;  // the table, as a FROM clause names it
  std::vector<KeyPart> parts = {};
  bool is_unique = false;              // the table's own key keeps its rows apart in the sink
  std::optional<KeyIndex> index = {};  // the part with which the table's own key begins
  // These two are set where a sink's tables come from several jobs.
  Connection* server = nullptr;
  std::string job = {};
};

}  // namespace route_router::live
