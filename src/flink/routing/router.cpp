#include "flink/routing/router.h"

#include <utility>

#include "base/text.h"

namespace route_router::routing {
namespace {

using enum Mode;

constexpr std::size_t kCacheLine = 64;

std::optional<Mode> named_mode(std::string_view text) {
  for (Mode mode : {kAllMatch, kFirstMatch}) {
    if (equal_ignoring_case(text, name_of(mode))) return mode;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Mode> parse_mode_argument(std::string_view text) {
  std::optional<Mode> mode = named_mode(text);
  if (mode || equal_ignoring_case(text, kAsInPipeline)) return mode;
  throw Error(ErrorKind::kInvalidValue, "unknown mode " + quote(text),
              text.starts_with("3.") ? "The mode comes before the version; write version => '...'."
                                     : "Use ALL_MATCH, FIRST_MATCH or PIPELINE.");
}

Mode effective_mode(std::optional<Mode> argument, const std::optional<std::string>& route_mode,
                    const Version& version) {
  if (version.fixed_mode) return *version.fixed_mode;
  if (argument || !route_mode) return argument.value_or(kAllMatch);
  if (std::optional<Mode> mode = named_mode(*route_mode)) return *mode;
  throw Error(ErrorKind::kInvalidValue, "unknown route-mode " + quote(*route_mode),
              "Use ALL_MATCH or FIRST_MATCH.");
}

RuleError::RuleError(Error cause, std::size_t index, const RuleSpec& spec)
    : Error(std::move(cause)), index(index) {
  message = fmt::format("rule {}{}: {}", index + 1,
                        spec.line ? fmt::format(" (line {})", *spec.line) : "", message);
}

Router::Router(const std::vector<RuleSpec>& specs, const Version& version)
    : specs_(specs), version_(version), rules_(specs.size()), index_(compile()) {
  footprint_.add(rules_);
  footprint_.add(faults_);
}

std::vector<const TablePattern*> Router::compile() {
  std::vector<const TablePattern*> patterns(specs_.size());
  CompiledSizeLimit limit;
  for (std::size_t index = 0; index < specs_.size(); ++index) {
    poll_interrupt();
    limit.check();
    try {
      patterns[index] = &rules_[index].emplace(specs_[index], version_).source();
    } catch (Error& error) {
      const RuleError& fault = faults_.emplace_back(std::move(error), index, specs_[index]);
      for (const std::string* text : {&fault.message, &fault.hint, &fault.detail})
        footprint_.add(*text);
    }
  }
  return patterns;
}

std::optional<std::string_view> Router::apply(PatternIndex::Candidate candidate,
                                              const TableId& id) const {
  const Rule& rule = *rules_[candidate.pattern];  // NOLINT(bugprone-unchecked-optional-access)
  // Its cache lines are asked for together, where matching would wait for one after the other.
#pragma GCC unroll 16
  for (std::size_t at = 0; at < sizeof rule; at += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const char*>(&rule) + at);
  }
  __builtin_prefetch(&rule + 1);
  try {
    if (!rule.selector_matches(candidate.selector, id, scratch_)) return std::nullopt;
    return rule.sink_for(id, scratch_);
  } catch (Error& error) {
    error.message += ", for table " + quote(id.printed());
    throw RuleError(std::move(error), candidate.pattern, specs_[candidate.pattern]);
  }
}

std::vector<std::string> Router::resolve(const TableId& id, Mode mode) const {
  std::vector<std::string> sinks;
  route(id, mode, [&](std::size_t, std::string_view sink) { sinks.emplace_back(sink); });
  if (sinks.empty()) sinks.emplace_back(id.printed());
  return sinks;
}

}  // namespace route_router::routing
