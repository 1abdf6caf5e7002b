#include "Protocols/sacrifice.h"

namespace marbled {
namespace {

Planes random_combination(const Field& field, Prg& coin, std::span<const Planes> columns, const Planes& spare) {
  Planes sum = spare.part(0, 1);
  for (const Planes& column : columns) {
    const Planes weights = field.random_vector(coin, column.length());
    for (size_t plane = 0; plane < Active::planes; ++plane)
      field.dot_add(sum.at(plane), weights.at(), column.at(plane), column.length());
  }
  return sum;
}

}  // namespace

void check_authentication(const Sharing<Active>& sharing, Domain domain, std::span<const Planes> columns,
                          const Planes& spare) {
  Prg coin(sharing.session().toss_coin());
  UncheckedOpenings unchecked;
  sharing.open(Tag::sacrifice, domain, random_combination(sharing.field(domain), coin, columns, spare), unchecked);
  sharing.check(unchecked);
}

Batch sacrifice(const Sharing<Active>& sharing, Domain domain, Batch candidates, const Planes& spare) {
  const Field& field = sharing.field(domain);
  const Planes &a = candidates[0], &b = candidates[1], &c = candidates[2];
  const Planes &other_a = candidates[3], &other_c = candidates[4];
  const size_t count = a.length();
  Prg coin(sharing.session().toss_coin());
  const Planes r = field.random_vector(coin, count);

  // rho = r * a - a', opened together with the combination that checks the authentication.
  Planes rho = a.part(0, count);
  sharing.scale(domain, rho, r.at());
  sharing.subtract(domain, rho, other_a);
  Planes shares = sharing.vector(domain, count + 1);
  shares.copy(0, rho, 0, count);
  shares.copy(count, random_combination(field, coin, candidates, spare), 0, 1);
  UncheckedOpenings unchecked;
  const Planes opened = sharing.open(Tag::sacrifice, domain, shares, unchecked);

  // r * c - c' - rho * b must be zero, which the MAC check shows without opening it.
  Planes sigma = c.part(0, count), expected = other_c.part(0, count), zeros = field.vector(count);
  sharing.scale(domain, sigma, r.at());
  sharing.add_scaled(domain, expected, b, opened.at());
  sharing.subtract(domain, sigma, expected);
  zeros.zero();
  unchecked.add(domain, zeros, sigma);
  sharing.check(unchecked);
  candidates.resize(3);
  return candidates;
}

Planes check_binary_bits(const Sharing<Active>& sharing, const Planes& candidates, size_t repetitions) {
  const Field& field = sharing.field(Domain::binary);
  const size_t count = candidates.length() - repetitions;
  Prg coin(sharing.session().toss_coin());
  Planes sums = candidates.part(count, repetitions);
  for (size_t i = 0; i < repetitions; ++i) {
    const Planes subset = random_bits(field, coin, count);
    for (size_t plane = 0; plane < Active::planes; ++plane)
      field.dot_add(sums.at(plane, i), subset.at(), candidates.at(plane), count);
  }
  UncheckedOpenings unchecked;
  const Planes opened = sharing.open(Tag::bit_sums, Domain::binary, sums, unchecked);
  sharing.check(unchecked);
  for (size_t i = 0; i < repetitions; ++i)
    if (opened.at(0, i)[0] > 1 || opened.at(0, i)[1] != 0) throw CheckFailed("a contributed bit is neither 0 nor 1");
  return candidates.part(0, count);
}

}  // namespace marbled
