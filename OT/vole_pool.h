// Silent VOLE makes correlations in every direction at once, while an input takes only those of its owner. The pool
// keeps the others for their own owners. Each is handed out once.
#pragma once

#include <deque>
#include <optional>

#include "OT/silent_vole.h"

namespace marbled {

/// How far each owner has come. It depends only on public counts.
class VoleCursors {
 public:
  explicit VoleCursors(size_t parties)
      : next_(parties), most_kept_((size_t{1} << 18) / std::max<size_t>(1, parties - 1)) {}

  size_t next(size_t owner) const { return next_[owner]; }
  size_t made() const { return made_; }
  size_t first_kept() const { return std::ranges::min(next_); }

  /// Moves one owner on, or without one all. Returns how many more must be made for that.
  size_t advance(size_t count, std::optional<size_t> owner) {
    for (size_t party = 0; party < next_.size(); ++party) next_[party] += owner.value_or(party) == party ? count : 0;
    const size_t before = std::exchange(made_, std::max(made_, std::ranges::max(next_)));
    for (size_t& next : next_) next = std::max(next, made_ - std::min(made_, most_kept_));
    return made_ - before;
  }

 private:
  std::vector<size_t> next_;
  size_t most_kept_, made_ = 0;
};

class VolePool {
 public:
  explicit VolePool(std::unique_ptr<SilentVole<Active>> source)
      : source_(std::move(source)), cursors_(source_->party().network.parties()) {}

  /// Those in which `owner` has the values, or without one all. The other planes are zero.
  Voles take(size_t count, std::optional<size_t> owner);

 private:
  struct Lot {
    size_t first, count;
    Voles voles;
  };

  void copy(Planes& to, size_t peer, size_t plane, size_t first) const;

  std::unique_ptr<SilentVole<Active>> source_;
  VoleCursors cursors_;
  std::deque<Lot> lots_;
  Fuse fuse_;
};

}  // namespace marbled
