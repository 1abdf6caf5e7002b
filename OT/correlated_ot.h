// Oblivious transfers in both directions between this party and every peer, a batch at a time. Of each transfer
// the receiver's block is the sender's, plus the sender's delta if the choice is 1.
#pragma once

#include <vector>

#include "Core/hash.h"
#include "Core/network.h"
#include "Core/random.h"
#include "Core/security.h"
#include "OT/fuse.h"

namespace marbled {

/// What both kinds of extension give, at either level.
class Transfers {
 public:
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  virtual ~Transfers() = default;

  virtual Block delta(size_t peer) const = 0;
  /// The batch's blocks in which this party sends to, and receives from, `peer`.
  virtual const Block* sent(size_t peer) const = 0;
  virtual const Block* received(size_t peer) const = 0;
  /// After `extend_random`, this party's choice in one transfer from `peer`.
  virtual Word choice(size_t peer, size_t transfer) const = 0;

  /// Block number `block` of both pads of transfers `first` onwards, in which this party sends to `peer`.
  void sent_pads(size_t peer, size_t first, size_t count, Word block, Block* zero_pads, Block* one_pads) const;
  /// The same block of the chosen pad, for the transfers in which this party receives from `peer`.
  void received_pads(size_t peer, size_t first, size_t count, Word block, Block* pads) const;

 protected:
  /// `session` must differ between instances.
  Transfers(Network& network, const Digest& session);

  Network& network() const { return network_; }
  /// Names one direction: the transfers from `sender` to `receiver`.
  Digest context(size_t sender, size_t receiver) const;
  /// Throws CheckFailed if an earlier batch was begun and not completed, because that may have shown delta.
  void begin_batch();
  void complete_batch() { fuse_.complete_step(); }

 private:
  Network& network_;
  Digest session_;
  std::vector<AesKey> sending_keys_, receiving_keys_;  // new for each batch, as the hash weakens with use
  Word batches_ = 0;
  Fuse fuse_;
};

template <class Level>
class CorrelatedOt : public Transfers {
 public:
  /// Replaces the batch with one transfer to and from each peer for every bit of `choices`.
  virtual void extend(Bytes choices) = 0;
  /// The same with random choices, which are independent from peer to peer.
  virtual void extend_random(size_t count) = 0;

 protected:
  using Transfers::Transfers;
};

}  // namespace marbled
