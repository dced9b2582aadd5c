// What Transforms::matching throws where a `source-table` takes too many steps on one id.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "base/error.h"

namespace route_router::pipeline {

struct TransformMatchError : Error {
  TransformMatchError(Error error, std::uint32_t rule, std::string cause)
      : Error(std::move(error)), rule(rule), cause(std::move(cause)) {}

  std::uint32_t rule;  // the transform, from 0
  std::string cause;   // the message, without the transform's number and the table
};

}  // namespace route_router::pipeline
