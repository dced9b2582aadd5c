#include <algorithm>
#include <utility>

// PostgreSQL's headers come last.
#include "pg/cache.h"
#include "pg/datum.h"
#include "pg/errors.h"

namespace route_router::pg {
namespace {

// The entry's nodes in the list and the map, and its shared count.
constexpr std::size_t kBookkeepingBytes = 160;

constexpr std::size_t kMaxSeen = 64;

// get_fn_expr_arg_stable() will not do: it is also true of a PL/pgSQL variable that changes.
bool is_constant(FunctionCallInfo fcinfo, int argument) {
  Node* call = fcinfo->flinfo->fn_expr;
  if (argument < 0) return true;
  if (call == nullptr || !IsA(call, FuncExpr)) return false;
  List* arguments = castNode(FuncExpr, call)->args;
  return argument < list_length(arguments) && IsA(list_nth(arguments, argument), Const);
}

}  // namespace

Cache cache;

std::shared_ptr<CacheEntry> Cache::get(Datum rules, const Version* version) {
  check_document_size(rules, "rules are");
  std::string_view content = payload_of(rules);
  const auto key_on = [&](std::string_view name) {
    return std::string(name).append(" ").append(content);
  };
  const auto find = [&](std::string_view name) {
    const auto found = by_key_.find(key_on(name));
    return found == by_key_.end() ? order_.end() : found->second;
  };
  // Rules that state no version are kept under the default one, and compiled once for both.
  auto found = find(version != nullptr ? version->name : kDefaultVersion);
  if (version == nullptr && (found == order_.end() || (*found)->rules.document().version)) {
    found = find(kAsInPipeline);
  }
  if (found != order_.end()) {
    count_hit();
    order_.splice(order_.begin(), order_, found);
    return order_.front();
  }

  ++counts_.misses;
  meter_ceiling = limit() + kMaxCompiledBytes;
  std::size_t before = metered_bytes;
  auto entry = std::make_shared<CacheEntry>(read_json(rules), version);
  const bool is_stated = version == nullptr && entry->rules.document().version;
  entry->key = key_on(is_stated ? kAsInPipeline : entry->rules.version().name);
  Order added = {entry};
  by_key_.emplace(entry->key, added.begin());
  order_.splice(order_.begin(), added);
  entry->cached = true;
  grow(*entry, metered_bytes - before + entry->key.size() + sizeof(CacheEntry) + kBookkeepingBytes);
  entry->first_bytes = entry->bytes;
  return entry;
}

void Cache::grow(CacheEntry& entry, std::size_t bytes) noexcept {
  entry.bytes += bytes;
  if (!entry.cached) return;
  counts_.bytes += bytes;
  // What cannot fit even alone must not push the others out first.
  if (entry.bytes > limit()) evict(by_key_.find(entry.key)->second);
  trim();
}

void Cache::shrink(CacheEntry& entry, std::size_t bytes) noexcept {
  // A call with two rule sets charges one of them for both.
  bytes = std::min(bytes, entry.bytes - entry.first_bytes);
  entry.bytes -= bytes;
  if (entry.cached) counts_.bytes -= bytes;
}

void Cache::trim() noexcept {
  while (counts_.bytes > limit()) evict(std::prev(order_.end()));
}

void Cache::reset() noexcept {
  while (!order_.empty()) evict(order_.begin());
  counts_ = {};
  ++generation_;
}

void Cache::evict(Order::iterator entry) noexcept {
  ++counts_.evictions;
  counts_.bytes -= (*entry)->bytes;
  (*entry)->cached = false;
  by_key_.erase((*entry)->key);
  order_.erase(entry);
}

std::string_view RuleArguments::mode_text(FunctionCallInfo fcinfo) const {
  return mode < 0 ? kAsInPipeline : read_text(PG_GETARG_DATUM(mode));
}

std::string_view RuleArguments::version_text(FunctionCallInfo fcinfo) const {
  return version < 0 ? kAsInPipeline : read_text(PG_GETARG_DATUM(version));
}

CallSite::CallSite(FunctionCallInfo fcinfo, RuleArguments arguments)
    : arguments_(arguments),
      constant_rules_(is_constant(fcinfo, arguments.rules)),
      constant_options_(is_constant(fcinfo, arguments.mode) &&
                        is_constant(fcinfo, arguments.version)) {}

CallSite& CallSite::of(FunctionCallInfo fcinfo, RuleArguments arguments) {
  FmgrInfo* function = fcinfo->flinfo;
  auto* site = static_cast<CallSite*>(function->fn_extra);
  if (site == nullptr) [[unlikely]] {
    function->fn_extra = site = new CallSite(fcinfo, arguments);
    site->cleanup_.func = [](void* first) { delete static_cast<CallSite*>(first); };
    site->cleanup_.arg = site;
    MemoryContextRegisterResetCallback(function->fn_mcxt, &site->cleanup_);
  }
  while (site->arguments_.rules != arguments.rules ||
         site->arguments_.version != arguments.version) {
    if (site->next_ == nullptr) site->next_.reset(new CallSite(fcinfo, arguments));
    site = site->next_.get();
  }
  return *site;
}

CacheEntry& CallSite::rules(FunctionCallInfo fcinfo) {
  if (generation_ != cache.generation()) [[unlikely]] {
    generation_ = cache.generation();
    current_ = nullptr;
    seen_.clear();
  }
  if (current_ != nullptr && constant_rules_ && constant_options_) {
    cache.count_hit();
    return *current_->entry;
  }
  if (current_ == nullptr || !constant_options_) {
    version_ = parse_version_argument(arguments_.version_text(fcinfo));
  }
  recognize(PG_GETARG_DATUM(arguments_.rules));
  return *current_->entry;
}

void CallSite::recognize(Datum rules) {
  auto* value = reinterpret_cast<varlena*>(DatumGetPointer(rules));
  // These point to memory, which can hold something else next time.
  if (VARATT_IS_EXTERNAL(value) && !VARATT_IS_EXTERNAL_ONDISK(value)) {
    value = pg_call([value] { return detoast_external_attr(value); });
  }
  std::string_view raw(reinterpret_cast<const char*>(value),
                       constant_rules_ ? 0 : VARSIZE_ANY(value));
  // A TOAST pointer is trusted for one statement: once its value is gone, its OID can come back.
  TimestampTz statement = VARATT_IS_EXTERNAL(value) ? GetCurrentStatementStartTimestamp() : 0;
  for (auto seen = seen_.rbegin(); seen != seen_.rend(); ++seen) {
    if (seen->version != version_ || seen->statement != statement || seen->raw != raw) continue;
    current_ = &*seen;
    return cache.count_hit();
  }

  current_ = nullptr;
  std::shared_ptr<CacheEntry> entry = cache.get(PointerGetDatum(value), version_);
  seen_.push_back({std::string(raw), version_, statement, std::move(entry)});
  // Hold no more than the cache may, but always two, so that a pair can alternate at any size.
  std::size_t bytes = 0;
  for (const Seen& seen : seen_) bytes += seen.raw.size() + seen.entry->bytes;
  while (seen_.size() > kMaxSeen || (seen_.size() > 2 && bytes > cache.limit())) {
    bytes -= seen_.front().raw.size() + seen_.front().entry->bytes;
    seen_.erase(seen_.begin());
  }
  current_ = &seen_.back();
}

routing::Mode CallSite::checked_mode(FunctionCallInfo fcinfo) {
  if (current_->mode && constant_options_) return *current_->mode;
  auto argument = routing::parse_mode_argument(arguments_.mode_text(fcinfo));
  const pipeline::RuleSet& rules = current_->entry->rules;
  rules.check();
  return current_->mode.emplace(
      routing::effective_mode(argument, rules.document().route_mode, rules.version()));
}

}  // namespace route_router::pg
