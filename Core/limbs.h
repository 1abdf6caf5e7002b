// Fixed-length unsigned integers, with no branch on their values.
#pragma once

#include <array>
#include <utility>

#include "Core/bytes.h"

namespace marbled {

template <size_t N>
using Limbs = std::array<Word, N>;

using DoubleWord = unsigned __int128;
using Carry = unsigned char;

/// Limbs `from` to `from + M`, with zeros past the end.
template <size_t M, size_t N>
[[gnu::always_inline]] inline Limbs<M> limbs_of(const Limbs<N>& a, size_t from = 0) {
  Limbs<M> part;
  for (size_t i = 0; i < M; ++i) part[i] = from + i < N ? a[from + i] : 0;
  return part;
}

/// Calls `step` with each of the compile-time constants 0 to Count - 1.
template <size_t Count, class Step>
[[gnu::always_inline]] inline void unrolled(Step step) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    (step(std::integral_constant<size_t, I>()), ...);
  }(std::make_index_sequence<Count>());
}

/// a += b or a -= b, in any C++. Returns the carry or borrow.
template <bool Subtract, size_t N>
[[gnu::always_inline]] inline Carry portable_chain(Limbs<N>& a, const Limbs<N>& b) {
  Carry carry = 0;
  for (size_t i = 0; i < N; ++i) {
    const DoubleWord wide = Subtract ? DoubleWord{a[i]} - b[i] - carry : DoubleWord{a[i]} + b[i] + carry;
    a[i] = static_cast<Word>(wide);
    carry = static_cast<Carry>(wide >> 64 & 1);
  }
  return carry;
}

#ifdef __x86_64__

// The same for short chains, in assembly: GCC 12 sends each limb through memory even when given the intrinsics.
#define MARBLED_LINK(i) ".if %c[minus]\n sbbq %[b" #i "], %[a" #i "]\n .else\n adcq %[b" #i "], %[a" #i "]\n .endif\n"
#define MARBLED_LINKS_1 ".if %c[minus]\n subq %[b0], %[a0]\n .else\n addq %[b0], %[a0]\n .endif\n"
#define MARBLED_LINKS_2 MARBLED_LINKS_1 MARBLED_LINK(1)
#define MARBLED_LINKS_3 MARBLED_LINKS_2 MARBLED_LINK(2)
#define MARBLED_LINKS_4 MARBLED_LINKS_3 MARBLED_LINK(3)
#define MARBLED_LINKS_5 MARBLED_LINKS_4 MARBLED_LINK(4)
#define MARBLED_LINKS_6 MARBLED_LINKS_5 MARBLED_LINK(5)
#define MARBLED_A(i) [a##i] "+&r"(a[i])
#define MARBLED_B(i) [b##i] "rme"(Word{b[i]})
#define MARBLED_EACH_1(F) F(0)
#define MARBLED_EACH_2(F) MARBLED_EACH_1(F), F(1)
#define MARBLED_EACH_3(F) MARBLED_EACH_2(F), F(2)
#define MARBLED_EACH_4(F) MARBLED_EACH_3(F), F(3)
#define MARBLED_EACH_5(F) MARBLED_EACH_4(F), F(4)
#define MARBLED_EACH_6(F) MARBLED_EACH_5(F), F(5)
#define MARBLED_CHAIN(n)                            \
  if constexpr (N == (n))                           \
  asm(MARBLED_LINKS_##n                             \
      : MARBLED_EACH_##n(MARBLED_A), "=@ccc"(carry) \
      : MARBLED_EACH_##n(MARBLED_B), [minus] "i"(int{Subtract}))

template <bool Subtract, size_t N>
[[gnu::always_inline]] inline Carry chain(Limbs<N>& a, const Limbs<N>& b) {
  if constexpr (N > 6) return portable_chain<Subtract>(a, b);
  Carry carry = 0;
  MARBLED_CHAIN(1);
  MARBLED_CHAIN(2);
  MARBLED_CHAIN(3);
  MARBLED_CHAIN(4);
  MARBLED_CHAIN(5);
  MARBLED_CHAIN(6);
  return carry;
}

#else

template <bool Subtract, size_t N>
[[gnu::always_inline]] inline Carry chain(Limbs<N>& a, const Limbs<N>& b) {
  return portable_chain<Subtract>(a, b);
}

#endif

/// a += b, shifted up by `Offset` limbs.
template <size_t Offset = 0, size_t N, size_t M>
[[gnu::always_inline]] inline void add_to(Limbs<N>& a, const Limbs<M>& b) {
  auto upper = limbs_of<N - Offset>(a, Offset);
  chain<false>(upper, limbs_of<N - Offset>(b));
  for (size_t i = Offset; i < N; ++i) a[i] = upper[i - Offset];
}

/// a -= b. Returns the borrow.
template <size_t N, size_t M>
[[gnu::always_inline]] inline Carry subtract_from(Limbs<N>& a, const Limbs<M>& b) {
  return chain<true>(a, limbs_of<N>(b));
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
  add_to<1>(low, high);
  return low;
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
