// The backend's compiled rule sets, by content and version. The least recently used go first when
// they outgrow route_router.cache_size; a rule set lives on while a call site holds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "flink/pipeline/rule_set.h"
#include "flink/version.h"
// PostgreSQL's headers come last.
#include "pg/postgres_api.h"

namespace route_router::pg {

struct CacheEntry {
  CacheEntry(const Value& rules, const Version* version)
      : rules(pipeline::read_document(rules), version) {}

  std::string key;
  pipeline::RuleSet rules;
  std::size_t bytes = 0;
  std::size_t first_bytes = 0;  // before anything was built on first use
  bool cached = false;
};

class Cache {
 public:
  struct Counts {
    std::uint64_t bytes = 0;
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;
    std::uint64_t evictions = 0;
  };

  // `version` is null for the one that the rules state.
  std::shared_ptr<CacheEntry> get(Datum rules, const Version* version);
  // For what an entry built on first use, and for what it dropped again.
  void grow(CacheEntry& entry, std::size_t bytes) noexcept;
  void shrink(CacheEntry& entry, std::size_t bytes) noexcept;
  void count_hit() { ++counts_.hits; }

  // Evicts until the entries fit the setting.
  void trim() noexcept;
  void reset() noexcept;

  std::size_t limit() const { return static_cast<std::size_t>(limit_kb) << 10; }
  std::size_t size() const { return by_key_.size(); }
  const Counts& counts() const { return counts_; }
  // Changes at each reset, after which call sites must let go of what they hold.
  std::uint64_t generation() const { return generation_; }

  int limit_kb = 64 << 10;  // the setting

 private:
  using Order = std::list<std::shared_ptr<CacheEntry>>;

  void evict(Order::iterator entry) noexcept;

  Order order_;  // the most recent first
  std::unordered_map<std::string_view, Order::iterator> by_key_;
  Counts counts_;
  std::uint64_t generation_ = 0;
};

extern Cache cache;

// Where a function has these arguments. Without `mode` or `version`, the pipeline's own holds.
struct RuleArguments {
  std::string_view mode_text(FunctionCallInfo fcinfo) const;
  std::string_view version_text(FunctionCallInfo fcinfo) const;

  int rules;
  int mode = -1;
  int version = -1;
};

// What one place in a query remembers of its `rules` argument, so that a row need not detoast or
// hash them. It lives in fn_extra, which can outlast a statement.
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
    std::optional<routing::Mode> mode = {};  // once the rules have passed their check
  };

  CallSite(FunctionCallInfo fcinfo, RuleArguments arguments);
  void recognize(Datum rules);

  RuleArguments arguments_;
  bool constant_rules_;
  bool constant_options_;
  std::uint64_t generation_ = 0;
  std::vector<Seen> seen_;  // a join may alternate between rule sets
  Seen* current_ = nullptr;
  const Version* version_ = nullptr;  // as asked; null for the pipeline's own
  std::unique_ptr<CallSite> next_;    // for the function's other `rules` argument
  MemoryContextCallback cleanup_{};
};

}  // namespace route_router::pg
