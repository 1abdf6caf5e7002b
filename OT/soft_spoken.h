// SoftSpokenOT (Roy, Crypto 2022) with k = 4 and the repetition code: random oblivious transfers in both directions
// between this party and every peer, at 32 bits each. At the Active level each batch passes the paper's consistency
// check before a pad can be read; a receiver that passes it with bad corrections has guessed those bits of delta.
// The check's universal hash is a fresh random linear form over GF(2^128), masked by 128 spare transfers.
#pragma once

#include <memory>
#include <vector>

#include "Core/hash.h"
#include "Core/network.h"
#include "Core/random.h"
#include "Core/security.h"

namespace marbled {

template <class Level>
class SoftSpoken {
 public:
  /// Runs the base transfers with every peer. `session` must differ between instances.
  SoftSpoken(Network& network, const Digest& session, Prg& random);
  SoftSpoken(const SoftSpoken&) = delete;
  SoftSpoken& operator=(const SoftSpoken&) = delete;
  ~SoftSpoken();

  /// Replaces the batch with one transfer to and from each peer for every bit of `choices`.
  void extend(Bytes choices);

  /// Block number `block` of both pads of transfers `first` onwards, in which this party sends to `peer`.
  void sent_pads(size_t peer, size_t first, size_t count, Word block, Block* zero_pads, Block* one_pads) const;
  /// The same block of the chosen pad, for the transfers in which this party receives from `peer`.
  void received_pads(size_t peer, size_t first, size_t count, Word block, Block* pads) const;

 private:
  struct Pair;
  void check_and_transpose();

  Network& network_;
  Prg& random_;
  std::vector<Pair> pairs_;
  std::vector<Block> choices_;
  Word tiles_before_ = 0;  // in earlier batches: no counter or tweak is ever used twice
  bool failed_ = false;
};

}  // namespace marbled
