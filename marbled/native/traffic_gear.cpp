// Gear: its stocks, batches, checks and matrix triples.
#include "Protocols/gear.h"
#include "marbled/native/traffic_bgv.h"
#include "marbled/native/traffic_makers.h"

namespace marbled {
namespace {

constexpr size_t most_workers = 3;

/// A stock needs something to hand out.
Batch blanks(size_t count) {
  Planes column(1, 1, count);
  column.zero();
  return batch_of(std::move(column));
}

class GearTraffic final : public MakerTraffic {
 public:
  GearTraffic(const TrafficContext& context, const RunOptions& options)
      : meter_(context.meter),
        field_(*context.fields.prime),
        security_(context.security),
        workers_(std::min(context.workers.size(), most_workers)),
        parameters_(secure_parameters(options.protocol == "lowgear" ? BgvUse::pairwise : BgvUse::joint, field_,
                                      options.parties, security_)),
        bgv_(bgv_traffic(meter_, field_, parameters_)),
        triples_([this](size_t wanted) { return blanks(make_triples(wanted)); }, context.expected.prime.products()),
        randoms_([this](size_t wanted) { return blanks(make_randoms(wanted)); }, context.expected.prime.values()) {
    if (context.expected.prime.products() + context.expected.prime.values() != 0) prepare();
  }

  void make(const Making& making) override {
    prepare();
    switch (making.kind) {
      case Making::Kind::triples: triples_.take(making.count); return;
      case Making::Kind::randoms: randoms_.take(making.count); return;
      case Making::Kind::masks: return make_masks(making.count);
      case Making::Kind::matrix_triple: return make_matrix_triple({making.sizes[0], making.sizes[1], making.sizes[2]});
      default: throw std::logic_error("BGV does not make that");
    }
  }

 private:
  void prepare() {
    if (std::exchange(has_keys_, true)) return;
    meter_.set_up([&] {
      meter_.toss_coin();
      bgv_->make_keys();
    });
    meter_.work(parameters_.degree * parameters_.primes.size(), nanoseconds::first_touch);
  }

  /// Returns the number of rows.
  size_t gather(void (BgvTraffic::*candidates)(size_t), size_t wanted, size_t made, size_t most) {
    const size_t full = workers_ == 1 ? most : workers_ * ceil_div(most, 2);
    const size_t polynomials = batch_polynomials(ceil_div(wanted, parameters_.degree), made == 0, full);
    const size_t busy = std::min(workers_, polynomials);
    meter_.at_once(busy, [&](size_t worker) { (*bgv_.*candidates)((polynomials + worker) / busy); });
    return polynomials * parameters_.degree;
  }

  size_t make_triples(size_t wanted) {
    randoms_.take(1);
    const size_t most = (parameters_.encryption_proof.most_claims - parameters_.surplus) / bgv_->claims_per_triple();
    const size_t count = gather(&BgvTraffic::candidate_triples, wanted, triples_.made(), most);
    note_sacrifice(meter_, field_, count);
    if (parameters_.surplus != 0) meter_.toss_coin();
    return count;
  }

  size_t make_randoms(size_t wanted) {
    const size_t count =
        gather(&BgvTraffic::candidate_randoms, wanted + 1, randoms_.made(), parameters_.encryption_proof.most_claims);
    note_authentication_check(meter_, field_, count);
    return count - 1;
  }

  void make_masks(size_t count) {
    randoms_.take(count + 1);
    meter_.with_one((count + 1) * element_bytes(field_));
    meter_.toss_coin();
    meter_.with_one(element_bytes(field_));
    meter_.check_macs();
  }

  void make_matrix_triple(MatrixShape shape) {
    triples_.expect_fewer(shape.products());
    const MatrixShape made = matrix_candidate(field_, security_, widened(shape));
    if (parameters_.use == BgvUse::pairwise) meter_.multiply(field_, made.products());
    const Tiling tiling(made, parameters_.degree, parameters_.encryption_proof.most_claims, bgv_->tile_costs());
    const std::vector<Tiling::Strip> strips = tiling.strips();
    const size_t busy = std::min(workers_, strips.size()), columns = tiling.columns().size();
    meter_.at_once(busy, [&](size_t worker) {
      for (size_t i = worker; i < strips.size(); i += busy) bgv_->add_strip(strips[i].tiles, columns);
    });
    for (const size_t cells : {made.left_cells(), made.right_cells(), made.result_cells()}) {
      randoms_.take(cells);
      meter_.open(field_, cells);
      meter_.compare_broadcasts();
    }
    note_matrix_check(meter_, field_, made);
  }

  Meter& meter_;
  const Field& field_;
  size_t security_, workers_;
  BgvParameters parameters_;
  std::unique_ptr<BgvTraffic> bgv_;
  Stock triples_, randoms_;
  bool has_keys_ = false;
};

}  // namespace

std::unique_ptr<MakerTraffic> gear_traffic(const TrafficContext& context, const RunOptions& options) {
  return std::make_unique<GearTraffic>(context, options);
}

}  // namespace marbled
