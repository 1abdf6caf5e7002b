// Random numbers that are shared both in a field and as bits: daBits, and edaBits (Escudero, Ghosh, Keller, Rachuri and
// Scholl, Crypto 2020). An edaBit is the sum of one number from each party, added in the field and by a circuit.
// Departure: a party's number is made of checked parts of daBits, so there are no buckets, and no least batch.
#pragma once

#include "Protocols/bit_supply.h"

namespace marbled {

enum class DabitCheck : unsigned char { subsets, buckets };

class Conversions {
 public:
  virtual ~Conversions() = default;

  /// A bit in the field, and as a shared bit.
  virtual Batch dabits(Domain domain, size_t count) = 0;
  /// A number in the prime field, and its low bits, which are uniform and lie side by side in one wide element.
  /// Unless strict, the number is a sum as below.
  virtual Batch edabits(EdabitShape shape, size_t count) = 0;
  /// Sums of one uniform number of this many bits from each party.
  virtual Planes sums(size_t bits, size_t count) = 0;

  size_t used_dabits() const { return used_dabits_; }
  size_t used_edabits() const { return used_edabits_; }

 protected:
  size_t used_dabits_ = 0, used_edabits_ = 0;
};

/// Adds to a program's counts what its conversions and garbled gates take.
void add_derived_counts(BitCounts& bits, ByDomain<Counts>& fields, size_t parties, size_t security, bool has_checks);

template <class Level>
std::unique_ptr<Conversions> make_conversions(const Sharing<Level>& sharing, BitSupply& bits, const BitCounts& expected,
                                              size_t security, DabitCheck check);

}  // namespace marbled
