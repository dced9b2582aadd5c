// What one place in a query remembers of its `rules` argument, so that a row need not detoast or
// hash them. It lives in fn_extra, which can outlast a statement.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pg/cache.h"

namespace route_router::pg {

// Where a function has these arguments. Without `mode` or `version`, the pipeline's own holds.
struct RuleArguments {
  std::string_view mode_text(FunctionCallInfo fcinfo) const;
  std::string_view version_text(FunctionCallInfo fcinfo) const;

  int rules;
  int mode = -1;
  int version = -1;
};

class CallSite {
 public:
  static CallSite& of(FunctionCallInfo fcinfo, RuleArguments arguments);

  // The compiled rules for this call's arguments. They stay alive until the next call here.
  CacheEntry& rules(FunctionCallInfo fcinfo);
  // The mode in force for those rules, once they have passed their check. Throws Error.
  routing::Mode checked_mode(FunctionCallInfo fcinfo);

 private:
  // A value as it was passed: compressed, or just a TOAST pointer.
  struct Seen {
    std::string raw;
    const Version* version;
    TimestampTz statement;
    std::shared_ptr<CacheEntry> entry;
  };

  CallSite(FunctionCallInfo fcinfo, RuleArguments arguments);
  void recognize(Datum rules);

  RuleArguments arguments_;
  bool constant_rules_;
  bool constant_options_;
  std::uint64_t generation_ = 0;
  std::vector<Seen> seen_;  // a join may alternate between rule sets
  CacheEntry* current_ = nullptr;
  const Version* version_ = nullptr;  // as asked; null for the pipeline's own
  std::optional<routing::Mode> mode_;
  std::unique_ptr<CallSite> next_;  // for the function's other `rules` argument
  MemoryContextCallback cleanup_{};
};

}  // namespace route_router::pg
