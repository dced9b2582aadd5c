// The findings on transforms that need no tables.
#include <algorithm>
#include <set>
#include <utility>

#include "audit/checks/merges.h"
#include "audit/checks/patterns.h"
#include "audit/checks/transforms.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/transform_functions.h"

namespace route_router::checks {
namespace {

// The names of the user-defined functions and models, in upper case. Nothing if there may be more.
std::optional<std::set<std::string>> declared_functions(const pipeline::Document& document) {
  if (!pipeline::shows_all_functions(document)) return std::nullopt;
  std::set<std::string> names;
  for (const auto& [list, key] :
       {std::pair(&document.functions, "name"), std::pair(&document.models, "model-name")}) {
    if (!*list) continue;
    for (const pipeline::Item& item : (*list)->items) {
      poll_interrupt();
      const auto name = item.values.find(key);
      if (name == item.values.end()) continue;
      if (!find_variable(name->second).empty()) return std::nullopt;
      names.insert(ascii_upper(name->second));
    }
  }
  return names;
}

// DATE '2024-01-01' is read as a call, but is none.
bool is_typed_literal(const pipeline::Expression& call) {
  return (call.is_call("DATE") || call.is_call("TIME") || call.is_call("TIMESTAMP")) &&
         call.operands.size() == 1 &&
         call.operands.front().kind == pipeline::Expression::Kind::kString;
}

class TransformLint {
 public:
  TransformLint(const pipeline::RuleSet& rules, std::vector<Finding>& findings)
      : rules_(rules),
        transforms_(rules.document(), rules.version()),
        declared_(declared_functions(rules.document())),
        findings_(findings) {}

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
        findings_.push_back(finding_of(fault, transforms_));
      }
      if (auto finding = use.shadowing(number_)) findings_.push_back(std::move(*finding));
    }
  }

 private:
  void add(std::string_view key, Finding finding) {
    findings_.push_back(about_transform(std::move(finding), transforms_, number_, key));
  }

  // The checks of a route's pattern serve, once their findings point here.
  void check_source_table(const pipeline::Transform& rule) {
    if (!rule.spec->source_table) return;
    std::vector<Finding> found;
    check_pattern({"source-table", *rule.spec->source_table,
                   pipeline::transform_reading(transforms_.version()),
                   rules_.selection().emitted_parts(), number_},
                  rule.refusal, found);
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
    if (!typed || !parsed) return;
    if (!parsed->fault) return check_calls(key, *parsed);
    if (const std::string_view variable = find_variable(*typed); !variable.empty()) {
      add(key, unfilled_variable(key, variable));
    } else if (!parsed->fault->is_refused) {
      add(key, {.severity = Severity::kInfo,
                .code = "not_checked",
                .message = fmt::format(
                    "the {} of {} {}, so {} were not checked", key, transform_name(number_),
                    parsed->fault->reason,
                    key == "filter" ? "the columns that it uses" : "its tables' columns and keys"),
                .hint = "Mend it, or write it with plain operators and function calls.",
                .details = Value::object().add("check", Value::of("expression"))});
    }
    if (!parsed->fault->is_refused) return;
    add(key, {.code = "invalid_transform",
              .message = fmt::format("the {} of {} {}", key, transform_name(number_),
                                     parsed->fault->reason),
              .hint = parsed->fault->hint});
  }

  void check_calls(std::string_view key, const pipeline::ParsedText& parsed) {
    using enum pipeline::Expression::Kind;
    if (!declared_) return;
    std::set<std::string> reported;
    const auto refuse = [&](const std::string& reason, std::string hint) {
      if (!reported.insert(reason).second) return;
      add(key, {.code = "invalid_transform",
                .message = fmt::format("the {} of {} {}", key, transform_name(number_), reason),
                .hint = std::move(hint)});
    };
    const auto check_part = [&](const pipeline::Expression& part) {
      if ((part.kind != kCall && part.kind != kCast) || is_typed_literal(part)) return;
      const std::string name = part.kind == kCast ? "CAST" : part.text;
      if (declared_->contains(name)) return;
      const auto since = pipeline::first_release_with(name);
      if (!since) {
        refuse(
            fmt::format("calls {}, which is no function of Flink CDC", quote(name)),
            "Use a built-in function, or declare this one under pipeline.user-defined-function.");
      } else if (transforms_.version().release < *since) {
        refuse(fmt::format("calls {}, which this version lacks", quote(name)),
               fmt::format("Do without it, or run {} or later.", (*since).name));
      } else if (part.kind == kCast && !pipeline::is_cast_type(part.text)) {
        refuse(fmt::format("casts to {}, which Flink CDC cannot do", quote(part.text)),
               "Cast to VARCHAR, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, DECIMAL "
               "or TIMESTAMP. TO_DATE makes a date from text.");
      }
    };
    for (const pipeline::SelectItem& item : parsed.items) for_each_part(item.value, check_part);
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
  const std::optional<std::set<std::string>> declared_;
  std::vector<Finding>& findings_;
  std::uint32_t number_ = 0;
};

}  // namespace

std::string transform_name(std::uint32_t rule) { return "transform " + std::to_string(rule + 1); }

Finding about_transform(Finding finding, const pipeline::Transforms& transforms, std::uint32_t rule,
                        std::string_view key) {
  finding.line = transforms.rules()[rule].spec->line;
  finding.place = {"transform", rule, std::string(key)};
  finding.details.add("transform_no", rule_number(rule));
  if (!key.empty() && finding.details.find("key") == nullptr)
    finding.details.add("key", Value::of(key));
  return finding;
}

Finding finding_of(const merge::OutputFault& fault, const pipeline::Transforms& transforms) {
  using enum merge::OutputFault::Kind;
  Finding finding{.severity = fault.kind == kMixedTypes ? Severity::kWarning : Severity::kError,
                  .code = fault.kind == kMixedTypes ? Code("filter_type")
                          : fault.kind == kRefused  ? Code("invalid_transform")
                                                    : Code("missing_column"),
                  .message = describe(fault),
                  .hint = fault.hint};
  if (!fault.column.empty()) finding.details.add("column", Value::of(fault.column));
  return about_transform(std::move(finding), transforms, fault.rule, fault.key);
}

std::vector<merge::OutputFault> faults_of_any_table(const pipeline::Transforms& transforms,
                                                    std::uint32_t rule) {
  std::vector<merge::OutputFault> faults =
      merge::make_output(nullptr, {rule}, transforms, schema::TypeOptions(transforms.version()))
          .faults;
  // Another rule may bring the columns of this one's key.
  const bool may_borrow = !transforms.rules()[rule].projection ||
                          transforms.traits().several_rules == SeveralRules::kAllUnited;
  if (may_borrow && transforms.rules().size() > 1) {
    std::erase_if(faults,
                  [](const merge::OutputFault& fault) { return fault.key == "primary-keys"; });
  }
  return faults;
}

void lint_transforms(const pipeline::RuleSet& rules, std::vector<Finding>& findings) {
  TransformLint(rules, findings).run();
}

}  // namespace route_router::checks
