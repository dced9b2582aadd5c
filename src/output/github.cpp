// Workflow commands of GitHub Actions, which become annotations on a pull request:
//
//   ::warning file=pipeline.yaml,line=4,endLine=4,col=19,endColumn=32,title=reversed_dot::message
//
// The runner keeps the first ten of each level from a step, and drops the rest in silence. So ten
// are chosen, the tenth tells of the rest, and those are plain lines of the log.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/text.h"
#include "output/formats.h"
#include "output/remarks.h"
#include "output/visible.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

constexpr std::size_t kAnnotationsForLevel = 10;
constexpr std::string_view kGithubLevels[] = {"error", "warning", "notice"};

std::string escape_data(std::string_view text) { return replace_all(log_line(text), "%", "%25"); }

std::string escape_property(std::string_view text) {
  return replace_all(replace_all(escape_data(text), ":", "%3A"), ",", "%2C");
}

std::string annotation(const Remark& remark, const audit::Result& result,
                       const std::string& closing_note) {
  const auto& [path, file, node, begin, end] = remark.location;
  const ListedFinding& finding = *remark.first;
  std::string line = fmt::format("::{} file={},line={},endLine={}",
                                 kGithubLevels[static_cast<int>(finding.severity)],
                                 escape_property(path), begin.line, end.line);
  // Columns are allowed only within one line.
  if (begin.line == end.line) {
    line += fmt::format(",col={},endColumn={}", begin.column, end.column);
  }
  line += fmt::format(",title={}::{}", finding.code.name(),
                      escape_data(message_and_hint(finding, result)));
  for (const std::string& more : {remark.others, closing_note}) {
    if (!more.empty()) line += "%0A" + escape_data(more);
  }
  return line + "\n";
}

// The first of each code, then the second of each, so that one code cannot crowd out the others.
std::vector<const Remark*> interleaved_by_code(const std::vector<Remark>& remarks,
                                               Severity severity) {
  std::map<Code, std::size_t> seen;
  std::multimap<std::size_t, const Remark*> by_turn;
  for (const Remark& remark : remarks) {
    if (remark.first->severity == severity) by_turn.emplace(seen[remark.first->code]++, &remark);
  }
  std::vector<const Remark*> ordered;
  for (const auto& [turn, remark] : by_turn) ordered.push_back(remark);
  return ordered;
}

}  // namespace

void write_github(const audit::Result& result, const Write& write) {
  const Remarks remarks(result);
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kInfo}) {
    const std::vector<const Remark*> ordered = interleaved_by_code(remarks.shown, severity);
    const std::size_t annotated = std::min(ordered.size(), kAnnotationsForLevel);
    for (std::size_t i = 0; i < annotated; ++i) {
      const bool tells_of_rest = i + 1 == annotated && annotated < ordered.size();
      write(annotation(
          *ordered[i], result,
          tells_of_rest
              ? fmt::format("GitHub shows ten annotations of a level; the log has {} more.",
                            with_commas(ordered.size() - annotated))
              : ""));
    }
    for (std::size_t i = annotated; i < ordered.size(); ++i) {
      const Remark& remark = *ordered[i];
      const std::string words =
          joined(" ", {message_and_hint(*remark.first, result), remark.others});
      write(log_line(fmt::format("{}: {}[{}]: {}", position_text(remark.location),
                                 name_of(severity), remark.first->code.name(), words)) +
            "\n");
    }
  }
  for (const std::string& note : remarks.notes) write(log_line(note) + "\n");
  write(verdict_line(result) + "\n");
}

}  // namespace route_router::output
