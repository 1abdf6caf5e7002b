// The kernels for x86-64. Built for AES-NI, for AVX2 with VAES and VPCLMULQDQ, and for those with AVX-512.
#include <cstring>

#include "Core/kernels.h"
#include "Core/simd_x86.h"

namespace marbled {
namespace {

constexpr size_t depth = 8;  // vectors in flight, enough to hide the latency of an AES round
constexpr size_t stride = depth * lanes;
constexpr size_t key_blocks = sizeof(AesKey) / sizeof(Block), tile_blocks = sizeof(Tile) / sizeof(Block);
using Pipeline = Vec[depth];

Vec advance(Vec counter, size_t by) { return MARBLED_SIMD(add_epi64)(counter, splat({by, 0})); }

template <int RoundConstant>
void next_round_key(Block* previous) {
  __m128i key = load_one(previous);
  const __m128i assist = _mm_shuffle_epi32(_mm_aeskeygenassist_si128(key, RoundConstant), 0xff);
  key ^= _mm_slli_si128(key, 4);
  key ^= _mm_slli_si128(key, 8);
  store_one(previous + 1, key ^ assist);
}

template <int... RoundConstants>
void expand_key(Block key, AesKey& out) {
  Block* round = out.rounds;
  *round = key;
  (next_round_key<RoundConstants>(round++), ...);
}

template <size_t Count, class RoundKey>
[[gnu::always_inline]] inline void encrypt(Vec (&state)[Count], RoundKey round_key) {
  Vec key = round_key(0);
  for (Vec& x : state) x ^= key;
#pragma GCC unroll 9
  for (size_t round = 1; round < 10; ++round) {
    key = round_key(round);
    for (Vec& x : state) x = aes_round(x, key);
  }
  key = round_key(10);
  for (Vec& x : state) x = aes_last_round(x, key);
}

template <size_t Count>
[[gnu::always_inline]] inline void encrypt(Vec (&state)[Count], const AesKey& key) {
  encrypt(state, [&](size_t round) { return splat(key.rounds[round]); });
}

/// Encrypts `depth` successive counters, each lane under its own key.
[[gnu::always_inline]] inline void encrypt_counters(Pipeline& state, const AesKey* keys, Vec first) {
  for (size_t i = 0; i < depth; ++i) state[i] = advance(first, i);
  encrypt(state, [&](size_t round) { return load_apart(reinterpret_cast<const Block*>(keys) + round, key_blocks); });
}

void counter_mode(const AesKey& key, Block first, Block* out, size_t count) {
  Vec counter = MARBLED_SIMD(add_epi64)(splat(first), lane_numbers());
  for (size_t done = 0; done < count; done += stride, counter = advance(counter, stride)) {
    Pipeline state;
    for (size_t i = 0; i < depth; ++i) state[i] = advance(counter, i * lanes);
    encrypt(state, key);
    Block tail[stride];
    Block* to = count - done < stride ? tail : out + done;
    for (size_t i = 0; i < depth; ++i) store(to + i * lanes, state[i]);
    if (to == tail) std::memcpy(out + done, tail, (count - done) * sizeof(Block));
  }
}

void counter_mode_many(const AesKey* keys, size_t key_count, Block first, Block* out, size_t count) {
  for (size_t done = 0; done < count; done += depth) {
    const Vec counter = advance(splat(first), done);
    for (size_t key = 0; key < key_count; key += lanes) {
      Pipeline state;
      encrypt_counters(state, keys + key, counter);
      for (size_t i = 0; i < depth; ++i)
        if (done + i < count) store(out + (done + i) * key_count + key, state[i]);
    }
  }
}

[[gnu::always_inline]] inline void hash_stride(const AesKey& key, const Block* in, Vec offset, Vec tweak, Block* out) {
  Pipeline state;
  for (size_t i = 0; i < depth; ++i) state[i] = load(in + i * lanes) ^ offset;
  encrypt(state, key);
  for (size_t i = 0; i < depth; ++i) {
    store(out + i * lanes, state[i]);
    state[i] ^= advance(tweak, i * lanes);
  }
  encrypt(state, key);
  for (size_t i = 0; i < depth; ++i) store(out + i * lanes, load(out + i * lanes) ^ state[i]);
}

void hash_blocks(const AesKey& key, const Block* in, Block offset, Block tweak, Block* out, size_t count) {
  Vec tweaks = MARBLED_SIMD(add_epi64)(splat(tweak), lane_numbers());
  for (; count >= stride; count -= stride, in += stride, out += stride, tweaks = advance(tweaks, stride))
    hash_stride(key, in, splat(offset), tweaks, out);
  if (count == 0) return;
  Block tail[stride] = {};
  std::memcpy(tail, in, count * sizeof(Block));
  hash_stride(key, tail, splat(offset), tweaks, tail);
  std::memcpy(out, tail, count * sizeof(Block));
}

[[gnu::always_inline]] inline void correlated_stride(const AesKey& key, const Block* in, Vec offset, Block* out) {
  Pipeline state;
  for (size_t i = 0; i < depth; ++i) {
    const Vec x = load(in + i * lanes) ^ offset;
    state[i] = MARBLED_SIMD(shuffle_epi32)(x, 0x4e) ^ (x & splat({0, ~Word{0}}));
    store(out + i * lanes, state[i]);
  }
  encrypt(state, key);
  for (size_t i = 0; i < depth; ++i) store(out + i * lanes, load(out + i * lanes) ^ state[i]);
}

void hash_correlated(const AesKey& key, const Block* in, Block offset, Block* out, size_t count) {
  for (; count >= stride; count -= stride, in += stride, out += stride) correlated_stride(key, in, splat(offset), out);
  if (count == 0) return;
  Block tail[stride] = {};
  std::memcpy(tail, in, count * sizeof(Block));
  correlated_stride(key, tail, splat(offset), tail);
  std::memcpy(out, tail, count * sizeof(Block));
}

void xor_at(Block* blocks, size_t count, size_t place, Block value) {
  const Vec wanted = MARBLED_SIMD(set1_epi32)(static_cast<int>(place)), step = MARBLED_SIMD(set1_epi32)(lanes),
            added = splat(value);
  Vec numbers = MARBLED_SIMD(shuffle_epi32)(lane_numbers(), 0);
  size_t i = 0;
  for (; i + lanes <= count; i += lanes, numbers = MARBLED_SIMD(add_epi32)(numbers, step))
    store(blocks + i, load(blocks + i) ^ (MARBLED_SIMD(cmpeq_epi32)(numbers, wanted) & added));
  if (i < count) store_first(blocks + i, splat(blocks[i]) ^ (MARBLED_SIMD(cmpeq_epi32)(numbers, wanted) & added));
}

/// Fetches what comes later past the second-level cache, which the table needs. AMD's older cores, which have no
/// AVX-512, would drop it from the third level too.
[[gnu::always_inline]] inline void stream_ahead([[maybe_unused]] const Block* blocks, [[maybe_unused]] size_t place) {
#ifdef __AVX512VL__
  if (place % 4 == 0) __builtin_prefetch(blocks + place + 64, 0, 0);
#endif
}

void add_gathered(Block* even, Block* odd, const Block* table, size_t half, const std::uint32_t* draws, size_t count) {
  const Block* upper = table + 2 * half;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) {
    const Block *a = table + 2 * scaled_place(draws[2 * i], half),
                *b = upper + 2 * scaled_place(draws[2 * i + 1], half);
    stream_ahead(even, i);
    stream_ahead(odd, i);
    Block sum[2];
    for (size_t side = 0; side < 2; side += lanes) store(sum + side, load(a + side) ^ load(b + side));
    store_one(even + i, load_one(even + i) ^ load_one(sum));
    store_one(odd + i, load_one(odd + i) ^ load_one(sum + 1));
  }
}

void add_gathered_singly(Block* sums, const Block* table, size_t half, const std::uint32_t* draws, size_t count) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) {
    stream_ahead(sums, i);
    store_one(sums + i, load_one(sums + i) ^ load_one(table + scaled_place(draws[2 * i], half)) ^
                            load_one(table + half + scaled_place(draws[2 * i + 1], half)));
  }
}

void xor_rows(Word* rows, size_t words, const RowGate* gates, size_t count) {
  constexpr size_t step = 2 * lanes;
  if (words == 2) {
    auto* blocks = reinterpret_cast<Block*>(rows);
#pragma GCC unroll 4
    for (const auto [left, right, out] : std::span(gates, count))
      store_one(blocks + out, load_one(blocks + left) ^ load_one(blocks + right));
    return;
  }
  for (const RowGate* gate = gates; gate != gates + count; ++gate) {
    const Word *a = rows + gate->left * words, *b = rows + gate->right * words;
    Word* out = rows + gate->out * words;
    const auto vector_at = [](const Word* at) { return load(reinterpret_cast<const Block*>(at)); };
    size_t i = 0;
#pragma GCC unroll 4
    for (; i + step <= words; i += step) store(reinterpret_cast<Block*>(out + i), vector_at(a + i) ^ vector_at(b + i));
    for (; i < words; ++i) out[i] = a[i] ^ b[i];
  }
}

/// All ones in each block whose lowest bit is set.
Vec colours(Vec labels) {
  return MARBLED_SIMD(srai_epi32)(MARBLED_SIMD(slli_epi32)(MARBLED_SIMD(shuffle_epi32)(labels, 0), 31), 31);
}

[[gnu::always_inline]] inline void garble_stride(const AesKey& key, Vec delta, Word first, Block* left,
                                                 const Block* right, Block* tables) {
  Block pads[4][stride];
  for (size_t i = 0; i < 4; ++i)
    hash_stride(key, i < 2 ? left : right, i % 2 == 0 ? Vec{} : delta,
                MARBLED_SIMD(add_epi64)(splat({first, i / 2}), lane_numbers()), pads[i]);
  for (size_t i = 0; i < stride; i += lanes) {
    const Vec a = load(left + i), right_colour = colours(load(right + i)), left_pad = load(pads[0] + i),
              right_pad = load(pads[2] + i);
    const Vec garbler = left_pad ^ load(pads[1] + i) ^ (delta & right_colour),
              evaluator = right_pad ^ load(pads[3] + i);
    store_apart(tables + 2 * i, 2, garbler);
    store_apart(tables + 2 * i + 1, 2, evaluator ^ a);
    store(left + i, left_pad ^ (garbler & colours(a)) ^ right_pad ^ (evaluator & right_colour));
  }
}

void garble_halves(const AesKey& key, Block delta, Word first, Block* left, const Block* right, Block* tables,
                   size_t count) {
  for (; count >= stride; count -= stride, first += stride, left += stride, right += stride, tables += 2 * stride)
    garble_stride(key, splat(delta), first, left, right, tables);
  if (count == 0) return;
  Block labels[2][stride] = {}, tail[2 * stride];
  std::memcpy(labels[0], left, count * sizeof(Block));
  std::memcpy(labels[1], right, count * sizeof(Block));
  garble_stride(key, splat(delta), first, labels[0], labels[1], tail);
  std::memcpy(left, labels[0], count * sizeof(Block));
  std::memcpy(tables, tail, 2 * count * sizeof(Block));
}

/// Up to `Vectors` vectors of gates, and more than fill one fewer. A lane without a gate repeats the one before.
template <bool Garbles, size_t Vectors>
[[gnu::always_inline]] inline void halves_in_place(const AesKey& key, Vec delta, Word first, Block* wires,
                                                   const RowGate* gates, Block* tables, size_t count) {
  constexpr size_t hashes = Garbles ? 4 : 2;
  const auto second_of = [&](size_t i) { return i + 1 < Vectors ? i * lanes + lanes - 1 : count - 1; };
  Vec left[Vectors], right[Vectors], once[hashes * Vectors], pads[hashes * Vectors];
  for (size_t i = 0; i < Vectors; ++i) {
    const RowGate &a = gates[i * lanes], &b = gates[second_of(i)];
    left[i] = load_each(wires + a.left, wires + b.left);
    right[i] = load_each(wires + a.right, wires + b.right);
    for (size_t k = 0; k < hashes; ++k)
      once[hashes * i + k] = (k % 2 == 0 ? left[i] : right[i]) ^ (k < 2 ? Vec{} : delta);
  }
  encrypt(once, key);
  const Vec numbers = MARBLED_SIMD(add_epi64)(splat({first, 0}), lane_numbers());
  for (size_t k = 0; k < hashes * Vectors; ++k)
    pads[k] = once[k] ^ advance(numbers, k / hashes * lanes) ^ splat({0, k % 2});
  encrypt(pads, key);
  for (size_t i = 0; i < Vectors; ++i) {
    const auto pad = [&](size_t k) { return pads[hashes * i + k] ^ once[hashes * i + k]; };
    Block *table = tables + 2 * i * lanes, *second_table = tables + 2 * second_of(i);
    Vec garbler, evaluator;
    if constexpr (Garbles) {
      garbler = pad(0) ^ pad(2) ^ (delta & colours(right[i]));
      evaluator = pad(1) ^ pad(3);
      store_each(table, second_table, garbler);
      store_each(table + 1, second_table + 1, evaluator ^ left[i]);
    } else {
      garbler = load_each(table, second_table);
      evaluator = load_each(table + 1, second_table + 1) ^ left[i];
    }
    store_each(wires + gates[i * lanes].out, wires + gates[second_of(i)].out,
               pad(0) ^ (garbler & colours(left[i])) ^ pad(1) ^ (evaluator & colours(right[i])));
  }
}

template <bool Garbles, size_t Vectors = Garbles ? depth / 4 : depth / 2>
[[gnu::always_inline]] inline void halves_of_rows(const AesKey& key, Vec delta, Word first, Block* wires,
                                                  const RowGate* gates, Block* tables, size_t count) {
  while (count > (Vectors - 1) * lanes) {
    const size_t piece = count < Vectors * lanes ? count : Vectors * lanes;
    halves_in_place<Garbles, Vectors>(key, delta, first, wires, gates, tables, piece);
    first += piece, gates += piece, tables += 2 * piece, count -= piece;
  }
  if constexpr (Vectors > 1) halves_of_rows<Garbles, Vectors - 1>(key, delta, first, wires, gates, tables, count);
}

void run_halves(const AesKey& key, const Block* delta, Word first, Block* wires, const RowGate* gates, Block* tables,
                size_t count) {
  delta != nullptr ? halves_of_rows<true>(key, splat(*delta), first, wires, gates, tables, count)
                   : halves_of_rows<false>(key, Vec{}, first, wires, gates, tables, count);
}

/// Halves the leaves once per bit: the odd ones sum to that bit's row, and neighbours merge for the next.
template <size_t Count>
[[gnu::always_inline]] inline Vec fold(const Vec (&nodes)[Count], Block* row) {
  if constexpr (Count == 1) {
    return nodes[0];
  } else {
    Vec odd{}, merged[Count / 2];
    for (size_t i = 0; i < Count / 2; ++i) {
      odd ^= nodes[2 * i + 1];
      merged[i] = nodes[2 * i] ^ nodes[2 * i + 1];
    }
    store(row, odd);
    return fold(merged, row + tree_count);
  }
}

void fold_leaves(const AesKey* leaves, Word first, Tile* tiles, TreeSums* sums, size_t count) {
  Vec streams[depth][tree_leaves] = {};
  for (size_t done = 0; done < count; done += depth) {
    const Vec counter = splat({first + done, 0});
    for (size_t tree = 0; tree < tree_count; tree += lanes) {
      for (size_t leaf = sums != nullptr ? 0 : 1; leaf < tree_leaves; ++leaf) {
        Pipeline state;
        encrypt_counters(state, leaves + leaf * tree_count + tree, counter);
        for (size_t i = 0; i < depth; ++i) streams[i][leaf] = state[i];
      }
      for (size_t i = 0; i < depth && done + i < count; ++i) {
        const Vec sum = fold(streams[i], tiles[done + i].rows + tree);
        if (sums != nullptr) store(sums[done + i].trees + tree, sum);
      }
    }
  }
}

/// Four perfect shuffles transpose a 16 x 16 matrix of bytes.
[[gnu::always_inline]] inline void transpose_bytes(Vec (&rows)[16]) {
#pragma GCC unroll 4
  for (int pass = 0; pass < 4; ++pass) {
    Vec shuffled[16];
    for (size_t i = 0; i < 8; ++i) {
      shuffled[2 * i] = MARBLED_SIMD(unpacklo_epi8)(rows[i], rows[i + 8]);
      shuffled[2 * i + 1] = MARBLED_SIMD(unpackhi_epi8)(rows[i], rows[i + 8]);
    }
    for (size_t i = 0; i < 16; ++i) rows[i] = shuffled[i];
  }
}

/// One step of transposing the 8 x 8 bit matrices that lie across eight vectors, one at each byte.
template <size_t Distance, char Mask>
[[gnu::always_inline]] inline void swap_bits(Vec (&rows)[8]) {
  for (size_t i = 0; i < 8; ++i) {
    if ((i & Distance) != 0) continue;
    const Vec moved =
        (MARBLED_SIMD(srli_epi64)(rows[i], Distance) ^ rows[i + Distance]) & MARBLED_SIMD(set1_epi8)(Mask);
    rows[i + Distance] ^= moved;
    rows[i] ^= MARBLED_SIMD(slli_epi64)(moved, Distance);
  }
}

void transpose(Tile* tiles, size_t count) {
  for (Tile* tile = tiles; tile < tiles + count; tile += lanes) {
    Vec by_byte[8][16];
    for (size_t bit = 0; bit < 8; ++bit) {
      Vec rows[16];
      for (size_t i = 0; i < 16; ++i)
        rows[i] = load_apart(reinterpret_cast<const Block*>(tile) + 8 * i + bit, tile_blocks);
      transpose_bytes(rows);
      for (size_t i = 0; i < 16; ++i) by_byte[bit][i] = rows[i];
    }
    for (size_t byte = 0; byte < 16; ++byte) {
      Vec rows[8];
      for (size_t bit = 0; bit < 8; ++bit) rows[bit] = by_byte[bit][byte];
      swap_bits<4, 0x0f>(rows);
      swap_bits<2, 0x33>(rows);
      swap_bits<1, 0x55>(rows);
      for (size_t bit = 0; bit < 8; ++bit) store_apart(&tile->rows[8 * byte + bit], tile_blocks, rows[bit]);
    }
  }
}

/// A sum of carry-less products, reduced once at the end.
struct WideProduct {
  Vec low{}, middle{}, high{};

  void add(Vec a, Vec b) {
    low ^= clmul<0x00>(a, b);
    middle ^= clmul<0x01>(a, b) ^ clmul<0x10>(a, b);
    high ^= clmul<0x11>(a, b);
  }

  Vec reduce() const {
    const Vec tail = splat({0x87, 0});
    const Vec folded = middle ^ clmul<0x01>(high, tail) ^ MARBLED_SIMD(unpacklo_epi64)(Vec{}, high);
    return low ^ clmul<0x01>(folded, tail) ^ MARBLED_SIMD(unpacklo_epi64)(Vec{}, folded);
  }
};

void binary_multiply(Block* out, const Block* a, size_t a_step, const Block* b, size_t b_step, size_t count) {
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    WideProduct product;
    product.add(load_apart(a + i * a_step, a_step), load_apart(b + i * b_step, b_step));
    store(out + i, product.reduce());
  }
  if (i == count) return;
  WideProduct product;
  product.add(splat(a[i * a_step]), splat(b[i * b_step]));
  store_first(out + i, product.reduce());
}

Block binary_dot(const Block* a, const Block* b, size_t count) {
  WideProduct product;
  size_t i = 0;
  for (; i + lanes <= count; i += lanes) product.add(load(a + i), load(b + i));
  Block sums[lanes], sum{};
  store(sums, product.reduce());
  if (i < count) binary_multiply(&sum, a + i, 1, b + i, 1, 1);
  for (const Block part : sums) sum = {sum.low ^ part.low, sum.high ^ part.high};
  return sum;
}

void weigh_tiles(Tile& sum, const Tile* tiles, const Block* weights, size_t count) {
  for (size_t row = 0; row < tile_blocks; row += lanes) {
    WideProduct product;
    for (size_t i = 0; i < count; ++i) product.add(load(tiles[i].rows + row), splat(weights[i]));
    store(sum.rows + row, load(sum.rows + row) ^ product.reduce());
  }
}

/// Of `Count` vectors at once, which share the look-up of each term.
template <size_t Count, class Read>
[[gnu::always_inline]] inline void weigh_vectors(Block* out, const Block* rows, const RowWeights<Block>& weights,
                                                 Read read) {
  WideProduct products[Count];
  for (size_t term = 0; term < weights.places.size(); ++term) {
    const Block* row = rows + weights.places[term] * weights.stride;
    const Vec factor = splat(weights.factors[term]);
    for (size_t i = 0; i < Count; ++i) products[i].add(read(row + i * lanes), factor);
  }
  for (size_t i = 0; i < Count; ++i) store(out + i * lanes, products[i].reduce());
}

void binary_weigh(Block* out, const Block* rows, const RowWeights<Block>& weights, size_t count) {
  size_t i = 0;
  for (; i + 2 * lanes <= count; i += 2 * lanes) weigh_vectors<2>(out + i, rows + i, weights, load);
  for (Block last[lanes]; i < count; out[i++] = last[0])
    weigh_vectors<1>(last, rows + i, weights, [](const Block* at) { return splat(*at); });
}

constexpr size_t vector_words = 2 * lanes;

Vec splat_word(Word word) { return MARBLED_SIMD(set1_epi64x)(static_cast<long long>(word)); }

/// A vector of words, or with `left` fewer than that, those and zeros.
[[gnu::always_inline]] inline Vec load_words(const Word* at, size_t left) {
  Vec words{};
  left >= vector_words ? std::memcpy(&words, at, sizeof words) : std::memcpy(&words, at, left * sizeof(Word));
  return words;
}

[[gnu::always_inline]] inline void store_words(Word* at, size_t left, Vec words) {
  left >= vector_words ? std::memcpy(at, &words, sizeof words) : std::memcpy(at, &words, left * sizeof(Word));
}

/// The same as WideProduct, word by word.
struct ShortProduct {
  Vec even{}, odd{};

  void add(Vec a, Vec b) {
    even ^= clmul<0x00>(a, b);
    odd ^= clmul<0x11>(a, b);
  }

  Vec reduce(ShortModulus modulus) const {
    const int degree = static_cast<int>(modulus.degree);
    const Vec tail = splat_word(modulus.tail), kept = splat_word((Word{1} << degree) - 1);
    const auto folded = [&](Vec low, Vec high) {
      return (low & kept) ^ MARBLED_SIMD(unpacklo_epi64)(clmul<0x00>(high, tail), clmul<0x11>(high, tail));
    };
    const Vec low = MARBLED_SIMD(unpacklo_epi64)(even, odd), high = MARBLED_SIMD(unpackhi_epi64)(even, odd);
    const Vec once = folded(low, MARBLED_SIMD(srli_epi64)(low, degree) | MARBLED_SIMD(slli_epi64)(high, 64 - degree));
    return folded(once, MARBLED_SIMD(srli_epi64)(once, degree));
  }
};

void short_multiply(ShortModulus modulus, Word* out, const Word* a, size_t a_step, const Word* b, size_t b_step,
                    size_t count) {
  for (size_t i = 0; i < count; i += vector_words) {
    ShortProduct product;
    product.add(a_step == 0 ? splat_word(*a) : load_words(a + i, count - i),
                b_step == 0 ? splat_word(*b) : load_words(b + i, count - i));
    store_words(out + i, count - i, product.reduce(modulus));
  }
}

Word short_dot(ShortModulus modulus, const Word* a, const Word* b, size_t count) {
  ShortProduct product;
  for (size_t i = 0; i < count; i += vector_words)
    product.add(load_words(a + i, count - i), load_words(b + i, count - i));
  Word sums[vector_words], sum = 0;
  store_words(sums, vector_words, product.reduce(modulus));
  for (const Word part : sums) sum ^= part;
  return sum;
}

void short_weigh(ShortModulus modulus, Word* out, const Word* rows, const RowWeights<Word>& weights, size_t count) {
  for (size_t i = 0; i < count; i += vector_words) {
    ShortProduct product;
    for (size_t term = 0; term < weights.places.size(); ++term)
      product.add(load_words(rows + weights.places[term] * weights.stride + i, count - i),
                  splat_word(weights.factors[term]));
    store_words(out + i, count - i, product.reduce(modulus));
  }
}

}  // namespace

extern const Kernels MARBLED_KERNELS = {
    MARBLED_KERNELS_NAME,
    expand_key<0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36>,
    counter_mode,
    counter_mode_many,
    hash_blocks,
    hash_correlated,
    xor_at,
    add_gathered,
    add_gathered_singly,
    xor_rows,
    garble_halves,
    run_halves,
    fold_leaves,
    transpose,
    binary_multiply,
    binary_dot,
    weigh_tiles,
    binary_weigh,
    short_multiply,
    short_dot,
    short_weigh,
};

}  // namespace marbled
