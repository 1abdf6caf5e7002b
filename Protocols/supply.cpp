#include "Protocols/supply.h"

#include "Core/stopwatch.h"

namespace marbled {
namespace {

constexpr size_t largest_batch = size_t{1} << 14, smallest_guess = 64;

}  // namespace

template <class Level>
Supply::Supply(Preprocessor<Level>& maker, const Session& session, size_t parties, const ByDomain<Counts>& expected,
               Progress progress)
    : session_(session), progress_(std::move(progress)) {
  using Maker = Preprocessor<Level>;
  constexpr std::array methods{&Maker::triples, &Maker::squares, &Maker::bits, &Maker::randoms};
  for (const Domain domain : all_domains) {
    const Counts& counts = expected[domain];
    for (size_t i = 0; i < material_count; ++i) {
      stocks_[domain].push_back(
          {[&maker, domain, method = methods[i]](size_t count) { return (maker.*method)(domain, count); },
           counts.materials[i]});
      expected_ += counts.materials[i];
    }
    for (size_t owner = 0; owner < parties; ++owner) {
      const size_t masks = owner < counts.masks.size() ? counts.masks[owner] : 0;
      stocks_[domain].push_back(
          {[&maker, domain, owner](size_t count) { return maker.masks(domain, owner, count); }, masks});
      expected_ += masks;
    }
  }
}

Batch Supply::take(Domain domain, Material material, size_t count) {
  return take_from(stocks_[domain][static_cast<size_t>(material)], count);
}

Batch Supply::take_masks(Domain domain, size_t owner, size_t count) {
  return take_from(stocks_[domain].at(material_count + owner), count);
}

void Supply::refill(Stock& stock, size_t needed) {
  // Past the compiler's count, as in a loop of unknown length, batches grow with what has been used.
  const size_t foreseen =
      stock.made < stock.expected ? stock.expected - stock.made : std::max(smallest_guess, stock.made / 2);
  const Stopwatch stopwatch;
  const size_t rounds_before = session_.rounds();
  stock.batch = stock.make(std::min(std::max(needed, foreseen), largest_batch));
  stock.made += stock.batch.front().length();
  made_ += stock.batch.front().length();
  rounds_ += session_.rounds() - rounds_before;
  if (progress_) progress_(made_, expected_);
  seconds_ += stopwatch.seconds();
}

Batch Supply::take_from(Stock& stock, size_t count) {
  Batch taken;
  for (size_t done = 0; done < count;) {
    if (stock.left() == 0) refill(stock, count - done);
    const size_t piece = std::min(count - done, stock.left());
    taken.resize(stock.batch.size());
    for (size_t column = 0; column < taken.size(); ++column) {
      const Planes& source = stock.batch[column];
      if (done == 0) taken[column].reset_like(source, count);
      taken[column].copy(done, source, source.length() - stock.left(), piece);
    }
    stock.used += piece;
    done += piece;
  }
  return taken;
}

size_t Supply::used(Material material) const {
  return stocks_.prime[static_cast<size_t>(material)].used + stocks_.binary[static_cast<size_t>(material)].used;
}

size_t Supply::used_masks() const {
  size_t total = 0;
  for (const Domain domain : all_domains)
    for (const Stock& stock : std::span(stocks_[domain]).subspan(material_count)) total += stock.used;
  return total;
}

template Supply::Supply(Preprocessor<Active>&, const Session&, size_t, const ByDomain<Counts>&, Progress);
template Supply::Supply(Preprocessor<Passive>&, const Session&, size_t, const ByDomain<Counts>&, Progress);
template Supply::Supply(Preprocessor<Cleartext>&, const Session&, size_t, const ByDomain<Counts>&, Progress);

}  // namespace marbled
