#include "audit/checks/column_types.h"

#include <unordered_map>

#include "audit/checks/support.h"
#include "base/sqltext/quoting.h"
#include "flink/connectors/sinks.h"
#include "flink/connectors/sources.h"
#include "tables/merge/key_demands.h"

namespace route_router::checks {
namespace {

using connectors::ColumnFault;
using connectors::Harm;
// Clauses, which follow those that a fault has itself. Few columns need them, so they are worded
// late.
using Cures = std::vector<std::string>;
using MoreCures = std::function<Cures()>;

constexpr std::size_t kColumnsInMessage = 3;
constexpr std::size_t kColumnsInDetails = 100;

bool is_among(std::string_view name, const std::vector<std::string>& names) {
  return std::ranges::find(names, name) != names.end();
}

// A definition may leave out that the columns of a primary key are NOT NULL.
bool can_hold_null(const schema::Column& column, const schema::Shape& shape) {
  return column.nullable && !(shape.primary_key && is_among(column.name, *shape.primary_key));
}

// "Run 3.6 or later, or leave the table out."
std::string sentence_of(std::vector<std::string> cures) {
  std::erase(cures, "");
  if (cures.size() > 1) cures.back().insert(0, "or ");
  std::string sentence = join(cures, ", ") + ".";
  sentence[0] = ascii_upper(sentence[0]);
  return sentence;
}

// Gathers the columns under their faults, and words the findings.
class FaultList {
 public:
  explicit FaultList(const inventory::Inventory& tables) : tables_(tables) {}

  // `block` is "source" or "sink". `cures` may be null.
  void add(const char* block, std::string_view connector, const ColumnFault& fault,
           std::string_view column, bool is_key, TableNumbers tables, const MoreCures& cures) {
    constexpr const char* kCauses[] = {"type", "key", "default", "name"};
    // A key column has other cures, and so has a fault that another release mends.
    std::string name =
        fmt::format("{} {}: {}", block, kCauses[static_cast<int>(fault.cause)], fault.subject);
    const bool is_type_of_key = is_key && fault.cause == ColumnFault::Cause::kType;
    if (is_type_of_key) name += ", in the key";
    if (fault.mended_in != connectors::kNever)
      name += fmt::format(", before {}", fault.mended_in.name);
    const auto [place, is_new] = places_.try_emplace(name, found_.size());
    if (is_new) {
      std::vector<std::string> all = {fault.cure};
      if (fault.mended_in != connectors::kNever)
        all.push_back(fmt::format("run {} or later", fault.mended_in.name));
      if (cures) std::ranges::move(cures(), std::back_inserter(all));
      found_.push_back({start_finding(block, name, fault.harm), {}});
      found_.back().finding.message =
          fmt::format("{} {}{}", connector, fault.problem, is_type_of_key ? ", also in a key" : "");
      found_.back().finding.hint = sentence_of(std::move(all));
    }
    std::vector<FaultyColumns::Column>& columns = found_[place->second].columns;
    const auto [like, is_first] =
        like_columns_.try_emplace({place->second, std::string(column)}, columns.size());
    if (is_first) columns.push_back({std::string(column), {}});
    std::vector<std::uint32_t>& own = columns[like->second].tables;
    own.insert(own.end(), tables.begin(), tables.end());
  }

  std::vector<FaultyColumns> finish() && {
    for (FaultyColumns& each : found_) name_columns(each);
    return std::move(found_);
  }

 private:
  static Finding start_finding(const char* block, const std::string& fault, Harm harm) {
    Finding finding{.code = "column_type", .place = {.block = block, .key = "type"}};
    finding.severity = harm == Harm::kStopsJob                                  ? Severity::kError
                       : harm == Harm::kSpoilsData || harm == Harm::kMayStopJob ? Severity::kWarning
                                                                                : Severity::kInfo;
    if (harm == Harm::kNotKnown) finding = not_checked("types", "", "", finding.place);
    return finding.with("fault", fault);
  }

  void name_columns(FaultyColumns& faulty) const {
    std::vector<std::string> named;
    Value listed = Value::array();
    for (FaultyColumns::Column& column : faulty.columns) {
      poll_interrupt();
      sort_distinct(column.tables);
      const std::string_view table = tables_.id(column.tables.front());
      if (named.size() < kColumnsInMessage) {
        const std::string what = column.name.empty() ? "table " : quote(column.name) + " of ";
        named.push_back(what + quote(table) + and_more(column.tables.size(), "table"));
      }
      if (listed.items.size() == kColumnsInDetails) continue;
      listed.items.push_back(
          Value::object()
              .add("column", column.name.empty() ? Value() : Value::of(column.name))
              .add("table", Value::of(table))
              .add("tables", Value::of(column.tables.size())));
    }
    if (faulty.columns.size() > named.size()) {
      named.push_back("and " + amount(faulty.columns.size() - named.size(), "more column"));
    }
    Finding& finding = faulty.finding;
    finding.table_id = tables_.id(faulty.columns.front().tables.front());
    finding.message += fmt::format(": {}{}", faulty.columns.front().name.empty() ? "" : "column ",
                                   join(named, "; "));
    finding.with("affected", listed);
  }

  const inventory::Inventory& tables_;
  std::vector<FaultyColumns> found_;
  std::map<std::string, std::size_t> places_;                                // in `found_`
  std::map<std::pair<std::size_t, std::string>, std::size_t> like_columns_;  // in its `columns`
};

// Finds the ids that match another when "_" is any character. Ids of one length, in order, are a
// trie.
class LikeMatches {
 public:
  LikeMatches(const inventory::Inventory& tables, bool in_table_names)
      : tables_(tables), in_table_names_(in_table_names) {}

  // Each range has ids that are equal before `at`.
  void walk(TableNumbers patterns, TableNumbers names, std::size_t at) {
    poll_interrupt();
    if (names.empty()) return;
    if (patterns.size() == 1 && names.size() == 1 && patterns[0] == names[0]) return;
    if (at == tables_.id(patterns[0]).size()) return matched.push_back(patterns[0]);
    for (TableNumbers rest = patterns; !rest.empty();) {
      const std::string_view id = tables_.id(rest[0]);
      const TableNumbers group = with(id[at], rest, at);
      rest = rest.subspan(group.size());
      if (id[at] != '_' || !is_wild(id, at)) {
        walk(group, with(id[at], names, at), at + 1);
        continue;
      }
      for (TableNumbers others = names; !others.empty();) {
        const char c = tables_.id(others[0])[at];
        const TableNumbers alike = with(c, others, at);
        others = others.subspan(alike.size());
        if (c != '.') walk(group, alike, at + 1);
      }
    }
  }

  std::vector<std::uint32_t> matched;

 private:
  bool is_wild(std::string_view id, std::size_t at) const {
    const auto later_dots = std::ranges::count(id.substr(at), '.');
    return later_dots == 1 || (later_dots == 0 && in_table_names_);
  }

  TableNumbers with(char c, TableNumbers tables, std::size_t at) const {
    const auto byte_of = [&](std::uint32_t table) {
      return static_cast<unsigned char>(tables_.id(table)[at]);
    };
    if (byte_of(tables.front()) == byte_of(tables.back())) {
      return tables_.id(tables.front())[at] == c ? tables : TableNumbers();
    }
    const auto byte = static_cast<unsigned char>(c);
    return {std::ranges::lower_bound(tables, byte, {}, byte_of),
            std::ranges::upper_bound(tables, byte, {}, byte_of)};
  }

  const inventory::Inventory& tables_;
  bool in_table_names_;
};

class ColumnCheck {
 public:
  explicit ColumnCheck(const TransformedTables& job)
      : job_(job),
        source_block_(job.document().source),
        sink_block_(job.document().sink),
        sink_(connectors::traits_of(sink_block_)),
        chunk_keys_(source_block_, job.version()),
        list_(job.routed.tables) {}

  std::vector<FaultyColumns> run() && {
    job_.for_each_output([&](const merge::Output& output, TableNumbers tables) {
      if (output.shape == nullptr) return;
      const connectors::SourceTraits* source = source_of(*output.shape);
      check_source_columns(output, source, tables);
      if (source != nullptr && chunk_keys_.apply())
        check_chunk_keys(*output.shape, *source, tables);
      // Another source would give the columns other types.
      if (!sink_block_ || (source == nullptr && output.shape->dialect != schema::Dialect::kFlink))
        return;
      for (const merge::OutputColumn& column : output.columns)
        check_arriving(output, column, source, tables);
      if (sink_.column_names_ignore_case) check_letter_case(output, tables);
      if (job_.partitions_in_key && output.is_complete()) check_partitions(output, tables);
    });
    check_like_names();
    return std::move(list_).finish();
  }

 private:
  using Cause = ColumnFault::Cause;

  static constexpr const char* kLeaveTableOut = "leave the table out";

  // Null unless the pipeline's source reads tables in that dialect, or it has none.
  const connectors::SourceTraits* source_of(const schema::Shape& shape) const {
    const connectors::SourceTraits& source = source_block_
                                                 ? connectors::source_traits_of(source_block_)
                                                 : connectors::source_traits_of(shape.dialect);
    return source.dialect == shape.dialect ? &source : nullptr;
  }

  void blame_source(const connectors::SourceTraits& source, const ColumnFault& fault,
                    std::string_view column, bool is_key, TableNumbers tables,
                    const MoreCures& cures = nullptr) {
    const std::string name = source.factory.type.empty()
                                 ? "Flink CDC"
                                 : fmt::format("the {} source", source.factory.type);
    list_.add("source", name, fault, column, is_key, tables, cures);
  }

  void blame_sink(const ColumnFault& fault, std::string_view column, bool is_key,
                  TableNumbers tables, const MoreCures& cures = nullptr) {
    list_.add("sink", sink_.product, fault, column, is_key, tables, cures);
  }

  // Many columns have one type, and taking its text apart costs more than all the rest.
  struct SourceVerdict {
    std::optional<ColumnFault> fault;
    bool has_type;
  };
  const SourceVerdict& verdict_on(const schema::Column& column,
                                  const connectors::SourceTraits& source) {
    auto& known = verdicts_[{&source, column.is_enum}];
    if (const auto found = known.find(column.type); found != known.end()) return found->second;
    return known[column.type] = {source.judge_column(column, job_.type_options),
                                 column.is_enum != false &&
                                     source.type_of(column.type, job_.type_options).is_known()};
  }

  // The source stops at a type that it lacks, whatever a transform would make of the column.
  void check_source_columns(const merge::Output& output, const connectors::SourceTraits* source,
                            TableNumbers tables) {
    const auto give_types = [] {
      return Cures{
          "give the tables as a dump that creates their types, or as the database that holds them"};
    };
    if (source == nullptr) {
      for (const merge::OutputColumn& column : output.columns) {
        if (column.source == nullptr || column.type.is_known()) continue;
        blame_source({},
                     {.harm = Harm::kNotKnown,
                      .subject = "unknown",
                      .problem = "is not known to read a type",
                      .cure = "check the type against the source's manual"},
                     column.source_name, false, tables);
      }
      return;
    }
    for (const schema::Column& column : output.shape->columns) {
      poll_interrupt();
      const auto& [fault, has_type] = verdict_on(column, *source);
      if (fault && fault->harm == Harm::kNotKnown) {
        blame_source(*source, *fault, column.name, false, tables, give_types);
      } else if (fault && !has_type) {
        blame_source(*source, *fault, column.name, false, tables, [] {
          return Cures{"change the column's type", kLeaveTableOut};
        });
      }
    }
  }

  // The column that the source splits its snapshot by.
  void check_chunk_keys(const schema::Shape& shape, const connectors::SourceTraits& source,
                        TableNumbers tables) {
    if (!shape.primary_key) return;
    const std::vector<std::string>& key =
        shape.unique_key.empty() ? *shape.primary_key : shape.unique_key;
    const std::string_view usual = key.empty() ? std::string_view() : key.front();
    if (source_block_->option(connectors::kChunkKeyOption).empty())
      return check_chunk_key(shape, source, key, usual, tables);
    std::map<std::string_view, std::vector<std::uint32_t>> by_column;
    for (const std::uint32_t table : tables) {
      poll_interrupt();
      by_column[chunk_keys_.column_of(job_.routed.emitted(table)).value_or(usual)].push_back(table);
    }
    for (const auto& [name, own] : by_column) check_chunk_key(shape, source, key, name, own);
  }

  void check_chunk_key(const schema::Shape& shape, const connectors::SourceTraits& source,
                       const std::vector<std::string>& key, std::string_view name,
                       TableNumbers tables) {
    const auto column = std::ranges::find(shape.columns, name, &schema::Column::name);
    if (column == shape.columns.end()) return;
    const auto blame = [&](Harm harm, const char* subject, const char* problem, const char* cure) {
      blame_source(source,
                   {.cause = Cause::kKey,
                    .harm = harm,
                    .subject = subject,
                    .problem = problem,
                    .cure = cure},
                   name, true, tables);
    };
    if (source.can_split_by != nullptr && verdict_on(*column, source).has_type &&
        !source.can_split_by(*column)) {
      blame(Harm::kStopsJob, "chunk type",
            "cannot split its snapshot by the type of a key's first column",
            "give the table a key that starts with a number, a text, a uuid or a time, or leave "
            "the table out");
    } else if (!key.empty() && !is_among(name, key) && !reads_only_snapshot(job_.document())) {
      blame(Harm::kSpoilsData, "chunk outside key",
            "can lose an update that changes a chunk key during the snapshot",
            "name a column of the primary key in scan.incremental.snapshot.chunk.key-column, "
            "unless this one never changes");
    } else if (can_hold_null(*column, shape)) {
      blame(Harm::kSpoilsData, "nullable chunk",
            "skips the rows whose chunk key is NULL in its snapshot",
            "make the column NOT NULL, or give the table a primary key");
    }
  }

  void check_arriving(const merge::Output& output, const merge::OutputColumn& column,
                      const connectors::SourceTraits* source, TableNumbers tables) {
    poll_interrupt();
    const bool is_key = output.key && is_among(column.name, *output.key);
    connectors::ArrivingColumn arriving{.name = column.name, .type = column.type, .is_key = is_key};
    if (column.source != nullptr && source != nullptr) {
      const auto& [fault, has_type] = verdict_on(*column.source, *source);
      if (!has_type) return;
      if (fault && fault->harm != Harm::kNotKnown) {
        blame_source(*source, *fault, column.source_name, is_key, tables, [&] {
          return Cures{"change the column's type", leave_out(is_key)};
        });
        if (fault->harm == Harm::kStopsJob) return;
      }
      arriving.is_unsigned = contains(column.source->type, "unsigned");
      // Older projections make each column anew, without its default.
      if (!column.source->default_value.empty() &&
          (output.rules.matching.empty() || job_.version().transform.alias_keeps_type)) {
        arriving.default_text = source->default_of(*column.source, column.type);
      }
    }
    faults_.clear();
    judge_column(sink_, {*sink_block_, job_.version().release}, arriving, faults_);
    if (is_key && sink_.refuses_nullable_key && column.type.nullable && column.source != nullptr &&
        can_hold_null(*column.source, *output.shape)) {
      faults_.push_back({.cause = Cause::kKey,
                         .subject = "nullable",
                         .problem = "refuses a key that can hold NULL",
                         .cure = "make the column NOT NULL"});
    }
    for (const ColumnFault& fault : faults_) {
      blame_sink(fault, column.name, is_key, tables,
                 [&] { return cures_of(fault, column, is_key, source); });
    }
  }

  std::string leave_out(bool is_key) const {
    return is_key || !job_.version().parser.reads_transforms
               ? kLeaveTableOut
               : "leave the column out of a transform's projection";
  }

  // The type to which a projection can cast the column to be rid of the fault; or empty.
  std::string cast_for(const ColumnFault& fault, const schema::Type& type) const {
    // Before that a computed key is nullable, and a TIME is cast as a number of milliseconds.
    if (!job_.version().transform.makes_key_not_null ||
        (type.root == schema::Root::kTime && !job_.version().merge.converts_dates)) {
      return {};
    }
    if (fault.cause != Cause::kDefault) return std::string(fault.cast);
    // A computed column has no default.
    if (type.is_exact() || type.is_approximate() || type.root == schema::Root::kBoolean)
      return name_of(type);
    return type.is_binary() || type.root == schema::Root::kTimestampTz ? "" : "VARCHAR";
  }

  Cures cures_of(const ColumnFault& fault, const merge::OutputColumn& column, bool is_key,
                 const connectors::SourceTraits* source) const {
    const bool has_transforms = job_.version().parser.reads_transforms;
    if (fault.cause == Cause::kName) {
      return {has_transforms ? "give the column another name with AS in a transform's projection"
                             : "rename the column"};
    }
    Cures cures;
    if (source != nullptr && column.source != nullptr &&
        (fault.cause != Cause::kDefault || column.type.root == schema::Root::kBoolean)) {
      cures.emplace_back(source->other_type(*column.source, job_.type_options));
    }
    if (const std::string type = cast_for(fault, column.type);
        !type.empty() && column.source != nullptr) {
      const auto spell = [](std::string_view name) {
        return sqltext::quote_name(name, sqltext::Syntax::kCalcite);
      };
      cures.push_back(fmt::format("cast {} in a transform's projection, as in CAST({} AS {}) AS {}",
                                  fault.cause == Cause::kDefault
                                      ? "each column to a type that holds all its values"
                                      : "the column",
                                  spell(column.source_name), type, spell(column.name)));
    }
    if (fault.harm == Harm::kCutsFractions)
      return cures.empty() ? Cures{"keep the fractions in a column of their own, if they matter"}
                           : cures;
    if (is_key && fault.cause != Cause::kDefault)
      cures.emplace_back("change the key at the source");
    cures.push_back(fault.cause == Cause::kDefault ? "drop the default at the source"
                                                   : leave_out(is_key));
    return cures;
  }

  void check_letter_case(const merge::Output& output, TableNumbers tables) {
    // MySQL has no such twins itself.
    if (output.shape->dialect == schema::Dialect::kMySql && output.rules.matching.empty()) return;
    std::vector<std::pair<std::string, std::string_view>> names;
    for (const merge::OutputColumn& column : output.columns)
      names.emplace_back(ascii_lower(column.name), column.name);
    std::ranges::sort(names);
    for (std::size_t at = 1; at < names.size(); ++at) {
      if (names[at].first != names[at - 1].first) continue;
      blame_sink({.cause = Cause::kName,
                  .subject = "letter case",
                  .problem = "refuses two names that differ only in letter case",
                  .cure = "give one of them another name"},
                 names[at].second, false, tables);
    }
  }

  // `partition.key` names sinks, and overrides a transform's partition-keys.
  void check_partitions(const merge::Output& output, TableNumbers tables) {
    const connectors::ColumnsBySink& named = *job_.partitions_in_key;
    const auto rule = output.rules.for_partitions;
    const std::vector<std::string>* usual =
        rule ? &job_.transforms.rules()[*rule].partition_keys : nullptr;
    if (named.empty() && usual == nullptr) return;
    std::vector<std::uint32_t> others;
    for (const std::uint32_t& table : tables) {
      poll_interrupt();
      for (const Delivery& delivery : job_.routed.deliveries(table)) {
        const auto found = named.find(job_.routed.sink(delivery.sink));
        if (found == named.end()) {
          others.push_back(table);
        } else {
          check_partition(output, found->second, {&table, 1});
        }
      }
    }
    if (usual != nullptr && !others.empty()) check_partition(output, *usual, others);
  }

  void check_partition(const merge::Output& output, const std::vector<std::string>& partition,
                       TableNumbers tables) {
    const auto blame = [&](std::string_view column, const char* subject, const char* problem,
                           const char* cure) {
      blame_sink({.cause = Cause::kKey, .subject = subject, .problem = problem, .cure = cure},
                 column, true, tables);
    };
    for (const std::string& name : partition) {
      if (name.empty() || contains(name, "${")) return;
      const merge::OutputColumn* column = output.columns.find(name);
      if (column == nullptr) {
        return blame(name, "missing partition",
                     "cannot partition by a column that the table does not deliver",
                     "name a column that it delivers, in the same letter case and without spaces");
      }
      if (column->type.root == schema::Root::kNested) {
        return blame(name, "nested partition", "cannot partition by an ARRAY or a MAP",
                     "partition by another column");
      }
    }
    const auto is_partition = [&](const std::string& name) { return is_among(name, partition); };
    if (output.key && std::ranges::all_of(*output.key, is_partition)) {
      blame(partition.front(), "partition is key",
            "needs a key column beside those that it partitions by",
            "give the table such a key, or do not partition it");
    }
  }

  // Debezium asks for each table's columns by name, unless it reads all the tables that there are.
  void check_like_names() {
    const connectors::SourceTraits& source = connectors::source_traits_of(source_block_);
    const Release release = job_.version().release;
    if (release >= source.escapes_schema_names_since) return;
    const inventory::Inventory& tables = job_.routed.tables;
    struct OfOneLength {
      std::vector<std::uint32_t> read;
      std::vector<std::uint32_t> all;
    };
    std::map<std::size_t, OfOneLength> by_length;
    bool reads_all = true;
    for (std::uint32_t table = 0; table < tables.size(); ++table) {
      poll_interrupt();
      OfOneLength& own = by_length[tables.id(table).size()];
      own.all.push_back(table);
      if (!job_.routed.emitted(table).empty()) {
        own.read.push_back(table);
      } else if (schema::is_captured(tables.kind(table))) {
        reads_all = false;
      }
    }
    if (reads_all) return;
    LikeMatches matches(tables, release < source.escapes_table_names_since);
    for (const auto& [length, own] : by_length) {
      if (!own.read.empty()) matches.walk(own.read, own.all, 0);
    }
    if (matches.matched.empty()) return;
    ColumnFault fault = {
        .cause = Cause::kName,
        .harm = Harm::kMayStopJob,
        .subject = "wildcard",
        .problem =
            R"(takes "_" in a name for any character, and so adds the columns of another table)"};
    if (release < source.escapes_table_names_since) {
      fault.cure = fmt::format("run {} or later if the two are in one schema",
                               source.escapes_table_names_since.name);
    }
    blame_source(source, fault, "", false, matches.matched, [] {
      return Cures{R"(rename the table or the schema whose name differs only at a "_")"};
    });
  }

  const TransformedTables& job_;
  const std::optional<Connector>& source_block_;
  const std::optional<Connector>& sink_block_;
  const connectors::SinkTraits& sink_;
  const merge::ChunkKeys chunk_keys_;
  std::map<std::pair<const connectors::SourceTraits*, std::optional<bool>>,
           std::unordered_map<std::string_view, SourceVerdict>>
      verdicts_;
  std::vector<ColumnFault> faults_;  // of the column at hand
  FaultList list_;
};

}  // namespace

std::vector<std::string> FaultyColumns::members(const inventory::Inventory& tables) const {
  std::vector<std::string> names;
  for (const Column& column : columns) {
    for (const std::uint32_t table : column.tables) {
      poll_interrupt();
      names.push_back(
          fmt::format("{}{}{}", tables.id(table), column.name.empty() ? "" : ".", column.name));
    }
  }
  return names;
}

std::vector<FaultyColumns> find_faulty_columns(const TransformedTables& job) {
  if (!job.routed.rules.is_readable()) return {};
  return ColumnCheck(job).run();
}

}  // namespace route_router::checks
