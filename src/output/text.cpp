// Findings as a compiler prints them:
//
//   pipeline.yaml:4:19: warning[reversed_dot]: what is wrong
//     4 |   - source-table: shop.orders.*
//       |                   ^^^^^^^^^^^^^
//       = help: what to do

#include <algorithm>
#include <set>
#include <string>

#include "base/text.h"
#include "output/excerpt.h"
#include "output/formats.h"
#include "output/overview.h"
#include "output/remarks.h"
#include "output/visible.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

// Parameters of the terminal's "select graphic rendition".
constexpr std::string_view kBold = "1";
constexpr std::string_view kBoldGreen = "1;32";
constexpr std::string_view kSeverityColours[] = {"1;31", "1;33", "1;36"};

class TextWriter {
 public:
  TextWriter(const audit::Result& result, const Write& write, bool in_colour)
      : result_(result), write_(write), in_colour_(in_colour) {}

  void write_remark(const Remark& remark) {
    const ListedFinding& finding = *remark.first;
    const std::string_view colour = kSeverityColours[static_cast<int>(finding.severity)];
    const std::string label = fmt::format("{}[{}]", name_of(finding.severity), finding.code.name());
    std::string text =
        fmt::format("{}: {}: {}\n", paint(kBold, log_line(position_text(remark.location))),
                    paint(colour, label), log_line(message_with_job(finding, result_)));
    const std::string number = "  " + std::to_string(remark.location.begin.line);
    const std::string margin(number.size(), ' ');
    if (const auto excerpt = excerpt_at(remark.location, finding.advice->place)) {
      const std::string before = log_line("| " + excerpt->before);
      const std::string upto_end = log_line("| " + excerpt->before + excerpt->marked);
      const std::size_t start = terminal_width(before);
      const std::size_t width = std::max(terminal_width(upto_end), start + 1) - start;
      text += fmt::format("{} {}\n", number, log_line(upto_end + excerpt->after));
      text += fmt::format("{} |{}{}\n", margin, std::string(start - 1, ' '),
                          paint(colour, std::string(width, '^')));
    }
    if (!remark.others.empty()) text += margin + log_line(" = " + remark.others) + "\n";
    std::optional<Paste> paste = paste_of(*finding.advice);
    std::string hint = paste ? paste->words : finding.advice->hint;
    if (paste && !pasted_.insert(paste->yaml).second) {
      hint = kPastedAbove;
      paste.reset();
    }
    if (!hint.empty()) text += margin + log_line(" = help: " + hint) + "\n";
    if (paste) {
      // At the margin, so that it is pasted with the right indentation.
      for (const std::string_view line : split(paste->yaml, '\n')) text += log_line(line) + "\n";
    }
    write_(text + "\n");
  }

  void write_verdict() const {
    const std::string_view colour = result_.verdict == audit::Verdict::kClean ? kBoldGreen
                                    : result_.verdict == audit::Verdict::kNotReady
                                        ? kSeverityColours[0]
                                        : kSeverityColours[1];
    write_(paint(colour, verdict_line(result_)) + "\n");
  }

 private:
  std::string paint(std::string_view colour, const std::string& text) const {
    return in_colour_ ? fmt::format("\x1B[{}m{}\x1B[0m", colour, text) : text;
  }

  const audit::Result& result_;
  const Write& write_;
  bool in_colour_;
  std::set<std::string> pasted_;
};

}  // namespace

void write_text(const audit::Result& result, const Write& write, bool in_colour) {
  TextWriter writer(result, write, in_colour);
  const Remarks remarks(result);
  for (const Remark& remark : remarks.shown) writer.write_remark(remark);
  for (const std::string& note : remarks.notes) write(log_line(note) + "\n");
  for (const std::string& sentence : result.unchecked) {
    write(log_line("Not checked: " + sentence) + "\n");
  }
  for (const audit::JobResult& own : result.jobs) {
    const std::string way = own.migration ? better_way(own.job, *own.migration) : "";
    if (!way.empty()) write(log_line(joined(": ", {"Advice", own.job.name, way})) + "\n");
  }
  writer.write_verdict();
}

}  // namespace route_router::output
