#include "output/code_pages.h"

#include <algorithm>
#include <string_view>

#include "base/text.h"

namespace route_router::output {

std::string list_of_codes() {
  std::size_t width = 0;
  for (const Code code : Code::all()) width = std::max(width, code.name().size());
  std::string list;
  for (const std::string_view line : split(index_of_codes(), '\n')) {
    if (line.starts_with("## ")) list += fmt::format("\n{}:\n", line.substr(3));
    if (!line.starts_with("- [`")) continue;
    const Code code = Code::find(split(line, '`')[1]).value();
    list += fmt::format("  {:{}}  {}\n", code.name(), width, code.summary());
  }
  return list.substr(1) + "\nFor causes, cures and examples: route-audit --describe CODE\n";
}

std::string pages_of_all_codes() {
  std::string pages(index_of_codes());
  for (const Code code : Code::all()) pages.append("\n").append(code.page());
  return pages;
}

}  // namespace route_router::output
