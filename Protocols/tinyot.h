// TinyOT for any number of parties, against any number of corrupt ones: authenticated bits from correlated transfers
// (Yang, Wang and Zhang, CCS 2020), leaky AND triples (Katz, Ranellucci, Rosulek and Wang, Crypto 2018), and buckets
// that remove the leak (Wang, Ranellucci and Katz, CCS 2017).
// Departure: the papers' check of the triples shows the sum of the deltas when it fails. Here batches are made in the
// middle of a run, where that would open earlier secrets, so the checked sum is tested for zero and not opened.
#pragma once

#include <bit>

#include "OT/fuse.h"
#include "Protocols/bit_source.h"
#include "Protocols/workers.h"

namespace marbled {

/// How many leaky triples each of `count` triples combines, so that no bucket is likely to be leaky throughout.
size_t leaky_bucket_size(size_t count, size_t security);

/// Throws CheckFailed unless all parties' blocks sum to zero. A sum that no cheater knows stays hidden.
void require_zero_sum(Session& session, Worker<Active>& worker, Block share, const std::string& cause);

/// Throws CheckFailed unless each party has `delta` with all its peers in `transfers`.
void check_deltas(Session& session, CorrelatedOt<Active>& transfers, Block delta);

class TinyOt final : public BitMaker<Active> {
 public:
  /// Sends nothing until it is used. `worker` must be on the session's network.
  TinyOt(Session& session, Worker<Active>& worker, size_t security, const TransferPlan& plan);

  const BitSharing& sharing() const override { return sharing_; }
  Planes randoms(size_t count) override;
  Batch triples(size_t count) override;

 private:
  CorrelatedOt<Active>& transfers();
  void check_choices(const std::vector<Word>& choices, size_t count);
  /// x, y and z, one after another for each triple. A cheater may have guessed honest shares of x.
  Planes leaky_triples(size_t count);

  Session& session_;
  Worker<Active>& worker_;
  size_t security_;
  TransferPlan plan_;
  BitSharing sharing_;
  std::unique_ptr<CorrelatedOt<Active>> transfers_;
  Fuse bits_fuse_, triples_fuse_;
};

/// The leaky triples of one check, as a power of two: few stay in the cache, and many save rounds.
inline size_t leaky_slice_bits(const TransferPlan& plan) {
  return plan.link_nanoseconds > 0 ? 16 + std::countr_zero(batch_scale(plan.link_nanoseconds)) : 14;
}

/// The numbers below `count`, in an order that the coin decides.
std::vector<std::uint32_t> shuffled(Prg& coin, size_t count);

}  // namespace marbled
