#include "Protocols/bit_source.h"

namespace marbled {

template <class Level>
  requires(!is_active<Level>)
Batch PlainBits<Level>::triples(size_t count) {
  Network& network = sharing_.session().network();
  Batch batch = batch_of(randoms(count), randoms(count), clear_bits(count));
  const Word *a = batch[0].at(), *b = batch[1].at();
  Word* c = batch[2].at();
  for (size_t i = 0; i < count; ++i) c[i] = a[i] & b[i];
  if (network.peers().empty()) return batch;

  std::vector<Word> choices;
  pack_bits(batch[0], choices);
  const Transfers& ot = transfers_.extend(std::as_bytes(std::span(choices)));
  std::vector<Block> pads(count), one_pads(count);
  std::vector<std::vector<Word>> corrections(network.parties());
  Planes bits = clear_bits(count);
  for (const size_t peer : network.peers()) {
    ot.sent_pads(peer, 0, count, 0, pads.data(), one_pads.data());
    for (size_t i = 0; i < count; ++i) {
      *bits.at(0, i) = pads[i].low ^ one_pads[i].low ^ b[i];
      c[i] ^= pads[i].low & 1;
    }
    pack_bits(bits, corrections[peer]);
  }
  corrections = network.swap_vectors(Tag::and_products, corrections);
  for (const size_t peer : network.peers()) {
    ot.received_pads(peer, 0, count, 0, pads.data());
    for (size_t i = 0; i < count; ++i) c[i] ^= (pads[i].low ^ (a[i] & corrections[peer][i / 64] >> i % 64)) & 1;
  }
  return batch;
}

template class PlainBits<Passive>;
template class PlainBits<Cleartext>;

}  // namespace marbled
