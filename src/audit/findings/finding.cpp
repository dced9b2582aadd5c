#include "audit/findings/finding.h"

#include <stdexcept>

#include "base/interrupt.h"
#include "base/text.h"
#include "tables/inventory/family.h"

namespace route_router {

std::vector<Edit> edits_between(const routing::RuleSpec& from, const routing::RuleSpec& to,
                                std::size_t rule) {
  std::vector<Edit> edits;
  for (const auto& [key, member] : kRuleMembers) {
    const std::optional<std::string>& value = to.*member;
    if (value == from.*member) continue;
    edits.push_back(
        {{"route", rule, key}, value ? Edit::Kind::kSet : Edit::Kind::kRemove, value.value_or("")});
  }
  return edits;
}

Finding finding_of(Code code, const Error& error) {
  const char* space = error.detail.empty() || error.hint.empty() ? "" : " ";
  return {.code = code,
          .message = error.message,
          .hint = error.detail + space + error.hint,
          .details = Value::object().add("sqlstate", Value::of(sqlstate(error.kind)))};
}

std::string and_more(std::size_t count, std::string_view noun) {
  return count > 1 ? " and " + amount(count - 1, fmt::format("more {}", noun)) : "";
}

void FindingList::add(const Finding& finding, std::size_t job, std::optional<int> line) {
  if (!finding.code.allows(finding.severity)) {
    throw std::logic_error(std::string(finding.code.name()) + " has an unregistered severity");
  }
  const auto keep = [&](const std::optional<std::string>& text) {
    return text ? std::optional(texts_.keep(*text)) : std::nullopt;
  };
  findings_.push_back({finding.code, finding.severity, static_cast<std::uint32_t>(job),
                       finding.rule, line, keep(finding.table_id), keep(finding.sink_table),
                       texts_.keep(finding.message), keep_advice(finding), finding.statement});
}

std::size_t FindingList::remove_if(const std::function<bool(const ListedFinding&)>& removes) {
  const std::size_t before = size();
  auto kept = findings_.begin();
  for (const ListedFinding& finding : findings_) {
    if (!removes(finding)) *kept++ = finding;
  }
  findings_.erase(kept, findings_.end());
  return before - size();
}

const Advice* FindingList::keep_advice(const Finding& finding) {
  const std::size_t hint = hints_.add(finding.hint);
  last_with_hint_.resize(hints_.size());
  const Advice*& last = last_with_hint_[hint];
  if (last == nullptr || last->details != finding.details || last->place != finding.place ||
      last->fix != finding.fix) {
    last = &advice_.emplace_back(Advice{finding.hint, finding.details, finding.place, finding.fix});
  }
  return last;
}

Groups<std::uint32_t> FindingList::group_alike() const {
  const auto shape_of = [](std::optional<std::string_view> text) {
    return text ? std::hash<std::string>()(inventory::family_key(*text)) : 0;
  };
  TextPool keys;
  std::vector<std::uint32_t> groups;
  groups.reserve(size());
  for (const ListedFinding& finding : findings_) {
    poll_interrupt();
    const std::size_t key[] = {shape_of(finding.message) ^ shape_of(finding.code.name()),
                               shape_of(finding.table_id) - 3 * shape_of(finding.sink_table),
                               std::size_t{finding.rule.value_or(UINT32_MAX)} << 32 |
                                   finding.job << 2 | static_cast<std::size_t>(finding.severity)};
    groups.push_back(keys.add({reinterpret_cast<const char*>(key), sizeof key}));
  }
  return {keys.size(), [&](const auto& put) {
            for (std::uint32_t index = 0; index < groups.size(); ++index) put(groups[index], index);
          }};
}

}  // namespace route_router
