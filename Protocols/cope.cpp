#include "Protocols/cope.h"

namespace marbled {
namespace {

constexpr size_t chunk = 8;  // products whose pads stay in the first-level cache

std::vector<AesKey> expand_keys(const std::vector<Block>& seeds) {
  std::vector<AesKey> keys(seeds.size());
  for (size_t i = 0; i < seeds.size(); ++i) kernels().expand_key(seeds[i], keys[i]);
  return keys;
}

}  // namespace

Cope::Cope(Workers<Active>& workers, const Field& field, const Word* key)
    : field_(field), key_(key), seeds_(workers.first().session().parties()), counters_(workers.size()) {
  const size_t bits = field.choice_bits();
  SoftSpoken<Active>& ot = workers.first().transfers();
  ot.extend({reinterpret_cast<const std::byte*>(key), bits / 8});
  std::vector<Block> zero(bits), one(bits), chosen(bits);
  for (const size_t peer : workers.first().session().network().peers()) {
    ot.sent_pads(peer, 0, bits, 0, zero.data(), one.data());
    ot.received_pads(peer, 0, bits, 0, chosen.data());
    seeds_[peer] = {expand_keys(zero), expand_keys(one), expand_keys(chosen)};
  }
}

Planes Cope::macs(Worker<Active>& worker, const Planes& values, std::optional<size_t> owner) {
  const size_t count = values.length(), bits = field_.choice_bits(), words = bits * field_.width();
  const size_t blocks = field_.pad_blocks();
  const auto count_from = [&](size_t party) { return owner.value_or(party) == party ? count : 0; };
  const Word counter = std::exchange(counters_[worker.number()], counters_[worker.number()] + count * blocks);
  const auto draw = [&](const std::vector<AesKey>& seeds, size_t first, size_t piece, std::vector<Block>& pads) {
    kernels().counter_mode_many(seeds.data(), bits, {counter + first * blocks, worker.number()}, pads.data(),
                                piece * blocks);
  };

  const size_t own_count = count_from(worker.session().self());
  Planes shares = field_.vector(count);
  shares.zero();
  field_.multiply(shares.at(), values.at(), repeated(key_), own_count);
  std::vector<Block> pads(chunk * blocks * bits), one_pads(pads.size());
  worker.exchange_corrections(
      Tag::authentication, field_, own_count, count_from,
      [&](size_t peer, Word* corrections) {
        for (size_t first = 0; first < count; first += chunk) {
          const size_t piece = std::min(chunk, count - first);
          draw(seeds_[peer].zero, first, piece, pads);
          draw(seeds_[peer].one, first, piece, one_pads);
          field_.send_products(pads.data(), one_pads.data(), values.at(0, first), corrections + first * words,
                               shares.at(0, first), piece);
        }
      },
      [&](size_t peer, const Word* corrections) {
        for (size_t first = 0; first < count; first += chunk) {
          const size_t piece = std::min(chunk, count - first);
          draw(seeds_[peer].chosen, first, piece, pads);
          if (!field_.receive_products(pads.data(), repeated(key_), corrections + first * words, shares.at(0, first),
                                       piece))
            return false;
        }
        return true;
      });
  return shares;
}

}  // namespace marbled
