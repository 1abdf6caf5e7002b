#include "Protocols/sharing.h"

namespace marbled {

void require_elements(bool valid, size_t peer) {
  if (!valid) throw CheckFailed(party_name(peer) + " sent a number that is not in the field");
}

void Shares::add_public(Domain domain, Planes& shares, Run values) const {
  if (is_first_) field(domain).add(shares.at(), shares.at(), values, shares.length());
  if (checker_ == nullptr) return;
  const Run key = repeated(checker_->key(domain));
  if (values.step != 0) return field(domain).multiply_add(shares.at(1), values, key, shares.length());
  Element product;
  field(domain).multiply(product.data(), values, key, 1);
  field(domain).add(shares.at(1), shares.at(1), repeated(product.data()), shares.length());
}

void Shares::scale(Domain domain, Planes& shares, Run values) const {
  for (size_t plane = 0; plane < planes(); ++plane)
    field(domain).multiply(shares.at(plane), shares.at(plane), values, shares.length());
}

void Shares::subtract(Domain domain, Planes& shares, const Planes& other) const {
  field(domain).subtract(shares.at(), shares.at(), other.at(), planes() * shares.length());
}

void Shares::add_scaled(Domain domain, Planes& shares, const Planes& other, Run values) const {
  for (size_t plane = 0; plane < planes(); ++plane)
    field(domain).multiply_add(shares.at(plane), other.at(plane), values, shares.length());
}

template <class Level>
Planes Sharing<Level>::open(Tag tag, Domain domain, const Planes& shares, UncheckedOpenings& unchecked) const {
  const Field& arithmetic = field(domain);
  std::vector<Planes> received(session_.parties());
  for (const size_t peer : session_.network().peers()) received[peer] = arithmetic.vector(shares.length());
  session_.broadcast(tag, shares.bytes(), [&](size_t peer) { return received[peer].writable_bytes(); });
  Planes values = arithmetic.vector(shares.length());
  values.copy(0, shares, 0, shares.length());
  for (const size_t peer : session_.network().peers()) {
    require_elements(arithmetic.contains(received[peer].at(), shares.length()), peer);
    arithmetic.add(values.at(), values.at(), received[peer].at(), shares.length());
  }
  note_opened(domain, values, shares, unchecked);
  return values;
}

template class Sharing<Active>;
template class Sharing<Passive>;
template class Sharing<Cleartext>;

}  // namespace marbled
