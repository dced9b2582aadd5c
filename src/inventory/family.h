// Names that differ only in their numbers are one family: order_db_N.orders_N.
#pragma once

#include <string>
#include <string_view>

namespace route_router::inventory {

// Equal for the names of one family, and for no others.
std::string family_key(std::string_view name);

// The name of a family after one more member: N where their numbers differ. `so_far` starts as any
// one member, and the result does not depend on their order.
std::string widen_family(std::string_view so_far, std::string_view member);

// Bytes that sort as people read, t_2 before t_10, and are equal only for equal names.
std::string sort_key(std::string_view name);

}  // namespace route_router::inventory
