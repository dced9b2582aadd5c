#include "audit/checks/transforms.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "audit/checks/all.h"
#include "audit/checks/patterns.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/pipeline/transforms.h"

namespace route_router::checks {
namespace {

// Whether rules count for any of the tables that they match.
class TransformUse {
 public:
  explicit TransformUse(const pipeline::Transforms& transforms);

  void add(const pipeline::AppliedRules& applied);
  // Adds each set of rules that spell their `source-table` alike: any table of one has them all.
  void add_twins();

  bool is_matched(std::uint32_t rule) const { return uses_[rule].is_matched; }
  // `shadowed_transform`, if the rule's rows or its key never count.
  std::optional<Finding> shadowing(std::uint32_t rule) const;

 private:
  struct Use {
    bool is_matched = false;
    bool takes_rows = false;
    bool gives_key = false;
    std::uint32_t loses_rows_to = 0;
    std::uint32_t loses_key_to = 0;
  };

  const pipeline::Transforms& transforms_;
  std::vector<Use> uses_;
};

TransformUse::TransformUse(const pipeline::Transforms& transforms)
    : transforms_(transforms), uses_(transforms.rules().size()) {}

void TransformUse::add(const pipeline::AppliedRules& applied) {
  const auto& rules = transforms_.rules();
  for (const std::uint32_t rule : applied.matching) {
    poll_interrupt();
    Use& use = uses_[rule];
    use.is_matched = true;
    use.takes_rows = use.takes_rows || std::ranges::binary_search(applied.for_rows, rule);
    use.gives_key = use.gives_key || (applied.for_key && rules[*applied.for_key].primary_keys ==
                                                             rules[rule].primary_keys);
    use.loses_rows_to = applied.for_rows.empty() ? rule : applied.for_rows.back();
    use.loses_key_to = applied.for_key.value_or(applied.matching.front());
  }
}

void TransformUse::add_twins() {
  std::map<std::string_view, pipeline::RuleList> twins;
  for (std::uint32_t rule = 0; rule < uses_.size(); ++rule) {
    poll_interrupt();
    const pipeline::Transform& transform = transforms_.rules()[rule];
    if (transform.pattern && transform.spec->source_table) {
      twins[*transform.spec->source_table].push_back(rule);
    }
  }
  for (const auto& [pattern, rules] : twins) add(transforms_.apply(rules));
}

std::optional<Finding> TransformUse::shadowing(std::uint32_t number) const {
  const pipeline::Transform& rule = transforms_.rules()[number];
  const Version::Transform& traits = transforms_.traits();
  const bool first_only = traits.several_rules == SeveralRules::kFirstRule;
  const Use& use = uses_[number];
  if (!use.is_matched) return std::nullopt;
  const auto shadowed = [&](std::string_view key, std::uint32_t winner, std::string message,
                            std::string hint) {
    Finding finding{.severity = Severity::kWarning,
                    .code = "shadowed_transform",
                    .message = std::move(message),
                    .hint = std::move(hint)};
    finding.details.add("other_transform_no", rule_number(winner));
    return about_transform(std::move(finding), transforms_, number, key);
  };

  if (!use.takes_rows && (first_only || rule.projection || rule.filter)) {
    const bool drops = transforms_.rules()[use.loses_rows_to].filter.has_value();
    return shadowed("source-table", use.loses_rows_to,
                    fmt::format("no row reaches {}, since {} takes its tables first{}",
                                transform_name(number), transform_name(use.loses_rows_to),
                                drops ? " and drops the rows that fail its own filter" : ""),
                    drops ? "On this version only the first matching transform counts. Join the "
                            "two into one, with OR between their filters."
                          : "Put the narrower transform first, or join the two into one.");
  }
  if (use.gives_key || rule.primary_keys.empty() ||
      (traits.key_needs_projection && !rule.projection)) {
    return std::nullopt;
  }
  return shadowed(
      "primary-keys", use.loses_key_to,
      fmt::format("the primary-keys of {} never count, since {} decides the key of its tables",
                  transform_name(number), transform_name(use.loses_key_to)),
      fmt::format("On this version the key comes from the {} Give the key there.",
                  traits.first_sets_key ? "first matching transform."
                                        : "last matching transform that has one."));
}

// People expect a transform to see a table after its route.
std::set<std::uint32_t> transforms_matching_sinks(const merge::TransformedTables& job) {
  std::set<std::uint32_t> rules;
  for (std::size_t sink = 0; sink < job.routed.sinks().size(); ++sink) {
    poll_interrupt();
    try {
      const pipeline::RuleList matching = job.transforms.matching(job.routed.sink(sink));
      rules.insert(matching.begin(), matching.end());
    } catch (const pipeline::TransformMatchError&) {
      break;  // only a hint depends on it
    }
  }
  return rules;
}

merge::Output output_of_any_table(const pipeline::Transforms& transforms, std::uint32_t rule) {
  return merge::make_output(nullptr, {rule}, transforms, schema::TypeOptions(transforms.version()));
}

Finding finding_of_doubt(const merge::ExpressionDoubt& doubt,
                         const pipeline::Transforms& transforms) {
  using enum expression::Problem::Kind;
  const expression::Problem& problem = doubt.problem;
  std::string message =
      fmt::format("the {} of {} {}", doubt.key, transform_name(doubt.rule), problem.reason);
  if (problem.kind == kNotChecked) {
    return about_transform(not_checked("function", std::move(message), problem.hint), transforms,
                           doubt.rule, doubt.key);
  }
  Finding finding{.severity = Severity::kWarning,
                  .code = problem.kind == kFailsOnNull ? Code("null_in_expression")
                          : problem.kind == kOneResult ? Code("filter_type")
                                                       : Code("unlike_sql"),
                  .message = std::move(message),
                  .hint = problem.hint};
  if (!problem.column.empty()) finding.details.add("column", Value::of(problem.column));
  finding.details.add("part", Value::of(problem.part));
  return about_transform(std::move(finding), transforms, doubt.rule, doubt.key);
}

// The doubts that depend on a table's columns. Lint reports the others.
void check_expressions(const merge::TransformedTables& job, const Report& report) {
  std::set<std::tuple<std::uint32_t, std::string_view, std::string>> linted;
  for (std::uint32_t rule = 0; rule < job.transforms.rules().size(); ++rule) {
    for (const merge::ExpressionDoubt& doubt : output_of_any_table(job.transforms, rule).doubts) {
      linted.emplace(rule, doubt.key, doubt.problem.reason);
    }
  }
  job.for_each_output([&](const merge::Output& output, std::span<const std::uint32_t> tables) {
    for (const merge::ExpressionDoubt& doubt : output.doubts) {
      if (linted.contains({doubt.rule, doubt.key, doubt.problem.reason})) continue;
      Finding finding = finding_of_doubt(doubt, job.transforms);
      const std::string message = finding.message;
      for (const std::uint32_t table : tables) {
        poll_interrupt();
        finding.table_id = job.routed.tables.id(table);
        finding.message =
            fmt::format("for table {}, {}", quote(job.routed.tables.id(table)), message);
        report(finding);
      }
    }
  });
}

// A column of the filter that an update can change. A new key arrives as a delete and an insert.
const std::string* find_changing_column(const pipeline::ParsedText& filter,
                                        const merge::Output& output,
                                        const pipeline::Transforms& transforms) {
  const std::string* found = nullptr;
  const auto* key =
      output.shape != nullptr && output.shape->primary_key ? &*output.shape->primary_key : nullptr;
  for (const expression::SelectItem& item : filter.items) {
    for_each_part(item.value, [&](const pipeline::Expression& part) {
      if (found != nullptr || part.kind != pipeline::Expression::Kind::kColumn ||
          transforms.metadata(part.text)) {
        return;
      }
      if (key == nullptr || std::ranges::count(*key, part.text) == 0) found = &part.text;
    });
  }
  return found;
}

void check_stale_rows(const merge::TransformedTables& job, const Report& report) {
  const pipeline::Transforms& transforms = job.transforms;
  if (transforms.traits().deletes_filtered_rows) return;
  std::map<std::uint32_t, const std::string*> columns;
  job.for_each_output([&](const merge::Output& output, std::span<const std::uint32_t> /*tables*/) {
    if (!output.rules.drops_rows) return;
    for (const std::uint32_t rule : output.rules.for_rows) {
      const auto& filter = transforms.rules()[rule].filter;
      if (!filter || columns.contains(rule)) continue;
      if (const std::string* column = find_changing_column(*filter, output, transforms)) {
        columns.emplace(rule, column);
      }
    }
  });
  for (const auto& [rule, column] : columns) {
    Finding finding{
        .severity = Severity::kInfo,
        .code = "stale_rows",
        .message = fmt::format(
            "a row stays in the sink as it was if an update of {} takes it out of the filter of {}",
            quote(*column), transform_name(rule)),
        .hint =
            "If that column changes, filter in the sink instead. From 3.6 such a row is deleted."};
    finding.details.add("column", Value::of(*column));
    report(about_transform(std::move(finding), transforms, rule, "filter"));
  }
}

class TransformLint {
 public:
  TransformLint(const pipeline::RuleSet& rules, const Report& report)
      : rules_(rules),
        transforms_(rules.document(), rules.version()),

        report_(report) {}

  void run() {
    TransformUse use(transforms_);
    use.add_twins();
    for (number_ = 0; number_ < transforms_.rules().size(); ++number_) {
      poll_interrupt();
      const pipeline::Transform& rule = transforms_.rules()[number_];
      check_source_table(rule);
      check_text("projection", rule.spec->projection, rule.projection);
      check_text("filter", rule.spec->filter, rule.filter);
      check_other_keys(rule);
      for (const merge::OutputFault& fault : faults_of_any_table(transforms_, number_)) {
        report_(finding_of(fault, transforms_));
      }
      for (const merge::ExpressionDoubt& doubt : output_of_any_table(transforms_, number_).doubts) {
        report_(finding_of_doubt(doubt, transforms_));
      }
      if (auto finding = use.shadowing(number_)) report_(*finding);
    }
  }

 private:
  void add(std::string_view key, Finding finding) {
    report_(about_transform(std::move(finding), transforms_, number_, key));
  }

  // The checks of a route's pattern serve, once their findings point here.
  void check_source_table(const pipeline::Transform& rule) {
    if (!rule.spec->source_table) return;
    std::vector<Finding> found;
    check_pattern({"source-table", *rule.spec->source_table,
                   pipeline::transform_reading(transforms_.version()),
                   rules_.selection().emitted_parts(), number_},
                  rule.refusal, append_to(found));
    for (Finding& finding : found) {
      if (finding.severity == Severity::kError) finding.code = "invalid_transform";
      finding.message = transform_name(number_) + ": " + finding.message;
      finding.rule.reset();
      for (Edit& edit : finding.fix) edit.place.block = "transform";
      add("source-table", std::move(finding));
    }
  }

  void check_text(std::string_view key, const std::optional<std::string>& typed,
                  const std::optional<pipeline::ParsedText>& parsed) {
    if (!typed || !parsed || !parsed->fault) return;
    if (const std::string_view variable = find_variable(*typed); !variable.empty()) {
      add(key, unfilled_variable(key, variable));
    } else if (!parsed->fault->is_refused) {
      add(key, not_checked("expression",
                           fmt::format("the {} of {} {}, so {} were not checked", key,
                                       transform_name(number_), parsed->fault->reason,
                                       key == "filter" ? "the columns that it uses"
                                                       : "its tables' columns and keys"),
                           "Mend it, or write it with plain operators and function calls."));
    }
    if (!parsed->fault->is_refused) return;
    add(key, {.code = "invalid_transform",
              .message = fmt::format("the {} of {} {}", key, transform_name(number_),
                                     parsed->fault->reason),
              .hint = parsed->fault->hint});
  }

  void check_other_keys(const pipeline::Transform& rule) {
    if (rule.has_unknown_converter) {
      add("converter-after-transform",
          {.code = "invalid_transform",
           .message = transform_name(number_) + " has the unknown converter " +
                      quote(rule.spec->converter.value_or("")),
           .hint = fmt::format("The only one is {}, in upper case.", pipeline::kSoftDelete)});
    }
    if (transforms_.traits().key_needs_projection && !rule.projection &&
        !rule.primary_keys.empty()) {
      add("primary-keys",
          {.severity = Severity::kWarning,
           .code = "ignored_setting",
           .message =
               fmt::format("this version ignores the primary-keys of {}, which has no projection",
                           transform_name(number_)),
           .hint = R"(Add "projection: \*".)"});
    }
  }

  const pipeline::RuleSet& rules_;
  const pipeline::Transforms transforms_;

  const Report& report_;
  std::uint32_t number_ = 0;
};

}  // namespace

std::string transform_name(std::uint32_t rule) { return "transform " + std::to_string(rule + 1); }

Finding about_transform(Finding finding, const pipeline::Transforms& transforms, std::uint32_t rule,
                        std::string_view key) {
  finding.line = transforms.rules()[rule].spec->line;
  finding.place = {"transform", rule, std::string(key)};
  finding.details.add("transform_no", rule_number(rule));
  if (!key.empty() && finding.details.find("key") == nullptr) {
    finding.details.add("key", Value::of(key));
  }
  return finding;
}

Finding finding_of(const merge::OutputFault& fault, const pipeline::Transforms& transforms) {
  Finding finding{.code = fault.kind == merge::OutputFault::Kind::kRefused
                              ? Code("invalid_transform")
                              : Code("missing_column"),
                  .message = describe(fault),
                  .hint = fault.hint};
  if (!fault.column.empty()) finding.details.add("column", Value::of(fault.column));
  if (!fault.part.empty()) finding.details.add("part", Value::of(fault.part));
  return about_transform(std::move(finding), transforms, fault.rule, fault.key);
}

std::vector<merge::OutputFault> faults_of_any_table(const pipeline::Transforms& transforms,
                                                    std::uint32_t rule) {
  std::vector<merge::OutputFault> faults = output_of_any_table(transforms, rule).faults;
  // Another rule may bring the columns of this one's key.
  const bool may_borrow = !transforms.rules()[rule].projection ||
                          transforms.traits().several_rules == SeveralRules::kAllUnited;
  if (may_borrow && transforms.rules().size() > 1) {
    std::erase_if(faults,
                  [](const merge::OutputFault& fault) { return fault.key == "primary-keys"; });
  }
  return faults;
}

void lint_transforms(const pipeline::RuleSet& rules, const Report& report) {
  TransformLint(rules, report).run();
}

void check_transform_use(const merge::TransformedTables& job, const Report& report) {
  const pipeline::Transforms& transforms = job.transforms;
  if (transforms.rules().empty() || !job.routed.rules.is_readable()) return;
  check_expressions(job, report);
  check_stale_rows(job, report);
  TransformUse use(transforms);
  bool has_tables = false;
  bool is_undecided = false;
  job.for_each_output([&](const merge::Output& output, std::span<const std::uint32_t> /*tables*/) {
    use.add(output.rules);
    has_tables = true;
    is_undecided = is_undecided ||
                   std::ranges::count(output.faults, "source-table", &merge::OutputFault::key) > 0;
  });
  if (is_undecided) return;  // any rule may count for such a table
  TransformUse linted(transforms);
  linted.add_twins();
  std::optional<std::set<std::uint32_t>> matching_sinks;

  for (std::uint32_t number = 0; has_tables && number < transforms.rules().size(); ++number) {
    poll_interrupt();
    const pipeline::Transform& rule = transforms.rules()[number];
    if (const auto finding = use.shadowing(number); finding && !linted.shadowing(number)) {
      report(*finding);
    }
    if (use.is_matched(number) || !rule.pattern) continue;
    if (!matching_sinks) matching_sinks = transforms_matching_sinks(job);
    report(about_transform(
        {.severity = Severity::kWarning,
         .code = "unused_transform",
         .message =
             fmt::format("the source-table {} of {} matches no selected table",
                         quote(rule.spec->source_table.value_or("")), transform_name(number)),
         .hint =
             matching_sinks->contains(number)
                 ? "It matches a sink. Transforms run before routes, so name the source tables."
                 : R"(A transform's pattern is matched part by part on every version, with "." )"
                   R"(between the parts and "\." for any character.)"},
        transforms, number, "source-table"));
  }
}

}  // namespace route_router::checks
