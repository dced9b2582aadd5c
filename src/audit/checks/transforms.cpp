// Transforms: those that are refused or never count, and expressions that fail or surprise.
#include <tuple>

#include "audit/checks/patterns.h"
#include "audit/checks/support.h"

namespace route_router::checks {
namespace {

// Whether rules count for any of the tables that they match.
class TransformUse {
 public:
  explicit TransformUse(const pipeline::Transforms& transforms)
      : transforms_(transforms), uses_(transforms.rules().size()) {}

  void add(const pipeline::AppliedRules& applied) {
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

  // Adds each set of rules that spell their `source-table` alike: any table of one has them all.
  void add_twins() {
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

  bool is_matched(std::uint32_t rule) const { return uses_[rule].is_matched; }

  // `shadowed_transform`, if the rule's rows or its key never count.
  std::optional<Finding> shadowing(std::uint32_t number) const {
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
      finding.with("other_transform_no", rule_number(winner));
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

// People expect a transform to see a table after its route.
std::set<std::uint32_t> transforms_matching_sinks(const TransformedTables& job) {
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

// What any table would show under this rule. Lint reports that, so the checks of tables leave it
// out.
merge::Output output_of_any_table(const pipeline::Transforms& transforms, std::uint32_t rule) {
  merge::Output output =
      merge::make_output(nullptr, {rule}, transforms, schema::TypeOptions(transforms.version()));
  // Another rule may bring the columns of this one's key.
  const bool may_borrow = !transforms.rules()[rule].projection ||
                          transforms.traits().several_rules == SeveralRules::kAllUnited;
  if (may_borrow && transforms.rules().size() > 1) {
    std::erase_if(output.faults, [](const auto& fault) { return fault.key == "primary-keys"; });
  }
  return output;
}

Finding finding_of_fault(const merge::OutputFault& fault, const pipeline::Transforms& transforms) {
  Finding finding{.code = fault.kind == merge::OutputFault::Kind::kRefused
                              ? Code("invalid_transform")
                              : Code("missing_column"),
                  .message = describe(fault),
                  .hint = fault.hint};
  if (!fault.column.empty()) finding.with("column", fault.column);
  if (!fault.part.empty()) finding.with("part", fault.part);
  return about_transform(std::move(finding), transforms, fault.rule, fault.key);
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
  if (!problem.column.empty()) finding.with("column", problem.column);
  finding.with("part", problem.part);
  return about_transform(std::move(finding), transforms, doubt.rule, doubt.key);
}

// The faults and doubts that depend on a table's columns.
void check_expressions(const TransformedTables& job, const Report& report) {
  using Problems = std::set<std::tuple<std::uint32_t, std::string_view, std::string>>;
  Problems linted_faults;
  Problems linted_doubts;
  for (std::uint32_t rule = 0; rule < job.transforms.rules().size(); ++rule) {
    const merge::Output any = output_of_any_table(job.transforms, rule);
    for (const auto& fault : any.faults) linted_faults.emplace(fault.rule, fault.key, fault.reason);
    for (const auto& doubt : any.doubts)
      linted_doubts.emplace(rule, doubt.key, doubt.problem.reason);
  }
  job.for_each_output([&](const merge::Output& output, TableNumbers tables) {
    const auto report_for_tables = [&](Finding finding) {
      finding.message.insert(0, ", ");
      report_each(job.routed, tables, "for table", std::move(finding), report);
    };
    for (const merge::ExpressionDoubt& doubt : output.doubts) {
      if (linted_doubts.contains({doubt.rule, doubt.key, doubt.problem.reason})) continue;
      report_for_tables(finding_of_doubt(doubt, job.transforms));
    }
    for (const merge::OutputFault& fault : output.faults) {
      if (linted_faults.contains({fault.rule, fault.key, fault.reason})) continue;
      report_for_tables(finding_of_fault(fault, job.transforms));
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

void check_stale_rows(const TransformedTables& job, const Report& report) {
  const pipeline::Transforms& transforms = job.transforms;
  if (transforms.traits().deletes_filtered_rows) return;
  std::map<std::uint32_t, const std::string*> columns;
  job.for_each_output([&](const merge::Output& output, TableNumbers /*tables*/) {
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
    finding.with("column", *column);
    report(about_transform(std::move(finding), transforms, rule, "filter"));
  }
}

// The checks of a route's pattern serve, once their findings point here.
void check_transform_pattern(const RuleSet& rules, const pipeline::Transforms& transforms,
                             std::uint32_t number, const Report& report) {
  const pipeline::Transform& rule = transforms.rules()[number];
  if (!rule.spec->source_table) return;
  const Report point_here = [&](Finding finding) {
    if (finding.severity == Severity::kError) finding.code = "invalid_transform";
    finding.message = transform_name(number) + ": " + finding.message;
    for (Edit& edit : finding.fix) edit.place.block = "transform";
    report(about_transform(std::move(finding), transforms, number, "source-table"));
  };
  check_pattern(
      {"source-table", *rule.spec->source_table, pipeline::transform_reading(rules.version()),
       rules.selection().emitted_parts(), number},
      rule.refusal, point_here);
}

void lint_transform(const pipeline::Transforms& transforms, std::uint32_t number,
                    const Report& report) {
  const pipeline::Transform& rule = transforms.rules()[number];
  const std::string name = transform_name(number);
  const auto add = [&](std::string_view key, Finding finding) {
    report(about_transform(std::move(finding), transforms, number, key));
  };
  const auto check_text = [&](std::string_view key, const std::optional<std::string>& typed,
                              const std::optional<pipeline::ParsedText>& parsed) {
    if (!typed || !parsed || !parsed->fault) return;
    const std::string message = fmt::format("the {} of {} {}", key, name, parsed->fault->reason);
    const std::string_view variable = find_variable(*typed);
    if (!variable.empty()) add(key, unfilled_variable(key, variable));
    if (parsed->fault->is_refused) {
      add(key, {.code = "invalid_transform", .message = message, .hint = parsed->fault->hint});
    } else if (variable.empty()) {
      const char* what =
          key == "filter" ? "the columns that it uses" : "its tables' columns and keys";
      add(key, not_checked("expression", fmt::format("{}, so {} were not checked", message, what),
                           "Mend it, or write it with plain operators and function calls."));
    }
  };
  check_text("projection", rule.spec->projection, rule.projection);
  check_text("filter", rule.spec->filter, rule.filter);
  if (rule.has_unknown_converter) {
    add("converter-after-transform",
        {.code = "invalid_transform",
         .message = name + " has the unknown converter " + quote(rule.spec->converter.value_or("")),
         .hint = fmt::format("The only one is {}, in upper case.", pipeline::kSoftDelete)});
  }
  if (transforms.traits().key_needs_projection && !rule.projection && !rule.primary_keys.empty()) {
    add("primary-keys",
        {.severity = Severity::kWarning,
         .code = "ignored_setting",
         .message = fmt::format(
             "this version ignores the primary-keys of {}, which has no projection", name),
         .hint = R"(Add "projection: \*".)"});
  }
  const merge::Output any = output_of_any_table(transforms, number);
  for (const auto& fault : any.faults) report(finding_of_fault(fault, transforms));
  for (const auto& doubt : any.doubts) report(finding_of_doubt(doubt, transforms));
}

}  // namespace

void lint_transforms(const RuleSet& rules, const Report& report) {
  const pipeline::Transforms transforms(rules.document(), rules.version());
  TransformUse use(transforms);
  use.add_twins();
  for (std::uint32_t number = 0; number < transforms.rules().size(); ++number) {
    poll_interrupt();
    check_transform_pattern(rules, transforms, number, report);
    lint_transform(transforms, number, report);
    if (const auto finding = use.shadowing(number)) report(*finding);
  }
}

void check_transforms(const TransformedTables& job, const Report& report) {
  const pipeline::Transforms& transforms = job.transforms;
  if (transforms.rules().empty()) return;
  check_expressions(job, report);
  check_stale_rows(job, report);
  TransformUse use(transforms);
  bool has_tables = false;
  bool is_undecided = false;
  job.for_each_output([&](const merge::Output& output, TableNumbers /*tables*/) {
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
