// Findings on a whole pipeline file: its structure, its connectors and their options.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "audit/checks/all.h"
#include "base/text.h"
#include "base/value.h"
#include "base/yaml/tree.h"
#include "flink/connectors/option_values.h"
#include "flink/connectors/options.h"
#include "flink/pipeline/keys.h"
#include "flink/pipeline/yaml.h"
#include "support.h"

namespace route_router::checks {
namespace {

constexpr const char* kReleases[] = {"3.0", "3.1", "3.2", "3.3", "3.4", "3.5", "3.6", "3.7"};

std::vector<Finding> lint_value(const Value& rules, const std::string& version) {
  return lint_rules(pipeline::RuleSet(rules, find_version(version)), std::nullopt);
}

std::vector<Finding> lint_file(const std::string& yaml, const std::string& version) {
  return lint_value(pipeline::read_yaml(yaml, {}), version);
}

// "error invalid_option source.table", one for each finding.
std::string summary_of(const std::vector<Finding>& findings) {
  std::vector<std::string> lines;
  for (const Finding& finding : findings) {
    EXPECT_TRUE(finding.code.allows(finding.severity)) << finding.message;
    EXPECT_FALSE(finding.hint.empty()) << finding.message;
    const Place& place = finding.place;
    lines.push_back(std::string(name_of(finding.severity)) + " " +
                    std::string(finding.code.name()) + " " + place.block +
                    (place.key.empty() ? "" : "." + place.key));
  }
  return join(lines, "; ");
}

constexpr const char* kWholeJob = R"(source:
  type: mysql
  hostname: db.example.com
  username: cdc
  password: hunter2
  tables: shop.\.*
sink:
  type: doris
  fenodes: fe.example.com:8030
  username: cdc
pipeline:
  name: trial
)";

std::string job_with(const std::string& from, const std::string& to,
                     const std::string& job = kWholeJob) {
  EXPECT_TRUE(contains(job, from)) << from;
  return replace_all(job, from, to);
}

std::string indented_lines(const std::string& lines) {
  return "  " + replace_all(lines, "\n", "\n  ") + "\n";
}

std::string in_source(const std::string& lines, const std::string& job = kWholeJob) {
  return job_with("sink:\n", indented_lines(lines) + "sink:\n", job);
}
std::string in_sink(const std::string& lines) {
  return job_with("pipeline:\n", indented_lines(lines) + "pipeline:\n");
}
std::string in_pipeline(const std::string& lines) { return kWholeJob + indented_lines(lines); }
std::string as_sink(const std::string& lines) {
  return job_with("  type: doris\n  fenodes: fe.example.com:8030\n  username: cdc\n",
                  indented_lines(lines));
}
std::string as_kafka(const std::string& lines) {
  return as_sink("type: kafka\nproperties.bootstrap.servers: b:9092\n" + lines);
}
std::string in_transform(const std::string& lines) {
  return std::string(kWholeJob) + "transform:\n- source-table: shop.bill\n" + indented_lines(lines);
}

struct FileCase {
  std::string yaml;
  const char* version;
  const char* findings;
  const char* suggestion = "";
};

// The edit as a person would make it, on the finding's line.
std::string edited_by_hand(const std::string& yaml, const Finding& finding, const Edit& edit) {
  const std::vector<std::string_view> pieces = split(yaml, '\n');
  std::vector<std::string> lines(pieces.begin(), pieces.end());
  // A rule's finding has no line of its own. The cases put its key on the last one.
  std::string& line = lines.at(finding.line ? *finding.line - 1 : lines.size() - 2);
  const std::string key = edit.place.key.empty() ? edit.place.block : edit.place.key;
  const std::size_t at = line.find(key + ":");
  const std::string option = key + ": '" + edit.text + "'";
  if (edit.kind == Edit::Kind::kRemove) {
    line.clear();
  } else if (edit.kind == Edit::Kind::kRename) {
    line.replace(at, key.size(), edit.text);
  } else {
    line = at == std::string::npos ? line + "\n  " + option : line.substr(0, at) + option;
  }
  return join(lines, "\n");
}

// Each case gives its findings; and with the suggestion applied, the file has none.
void expect_files(std::initializer_list<FileCase> cases) {
  for (const FileCase& each : cases) {
    SCOPED_TRACE(each.version + ("\n" + each.yaml.substr(0, 600)));
    const std::vector<Finding> findings = lint_file(each.yaml, each.version);
    EXPECT_EQ(summary_of(findings), each.findings);
    if (findings.empty()) continue;
    const Finding& first = findings.front();
    EXPECT_FALSE(contains(first.message + first.hint + to_json(first.details), "hunter2"));
    const Value* suggestion = first.details.find("suggestion");
    EXPECT_EQ(suggestion == nullptr ? "" : suggestion->text, each.suggestion);
    if (first.fix.empty()) continue;
    EXPECT_EQ(first.fix.front().text, each.suggestion);
    const std::string mended = edited_by_hand(each.yaml, first, first.fix.front());
    EXPECT_EQ(summary_of(lint_file(mended, each.version)), "") << mended;
  }
}

TEST(FileChecks, AgreeWithFlinksParser) {
  std::ifstream file("test/cases/parser.jsonl");
  int answers = 0;
  for (std::string line; std::getline(file, line);) {
    const Value trial = parse_json(line);
    const std::string& note = trial.find("note")->text;
    const Value& expected = *trial.find("expect");
    for (std::size_t i = 0; i < expected.keys.size(); ++i, ++answers) {
      std::string found = "error: the file is refused";
      try {
        found = summary_of(lint_file(trial.find("yaml")->text, expected.keys[i]));
      } catch (const Error& error) {
        EXPECT_EQ(error.kind, ErrorKind::kInvalidValue);
      }
      SCOPED_TRACE(testing::Message() << note << " on " << expected.keys[i] << ": " << found);
      const bool is_refused = expected.items[i].text == "refused";
      // A route in the wrong place is an error even where Flink CDC passes over it.
      EXPECT_EQ(contains(found, "error"), is_refused || note == "sink-table in a transform");
      // What 3.6 came to refuse was dropped in silence before; an empty block drops nothing.
      if (!is_refused && expected.items.back().text == "refused" && !contains(note, "empty") &&
          !contains(note, "comment")) {
        EXPECT_NE(found, "");
      }
    }
  }
  EXPECT_EQ(answers, 36 * 6);
}

TEST(FileChecks, LeaveSoundFilesAlone) {
  for (const char* version : kReleases) {
    expect_files({
        {kWholeJob, version, ""},
        {in_source("port: ${PORT}\nserver-id: $ID\nscan.startup.mode: '{{ mode }}'\n"
                   "connect.timeout: {{ timeout }}\nname: orders\ndebezium.any: 1"),
         version, ""},
        {in_source("port: 3306\nserver-id: 5400 - 5404\nconnect.timeout: 1 Min\n"
                   "server-time-zone: +08:00\nschema-change.enabled: yes\n"
                   "chunk-key.even-distribution.factor.lower-bound: 0.05"),
         version, ""},
        {in_pipeline("a.vendors.setting: 1\nlocal-time-zone: GMT+8"), version, ""},
        {job_with("type: doris", "type: ${SINK}"), version, ""},
        {"route:\n- source-table: a.b\n  sink-table: c.d\n", version, ""},
        {job_with("  password: hunter2\n", ""), version,
         "info incomplete_pipeline source.password"},
        {job_with("hunter2", ""), version, "info incomplete_pipeline source.password"},
        {"source:\nsink: {type: doris}\nroute:\npipeline:\n  # ...\n", version,
         "info incomplete_pipeline source"},
        {"source: {tables: a.b}\n", version, "info incomplete_pipeline source"},
        {as_sink("type: doris\nname: x"), version, "info incomplete_pipeline sink"},
        {as_sink("type: hologres\nendpoint: x\ntables: y"), version,
         "info unknown_connector sink.type"},
        {as_sink("type: kudu\nmasters: x"), version, "info unknown_connector sink.type"},
        {job_with("mysql", "kafka"), version, "info unknown_connector source.type"},
    });
  }
}

TEST(FileChecks, NameTheConnectorThatWasMeant) {
  const char* sink_type = "error unknown_connector sink.type";
  const char* source_type = "error unknown_connector source.type";
  expect_files({
      {job_with("doris", "dorris"), "3.5", sink_type, "doris"},
      {job_with("doris", "Doris"), "3.0", sink_type, "doris"},
      {job_with("mysql", "msyql"), "3.6", source_type, "mysql"},
      {job_with("mysql", "mysql-cdc"), "3.6", source_type, "mysql"},
      {job_with("mysql", "'mysql '"), "3.6", source_type, "mysql"},
      {as_kafka("topic: t"), "3.0", sink_type},
      {as_sink("type: icebrg\nx: y"), "3.3", sink_type},
      {job_with("  type: doris", "  connector: doris"), "3.6",
       "error invalid_option sink.connector", "type"},
  });
}

TEST(FileChecks, JudgeOptionNamesByVersion) {
  const std::string binlog = in_source("scan.binlog.newly-added-table.enabled: true");
  const std::string fallback = in_source("split-key.even-distribution.factor.upper-bound: 5");
  const char* refused_fallback =
      "error invalid_option source.split-key.even-distribution.factor.upper-bound";
  expect_files({
      {job_with("tables:", "table:"), "3.5", "error invalid_option source.table", "tables"},
      {job_with("tables:", "table:"), "3.0", "error invalid_option source.table", "tables"},
      {job_with("password:", "pasword:"), "3.5", "error invalid_option source.pasword", "password"},
      {job_with("hostname:", "host:"), "3.5", "error invalid_option source.host", "hostname"},
      {in_source("table.exclude.list: shop.a"), "3.5",
       "error invalid_option source.table.exclude.list", "tables.exclude"},
      {in_source("server-timezone: UTC"), "3.1", "warning ignored_setting source.server-timezone",
       "server-time-zone"},
      {in_source("jdbc.propertie.useSSL: false"), "3.6",
       "error invalid_option source.jdbc.propertie.useSSL", "jdbc.properties.useSSL"},
      {binlog, "3.1", "warning ignored_setting source.scan.binlog.newly-added-table.enabled"},
      {binlog, "3.2", "error invalid_option source.scan.binlog.newly-added-table.enabled"},
      {binlog, "3.4", ""},
      {fallback, "3.1", ""},
      {fallback, "3.5", refused_fallback},
      {fallback, "3.6", ""},
      {in_sink("table.create.auto-partition.properties.x: 1"), "3.3",
       "error invalid_option sink.table.create.auto-partition.properties.x"},
      {in_sink("table.create.auto-partition.properties.x: 1"), "3.4", ""},
      {in_sink("sink.label-prefix:"), "3.1", "error invalid_option sink.sink.label-prefix"},
      {as_kafka("debezium-json.x: 1\njson.x: 1"), "3.4", ""},
      {as_kafka("canal-json.x: 1"), "3.4", "error invalid_option sink.canal-json.x"},
      {as_kafka("canal-json.x: 1\nvalue.format: canal-json"), "3.4", ""},
      {as_sink("type: kafka\nbootstrap.servers: b"), "3.6",
       "error invalid_option sink.bootstrap.servers", "properties.bootstrap.servers"},
      {as_sink("type: oceanbase\nurl: u\nusername: u\npassword: p\ndirect-load.enabled: true"),
       "3.6", ""},
      {as_sink("type: elasticsearch\nhosts: h"), "3.6", "error invalid_option sink.version"},
      {as_sink("type: paimon\ncatalog.properties.warehouse: /w"), "3.1", ""},
      {as_sink("type: paimon\ncatalog.properties.warehouse: /w"), "3.2",
       "error invalid_option sink.catalog.properties.metastore"},
      {in_pipeline("paralelism: 2"), "3.6", "warning ignored_setting pipeline.paralelism",
       "parallelism"},
      {in_pipeline("route_mode: FIRST_MATCH"), "3.6", "warning ignored_setting pipeline.route_mode",
       "route-mode"},
      {in_pipeline("execution.runtime-mode: BATCH"), "3.3",
       "warning ignored_setting pipeline.execution.runtime-mode"},
  });
}

TEST(FileChecks, JudgeValuesAndPairs) {
  const char* startup = "error invalid_option source.scan.startup.mode";
  const char* mapping = "error invalid_option sink.sink.tableId-to-topic.mapping";
  const char* behavior = "error pipeline_structure pipeline.schema.change.behavior";
  const char* zone = "error pipeline_structure pipeline.local-time-zone";
  const std::string chunk_key = "scan.incremental.snapshot.chunk.key-column: ";
  expect_files({
      {in_source("port: 33o6"), "3.6", "error invalid_option source.port"},
      {in_source("connection.pool.size: 1"), "3.6",
       "error invalid_option source.connection.pool.size"},
      {in_source("connect.timeout: 1.5s"), "3.6", "error invalid_option source.connect.timeout"},
      {in_source("schema-change.enabled: 1"), "3.6",
       "error invalid_option source.schema-change.enabled", "true"},
      {in_source("server-time-zone: Asia/Beijing"), "3.6",
       "error invalid_option source.server-time-zone", "Asia/Shanghai"},
      {in_source("metadata.list: op_ts, tablename"), "3.6",
       "error invalid_option source.metadata.list", "op_ts,table_name"},
      {in_source("scan.startup.mode: latest"), "3.6", startup, "latest-offset"},
      {in_source("scan.startup.mode: snapshot"), "3.0", startup},
      {in_source("scan.startup.mode: timestamp"), "3.6", startup},
      {in_source("scan.startup.mode: specific-offset"), "3.6", startup},
      {in_source("scan.startup.mode: specific-offset\nscan.startup.specific-offset.file: f"), "3.6",
       startup},
      {in_source("scan.startup.mode: specific-offset\nscan.startup.specific-offset.gtid-set: g"),
       "3.6", ""},
      {in_pipeline("execution.runtime-mode: batch"), "3.4", startup, "snapshot"},
      {in_source(chunk_key + "id"), "3.6",
       "error invalid_option source.scan.incremental.snapshot.chunk.key-column"},
      {in_source(chunk_key + "shop.a:id;shop.\\.*:id;"), "3.6", ""},
      {in_source("scan.binlog.newly-added-table.enabled: true\nscan.newly-added-table.enabled: no"),
       "3.6", ""},
      {in_source("scan.binlog.newly-added-table.enabled: true\nscan.newly-added-table.enabled: on"),
       "3.6", "error invalid_option source.scan.binlog.newly-added-table.enabled"},
      {in_source("server-id: 5400", in_pipeline("parallelism: 2")), "3.6", ""},
      {in_source("server-id: 5400", in_pipeline("parallelism: 4")), "3.6",
       "error invalid_option source.server-id", "5400-5403"},
      {in_source("server-id: 5400-5403", in_pipeline("parallelism: 4")), "3.6", ""},
      {as_kafka("sink.tableId-to-topic.mapping: a.b=x,a.c=y"), "3.6", mapping, "a.b:x;a.c:y"},
      {as_kafka("sink.tableId-to-topic.mapping: a.*:x"), "3.6", mapping},
      {as_kafka("value.format: canal"), "3.6", "error invalid_option sink.value.format",
       "canal-json"},
      {in_pipeline("schema.change.behavior: try-evolve"), "3.2", behavior, "try_evolve"},
      {in_pipeline("schema.change.behavior: lenient"), "3.1", behavior},
      {in_pipeline("route-mode: first-match"), "3.6",
       "error pipeline_structure pipeline.route-mode", "FIRST_MATCH"},
      {in_pipeline("local-time-zone: UTC+8"), "3.6", zone, "GMT+08:00"},
      {in_pipeline("local-time-zone: CST"), "3.6", zone},
      {in_pipeline("operator.uid.prefix: a\nschema.operator.uid: b"), "3.5",
       "error invalid_option pipeline.operator.uid.prefix"},
      {as_sink("type: fluss\nbootstrap.servers: b") + "  sink.partitioning.strategy: TABLE_ID\n",
       "3.7", "error invalid_option pipeline.sink.partitioning.strategy", "SINK_DEFINED"},
      {in_sink("exclude.schema.changes: [drop.table]"), "3.2",
       "error pipeline_structure sink.exclude.schema.changes"},
      {in_sink("exclude.schema.changes: [drop.table, truncate.table, rename]"), "3.3", ""},
      {in_sink("exclude.schema.changes: [drop_table, drop, truncate.table]"), "3.3",
       "error pipeline_structure sink.exclude.schema.changes", "drop.table"},
      {in_sink("exclude.schema.changes: drop.table"), "3.3",
       "warning ignored_setting sink.exclude.schema.changes"},
  });
}

TEST(FileChecks, SayWhereABlockBelongs) {
  const std::string transforms = "transforms:\n- source-table: shop.bill\n  filter: id > 1\n";
  const std::string rule = "route:\n- source-table: a.b\n  sink-table: c.d\n";
  expect_files({
      {job_with("sink:\n  type: doris\n  fenodes: fe.example.com:8030\n  username: cdc\n",
                "  sink:\n    type: doris\n"),
       "3.5", "error pipeline_structure source.sink"},
      {in_pipeline("transform:\n- source-table: a.b"), "3.5",
       "error pipeline_structure pipeline.transform"},
      {job_with("sink:", "sinks:"), "3.5", "error pipeline_structure sinks", "sink"},
      {job_with("pipeline:", "pipline:"), "3.2", "error pipeline_structure pipline", "pipeline"},
      {job_with("pipeline:", "pipline:"), "3.5", "warning ignored_setting pipline", "pipeline"},
      {kWholeJob + transforms, "3.5", "warning ignored_setting transforms", "transform"},
      {kWholeJob + transforms, "3.6", "error pipeline_structure transforms", "transform"},
      {kWholeJob + replace_all(rule, "route", "routes"), "3.5", "error pipeline_structure routes",
       "route"},
      {kWholeJob + std::string("route:\n"), "3.6", "error pipeline_structure route"},
      {in_sink("schema.change.behavior: evolve"), "3.5",
       "error invalid_option sink.schema.change.behavior"},
      {in_pipeline("tables.exclude: a.b"), "3.5",
       "warning ignored_setting pipeline.tables.exclude"},
      {in_source("debezium:\n  snapshot.mode: never"), "3.5",
       "error pipeline_structure source.debezium"},
      {kWholeJob + rule + "  descripton: x\n", "3.5", "warning ignored_setting route.descripton",
       "description"},
  });
  const auto hint_for = [](const std::string& yaml) { return lint_file(yaml, "3.5").at(0).hint; };
  EXPECT_EQ(hint_for(in_sink("schema.change.behavior: evolve")),
            R"(Write it as "schema.change.behavior" under "pipeline".)");
  EXPECT_EQ(hint_for(rule + "  filter: id > 1"),
            R"(Write it as "filter" in a rule under "transform".)");
  EXPECT_EQ(hint_for(in_pipeline("transform:\n- source-table: a.b")),
            R"(Move it to the top level, indented as far as "pipeline".)");
}

TEST(FileChecks, JudgeTransformsFunctionsAndModels) {
  const char* options = "error invalid_transform transform.table-options";
  const char* model = "error pipeline_structure pipeline.model";
  const char* function = "error pipeline_structure pipeline.user-defined-function";
  const std::string python = in_pipeline("user-defined-function:\n- name: f\n  python-code: x");
  const std::string one_model = in_pipeline("model:\n  model-name: M\n  class-name: C");
  expect_files({
      {in_transform("filter: id > 1"), "3.0", "warning ignored_setting transform"},
      {in_transform("where: id > 1"), "3.5", "warning ignored_setting transform.where", "filter"},
      {in_transform("primary-key: id"), "3.6", "error invalid_transform transform.primary-key",
       "primary-keys"},
      {in_transform("primary-keys: [id, src]"), "3.6",
       "warning ignored_setting transform.primary-keys", "id, src"},
      {in_transform("projection:"), "3.6", "error invalid_transform transform.projection"},
      {in_transform("filter:"), "3.6", "error invalid_transform transform.filter"},
      {in_transform("converter-after-transform: SOFT_DELETE"), "3.2",
       "warning ignored_setting transform.converter-after-transform"},
      {in_transform("table-options: a=1, b=hunter2,"), "3.5", ""},
      {in_transform("table-options: a=1,hunter2"), "3.6", options},
      {in_transform("table-options: a=b=c"), "3.5", options},
      {in_transform("table-options: a=b=c"), "3.6", ""},
      {in_transform("table-options: a=1,2;b=3\ntable-options.delimiter: ;"), "3.6", ""},
      {in_pipeline("user-defined-function:\n- name: f\n  classpath: a.B"), "3.1", function},
      {python, "3.7", ""},
      {python + "    classpath: a.B\n", "3.7", function},
      {one_model, "3.2", model},
      {one_model, "3.5", ""},
      {one_model, "3.6", model},
      {one_model, "3.7", ""},
      {in_pipeline("model:\n- {name: m, type: t}"), "3.6", model},
      {in_pipeline("model:\n- {name: m, type: t}\n- {name: m, type: t}"), "3.7", model},
  });
}

TEST(FileChecks, ReportWhatYamlLosesOrRefuses) {
  const std::string job = kWholeJob;
  const std::size_t room = yaml::kSnakeYamlMaxChars - job.size();
  const std::string longest = "#" + std::string(room - 2, 'x') + "\n" + job;
  expect_files({
      {in_source("tables: crm.a"), "3.6", "warning duplicate_key source.tables"},
      {in_source("password: hunter2"), "3.6", "warning duplicate_key source.password"},
      {job + "pipeline:\n  parallelism: 2\n", "3.6", "warning duplicate_key pipeline"},
      {in_transform("source-table: shop.b"), "3.6", "warning duplicate_key transform.source-table"},
      {job + "route:\n- source-table: a.b\n  sink-table: c.d\n  sink-table: c.e\n", "3.6",
       "warning duplicate_key route.sink-table"},
      {job_with("hunter2", "*hunter2"), "3.6", "warning ignored_setting source.password"},
      {job_with("trial", R"("a\/b")"), "3.6", "error pipeline_structure "},
      {job_with("trial", R"("a\\/b")"), "3.6", ""},
      {job_with("trial", R"('a\/b')"), "3.6", ""},
      {longest, "3.6", ""},
      {"#" + longest, "3.6", "error pipeline_structure "},
      {replace_all(longest, "\n", "\r\n"), "3.6", "error pipeline_structure "},
  });
  const Finding repeated = lint_file(in_source("tables: crm.a"), "3.6").at(0);
  EXPECT_EQ(repeated.line, 7);
  EXPECT_EQ(to_json(repeated.details), R"({"key":"tables","block":"source","first_line":6})");
}

TEST(FileChecks, TakeValuesWrittenByHandOrStoredEarlier) {
  const auto summary = [](const char* json) {
    return summary_of(lint_value(parse_json(json), "3.2"));
  };
  EXPECT_EQ(summary(R"({"source": {"_line": 1, "type": "mysql", "tables": "a.b"},
                        "sink": {"_line": 6, "type": "doris"}, "transform": [], "route": []})"),
            "");
  EXPECT_EQ(summary(R"({"sink": {"_line": 6, "type": "dorris"}})"),
            "error unknown_connector sink.type");
  EXPECT_EQ(summary(R"({"source": {"type": "mysql", "hostname": "h", "username": "u", "port": 1.5,
                                   "password": "p", "tables": "a.b", "server-id": null},
                        "sink": {"type": "doris", "username": "u"}, "pipeline": {},
                        "transform": [{"source-table": "a.b", "filtr": "x"}]})"),
            "error invalid_option source.port; error invalid_option sink.fenodes; "
            "warning ignored_setting transform.filtr");
}

// One slip in any option's name leads back to that option, and one in any choice to that choice.
TEST(FileChecks, MendASlipInEveryOption) {
  const Version& version = find_version("3.7");
  int mended = 0;
  for (const std::string block : {"source", "sink"}) {
    for (const auto& connector :
         block == "source" ? connectors::known_sources() : connectors::known_sinks()) {
      for (const connectors::Option* option : connector.all(version)) {
        const std::string key(option->key);
        const std::string slip = key.front() + key;
        const std::string head = block + ":\n  type: " + std::string(connector.type) + "\n  ";
        const Finding finding = lint_file(head + slip + ": ${X}\n", "3.7").at(0);
        ASSERT_EQ(finding.fix.size(), 1U) << slip;
        EXPECT_EQ(finding.fix[0].text, key);
        for (const Finding& left : lint_file(head + key + ": ${X}\n", "3.7")) {
          // Routing needs these values, so a variable in them is a fault of its own.
          if (is_one_of(key, pipeline::kSourceKeys)) continue;
          EXPECT_NE(left.severity, Severity::kError) << key << ": " << left.message;
        }
        for (std::string_view choice : split(option->choices, ' ')) {
          if (choice.size() < 3) continue;
          EXPECT_FALSE(judge_value(*option, choice)) << choice;
          const auto fault = judge_value(*option, std::string(choice) + "x");
          EXPECT_EQ(fault.value_or(connectors::ValueFault{}).suggestion, choice);
        }
        ++mended;
      }
    }
  }
  EXPECT_GT(mended, 200);
}

TEST(FileChecks, CanBeCancelled) {
  std::string options;
  for (int i = 0; i < 500; ++i) options += "key" + std::to_string(i) + ": x\n";
  const Value rules = pipeline::read_yaml(in_source(options), {});
  const pipeline::RuleSet compiled(rules, find_version("3.6"));
  EXPECT_TRUE(is_interrupted(400, [&] { lint_rules(compiled, std::nullopt); }));
}

}  // namespace
}  // namespace route_router::checks
