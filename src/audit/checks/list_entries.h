// Which entries of a list of table patterns match nothing, and what was meant instead. The list is
// `tables`, `tables.exclude` or a topic mapping, and its subjects are tables or sink ids.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flink/routing/respell.h"
#include "flink/routing/table_id.h"
#include "flink/version.h"

namespace route_router::checks {

// How the entries of one list are read.
struct ListSyntax {
  Version version;
  routing::PartCount parts;
  char separator = ',';
  std::string database = {};  // the first of three parts, where it must be spelled out
};

struct TableList {
  // Adds the entries of `patterns`, which lies within `text`.
  void add_entries(std::string_view patterns);

  std::string_view text;  // the option's value
  ListSyntax syntax;
  // From an entry as typed to a pattern for `syntax.version`. Throws Error.
  std::function<std::string(std::string_view)> as_pattern;
  // Whether the list as a whole matches. Throws Error.
  std::function<bool(const routing::TableId&)> matches;
  bool is_exclusion = false;
  std::vector<std::string_view> entries = {};  // views into `text`
};

// What a list is matched against, by number.
struct Subjects {
  std::size_t count;
  // Valid until the next call. Nothing for one that the list never sees. Throws Error.
  std::function<std::optional<routing::TableId>(std::size_t)> id;
  // False for one that is not read even if it matches, such as a view.
  std::function<bool(std::size_t)> is_readable;
  // Whether a mended entry could be meant for it, if the list does not match it yet.
  std::function<bool(std::size_t)> may_be_meant;
};

struct Guess {
  routing::Respelling entry;
  std::optional<std::size_t> matches = {};  // how many further subjects it must match, if known
};

struct UnusedEntry {
  std::size_t entry;
  // A subject that it matches, and that is not read.
  std::optional<std::size_t> unreadable = {};
  // It spells out the name of `unreadable`, beside others that are read.
  bool is_partly_used = false;
  std::vector<Guess> guesses = {};  // the caller's own, which are tried first

  // The explanation, if there is one: sentences, the subject that shows it, and the text to write.
  std::string cause = {};
  std::optional<std::size_t> example = {};
  std::optional<std::string> cure = {};  // empty if the entry is to be removed
};

std::vector<UnusedEntry> find_unused_entries(const TableList& list, const Subjects& subjects);

// Gives each entry the likeliest guess that matches a subject which the list misses.
void explain_unused_entries(const TableList& list, const Subjects& subjects,
                            std::vector<UnusedEntry>& unused);

// The option's value with every cure in it.
std::string mended_list(const TableList& list, const std::vector<UnusedEntry>& unused);

}  // namespace route_router::checks
