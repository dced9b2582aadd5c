// Reconciliation against routing each period by itself, one table at a time.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "audit/audit.h"
#include "base/text.h"
#include "flink/pipeline/rule_set.h"
#include "flink/pipeline/yaml.h"

namespace route_router {
namespace {

using Names = std::set<std::string>;
using SinksOfTables = std::map<std::string, Names>;     // only the tables that arrive somewhere
using SinkRow = std::tuple<std::string, Names, Names>;  // state, frozen, gap
using SinkRows = std::map<std::string, SinkRow>;

constexpr const char* kDatabases[] = {"a", "b", "c"};

// Up to three jobs with as many periods each. In every period a database is read by one job or by
// none, so tables are handed from job to job, and the periods can be lined up.
class RandomEstate {
 public:
  explicit RandomEstate(unsigned seed) : random_(seed), periods_(1 + below(4)) {
    for (const std::string database : kDatabases) {
      for (const char* table : {".t_1", ".t_2", ".t_10", ".t_12", ".u"}) {
        ids_.push_back(database + table);
      }
    }
    tables_ = inventory_of(ids_);
    std::vector<std::vector<audit::Pipeline>> pipelines(1 + below(3));
    for (SinksOfTables& period : periods_) {
      std::vector<std::string> selections(pipelines.size(), "none.none");
      for (const std::string database : kDatabases) {
        if (below(5) > 0) selections[below(pipelines.size())] += "," + database + ".\\.*";
      }
      for (std::size_t job = 0; job < pipelines.size(); ++job) {
        pipelines[job].push_back(random_pipeline(selections[job]));
        route_alone(pipelines[job].back(), period);
      }
    }
    for (std::vector<audit::Pipeline>& own : pipelines) {
      jobs_.push_back(
          {.pipeline = own.back(), .tables = &tables_, .name = std::to_string(jobs_.size())});
      own.pop_back();
      jobs_.back().history = std::move(own);
    }
    if (below(3) > 0) list_some_sinks();
  }

  audit::Result audited() const {
    return audit::run(jobs_, {.existing = listed_.empty() ? nullptr : &existing_,
                              .existing_extent = migration::Extent::kComplete});
  }

  SinkRows expected() const {
    SinkRows rows;
    for (const std::string& sink : listed_) rows[sink] = {"foreign", {}, {}};
    for (const std::string& sink : sinks_) {
      const std::string database = sink.substr(0, sink.find('.') + 1);
      const bool is_lacking =
          !listed_.contains(sink) &&
          std::ranges::any_of(listed_, [&](const auto& id) { return id.starts_with(database); });
      const auto [is_written, frozen, gap] = past_of(sink);
      if (is_written || !is_lacking) {
        rows[sink] = {!is_written ? "abandoned" : is_lacking ? "missing" : "live", frozen, gap};
      }
    }
    return rows;
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string one_of(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }

  static inventory::Inventory inventory_of(const auto& ids) {
    return inventory::Inventory(std::vector<std::string_view>(ids.begin(), ids.end()));
  }

  audit::Pipeline random_pipeline(const std::string& selection) {
    std::string yaml = "source: {type: mysql, tables: '" + selection + "'}\nroute:\n";
    for (std::size_t rules = 1 + below(3); rules > 0; --rules) {
      yaml += "  - source-table: '" + one_of({"a", "b", "[ab]", "[a-c]"}) + "." +
              one_of({"t_([1-9]|1[0-2])", "t_\\d+", "t_1", "T_2", "u", "\\.*"}) +
              "'\n    sink-table: " + one_of({"ods.x", "ods.x", "ods.y", "dw.x", "a.u"}) + "\n";
    }
    const std::string version = one_of({"3.2", "3.5", "3.6", "3.6", "3.7"});
    return {
        rule_sets_.emplace_back(pipeline::read_yaml(yaml, Value::object()), find_version(version)),
        std::nullopt, version};
  }

  void route_alone(const audit::Pipeline& pipeline, SinksOfTables& period) {
    for (const std::string& id : ids_) {
      pipeline::Placement placement;
      placement.place(id, pipeline.rules, routing::Mode::kAllMatch);
      for (const pipeline::Delivery& delivery : placement.deliveries()) {
        period[id].insert(delivery.sink);
        sinks_.insert(delivery.sink);
      }
    }
  }

  void list_some_sinks() {
    listed_ = {one_of({"ods.other", "elsewhere.x"})};
    for (const std::string& sink : sinks_) {
      if (below(2) == 0) listed_.insert(sink);
    }
    existing_ = inventory_of(listed_);
  }

  std::tuple<bool, Names, Names> past_of(const std::string& sink) const {
    bool is_written = false;
    Names frozen;
    Names gap;
    for (const std::string& id : ids_) {
      const auto comes_here = [&](const SinksOfTables& period) {
        return period.contains(id) && period.at(id).contains(sink);
      };
      const bool today = comes_here(periods_.back());
      is_written |= today;
      for (const SinksOfTables& period : periods_) {
        if (!today && comes_here(period)) frozen.insert(id);
        if (today && period.contains(id) && !comes_here(period)) gap.insert(id);
      }
    }
    return {is_written, frozen, gap};
  }

  std::mt19937 random_;
  std::vector<SinksOfTables> periods_;
  std::vector<std::string> ids_;
  Names sinks_;
  Names listed_;
  inventory::Inventory tables_;
  inventory::Inventory existing_;
  std::deque<pipeline::RuleSet> rule_sets_;
  std::vector<audit::Job> jobs_;
};

SinkRows rows_of(const std::vector<estate::ReconciledSink>& sinks) {
  const auto names = [](const auto& ids) { return Names(ids.begin(), ids.end()); };
  SinkRows rows;
  for (const estate::ReconciledSink& sink : sinks) {
    rows[std::string(sink.sink_table)] = {std::string(name_of(sink.state)),
                                          names(sink.frozen_sources), names(sink.gap_sources)};
  }
  return rows;
}

TEST(Reconciliation, AgreesWithRoutingEachPeriodSeparately) {
  std::map<std::string, int> seen;
  for (unsigned seed = 0; seed < 300; ++seed) {
    const RandomEstate estate(seed);
    const SinkRows expected = estate.expected();
    const audit::Result result = estate.audited();
    ASSERT_NE(result.reconciliation(), nullptr) << "seed " << seed;
    ASSERT_EQ(rows_of(*result.reconciliation()), expected) << "seed " << seed;
    ASSERT_EQ(result.reconciliation()->size(), expected.size()) << "seed " << seed;

    std::multiset<std::string> stale;
    for (const auto& [sink, row] : expected) {
      const auto& [state, frozen, gap] = row;
      ++seen[state];
      seen["frozen"] += state == "live" && !frozen.empty() ? 1 : 0;
      seen["gap"] += gap.empty() ? 0 : 1;
      if (!frozen.empty() || !gap.empty()) stale.insert(sink);
    }
    std::multiset<std::string> reported;
    for (const ListedFinding& finding : result.findings) {
      if (finding.code == "stale_sink") reported.emplace(finding.sink_table.value_or(""));
    }
    ASSERT_EQ(reported, stale) << "seed " << seed;
  }
  for (const char* kind : {"live", "missing", "abandoned", "foreign", "frozen", "gap"}) {
    EXPECT_GT(seen[kind], 50) << kind;
  }
}

}  // namespace
}  // namespace route_router
