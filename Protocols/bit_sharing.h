// Bits that are shared by XOR. A share is `width()` words, of which the first has the party's bit as its lowest, and
// shares add word by word. Bits in the clear take a word each.
// An authenticated share (Bendlin, Damgard, Orlandi and Zakarias, Eurocrypt 2011) has two blocks for each peer: the MAC
// of this party's bit, and the key for the peer's. A MAC is the key plus the bit times the key holder's delta, which is
// odd. An opening carries a hash of its MACs, so it needs no later check.
#pragma once

#include "Core/planes.h"
#include "Protocols/session.h"

namespace marbled {

inline void xor_words(Word* out, const Word* a, const Word* b, size_t count) {
  for (size_t i = 0; i < count; ++i) out[i] = a[i] ^ b[i];
}

inline Planes clear_bits(size_t count) { return {1, 1, count}; }
Planes random_clear_bits(Prg& random, size_t count);
/// Appends bits, 64 to a word.
void pack_bits(const Planes& vector, std::vector<Word>& words);
/// Adds them to `bits`. Throws CheckFailed if the last word has more.
void add_packed_bits(const Word* words, size_t sender, Planes& bits);

class BitSharing {
 public:
  /// Without MACs. `one` is this party's share of the constant 1.
  BitSharing(Session& session, std::vector<Word> one) : session_(session), one_(std::move(one)) {}
  explicit BitSharing(Session& session) : BitSharing(session, std::vector<Word>(1, session.self() == 0 ? 1 : 0)) {}
  /// With MACs under `delta`.
  BitSharing(Session& session, Block delta);
  BitSharing(const BitSharing&) = delete;
  BitSharing& operator=(const BitSharing&) = delete;
  ~BitSharing();

  Session& session() const { return session_; }
  size_t width() const { return one_.size(); }
  const Word* one() const { return one_.data(); }
  Block delta() const { return delta_; }
  Planes vector(size_t count) const { return {1, width(), count}; }

  /// Where a peer's MAC and key stand among the blocks of a share.
  size_t mac_place(size_t peer) const { return 2 * (peer - (peer > session_.self() ? 1 : 0)); }
  size_t key_place(size_t peer) const { return mac_place(peer) + 1; }
  static Block* blocks(Word* share) { return reinterpret_cast<Block*>(share); }
  static const Block* blocks(const Word* share) { return reinterpret_cast<const Block*>(share); }
  /// This party's share of the bit times `holder`'s delta.
  Block times_delta(const Word* share, size_t holder) const {
    if (holder != session_.self()) return blocks(share)[mac_place(holder)];
    Block sum = delta_ & mask_from(*share & 1);
    for (size_t place = 1; place < width() / 2; place += 2) sum ^= blocks(share)[place];
    return sum;
  }

  /// shares += other * bits
  void add_scaled(Word* shares, const Word* other, const Word* bits, size_t count) const;
  void add_public(Planes& shares, const Word* bits) const;
  /// Shares of `owner`'s bits alone.
  Planes part_of(const Planes& shares, size_t owner) const;

  // An opening is one message for all peers.
  size_t opening_words(size_t count) const;
  void write_opening(const Planes& shares, std::vector<Word>& message) const;
  /// The sender's bits. Throws CheckFailed if they are not those of its shares.
  Planes read_opening(const Planes& shares, size_t sender, const Word* message) const;

  /// Each party's bits, and their sum, in one round.
  std::vector<Planes> open_parts(Tag tag, const Planes& shares) const;
  Planes open(Tag tag, const Planes& shares) const;
  /// The values at `owner`, and zeros elsewhere.
  Planes open_to(size_t owner, const Planes& shares) const;

 private:
  template <class Mac>
  Digest hash_of_macs(size_t sender, size_t receiver, size_t count, Mac mac) const;

  Session& session_;
  std::vector<Word> one_;
  Block delta_{};
  bool has_macs_ = false;
};

/// This party's bits of `shares`.
Planes own_bits(const Planes& shares);

/// Beaver's method. `masked` holds x + a for every product, and then y + b, in the clear.
Planes and_products(const BitSharing& sharing, std::vector<Planes> triples, const Planes& masked);

}  // namespace marbled
