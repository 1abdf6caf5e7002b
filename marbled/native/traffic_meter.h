// Adds up messages and processor time, in place of a network and a session.
#pragma once

#include <functional>

#include "Core/field.h"

namespace marbled {

/// Nanoseconds of one party, worked out from the primitives of `marbled bench` on the EPYC of docs/performance.md.
/// None but `byte` includes the time of messages.
namespace nanoseconds {
inline constexpr double byte = 1.1;  // each way through TLS and the kernel
// With one peer, both ways.
inline constexpr double base_transfers = 55e6, extended_transfer = 18, quick_transfer = 48, lean_transfer = 73;
inline constexpr double gilboa_word = 6, cope_word = 40, vole_word = 250, leaky_and = 140, plain_and = 15;
inline constexpr double padded_word = 8, function_point = 25;
// With the 128-bit prime.
inline constexpr double product = 9, inverse_root = 3000;
/// For each residue and level of a transform, with the arithmetic, sampling and packing that go with it.
inline constexpr double transform = 0.6;
/// Once for each residue of a key: BGV's memory goes by that size, and the first touch of a page is slow.
inline constexpr double first_touch = 800;
}  // namespace nanoseconds

inline size_t element_bytes(const Field& field) { return field.width() * sizeof(Word); }

class Meter {
 public:
  struct Reading {
    double bytes = 0, setup_bytes = 0, link_bytes = 0, exchanges = 0, nanoseconds = 0;
  };

  Meter(size_t parties, bool is_active) : parties_(parties), is_active_(is_active) {}

  const Reading& reading() const { return reading_; }
  size_t parties() const { return parties_; }
  size_t peers() const { return parties_ - 1; }
  bool is_active() const { return is_active_; }

  /// TLS handshakes: one for each thread and pair of parties.
  void connect(size_t threads);
  /// An exchange in which every party sends every other this many bytes.
  void swap(size_t size) { exchange(parties_, size); }
  /// One in which only the messages from one party, or only those to it, hold anything.
  void with_one(size_t size) { exchange(1, size); }
  /// One in which the parties take turns to get an item of this size from all others.
  void gather(size_t items, size_t size);

  // As in Session and Sharing. Each thread has a session; the main one has prepared its coin in the rehearsal.
  void toss_coin();
  void prepare_coin(size_t worker);
  void compare_broadcasts();
  void commit_and_open();
  void open(const Field& field, size_t count) { swap(count * element_bytes(field)); }
  void check_macs();

  void work(size_t count, double nanoseconds) { reading_.nanoseconds += static_cast<double>(count) * nanoseconds; }
  void work_with_peers(size_t count, double nanoseconds) { work(count * peers(), nanoseconds); }
  void multiply(const Field& field, size_t count);

  /// Threads share the link, and overlap their time and exchanges.
  void at_once(size_t threads, const std::function<void(size_t)>& job);
  /// What `job` sends serves the whole run, and not the item that first needed it.
  void set_up(const std::function<void()>& job);

 private:
  void exchange(size_t speakers, size_t size);
  void note_exchange(size_t bytes_to_each_peer, size_t longest);

  size_t parties_;
  bool is_active_;
  std::vector<bool> has_coin_;
  Reading reading_;
};

}  // namespace marbled
