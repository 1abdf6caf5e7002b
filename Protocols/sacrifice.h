// The checks that turn candidates into preprocessing, whichever protocol made them. Each throws CheckFailed.
#pragma once

#include "Protocols/preprocessor.h"

namespace marbled {

/// Checks that the MACs of all `columns` are right (thesis Figure 3.5, steps 6 to 9). `spare` is one random share,
/// authenticated like them, that hides the opened combination and is used up.
void check_authentication(const Sharing<Active>& sharing, Domain domain, std::span<const Planes> columns,
                          const Planes& spare);

/// Takes the columns a, b, c, a', c', and returns a, b, c once their MACs are right and c = a * b
/// (thesis Figure 3.6, Sacrifice).
Batch sacrifice(const Sharing<Active>& sharing, Domain domain, Batch candidates, const Planes& spare);

/// Takes elements of GF(2^128) with checked MACs, and returns all but the last `repetitions` once they are bits.
/// Each repetition opens the sum of a random subset and one of the last: a non-bit shows with probability 1/2.
Planes check_binary_bits(const Sharing<Active>& sharing, const Planes& candidates, size_t repetitions);

}  // namespace marbled
