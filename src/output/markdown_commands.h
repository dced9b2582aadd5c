// What the steps of a report and of a runbook are made of.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "audit/migration/plan.h"
#include "audit/migration/runbook.h"

namespace route_router::output {

// A report has room for a few pages. A runbook leaves nothing out.
enum class Room : bool { kReport, kRunbook };

inline constexpr std::string_view kTakeTheRunbook =
    "`route-audit --format runbook` or `route_migration_runbook`";

// "### Step 3: title", or "### Steps 3 to 5: title". `first` counts from 1.
std::string steps_heading(std::size_t first, std::size_t count, std::string_view title);

// Plain sentences as one paragraph.
std::string paragraph(std::span<const std::string> sentences);

// A lead, and the commands in a block that keeps every character. Empty without commands.
std::string commands(std::string_view lead, std::string_view text, std::string_view language);

// The families of the tables that have these numbers, for a table's cell.
std::string source_families(const migration::Plan& plan, std::span<const std::uint32_t> tables);

std::string_view name_of(migration::Load::Reason reason);

struct LoadSection {
  std::string text;
  bool is_whole;  // false if the commands were too long for a report
};

// `load` is a number in Plan::loads().
LoadSection load_section(const migration::Runbook& runbook, std::size_t load, std::size_t step,
                         Room room);

}  // namespace route_router::output
