// Hands out preprocessing item by item, each once, and has more made when it runs out. Batches follow the
// compiler's counts, so a small program makes what it needs and no more, and are capped, so a long one stays small.
#pragma once

#include <functional>

#include "Protocols/preprocessor.h"

namespace marbled {

enum class Material : unsigned char { triples, squares, bits, randoms };
inline constexpr size_t material_count = 4;

/// Numbers of items in one field.
struct Counts {
  std::array<size_t, material_count> materials{};
  std::vector<size_t> masks;  // by owner
};

/// Told after each batch how many items have been made, and how many the compiler expected.
using Progress = std::function<void(size_t made, size_t expected)>;

class Supply {
 public:
  template <class Level>
  Supply(Preprocessor<Level>& maker, const Session& session, size_t parties, const ByDomain<Counts>& expected,
         Progress progress);

  Batch take(Domain domain, Material material, size_t count);
  Batch take_masks(Domain domain, size_t owner, size_t count);

  size_t used(Material material) const;
  size_t used_masks() const;
  /// The time and the session's rounds that went into making batches.
  double seconds() const { return seconds_; }
  size_t rounds() const { return rounds_; }

 private:
  struct Stock {
    std::function<Batch(size_t)> make;
    size_t expected = 0, made = 0, used = 0;
    Batch batch{};
    size_t left() const { return made - used; }
  };

  Batch take_from(Stock& stock, size_t count);
  void refill(Stock& stock, size_t needed);

  const Session& session_;
  Progress progress_;
  ByDomain<std::vector<Stock>> stocks_;  // the materials, then each owner's masks
  size_t made_ = 0, expected_ = 0, rounds_ = 0;
  double seconds_ = 0;
};

}  // namespace marbled
