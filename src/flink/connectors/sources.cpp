#include "flink/connectors/sources.h"

namespace route_router::connectors {
namespace {

constexpr SourceTraits kUnknownSource = {};

}  // namespace

std::span<const ConnectorOptions> known_sources() {
  return Registration<SourceTraits>::known().factories;
}

const SourceTraits& source_traits_of(const std::optional<Connector>& source) {
  for (const SourceTraits* traits : Registration<SourceTraits>::known().traits) {
    if (source && source->type == traits->factory.type) return *traits;
  }
  return kUnknownSource;
}

const SourceTraits& source_traits_of(schema::Dialect dialect) {
  for (const SourceTraits* traits : Registration<SourceTraits>::known().traits) {
    if (traits->dialect == dialect) return *traits;
  }
  return kUnknownSource;
}

}  // namespace route_router::connectors
