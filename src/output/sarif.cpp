// A SARIF 2.1.0 log with one run, as GitHub's code scanning and editors read it.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "audit/known.h"
#include "base/keys.h"
#include "base/text.h"
#include "output/formats.h"
#include "output/json_object.h"
#include "output/remarks.h"
#include "output/visible.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

constexpr std::string_view kSarifSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr std::string_view kSarifLevels[] = {"error", "warning", "note"};
// GitHub refuses a run with more.
constexpr std::size_t kMaxSarifResults = 25000;

// Braces are doubled, as single ones mark a placeholder; and "[a](b)" would be a link.
Value sarif_message(std::string_view words) {
  std::string text = replace_all(replace_all(visible(words), "{", "{{"), "}", "}}");
  if (contains(text, "](")) text = replace_all(replace_all(text, "[", "\\["), "]", "\\]");
  return object({{"text", text}});
}

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    if (is_key_char(c) || c == '/' || c == '~') {
      uri += c;
    } else {
      uri += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return uri;
}

Value sarif_tool() {
  Value rules = Value::array();
  for (const Code code : Code::all()) {
    const Severity usual = code.registered().severities.front().value_or(Severity::kError);
    rules.items.push_back(object(
        {{"id", code.name()},
         {"shortDescription", sarif_message(code.summary())},
         {"fullDescription", sarif_message(fmt::format("{} {}", code.summary(), code.help()))},
         {"help", sarif_message(code.help())},
         {"defaultConfiguration", object({{"level", kSarifLevels[static_cast<int>(usual)]}})}}));
  }
  return object({{"driver", object({{"name", "route-audit"}, {"rules", rules}})}});
}

Value sarif_result(const ListedFinding& finding, const Location& location,
                   const std::string& fingerprint, const audit::Result& result) {
  const Value region = object({{"startLine", location.begin.line},
                               {"startColumn", location.begin.column},
                               {"endLine", location.end.line},
                               {"endColumn", location.end.column}});
  const Value physical =
      object({{"artifactLocation", object({{"uri", uri_of(location.path)}})}, {"region", region}});
  // GitHub reads only this fingerprint. Its own, a hash of the line, would make one alert of all
  // the tables that a line is blamed for.
  return object({{"ruleId", finding.code.name()},
                 {"ruleIndex", &finding.code.registered() - kRegistry},
                 {"level", kSarifLevels[static_cast<int>(finding.severity)]},
                 {"message", sarif_message(message_and_hint(finding, result))},
                 {"locations", std::vector{object({{"physicalLocation", physical}})}},
                 {"partialFingerprints", object({{"primaryLocationLineHash", fingerprint}})}});
}

Value sarif_invocation(const audit::Result& result, std::size_t left_out) {
  Value invocation = object({{"executionSuccessful", true}, {"exitCode", result.exit_status}});
  if (left_out == 0) return invocation;
  const Value notice =
      object({{"level", "warning"},
              {"message", sarif_message(fmt::format("Not listed: {}. --format json lists them all.",
                                                    amount(left_out, "more finding")))}});
  return invocation.add("toolExecutionNotifications", Value::of(std::vector{notice}));
}

// How many findings of each severity are listed. The gravest come first.
std::map<Severity, std::size_t> quota_by_severity(const audit::Counts& counts, std::size_t moves) {
  std::map<Severity, std::size_t> quota = {{Severity::kError, counts.errors},
                                           {Severity::kWarning, counts.warnings + moves},
                                           {Severity::kInfo, counts.infos}};
  std::size_t left = kMaxSarifResults;
  for (auto& [severity, count] : quota) {
    count = std::min(count, left);
    left -= count;
  }
  return quota;
}

}  // namespace

void write_sarif(const audit::Result& result, const Write& write) {
  const FindingList& moves = result.move_findings();
  const std::size_t all = result.findings.size() + moves.size();
  std::map<Severity, std::size_t> quota = quota_by_severity(result.counts, moves.size());
  Locations locations(result);
  audit::ListedIdentities identities(result);

  write(fmt::format(R"({{"$schema": "{}", "version": "2.1.0", "runs": [)", kSarifSchema));
  JsonObject run(write);
  run.member({"tool", sarif_tool()});
  run.member({"columnKind", "unicodeCodePoints"});
  run.member({"invocations",
              std::vector{sarif_invocation(result, all - std::min(all, kMaxSarifResults))}});
  run.array("results", [&](const auto& add) {
    for (const FindingList* findings : {&result.findings, &moves}) {
      for (const ListedFinding& finding : *findings) {
        if (quota[finding.severity] == 0) continue;
        --quota[finding.severity];
        add(sarif_result(finding, locations.of(finding), fingerprint_of(identities.next(finding)),
                         result));
      }
    }
  });
  run.close();
  write("]}\n");
}

}  // namespace route_router::output
