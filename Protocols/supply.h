// Hands out preprocessing item by item, each once, and has more made when it runs out. Batches follow the
// compiler's counts, so a small program makes what it needs and no more, and are capped, so a long one stays small.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "Protocols/preprocessor.h"

namespace marbled {

/// Told after each batch how many items have been made, and how many the compiler expected.
using Progress = std::function<void(size_t made, size_t expected)>;

class Supply {
 public:
  template <class Level>
  Supply(Preprocessor<Level>& maker, Session& session, size_t parties, const ByDomain<Counts>& expected,
         Progress progress, Reserve* reserve = nullptr);
  Supply(const Supply&) = delete;
  Supply& operator=(const Supply&) = delete;

  /// Before anything is taken, and before a BitSupply is built on this.
  void scale_batches(size_t factor) { scale_ = factor; }
  size_t scale() const { return scale_; }

  Batch take(Domain domain, Material material, size_t count);
  /// In the prime field, since matrix triples will serve for them.
  void expect_fewer_triples(size_t count) { stocks_.prime[static_cast<size_t>(Material::triples)].expect_fewer(count); }
  Batch take_masks(Domain domain, size_t owner, size_t count);
  /// A, B and A * B, or nothing if ordinary triples serve better.
  Batch take_matrix_triple(Domain domain, MatrixShape shape) { return take_matrix_triple_(domain, shape); }
  /// In the binary field, and outside the program's counts.
  Batch take_triples_for_checks(size_t count) { return check_triples_.take(count); }
  /// As in one_hot.h.
  Batch take_one_hots(size_t bits, size_t lanes);
  Planes take_binary_one_hots(size_t bits, size_t lanes) { return make_binary_one_hots_(bits, lanes); }

  /// Null if nothing is counted or stored.
  Reserve* reserve() const { return reserve_; }
  /// For an item that has no stock, because `make` makes just what is needed. The first `make` is kept.
  Batch take_to_order(const Item& item, size_t count, const std::function<Batch(size_t)>& make);

  /// Counts the time and the rounds of `work` as preprocessing.
  void preprocess(const std::function<void()>& work);
  /// After long local preprocessing, so that the wait for a slower party counts as preprocessing too.
  void wait_for_peers() { session_.network().swap(Tag::tables_ready, std::vector<char>(session_.parties())); }

  size_t used_one_hots() const { return one_hots_; }
  size_t used_matrix_triples() const { return matrix_triples_; }
  size_t used(Material material) const;
  size_t used_masks() const;
  /// The time, and the session's rounds and bytes, that went into making batches.
  double seconds() const { return seconds_; }
  size_t rounds() const { return rounds_; }
  size_t bytes() const { return bytes_; }

 private:
  /// Runs `make`, and counts its rows as made, or `items` if that is given.
  Batch timed(const std::function<Batch()>& make, std::optional<size_t> items = {});

  Session& session_;
  size_t prime_width_, scale_ = 1;
  Progress progress_;
  Reserve* reserve_;
  Stock check_triples_;
  std::map<Item, Stock> orders_;
  ByDomain<std::vector<Stock>> stocks_;  // the materials, then each owner's masks
  std::function<Batch(Domain, MatrixShape)> take_matrix_triple_;
  std::function<Batch(size_t, size_t)> make_one_hots_;
  std::function<Planes(size_t, size_t)> make_binary_one_hots_;
  size_t one_hots_ = 0, matrix_triples_ = 0, made_ = 0, expected_ = 0, rounds_ = 0, bytes_ = 0;
  double seconds_ = 0;
  bool is_preprocessing_ = false;
};

}  // namespace marbled
