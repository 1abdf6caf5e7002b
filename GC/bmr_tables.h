// The garbled gates of BMR with free XOR (Hazay, Scholl and Soria-Vazquez, Asiacrypt 2017; thesis 3.6.2), against any
// number of corrupt parties. A wire has a shared mask, and a pair of keys at each party that differ by that party's
// delta of the bits' MACs. Every party evaluates, and knows a wrong row or label by a key that is not its own.
// Which rows are read depends only on masked values, so whether a run aborts says nothing of the secrets.
#pragma once

#include "Protocols/bit_supply.h"

namespace marbled {

class BmrTables {
 public:
  explicit BmrTables(BitSupply& supply);

  /// Forgets all gates, and takes a new key for the hash.
  void clear();
  size_t gates() const { return out_keys_.size(); }
  size_t bytes_per_gate() const { return (rows * parties_ + 1) * sizeof(Block); }

  /// Each wire is a share of its mask, and then this party's key for a masked 0.
  void add_gate(const Word* left, const Word* right, const Word* out);
  /// Garbles the gates that wait for it.
  void garble();

  /// Evaluates the next `count` gates. A wire is one label of each party, and the lowest bit of this party's is the
  /// masked value. Labels lie by party and then by gate, and the results replace `left`.
  void evaluate(Block* left, const Block* right, size_t count);

 private:
  static constexpr size_t rows = 4;

  /// Of the pads that `sender` adds to the key of `holder`, from one side of a gate if the other side's bit is `other`.
  Word tweak(size_t sender, size_t holder, size_t side, size_t other) const {
    return ((sender * parties_ + holder) * 2 + side) * 2 + other;
  }
  Planes mask_products();
  void add_pads(std::vector<Block>& shares) const;

  BitSupply& supply_;
  const BitSharing& sharing_;
  size_t parties_, self_;
  AesKey key_{};
  Word keys_made_ = 0;
  std::array<std::vector<Word>, 3> masks_;  // of the waiting gates' wires
  std::array<std::vector<Block>, 2> input_keys_;
  std::vector<Block> out_keys_, tables_;  // by gate, row and holder
  size_t evaluated_ = 0;
};

}  // namespace marbled
