#include "OT/soft_spoken.h"

#include <algorithm>
#include <utility>

#include "OT/punctured_trees.h"

namespace marbled {
namespace {

constexpr size_t chunk_tiles = 8;  // as many as stay in the first-level cache

struct BaseMessage {
  Point as_sender;
  PointPairs as_receiver;
};

struct Response {
  Block choices;
  Digest rows;
};

/// Names one direction: the transfers from `sender` to `receiver`.
Digest context_of(const Digest& session, size_t sender, size_t receiver) {
  return Hasher("SoftSpokenOT").add(session, sender, receiver).digest();
}

/// Adds delta's bit times a tree's block to each of the tree's rows.
void add_delta_times(Tile& tile, const TreeSums& blocks, const std::array<Word, 128>& delta_masks) {
  for (size_t level = 0; level < tree_depth; ++level)
    for (size_t tree = 0, row = level * tree_count; tree < tree_count; ++tree, ++row)
      tile.rows[row] ^= blocks.trees[tree] & delta_masks[row];
}

/// The check's coefficients. The last tile holds the spare transfers, and its weight of one makes them a mask.
std::vector<Block> weights_from(Block seed, size_t count) {
  std::vector<Block> weights(count);
  Prg(seed).fill(std::as_writable_bytes(std::span(weights)));
  weights.back() = {1, 0};
  return weights;
}

Digest hash_rows(const Tile& rows) { return Hasher("SoftSpokenOT check").add(rows).digest(); }

const Block* transfers(const std::vector<Tile>& tiles) { return reinterpret_cast<const Block*>(tiles.data()); }

}  // namespace

// After transposing, the sender's block of a transfer is the receiver's plus delta times the choice.
template <class Level>
struct SoftSpoken<Level>::Pair {
  struct Side {
    Leaves leaves;
    Digest context;
    AesKey hash_key;  // new for each batch, since the hash weakens with the calls under one key
    std::vector<Tile> tiles;
    std::vector<TreeSums> corrections;
  };
  Side sending, receiving;
  Block delta;
  std::array<Word, 128> delta_masks;
};

template <class Level>
SoftSpoken<Level>::SoftSpoken(Network& network, const Digest& session, Prg& random)
    : network_(network), random_(random), pairs_(network.parties()) {
  const size_t self = network.self(), parties = network.parties();
  std::vector<std::unique_ptr<BaseOtSender>> senders(parties);
  std::vector<std::unique_ptr<BaseOtReceiver>> receivers(parties);
  std::vector<BaseMessage> base(parties);
  for (const size_t peer : network.peers()) {
    Pair& pair = pairs_[peer];
    pair.delta = random.next<Block>();
    for (size_t bit = 0; bit < 128; ++bit) pair.delta_masks[bit] = mask_from(pair.delta.bit(bit));
    const Digest to_peer = context_of(session, self, peer), from_peer = context_of(session, peer, self);
    pair.sending.context = to_peer;
    pair.receiving.context = from_peer;
    senders[peer] = std::make_unique<BaseOtSender>(from_peer, random);
    receivers[peer] = std::make_unique<BaseOtReceiver>(to_peer, Block{~pair.delta.low, ~pair.delta.high}, random);
    base[peer] = {senders[peer]->message(), receivers[peer]->message()};
  }
  base = network.swap(Tag::base_ot, base);

  std::vector<TreeMessage> trees(parties);
  for (const size_t peer : network.peers())
    pairs_[peer].receiving.leaves =
        grow_trees(context_of(session, peer, self), senders[peer]->keys(base[peer].as_receiver), random, trees[peer]);
  trees = network.swap(Tag::ot_trees, trees);
  for (const size_t peer : network.peers())
    pairs_[peer].sending.leaves = puncture_trees(
        context_of(session, self, peer), receivers[peer]->keys(base[peer].as_sender), pairs_[peer].delta, trees[peer]);
}

template <class Level>
SoftSpoken<Level>::~SoftSpoken() {
  for (Pair& pair : pairs_) {
    wipe(writable_bytes_of(pair.delta));
    wipe(writable_bytes_of(pair.delta_masks));
  }
}

template <class Level>
void SoftSpoken<Level>::extend(Bytes choices) {
  if (std::exchange(failed_, true)) throw CheckFailed("the OT keys were discarded after a failure");
  tiles_before_ += choices_.size();
  const size_t spare = is_active<Level> ? 1 : 0;
  const size_t count = ceil_div(ceil_div(choices.size(), sizeof(Block)) + spare, 2) * 2;
  choices_.resize(count);
  const MutableBytes all_choices = std::as_writable_bytes(std::span(choices_));
  std::ranges::copy(choices, all_choices.begin());
  random_.fill(all_choices.subspan(choices.size()));

  for (const size_t peer : network_.peers()) {
    for (auto* side : {&pairs_[peer].sending, &pairs_[peer].receiving}) {
      kernels().expand_key(Hasher("OT hash key").add(side->context, tiles_before_).digest()[0], side->hash_key);
      side->tiles.resize(count);
      side->corrections.resize(count);
    }
    auto& side = pairs_[peer].receiving;
    kernels().fold_leaves(side.leaves.data(), tiles_before_, side.tiles.data(), side.corrections.data(), count);
    for (size_t i = 0; i < count; ++i)
      for (Block& sum : side.corrections[i].trees) sum ^= choices_[i];
  }
  network_.exchange_each(
      Tag::ot_extension, [&](size_t peer) { return std::as_bytes(std::span(pairs_[peer].receiving.corrections)); },
      [&](size_t peer) { return std::as_writable_bytes(std::span(pairs_[peer].sending.corrections)); });
  check_and_transpose();
  failed_ = false;
}

template <class Level>
void SoftSpoken<Level>::check_and_transpose() {
  const size_t count = choices_.size(), parties = network_.parties();
  std::vector<Block> challenges(parties), their_challenges;
  if constexpr (is_active<Level>) {
    for (const size_t peer : network_.peers()) challenges[peer] = random_.next<Block>();
    their_challenges = network_.swap(Tag::ot_challenge, challenges);
  }

  // One pass prepares each chunk of tiles, weighs it for the check, and transposes it.
  const auto sweep = [&](std::vector<Tile>& tiles, [[maybe_unused]] const std::vector<Block>& weights, auto prepare) {
    Tile sum{};
    for (size_t first = 0; first < count; first += chunk_tiles) {
      const size_t piece = std::min(chunk_tiles, count - first);
      prepare(first, piece);
      if constexpr (is_active<Level>) kernels().weigh_tiles(sum, &tiles[first], &weights[first], piece);
      kernels().transpose(&tiles[first], piece);
    }
    return sum;
  };

  std::vector<Response> responses(parties);
  std::vector<Tile> sums(parties);
  for (const size_t peer : network_.peers()) {
    auto& [sending, receiving, delta, delta_masks] = pairs_[peer];
    std::vector<Block> weights;
    if constexpr (is_active<Level>) weights = weights_from(challenges[peer], count);
    sums[peer] = sweep(sending.tiles, weights, [&, &side = sending, &masks = delta_masks](size_t first, size_t piece) {
      kernels().fold_leaves(side.leaves.data(), tiles_before_ + first, &side.tiles[first], nullptr, piece);
      for (size_t i = first; i < first + piece; ++i) add_delta_times(side.tiles[i], side.corrections[i], masks);
    });

    if constexpr (is_active<Level>) weights = weights_from(their_challenges[peer], count);
    const Tile rows = sweep(receiving.tiles, weights, [](size_t, size_t) {});
    if constexpr (is_active<Level>) {
      responses[peer].rows = hash_rows(rows);
      kernels().binary_multiply(weights.data(), weights.data(), 1, choices_.data(), 1, count);
      for (const Block product : weights) responses[peer].choices ^= product;
    }
  }

  if constexpr (is_active<Level>) {
    responses = network_.swap(Tag::ot_response, responses);
    for (const size_t peer : network_.peers()) {
      TreeSums claimed;
      std::ranges::fill(claimed.trees, responses[peer].choices);
      add_delta_times(sums[peer], claimed, pairs_[peer].delta_masks);
      if (hash_rows(sums[peer]) != responses[peer].rows)
        throw CheckFailed(party_name(peer) + " made inconsistent choices in OT extension");
    }
  }
}

template <class Level>
void SoftSpoken<Level>::sent_pads(size_t peer, size_t first, size_t count, Word block, Block* zero_pads,
                                  Block* one_pads) const {
  const Pair& pair = pairs_[peer];
  const Block tweak{128 * tiles_before_ + first, block}, *rows = transfers(pair.sending.tiles) + first;
  kernels().hash_blocks(pair.sending.hash_key, rows, {}, tweak, zero_pads, count);
  kernels().hash_blocks(pair.sending.hash_key, rows, pair.delta, tweak, one_pads, count);
}

template <class Level>
void SoftSpoken<Level>::received_pads(size_t peer, size_t first, size_t count, Word block, Block* pads) const {
  const auto& side = pairs_[peer].receiving;
  kernels().hash_blocks(side.hash_key, transfers(side.tiles) + first, {}, {128 * tiles_before_ + first, block}, pads,
                        count);
}

template class SoftSpoken<Active>;
template class SoftSpoken<Passive>;

}  // namespace marbled
