// Correlated oblivious product evaluation with errors (thesis Figure 3.4): MACs under the shared key, from one
// transfer for each bit of a key share. A cheater can make wrong MACs, so the caller must check them (Figure 3.5).
#pragma once

#include <optional>

#include "Protocols/workers.h"

namespace marbled {

class Cope {
 public:
  /// `key` is this party's share of the MAC key, and outlives this object.
  Cope(Workers<Active>& workers, const Field& field, const Word* key);

  /// Shares of the MACs of `owner`'s values or, without an owner, of the sums of all parties' values.
  /// Workers may call this at once.
  Planes macs(Worker<Active>& worker, const Planes& values, std::optional<size_t> owner);

 private:
  struct Seeds {
    std::vector<AesKey> zero, one, chosen;
  };

  const Field& field_;
  const Word* key_;
  std::vector<Seeds> seeds_;
  std::vector<Word> counters_;  // each worker draws from its own stream of every seed
};

}  // namespace marbled
