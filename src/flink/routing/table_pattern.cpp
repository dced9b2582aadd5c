#include "flink/routing/table_pattern.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "flink/routing/dialect.h"
#include "flink/routing/respell.h"

namespace route_router::routing {
namespace {

regex::Pattern compile(Spelled& spelled, const Version& version) {
  try {
    return {std::move(spelled.text), version.ignores_case};
  } catch (regex::PatternError& error) {
    error.offset = spelled.origin[error.offset];
    throw;
  }
}

std::string describe(const regex::PatternError& error, const std::string& option) {
  switch (error.kind) {
    case ErrorKind::kUnsupported:
      return option + " cannot be reproduced exactly: " + error.message;
    case ErrorKind::kLimit:
      return option + " exceeds a limit: " + error.message;
    default:
      return fmt::format("invalid {}: {}", option, error.message);
  }
}

}  // namespace

TablePattern::TablePattern(std::string_view typed, const Version& version) {
  if (typed.size() > kMaxPatternBytes) {
    throw regex::PatternError(ErrorKind::kLimit, "text beyond the first 1 MB", kMaxPatternBytes);
  }
  if (version.dialect == Dialect::kWholeId) {
    Spelled spelled = spell_whole_id(typed);
    whole_ = compile(spelled, version);
    return;
  }
  CompiledSizeLimit limit;
  for (SpelledSelector& spelled : spell_parts(typed, version.collapses_equal_parts)) {
    Selector& selector = selectors_.emplace_back(spelled.size());
    for (std::size_t part = 0; part < spelled.size(); ++part) {
      for (Spelled& piece : spelled[part]) {
        limit.check();
        selector[part].push_back(compile(piece, version));
      }
      footprint_.add(selector[part]);
    }
    footprint_.add(selector);
  }
  footprint_.add(selectors_);
}

bool TablePattern::matches(const TableId& id) const {
  if (whole_) return whole_->matches(id.subject());
  for (std::size_t selector = 0; selector < selectors_.size(); ++selector) {
    if (selector_matches(selector, id)) return true;
  }
  return false;
}

bool TablePattern::selector_matches(std::size_t selector, const TableId& id) const {
  const Selector& parts = selectors_[selector];
  if (parts.size() < id.part_count()) return false;
  for (std::size_t from_right = id.part_count(); from_right-- > 0;) {
    regex::Subject name = id.part_from_right(from_right);
    const std::vector<regex::Pattern>& pieces = parts[parts.size() - 1 - from_right];
    auto matches = [&](const regex::Pattern& piece) {
      poll_interrupt();
      return piece.matches(name);
    };
    if (std::none_of(pieces.begin(), pieces.end(), matches)) return false;
  }
  return true;
}

regex::Skeletons TablePattern::selector_skeletons(std::size_t selector,
                                                  std::size_t part_count) const {
  const Selector& parts = selectors_[selector];
  if (parts.size() < part_count) return {};
  regex::Skeletons result = {""};
  for (std::size_t part = parts.size() - part_count; part < parts.size(); ++part) {
    regex::Skeletons names;
    for (const regex::Pattern& piece : parts[part]) {
      regex::Skeletons some = regex::skeletons_of(piece.tree().root);
      std::move(some.begin(), some.end(), std::back_inserter(names));
    }
    result = regex::concatenate(std::move(result), std::move(names));
    if (part + 1 < parts.size()) result = regex::concatenate(std::move(result), {"."});
  }
  return result;
}

std::string TablePattern::regex() const {
  if (whole_) return whole_->regex();
  std::vector<std::string> shown_selectors;
  for (const Selector& selector : selectors_) {
    std::vector<std::string> shown_parts;
    for (const std::vector<regex::Pattern>& pieces : selector) {
      std::vector<std::string> regexes(pieces.size());
      std::transform(pieces.begin(), pieces.end(), regexes.begin(),
                     std::mem_fn(&regex::Pattern::regex));
      shown_parts.push_back(join(regexes, "|"));
    }
    shown_selectors.push_back(join(shown_parts, " . "));
  }
  return join(shown_selectors, ", ");
}

TablePattern compile_option(std::string_view key, std::string_view typed, const Version& version) {
  try {
    return {typed, version};
  } catch (const regex::PatternError& fault) {
    std::size_t position = count_chars(typed.substr(0, fault.offset)) + 1;
    Error error(fault.kind,
                fmt::format("{} at position {}",
                            describe(fault, fmt::format("{} {}", key, quote(typed))), position));
    if (fault.kind != ErrorKind::kInvalidPattern) throw Error(std::move(error));
    if (std::optional<Respelling> mended = respell(typed, version)) {
      error.detail = mended->cause;
      error.hint = write_instead(typed, mended->pattern);
    }
    throw Error(std::move(error));
  }
}

}  // namespace route_router::routing
