#include "Protocols/supply.h"

#include "Core/stopwatch.h"
#include "Protocols/one_hot.h"
#include "Protocols/tuples.h"

namespace marbled {

template <class Level>
Supply::Supply(Preprocessor<Level>& maker, Session& session, size_t parties, const ByDomain<Counts>& expected,
               Progress progress, Reserve* reserve)
    : session_(session),
      prime_width_(maker.sharing().field(Domain::prime).width()),
      progress_(std::move(progress)),
      reserve_(reserve),
      check_triples_(
          [this, &maker](size_t wanted) {
            return timed([&] { return maker.triples(Domain::binary, std::min(wanted, largest_batch)); }, 0);
          },
          8, reserve, {Item::Kind::check_triples, Domain::binary}) {
  // A mask, or a bit in the binary field, is so cheap that a batch's rounds would outweigh it.
  const size_t most_binary_bits = std::max(largest_batch, (size_t{1} << 18) / (parties - 1));
  const size_t most_masks = std::max(largest_batch, most_binary_bits / 4);
  for (const Domain domain : all_domains) {
    const auto add_stock = [&](std::function<Batch(size_t)> make, size_t count, size_t most = largest_batch) {
      const size_t place = stocks_[domain].size();
      const Item item = place < material_count ? Item{Item::Kind::material, domain, {place}}
                                               : Item{Item::Kind::masks, domain, {place - material_count}};
      stocks_[domain].emplace_back(
          [this, most, make = std::move(make)](size_t wanted) {
            return timed([&] { return make(std::min(wanted, scale_ * most)); });
          },
          count, reserve, item);
      expected_ += count;
    };
    using enum Material;
    const Counts& counts = expected[domain];
    add_stock([&maker, domain](size_t count) { return maker.triples(domain, count); }, counts[triples]);
    add_stock([&maker, domain](size_t count) { return maker.squares(domain, count); }, counts[squares]);
    add_stock([&maker, domain](size_t count) { return maker.bits(domain, count); }, counts[bits],
              domain == Domain::binary ? most_binary_bits : largest_batch);
    add_stock([&maker, domain](size_t count) { return maker.randoms(domain, count); }, counts[randoms]);
    add_stock([&maker](size_t count) { return maker.bit_products(count); }, counts[bit_products]);
    add_stock([this, &maker](size_t count) { return make_cubes(maker.sharing(), *this, count); }, counts[cubes]);
    add_stock([this, &maker](size_t count) { return make_symbols(maker.sharing(), *this, count); }, counts[symbols]);
    for (size_t owner = 0; owner < parties; ++owner)
      add_stock([&maker, domain, owner](size_t count) { return maker.masks(domain, owner, count); },
                owner < counts.masks.size() ? counts.masks[owner] : 0, most_masks);
  }
  make_one_hots_ = [this, &maker](size_t bits, size_t lanes) {
    const size_t triples = (lanes << bits) - 2 * lanes;
    expect_fewer_triples(triples);
    stocks_.prime[static_cast<size_t>(Material::bits)].expect_fewer(bits * lanes);
    return timed([&] { return maker.one_hots(bits, lanes); }, triples + bits * lanes);
  };
  make_binary_one_hots_ = [this, &maker](size_t bits, size_t lanes) {
    return packed_one_hots(maker.sharing(), *this, bits, lanes);
  };
  take_matrix_triple_ = [this, &maker](Domain domain, MatrixShape shape) {
    if (!maker.has_matrix_triple(domain, shape)) return Batch();
    ++matrix_triples_;
    const Item item{Item::Kind::matrices, domain, {shape.rows, shape.inner, shape.columns}};
    Batch triple = take_to_order(item, 1, [this, &maker, shape](size_t) {
      Batch made = timed([&] { return maker.matrix_triple(shape); }, shape.products());
      for (Planes& matrix : made) matrix.regroup(matrix.length() * prime_width_);
      return made;
    });
    for (Planes& matrix : triple) matrix.regroup(prime_width_);
    return triple;
  };
}

Batch Supply::take(Domain domain, Material material, size_t count) {
  return stocks_[domain][static_cast<size_t>(material)].take(count);
}

Batch Supply::take_masks(Domain domain, size_t owner, size_t count) {
  return stocks_[domain].at(material_count + owner).take(count);
}

Batch Supply::take_one_hots(size_t bits, size_t lanes) {
  one_hots_ += lanes;
  if (reserve_ == nullptr) return make_one_hots_(bits, lanes);
  // A reserve holds each vector as one wide element.
  Batch batch = take_to_order({Item::Kind::one_hots, Domain::prime, {bits}}, lanes, [this, bits](size_t count) {
    Batch made = make_one_hots_(bits, count);
    made[0] = transposed(made[0], size_t{1} << bits, count);
    made[0].regroup(prime_width_ << bits);
    return made;
  });
  batch[0].regroup(prime_width_);
  batch[0] = transposed(batch[0], lanes, size_t{1} << bits);
  return batch;
}

Batch Supply::take_to_order(const Item& item, size_t count, const std::function<Batch(size_t)>& make) {
  if (reserve_ == nullptr) return make(count);
  return orders_.try_emplace(item, make, Stock::to_order, reserve_, item).first->second.take(count);
}

void Supply::preprocess(const std::function<void()>& work) {
  if (std::exchange(is_preprocessing_, true)) return work();
  const Stopwatch stopwatch;
  const size_t rounds_before = session_.rounds(), bytes_before = session_.network().bytes_sent();
  const bool had_unchecked = session_.has_unchecked_broadcasts();
  work();
  if (had_unchecked) session_.distrust_broadcasts();  // so that the rounds do not depend on when batches are made
  bytes_ += session_.network().bytes_sent() - bytes_before;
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

template Supply::Supply(Preprocessor<Active>&, Session&, size_t, const ByDomain<Counts>&, Progress, Reserve*);
template Supply::Supply(Preprocessor<Passive>&, Session&, size_t, const ByDomain<Counts>&, Progress, Reserve*);
template Supply::Supply(Preprocessor<Cleartext>&, Session&, size_t, const ByDomain<Counts>&, Progress, Reserve*);

}  // namespace marbled
