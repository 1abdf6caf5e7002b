#include "Protocols/gear.h"

#include <cstring>
#include <mutex>

#include "Protocols/anchors.h"

namespace marbled {
namespace {

/// Each holds ciphertexts of its own, so this bounds a party's memory.
constexpr size_t most_workers = 3;

Planes to_keep(const Rows& rows) {
  Planes planes(rows.count(), rows.length(), 1);
  for (size_t row = 0; row < rows.count(); ++row) std::memcpy(planes.at(row), rows[row], planes.bytes().size());
  return planes;
}

Rows from_kept(const Planes& planes) {
  Rows rows(planes.planes(), planes.width());
  for (size_t row = 0; row < rows.count(); ++row) std::memcpy(rows[row], planes.at(row), planes.bytes().size());
  return rows;
}

/// Keys of other parameters have another name, so a release that changes those makes new ones.
std::string name_of_keys(const BgvParameters& parameters) {
  const Digest hash =
      Hasher("BGV keys")
          .add(parameters.degree, parameters.sent_level, parameters.product_level, parameters.fresh_level)
          .add_bytes(std::as_bytes(std::span(parameters.primes)))
          .digest();
  return (parameters.use == BgvUse::pairwise ? "LowGear keys " : "HighGear keys ") + std::to_string(hash[0].low);
}

}  // namespace

Planes authenticate_with(const Sharing<Active>& sharing, Session& session, const Planes& values, Planes random) {
  const Field& field = sharing.field(Domain::prime);
  Planes difference = field.vector(values.length());
  field.subtract(difference.at(), values.at(), random.at(), values.length());
  sharing.add_public(Domain::prime, random, sum_of_shares(session, Tag::reshare, field, difference).at());
  session.compare_broadcasts();
  return random;
}

Gear::Gear(Context context, size_t claims_per_triple, const TileCosts& costs)
    : Preprocessor(context.sharing),
      context_(std::move(context)),
      claims_per_triple_(claims_per_triple),
      costs_(costs),
      triples_([this](size_t wanted) { return make_triples(wanted); }, context_.expected.products()),
      randoms_([this](size_t wanted) { return make_randoms(wanted); }, context_.expected.values()) {}

void Gear::prepare() {
  if (bgv_) return;
  bgv_ = std::make_unique<Bgv>(field(), context_.parameters);
  KeyStore* store = sharing().session().key_store();
  const std::string name = name_of_keys(context_.parameters);
  if (const Batch kept = store == nullptr ? Batch() : store->kept(name); !kept.empty()) {
    size_t part = 0;
    for (Rows* rows : key_parts()) *rows = from_kept(kept.at(part++));
    return;
  }
  Prg coin(sharing().session().toss_coin());
  Planes mac_key = field().vector(bgv_->degree());
  mac_key.zero();
  std::copy_n(sharing().key(Domain::prime), field().width(), mac_key.at());
  make_keys(bgv_->ring().uniform(coin, bgv_->key_level()), mac_key);
  wipe(mac_key.writable_bytes());
  if (store == nullptr) return;
  Batch parts;
  for (const Rows* rows : key_parts()) parts.push_back(to_keep(*rows));
  store->keep(name, parts);
}

Batch Gear::candidates(Session& session, Candidates kind, size_t polynomials) const {
  return kind == Candidates::triples ? candidate_triples(session, polynomials)
                                     : batch_of(candidate_randoms(session, polynomials));
}

Batch Gear::candidates(Candidates kind, size_t rows) {
  prepare();
  return candidates(context_.workers.first().session(), kind, rows / bgv().degree());
}

Batch Gear::gather(Candidates kind, size_t wanted, size_t made, size_t most) {
  if (crew_ != nullptr)
    if (Batch batch = crew_->take(kind, wanted, context_.parameters.degree, most); !batch.empty()) return batch;
  prepare();
  const size_t degree = bgv().degree(), workers = std::min(context_.workers.size(), most_workers);
  // Several workers take half as much each, to save memory. The compiler's count is only a bound, so a short job's
  // first batch is the smallest.
  const size_t full = workers == 1 ? most : workers * ceil_div(most, 2);
  const size_t polynomials = batch_polynomials(ceil_div(wanted, degree), made == 0, full);
  std::vector<Batch> parts(std::min(workers, polynomials));
  context_.workers.each(parts.size(), [&](Worker<Active>& worker) {
    parts[worker.number()] = candidates(worker.session(), kind, (polynomials + worker.number()) / parts.size());
  });
  if (parts.size() == 1) return std::move(parts.front());
  Batch batch;
  for (size_t column = 0; column < parts.front().size(); ++column) {
    Planes& joined = batch.emplace_back(sharing().vector(Domain::prime, polynomials * degree));
    size_t done = 0;
    for (Batch& part : parts) {
      const Planes piece = std::move(part[column]);
      joined.copy(done, piece, 0, piece.length());
      done += piece.length();
    }
  }
  return batch;
}

Batch Gear::make_triples(size_t wanted) {
  const Planes spare = std::move(randoms_.take(1).front());
  const BgvParameters& parameters = context_.parameters;
  const size_t most = (parameters.encryption_proof.most_claims - parameters.surplus) / claims_per_triple_;
  Batch columns = gather(Candidates::triples, wanted, triples_.made(), most);
  return combine_columns(sharing(), Domain::prime, sacrifice(sharing(), Domain::prime, std::move(columns), spare));
}

// Each batch is tied to the stored key, since each worker of a crew has its own encryption of it. Triples are tied
// through their spare.
Batch Gear::make_randoms(size_t wanted) {
  const size_t spares = sharing().session().key_store() == nullptr ? 1 : 2;
  const Planes values = std::move(gather(Candidates::randoms, wanted + spares, randoms_.made(),
                                         context_.parameters.encryption_proof.most_claims)[0]);
  const size_t count = values.length() - spares;
  Batch batch = batch_of(values.part(0, count));
  tie_to_anchor(sharing(), Domain::prime, [&] { return values.part(count + 1, 1); });
  check_authentication(sharing(), Domain::prime, batch, values.part(count, 1));
  return batch;
}

Batch Gear::triples(Domain domain, size_t count) {
  return domain == Domain::binary ? context_.binary.triples(domain, count) : triples_.take(count);
}

Batch Gear::randoms(Domain domain, size_t count) {
  return domain == Domain::binary ? context_.binary.randoms(domain, count) : randoms_.take(count);
}

Batch Gear::masks(Domain domain, size_t owner, size_t count) {
  if (domain == Domain::binary) return context_.binary.masks(domain, owner, count);
  return open_to_owner(sharing(), domain, owner, randoms_.take(count + 1).front());
}

MatrixShape Gear::candidate_shape(MatrixShape shape) const {
  return matrix_candidate(field(), context_.security, widened(shape));
}

Tiling Gear::tiling_for(MatrixShape shape) const {
  const BgvParameters& parameters = context_.parameters;
  return {candidate_shape(shape), parameters.degree, parameters.encryption_proof.most_claims, costs_};
}

bool Gear::has_matrix_triple(Domain domain, MatrixShape shape) const {
  const auto polynomials = [&](size_t cells) {
    return static_cast<double>(cells) / static_cast<double>(context_.parameters.degree);
  };
  const double by_triples = polynomials(shape.products()) * costs_.triples;
  if (domain == Domain::binary || by_triples < costs_.left) return false;
  const MatrixShape made = candidate_shape(shape);
  const size_t cells = made.left_cells() + made.right_cells() + made.result_cells();
  return tiling_for(shape).cost() + polynomials(cells) * costs_.values < by_triples;
}

Batch Gear::matrix_triple(MatrixShape shape) {
  triples_.expect_fewer(shape.products());
  Batch wide = wide_matrix_triple(widened(shape));
  return shape.rows <= shape.columns ? std::move(wide) : transposed_triple(wide, shape);
}

Batch Gear::wide_matrix_triple(MatrixShape shape) {
  prepare();
  const MatrixShape made = candidate_shape(shape);
  Batch values = batch_of(uniform(Domain::prime, made.left_cells()), uniform(Domain::prime, made.right_cells()),
                          field().vector(made.result_cells()));
  values[2].zero();
  if (multiplies_own_part_locally()) add_matrix_product(field(), values[2], values[0], values[1], made);

  const Tiling tiling = tiling_for(shape);
  const std::vector<Tiling::Strip> strips = tiling.strips();
  const size_t busy = std::min({context_.workers.size(), most_workers, strips.size()});
  std::mutex adding;
  context_.workers.each(busy, [&](Worker<Active>& worker) {
    Planes part = field().vector(made.result_cells());
    part.zero();
    for (size_t i = worker.number(); i < strips.size(); i += busy)
      add_strip(worker.session(), tiling, strips[i], values[0], values[1], part);
    const std::scoped_lock lock(adding);
    field().add(values[2].at(), values[2].at(), part.at(), part.length());
  });
  for (Planes& matrix : values)
    matrix =
        authenticate_with(sharing(), sharing().session(), matrix, std::move(randoms_.take(matrix.length()).front()));
  return checked_matrix_triple(sharing(), values, made, shape);
}

}  // namespace marbled
