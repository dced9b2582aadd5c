// What each code of the registry means, and what to do about it. These texts are the view
// route_finding_codes and the answers of `route-audit --describe`. After changing one, run
// `make findings-page`, which writes docs/findings.md from them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "audit/findings/registry.h"

namespace route_router {

// Line breaks around a text do not count. Links in Markdown are relative to docs/.
struct Explanation {
  Code code;
  std::string_view summary;       // one plain sentence: what is wrong
  std::string_view help;          // one plain sentence: what to do
  std::string_view text;          // Markdown that goes on from those two: causes and cures
  std::string_view details = {};  // Markdown: the members of the finding's `details`
  // One session at a shell, which the `findings` suite plays. "$ cat NAME" gives a file, and
  // "$ route-audit" reports the code in the bad half. The good half shows only what changes.
  std::string_view bad;
  std::string_view good;
  bool needs_server =
      false;  // the examples are not played; a suite in test/tables/live has the code
};

// Codes that belong together: a chapter of the page.
struct FindingFamily {
  std::string_view title;
  std::string_view introduction;  // Markdown: what holds for all its codes
  std::span<const Explanation> explanations;
};

// In the page's order.
std::span<const FindingFamily* const> finding_families();

// One for each code, in the registry's order.
std::span<const Explanation> explanations();

// "warning", or "warning or error" where it depends on the case. The usual one is first.
std::string severities_of(Code code);

}  // namespace route_router
