#include "OT/vole_pool.h"

namespace marbled {

void VolePool::copy(Planes& to, size_t peer, size_t plane, size_t first) const {
  for (const Lot& lot : lots_) {
    const size_t from = std::max(first, lot.first), end = std::min(first + to.length(), lot.first + lot.count);
    if (from < end)
      std::copy_n(lot.voles[peer].at(plane, from - lot.first), (end - from) * to.width(), to.at(plane, from - first));
  }
}

Voles VolePool::take(size_t count, std::optional<size_t> owner) {
  const Network& network = source_->party().network;
  fuse_.begin_step();  // after a failure the cursors count a lot that does not exist
  const VoleCursors before = cursors_;
  if (const size_t more = cursors_.advance(count, owner); more != 0)
    lots_.push_back({before.made(), more, source_->take(more)});
  const auto has_values = [&](size_t party) { return owner.value_or(party) == party; };
  Voles taken = source_->party().zeros(count);
  for (const size_t peer : network.peers()) {
    if (has_values(peer)) copy(taken[peer], peer, key_plane, before.next(peer));
    if (has_values(network.self()))
      for (const size_t plane : {value_plane, mac_plane}) copy(taken[peer], peer, plane, before.next(network.self()));
  }
  while (!lots_.empty() && lots_.front().first + lots_.front().count <= cursors_.first_kept()) lots_.pop_front();
  fuse_.complete_step();
  return taken;
}

}  // namespace marbled
