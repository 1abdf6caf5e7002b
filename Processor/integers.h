// Between field elements and GMP integers, for this folder's source files. Variable time: not for shares.
#pragma once

#include <gmpxx.h>

#include "Core/field.h"

namespace marbled {

class Integers {
 public:
  explicit Integers(const Field& field)
      : field_(field),
        size_(field.is_binary() ? mpz_class(1) << field.bits() : from_words(field.modulus())),
        half_(size_ >> 1) {}

  /// How many elements the field has.
  const mpz_class& size() const { return size_; }

  mpz_class residue(const Word* element) const {
    Element plain{};
    field_.decode(plain.data(), element, 1);
    return from_words(plain);
  }

  /// The integer nearest to zero that a prime field's element stands for, or the bits of a binary one.
  mpz_class read(const Word* element) const {
    mpz_class number = residue(element);
    if (!field_.is_binary() && number > half_) number -= size_;
    return number;
  }

  void write(Word* element, mpz_class number) const {
    mpz_mod(number.get_mpz_t(), number.get_mpz_t(), size_.get_mpz_t());
    Element plain{};
    mpz_export(plain.data(), nullptr, -1, sizeof(Word), 0, 0, number.get_mpz_t());
    field_.encode(element, plain.data(), 1);
  }

 private:
  static mpz_class from_words(const Element& words) {
    mpz_class number;
    mpz_import(number.get_mpz_t(), words.size(), -1, sizeof(Word), 0, 0, words.data());
    return number;
  }

  const Field& field_;
  mpz_class size_, half_;
};

/// The low 64 bits in two's complement.
inline Word low_word(const mpz_class& number) {
  const Word magnitude = mpz_getlimbn(number.get_mpz_t(), 0);
  return number < 0 ? 0 - magnitude : magnitude;
}

inline bool fits_signed(const mpz_class& number, size_t bits) {
  const mpz_class magnitude = number < 0 ? mpz_class(~number) : number;
  return magnitude == 0 ? bits > 0 : mpz_sizeinbase(magnitude.get_mpz_t(), 2) < bits;
}

/// A two's complement little-endian number.
inline mpz_class from_signed_bytes(std::string_view bytes) {
  mpz_class number;
  mpz_import(number.get_mpz_t(), bytes.size(), -1, 1, 0, 0, bytes.data());
  if (static_cast<unsigned char>(bytes.back()) >= 0x80) number -= mpz_class(1) << 8 * bytes.size();
  return number;
}

/// number / 2^fraction, as printf's %g gives it.
std::string format_fixed(const mpz_class& number, size_t fraction, int digits);

/// The range of a signed number of `bits` bits, with `fraction` of them after the point, in words.
std::string describe_range(size_t bits, size_t fraction);

}  // namespace marbled
