#include "Protocols/one_hot.h"

#include "Protocols/products.h"

namespace marbled {
namespace {

/// The rows, and the sum of each row times its number: which is the sum, over j from 1, of all rows from j on.
Batch with_numbers(const Shares& shares, Planes rows, size_t lanes) {
  const Field& field = shares.field(Domain::prime);
  Planes numbers = shares.vector(Domain::prime, lanes);
  numbers.zero();
  for (size_t plane = 0; plane < shares.planes(); ++plane) {
    Planes suffix = field.vector(lanes);
    suffix.zero();
    for (size_t row = rows.length() / lanes - 1; row > 0; --row) {
      field.add(suffix.at(), suffix.at(), rows.at(plane, row * lanes), lanes);
      field.add(numbers.at(plane), numbers.at(plane), suffix.at(), lanes);
    }
  }
  return batch_of(std::move(rows), std::move(numbers));
}

}  // namespace

template <class Level>
Batch demultiplexed_one_hots(const Sharing<Level>& sharing, Preprocessor<Level>& maker, size_t bits, size_t lanes) {
  const size_t total = lanes << bits;
  Stock triples([&](size_t wanted) { return maker.triples(Domain::prime, std::min(wanted, largest_batch)); },
                total - 2 * lanes);
  Stock random_bits([&](size_t wanted) { return maker.bits(Domain::prime, std::min(wanted, largest_batch)); },
                    bits * lanes);
  Planes rows = sharing.vector(Domain::prime, total), ones = sharing.vector(Domain::prime, lanes);
  ones.zero();
  sharing.add_public(Domain::prime, ones, repeated(sharing.field(Domain::prime).one()));
  rows.copy(0, ones, 0, lanes);
  // Each bit moves the rows so far up by their number, or leaves them.
  for (size_t done = lanes; done < total; done *= 2) {
    const Planes bit = std::move(random_bits.take(lanes).front());
    for (size_t first = 0; first < done; first += largest_batch) {
      const size_t count = std::min(largest_batch, done - first);
      Planes staying = rows.part(first, count), moved = sharing.vector(Domain::prime, count);
      moved.tile(0, bit, first, count);
      if (done > lanes) moved = checked_products(sharing, Tag::one_hot, staying, moved, triples.take(count));
      sharing.subtract(Domain::prime, staying, moved);
      rows.copy(first, staying, 0, count);
      rows.copy(done + first, moved, 0, count);
    }
  }
  return with_numbers(sharing, std::move(rows), lanes);
}

Batch point_function_one_hots(const Sharing<Passive>& sharing, FunctionGenerator& generator, size_t bits,
                              size_t lanes) {
  const Field& field = sharing.field(Domain::prime);
  const FunctionFamily family(bits, false, make_field_group(field));
  const size_t length = size_t{1} << bits;
  std::vector<FunctionShare> shares(lanes);
  for (FunctionShare& share : shares) {
    share.point = sharing.session().random().below(length);
    if (sharing.session().self() == 0) std::copy_n(field.one(), field.width(), share.value.begin());
  }
  const std::vector<FunctionKey> keys = generator.generate(family, shares);
  Planes by_lane = field.vector(lanes * length);
  for (size_t lane = 0; lane < lanes; ++lane) evaluate_everywhere(family, keys[lane], by_lane.at(0, lane * length));
  return with_numbers(sharing, lanes == 1 ? std::move(by_lane) : transposed(by_lane, lanes, length), lanes);
}

template Batch demultiplexed_one_hots(const Sharing<Active>&, Preprocessor<Active>&, size_t, size_t);
template Batch demultiplexed_one_hots(const Sharing<Passive>&, Preprocessor<Passive>&, size_t, size_t);
template Batch demultiplexed_one_hots(const Sharing<Cleartext>&, Preprocessor<Cleartext>&, size_t, size_t);

}  // namespace marbled
