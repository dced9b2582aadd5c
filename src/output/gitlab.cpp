// GitLab's Code Quality report: one JSON array, with an object for each finding.

#include <string>
#include <utility>

#include "audit/known.h"
#include "output/formats.h"
#include "output/json_object.h"
#include "output/remarks.h"
#include "output/visible.h"

namespace route_router::output {
namespace {

constexpr std::string_view kGitlabSeverities[] = {"critical", "major", "info"};

}  // namespace

void write_gitlab(const audit::Result& result, const Write& write) {
  const FindingList& moves = result.move_findings();
  Locations locations(result);
  audit::ListedIdentities identities(result);
  const char* separator = "\n";
  write("[");
  for (const FindingList* findings : {&result.findings, &moves}) {
    for (const ListedFinding& finding : *findings) {
      const Location location = locations.of(finding);
      const std::string path = visible(location.path);
      const Value lines = object({{"begin", location.begin.line}, {"end", location.end.line}});
      // GitLab joins the reports of all CI jobs and shows a fingerprint once. So the path is part
      // of it, or one pipeline file's finding would hide that of another.
      write(std::exchange(separator, ",\n") +
            to_json(object({{"description", visible(message_and_hint(finding, result))},
                            {"check_name", finding.code.name()},
                            {"fingerprint", fingerprint_of(path + "\n" + identities.next(finding))},
                            {"severity", kGitlabSeverities[static_cast<int>(finding.severity)]},
                            {"location", object({{"path", path}, {"lines", lines}})}})));
    }
  }
  write("\n]\n");
}

}  // namespace route_router::output
