// Fixed-length unsigned integers, with no branch on their values.
#pragma once

#include <array>

#include "Core/bytes.h"

#ifdef __x86_64__
#include <x86gprintrin.h>
#endif

namespace marbled {

template <size_t N>
using Limbs = std::array<Word, N>;

using DoubleWord = unsigned __int128;
using Carry = unsigned char;

// Compilers chain carries through the flags only when given the intrinsics.
inline Carry add_with_carry(Carry carry, Word& a, Word b) {
#ifdef __x86_64__
  unsigned long long sum;
  carry = _addcarry_u64(carry, a, b, &sum);
#else
  const DoubleWord sum = DoubleWord{a} + b + carry;
  carry = static_cast<Carry>(sum >> 64);
#endif
  a = static_cast<Word>(sum);
  return carry;
}

inline Carry subtract_with_borrow(Carry borrow, Word& a, Word b) {
#ifdef __x86_64__
  unsigned long long difference;
  borrow = _subborrow_u64(borrow, a, b, &difference);
#else
  const DoubleWord difference = DoubleWord{a} - b - borrow;
  borrow = static_cast<Carry>(difference >> 127);
#endif
  a = static_cast<Word>(difference);
  return borrow;
}

/// a += b, shifted up by `offset` limbs. Returns the carry out of a.
template <size_t N, size_t M>
[[gnu::always_inline]] inline Carry add_to(Limbs<N>& a, const Limbs<M>& b, size_t offset = 0) {
  Carry carry = 0;
#pragma GCC unroll 16
  for (size_t i = offset; i < N; ++i) carry = add_with_carry(carry, a[i], i - offset < M ? b[i - offset] : 0);
  return carry;
}

template <size_t N, size_t M>
[[gnu::always_inline]] inline Carry subtract_from(Limbs<N>& a, const Limbs<M>& b) {
  Carry borrow = 0;
#pragma GCC unroll 16
  for (size_t i = 0; i < N; ++i) borrow = subtract_with_borrow(borrow, a[i], i < M ? b[i] : 0);
  return borrow;
}

template <size_t N>
[[gnu::always_inline]] inline Limbs<N> masked(Limbs<N> a, Word mask) {
  for (Word& limb : a) limb &= mask;
  return a;
}

template <size_t N>
[[gnu::always_inline]] inline Limbs<N + 1> times_word(const Limbs<N>& a, Word b) {
  Limbs<N + 1> low{};
  Limbs<N> high;
  for (size_t i = 0; i < N; ++i) {
    const DoubleWord product = DoubleWord{a[i]} * b;
    low[i] = static_cast<Word>(product);
    high[i] = static_cast<Word>(product >> 64);
  }
  add_to(low, high, 1);
  return low;
}

/// Limbs `from` to `from + M`, with zeros past the end.
template <size_t M, size_t N>
[[gnu::always_inline]] inline Limbs<M> limbs_of(const Limbs<N>& a, size_t from = 0) {
  Limbs<M> part;
  for (size_t i = 0; i < M; ++i) part[i] = from + i < N ? a[from + i] : 0;
  return part;
}

/// Shifts left by 1 to 63 bits.
template <size_t N>
[[gnu::always_inline]] inline void shift_left(Limbs<N>& a, unsigned by) {
  for (size_t i = N - 1; i > 0; --i) a[i] = a[i] << by | a[i - 1] >> (64 - by);
  a[0] <<= by;
}

template <size_t N>
[[gnu::always_inline]] inline Limbs<N> load_limbs(const Word* words) {
  Limbs<N> a;
  for (size_t i = 0; i < N; ++i) a[i] = words[i];
  return a;
}

template <size_t N>
[[gnu::always_inline]] inline void store_limbs(Word* words, const Limbs<N>& a) {
  for (size_t i = 0; i < N; ++i) words[i] = a[i];
}

}  // namespace marbled
