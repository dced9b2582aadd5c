// One thing that an audit has to say: what is wrong, where in the pipeline, and how to mend it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/registry.h"
#include "base/error.h"
#include "base/groups.h"
#include "base/text_pool.h"
#include "base/value.h"
#include "flink/pipeline/blocks.h"
#include "flink/routing/rule.h"

namespace route_router {

using pipeline::Place;

struct Edit {
  enum class Kind {
    kSet,     // `text` becomes the value; a key that is absent is added
    kRename,  // `text` becomes the key
    kRemove,
    kAppend,  // `text` is added to the value, which thus need not be repeated here
    // A new item with `changes` made to it: a copy of the place's item, which it stands before, or
    // else an empty one at the end of the block.
    kAddItem,
  };

  bool operator==(const Edit&) const = default;

  Place place;
  Kind kind = Kind::kSet;
  std::string text = {};
  std::vector<Edit> changes = {};  // of their places only the key counts
};

// The keys of a route rule, in the order in which they are written.
inline constexpr std::pair<const char*, std::optional<std::string> routing::RuleSpec::*>
    kRuleMembers[] = {{"source-table", &routing::RuleSpec::source_table},
                      {"sink-table", &routing::RuleSpec::sink_table},
                      {"replace-symbol", &routing::RuleSpec::replace_symbol},
                      {"description", &routing::RuleSpec::description}};

// What turns the values of one rule into those of another.
std::vector<Edit> edits_between(const routing::RuleSpec& from, const routing::RuleSpec& to,
                                std::size_t rule);

struct Finding {
  // Adds a detail, of any type that Value::of takes.
  template <typename T>
  Finding& with(std::string_view key, const T& detail) {
    details.add(std::string(key), Value::of(detail));
    return *this;
  }

  Severity severity = Severity::kError;
  Code code;
  std::optional<std::size_t> rule = {};  // from 0
  std::optional<int> line = {};          // if unset, the rule's line is reported
  std::optional<std::string> table_id = {};
  std::optional<std::string> sink_table = {};
  std::string message = {};  // starts in lower case and has no full stop
  std::string hint = {};     // sentences, or empty
  // A pattern that the hint suggests is also here, whole, as "source-table" or "sink-table".
  Value details = Value::object();
  // If unset, the `source-table` of `rule`, or else the source's `tables`.
  Place place = {};
  // What the hint suggests, as edits that belong together. Empty if it takes a person.
  std::vector<Edit> fix = {};
  // Which of a change's statements causes it. It is then shown there, and `line` is that one's.
  std::optional<std::uint32_t> statement = {};
};

// How every check hands over what it finds. The audit streams, so a finding is final once reported.
using Report = std::function<void(const Finding&)>;

// The same for a check of several jobs, with the job that the finding's rule and place are in.
using JobReport = std::function<void(std::size_t job, const Finding&)>;

inline Report append_to(std::vector<Finding>& findings) {
  return [&findings](const Finding& finding) { findings.push_back(finding); };
}

// An error that routing would raise.
Finding finding_of(Code code, const Error& error);

// Details that name the key of a rule or a block.
inline Value about_key(std::string_view key) { return Value::object().add("key", Value::of(key)); }

inline Value rule_number(std::size_t index) { return Value::of(index + 1); }

// What follows the first of so many things: nothing, or " and 2 more tables".
std::string and_more(std::size_t count, std::string_view noun);

// The parts of a finding that many have in common.
struct Advice {
  bool operator==(const Advice&) const = default;

  std::string hint;
  Value details;
  Place place;
  std::vector<Edit> fix;
};

// A Finding, as views into its list.
struct ListedFinding {
  Code code;
  Severity severity;
  std::uint32_t job;
  std::optional<std::uint32_t> rule;  // from 0
  std::optional<int> line;
  std::optional<std::string_view> table_id;
  std::optional<std::string_view> sink_table;
  std::string_view message;
  const Advice* advice;
  std::optional<std::uint32_t> statement = {};
};

// The findings of an audit, packed. There can be one for each of a million tables, and those then
// repeat a few hints and details, which are kept once.
class FindingList {
 public:
  void add(const Finding& finding, std::size_t job, std::optional<int> line);
  // Asks about each finding once, in order. Returns how many were removed.
  std::size_t remove_if(const std::function<bool(const ListedFinding&)>& removes);

  std::size_t size() const { return findings_.size(); }
  const ListedFinding& operator[](std::size_t index) const { return findings_[index]; }
  auto begin() const { return findings_.begin(); }
  auto end() const { return findings_.end(); }

  // The findings that differ only in numbers, by their indexes, in the order of each group's first.
  Groups<std::uint32_t> group_alike() const;

 private:
  const Advice* keep_advice(const Finding& finding);

  std::deque<ListedFinding> findings_;
  TextArena texts_;
  std::deque<Advice> advice_;
  TextPool hints_;
  std::vector<const Advice*> last_with_hint_;  // in step with `hints_`
};

}  // namespace route_router
