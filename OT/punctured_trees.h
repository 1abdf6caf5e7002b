// SoftSpokenOT's all-but-one transfers (Roy, Crypto 2022, section 6): the owner knows every leaf of 32 GGM trees,
// and the holder of a secret delta learns all but one leaf of each. Bit j * 32 + t of delta is bit j of the leaf
// that it misses in tree t. The consistency check binds a cheating owner to one set of leaves; an owner that passes
// it with a bad tree has guessed those bits of delta.
#pragma once

#include <vector>

#include "OT/base_ot.h"

namespace marbled {

struct TreeMessage {
  struct Tree {
    std::array<std::array<Block, 2>, tree_depth> masked_sums;  // of each level's left and right nodes
    Digest proof_sum, proof_hash;
  };
  std::array<Tree, tree_count> trees;
};

/// Leaf x of tree t stands at x * tree_count + t, as Kernels::fold_leaves takes them.
using Leaves = std::vector<AesKey>;

Leaves grow_trees(const Digest& context, const KeyPairs& base, Prg& random, TreeMessage& message);

/// `base` was chosen by the complement of `delta`. Leaf x of the result is the owner's leaf x ^ (the missing one),
/// so leaf 0 is meaningless and no address depends on delta. Throws CheckFailed on an inconsistent tree.
Leaves puncture_trees(const Digest& context, const ChosenKeys& base, Block delta, const TreeMessage& message);

}  // namespace marbled
