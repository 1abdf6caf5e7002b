// Bits that are shared both by XOR and in a field (Rotaru and Wood, Indocrypt 2019; thesis 8.4.1), against any number
// of corrupt parties. Each party puts its own share of a random bit into the field, and the field's bit is their XOR.
// The default check is by subsets. Departure: each party's part is checked alone, and its owner, who knows it, proves
// that it is a bit and gives the subsets' sums. That takes no triples and no buckets.
#pragma once

#include "Protocols/bit_supply.h"

namespace marbled {

/// Shared bits, and then each party's share of them as a secret in the field.
using BitParts = Batch;

/// Shares every party's `values`, in one round. They all have one length.
template <class Level>
Batch input_from_all(const Sharing<Level>& sharing, Supply& supply, Domain domain, const Planes& values);

/// Throws CheckFailed unless each part is the bit that it should be. The last `security` rows are used up.
/// `own` is what this party put in, a word each.
void check_by_subsets(const Sharing<Active>& sharing, BitSupply& bits, Domain domain, const BitParts& parts,
                      const Planes& own, size_t security);

/// Checked parts.
template <class Level>
BitParts make_parts(const Sharing<Level>& sharing, BitSupply& bits, Domain domain, size_t count, size_t security);
/// About how many input masks of each party that takes.
size_t masks_for_parts(Domain domain, size_t count, size_t security);

/// The field's share of the XOR of the parts, and the shared bits. It takes a triple for each party but one.
template <class Level>
Batch join_parts(const Sharing<Level>& sharing, Supply& supply, Domain domain, BitParts parts);

/// Of the thesis's Figure 8.4: `factor` times as many candidates as buckets of `size` need.
struct Buckets {
  size_t size, factor;
};
/// The cheapest that meet the corrected bound of Proposition 25.
Buckets dabit_buckets(size_t count, size_t security);

/// daBits in the prime field by Figure 8.4, from unchecked parts.
Batch check_by_buckets(const Sharing<Active>& sharing, BitSupply& bits, const BitParts& parts, Buckets buckets);
Batch bucketed_dabits(const Sharing<Active>& sharing, BitSupply& bits, size_t count, size_t security);

/// Words of 0 or 1 as elements, in time that does not depend on them.
Planes bits_in(const Field& field, const Planes& bits);

/// The XOR of secret bits in the field with public ones.
void flip_where(const Shares& shares, Domain domain, Planes& secrets, const Planes& flips);

/// One row of `lanes`: the sum of each row times two to its number.
Planes compose_rows(const Field& field, const Planes& rows, size_t lanes);

}  // namespace marbled
