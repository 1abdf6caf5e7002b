#include "GC/bmr_tables.h"

namespace marbled {

BmrTables::BmrTables(BitSupply& supply)
    : supply_(supply),
      sharing_(supply.sharing()),
      parties_(sharing_.session().parties()),
      self_(sharing_.session().self()) {
  clear();
}

void BmrTables::clear() {
  out_keys_.clear();
  tables_.clear();
  evaluated_ = 0;
  kernels().expand_key(Hasher("BMR key").add(sharing_.session().id(), keys_made_++).digest()[0], key_);
}

void BmrTables::add_gate(const Word* left, const Word* right, const Word* out) {
  const size_t width = sharing_.width();
  const std::array wires{left, right, out};
  for (size_t i = 0; i < wires.size(); ++i) {
    masks_[i].insert(masks_[i].end(), wires[i], wires[i] + width);
    (i < 2 ? input_keys_[i] : out_keys_).push_back(*BitSharing::blocks(wires[i] + width));
  }
  if (input_keys_[0].size() == supply_.largest_batch()) garble();
}

Planes BmrTables::mask_products() {
  const size_t count = input_keys_[0].size();
  Batch triples = supply_.take_triples(count);
  Planes masked = sharing_.vector(2 * count);
  for (const size_t side : {0, 1})
    xor_words(masked.at(0, side * count), masks_[side].data(), triples[side].at(), masks_[side].size());
  return and_products(sharing_, std::move(triples), sharing_.open(Tag::garbling_masks, masked));
}

void BmrTables::add_pads(std::vector<Block>& shares) const {
  const size_t count = input_keys_[0].size(), first = gates() - count;
  std::vector<Block> pads(count);
  for (size_t row = 0; row < rows; ++row) {
    const std::array<size_t, 2> bits{row >> 1, row & 1};
    for (size_t holder = 0; holder < parties_; ++holder) {
      for (const size_t side : {0, 1}) {
        kernels().hash_blocks(key_, input_keys_[side].data(), sharing_.delta() & mask_from(bits[side]),
                              {first, tweak(self_, holder, side, bits[1 - side])}, pads.data(), count);
        for (size_t i = 0; i < count; ++i) shares[(i * rows + row) * parties_ + holder] ^= pads[i];
      }
    }
  }
}

// Row (a, b) holds each party's key for (a + u)(b + v) + w, where u, v and w are the masks. The MACs of a bit are
// already shares of that bit times each delta.
void BmrTables::garble() {
  const size_t count = input_keys_[0].size(), width = sharing_.width();
  if (count == 0) return;
  supply_.fields().preprocess([&] {
    const Planes products = mask_products();
    std::vector<Block> mine(count * rows * parties_);
    for (size_t i = 0; i < count; ++i) {
      for (size_t holder = 0; holder < parties_; ++holder) {
        const auto share = [&](size_t wire) { return sharing_.times_delta(&masks_[wire][i * width], holder); };
        const bool is_own = holder == self_;
        const Block u = share(0), v = share(1);
        const Block base = sharing_.times_delta(products.at(0, i), holder) ^ share(2) ^
                           (is_own ? out_keys_[gates() - count + i] : Block{});
        Block* out = &mine[i * rows * parties_ + holder];
        out[0] = base;
        out[parties_] = base ^ u;
        out[2 * parties_] = base ^ v;
        out[3 * parties_] = base ^ u ^ v ^ (is_own ? sharing_.delta() : Block{});
      }
    }
    add_pads(mine);
    std::vector<std::vector<Block>> theirs(parties_);
    Network& network = sharing_.session().network();
    for (const size_t peer : network.peers()) theirs[peer].resize(mine.size());
    network.exchange_each(
        Tag::garbled_rows, [&](size_t) { return std::as_bytes(std::span(mine)); },
        [&](size_t peer) { return std::as_writable_bytes(std::span(theirs[peer])); });
    for (const size_t peer : network.peers())
      std::ranges::transform(mine, theirs[peer], mine.begin(), std::bit_xor<>());
    tables_.insert(tables_.end(), mine.begin(), mine.end());
  });
  for (auto& masks : masks_) masks.clear();
  for (auto& keys : input_keys_) keys.clear();
}

void BmrTables::evaluate(Block* left, const Block* right, size_t count) {
  const std::array<const Block*, 2> sides{left, right};
  const auto masked_value = [&](size_t side, size_t i) { return sides[side][self_ * count + i].low & 1; };
  std::vector<Block> labels(parties_ * count), pads(2 * count);
  for (size_t holder = 0; holder < parties_; ++holder) {
    Block* label = &labels[holder * count];
    for (size_t i = 0; i < count; ++i)
      label[i] = tables_[((evaluated_ + i) * rows + 2 * masked_value(0, i) + masked_value(1, i)) * parties_ + holder];
    for (size_t sender = 0; sender < parties_; ++sender) {
      for (const size_t side : {0, 1}) {
        for (const size_t other : {0, 1})
          kernels().hash_blocks(key_, sides[side] + sender * count, {},
                                {evaluated_, tweak(sender, holder, side, other)}, &pads[other * count], count);
        for (size_t i = 0; i < count; ++i) label[i] ^= pads[masked_value(1 - side, i) * count + i];
      }
    }
  }
  for (size_t i = 0; i < count; ++i)
    if (const Block own = labels[self_ * count + i];
        own != (out_keys_[evaluated_ + i] ^ (sharing_.delta() & mask_from(own.low & 1))))
      throw CheckFailed("a garbled row or an input label is wrong");
  std::ranges::copy(labels, left);
  evaluated_ += count;
}

}  // namespace marbled
