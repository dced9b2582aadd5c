#include "output/overview.h"

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "audit/migration/sink_changes.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "output/markdown.h"

namespace route_router::output {
namespace {

using migration::Load;

constexpr std::size_t kExplainedCodes = 3;
constexpr std::size_t kDrawnDestinations = 6;

std::string counts_by_code(const std::map<Code, std::size_t>& counts) {
  std::vector<std::pair<Code, std::size_t>> sorted(counts.begin(), counts.end());
  std::ranges::sort(sorted, {},
                    [](const auto& each) { return std::pair(~each.second, each.first.name()); });
  Pieces items;
  for (const auto& [code, count] : sorted)
    items.push_back(fmt::format("{} {}", with_commas(count), code_span(code.name())));
  return items.empty() ? "" : joined(", ", std::move(items)) + ".";
}

// The advice.

std::string causes_in_words(migration::Causes causes) {
  Pieces names;
  for (const std::string_view name : migration::names_of(causes)) names.push_back(code_span(name));
  return joined(" and ", std::move(names));
}

std::string rewrite_in_words(const audit::Job& job, std::size_t moves_left) {
  const std::string& from = job.old ? job.old->version : job.pipeline.version;
  return fmt::format(
      "`route-audit \"$NEW_PIPELINE\" \"$TABLES\" --from {} --version {} --rewrite keep --fix` "
      "(with any `--var`, `--default-database` or `-d` that you gave; in SQL, `route_rewrite`) "
      "rewrites the rules so that {}.",
      from, job.pipeline.version,
      moves_left == 0 ? "no table moves"
                      : "only " + amount(moves_left, "table moves", "tables move"));
}

std::string advice(const audit::JobResult& own, const audit::Migration& migration,
                   bool has_errors) {
  const migration::Alternatives& others = migration.alternatives();
  std::string way = better_way(own.job, migration);
  if (others.faulty_moves > 0) return way;
  if (migration.plan.needs_fix())
    return joined(" ", {"Correct the rules first, and plan again.", way});
  if (has_errors) return joined(" ", {"Mend the errors first, and plan again.", way});
  const migration::Causes old_faults =
      migration::faults_of(migration::version_of(migration.change.before));
  const bool mends = own.job.old && own.job.old->version != own.job.pipeline.version &&
                     std::ranges::any_of(migration.moves, [&](const migration::Move& move) {
                       return (move.causes & old_faults) != 0;
                     });
  const std::string rewrite =
      others.moves_after_rewrite ? rewrite_in_words(own.job, *others.moves_after_rewrite) : "";
  if (mends) {
    return joined(
        " ",
        {"Take the steps: they bring back the tables that a fault of the old version sent astray.",
         rewrite.empty() ? "" : "To upgrade now and move the data later, " + rewrite, way});
  }
  if (rewrite.empty()) return joined(" ", {"Take the steps, if these changes are meant.", way});
  return joined(" ", {fmt::format("Do not move the data, unless you want the new sinks: {} reads "
                                  "the rules otherwise.",
                                  own.job.pipeline.version),
                      rewrite, way});
}

// What happens to the sinks, and to the job.

std::string what_moves(const audit::Migration& migration) {
  const migration::Plan& plan = migration.plan;
  const std::span<const migration::Step> renames = plan.renames();
  const std::size_t renamed =
      renames.size() - std::ranges::count(renames, true, &migration::Step::leads_to_spare);
  const std::size_t loaded = std::ranges::count(plan.loads(), true, &Load::runs);
  migration::Causes causes = 0;
  for (const migration::Move& move : migration.moves) causes |= move.causes;
  std::size_t transformed = 0;
  for (const migration::TransformChange& change : migration.change.transforms->all())
    transformed += change.tables.size();
  const migration::SinkChange sink = sink_change_of(migration.change);
  const auto count = [](std::size_t number, std::string_view one, std::string_view many) {
    return number == 0 ? "" : amount(number, one, many);
  };
  const std::string work = joined(
      ", ",
      {count(renamed, "sink is renamed", "sinks are renamed"),
       count(loaded, "sink is loaded anew", "sinks are loaded anew"),
       count(plan.leftovers().size(), "old sink goes out of use", "old sinks go out of use")});
  return joined(
      " ", {causes == 0 ? ""
                        : fmt::format("{}, by {}.", amount(migration.moves.size(), "table"),
                                      causes_in_words(causes)),
            transformed == 0
                ? ""
                : amount(transformed, "table gets", "tables get") + " other columns, keys or rows.",
            sink.of_type()            ? "The type of the sink changes."
            : sink.of_topic_options() ? "Rows go to other topics."
                                      : "",
            work.empty() ? "No sink table changes." : work + "."});
}

std::string data_to_load(const audit::Migration& migration) {
  if (migration.loaded_tables.empty()) return "none.";
  const std::optional<live::Size> size = migration.size_of(migration.loaded_tables);
  return fmt::format("{}{}", amount(migration.loaded_tables.size(), "source table"),
                     size
                         ? fmt::format(": {}.", size_in_words(*size))
                         : ". For their rows and bytes, plan with `-d` or in the source database.");
}

std::string downtime(const audit::Migration& migration) {
  const migration::Plan& plan = migration.plan;
  const std::string_view stop = !migration.loaded_tables.empty()
                                    ? "must stop until the load is done"
                                : !plan.renames().empty() ? "must stop, but only for the renames"
                                                          : "must only be restarted";
  if (!migration::can_restore(plan.restore()))
    return fmt::format("{}. Its savepoint cannot be restored, so it starts without state.", stop);
  if (plan.restore() != Restore::kSwitchesSilently)
    return fmt::format("{}. No step keeps its savepoint from being restored.", stop);
  return fmt::format(
      "{}. Its savepoint can be restored, but tables then switch sinks silently, which can drop "
      "columns and make keys NULL.",
      stop);
}

std::string stale_data(const migration::Plan& plan) {
  const std::size_t stale = std::ranges::count_if(plan.loads(), [](const Load& load) {
    return load.runs() && load.exists && !load.was_written;
  });
  if (stale == 0) return "";
  return amount(stale, "new sink exists", "new sinks exist") +
         " already, though the old job does not write there.";
}

std::string rows_left_behind(const migration::Plan& plan) {
  if (plan.sinks_with_own_rows().empty()) return "";
  return fmt::format(
      "no load brings back those that `SOFT_DELETE` has kept, or those of tables that the job no "
      "longer reads. Such rows stay only in the old table of {}, which no script drops.",
      families_of(plan.sinks_with_own_rows(), kDrawnDestinations, "sink"));
}

// The diagram.

std::string family_label(const inventory::Family& family, const std::string& noun) {
  if (!family.name) return amount(family.members, "other " + noun);
  return mermaid_label(*family.name) +
         (family.members == 1 ? "" : "<br>" + amount(family.members, noun));
}

// The causes of a move, or else the rules.
std::string edge_label(const audit::Destination& destination) {
  Pieces causes;
  for (std::string_view cause : migration::names_of(destination.causes)) {
    causes.push_back(replace_all(cause, "_", " "));
  }
  std::ranges::sort(causes);
  if (!causes.empty()) return fmt::format(R"(|"{}"|)", join(causes, "<br>"));
  Pieces rules;
  for (const std::optional<std::uint32_t>& rule : destination.rules) {
    if (rule) rules.push_back(std::to_string(*rule + 1));
  }
  return rules.empty() ? "" : fmt::format(R"(|"rule {}"|)", first_few(std::move(rules)));
}

// The largest family, and how many others there are.
std::string node_label(std::span<const inventory::Family> families, const std::string& noun) {
  std::size_t others = 0;
  for (const inventory::Family& family : families.subspan(1)) others += family.members;
  return family_label(families.front(), noun) +
         (others == 0 ? "" : "<br>and " + amount(others, "other " + noun));
}

struct Drawn {
  const audit::Destination* destination;
  std::optional<audit::Gravity> worst;
};

void draw(const Drawn& drawn, std::size_t n, std::string_view plain_class, Pieces& lines) {
  const audit::Destination& to = *drawn.destination;
  const std::string why = edge_label(to);
  const std::string tables = fmt::format(R"(  t{}["{}"])", n, node_label(to.sources, "table"));
  if (to.old_sinks.empty()) {
    lines.push_back(fmt::format("{} -->{} d{}", tables, why, n));
  } else {
    lines.push_back(fmt::format("{} -.-> o{}", tables, n));
    lines.push_back(fmt::format(R"(  o{0}["{1}"]:::old -->{2} d{0})", n,
                                node_label(to.old_sinks, "sink"), why));
  }
  std::string label = !to.label.empty() ? std::string(to.label)
                      : to.is_rest      ? "Other destinations"
                                        : node_label(to.sinks, "sink");
  if (drawn.worst) {
    label += fmt::format("<br>{}: {}", name_of(drawn.worst->first),
                         replace_all(drawn.worst->second.name(), "_", " "));
  }
  lines.push_back(fmt::format(R"(  d{}["{}"]:::{})", n, label,
                              drawn.worst               ? name_of(drawn.worst->first)
                              : to.sink_numbers.empty() ? "sink"
                                                        : plain_class));
}

}  // namespace

Pieces findings_summary(const audit::Result& result) {
  std::map<Severity, std::map<Code, std::size_t>> counts;
  for (const ListedFinding& finding : result.findings) {
    poll_interrupt();
    ++counts[finding.severity][finding.code];
  }
  Pieces summary = {labelled("Errors", counts_by_code(counts[Severity::kError])),
                    labelled("Warnings", counts_by_code(counts[Severity::kWarning])),
                    labelled("Ignored on request", counts_by_code(result.ignored))};
  for (const std::string& note : gone_notes(result)) summary.push_back(prose(note));
  return summary;
}

std::string stakes_item(const audit::JobResult& job, const audit::Stakes& stakes) {
  if (stakes.findings.empty()) return "";
  Pieces lines = {stakes.sinks == 0
                      ? "the findings are about the job, and no one sink."
                      : fmt::format("{} of {} {} an error or a warning; {} there.",
                                    with_commas(stakes.sinks),
                                    amount(job.routed->sinks().size(), "sink"),
                                    stakes.sinks == 1 ? "has" : "have",
                                    amount(stakes.tables, "table goes", "tables go"))};
  for (const audit::Gravity& kind : stakes.findings) {
    if (lines.size() > kExplainedCodes) break;
    lines.push_back(
        fmt::format("{} ({})", prose(kind.second.summary()), code_span(kind.second.name())));
  }
  return labelled("At stake", joined("\n  - ", std::move(lines)));
}

std::string better_way(const audit::Job& job, const audit::Migration& migration) {
  const migration::Alternatives& others = migration.alternatives();
  Pieces sentences;
  if (others.faulty_moves > 0) {
    sentences = {fmt::format("Do not move the data: a fault of {} ({}) causes {} of the moves.",
                             job.pipeline.version, causes_in_words(others.faults),
                             with_commas(others.faulty_moves)),
                 others.moves_after_rewrite
                     ? rewrite_in_words(job, *others.moves_after_rewrite)
                     : "No rewrite was found that avoids it, so correct the rules."};
  }
  if (!others.calm_versions.empty()) {
    sentences.push_back(
        fmt::format("On {} in place of {}, the rules as they are move no table.",
                    joined(" or ", {others.calm_versions.begin(), others.calm_versions.end()}),
                    job.pipeline.version));
  }
  return joined(" ", std::move(sentences));
}

Pieces decision_items(const audit::Result& result, const audit::JobResult& job,
                      const audit::Migration& migration) {
  if (!migration.plan.has_work()) return {};
  return {labelled("Advice", advice(job, migration, result.counts.errors > 0)),
          labelled("What moves", what_moves(migration)),
          labelled("Data to load", data_to_load(migration)),
          labelled("The job", downtime(migration)),
          labelled("Stale data", stale_data(migration.plan)),
          labelled("Rows left behind", rows_left_behind(migration.plan))};
}

std::string diagram(const audit::JobResult& job, const audit::Stakes& stakes) {
  std::vector<Drawn> all;
  for (const audit::Destination& destination :
       job.migration ? job.migration->destinations : job.destinations) {
    const bool fails =
        !destination.is_rest && job.routed->failure(destination.examples.front()) != nullptr;
    all.push_back({&destination, fails ? audit::Gravity(Severity::kError, Code("route_error"))
                                       : stakes.worst_of(destination)});
  }
  if (all.empty()) return "";
  std::ranges::stable_sort(
      all, {}, [](const Drawn& each) { return each.worst ? each.worst->first : Severity::kInfo; });
  Pieces lines = {R"(%%{init: {"flowchart": {"nodeSpacing": 12, "padding": 6}}}%%)",
                  "flowchart LR"};
  for (std::size_t i = 0; i < std::min(all.size(), kDrawnDestinations); ++i) {
    draw(all[i], i + 1, stakes.others_are_sound ? "sound" : "sink", lines);
  }
  lines.emplace_back(
      "  classDef error fill:#ffd7d5,stroke:#cf222e,stroke-width:3px,color:#000\n"
      "  classDef warning fill:#fff1b8,stroke:#bf8700,stroke-width:3px,color:#000\n"
      "  classDef sound fill:#d3f5db,stroke:#1a7f37,stroke-width:3px,color:#000\n"
      "  classDef sink stroke-width:3px\n"
      "  classDef old stroke-dasharray:4");
  return code_block(join(lines, "\n"), "mermaid") + "\n\n" +
         joined(" ", {fmt::format("Red sinks have an error, and yellow ones a warning{}.",
                                  stakes.others_are_sound ? "; green ones have neither" : ""),
                      job.migration ? "The old sinks are dashed." : "",
                      "`N` stands for the numbers in which names differ.",
                      all.size() > kDrawnDestinations
                          ? "Only the gravest and largest destinations are drawn."
                          : ""});
}

std::string size_in_words(const live::Size& size) {
  constexpr std::string_view kUnits[] = {"kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  std::uint64_t amount_of_unit = (size.bytes + 512) / 1024;
  for (; amount_of_unit >= 10240 && unit + 1 < std::size(kUnits); ++unit)
    amount_of_unit = (amount_of_unit + 512) / 1024;
  return fmt::format("{} {} rows, {} {}{}", size.unknown == 0 ? "about" : "at least",
                     with_commas(size.rows), with_commas(amount_of_unit), kUnits[unit],
                     size.unknown == 0
                         ? ""
                         : fmt::format(" (no statistics for {})", amount(size.unknown, "table")));
}

}  // namespace route_router::output
