// SHA-256, from libmd.
#pragma once

#include <sha2.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace route_router {

class Sha256 {
 public:
  Sha256() { SHA256Init(&state_); }

  Sha256& add(std::string_view bytes) {
    SHA256Update(&state_, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    return *this;
  }

  // In lower-case hexadecimal. Nothing can be added afterwards.
  std::string finish() {
    char digits[SHA256_DIGEST_STRING_LENGTH];
    return SHA256End(&state_, digits);
  }

 private:
  SHA2_CTX state_{};
};

}  // namespace route_router
