// A maker of correlated randomness, in whole batches. Nothing leaves one unchecked.
#pragma once

#include "Protocols/sharing.h"

namespace marbled {

/// Columns of equal length, an item to a row. A maker may return more rows than asked for, or fewer but not none.
using Batch = std::vector<Planes>;

template <class... Columns>
Batch batch_of(Columns... columns) {
  Batch batch;
  (batch.push_back(std::move(columns)), ...);
  return batch;
}

template <class Level>
class Preprocessor {
 public:
  explicit Preprocessor(const Sharing<Level>& sharing) : sharing_(sharing) {}
  virtual ~Preprocessor() = default;

  /// a, b, a * b
  virtual Batch triples(Domain domain, size_t count) = 0;
  /// r
  virtual Batch randoms(Domain domain, size_t count) = 0;
  /// r, and r in the clear at `owner` (zero elsewhere)
  virtual Batch masks(Domain domain, size_t owner, size_t count) = 0;
  /// a, a * a. By default from a triple each.
  virtual Batch squares(Domain domain, size_t count);
  /// A bit. In a prime field by default from a square each.
  virtual Batch bits(Domain domain, size_t count);

 protected:
  /// Bits in GF(2^128).
  virtual Batch binary_bits(size_t count) = 0;
  const Sharing<Level>& sharing() const { return sharing_; }
  /// Uniform elements that only this party knows.
  Planes uniform(Domain domain, size_t count) const {
    return sharing_.field(domain).random_vector(sharing_.session().random(), count);
  }

 private:
  const Sharing<Level>& sharing_;
};

/// Random bits in the clear, as field elements.
Planes random_bits(const Field& field, Prg& random, size_t count);

/// Masks without MACs, in one round: the owner deals a random share to every party.
Batch deal_masks(Session& session, const Field& field, size_t owner, size_t count);

}  // namespace marbled
