// A maker of shared bits and of AND triples, in whole batches. Nothing leaves one unchecked.
#pragma once

#include "OT/transfer_source.h"
#include "Protocols/bit_sharing.h"
#include "Protocols/stock.h"

namespace marbled {

class BitSource {
 public:
  virtual ~BitSource() = default;

  virtual const BitSharing& sharing() const = 0;
  /// Every party's share is uniform, and of its own choice.
  virtual Planes randoms(size_t count) = 0;
  /// a, b, a * b
  virtual Batch triples(size_t count) = 0;
  /// r, and r in the clear at `owner`
  virtual Batch masks(size_t owner, size_t count) {
    Planes shares = randoms(count);
    Planes values = sharing().open_to(owner, shares);
    return batch_of(std::move(shares), std::move(values));
  }
};

/// States its security level, so that only a protocol of that level takes it.
template <class Level>
class BitMaker : public BitSource {};

/// Shares without MACs, multiplied by one transfer between each ordered pair (Goldreich, Micali and Wigderson).
/// A party that is alone holds the values themselves.
template <class Level>
  requires(!is_active<Level>)
class PlainBits final : public BitMaker<Level> {
 public:
  PlainBits(Session& session, const TransferPlan& plan)
      : sharing_(session),
        transfers_(session.network(), Hasher("plain bits").add(session.id()).digest(), session.random(), plan) {}

  const BitSharing& sharing() const override { return sharing_; }
  Planes randoms(size_t count) override { return random_clear_bits(sharing_.session().random(), count); }
  Batch triples(size_t count) override;

 private:
  BitSharing sharing_;
  TransferSource<Passive> transfers_;
};

}  // namespace marbled
