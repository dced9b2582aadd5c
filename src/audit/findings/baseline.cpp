#include "audit/findings/baseline.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/keys.h"
#include "base/sha256.h"
#include "base/text.h"
#include "base/value.h"

namespace route_router {
namespace {

constexpr std::size_t kFingerprintDigits = 32;
// A longer name, such as a pattern that lists a thousand tables, is replaced by its hash.
constexpr std::size_t kLongestNameBytes = 300;

// The details that say what is wrong. The others are examples, counts and suggestions, which change
// while the fault stays the same.
constexpr auto kNamingDetails = std::to_array<std::string_view>(
    {"block",      "changes",     "check",     "column",   "columns",   "entry",
     "expected",   "family",      "fault",     "jobs",     "key",       "new_topic",
     "new_type",   "old_sinks",   "old_topic", "old_type", "other_job", "question",
     "refused_by", "requirement", "sinks",     "state",    "variable"});

// Whether the finding's table is one example of many.
bool has_example(const ListedFinding& finding) {
  constexpr auto kOnRules = std::to_array<std::string_view>({"suffix_leak", "overlap", "shadowed"});
  constexpr auto kOnSinks = std::to_array<std::string_view>(
      {"sink_name", "key_collision", "mixed_merge", "shared_across_jobs", "not_checked"});
  return is_one_of(finding.code.name(), kOnRules) || is_about_two_sinks(finding) ||
         finding.advice->details.find("fault") != nullptr ||
         (finding.sink_table && is_one_of(finding.code.name(), kOnSinks));
}

void add_name(std::string& identity, std::string_view label, const Value& name) {
  const auto needs_no_escape = [](char c) { return c >= ' ' && c != '"' && c != '\\'; };
  // The usual name is spelled here, since there may be a million.
  const bool is_plain =
      name.type == Value::Type::kString && std::ranges::all_of(name.text, needs_no_escape);
  std::string spelled = is_plain ? fmt::format(R"("{}")", name.text) : to_json(name);
  if (spelled.size() > kLongestNameBytes)
    spelled = fmt::format(R"("sha256:{}")", fingerprint_of(spelled));
  identity.append(" ").append(label).append("=").append(spelled);
}

Value rule_name(const pipeline::Document& document, std::size_t rule) {
  if (rule >= document.rules.size()) return {};
  const routing::RuleSpec& spec = document.rules[rule];
  return Value::of(std::array{spec.source_table, spec.sink_table});
}

// The rule or transform that the finding is about.
void add_item(std::string& identity, const ListedFinding& finding,
              const pipeline::Document& document) {
  const Place& place = finding.advice->place;
  if (place.block == "transform" && place.item && *place.item < document.transforms.size()) {
    add_name(identity, "transform", Value::of(document.transforms[*place.item].source_table));
  } else if (finding.rule) {
    add_name(identity, "rule", rule_name(document, *finding.rule));
  }
  const Value* other = finding.advice->details.find("other_rule");
  std::size_t number = 0;
  if (other != nullptr && (finding.code == "overlap" || finding.code == "unproven")) {
    std::from_chars(other->text.data(), other->text.data() + other->text.size(), number);
    add_name(identity, "other_rule", rule_name(document, number - 1));
  }
}

std::string objects_of(const ListedFinding& finding, const pipeline::Document& document) {
  std::string objects;
  const bool has_table = finding.table_id && !has_example(finding);
  const bool is_proof = finding.code == "suffix_leak" || finding.code == "overlap";
  const bool has_sink = finding.sink_table && !is_proof;
  if (has_table) add_name(objects, "table", Value::of(finding.table_id));
  if (has_sink) add_name(objects, "sink", Value::of(finding.sink_table));
  // Where the sink is named, it does not matter which rule leads there.
  if (!has_sink) add_item(objects, finding, document);

  const Place& place = finding.advice->place;
  if (!has_table && !has_sink && !place.key.empty()) {
    add_name(objects, "at", Value::of(place.item ? place.key : place.block + "." + place.key));
  }
  const Value& details = finding.advice->details;
  for (std::size_t i = 0; !details.keys.empty() && i < kNamingDetails.size(); ++i) {
    const Value* detail = details.find(kNamingDetails[i]);
    if (detail == nullptr || detail->type == Value::Type::kNumber) continue;
    const bool repeats_place =
        !place.key.empty() && ((kNamingDetails[i] == "key" && detail->text == place.key) ||
                               (kNamingDetails[i] == "block" && detail->text == place.block));
    if (!repeats_place || has_table || has_sink) add_name(objects, kNamingDetails[i], *detail);
  }
  // With no object at all, only its words tell one fault from another.
  if (objects.empty() || finding.code == "unread_statement") {
    std::string words(finding.message);
    std::erase_if(words, is_digit);
    add_name(objects, "says", Value::of(words));
  }
  return objects;
}

constexpr std::string_view kBaselineHeading =
    "# The findings that route-audit --baseline leaves out. Delete a line to see one again.\n";
constexpr std::string_view kLostRows = "lost_rows=";

// The line's words, separated by blanks outside JSON's quotes. A `#` starts a comment. Nothing if a
// quote is never closed.
std::optional<std::vector<std::string_view>> words_of_entry(std::string_view line) {
  std::vector<std::string_view> words;
  for (line = trim(line); !line.empty() && line.front() != '#'; line = trim(line)) {
    bool in_quotes = false;
    std::size_t end = 0;
    for (; end < line.size() && (in_quotes || (line[end] != ' ' && line[end] != '\t')); ++end) {
      if (line[end] == '"') in_quotes = !in_quotes;
      if (line[end] == '\\' && in_quotes) ++end;
    }
    if (in_quotes) return std::nullopt;
    words.push_back(line.substr(0, end));
    line.remove_prefix(end);
  }
  return words;
}

bool is_label(std::string_view word) {
  return !word.empty() &&
         word.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos;
}

// `label=` and a JSON value.
bool is_named_object(std::string_view word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string_view::npos || !is_label(word.substr(0, equals))) return false;
  const std::string_view value = word.substr(equals + 1);
  return value == "null" || value == "true" || value == "false" ||
         (!value.empty() && contains("\"[{0123456789", value.substr(0, 1)));
}

bool read_entry(std::string_view line, Baseline& baseline) {
  auto words = words_of_entry(line);
  if (!words || words->empty()) return words.has_value();
  if (words->size() < 3 || !is_label((*words)[1]) ||
      !std::all_of(words->begin() + 2, words->end(), is_named_object)) {
    return false;
  }
  std::uint64_t lost_rows = 0;
  if (const std::string_view last = words->back(); last.starts_with(kLostRows)) {
    const char* end = last.data() + last.size();
    if (std::from_chars(last.data() + kLostRows.size(), end, lost_rows).ptr != end) return false;
    words->pop_back();
  }
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kInfo}) {
    if (words->front() != name_of(severity)) continue;
    baseline.add(severity, join({words->begin() + 1, words->end()}, " "), lost_rows);
    return true;
  }
  return false;
}

}  // namespace

std::string identity_of(const ListedFinding& finding, std::string_view job,
                        const pipeline::Document& document) {
  std::string identity(finding.code.name());
  if (!job.empty()) add_name(identity, "job", Value::of(job));
  return identity + objects_of(finding, document);
}

std::string with_member(std::string identity, std::string_view member) {
  add_name(identity, "with", Value::of(member));
  return identity;
}

std::string_view without_member(std::string_view identity) {
  return identity.substr(0, identity.rfind(" with=\""));
}

bool is_about_two_sinks(const ListedFinding& finding) {
  if (finding.code != "sink_collision") return false;
  const Value* other = finding.advice->details.find("other_sink");
  return other != nullptr && other->text != finding.sink_table;
}

std::string fingerprint_of(std::string_view identity) {
  return Sha256().add(identity).finish().substr(0, kFingerprintDigits);
}

void Baseline::add(Severity severity, std::string_view identity, std::uint64_t lost_rows) {
  const std::size_t entry = identities_.add(identity);
  if (entry == severities_.size()) severities_.push_back(severity);
  severities_[entry] = std::min(severities_[entry], severity);
  lost_rows_.resize(size());
  lost_rows_[entry] = std::max(lost_rows_[entry], lost_rows);
}

bool Baseline::covers(Severity severity, std::string_view identity, std::uint64_t lost_rows) const {
  const std::optional<std::size_t> entry = find(identity);
  return entry && severities_[*entry] <= severity && lost_rows <= lost_rows_[*entry];
}

std::size_t Baseline::finding_of(std::size_t entry) const {
  return find(without_member(identities_[entry])).value_or(entry);
}

std::size_t Baseline::count_findings() const {
  std::size_t count = 0;
  for (std::size_t entry = 0; entry < size(); ++entry) count += finding_of(entry) == entry ? 1 : 0;
  return count;
}

std::optional<Code> Baseline::code(std::size_t entry) const {
  return Code::find(identities_[entry].substr(0, identities_[entry].find(' ')));
}

std::string Baseline::line(std::size_t entry) const {
  std::string line = fmt::format("{} {}", name_of(severities_[entry]), identities_[entry]);
  if (lost_rows_[entry] != 0) line += fmt::format(" {}{}", kLostRows, lost_rows_[entry]);
  return line;
}

std::string Baseline::text() const {
  std::vector<std::size_t> entries(size());
  std::iota(entries.begin(), entries.end(), 0);
  std::ranges::sort(entries, {}, [&](std::size_t entry) {
    poll_interrupt();
    return std::pair(name_of(severities_[entry]), identities_[entry]);
  });
  std::string text(kBaselineHeading);
  for (const std::size_t entry : entries) text.append(line(entry)).append("\n");
  return text;
}

Baseline read_baseline(std::string_view text) {
  Baseline baseline;
  for (std::size_t number = 1; !text.empty(); ++number) {
    poll_interrupt();
    if (text.starts_with("\uFEFF")) text.remove_prefix(3);
    const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view line(text.begin(), end);
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    if (read_entry(line, baseline)) continue;
    const bool is_conflict =
        line.starts_with("<<<<<<<") || line.starts_with("=======") || line.starts_with(">>>>>>>");
    throw Error(ErrorKind::kInvalidValue,
                fmt::format("line {} {}", number,
                            is_conflict ? "marks a merge conflict" : "is no entry of a baseline"),
                is_conflict ? "Keep the lines of both sides, and remove the marks."
                            : "Give a file that --write-baseline wrote.");
  }
  return baseline;
}

}  // namespace route_router
