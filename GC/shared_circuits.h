// Circuits on shared bits. All that are queued go one layer of AND gates further with each opening.
#pragma once

#include <deque>

#include "GC/circuit.h"
#include "Protocols/bit_supply.h"
#include "Protocols/engine.h"

namespace marbled {

class SharedCircuits {
 public:
  explicit SharedCircuits(BitSupply& supply) : supply_(supply) {}

  /// A circuit without AND gates is done at once.
  void push(CircuitCall call, Promise result);
  bool is_empty() const { return running_.empty(); }

  /// What the next layers open, and their completion from the opened bits.
  Planes mask();
  void finish(const Planes& opened);

 private:
  struct Job {
    CircuitCall call;
    Promise result;
    size_t done = 0;  // lanes
    std::unique_ptr<Wires> wires{};
    std::span<const Circuit::Gate> layer{};
  };

  size_t lanes_of(const Job& job) const;
  size_t words_of(const Job& job) const;
  /// Goes on to the job's next AND gates; false once it has kept its promise.
  bool advance(Job& job) const;
  void start_waiting();

  BitSupply& supply_;
  std::deque<std::unique_ptr<Job>> running_, waiting_;
  size_t words_ = 0;  // of the running jobs
  Batch triples_;
};

/// Outside the online phase.
Planes evaluate_shared(BitSupply& supply, CircuitCall call);

}  // namespace marbled
