// The `rules` argument, and pipeline files in and out.
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/value.h"
#include "base/yaml/credentials.h"
#include "flink/pipeline/canonical_text.h"
#include "flink/pipeline/document.h"
#include "flink/pipeline/stated_version.h"
#include "flink/pipeline/yaml.h"

namespace route_router::pipeline {
namespace {

using Members = std::initializer_list<std::pair<const char*, Value>>;

Value text(const char* content) { return Value::string(content); }

Value object(Members members) {
  Value value = Value::object();
  for (const auto& [key, member] : members) value.add(key, member);
  return value;
}

Value list(std::initializer_list<Value> items) {
  Value value = Value::array();
  value.items = items;
  return value;
}

Value rule() { return object({{"source-table", text("a.b")}, {"sink-table", text("c.d")}}); }

std::string dump(const Value& value) {
  if (value.is_scalar()) return value.text;
  std::vector<std::string> pieces;
  pieces.reserve(value.items.size());
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    if (value.is_object() && value.keys[i] == "_keys") continue;
    pieces.push_back((value.is_object() ? value.keys[i] + "=" : "") + dump(value.items[i]));
  }
  return (value.is_object() ? "{" : "[") + join(pieces, " ") + (value.is_object() ? "}" : "]");
}

// The result, or the whole error.
std::string outcome(const std::string& yaml, const Value& variables = Value::object()) {
  try {
    return dump(read_yaml(yaml, variables));
  } catch (const Error& error) {
    return sqlstate(error.kind) + (" " + error.message) + " | " + error.hint + error.detail;
  }
}

std::string faults(const Value& rules) {
  std::string result;
  for (const StructureFault& fault : read_document(rules).faults) {
    EXPECT_FALSE(fault.error.hint.empty());
    result += (fault.fatal ? "fatal: " : "lint: ") + fault.error.message + ";";
  }
  return result;
}

std::string repeat(const std::string& piece, std::size_t times) {
  std::string result;
  while (times-- > 0) result += piece;
  return result;
}

struct Case {
  std::string input, expected;
};

void expect_outcomes_start(std::initializer_list<Case> cases) {
  for (const auto& [yaml, expected] : cases) {
    EXPECT_EQ(outcome(yaml).substr(0, expected.size()), expected) << yaml.substr(0, 200);
  }
}

TEST(Document, TakesAListARuleOrAPipeline) {
  for (const Value& rules : {list({rule()}), rule(), object({{"route", list({rule()})}})}) {
    const Document document = read_document(rules);
    ASSERT_EQ(document.rules.size(), 1U);
    EXPECT_EQ(document.rules[0].source_table, "a.b");
    EXPECT_EQ(document.rules[0].sink_table, "c.d");
    EXPECT_TRUE(document.faults.empty());
  }
  for (const Value& rules : {list({}), object({}), object({{"route", {}}, {"routes", {}}})}) {
    EXPECT_TRUE(read_document(rules).rules.empty());
    EXPECT_EQ(faults(rules), "");
  }
}

TEST(Document, ReadsRulesAsWritten) {
  const Document document = read_document(
      list({object({{"source-table", Value::number(7)},
                    {"sink-table", Value::boolean(true)},
                    {"replace-symbol", {}},
                    {"absent", {}},
                    {"typo", text("x")},
                    {"_line", Value::number(12)}}),
            text("a.b"), object({{"source-table", list({})}, {"_line", text("x")}})}));
  const auto& rules = document.rules;
  EXPECT_EQ(rules[0].source_table, "7");
  EXPECT_EQ(rules[0].sink_table, "true");
  EXPECT_EQ(rules[0].replace_symbol, std::nullopt);
  EXPECT_EQ(rules[0].unknown_keys, std::vector<std::string>{"typo"});
  EXPECT_EQ(rules[0].line, 12);
  EXPECT_EQ(rules[1].malformed,
            R"(it is a string, not a mapping with "source-table" and "sink-table")");
  EXPECT_EQ(rules[2].malformed, R"("source-table" is a list, not text)");
  EXPECT_EQ(rules[2].line, std::nullopt);
  EXPECT_TRUE(rules[2].unknown_keys.empty());
}

TEST(Document, NamesWhatIsMisplaced) {
  const Value rules = list({rule()});
  const std::pair<Value, const char*> cases[] = {
      {text("route:\n- password: x"), "fatal: rules are a JSON string that holds YAML;"},
      {text(" [{}]"), "fatal: rules are a JSON string that itself holds JSON;"},
      {Value::number(1), "fatal: rules are a number;"},
      {Value{}, "fatal: rules are null;"},
      {object({{"a", text("b")}}),
       R"(fatal: rules are neither a pipeline nor a rule: unknown key "a";)"},
      {object({{"routes", rules}}), R"(fatal: Flink CDC reads no routes from "routes";)"},
      {object({{"rotue", rules}}), R"(fatal: Flink CDC reads no routes from "rotue";)"},
      {object({{"route", rules}, {"routes", rules}}),
       R"(lint: Flink CDC reads no routes from "routes";)"},
      {object({{"route", rule()}}), R"(fatal: "route" is a mapping, not a list;)"},
      {object({{"sink", object({{"route", rules}})}}),
       R"(fatal: "route" is misplaced under "sink";)"},
      {object({{"transform", rules}}), R"(fatal: "transform" holds a rule with "sink-table";)"},
      {object({{"source", text("a.b")}}), R"(fatal: "source" is a string, not a mapping;)"},
      {object({{"source", object({{"tables", list({})}})}}),
       R"(fatal: "source.tables" is a list, not text;)"},
  };
  for (const auto& [value, expected] : cases) EXPECT_EQ(faults(value), expected);
}

TEST(Document, LimitsRules) {
  Value rules = Value::array();
  rules.items.resize(kMaxRules);
  EXPECT_EQ(read_document(rules).rules.size(), kMaxRules);
  rules.items.emplace_back();
  EXPECT_THROW(read_document(rules), Error);
}

constexpr const char* kPipeline = R"(source:
  type: MySQL
  password: hunter2
  tables: a.\.*
sink: {type: kafka, topic: all, password: hunter2}
route:
  # orders
  - source-table: a.b
    sink-table: c.d
    pasword: hunter2
pipeline:
  name: x
  route-mode: first_match
)";

TEST(Yaml, KeepsWhatRoutingNeeds) {
  EXPECT_EQ(outcome(kPipeline),
            R"({source={_line=1 type=MySQL tables=a.\.*} sink={_line=5 type=kafka topic=all} )"
            "route=[{_line=8 source-table=a.b sink-table=c.d pasword=}] "
            "pipeline={_line=13 route-mode=first_match}}");
  const Document document = read_document(read_yaml(kPipeline, {}));
  EXPECT_EQ(document.source.value_or(connectors::Connector{}).type, "mysql");
  EXPECT_EQ(document.sink.value_or(connectors::Connector{}).options.at("topic"), "all");
  EXPECT_EQ(document.route_mode, "first_match");
  EXPECT_EQ(document.route_mode_line, 13);
  EXPECT_EQ(document.rules.at(0).unknown_keys, std::vector<std::string>{"pasword"});
}

TEST(Yaml, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = kPipeline;
  for (const std::string& variant :
       {replace_all(clean, "\n", "\r\n"), replace_all(clean, "\n", "\r"), "\uFEFF" + clean,
        "    " + replace_all(clean + "---\n[", "\n", "\n    "), replace_all(clean, "\n", "  \n"),
        replace_all(clean, "a.b\n", "a.b\t# \u8868\tx\n"), clean + "---\nkind: Service\n"}) {
    EXPECT_EQ(outcome(variant), outcome(clean)) << variant;
  }
  for (const char* yaml :
       {"route: [{source-table: a.b, sink-table: c.d}]", "- source-table: 'a.b'\n  sink-table: c.d",
        "source-table: \"a.b\"\nsink-table: >-\n  c.d",
        R"([{"source-table":"a.b","sink-table":"c.d"}])",
        "- source-table: &x a.b\n  sink-table: !!str c.d\n  _line: 9"}) {
    EXPECT_EQ(outcome(yaml), "{route=[{_line=1 source-table=a.b sink-table=c.d}]}") << yaml;
  }
}

TEST(Yaml, ReadsScalarsAsFlinkDoes) {
  for (const auto& [typed, read] : std::initializer_list<Case>{{"yes", "true"},
                                                               {"Off", "false"},
                                                               {"'yes'", "yes"},
                                                               {"y", "y"},
                                                               {"null", "null"},
                                                               {"12", "12"},
                                                               {"1.5", "1.5"},
                                                               {"'010'", "010"},
                                                               {"1.2.3", "1.2.3"},
                                                               {"_1", "_1"},
                                                               {"a#b # c", "a#b"},
                                                               {"a,\n  b", "a, b"},
                                                               {">\n  a,\n  b\n", "a, b\n"},
                                                               {"'a\u00A0'", "a\u00A0"}}) {
    EXPECT_EQ(outcome("sink-table: " + typed), "{route=[{_line=1 sink-table=" + read + "}]}");
  }
  for (const char* number : {"010", "1.10", "2024_01", "0x1F", "+1", "1e3", ".inf"}) {
    expect_outcomes_start({{std::string("sink-table: ") + number,
                            R"(22023 line 1: "sink-table" is a number to YAML)"}});
  }
}

TEST(Yaml, FindsThePipelineInAManifest) {
  const std::string head = "kind: Service\n---\n---\napiVersion: v1\nkind: ConfigMap\ndata:\n";
  const std::string entry = "  p.yaml: |\n    route:\n    - sink-table: ${X}\n";
  expect_outcomes_start({
      {head + "  log.properties: |\n    a = [\n" + entry, "{route=[{_line=11 sink-table=${X}}]}"},
      {head + R"(  p.yaml: "route:\n- sink-table: x\n")", "{route=[{_line=7 sink-table=x}]}"},
      {"kind: List\nitems:\n- kind: ConfigMap\n  data:\n    p: |\n      - sink-table: x",
       "{route=[{_line=6 sink-table=x}]}"},
      {head + entry + "    \t- x\n", "22023 line 10: a tab"},
      {head + entry + entry, "22023 line 10: the manifest holds a second pipeline"},
      {head + "  a: b\n", "22023 the Kubernetes manifest holds no pipeline"},
  });
}

constexpr const char* kConfigMap = "kind: ConfigMap\ndata:\n";

TEST(Yaml, NotesAPipelineInAFurtherDocument) {
  for (const char* rest : {"route: []", "transform:\n- filter: a", "- sink-table: a",
                           "{\"pipeline\": {}}", "  sink: {}"}) {
    EXPECT_EQ(outcome(std::string("route: []\n---\n") + rest),
              "{route=[] _notes=[{note=unread document line=3}]}");
  }
  expect_outcomes_start({
      {"route: []\n---\nroute: [", "{route=[] _notes=[{note=unread document line=2}]}"},
      {kConfigMap + std::string("  p: |\n    route: []\n    ---\n    sink: {}"),
       "{route=[] _notes=[{note=unread document line=6}]}"},
      {"---\nroute: []\n---\n# route:\n", "{route=[]}"},
  });
}

// "3.5", "none", or the error.
std::string stated(const std::string& yaml) {
  try {
    return read_document(read_yaml(yaml, {})).version.value_or("none");
  } catch (const Error& error) {
    return error.message;
  }
}

TEST(StatedVersion, IsReadAsPeopleTypeIt) {
  const std::string map = kConfigMap;
  for (const auto& [yaml, expected] : std::initializer_list<Case>{
           {"# flink-cdc: 3.5\nroute: []", "3.5"},
           {"\uFEFF#Flink-CDC:3.5.0 \r\n---\r\nroute: []\r\n", "3.5.0"},
           {"route:\n   ##  flink-cdc : \"3.5\"  # since May\n- sink-table: a", "3.5"},
           {"- description: |\n    a\n# flink-cdc: v3.5", "3.5"},
           {"sink-table: a\n# flink-cdc: 3.5\n# flink-cdc: 3.5.0\n", "3.5"},
           {map + "  p: |\n    # flink-cdc: 3.5\n    route: []", "3.5"},
           {map + "  # flink-cdc: 3.5\n  p: |\n    route: []", "3.5"},
           {map + R"(  p: "# flink-cdc: 3.5\nroute: []")", "3.5"},
           {map + "  p: |\n    route: []\n  q: |\n    # flink-cdc: 3.5\n", "none"},
           {"- description: |\n    # flink-cdc: 3.5\n", "none"},
           {"- description: 'a\n    # flink-cdc: 3.5\n    '", "none"},
           {"route: [] # flink-cdc: 3.5", "none"},
           {"# flink cdc 3.5\nroute: []", "none"},
           {"# flink-cdc: copies the orders\nroute: []", "none"},
           {"flink-cdc: '3.5'\nroute: []", "none"},
           {"route: []\n# flink-cdc: 3.50", R"(line 2: unknown Flink CDC version "3.50")"},
           {"route: []\n# flink-cdc: latest", R"(line 2: unknown Flink CDC version "latest")"},
           {"# flink-cdc: 3.5 or 3.6\n[]", "line 1: the comment names no single Flink CDC version"},
           {"# flink-cdc: 3.5\n[]\n# flink-cdc: 3.6",
            "line 3: the file states Flink CDC 3.6 here, and 3.5 at line 1"}}) {
    EXPECT_EQ(stated(yaml), expected) << yaml;
  }
  for (const char* near : {"[] # flink-cdc: 3.5", "# Flink CDC version 3.5\n[]",
                           "# flink_cdc=3.5\n[]", "# flink-cdc\uFF1A3.5\n[]"}) {
    EXPECT_EQ(outcome(near), "{route=[] _notes=[{note=near version key=3.5 line=1}]}");
  }
  EXPECT_EQ(outcome("# Flink CDC 3.5 added this option\n[]"), "{route=[]}");
}

TEST(StatedVersion, LeavesAKeyOfThatNameUnknown) {
  const Document both = read_document(read_yaml("# flink-cdc: 3.5\nflink-cdc: 3.6\nroute: []", {}));
  EXPECT_EQ(both.version, "3.5");
  ASSERT_EQ(both.unknown_blocks.size(), 1U);
  EXPECT_EQ(both.unknown_blocks.at("flink-cdc").line, 2);
}

TEST(StatedVersion, IsSetWithoutChangingTheRest) {
  for (const Value& rules :
       {list({rule()}), rule(), object({}), object({{"a", text("b")}}),
        read_yaml(std::string("# flink-cdc: 3.2\nflink-cdc: 1\n") + kPipeline, {})}) {
    const Document document = read_document(with_version(with_version(rules, "3.6"), "3.5.0"));
    EXPECT_EQ(document.version, "3.5.0");
    EXPECT_EQ(canonical_text(document), canonical_text(read_document(rules)));
  }
  EXPECT_THROW(with_version(rule(), "4.0"), Error);
  EXPECT_EQ(write_route_block(read_document(with_version(list({}), "3.5"))),
            "# flink-cdc: 3.5\nroute: []\n");
}

TEST(StatedVersion, IsRestatedInPlace) {
  const std::string map = kConfigMap;
  for (const std::string& file :
       {std::string("\uFEFF#Flink-CDC:  '@' # note\r\nroute: []\r\n  # flink-cdc: @"),
        std::string("- description: |\n    # flink-cdc: 3.5.0\n# flink-cdc: @\n"),
        map + "  p: |\n    # flink-cdc: @\n    route: []\n# flink-cdc: @\n",
        map + R"(  p: "# flink-cdc: @\nroute: []")", std::string("route: [] # 3.5.0")}) {
    EXPECT_EQ(restate_version(replace_all(file, "@", "3.5.0"), "3.7"),
              replace_all(file, "@", "3.7"));
  }
  EXPECT_THROW(restate_version(map + "  p: \"# flink-cdc:\n    3.5\\nroute: []\"", "3.7"), Error);
}

TEST(Yaml, FillsVariables) {
  const Value variables = object(
      {{"DB", text("a: #${N}")}, {"N", Value::number(7)}, {"P", text("hunter2")}, {"Z", {}}});
  EXPECT_EQ(outcome("- {source-table: ${DB}.t_${N}, sink-table: '${Z}.${x}${'}", variables),
            "{route=[{_line=1 source-table=a: #${N}.t_7 sink-table=${Z}.${x}${}]}");
  const std::string source = "source: {password: ${P}}\nroute:\n- ";
  EXPECT_EQ(outcome(source + "description: ${P}", variables),
            "{source={_line=1} route=[{_line=3 description=${P}}]}");
  EXPECT_TRUE(outcome(source + "sink-table: ${P}", variables)
                  .starts_with(R"(22023 line 3: "sink-table" uses variable "P", a credential)"));
  EXPECT_TRUE(outcome("[]", list({})).starts_with("22023 variables are not a JSON object"));
  EXPECT_TRUE(outcome("sink-table: " + repeat("${A}", 100000),
                      object({{"A", Value::string(std::string(1 << 20, 'x'))}}))
                  .starts_with("54000"));
}

TEST(Yaml, NamesTheLineAndTheCause) {
  const std::string start = "route:\n  - source-table: a.b\n";
  expect_outcomes_start({
      {"# nothing\n", "22023 the YAML is empty"},
      {"```yaml\nroute: []\n```", "22023 line 1: a Markdown code fence"},
      {"pipeline.yaml", "22023 line 1: the YAML is text, not a pipeline"},
      {"route:\n\t- source-table: a", "22023 line 2: a tab"},
      {start + "\tsink-table: c", "22023 line 3: a tab"},
      {"# \u8868\u8868\n" + start + "    sink-table:\tc", "22023 line 4: a tab"},
      {start + "    sink-table: *x", R"(22023 line 3: "sink-table" is a YAML alias)"},
      {start + "  - *x", "22023 line 3: rule 2 is a YAML alias"},
      {"source: *x", R"(22023 line 1: "source" is a YAML alias)"},
      {start + "    <<: *x", "22023 line 3: Flink CDC does not apply the YAML merge key"},
      {start + "    replace-symbol: #", R"(22023 line 3: "replace-symbol" is empty, which)"},
      {start + "    replace-symbol: ''", R"(22023 line 3: "replace-symbol" is empty)"},
      {start + "    replace-symbol: >", R"(22023 line 3: "replace-symbol" is empty)"},
      {start + "    sink-table: c\n    source-table: d", "22023 line 4: a dash is missing"},
      {start + "    sink-table: c\n  source-table: d", "22023 line 4: a dash is missing"},
      {"route:\n  source-table: a\n  sink-table: b", "22023 line 2: a dash is missing"},
      {"route:\n- source-table: a\nsink-table: b", "22023 line 3: a dash or an indent is missing"},
      {start + R"(    sink-table: "db.\.*")", "22023 line 3: a backslash inside double quotes"},
      {start + R"(    sink-table: "a\0")", R"(22023 line 3: "sink-table" holds a NUL)"},
      {start + std::string(1, '\0'), "22023 line 3: YAML allows no NUL"},
      {start + "    sink-table: 'c\n\n", "22023 line 3: a quote is never closed"},
      {start + "    sink-table: *.c", "22023 line 3: invalid YAML: a value starts with a reserved"},
      {start + "    sink-table: [a, b]", R"(22023 line 3: "sink-table" is a list)"},
      {start + "    sink-table: c\u00A0", "22023 line 3: a non-breaking space"},
      {"route:\n\u00A0 - source-table: a", "22023 line 2: a non-breaking space"},
      {"route:\n- source-table\uFF1Aa\n  sink-table: b", "22023 line 2: a full-width colon"},
      {start + "    sink-table: \u201Cc\u201D", "22023 line 3: a curly quote"},
      {"- {source-table: a.b,a.c, sink-table: d}", "22023 line 1: a key inside { } has no value"},
      {"- {source-table: a.b?}", R"(22023 line 1: Flink CDC refuses an unquoted "?")"},
      {start + "    \t\n    sink-table: c", "22023 line 3: a tab"},
      {R"(description: "\ud83d\ude00")", "22023 line 1: a \\u escape is a surrogate"},
      {start + "    sink-table: |-\t\n      c", "22023 line 3: a tab"},
      {start + "    sink-table: > \t# x\n      c", "22023 line 3: a tab"},
      {start + "    sink-table: |- #\tx\n      c\td", "{route="},
      {start + "    sink-table: \"c\\\td\"", "22023 line 3: Flink CDC refuses a backslash before"},
      {start + "    sink-table: \"c\\\\\td\"", "{route="},
      {"- source-table:a.b", "22023 line 1: rule 1 is text"},
  });
  EXPECT_EQ(outcome("source: {password: *x}"),
            "{source={_line=1} _notes=[{note=alias block=source key=password line=1}]}");
  EXPECT_EQ(faults(read_yaml("pipeline:\n  name: x\n  route:\n  - sink-table: a", {})),
            R"(fatal: "route" is misplaced under "pipeline" at line 3;)");
  EXPECT_EQ(faults(read_yaml("sink: {}\nrotue:\n- sink-table: a", {})),
            R"(fatal: Flink CDC reads no routes from "rotue" at line 2;)");
}

TEST(Yaml, ShowsNoPassword) {
  const char* hosts[] = {"",
                         "source:\n  tables: a.b\n",
                         "source:\n  tables: >\n    a.b\n",
                         "source:\n  tables: 'a.b\n",
                         "sink:\n  type:\n",
                         "pipeline:\n  route-mode: |\n",
                         "route:\n",
                         "route:\n- sink-table: a\n",
                         "route:\n- description: |\n    note: a\n",
                         "route:\n- description: a\n",
                         "routes:\n- sink-table: a\n",
                         "source:\n  hostname: a\n",
                         "source:\n  port: >\n    1\n",
                         "sink:\n  jdbc-url: |\n",
                         "sink:\n  include.schema.changes:\n  - add\n",
                         "transform:\n- table-options: |\n",
                         "pipeline:\n  model:\n  - class-name: a\n"};
  const char* secrets[] = {"password: hunter2",
                           "password:hunter2",
                           "password = hunter2",
                           "password:hunter2: x",
                           "- password: hunter2",
                           "password: *hunter2",
                           "password: !hunter2",
                           "password: \"hunter2\\q\"",
                           "{password: a,hunter2}",
                           "\"s3.secret-key\": hunter2",
                           "url: db://u:hunter2@host",
                           "password: ${P}",
                           "pass:hunter2",
                           "pasword:hunter2",
                           "db.pw=hunter2"};
  const Value variables = object({{"P", text("hunter2")}});
  for (const char* host : hosts) {
    for (const char* secret : secrets) {
      for (std::size_t indent = 0; indent <= 6; ++indent) {
        for (const char* tail : {"\n", "'\n"}) {
          const std::string yaml = host + std::string(indent, ' ') + secret + tail;
          EXPECT_FALSE(contains(outcome(yaml, variables), "hunter2")) << yaml;
        }
      }
    }
  }
}

TEST(Yaml, CutsAnyLineThatIsFoldedIntoAnOption) {
  for (const std::string line : {"foo:hunter2", "a.b = hunter2", "hunter2", "login hunter2"}) {
    for (const char* value : {"initial\n", "'initial\n", ">\n    initial\n"}) {
      EXPECT_EQ(outcome("source:\n  scan.startup.mode: " + (value + ("    " + line)) +
                        (value[0] == '\'' ? "'" : "")),
                "{source={_line=1 scan.startup.mode=initial ...}}");
    }
    expect_outcomes_start(
        {{"source:\n  tables: a.b\n   " + line, R"(22023 line 2: "tables" runs on)"},
         {"transform:\n- primary-keys: id\n   " + line,
          "{transform=[{_line=2 primary-keys=id ...}]}"}});
  }
  expect_outcomes_start({
      {"source:\n  scan.startup.mode:\n    foo:hunter2", "{source={_line=1}}"},
      {"source:\n  tables:\n    foo:hunter2", R"(22023 line 3: "tables" runs on)"},
      {"sink:\n  fenodes:\n    a:1", "{sink={_line=1 fenodes=a:1}}"},
      {"sink:\n  fenodes: a:1,\n    b:2", "{sink={_line=1 fenodes=a:1, b:2}}"},
      {"source:\n  connect.timeout:\n    30 s", "{source={_line=1 connect.timeout=30 s}}"},
      {"source:\n  tables: a.b\n    a.c", "{source={_line=1 tables=a.b a.c}}"},
  });
}

TEST(Document, CutsADescriptionAtACredential) {
  for (const auto& [typed, kept] : std::initializer_list<Case>{
           {"db login password: Zq9", "db login ..."},
           {"the Password is swordfish", "the ..."},
           {"pwd Zq9, ask Ann", "..."},
           {"password for the replica = x", "..."},
           {"our API key 'x'", "our ..."},
           {"from mysql://root:x@db/shop", "from ..."},
           {"\u5E93\u5BC6\u7801\uFF1Ax", "\u5E93..."},
           {"Shards 1 to 16: password reset tokens", "Shards 1 to 16: password reset tokens"},
           {"primary key: id; owner ann@example.com", "primary key: id; owner ann@example.com"},
           {"bypass: 2 rules", "bypass: 2 rules"}}) {
    const Value by_hand = object({{"sink-table", text("a")}, {"description", Value::of(typed)}});
    EXPECT_EQ(read_document(by_hand).rules.at(0).description, kept);
    EXPECT_EQ(outcome("- description: \"" + typed + '"'),
              "{route=[{_line=1 description=" + kept + "}]}");
  }
}

TEST(Yaml, KeepsAddressesWithoutTheirLogins) {
  for (const auto& [typed, kept] : std::initializer_list<Case>{
           {"jdbc:mysql://fe:9030", "jdbc:mysql://fe:9030"},
           {"a:8030;b:8030", "a:8030;b:8030"},
           {"jdbc:mysql://u:hunter2@fe:9030/db?password=hunter2", "jdbc:mysql://fe:9030/db"},
           {"http://u:hun/ter@2@a:9200", "http://a:9200"},
           {"jdbc:sqlserver://h;user=u;password=hunter2", "jdbc:sqlserver://h"},
           {"jdbc:oracle:thin:u/hunter2@h:1521:db", "h:1521:db"},
           {"jdbc:mysql://(host=h,password=hunter2)/db", "jdbc:mysql://"},
           {"http://u:hunter2?x@h", ""}}) {
    const Value rules = read_yaml("sink:\n  jdbc-url: " + typed + "\n  pasword: hunter2", {});
    EXPECT_FALSE(contains(dump(rules), "hunter2")) << typed;
    EXPECT_EQ(read_document(rules).sink.value_or(connectors::Connector{}).option("jdbc-url"), kept);
    const Value by_hand = object(
        {{"sink", object({{"jdbc-url", Value::string(typed)}, {"pasword", text("hunter2")}})}});
    EXPECT_FALSE(contains(canonical_text(read_document(by_hand)), "hunter2")) << typed;
  }
}

TEST(Yaml, ReadsTransformsAsFlinkDoes) {
  const Document document = read_document(read_yaml(R"(transform:
- source-table: ${DB}.t
  projection: \*, 'token:b' AS c
  filter: id > 1 AND
    token = 2
  primary-keys: [id]
  partition-keys:
  where: x
- source-table: a.b
  projection: |
    id
    password: hunter2
)",
                                                    object({{"DB", text("shop")}})));
  ASSERT_EQ(document.transforms.size(), 2U);
  const TransformSpec& first = document.transforms[0];
  EXPECT_EQ(first.source_table, "shop.t");
  EXPECT_EQ(first.projection, "\\*, 'token:b' AS c");
  EXPECT_EQ(first.filter, "id > 1 AND token = 2");
  EXPECT_EQ(first.primary_keys, "");
  EXPECT_EQ(first.partition_keys, std::nullopt);
  EXPECT_EQ(first.unknown_keys, std::vector<std::string>{"where"});
  EXPECT_EQ(first.line, 2);
  EXPECT_EQ(document.transforms[1].projection, "id\npassword:");
}

TEST(Document, TellsNotKnownFromNone) {
  const auto keeps_all = [](const char* json) {
    return !read_document(parse_json(json)).is_routing_only;
  };
  EXPECT_FALSE(keeps_all(R"({"transform": [], "route": [{"_line": 3}]})"));
  EXPECT_FALSE(keeps_all(R"({"source": {"_line": 1, "type": "mysql"}})"));
  EXPECT_TRUE(keeps_all(R"({"route": [{"_line": 3}]})"));
  EXPECT_TRUE(keeps_all(R"({"source": {"type": "mysql"}, "transform": []})"));
  EXPECT_TRUE(keeps_all(R"({"transform": [{"_line": 2, "source-table": "a.b"}]})"));
  for (const char* yaml : {"transform: []\nroute: []", "source: {}", "pipeline: {name: x}"}) {
    EXPECT_FALSE(read_document(read_yaml(yaml, {})).is_routing_only) << yaml;
  }
}

TEST(Document, HasATextThatCoversAllThatIsRead) {
  const auto text_of = [](const std::string& yaml) {
    return canonical_text(read_document(read_yaml(yaml, {})));
  };
  const std::string file = std::string(kPipeline) + "  parallelism: 2\n" +
                           "transform:\n- source-table: a.b\n  filter: id > 1\n";
  EXPECT_EQ(text_of("# moved down\n" + replace_all(file, "hunter2", "other")), text_of(file));
  for (const auto& [from, to] : std::initializer_list<Case>{{"id > 1", "id > 2"},
                                                            {"filter", "where"},
                                                            {"MySQL", "mysql"},
                                                            {"  password", "  pasword"},
                                                            {"lism: 2", "lism: 3"},
                                                            {"name: x", "name: x\n  name: x"},
                                                            {"route:", "extra: 1\nroute:"}}) {
    EXPECT_NE(text_of(replace_all(file, from, to)), text_of(file)) << to;
  }
}

TEST(Yaml, RefusesWhatIsPastALimit) {
  const auto nested = [](int depth) { return "x: " + repeat("[", depth) + repeat("]", depth); };
  expect_outcomes_start({
      {nested(kMaxDocumentDepth - 1), "{x="},
      {nested(kMaxDocumentDepth), "54000 line 1: YAML is nested more than 64 deep"},
      {std::string(1000000, '['), "54000 line 1: YAML is nested"},
      {repeat("- ", 100000), "54000 line 1: YAML is nested"},
      {repeat("%TAG !a! b\n", 100000), "54000 YAML has more than 64 %TAG"},
      {"%TAG !a! " + std::string(2000, 'b') + "\n--- !a!c []", "54000 YAML has a tag"},
      {std::string(kMaxDocumentBytes + 1, ' '), "54000 YAML is larger than 16 MB"},
      {repeat("-\n", kMaxRules + 1), "54000 more than 100000 rules"},
      {"x: [" + repeat("a,", 2000000) + "]", "54000 YAML has more than 2000000"},
  });
}

TEST(Yaml, CanBeCancelledAtEveryPoll) {
  struct Cancelled {};
  static constexpr std::sig_atomic_t kPending = 1;
  static int polls_left = 0;
  const InterruptHook saved = interrupt_hook;
  interrupt_hook = {&kPending, [] {
                      if (polls_left-- == 0) throw Cancelled();
                    }};
  int cancelled = 0;
  for (bool done = false; !done;) {
    polls_left = cancelled;
    try {
      done = read_yaml(kPipeline, {}).is_object();
    } catch (const Cancelled&) {
      ++cancelled;
    }
  }
  interrupt_hook = saved;
  EXPECT_GT(cancelled, 30);
}

TEST(YamlWriter, WritesWhatPeopleWouldType) {
  const char* block = R"(route:
  - source-table: db_\d+.(\.*)
    sink-table: ods.<>
    replace-symbol: <>
  - source-table: '[a-z]+.t'
    sink-table: 'no'
    replace-symbol: '#'
    description: "it's\ntwo lines"
)";
  EXPECT_EQ(write_route_block(read_document(read_yaml(block, {}))), block);
  EXPECT_EQ(write_route_block(read_document(read_yaml("pipeline: {route-mode: FIRST_MATCH}", {}))),
            "route: []\n# Keep under \"pipeline\": route-mode: FIRST_MATCH\n");
  EXPECT_THROW(write_route_block(read_document(list({object({})}))), Error);
  EXPECT_THROW(write_route_block(read_document(text("x"))), Error);
}

TEST(YamlWriter, AnyTextReadsBack) {
  const std::vector<std::string_view> pieces = split(
      "a/ /\n/\r/\t/:/#/-/?/,/[/]/{/}/&/*/!/|/>/'/\"/%/@/`/\\/./~/=/</0/1/_/e/x/null/yes/Off/---/"
      "${A}/$/password: /\x01/\x7F/\u0085/\u00A0/\u2028/\uFEFF/\uFFFF/\uFF1A/\u8868/\U0001F600",
      '/');
  std::mt19937 random(1);
  const auto any_text = [&] {
    std::string result;
    for (auto n = random() % 5; n > 0; --n) result += pieces[random() % pieces.size()];
    return result;
  };
  for (int round = 0; round < 5000; ++round) {
    Document written;
    written.rules.push_back({any_text(), any_text(), any_text(), any_text(), {}, {}, {}});
    const std::string yaml = write_route_block(written);
    const routing::RuleSpec& before = written.rules[0];
    const routing::RuleSpec after = read_document(read_yaml(yaml, {})).rules.at(0);
    ASSERT_EQ(after.source_table, before.source_table) << yaml;
    ASSERT_EQ(after.sink_table, before.sink_table) << yaml;
    ASSERT_EQ(after.replace_symbol, before.replace_symbol) << yaml;
    ASSERT_EQ(after.description, yaml::without_credentials(before.description.value_or("")))
        << yaml;
  }
}

}  // namespace
}  // namespace route_router::pipeline
