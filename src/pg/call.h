// One call of a SQL function, as its C++ body sees it.
#pragma once

#include <string_view>

#include "audit/job.h"
#include "flink/pipeline/rule_set.h"
#include "tables/inventory/inventory.h"
// PostgreSQL's headers come last.
#include "pg/cache.h"
#include "pg/datum.h"
#include "pg/errors.h"

namespace route_router::pg {

class Call {
 public:
  // Most functions are STRICT. Those that give findings are not, as no rows would read as clean.
  explicit Call(FunctionCallInfo fcinfo) : fcinfo(fcinfo) {
    for (int argument = 0; !fcinfo->flinfo->fn_strict && argument < PG_NARGS(); ++argument) {
      if (!PG_ARGISNULL(argument)) continue;
      pg_call([argument] {
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                errmsg("argument %d is NULL, so nothing was checked", argument + 1));
      });
    }
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() { settle(); }

  Datum datum(int argument) const { return PG_GETARG_DATUM(argument); }
  std::string_view text(int argument) const { return read_text(datum(argument)); }

  inventory::Inventory tables(int argument) const { return read_tables(datum(argument)); }

  // The rules, whatever is wrong with them.
  const pipeline::RuleSet& lenient_rules(RuleArguments arguments) {
    return use(CallSite::of(fcinfo, arguments));
  }

  audit::Pipeline pipeline(RuleArguments arguments) {
    const auto mode = routing::parse_mode_argument(arguments.mode_text(fcinfo));
    return {lenient_rules(arguments), mode, arguments.version_text(fcinfo)};
  }

  struct Routing {
    const pipeline::RuleSet& rules;
    routing::Mode mode;
  };

  // The rules and the mode in force. Throws Error if Flink would not start with them.
  Routing routing(RuleArguments arguments) {
    CallSite& site = CallSite::of(fcinfo, arguments);
    const pipeline::RuleSet& rules = use(site);
    return {rules, site.checked_mode(fcinfo)};
  }

  // The same, for a function that also needs the source's selection.
  Routing selecting(RuleArguments arguments) {
    const Routing checked = routing(arguments);
    checked.rules.check_selection();
    return checked;
  }

  FunctionCallInfo fcinfo;

 private:
  const pipeline::RuleSet& use(CallSite& site) {
    settle();
    entry_ = &site.rules(fcinfo);
    metered_before_ = metered_bytes;
    return entry_->rules;
  }

  void settle() noexcept {
    if (entry_ != nullptr && metered_bytes != metered_before_) {
      if (metered_bytes > metered_before_) {
        cache.grow(*entry_, metered_bytes - metered_before_);
      } else {
        cache.shrink(*entry_, metered_before_ - metered_bytes);
      }
    }
    entry_ = nullptr;
  }

  CacheEntry* entry_ = nullptr;
  std::size_t metered_before_ = 0;
};

}  // namespace route_router::pg

// Defines the C entry point `name`, within namespace route_router::pg. The braces that follow are
// its body, which has `Call& call`, returns a Datum and may throw.
#define SQL_FUNCTION(name)              \
  static Datum name##_body(Call& call); \
  extern "C" {                          \
  PG_FUNCTION_INFO_V1(name);            \
  Datum name(PG_FUNCTION_ARGS) {        \
    return run_body(                    \
        [](FunctionCallInfo info) {     \
          Call call(info);              \
          return name##_body(call);     \
        },                              \
        fcinfo);                        \
  }                                     \
  }                                     \
  static Datum name##_body(Call& call)
