// The primitives that `marbled bench` measures.
#pragma once

#include "marbled/native/party.h"

namespace marbled {

struct Measurement {
  size_t items;
  double seconds;
  size_t bytes;  // sent by this party
};

std::vector<std::string> benchmark_names();

/// Every party runs this at once. Set-up is left out, and one round of work warms the caches first.
/// `on_start` is called when that is done.
Measurement run_benchmark(
    const std::string& name, const RunOptions& options, const std::vector<Network*>& networks, Network* token = nullptr,
    const std::function<void()>& on_start = [] {});

}  // namespace marbled
