// SHA-256 over a labelled sequence of fields.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "Core/bytes.h"

struct evp_md_ctx_st;

namespace marbled {

using Digest = std::array<Block, 2>;

Digest sha256(Bytes data);

/// Each field is hashed with its length, so two different sequences never give the same input.
class Hasher {
 public:
  explicit Hasher(std::string_view label);

  Hasher& add_bytes(Bytes field);

  template <class... Fields>
  Hasher& add(const Fields&... fields) {
    (add_bytes(bytes_of(fields)), ...);
    return *this;
  }

  /// The hash of all fields so far. More may be added afterwards.
  Digest digest() const;

 private:
  using Context = std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)>;
  Context context_;
};

/// Overwrites a secret in a way that the optimiser keeps.
void wipe(MutableBytes secret);

}  // namespace marbled
