// MASCOT (Keller, Orsini and Scholl, CCS 2016; thesis 3.5): actively secure preprocessing from oblivious transfer,
// against any number of corrupt parties. Departures: a party's random share of a triple is authenticated as it is,
// not shared again, and one combination over all parties checks the MACs, in the same MAC check as the sacrifice.
// Additions: check_key_shares, and triples of matrices.
#pragma once

#include "Protocols/authenticator.h"
#include "Protocols/crew.h"
#include "Protocols/field_bits.h"

namespace marbled {

/// How many raw products one triple combines, so that what a cheater learns of them leaves the triple uniform.
size_t mascot_tau(size_t field_bits, size_t security);

/// How many fewer raw products a triple of matrices takes than its products' triples. Zero if it would not pay.
size_t raw_products_saved(const Field& field, size_t security, MatrixShape shape);

/// The most statistical security that MASCOT's MACs give in a field: its bits, less twice their logarithm.
size_t mascot_security_limit(size_t field_bits);

/// Throws CheckFailed unless each party gave `authenticator` the same key share with all its peers. A party that did
/// not could tell honest parties' masks apart in a later MAC check. Needed from three parties on.
void check_key_shares(const Sharing<Active>& sharing, Worker<Active>& worker, Authenticator& authenticator,
                      Domain domain);

class Mascot final : public Preprocessor<Active> {
 public:
  Mascot(const Sharing<Active>& sharing, Workers<Active>& workers, size_t security,
         const ByDomain<Counts>& expected = {});

  /// Throws BadInput if the field is too small for the security. The first use of a field does so too.
  /// A program that chose a short binary field gets what that gives, unless more is asked for than the field has bits.
  void require_security(Domain domain) const;

  Batch triples(Domain domain, size_t count) override;
  Batch randoms(Domain domain, size_t count) override;
  Batch masks(Domain domain, size_t owner, size_t count) override;
  Batch bit_products(size_t count) override;
  bool has_matrix_triple(Domain domain, MatrixShape shape) const override;
  Batch matrix_triple(MatrixShape shape) override;

  /// From now on `crew` makes the candidates.
  void employ(Crew& crew) { crew_ = &crew; }
  /// The columns of candidate triples, without MACs. No key but those of the transfers is involved.
  Batch candidates(Domain domain, size_t count);

  /// Gives `shares` MACs that are not yet checked. `values` are the owner's secrets, or without one the shares.
  Planes authenticate(Domain domain, const Planes& shares, const Planes& values, std::optional<size_t> owner);

 private:
  Batch binary_bits(size_t count) override;
  Authenticator& authenticator(Domain domain);
  Planes unchecked_random(Domain domain, size_t count);
  Planes multiply_and_combine(Worker<Active>& worker, const Field& field, size_t count) const;

  Workers<Active>& workers_;
  size_t security_;
  ByDomain<Counts> expected_;
  ByDomain<std::unique_ptr<Authenticator>> authenticators_;
  std::optional<FieldBits> field_bits_;
  Crew* crew_ = nullptr;
  ByDomain<size_t> made_{};
};

}  // namespace marbled
