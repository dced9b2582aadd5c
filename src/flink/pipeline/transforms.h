// The rules of `transform:`, compiled for one version: which of them match a table, and which of
// those then count (PreTransformOperator, PostTransformOperator, TransformTranslator).
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "flink/expression/examine.h"
#include "flink/pipeline/document.h"
#include "flink/routing/table_pattern.h"
#include "flink/version.h"

namespace route_router::pipeline {

using expression::Expression;
using expression::ParsedText;

// The only `converter-after-transform` there is.
inline constexpr std::string_view kSoftDelete = "SOFT_DELETE";

struct Transform {
  const TransformSpec* spec = nullptr;
  std::optional<routing::TablePattern> pattern = {};
  std::optional<Error> refusal = {};          // of `source-table`
  std::optional<ParsedText> projection = {};  // unset if absent or blank, as is the filter
  std::optional<ParsedText> filter = {};
  std::vector<std::string> primary_keys = {};
  std::vector<std::string> partition_keys = {};
  bool has_unknown_converter = false;
};

// Numbers of rules, from 0 and in order.
using RuleList = std::vector<std::uint32_t>;

// What the rules that match one table come to.
struct AppliedRules {
  RuleList matching;
  RuleList for_columns;  // each one's projection is worked out for the table
  RuleList for_rows;     // a row takes the first of these whose filter it passes
  std::optional<std::uint32_t> for_key;
  std::optional<std::uint32_t> for_partitions;
  bool drops_rows = false;  // each of `for_rows` has a filter
};

// A column that a projection or filter may use though no table has it.
enum class Metadata : std::uint8_t { kNamespace, kSchema, kTable, kEventType, kTimestamp };

class Transforms {
 public:
  // The document must outlive this. Throws only past a limit.
  Transforms(const Document& document, const Version& version);
  Transforms(const Transforms&) = delete;
  Transforms& operator=(const Transforms&) = delete;

  // None on a version without transforms.
  const std::deque<Transform>& rules() const { return rules_; }
  const Version& version() const { return version_; }
  const Version::Transform& traits() const { return version_.transform; }

  const expression::Language& language() const { return language_; }

  // Whether rules() are all that the job has, and none is refused.
  bool are_known() const { return are_stored_ && !first_refused_; }
  // The first rule that stops the job whatever the tables are.
  std::optional<std::uint32_t> first_refused() const { return first_refused_; }

  // Takes an id that the source emits. A rule with a refused pattern matches nothing. Throws Error
  // if a match exhausts its budget.
  RuleList matching(std::string_view emitted) const;
  AppliedRules apply(RuleList matching) const;

  std::optional<Metadata> metadata(std::string_view name) const;
  // Of an unknown type if there is no such metadata.
  expression::Column metadata_column(std::string_view name) const;

 private:
  Transform compile(const TransformSpec& spec) const;

  const Version& version_;
  expression::Language language_;
  bool are_stored_;  // see Document::is_routing_only
  std::string source_type_;
  std::deque<Transform> rules_;
  std::optional<routing::PatternIndex> index_;
  std::optional<std::uint32_t> first_refused_;
};

// How a transform's `source-table` is read: part by part and ignoring case, on every version.
Version transform_reading(Version version);

// The part of an emitted id that kNamespace, kSchema or kTable stands for. Unset is NULL.
std::optional<std::string_view> name_part(Metadata part, std::string_view emitted);

// What Transforms::matching throws where a `source-table` takes too many steps on one id.
struct TransformMatchError : Error {
  TransformMatchError(Error error, std::uint32_t rule, std::string cause)
      : Error(std::move(error)), rule(rule), cause(std::move(cause)) {}

  std::uint32_t rule;  // the transform, from 0
  std::string cause;   // the message, without the transform's number and the table
};

}  // namespace route_router::pipeline
