#include "audit/job.h"

#include <initializer_list>

#include "base/interrupt.h"
#include "base/keys.h"
#include "base/limits.h"
#include "base/sha256.h"
#include "base/text.h"
#include "flink/pipeline/canonical_text.h"
#include "flink/schema/definition.h"

namespace route_router::audit {

Pipeline::Pipeline(const pipeline::RuleSet& rules, std::optional<routing::Mode> asked_mode,
                   std::string_view version)
    : rules(rules),
      asked_mode(asked_mode),
      is_version_asked(parse_version_argument(version) != nullptr),
      version(is_version_asked ? version : pipeline::own_version(rules.document())),
      sha256(Sha256().add(pipeline::canonical_text(rules.document())).finish()) {
  try {
    mode = routing::effective_mode(asked_mode, document().route_mode, rules.version());
    rules.check();
    rules.check_selection();
  } catch (const Error& error) {
    refusal = error;
  }
}

namespace {

// A misspelt name would silently drop a check, so every unknown member is refused.
void check_job_members(const Value& json, const std::string& what,
                       std::initializer_list<std::string_view> members) {
  const std::string known =
      fmt::format("Its members are {}.", join({members.begin(), members.end()}, ", "));
  if (!json.is_object()) throw Error(ErrorKind::kInvalidValue, what + " must be an object", known);
  for (const std::string& key : json.keys) {
    if (is_one_of(key, members)) continue;
    throw Error(ErrorKind::kInvalidValue,
                fmt::format("{} has an unknown member {}", what, quote(key)), known);
  }
}

std::string_view text_member(const Value& json, std::string_view key, std::string_view otherwise) {
  const Value* member = json.find(key);
  if (member == nullptr) return otherwise;
  if (member->is_scalar()) return member->text;
  throw Error(ErrorKind::kInvalidValue, quote(key) + " must be a string");
}

std::span<const Value> array_member(const Value& json, std::string_view key) {
  const Value* member = json.find(key);
  if (member == nullptr) return {};
  if (member->is_array()) return member->items;
  throw Error(ErrorKind::kInvalidValue, quote(key) + " must be an array");
}

}  // namespace

JobsFromJson::JobsFromJson(const Value& json, const inventory::Inventory& tables,
                           std::string_view version)
    : tables_(tables), version_(version) {
  parse_version_argument(version);
  const std::span<const Value> list = json.is_array() ? json.items : std::span(&json, 1);
  if (list.empty()) throw Error(ErrorKind::kInvalidValue, "there are no jobs");
  std::set<std::string> names;
  for (const Value& each : list) {
    try {
      const Job& job = jobs_.emplace_back(read_job(each, list.size() == 1));
      if (names.insert(job.name).second) continue;
      throw Error(ErrorKind::kInvalidValue, "an earlier job is also named " + quote(job.name));
    } catch (Error& error) {
      error.message.insert(0, fmt::format("job {}: ", names.size() + 1));
      throw;
    }
  }
}

Job JobsFromJson::read_job(const Value& json, bool is_alone) {
  check_job_members(json, "a job", {"name", "rules", "version", "mode", "tables", "history"});
  if (json.find("rules") == nullptr) throw Error(ErrorKind::kInvalidValue, "\"rules\" is missing");
  Job job = {.pipeline = read_pipeline(json, json),
             .tables = &read_tables(json),
             .name = std::string(text_member(json, "name", is_alone ? "job" : ""))};
  if (job.name.empty()) throw Error(ErrorKind::kInvalidValue, "\"name\" is missing");
  for (const Value& past : array_member(json, "history")) {
    const Value entry = past.is_scalar() ? Value::object().add("version", past) : past;
    check_job_members(entry, "an entry of the history", {"version", "rules", "mode"});
    job.history.push_back(read_pipeline(entry, json));
  }
  return job;
}

// What `json` lacks is as in `job`.
Pipeline JobsFromJson::read_pipeline(const Value& json, const Value& job) {
  if (rule_sets_.size() == kMaxEstatePipelines) {
    throw Error(
        ErrorKind::kLimit,
        fmt::format("there are more than {} jobs and entries of histories", kMaxEstatePipelines));
  }
  size_limit_.check();
  const std::string_view version =
      text_member(json, "version", text_member(job, "version", version_));
  const std::string_view mode = text_member(json, "mode", text_member(job, "mode", "PIPELINE"));
  const Value* rules = json.find("rules") != nullptr ? json.find("rules") : job.find("rules");
  return {rule_sets_.emplace_back(pipeline::read_document(*rules), parse_version_argument(version)),
          routing::parse_mode_argument(mode), version};
}

const inventory::Inventory& JobsFromJson::read_tables(const Value& json) {
  const Value* given = json.find("tables");
  if (given == nullptr) return tables_;
  for (const auto& [value, inventory] : inventories_) {
    poll_interrupt();
    if (*value == *given) return inventory;
  }
  inventory::InventoryBuilder builder;
  for (const Value& table : array_member(json, "tables")) {
    if (table.is_null()) continue;
    builder.add(table.is_scalar() ? schema::Definition{table.text}
                                  : schema::read_definition(table));
  }
  return inventories_.emplace_back(given, std::move(builder).finish()).second;
}

}  // namespace route_router::audit
