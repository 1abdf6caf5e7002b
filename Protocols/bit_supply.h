// Hands out shared bits, AND triples and input masks, each once.
#pragma once

#include <map>

#include "Protocols/bit_source.h"
#include "Protocols/supply.h"

namespace marbled {

/// An edaBit's length, and whether its value is below two to that power.
using EdabitShape = std::pair<size_t, bool>;

/// What a program takes of shared bits, as the compiler counts it.
struct BitCounts {
  size_t and_gates = 0, garbled_gates = 0, randoms = 0;
  ByDomain<size_t> dabits{};
  size_t mask_bits = 0;       // of random sums
  std::vector<size_t> masks;  // by owner
  std::map<EdabitShape, size_t> edabits;
};

class BitSupply {
 public:
  /// Making batches counts as `supply`'s preprocessing.
  BitSupply(BitSource& source, Supply& supply, const BitCounts& expected);

  const BitSharing& sharing() const { return sharing_; }
  Supply& fields() const { return supply_; }
  /// The most bits or triples of one batch, which is fewer when shares are wide.
  size_t largest_batch() const {
    return supply_.scale() * std::max<size_t>(4096, (size_t{1} << 16) / sharing_.session().parties());
  }

  Planes take_randoms(size_t count) { return std::move(randoms_.take(count).front()); }
  Batch take_triples(size_t count) { return triples_.take(count); }
  Batch take_masks(size_t owner, size_t count) { return masks_.at(owner).take(count); }
  size_t used_triples() const { return triples_.used(); }

  /// A stock whose batches count as preprocessing, and have up to `most` items. Only makers draw on one without an
  /// `item`.
  Stock stock(std::function<Batch(size_t)> make, size_t expected, size_t most, std::optional<Item> item = {}) const;

 private:
  const BitSharing& sharing_;
  Supply& supply_;
  Stock randoms_, triples_;
  std::vector<Stock> masks_;
};

}  // namespace marbled
