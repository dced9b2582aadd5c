#include "flink/connectors/sources.h"

#include <vector>

namespace route_router::connectors {
namespace {

constexpr SourceTraits kUnknownSource = {};

struct KnownSources {
  std::vector<const SourceTraits*> traits;
  std::vector<ConnectorOptions> factories;
};

KnownSources& registered_sources() {
  static KnownSources sources;
  return sources;
}

}  // namespace

Registration::Registration(const SourceTraits& source) {
  registered_sources().traits.push_back(&source);
  registered_sources().factories.push_back(source.factory);
}

std::span<const ConnectorOptions> known_sources() { return registered_sources().factories; }

const SourceTraits& source_traits_of(const std::optional<Connector>& source) {
  for (const SourceTraits* traits : registered_sources().traits) {
    if (source && source->type == traits->factory.type) return *traits;
  }
  return kUnknownSource;
}

const SourceTraits& source_traits_of(schema::Dialect dialect) {
  for (const SourceTraits* traits : registered_sources().traits) {
    if (traits->dialect == dialect) return *traits;
  }
  return kUnknownSource;
}

}  // namespace route_router::connectors
