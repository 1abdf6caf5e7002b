#include "Protocols/mascot.h"

#include <mutex>

#include "Protocols/anchors.h"
#include "Protocols/sacrifice.h"
#include "Protocols/tinyot.h"

namespace marbled {

size_t mascot_tau(size_t field_bits, size_t security) { return 2 + ceil_div(2 * security, field_bits); }

size_t raw_products_saved(const Field& field, size_t security, MatrixShape shape) {
  constexpr size_t least_saving = 1024;  // which pays for a matrix triple's own rounds
  const size_t singly = shape.products() * mascot_tau(field.bits(), security);
  const size_t at_once = matrix_candidate(field, security, tall(shape)).products();
  return singly >= at_once + least_saving ? singly - at_once : 0;
}

size_t mascot_security_limit(size_t field_bits) { return field_bits - 2 * std::bit_width(field_bits - 1); }

// The MACs of a random sharing of zero sum to zero only if every share met the same key. The shares are never
// opened, so a cheater cannot make up the difference, which depends on what two honest parties sent each other.
void check_key_shares(const Sharing<Active>& sharing, Worker<Active>& worker, Authenticator& authenticator,
                      Domain domain) {
  const Field& field = sharing.field(domain);
  Network& network = sharing.session().network();
  std::vector<Element> given(network.parties());
  for (const size_t peer : network.peers()) field.sample(sharing.session().random(), given[peer].data(), 1);
  const std::vector<Element> received = network.swap(Tag::zero_shares, given);
  Planes share = field.vector(1), zero = field.vector(1), authenticated = sharing.vector(domain, 1);
  share.zero();
  zero.zero();
  for (const size_t peer : network.peers()) {
    require_elements(field.contains(received[peer].data(), 1), peer);
    field.add(share.at(), share.at(), received[peer].data(), 1);
    field.subtract(share.at(), share.at(), given[peer].data(), 1);
  }
  std::copy_n(authenticator.cope_macs(worker, share, std::nullopt).at(), field.width(), authenticated.at(1));
  UncheckedOpenings unchecked;
  unchecked.add(domain, zero, authenticated);
  sharing.check(unchecked);
}

Mascot::Mascot(const Sharing<Active>& sharing, Workers<Active>& workers, size_t security,
               const ByDomain<Counts>& expected)
    : Preprocessor(sharing), workers_(workers), security_(security), expected_(expected) {}

void Mascot::require_security(Domain domain) const {
  const size_t bits = sharing().field(domain).bits();
  if (security_ > (bits < min_prime_bits ? bits : mascot_security_limit(bits)))
    throw BadInput((domain == Domain::binary ? "GF(2^" + std::to_string(bits) + ")"
                                             : "a prime of " + std::to_string(bits) + " bits") +
                   " gives MASCOT at most " + std::to_string(mascot_security_limit(bits)) +
                   " bits of statistical security, not " + std::to_string(security_) +
                   (bits < min_prime_bits ? "; use the default binary field" : ""));
}

Authenticator& Mascot::authenticator(Domain domain) {
  std::unique_ptr<Authenticator>& made = authenticators_[domain];
  if (!made) {
    require_security(domain);
    const Counts& counts = expected_[domain];
    const size_t values = candidate_columns * counts.products(domain) + counts.values() +
                          leaky_bucket_size(largest_batch, security_) * counts[Material::bit_products];
    sharing().session().exposing([&] {
      made = std::make_unique<Authenticator>(workers_, sharing().field(domain), sharing().key(domain), values);
    });
    if (sharing().session().parties() > 2) check_key_shares(sharing(), workers_.first(), *made, domain);
    tie_to_anchor(sharing(), domain, [&] { return unchecked_random(domain, 1); });
  }
  return *made;
}

Planes Mascot::authenticate(Domain domain, const Planes& shares, const Planes& values, std::optional<size_t> owner) {
  Planes result = sharing().vector(domain, shares.length());
  result.copy_plane(0, 0, shares);
  result.copy_plane(1, 0, authenticator(domain).macs(values, owner));
  return result;
}

Planes Mascot::unchecked_random(Domain domain, size_t count) {
  const Planes shares = uniform(domain, count);
  return authenticate(domain, shares, shares, std::nullopt);
}

/// This party's shares of the candidate columns, one after another.
Planes Mascot::multiply_and_combine(Worker<Active>& worker, const Field& field, size_t count) const {
  const size_t tau = mascot_tau(field.bits(), security_);
  Prg& random = worker.session().random();
  const Planes raw_a = field.random_vector(random, tau * count), b = field.random_vector(random, count);
  Planes raw_b = field.vector(tau * count);
  raw_b.tile(0, b, 0, tau * count);
  const Planes raw_c = worker.multiply(field, raw_a, raw_b);

  Prg coin(worker.session().toss_coin());
  Planes columns = field.vector(candidate_columns * count);
  columns.zero();
  columns.copy(shared_factor_column * count, b, 0, count);
  for (const auto [a_column, c_column] : factor_and_product_columns) {
    for (size_t term = 0; term < tau; ++term) {
      const Planes r = field.random_vector(coin, count);
      field.multiply_add(columns.at(0, a_column * count), r.at(), raw_a.at(0, term * count), count);
      field.multiply_add(columns.at(0, c_column * count), r.at(), raw_c.at(0, term * count), count);
    }
  }
  return columns;
}

Batch Mascot::candidates(Domain domain, size_t count) {
  const Field& field = sharing().field(domain);
  Batch batch;
  while (batch.size() < candidate_columns) batch.push_back(field.vector(count));
  workers_.spread(field, count, mascot_tau(field.bits(), security_), [&](auto& worker, size_t first, size_t piece) {
    const Planes columns = multiply_and_combine(worker, field, piece);
    for (size_t column = 0; column < candidate_columns; ++column)
      batch[column].copy(first, columns, column * piece, piece);
  });
  return batch;
}

Batch Mascot::triples(Domain domain, size_t count) {
  constexpr size_t crew_unit = 256;
  authenticator(domain);  // first, so that an unsuitable field is refused at once
  Batch columns;
  if (const size_t expected = expected_[domain].products(domain); crew_ != nullptr)
    columns = crew_->take(domain == Domain::prime ? Candidates::triples : Candidates::binary_triples,
                          std::max(count, expected - std::min(expected, made_[domain])), crew_unit,
                          largest_batch / crew_unit);
  if (columns.empty()) columns = candidates(domain, count);
  count = columns.front().length();
  made_[domain] += count;
  // The spare value goes last, to share the messages of the others.
  Planes values = uniform(domain, candidate_columns * count + 1);
  for (size_t column = 0; column < candidate_columns; ++column)
    values.copy(column * count, columns.at(column), 0, count);
  const Planes shares = authenticate(domain, values, values, std::nullopt);
  for (size_t column = 0; column < candidate_columns; ++column) columns[column] = shares.part(column * count, count);
  return sacrifice(sharing(), domain, std::move(columns), shares.part(candidate_columns * count, 1));
}

bool Mascot::has_matrix_triple(Domain domain, MatrixShape shape) const {
  return domain == Domain::prime && raw_products_saved(sharing().field(domain), security_, shape) != 0;
}

// Each cell of A picks transfers once, with no tau: the surplus rows make up for what a cheater learns of A.
Batch Mascot::matrix_triple(MatrixShape shape) {
  if (shape.rows < shape.columns) return transposed_triple(matrix_triple(tall(shape)), shape);
  constexpr Domain domain = Domain::prime;
  const Field& field = sharing().field(domain);
  authenticator(domain);
  const MatrixShape made = matrix_candidate(field, security_, shape);
  Batch matrices = batch_of(uniform(domain, made.left_cells()), uniform(domain, made.right_cells()),
                            field.vector(made.result_cells()));
  matrices[2].zero();
  std::mutex adding;
  workers_.spread(field, made.left_cells(), made.columns, [&](auto& worker, size_t first, size_t piece) {
    Planes rows = field.vector(piece * made.columns);
    rows.tile(0, matrices[1], first * made.columns, rows.length());
    const Planes products = worker.multiply(field, matrices[0].part(first, piece), rows);
    const std::scoped_lock lock(adding);
    for (size_t i = 0; i < piece; ++i) {
      Word* row = matrices[2].at(0, (first + i) / made.inner * made.columns);
      field.add(row, row, products.at(0, i * made.columns), made.columns);
    }
  });
  for (Planes& matrix : matrices) matrix = authenticate(domain, matrix, matrix, std::nullopt);
  check_authentication(sharing(), domain, matrices, unchecked_random(domain, 1));
  return checked_matrix_triple(sharing(), matrices, made, shape);
}

Batch Mascot::randoms(Domain domain, size_t count) {
  Batch batch = batch_of(unchecked_random(domain, count));
  check_authentication(sharing(), domain, batch, unchecked_random(domain, 1));
  return batch;
}

Batch Mascot::masks(Domain domain, size_t owner, size_t count) {
  const Batch dealt = deal_masks(sharing().session(), sharing().field(domain), owner, count + 1);
  const Planes shares = authenticate(domain, dealt[0], dealt[1], owner);
  Batch batch = batch_of(shares.part(0, count), dealt[1].part(0, count));
  check_authentication(sharing(), domain, std::span(batch).first(1), shares.part(count, 1));
  return batch;
}

// The check's spare comes from the authenticator, so it also shows that both use one key. The surplus bits keep a
// cheater from guessing the combination of the honest parties' bits.
Batch Mascot::binary_bits(size_t count) {
  const Planes spare = unchecked_random(Domain::binary, 1);
  Planes bits;
  sharing().session().exposing([&] {
    if (!field_bits_) field_bits_.emplace(sharing());
    bits = field_bits_->unchecked(count + sharing().field(Domain::binary).bits() + security_);
  });
  check_authentication(sharing(), Domain::binary, {&bits, 1}, spare);
  return batch_of(bits.part(0, count));
}

Batch Mascot::bit_products(size_t count) {
  const size_t size = leaky_bucket_size(count, security_);
  const Planes factors = unchecked_random(Domain::binary, size * count + 1);
  const Batch leaky = multiply_by_random_bits(sharing(), workers_.first(), factors.part(0, size * count));
  check_authentication(sharing(), Domain::binary, leaky, factors.part(size * count, 1));
  return combine_bit_products(sharing(), leaky, size);
}

}  // namespace marbled
