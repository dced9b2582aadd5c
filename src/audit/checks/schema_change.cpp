// The job is played through the statements. Each becomes the events that the source would send, as
// far as the table's transforms pass them on, and each of those meets a model of the table's sinks.
// A new name or key has no event, and is judged by where the table ends up.

#include "audit/checks/support.h"
#include "flink/connectors/schema_events.h"

namespace route_router::checks {
namespace {

using connectors::EventFate;
using connectors::SchemaEvent;
using inventory::TableHistory;
using inventory::TableStep;

constexpr char kStartAfresh[] = "Stop the job before the statement runs, and start it afresh.";
constexpr char kLoadAfresh[] = "Plan to load the table into the sink afresh.";

struct ColumnEvent {
  SchemaEvent kind;
  std::string name;   // the old one, if it is renamed
  schema::Type type;  // the new one
  std::string new_name = {};
};

// In the order in which MySQL's source sends them for one column.
std::vector<ColumnEvent> column_events(const merge::OutputColumns& before,
                                       const merge::OutputColumns& after, const TableStep& step,
                                       bool alters_equal_types) {
  std::vector<ColumnEvent> events;
  std::set<std::string> kept;
  for (const merge::OutputColumn& old : before) {
    poll_interrupt();
    const std::string name(old.name);
    const std::string new_name = step.new_name_of(name);
    const merge::OutputColumn* now = after.find(new_name);
    if (now == nullptr) {
      events.push_back({SchemaEvent::kDropColumn, name, old.type});
      continue;
    }
    kept.insert(new_name);
    if (now->type != old.type ||
        (alters_equal_types && std::ranges::count(step.restated_columns, name) > 0)) {
      events.push_back({SchemaEvent::kAlterColumnType, name, now->type});
    }
    if (new_name != name) events.push_back({SchemaEvent::kRenameColumn, name, now->type, new_name});
  }
  for (const merge::OutputColumn& column : after) {
    const std::string name(column.name);
    if (!kept.contains(name)) events.push_back({SchemaEvent::kAddColumn, name, column.type});
  }
  return events;
}

// A job that is not told of a change reads each row by the old positions and types.
bool rows_still_fit(const merge::OutputColumns& known, const merge::OutputColumns& actual) {
  const auto is_alike = [&](const merge::OutputColumn& a, const merge::OutputColumn& b) {
    if (a.name != b.name && (actual.find(a.name) != nullptr || known.find(b.name) != nullptr))
      return false;
    return (a.type.is_text() && b.type.is_text()) || (a.type.is_binary() && b.type.is_binary()) ||
           equal_but_for_null(a.type, b.type);
  };
  return std::ranges::mismatch(known, actual, is_alike).in1 == known.end();
}

// Whether the columns that stay change their order, as by MODIFY with AFTER.
bool reorders_columns(const TableStep& step) {
  auto next = step.shape->columns.begin();
  for (const schema::Column& old : step.old_shape->columns) {
    poll_interrupt();
    const auto now =
        std::ranges::find(step.shape->columns, step.new_name_of(old.name), &schema::Column::name);
    if (now == step.shape->columns.end()) continue;
    if (now < next) return true;
    next = now;
  }
  return false;
}

std::string action_of(const ColumnEvent& event, std::string_view table) {
  const std::string column = fmt::format("column {} of {}", quote(event.name), quote(table));
  if (event.kind == SchemaEvent::kAddColumn) return column + " is added";
  if (event.kind == SchemaEvent::kDropColumn) return column + " is dropped";
  if (event.kind == SchemaEvent::kRenameColumn)
    return column + " is renamed to " + quote(event.new_name);
  return column +
         (event.type.is_known() ? " becomes " + full_name_of(event.type) : " changes its type");
}

// What a statement does to a sink that it should not.
struct Mishap {
  std::string_view outcome;  // for the details; "stops" is an error
  std::string effect;        // follows "and"
  std::string reason;        // follows "as"; may be empty
  std::string hint;
};

bool stops(const EventFate& fate) { return fate.kind == EventFate::Kind::kStopsJob; }
bool is_applied(const EventFate& fate) { return fate.kind == EventFate::Kind::kApplied; }

Mishap job_stops(const EventFate& fate) {
  return {"stops", "the job stops", fate.reason, fate.hint};
}

// One table of the sink, as the job knows it.
class LiveSink {
 public:
  LiveSink(std::string_view id, const connectors::SchemaEvents& events,
           const TransformedTables& job)
      : name_("sink " + quote(id)), events_(events), job_(job) {}

  void add_table(const merge::Output& output) {
    ++tables_;
    if (!outputs_.insert(&output).second) return;
    for (const merge::OutputColumn& column : output.columns) {
      poll_interrupt();
      schema::Type& type =
          columns_.try_emplace(std::string(column.name), column.type).first->second;
      type = merge_types(type, column.type, job_.version()).value_or(type);
    }
  }

  std::optional<Mishap> take(const ColumnEvent& event) {
    if (const EventFate fate = events_.on_arrival(); stops(fate)) return job_stops(fate);
    if (is_shared() && job_.version().merge.types == TypeMerging::kNone) {
      return job_stops(
          {.reason = fmt::format("{} does not merge the columns of the tables that share {}",
                                 job_.version().name, name_),
           .hint = "Run 3.1 or later first."});
    }
    if (event.kind == SchemaEvent::kAddColumn) return add(event.name, event.type);
    if (event.kind == SchemaEvent::kAlterColumnType) return retype(event.name, event.type);
    return is_shared() || is_lenient() ? keep_column(event) : pass_on(event);
  }

  // `sent` is the event's fate at the source.
  Mishap take_removal(SchemaEvent event, const EventFate& sent) const {
    EventFate fate = is_applied(sent) ? events_.at_sink(event) : sent;
    const char* outcome = event == SchemaEvent::kDropTable ? "dropped" : "emptied";
    if (is_applied(sent) && is_shared()) {
      if (is_applied(fate) && events_.learns_tables_late()) {
        return {outcome, fmt::format("all of {} may be {}", name_, outcome),
                "a job that skips the snapshot may not know the other tables that share it",
                exclude_hint(event)};
      }
      fate = {EventFate::Kind::kSkipped, "other tables share it"};
    }
    if (stops(fate)) return job_stops(fate);
    if (!is_applied(fate)) return keeps_rows(fate.reason);
    return {outcome, fmt::format("{} is {} too", name_, outcome), "", exclude_hint(event)};
  }

  Mishap keeps_rows(std::string reason) const {
    return {"keeps_rows", name_ + " keeps the rows", std::move(reason),
            "If they should go, DELETE them in the source first, or remove them from the sink by "
            "hand."};
  }

  // For a change that the job is not told of, though its rows still fit.
  std::optional<Mishap> miss(const ColumnEvent& event, const EventFate& fate) const {
    if (event.kind == SchemaEvent::kAddColumn) {
      // A transform, or the fitting of a row to a wider sink, would leave the new field out.
      const bool gets_rows_as_they_are =
          outputs_.size() == 1 && (*outputs_.begin())->rules.matching.empty();
      if (!gets_rows_as_they_are || !events_.sink_counts_fields()) return lacks(event.name, fate);
      return Mishap{"stops", "the sink stops the job at the next row", fate.reason,
                    fate.hint.empty() ? kStartAfresh : fate.hint};
    }
    if (!columns_.contains(event.name)) return std::nullopt;
    if (event.kind == SchemaEvent::kAlterColumnType)
      return keeps_type(event.name, event.type, fate);
    return keeps(event.name, fate.reason, fate.hint);
  }

 private:
  bool is_shared() const { return tables_ > 1; }
  bool is_lenient() const { return job_.evolution.adds_as_nullable; }

  std::string exclude_hint(SchemaEvent event) const {
    if (!events_.obeys_lists())
      return "To keep its rows, set schema.change.behavior to ignore first.";
    return fmt::format("To keep its rows, first put {} into the sink's {}.", name_of(event),
                       connectors::kExcludeChangesKey);
  }

  Mishap lacks(const std::string& column, const EventFate& fate) const {
    return {"lacks_column", fmt::format("{} does not get {}", name_, quote(column)), fate.reason,
            fate.hint.empty()
                ? "If the sink needs its values, let the job add columns, or load the table afresh."
                : fate.hint};
  }

  Mishap keeps(const std::string& column, std::string reason, const std::string& hint = {}) const {
    return {"keeps_column", fmt::format("{} keeps {}", name_, quote(column)), std::move(reason),
            hint.empty()
                ? "Change what reads that column in the sink, since the source no longer has it."
                : hint};
  }

  std::optional<Mishap> keeps_type(const std::string& column, const schema::Type& type,
                                   const EventFate& fate) const {
    const auto kept = columns_.find(column);
    if (kept == columns_.end() || !kept->second.is_known() || !type.is_known()) return std::nullopt;
    const schema::Type& old = kept->second;
    const schema::Coercion coercion =
        equal_but_for_null(type, old) ? schema::Coercion::kKept : coerce(type, old, job_.version());
    const bool outgrows = (type.nullable && !old.nullable) ||
                          ((old.is_text() || old.is_binary()) && type.size > old.size);
    if (coercion == schema::Coercion::kKept && !outgrows) return std::nullopt;
    const bool is_fatal = coercion == schema::Coercion::kStopsJob;
    return Mishap{is_fatal ? "stops" : "keeps_type",
                  fmt::format("{} keeps it as {}, {}", name_, full_name_of(old),
                              is_fatal ? "which stops the job" : "which not every new value fits"),
                  fate.reason, fate.hint.empty() ? kLoadAfresh : fate.hint};
  }

  std::optional<Mishap> add(const std::string& column, const schema::Type& type) {
    if (columns_.contains(column)) return is_shared() ? retype(column, type) : std::nullopt;
    const EventFate fate = events_.at_sink(SchemaEvent::kAddColumn);
    if (stops(fate)) return job_stops(fate);
    if (!is_applied(fate)) return lacks(column, fate);
    columns_[column] = type.with_nullable(type.nullable || is_lenient());
    return std::nullopt;
  }

  std::optional<Mishap> retype(const std::string& column, const schema::Type& type) {
    const auto own = columns_.find(column);
    if (own == columns_.end()) return std::nullopt;
    const std::optional<schema::Type> wanted =
        is_shared() ? merge_types(own->second, type, job_.version()) : type;
    if (!wanted) {
      return job_stops({.reason = fmt::format("that cannot be merged with the {} of {}",
                                              full_name_of(own->second), name_),
                        .hint = kLoadAfresh});
    }
    if (is_shared() && *wanted == own->second) return std::nullopt;
    const EventFate fate = events_.at_sink(SchemaEvent::kAlterColumnType);
    if (stops(fate)) return job_stops(fate);
    if (!is_applied(fate)) return keeps_type(column, type, fate);
    own->second = *wanted;
    return std::nullopt;
  }

  // A dropped or renamed column, in a sink that follows its one table.
  std::optional<Mishap> pass_on(const ColumnEvent& event) {
    const EventFate fate = events_.at_sink(event.kind);
    if (stops(fate)) return job_stops(fate);
    if (!columns_.contains(event.name)) return std::nullopt;
    if (!is_applied(fate)) return keeps(event.name, fate.reason);
    columns_.erase(event.name);
    if (event.kind == SchemaEvent::kRenameColumn) columns_[event.new_name] = event.type;
    return std::nullopt;
  }

  // The same in a sink that only grows. `lenient` makes an unshared column nullable.
  std::optional<Mishap> keep_column(const ColumnEvent& event) {
    Mishap kept = keeps(event.name, is_shared() ? "other tables share the sink"
                                                : "schema.change.behavior is lenient");
    kept.effect += ", NULL in new rows";
    if (event.kind == SchemaEvent::kRenameColumn) {
      std::optional<Mishap> added = add(event.new_name, event.type);
      if (added) return added;
      kept.effect += ", beside " + quote(event.new_name);
    }
    const auto own = columns_.find(event.name);
    if (is_shared() || own == columns_.end() || own->second.nullable) return kept;
    EventFate fate = events_.at_sink(SchemaEvent::kAlterColumnType);
    fate.reason = "lenient would make it nullable, and " + fate.reason;
    own->second.nullable = is_applied(fate);
    return stops(fate) ? job_stops(fate) : kept;
  }

  std::string name_;  // for a message
  const connectors::SchemaEvents& events_;
  const TransformedTables& job_;
  std::size_t tables_ = 0;
  std::set<const merge::Output*> outputs_;
  std::map<std::string, schema::Type> columns_;
};

// The tables before the change, and every name that it gives one.
inventory::Inventory with_all_names(const inventory::AppliedChange& change) {
  inventory::InventoryBuilder builder;
  for (std::size_t table = 0; table < change.before->size(); ++table) {
    builder.add(change.before->definition(table));
  }
  for (const TableStep& step : change.steps) {
    if (step.id.empty() || change.before->find(step.id)) continue;
    const auto last = change.after.find(step.id);
    builder.add({step.id, last ? change.after.kind(*last) : schema::Kind::kTable});
  }
  return std::move(builder).finish();
}

class RunningJob {
 public:
  RunningJob(const RuleSet& rules, routing::Mode mode, const inventory::AppliedChange& change,
             const Report& report)
      : change_(change),
        report_(report),
        names_(with_all_names(change)),
        routed_(names_, rules, mode),
        job_(routed_),
        events_(rules.document().source, change.dialect, rules.document().sink,
                job_.evolution.behavior, rules.version()) {
    for (const TableStep& step : change.steps) {
      for (const std::uint32_t sink : sinks_of(step.old_id)) {
        sinks_.try_emplace(sink, routed_.sink(sink), events_, job_);
      }
    }
    for (std::size_t table = 0; table < change.before->size(); ++table) {
      announce(change.before->id(table), change.before->shape(table));
    }
  }

  void play(const TableStep& step) {
    if (step.old_id.empty() && !change_.before->find(step.id)) announce(step.id, step.shape);
    if (sinks_of(step.old_id).empty()) return;
    if (step.removal != TableStep::Removal::kNone) {
      play_removal(step);
    } else if (step.old_shape != nullptr && step.shape != nullptr) {
      play_columns(step);
    }
  }

  // For a table that has, in the end, another name than at first.
  void judge_new_name(const TableHistory& table) {
    const std::string& from = table.first_id();
    const std::string& to = table.last_id();
    const auto last = std::find_if(table.steps.rbegin(), table.steps.rend(),
                                   [](const TableStep* step) { return step->old_id != step->id; });
    const TableStep& step = **last;
    if (to.empty()) {
      // If it still had a name that is read, play_removal has told of it.
      if (!sinks_of(step.old_id).empty()) return;
      tell_each(
          step, from, "drop.table",
          fmt::format("table {} is dropped as {}", quote(from), quote(step.old_id)),
          [](const LiveSink& sink) { return sink.keeps_rows("the job does not read that name"); });
    } else if (const auto replaced = change_.before->find(to)) {
      judge_replacement(step, change_.before->shape(*replaced));
    } else if (!from.empty() && sinks_of(to).empty() && all_sinks_of(to) == sinks_of(from)) {
      tell_each(step, from, "rename.table",
                fmt::format("table {} is renamed to {}", quote(from), quote(to)),
                Mishap{"keeps_rows", "its rows in the sink stop changing",
                       "the source lists its tables only when the job starts",
                       "Keep the name, or restart the job so that it reads the new one."});
    }
  }

  // A table that is left without a key is the matter of no_primary_key.
  void judge_key(const TableHistory& table) {
    const std::string& id = table.first_id();
    if (sinks_of(id).empty()) return;
    std::set<std::string> expected = key_of(id, table.steps.front()->old_shape);
    const std::vector<std::string> old_key(expected.begin(), expected.end());
    const TableStep* blamed = nullptr;
    for (const TableStep* step : table.steps) {
      std::set<std::string> renamed;
      for (const std::string& column : expected) renamed.insert(step->new_name_of(column));
      expected = std::move(renamed);
      if (key_of(id, step->old_shape) != key_of(id, step->shape)) blamed = step;
    }
    const std::set<std::string> key = key_of(id, table.steps.back()->shape);
    if (blamed == nullptr || expected.empty() || key.empty() || key == expected) return;
    tell_each(*blamed, id, "alter.key",
              fmt::format("the key of {} becomes ({})", quote(id),
                          shorten(join({key.begin(), key.end()}, ", "))),
              Mishap{"keeps_key",
                     fmt::format("the sink goes on telling rows apart by ({})",
                                 shorten(join(old_key, ", "))),
                     "no event carries a new key",
                     "Create the sink's table anew with that key, and start the job afresh."});
  }

 private:
  std::set<std::uint32_t> all_sinks_of(std::string_view id) const {
    poll_interrupt();
    std::set<std::uint32_t> sinks;
    if (const auto table = names_.find(id)) {
      for (const Delivery& delivery : routed_.deliveries(*table)) sinks.insert(delivery.sink);
    }
    return sinks;
  }

  // None unless the job that runs reads a table of that name.
  std::set<std::uint32_t> sinks_of(std::string_view id) const {
    if (routed_.rules.selection().lists_tables_once() && !change_.before->find(id)) return {};
    return all_sinks_of(id);
  }

  const merge::Output& output_of(std::string_view id, const schema::Shape* shape) {
    const pipeline::RuleList& rules = job_.output(names_.find(id).value()).rules.matching;
    const auto [entry, is_new] = outputs_.try_emplace({shape, rules});
    if (is_new)
      entry->second = merge::make_output(shape, rules, job_.transforms, job_.type_options);
    return entry->second;
  }

  std::set<std::string> key_of(std::string_view id, const schema::Shape* shape) {
    const auto& key = output_of(id, shape).key;
    return shape != nullptr && key ? std::set(key->begin(), key->end()) : std::set<std::string>();
  }

  void announce(std::string_view id, const schema::Shape* shape) {
    for (const std::uint32_t number : sinks_of(id)) {
      if (const auto sink = sinks_.find(number); sink != sinks_.end())
        sink->second.add_table(output_of(id, shape));
    }
  }

  // `judge` is the mishap of all the table's sinks, or gives that of a sink if it has one.
  template <typename Judge>
  void tell_each(const TableStep& step, const std::string& id, std::string_view change,
                 const std::string& action, const Judge& judge,
                 const std::optional<std::string>& column = {}) {
    for (const std::uint32_t number : sinks_of(id)) {
      LiveSink& sink =
          sinks_.try_emplace(number, routed_.sink(number), events_, job_).first->second;
      std::optional<Mishap> mishap;
      if constexpr (std::is_same_v<Judge, Mishap>) {
        mishap = judge;
      } else {
        mishap = judge(sink);
      }
      if (!mishap) continue;
      Finding finding = {
          .severity = mishap->outcome == "stops" || mishap->outcome == "misreads"
                          ? Severity::kError
                          : Severity::kWarning,
          .code = "schema_change",
          .table_id = id,
          .sink_table = std::string(routed_.sink(number)),
          .message = fmt::format("{}, and {}{}", action, mishap->effect,
                                 mishap->reason.empty() ? "" : ", as " + mishap->reason),
          .hint = mishap->hint,
          .statement = step.statement};
      finding.with("change", change).with("outcome", mishap->outcome);
      if (column) finding.with("column", column);
      report_(finding);
    }
  }

  void play_removal(const TableStep& step) {
    using enum TableStep::Removal;
    const SchemaEvent event =
        step.id.empty() ? SchemaEvent::kDropTable : SchemaEvent::kTruncateTable;
    const EventFate sent = step.removal == kDrop || step.removal == kTruncate
                               ? events_.at_source(event)
                               : EventFate{EventFate::Kind::kSkipped,
                                           "the source sends no event for such a statement"};
    const char* action = step.id.empty()             ? "is dropped"
                         : step.removal == kTruncate ? "is truncated"
                                                     : "loses a partition's rows";
    tell_each(step, step.old_id, name_of(event),
              fmt::format("table {} {}", quote(step.old_id), action),
              [&](const LiveSink& sink) { return sink.take_removal(event, sent); });
  }

  bool rows_fit(const schema::Shape* known, const schema::Shape* actual) const {
    return rows_still_fit(merge::source_columns(known, job_.type_options),
                          merge::source_columns(actual, job_.type_options));
  }

  static Mishap misreads(const EventFate& fate) {
    return {"misreads", "the job misreads its rows or stops", fate.reason,
            fate.hint.empty() ? kStartAfresh : fate.hint};
  }

  EventFate at_source(const ColumnEvent& event, const TableStep& step) const {
    return events_.at_source(event.kind, std::ranges::count(step.restated_columns, event.name) > 0);
  }

  // Rows are read before a transform can leave a column out. True if they are now read wrongly.
  bool play_misreading(const TableStep& step) {
    const merge::OutputColumns before = merge::source_columns(step.old_shape, job_.type_options);
    const merge::OutputColumns after = merge::source_columns(step.shape, job_.type_options);
    if (rows_still_fit(before, after)) return false;
    // The step may only take back what the job has missed.
    const auto known = change_.before->find(step.old_id);
    if (known && rows_fit(change_.before->shape(*known), step.shape)) return false;
    for (const ColumnEvent& event : column_events(before, after, step, false)) {
      const EventFate sent = at_source(event, step);
      if (is_applied(sent)) continue;
      tell_each(step, step.old_id, name_of(event.kind), action_of(event, step.old_id),
                misreads(sent), event.name);
      return true;
    }
    if (!reorders_columns(step)) return false;
    tell_each(step, step.old_id, "move.column",
              fmt::format("the columns of {} change their order", quote(step.old_id)),
              misreads({.reason = "no event carries the order",
                        .hint = "Leave the columns in their order."}));
    return true;
  }

  void play_columns(const TableStep& step) {
    if (play_misreading(step)) return;
    const merge::Output& before = output_of(step.old_id, step.old_shape);
    const merge::Output& after = output_of(step.old_id, step.shape);
    // A transform that the change breaks has a finding of its own.
    if (after.faults.size() > before.faults.size()) return;
    for (const ColumnEvent& event :
         column_events(before.columns, after.columns, step, events_.alters_equal_types())) {
      const EventFate sent = at_source(event, step);
      tell_each(
          step, step.old_id, name_of(event.kind), action_of(event, step.old_id),
          [&](LiveSink& sink) {
            return is_applied(sent) ? sink.take(event) : sink.miss(event, sent);
          },
          event.name);
    }
  }

  // A table gets the name that another one had.
  void judge_replacement(const TableStep& step, const schema::Shape* known) {
    const bool fits = known == nullptr || step.shape == nullptr || rows_fit(known, step.shape);
    if (step.old_id.empty()) {
      const EventFate sent = events_.at_source(SchemaEvent::kAlterColumnType, true);
      if (fits || is_applied(sent)) return;
      return tell_each(step, step.id, "create.table",
                       fmt::format("table {} is created anew with other columns", quote(step.id)),
                       misreads(sent));
    }
    const EventFate fate = {.reason = "the source sends no event for a rename"};
    tell_each(step, step.id, "rename.table",
              fmt::format("table {} takes the place of {}", quote(step.old_id), quote(step.id)),
              fits ? Mishap{"keeps_rows", "the sink keeps the rows and columns of the old table",
                            fate.reason, kLoadAfresh}
                   : misreads(fate));
  }

  const inventory::AppliedChange& change_;
  const Report& report_;
  const inventory::Inventory names_;
  const RoutedTables routed_;
  const TransformedTables job_;
  const connectors::SchemaEvents events_;
  std::map<std::pair<const schema::Shape*, pipeline::RuleList>, merge::Output> outputs_;
  std::map<std::uint32_t, LiveSink> sinks_;  // those that a changed table reaches
};

}  // namespace

void check_schema_changes(const RuleSet& rules, routing::Mode mode,
                          const inventory::AppliedChange& change, const Report& report) {
  RunningJob job(rules, mode, change, report);
  for (const TableStep& step : change.steps) job.play(step);
  for (const TableHistory& table : change.tables) {
    if (table.first_id() != table.last_id()) job.judge_new_name(table);
    job.judge_key(table);
  }
}

}  // namespace route_router::checks
