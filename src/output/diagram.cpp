#include "output/diagram.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "output/markdown_blocks.h"
#include "output/markdown_text.h"
#include "output/wording.h"

namespace route_router::output {
namespace {

constexpr std::size_t kDrawnDestinations = 10;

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

void draw(const audit::Destination& destination, const std::string& n, Pieces& lines) {
  const std::string why = edge_label(destination);
  const bool one_way = destination.sources.size() == 1 || destination.rules.size() == 1;
  const std::string arrow = destination.old_sinks.empty()
                                ? fmt::format("-->{} d{}", one_way ? why : "", n)
                                : "-.-> o" + n;
  for (std::size_t i = 0; i < destination.sources.size(); ++i) {
    lines.push_back(joined("", {"  t", n, "_", std::to_string(i + 1), "[\"",
                                family_label(destination.sources[i], "table"), "\"] ", arrow}));
  }
  Pieces old;
  for (const inventory::Family& family : destination.old_sinks)
    old.push_back(family_label(family, "sink"));
  if (!old.empty())
    lines.push_back(fmt::format(R"(  o{}["{}"]:::old -->{} d{})", n, join(old, "<br>"), why, n));
  const std::string sink = destination.label.empty()
                               ? family_label(destination.sinks.front(), "sink")
                               : std::string(destination.label);
  lines.push_back(fmt::format(R"(  d{}["{}"]:::sink)", n, sink));
}

}  // namespace

std::string diagram(std::span<const audit::Destination> destinations) {
  Pieces lines = {"flowchart LR"};
  for (std::size_t i = 0; i < std::min(destinations.size(), kDrawnDestinations); ++i) {
    draw(destinations[i], std::to_string(i + 1), lines);
  }
  lines.emplace_back("  classDef sink stroke-width:3px\n  classDef old stroke-dasharray:4");
  std::string block = code_block(join(lines, "\n"), "mermaid");
  if (destinations.size() <= kDrawnDestinations) return block;
  return fmt::format("{}\n\nThe diagram has only the {} largest destinations.", block,
                     with_commas(kDrawnDestinations));
}

}  // namespace route_router::output
