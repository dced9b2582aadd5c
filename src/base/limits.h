// The limits that the manual states. Input past one is refused with ErrorKind::kLimit.
#pragma once

#include <cstddef>

namespace route_router {

inline constexpr std::size_t kMaxTableIdBytes = 1024;
inline constexpr std::size_t kMaxDocumentBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxRules = 100000;
inline constexpr std::size_t kMaxPatternBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxPatternRanges = 2000000;  // \p{L} alone has about 660
inline constexpr std::size_t kMaxSinkTemplateBytes = 4096;
inline constexpr std::size_t kMaxCompiledBytes = std::size_t{400} << 20;
inline constexpr std::size_t kMaxDeliveries = 50000000;
inline constexpr std::size_t kMaxEstatePipelines = 1000;  // jobs, and entries of their histories
inline constexpr int kMaxGroupDepth = 200;
inline constexpr int kMaxRepeatCount = 65535;  // also the product of nested counts
inline constexpr int kMaxDocumentDepth = 64;

}  // namespace route_router
