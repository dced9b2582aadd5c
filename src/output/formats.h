// An audit's result in each format. Every writer reads only the result.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "audit/result.h"

namespace route_router::output {

// Takes the output piece by piece, since it can have a row for each table. It may throw.
using Write = std::function<void(std::string_view)>;

// A few pages, whatever the number of tables.
std::string markdown_report(const audit::Result& result);

// Every step of a migration, in Markdown.
void write_runbook(const audit::Result& result, const Write& write);

void write_json(const audit::Result& result, const Write& write);
void write_csv(const audit::Result& result, const Write& write);

// The other formats show each finding at its place in the pipeline file. In these, a table that
// moves is a finding too.

// For a terminal. The last line is the verdict.
void write_text(const audit::Result& result, const Write& write, bool in_colour);

// These three take each job's `file` for its path from the top of the repository.
void write_github(const audit::Result& result, const Write& write);
void write_gitlab(const audit::Result& result, const Write& write);
void write_sarif(const audit::Result& result, const Write& write);

}  // namespace route_router::output
