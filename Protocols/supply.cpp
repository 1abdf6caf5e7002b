#include "Protocols/supply.h"

#include "Core/stopwatch.h"

namespace marbled {

template <class Level>
Supply::Supply(Preprocessor<Level>& maker, const Session& session, size_t parties, const ByDomain<Counts>& expected,
               Progress progress)
    : session_(session), progress_(std::move(progress)) {
  using Maker = Preprocessor<Level>;
  constexpr std::array methods{&Maker::triples, &Maker::squares, &Maker::bits, &Maker::randoms};
  for (const Domain domain : all_domains) {
    const auto add_stock = [&](std::function<Batch(size_t)> make, size_t count) {
      stocks_[domain].emplace_back(
          [this, make = std::move(make)](size_t wanted) {
            return timed([&] { return make(std::min(wanted, largest_batch)); });
          },
          count);
      expected_ += count;
    };
    const Counts& counts = expected[domain];
    for (size_t i = 0; i < material_count; ++i)
      add_stock([&maker, domain, method = methods[i]](size_t count) { return (maker.*method)(domain, count); },
                counts.materials[i]);
    for (size_t owner = 0; owner < parties; ++owner)
      add_stock([&maker, domain, owner](size_t count) { return maker.masks(domain, owner, count); },
                owner < counts.masks.size() ? counts.masks[owner] : 0);
  }
  make_one_hots_ = [this, &maker](size_t bits, size_t lanes) {
    const size_t triples = (lanes << bits) - 2 * lanes;
    stocks_.prime[static_cast<size_t>(Material::triples)].expect_fewer(triples);
    stocks_.prime[static_cast<size_t>(Material::bits)].expect_fewer(bits * lanes);
    one_hots_ += lanes;
    return timed([&] { return maker.one_hots(bits, lanes); }, triples + bits * lanes);
  };
  make_matrix_triple_ = [this, &maker](Domain domain, MatrixShape shape) {
    if (!maker.has_matrix_triple(domain, shape)) return Batch();
    stocks_[domain][static_cast<size_t>(Material::triples)].expect_fewer(shape.products());
    ++matrix_triples_;
    return timed([&] { return maker.matrix_triple(shape); }, shape.products());
  };
}

Batch Supply::take(Domain domain, Material material, size_t count) {
  return stocks_[domain][static_cast<size_t>(material)].take(count);
}

Batch Supply::take_masks(Domain domain, size_t owner, size_t count) {
  return stocks_[domain].at(material_count + owner).take(count);
}

Batch Supply::take_matrix_triple(Domain domain, MatrixShape shape) { return make_matrix_triple_(domain, shape); }

void Supply::preprocess(const std::function<void()>& work) {
  if (std::exchange(is_preprocessing_, true)) return work();
  const Stopwatch stopwatch;
  const size_t rounds_before = session_.rounds();
  work();
  rounds_ += session_.rounds() - rounds_before;
  seconds_ += stopwatch.seconds();
  is_preprocessing_ = false;
}

Batch Supply::timed(const std::function<Batch()>& make, std::optional<size_t> items) {
  Batch batch;
  preprocess([&] {
    batch = make();
    made_ += items.value_or(batch.front().length());
    if (progress_) progress_(made_, expected_);
  });
  return batch;
}

size_t Supply::used(Material material) const {
  return stocks_.prime[static_cast<size_t>(material)].used() + stocks_.binary[static_cast<size_t>(material)].used();
}

size_t Supply::used_masks() const {
  size_t total = 0;
  for (const Domain domain : all_domains)
    for (const Stock& stock : std::span(stocks_[domain]).subspan(material_count)) total += stock.used();
  return total;
}

template Supply::Supply(Preprocessor<Active>&, const Session&, size_t, const ByDomain<Counts>&, Progress);
template Supply::Supply(Preprocessor<Passive>&, const Session&, size_t, const ByDomain<Counts>&, Progress);
template Supply::Supply(Preprocessor<Cleartext>&, const Session&, size_t, const ByDomain<Counts>&, Progress);

}  // namespace marbled
