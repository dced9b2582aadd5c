#include "flink/connectors/sink_facts.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <utility>

#include "base/keys.h"
#include "base/text.h"
#include "flink/connectors/kafka_topic.h"
#include "flink/connectors/sink_traits.h"

namespace route_router::connectors {
namespace {

using enum SinkTraits::Naming;
using enum SinkTraits::Rename;

constexpr std::size_t kPostgresNameBytes = 63;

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
  return c < 0x80 && characters.find(static_cast<char>(c)) != std::string_view::npos;
}

std::optional<Breach> check_name(const NameRule& rule, std::string_view name) {
  if (name.empty()) return Breach{"is empty", "Give every part of the sink id a name."};
  const bool many_bytes = name.size() > rule.max_bytes;
  if (many_bytes || count_chars(name) > rule.max_chars) {
    const std::string limit = many_bytes ? std::to_string(rule.max_bytes) + " bytes"
                                         : std::to_string(rule.max_chars) + " characters";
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

bool needs_lower_case(const Connector& sink, const Version& version) {
  return version.release < traits_of(sink.type).hive_takes_upper_case_since &&
         equal_ignoring_case(sink.option("catalog.properties.metastore"), "hive") &&
         !equal_ignoring_case(sink.option("catalog.properties.allow-upper-case"), "true");
}

std::string quote_names(const std::vector<std::string_view>& names, const std::string& mark) {
  std::string result;
  for (std::string_view name : names) {
    if (!result.empty()) result += '.';
    result.append(mark).append(replace_all(name, mark, mark + mark)).append(mark);
  }
  return result;
}

}  // namespace

std::string downstream_name(const std::optional<Connector>& sink, std::string_view id) {
  const SinkTraits& traits = traits_of(sink);
  if (sink && traits.naming == kTopic) {
    const KafkaTopic topic = kafka_topic(*sink, id);
    if (topic.given) return std::string(*topic.given).append("/").append(id);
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
    return refusal(what + (" " + breach->cause), std::move(breach->hint));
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
  const bool needs_two =
      traits.refuses_namespace_since && release >= traits.refuses_namespace_since;
  const std::vector<std::string_view> parts = needs_two ? split(id, '.') : used_parts(traits, id);
  if (parts.size() != 2) {
    return refusal("it needs a database and a table",
                   fmt::format("Route the table to an id of two parts, such as {}.",
                               quote(std::string(parts.size() > 2 ? parts[1] : "ods")
                                         .append(".")
                                         .append(parts.back()))));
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
  if (!needs_lower_case(*sink, version)) return std::nullopt;
  std::optional<Breach> breach = check_name({.lower_case = true}, id);
  if (!breach) return std::nullopt;
  return SinkNameProblem{
      fmt::format("{} refuses sink {} in a Hive metastore on this version: the name {}",
                  traits_of(sink).product, quote(id), breach->cause),
      std::move(breach->hint)};
}

std::optional<std::string> rename_statement(const std::optional<Connector>& sink,
                                            std::string_view from, std::string_view to) {
  const SinkTraits& traits = traits_of(sink);
  const bool postgres = traits.rename == kPostgres;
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
  const std::string mark = postgres ? "\"" : "`";
  const std::string old_name = quote_names(before, mark);
  const std::string new_name = quote_names(after, mark);
  const std::string new_table = quote_names({after.back()}, mark);
  const std::string_view catalog = sink ? sink->option(kCatalogTypeKey) : "";
  switch (traits.rename) {
    case kPostgres:
      return fmt::format("ALTER TABLE {} RENAME TO {};", old_name, new_table);
    case kBare:
      return fmt::format("ALTER TABLE {} RENAME {};", old_name, new_table);
    case kByCatalog:
      if (!equal_ignoring_case(catalog, "hive") && !equal_ignoring_case(catalog, "glue")) break;
      [[fallthrough]];
    case kQualified:
      return fmt::format("ALTER TABLE {} RENAME TO {};", old_name, new_name);
    case kRenameTable:
      return fmt::format("RENAME TABLE {} TO {};", old_name, new_name);
    case kNone:
      break;
  }
  return std::nullopt;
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
