// Pseudorandom bytes: AES-128 in counter mode. There is no default seed, and a stream cannot be copied.
#pragma once

#include <array>

#include "Core/kernels.h"

namespace marbled {

class Prg {
 public:
  explicit Prg(Block seed);
  static Prg from_system();

  Prg(const Prg&) = delete;
  Prg& operator=(const Prg&) = delete;
  Prg(Prg&&) = delete;
  Prg& operator=(Prg&&) = delete;
  ~Prg();

  void fill(MutableBytes out);

  template <class T>
  T next() {
    T value;
    fill(writable_bytes_of(value));
    return value;
  }

  /// Uniform in [0, bound), by rejection.
  Word below(Word bound);

 private:
  AesKey key_;
  Word counter_ = 0;
  std::array<Block, 64> buffer_;
  Bytes unread_;
};

}  // namespace marbled
