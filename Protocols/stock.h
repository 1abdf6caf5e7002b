// Hands out items once each, and has more made when it runs out.
#pragma once

#include "Protocols/reserve.h"

namespace marbled {

/// The most that a preprocessor is asked for at once, so that a long program stays small.
inline constexpr size_t largest_batch = size_t{1} << 14;

/// How many times larger batches are on a link below 80 Mbit/s, where their rounds would outlast their bytes.
inline size_t batch_scale(double link_nanoseconds) { return link_nanoseconds > 100 ? 4 : 1; }

class Stock {
 public:
  /// In place of an expectation: no more is made than is needed at once.
  static constexpr size_t to_order = ~size_t{0};

  /// `make` is told how many more items are likely to be wanted. A `reserve` is asked first.
  Stock(std::function<Batch(size_t)> make, size_t expected, Reserve* reserve = nullptr, const Item& item = {})
      : make_(std::move(make)), expected_(expected), reserve_(reserve), item_(item) {}

  Batch take(size_t count);
  /// Some that were expected will not be wanted.
  void expect_fewer(size_t count) { expected_ -= std::min(count, expected_); }

  size_t made() const { return made_; }
  size_t used() const { return used_; }

 private:
  void refill(size_t needed);

  std::function<Batch(size_t)> make_;
  size_t expected_, made_ = 0, used_ = 0;
  Reserve* reserve_;
  Item item_;
  Batch batch_;
};

}  // namespace marbled
