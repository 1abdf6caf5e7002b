#include "Core/random.h"

#include <openssl/rand.h>

#include <algorithm>
#include <cstring>

#include "Core/hash.h"
#include "Core/openssl.h"

namespace marbled {

Prg::Prg(Block seed) { kernels().expand_key(seed, key_); }

Prg Prg::from_system() {
  Block seed;
  require_openssl(RAND_priv_bytes(reinterpret_cast<unsigned char*>(&seed), sizeof seed) == 1, "get randomness");
  return Prg(seed);
}

Prg::~Prg() {
  wipe(writable_bytes_of(key_));
  wipe(writable_bytes_of(buffer_));
}

void Prg::fill(MutableBytes out) {
  while (!out.empty()) {
    if (unread_.empty()) {
      kernels().counter_mode(key_, {counter_, 0}, buffer_.data(), buffer_.size());
      counter_ += buffer_.size();
      unread_ = bytes_of(buffer_);
    }
    const size_t piece = std::min(out.size(), unread_.size());
    std::memcpy(out.data(), unread_.data(), piece);
    out = out.subspan(piece);
    unread_ = unread_.subspan(piece);
  }
}

Word Prg::below(Word bound) {
  const Word mask = std::bit_ceil(bound) - 1;
  while (true)
    if (const Word candidate = next<Word>() & mask; candidate < bound) return candidate;
}

}  // namespace marbled
