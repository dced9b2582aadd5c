// Shards that are left out though others of their family are read: by one job, or by all the jobs
// of an estate.
#include <bitset>

#include "audit/checks/support.h"
#include "tables/inventory/family.h"

namespace route_router::checks {
namespace {

using estate::Estate;

// Which of an id's numbers, from the left, `tables` has a pattern for.
using OpenNumbers = std::bitset<64>;
constexpr std::size_t kMostKindsOfPattern = 16;  // in one family

// The number, which is a view into the text, and the rest of its word or else the dot before it.
std::string_view with_its_word(std::string_view text, std::string_view number) {
  const auto is_word = [](char c) {
    return is_ascii_letter(c) || c == '_' || c == '-' || static_cast<unsigned char>(c) >= 0x80;
  };
  const std::size_t first = number.data() - text.data();
  std::size_t start = first;
  while (start > 0 && is_word(text[start - 1])) --start;
  if (start == first && start > 0 && text[start - 1] == '.') --start;
  return text.substr(start, first - start + number.size());
}

// Equal for the ids that differ only in the open numbers.
std::string outline_of(std::string_view id, OpenNumbers open) {
  std::string outline;
  std::size_t copied = 0;
  const std::vector<std::string_view> numbers = inventory::numbers_in(id);
  for (std::size_t i = 0; i < std::min(numbers.size(), open.size()); ++i) {
    if (!open[i]) continue;
    const std::size_t start = numbers[i].data() - id.data();
    outline.append(id.substr(copied, start - copied)) += '\0';
    copied = start + numbers[i].size();
  }
  return outline.append(id.substr(copied));
}

// Finds the shards that outgrew a pattern in one source's `tables`.
class MissedShards {
 public:
  MissedShards(const RoutedTables& routed, const Connector& source)
      : routed_(routed), source_(source), selection_(routed.rules.selection()) {}

  void check(const Report& report) {
    std::vector<std::uint32_t> missed;
    for (std::uint32_t table = 0; table < routed_.size(); ++table) {
      poll_interrupt();
      if (!is_missed(table)) continue;
      missed.push_back(table);
      families_.add(inventory::family_key(routed_.tables.id(table)));
    }
    if (missed.empty()) return;
    patterns_.resize(families_.size());
    note_spelled_numbers();
    for (std::uint32_t table = 0; table < routed_.size(); ++table) {
      poll_interrupt();
      if (routed_.status(table) != Status::kExcluded) note_read(table);
    }
    for (const std::uint32_t table : missed) {
      poll_interrupt();
      const std::string_view id = routed_.tables.id(table);
      if (const auto sibling = find_sibling(id)) report(describe(id, *sibling));
    }
  }

 private:
  bool is_missed(std::size_t table) {
    const std::string_view id = routed_.tables.id(table);
    return routed_.status(table) == Status::kExcluded && is_captured(routed_.tables.kind(table)) &&
           std::ranges::any_of(id, is_digit) && lists(selection_, kExcludeKey, id) == false;
  }

  void note_spelled_numbers() {
    const std::string text =
        ascii_lower(replace_all(replace_all(source_.option(kTablesKey), "\\_", "_"), "\\-", "-"));
    for (const std::string_view number : inventory::numbers_in(text)) {
      poll_interrupt();
      spelled_.add(with_its_word(text, number));
    }
  }

  // A number is open if `tables` does not spell it out, as a list does, and takes another there.
  bool is_open(std::string_view id, std::string_view number) {
    const std::string word = ascii_lower(with_its_word(id, number));
    for (std::size_t start = 0; start + number.size() < word.size(); ++start) {
      if (spelled_.find(std::string_view(word).substr(start))) return false;
    }
    std::string other(id);
    char& last = other[number.data() - id.data() + number.size() - 1];
    for (last = '0'; last <= '9'; ++last) {
      if (last != number.back() && lists(selection_, kTablesKey, other) == true) return true;
    }
    return false;
  }

  void note_read(std::size_t table) {
    const std::string_view id = routed_.tables.id(table);
    const auto family = families_.find(inventory::family_key(id));
    if (!family || find_sibling(id)) return;
    const std::vector<std::string_view> numbers = inventory::numbers_in(id);
    OpenNumbers open;
    for (std::size_t i = 0; i < std::min(numbers.size(), open.size()); ++i) {
      open[i] = is_open(id, numbers[i]);
    }
    if (open.none()) return;
    std::vector<OpenNumbers>& known = patterns_[*family];
    if (known.size() < kMostKindsOfPattern && std::ranges::count(known, open) == 0) {
      known.push_back(open);
    }
    if (outlines_.add(outline_of(id, open)) == siblings_.size()) siblings_.push_back(id);
  }

  // A table that is read, and differs from this one only in open numbers.
  std::optional<std::string_view> find_sibling(std::string_view id) const {
    for (const OpenNumbers open :
         patterns_[families_.find(inventory::family_key(id)).value_or(0)]) {
      if (const auto outline = outlines_.find(outline_of(id, open))) return siblings_[*outline];
    }
    return std::nullopt;
  }

  Finding describe(std::string_view id, std::string_view sibling) const {
    const bool can_exclude = routed_.rules.version().source.has_exclude;
    return {.severity = Severity::kWarning,
            .code = "not_read",
            .line = line_of_key(source_.keys, kTablesKey, source_.line),
            .table_id = std::string(id),
            .message = fmt::format(
                "the source does not read table {}, though it reads {} by a pattern for its number",
                quote(id), quote(sibling)),
            .hint = fmt::format(
                R"(Widen the pattern in "tables": \d+ is any number. )"
                "If the table is left out on purpose, {}",
                can_exclude ? R"(name it in "tables.exclude".)" : "take it off the table list."),
            .details = Value::object().add("other_table", Value::of(sibling)),
            .place = source_place(kTablesKey)};
  }

  const RoutedTables& routed_;
  const Connector& source_;
  const connectors::Selection& selection_;
  TextPool spelled_;                                // as with_its_word() gives them
  TextPool families_;                               // those that have a missed table
  std::vector<std::vector<OpenNumbers>> patterns_;  // in step with `families_`
  TextPool outlines_;                               // of the tables that are read
  std::vector<std::string_view> siblings_;          // in step with `outlines_`
};

constexpr std::uint32_t kNoReader = UINT32_MAX;

struct Shard {
  std::string_view id;
  std::uint32_t server = 0;
  std::uint32_t reader = kNoReader;  // the first job that reads it
};

// By their numbers as sources. The id is empty for one that cannot be read or judged.
std::vector<Shard> list_shards(const Estate& estate) {
  const std::vector<estate::Job>& jobs = estate.jobs();
  std::set<std::uint32_t> unknown_servers;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (jobs[job].routed == nullptr) unknown_servers.insert(estate.server_of(job));
  }
  std::vector<Shard> shards(estate.source_count());
  std::set<const inventory::Inventory*> listed;
  for (std::uint32_t job = 0; job < jobs.size(); ++job) {
    if (unknown_servers.contains(estate.server_of(job))) continue;
    const RoutedTables& routed = *jobs[job].routed;
    const bool is_new_list = listed.insert(&routed.tables).second;
    for (std::size_t table = 0; table < routed.size(); ++table) {
      poll_interrupt();
      const bool is_read = routed.status(table) != Status::kExcluded;
      if (!is_read && !(is_new_list && is_captured(routed.tables.kind(table)))) continue;
      Shard& shard = shards[estate.source_of(job, table)];
      shard = {routed.tables.id(table), estate.server_of(job),
               is_read ? std::min(shard.reader, job) : shard.reader};
    }
  }
  return shards;
}

Finding describe_unread(const Estate& estate, const Shard& shard, const Shard& sibling) {
  Finding finding = {.severity = Severity::kWarning,
                     .code = "not_read",
                     .table_id = std::string(shard.id),
                     .place = source_place(kTablesKey)};
  const estate::Job& job = estate.jobs()[sibling.reader];
  if (const auto& source = job.routed->rules.document().source) {
    finding.line = line_of_key(source->keys, kTablesKey, source->line);
  }
  finding.message = fmt::format("no job reads table {}, though job {} reads {}{}", quote(shard.id),
                                quote(job.name), quote(sibling.id),
                                shard.server == sibling.server ? "" : " on another server");
  finding.hint =
      "Add it to the \"tables\" of a job that reads its server, and see that \"tables.exclude\" "
      "does not match it. If it is left out on purpose, take it off the table list.";
  return finding.with("other_table", sibling.id);
}

// A server that reads none of the family, and whose tables are read under the same ids elsewhere,
// is taken for a copy.
void check_family(const Estate& estate, std::span<const Shard> family, const JobReport& report) {
  const auto is_read = [](const Shard& shard) { return shard.reader != kNoReader; };
  const auto any_read = std::ranges::find_if(family, is_read);
  if (any_read == family.end() || std::ranges::all_of(family, is_read)) return;
  std::map<std::uint32_t, const Shard*> read_on_server;
  TextPool read_ids;
  for (const Shard& shard : family) {
    poll_interrupt();
    if (!is_read(shard)) continue;
    read_on_server.try_emplace(shard.server, &shard);
    read_ids.add(shard.id);
  }
  for (const Shard& shard : family) {
    poll_interrupt();
    if (is_read(shard)) continue;
    const auto beside = read_on_server.find(shard.server);
    if (beside == read_on_server.end() && read_ids.find(shard.id)) continue;
    const Shard& sibling = beside != read_on_server.end() ? *beside->second : *any_read;
    report(sibling.reader, describe_unread(estate, shard, sibling));
  }
}

}  // namespace

void check_missed_shards(const RoutedTables& routed, const Report& report) {
  const std::optional<Connector>& source = routed.rules.document().source;
  if (source && routed.rules.is_readable() && routed.rules.selection().has_list(kTablesKey)) {
    MissedShards(routed, *source).check(report);
  }
}

void check_unread_shards(const Estate& estate, const JobReport& report) {
  TextPool keys;
  std::vector<std::pair<std::uint32_t, Shard>> shards;  // with the numbers of their families
  for (const Shard& shard : list_shards(estate)) {
    poll_interrupt();
    if (!shard.id.empty()) shards.emplace_back(keys.add(inventory::family_key(shard.id)), shard);
  }
  const Groups<Shard> families = groups_of(keys.size(), shards);
  for (std::size_t family = 0; family < families.size(); ++family) {
    poll_interrupt();
    check_family(estate, families[family], report);
  }
}

}  // namespace route_router::checks
