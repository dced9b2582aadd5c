// What the checks of source_ready.h on MySQL and on PostgreSQL share: the source's options, the
// tables that it reads, and the form of a finding.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "audit/checks/source_limits.h"
#include "audit/findings/finding.h"
#include "base/interrupt.h"
#include "base/sqltext/quoting.h"
#include "base/text.h"
#include "tables/inventory/routed_tables.h"
#include "tables/live/server_state.h"

namespace route_router::checks {

struct Unmet {
  std::string requirement;
  std::string message;
  std::string statement = {};  // empty if no statement cures it
  std::string advice = {};
  std::optional<std::string> table_id = {};
  std::string option = {};  // of the source, if one is at fault
};

class Readiness {
 public:
  Readiness(const inventory::RoutedTables& routed, const Report& report, sqltext::Syntax syntax)
      : routed_(routed), report_(report), syntax_(syntax) {}

  void unmet(const Unmet& unmet) const {
    Finding finding{
        .code = "source_not_ready", .table_id = unmet.table_id, .message = unmet.message};
    if (!unmet.statement.empty()) finding.hint = "Run: " + unmet.statement;
    if (!unmet.advice.empty()) finding.hint += (finding.hint.empty() ? "" : " ") + unmet.advice;
    finding.details.add("requirement", Value::of(unmet.requirement));
    finding.details.add("statement",
                        unmet.statement.empty() ? Value() : Value::of(unmet.statement));
    finding.place = {.block = "source", .key = unmet.option.empty() ? "type" : unmet.option};
    report_(finding);
  }

  void unchecked(const live::Unanswered& question) const {
    Finding finding{
        .code = "not_checked",
        .message = fmt::format("the server was not fully checked, as {} could not be read: {}",
                               question.subject, question.reason),
        .hint = "Grant what is missing, or run the check again once the lock is gone.",
        .place = {.block = "source", .key = "type"}};
    finding.details.add("check", Value::of("server"));
    report_(finding);
  }

  // In lower case, as the sources read their choices.
  std::string choice(std::string_view key, std::string_view otherwise) const {
    const std::string_view value = option(key);
    return ascii_lower(value.empty() ? otherwise : value);
  }
  std::string_view option(std::string_view key) const {
    const auto& source = routed_.rules.document().source;
    return source ? source->option(key) : std::string_view();
  }
  std::string startup_mode() const { return choice("scan.startup.mode", "initial"); }
  bool takes_snapshot() const {
    return startup_mode() == "initial" || startup_mode() == "snapshot";
  }
  bool reads_changes() const {
    const auto& document = routed_.rules.document();
    return !document.source || !reads_only_snapshot(document, *document.source);
  }

  const inventory::RoutedTables& routed() const { return routed_; }
  bool is_selected(std::size_t table) const {
    poll_interrupt();
    return routed_.status(table) != pipeline::Status::kExcluded;
  }
  // The table's id, if the source reads it.
  std::optional<std::string> selected(const live::TableName& table) const {
    const auto number = table.find_in(routed_.tables);
    if (!number || !is_selected(*number)) return std::nullopt;
    return std::string(routed_.tables.id(*number));
  }

  std::string in_sql(std::string_view name) const { return sqltext::quote_name(name, syntax_); }
  std::string in_sql(const live::TableName& table) const { return table.in_sql(syntax_); }

 private:
  const inventory::RoutedTables& routed_;
  const Report& report_;
  sqltext::Syntax syntax_;
};

}  // namespace route_router::checks
