#include "OT/punctured_trees.h"

#include "Core/errors.h"

namespace marbled {
namespace {

// Level j of a tree decides bit j of a leaf's number: node x has the children x and x + 2^j.
using Nodes = std::array<Block, tree_leaves>;
using Proofs = std::array<Digest, tree_leaves>;

Digest expand(std::string_view label, const Digest& context, size_t tree, Block node) {
  return Hasher(label).add(context, tree, node).digest();
}

Digest operator^(const Digest& a, const Digest& b) { return {a[0] ^ b[0], a[1] ^ b[1]}; }

/// Turns each leaf into a key and a proof, by independent hashes.
Proofs finish_leaves(const Digest& context, size_t tree, const Nodes& nodes, Leaves& leaves) {
  Proofs proofs;
  for (size_t x = 0; x < tree_leaves; ++x) {
    proofs[x] = expand("tree proof", context, tree, nodes[x]);
    kernels().expand_key(expand("tree leaf", context, tree, nodes[x])[0], leaves[x * tree_count + tree]);
  }
  return proofs;
}

Digest hash_proofs(const Digest& context, size_t tree, const Proofs& proofs) {
  return Hasher("tree proofs").add(context, tree, proofs).digest();
}

}  // namespace

Leaves grow_trees(const Digest& context, const KeyPairs& base, Prg& random, TreeMessage& message) {
  Leaves leaves(tree_leaves * tree_count);
  for (size_t tree = 0; tree < tree_count; ++tree) {
    TreeMessage::Tree& out = message.trees[tree];
    Nodes nodes{random.next<Block>()};
    for (size_t level = 0, width = 1; level < tree_depth; ++level, width *= 2) {
      out.masked_sums[level] = base[level * tree_count + tree];
      for (size_t x = 0; x < width; ++x) {
        const Digest children = expand("tree node", context, tree, nodes[x]);
        nodes[x] = children[0];
        nodes[x + width] = children[1];
        out.masked_sums[level] = out.masked_sums[level] ^ children;
      }
    }
    const Proofs proofs = finish_leaves(context, tree, nodes, leaves);
    out.proof_sum = {};
    for (const Digest& proof : proofs) out.proof_sum = out.proof_sum ^ proof;
    out.proof_hash = hash_proofs(context, tree, proofs);
  }
  return leaves;
}

Leaves puncture_trees(const Digest& context, const ChosenKeys& base, Block delta, const TreeMessage& message) {
  Leaves leaves(tree_leaves * tree_count);
  bool consistent = true;
  for (size_t tree = 0; tree < tree_count; ++tree) {
    const TreeMessage::Tree& in = message.trees[tree];
    Nodes nodes{};
    for (size_t level = 0, width = 1; level < tree_depth; ++level, width *= 2) {
      const Word turn = delta.bit(level * tree_count + tree);
      auto [on_path, off_path] = in.masked_sums[level];
      swap_if(turn, on_path, off_path);
      nodes[width] = off_path ^ base[level * tree_count + tree];
      for (size_t x = 1; x < width; ++x) {
        Digest children = expand("tree node", context, tree, nodes[x]);
        swap_if(turn, children[0], children[1]);
        nodes[x] = children[0];
        nodes[x + width] = children[1];
        nodes[width] ^= children[1];
      }
    }
    Proofs proofs = finish_leaves(context, tree, nodes, leaves);
    proofs[0] = in.proof_sum;
    for (size_t x = 1; x < tree_leaves; ++x) proofs[0] = proofs[0] ^ proofs[x];
    for (size_t level = 0, width = 1; level < tree_depth; ++level, width *= 2)
      for (size_t x = 0; x < tree_leaves; ++x)
        if ((x & width) == 0) swap_if(delta.bit(level * tree_count + tree), proofs[x], proofs[x + width]);
    consistent &= hash_proofs(context, tree, proofs) == in.proof_hash;
  }
  // One verdict for all trees, so that its timing does not tell which guess was wrong.
  if (!consistent) throw CheckFailed("an OT seed tree is inconsistent");
  return leaves;
}

}  // namespace marbled
