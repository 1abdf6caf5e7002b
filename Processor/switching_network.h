// Routes a permutation through a Benes network on any number of wires, which Compiler/shuffling.py applies.
// With L = ceil(log2 n), the layers have the levels 0 .. L-1 .. 0, and level d may swap wire i with wire i + 2^d
// for each i whose bit d is clear. Routing reads memory at addresses that depend on the permutation.
#pragma once

#include <vector>

#include "Core/random.h"

namespace marbled {

/// The switches, layer by layer and by rising i, that move wire i to wire targets[i].
std::vector<bool> route(const std::vector<size_t>& targets);

/// Uniform, by Fisher and Yates.
std::vector<size_t> random_permutation(size_t size, Prg& random);

}  // namespace marbled
