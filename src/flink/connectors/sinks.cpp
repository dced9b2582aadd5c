#include "flink/connectors/sinks.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "base/interrupt.h"
#include "base/text.h"
#include "flink/connectors/option_values.h"
#include "flink/sinks/kafka.h"

namespace route_router::connectors {
namespace {

using enum SinkTraits::Naming;
using enum SinkStatementForms::Rename;

constexpr std::size_t kPostgresNameBytes = 63;

constexpr std::string_view kPartitionKey = "partition.key";

constexpr SinkTraits kNoSink = {
    .factory = {},
    .statements = {.syntax = sqltext::Syntax::kPostgres,
                   .rename = kPostgres,
                   .rename_caution = "Views and grants follow a table to its new name, and a view "
                                     "keeps it from being dropped. So make them again afterwards."},
    .unchecked =
        "The rules name no sink type, so no sink's naming rules were checked, and "
        "statements are in PostgreSQL's dialect."};
constexpr SinkTraits kUnknownSink = {};

// The parts of the id that the sink uses.
std::vector<std::string_view> used_parts(const SinkTraits& traits, std::string_view id) {
  std::vector<std::string_view> parts = split(id, '.');
  if (traits.naming == kLastTwo && parts.size() > 2) parts.erase(parts.begin(), parts.end() - 2);
  if (traits.naming == kNamespaceAndTable) {
    parts = {parts.size() > 2 ? parts.front() : "default", parts.back()};
  }
  return parts;
}

struct Breach {
  std::string cause;  // the end of "the name ..."
  std::string hint;
};

bool is_in(std::string_view characters, char32_t c) {
  return c < 0x80 && contains(characters, static_cast<char>(c));
}

std::optional<Breach> check_name(const NameRule& rule, std::string_view name) {
  if (name.empty()) return Breach{"is empty", "Give every part of the sink id a name."};
  const bool many_bytes = name.size() > rule.max_bytes;
  if (many_bytes || count_chars(name) > rule.max_chars) {
    const std::string limit = many_bytes ? fmt::format("{} bytes", rule.max_bytes)
                                         : fmt::format("{} characters", rule.max_chars);
    return Breach{"is longer than " + limit,
                  fmt::format("Route the table to a name of at most {}.", limit)};
  }
  for (std::size_t at = 0, next = 0; at < name.size(); at = next) {
    const char32_t c = next_char(name, next);
    const bool allowed =
        !rule.only || is_ascii_alnum(c) || is_in(*rule.only, c) || (c >= 0x80 && rule.non_ascii);
    if (!allowed || is_in(rule.never, c)) {
      return Breach{"holds " + quote(name.substr(at, next - at)),
                    "Route the table to a name of ASCII letters, digits and underscores."};
    }
    if (rule.lower_case && static_cast<char32_t>(u_tolower(static_cast<UChar32>(c))) != c) {
      return Breach{"is not in lower case",
                    "Route the table to a lower-case name: Flink CDC does not change letter case."};
    }
  }
  const bool bad_prefix = !rule.never_prefix.empty() && name.starts_with(rule.never_prefix);
  if (bad_prefix || contains(rule.never_first, name.substr(0, 1))) {
    return Breach{"starts with " + quote(bad_prefix ? rule.never_prefix : name.substr(0, 1)),
                  "Route the table to a name that starts with a letter."};
  }
  if (rule.no_second_underscore && name[0] == '_' &&
      (name.size() == 1 || !is_ascii_alnum(name[1]))) {
    return Breach{R"(has no letter or digit after its leading "_")",
                  "Route the table to a name that starts with a letter."};
  }
  return std::nullopt;
}

std::string quote_names(const std::vector<std::string_view>& names, sqltext::Syntax syntax) {
  std::string result;
  for (std::string_view name : names)
    result.append(result.empty() ? "" : ".").append(quote_name(name, syntax));
  return result;
}

const TypeLimit* find_limit(const SinkTraits& traits, Release release,
                            const ArrivingColumn& column) {
  for (const TypeLimit& limit : traits.type_limits) {
    if (limit.root == column.type.root && release < limit.mended_in &&
        (column.is_key || !limit.only_in_key) && !(column.is_unsigned && limit.only_if_signed)) {
      return &limit;
    }
  }
  return nullptr;
}

// The first release on which no row holds.
Release end_of_limits(const SinkTraits& traits, Release release, const ArrivingColumn& column) {
  while (const TypeLimit* limit = find_limit(traits, release, column)) release = limit->mended_in;
  return release;
}

// The ids of `partition.key`, each with the text of its columns.
std::vector<std::pair<std::string_view, std::string_view>> partition_entries(
    const SinkTraits& traits, std::string_view value) {
  std::vector<std::pair<std::string_view, std::string_view>> entries;
  for (std::string_view entry : split(value, ';')) {
    poll_interrupt();
    if (traits.partition_key == SinkTraits::PartitionKey::kTrimmed) entry = trim(entry);
    if (const std::size_t colon = entry.find(':'); colon != std::string_view::npos)
      entries.emplace_back(entry.substr(0, colon), entry.substr(colon + 1));
  }
  return entries;
}

}  // namespace

std::span<const ConnectorOptions> known_sinks() {
  return Registration<SinkTraits>::known().factories;
}

const SinkTraits& traits_of(std::string_view type) {
  if (type.empty()) return kNoSink;
  for (const SinkTraits* traits : Registration<SinkTraits>::known().traits) {
    if (traits->factory.type == type) return *traits;
  }
  return kUnknownSink;
}

const SinkTraits& traits_of(const std::optional<Connector>& sink) {
  return traits_of(sink ? std::string_view(sink->type) : "");
}

std::string downstream_name(const std::optional<Connector>& sink, std::string_view id) {
  const SinkTraits& traits = traits_of(sink);
  if (sink && traits.naming == kTopic) {
    const KafkaTopic topic = kafka_topic(*sink, id);
    if (topic.given) return fmt::format("{}/{}", *topic.given, id);
    return topic.known ? replace_all(id, ".", "_") : std::string(id);
  }
  const std::vector<std::string_view> parts = used_parts(traits, id);
  return join({parts.begin(), parts.end()}, ".");
}

std::string downstream_key(const std::optional<Connector>& sink, std::string_view id) {
  return fold_case(downstream_name(sink, id));
}

std::optional<SinkNameProblem> check_sink_name(const std::optional<Connector>& sink,
                                               std::string_view id, Release release) {
  const SinkTraits& traits = traits_of(sink);
  if (traits.product.empty()) return std::nullopt;
  const auto refusal = [&](const std::string& why, std::string hint) {
    return SinkNameProblem{fmt::format("{} refuses sink {}: {}", traits.product, quote(id), why),
                           std::move(hint)};
  };
  const auto check = [&](const char* what, const NameRule& rule,
                         std::string_view name) -> std::optional<SinkNameProblem> {
    std::optional<Breach> breach = check_name(rule, name);
    if (!breach) return std::nullopt;
    return refusal(fmt::format("{} {}", what, breach->cause), std::move(breach->hint));
  };

  if (traits.naming == kWholeId) return check("the name", traits.table, id);
  if (sink && traits.naming == kTopic) {
    const KafkaTopic topic = kafka_topic(*sink, id);
    if (!topic.known || contains(topic.given.value_or(""), "${")) return std::nullopt;
    auto problem = check("the topic", traits.table, topic.given.value_or(std::string(id)));
    if (problem && topic.given) {
      problem->hint =
          fmt::format("Correct the topic {} in the sink's options.", quote(*topic.given));
      problem->key = sink->option(kTopicKey).empty() ? kTopicMappingKey : kTopicKey;
    }
    return problem;
  }
  const bool needs_two = release >= traits.refuses_namespace_since;
  const std::vector<std::string_view> parts = needs_two ? split(id, '.') : used_parts(traits, id);
  if (parts.size() != 2) {
    return refusal("it needs a database and a table",
                   fmt::format("Route the table to an id of two parts, such as {}.",
                               quote(fmt::format("{}.{}", parts.size() > 2 ? parts[1] : "ods",
                                                 parts.back()))));
  }
  if (auto problem = check("the database name", traits.database, parts[0])) return problem;
  if (auto problem = check("the table name", traits.table, parts[1])) return problem;
  if (!traits.table_on_older_servers) return std::nullopt;
  auto problem = check("the table name", *traits.table_on_older_servers, parts[1]);
  if (problem) {
    problem->certain = false;
    problem->message.insert(0, "older ");
    problem->hint += " A newer server takes any character in a table name by default.";
  }
  return problem;
}

std::optional<SinkNameProblem> check_sink_name(const std::optional<Connector>& sink,
                                               std::string_view id, const Version& version) {
  if (auto problem = check_sink_name(sink, id, version.release); problem || !sink) return problem;
  const SinkTraits& traits = traits_of(sink);
  if (traits.where_names_are_lower_case == nullptr) return std::nullopt;
  const std::string_view where = traits.where_names_are_lower_case(*sink, version.release);
  if (where.empty()) return std::nullopt;
  std::optional<Breach> breach = check_name({.lower_case = true}, id);
  if (!breach) return std::nullopt;
  return SinkNameProblem{fmt::format("{} refuses sink {} {}: the name {}", traits.product,
                                     quote(id), where, breach->cause),
                         std::move(breach->hint)};
}

std::optional<std::string> rename_statement(const std::optional<Connector>& sink,
                                            std::string_view from, std::string_view to) {
  const SinkTraits& traits = traits_of(sink);
  const SinkStatementForms& forms = traits.statements;
  if (forms.rename == kNone) return std::nullopt;
  if (sink && forms.can_rename != nullptr && !forms.can_rename(*sink)) return std::nullopt;
  const bool postgres = forms.rename == kPostgres;
  const std::vector<std::string_view> before = used_parts(traits, from);
  const std::vector<std::string_view> after = used_parts(traits, to);
  const auto is_unusable = [&](std::string_view name) {
    return name.empty() || (postgres && name.size() > kPostgresNameBytes);
  };
  if (!std::equal(before.begin(), before.end() - 1, after.begin(), after.end() - 1) ||
      before.back() == after.back() || (!postgres && before.size() != 2) ||
      std::any_of(before.begin(), before.end(), is_unusable) || is_unusable(after.back())) {
    return std::nullopt;
  }
  const auto syntax = postgres ? sqltext::Syntax::kPostgres : sqltext::Syntax::kMySql;
  const std::string old_name = quote_names(before, syntax);
  if (forms.rename == kRenameTable) {
    return fmt::format("RENAME TABLE {} TO {};", old_name, quote_names(after, syntax));
  }
  return fmt::format(
      "ALTER TABLE {} RENAME {}{};", old_name, forms.rename == kBare ? "" : "TO ",
      forms.rename == kQualified ? quote_names(after, syntax) : quote_name(after.back(), syntax));
}

std::optional<std::string_view> RestatedOptions::read(const Connector& sink, std::string_view key) {
  const auto given = sink.keys.find(key);
  if (given == sink.keys.end() || given->second.shape != GivenKey::Shape::kText) return {};
  if (sink.options.contains(key) && !is_unfilled(sink.option(key))) return sink.option(key);
  unknown.emplace_back(key);
  return {};
}

RestatedOptions restate_options(const std::optional<Connector>& sink,
                                std::span<const StandIn> tables) {
  RestatedOptions restated;
  std::map<std::string_view, std::string_view> others;
  for (const StandIn& table : tables) others.emplace(table.id, table.other);
  if (!sink || std::ranges::all_of(tables, [](const StandIn& t) { return t.id == t.other; }))
    return restated;
  const SinkTraits& traits = traits_of(sink);
  if (traits.restate_partitions != nullptr) traits.restate_partitions(*sink, tables, restated);
  if (traits.partition_key == SinkTraits::PartitionKey::kNoOption) return restated;
  std::vector<std::string> entries;
  for (const auto& [id, columns] :
       partition_entries(traits, restated.read(*sink, kPartitionKey).value_or(""))) {
    if (const auto other = others.find(id); other != others.end())
      entries.push_back(fmt::format("{}:{}", other->second, columns));
  }
  if (!entries.empty()) restated.values[std::string(kPartitionKey)] = join(entries, ";");
  return restated;
}

std::vector<std::string> partition_columns(const Connector& sink, const TextPool& ids) {
  const SinkTraits& traits = traits_of(sink.type);
  if (traits.partition_columns != nullptr) return traits.partition_columns(sink, ids);
  std::vector<std::string> all(ids.size());
  if (traits.partition_key == SinkTraits::PartitionKey::kNoOption) return all;
  for (const auto& [id, columns] : partition_entries(traits, sink.option(kPartitionKey))) {
    if (const auto number = ids.find(id)) all[*number] = replace_all(columns, " ", "");
  }
  return all;
}

bool lists_change(std::string_view list, std::string_view change) {
  const std::vector<std::string_view> words = split(change, '.');
  return std::ranges::any_of(split(list, ','), [&](std::string_view tag) {
    return tag == change || tag == words[0] || tag == words[1] || tag == "all";
  });
}

// Like PaimonDataSinkFactory, it trims nothing.
std::optional<ColumnsBySink> partitions_in_key(const std::optional<Connector>& sink,
                                               Release release) {
  if (!sink || release < traits_of(sink).partitions_join_key_since) return std::nullopt;
  ColumnsBySink partitions;
  for (const std::string_view entry : split(sink->option(kPartitionKey), ';')) {
    poll_interrupt();
    const std::vector<std::string_view> sides = split(entry, ':');
    if (sides.size() != 2) continue;
    const std::vector<std::string_view> names = split(sides[1], ',');
    partitions[sides[0]] = {names.begin(), names.end()};
  }
  return partitions;
}

void judge_column(const SinkTraits& traits, const SinkSetup& sink, const ArrivingColumn& column,
                  std::vector<ColumnFault>& faults) {
  if (const TypeLimit* limit = find_limit(traits, sink.release, column)) {
    const std::string kind = kind_of(column.type);
    faults.push_back(
        {.cause = limit->only_in_key ? ColumnFault::Cause::kKey : ColumnFault::Cause::kType,
         .harm = limit->harm,
         .subject = kind,
         .problem = fmt::format(fmt::runtime(limit->problem), kind),
         .mended_in = end_of_limits(traits, sink.release, column),
         .cast = limit->cast});
  }
  if (traits.judge_column != nullptr) traits.judge_column(column, sink, faults);
}

std::optional<std::string> sink_type_of(const std::optional<Connector>& sink, Release release,
                                        const ArrivingColumn& column) {
  const SinkTraits& traits = traits_of(sink);
  if (!sink || traits.type_of == nullptr || !column.type.is_known()) return std::nullopt;
  const TypeLimit* limit = find_limit(traits, release, column);
  if (limit != nullptr && limit->harm == Harm::kStopsJob) return std::nullopt;
  return traits.type_of(column, {*sink, release});
}

std::vector<std::string> unchecked_for(const std::optional<Connector>& sink) {
  const SinkTraits& traits = traits_of(sink);
  std::vector<std::string> sentences = {std::string(traits.unchecked)};
  const TopicMapping* mapping = sink ? topic_mapping_of(*sink) : nullptr;
  if (mapping != nullptr && !mapping->is_readable()) {
    sentences.emplace_back(fmt::format(
        "Topic names were not checked, because {} could not be read.", kTopicMappingKey));
  }
  return sentences;
}

}  // namespace route_router::connectors
