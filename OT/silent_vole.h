// Silent VOLE over GF(2^128) or a prime, from LPN with random coefficients, as in Wolverine. The Passive level makes
// its noise by Half-Tree, and the Active level by ordinary trees with Wolverine's check, a lot at a time.
#pragma once

#include "OT/lpn.h"
#include "OT/point_vole.h"

namespace marbled {

template <class Level>
class SilentVole {
 public:
  /// Delta is the key of `products`, which make the first iteration's base at a stream that nothing else may use.
  SilentVole(Network& network, const Digest& session, Prg& random, TransferSource<Level>& source,
             const KeyProducts& products, Word stream, const LpnShape& shape = field_lpn);

  /// Fresh correlations with random values, which are independent from peer to peer.
  Voles take(size_t count);
  const VoleParty& party() const { return party_; }

 private:
  size_t seeds_per_tree() const;
  size_t base_count() const;
  /// The correlations of the next `trees` trees.
  Voles grow(size_t trees);
  void add_samples(Voles& noise) const;

  VoleParty party_;
  Digest session_;
  TransferSource<Level>& source_;
  LpnShape shape_;
  Voles base_;  // the LPN secrets, then the seeds of each lot of trees and of its check
  Voles ready_;
  size_t used_ = 0, made_ = 0, iteration_ = 0, next_tree_ = 0, next_seed_ = 0;
  Fuse fuse_;
};

}  // namespace marbled
