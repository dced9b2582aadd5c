// Verdicts, lists and hints in words, the same in every format that people read.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/result.h"

namespace route_router::output {

using Pieces = std::vector<std::string>;

// Empty pieces are left out.
std::string joined(std::string_view separator, Pieces pieces);

// "a, b, c and 4 more".
std::string first_few(std::vector<std::string> items);

struct VerdictText {
  std::string headline;  // "Clean: no errors and no warnings."
  std::string rest;      // what the headline leaves out, and last the version
};

VerdictText verdict_text(const audit::Result& result);

// The verdict as one line.
std::string verdict_line(const audit::Result& result);

// ", for the tables db.t_N", of findings that differ only in numbers; empty if they name no table
// or sink. `show` puts the name in quotes.
std::string for_family(const FindingList& findings, std::span<const std::uint32_t> alike,
                       const std::function<std::string(std::string_view)>& show);

// Lines that name the entries of the baseline that no longer occur. None if all do.
std::vector<std::string> gone_notes(const audit::Result& result);

// A hint may end in YAML to paste, on one line. Formats that have room show a block in its place.
struct Paste {
  std::string words;  // the hint up to the YAML
  std::string yaml;   // without the last line's end
};
// In place of a block that an earlier finding has shown.
inline constexpr char kPastedAbove[] = "The block above cures this too.";

std::optional<Paste> paste_of(const Advice& advice);

}  // namespace route_router::output
