#include "OT/lpn.h"

#include <algorithm>
#include <array>

#include "Core/hash.h"
#include "Core/kernels.h"

namespace marbled {
namespace {

constexpr size_t chunk = 1024, passes = lpn_weight / 2, line_blocks = 4;
/// The samples that share one load of the secrets. More would not stay in the last cache from pass to pass.
constexpr size_t longest_stretch = 1 << 19;

/// Two for each sample.
using Draws = std::array<std::uint32_t, 2 * chunk>;

/// Those of the samples from `first` on, for the two parts of the secrets that one pass reads.
Draws draws_for(size_t pass, size_t first, size_t samples) {
  static const AesKey key = [] {
    AesKey expanded;
    kernels().expand_key(Hasher("LPN code").digest()[0], expanded);
    return expanded;
  }();
  std::array<Block, sizeof(Draws) / sizeof(Block)> stream{};
  kernels().counter_mode(key, {first / 2, pass}, stream.data(), ceil_div(samples, 2));
  return std::bit_cast<Draws>(stream);
}

}  // namespace

void lpn_places(const LpnShape& shape, size_t first, size_t samples, std::uint32_t* places) {
  const size_t part = shape.secrets / lpn_weight;
  for (size_t done = 0; done < samples; done += chunk) {
    for (size_t pass = 0; pass < passes; ++pass) {
      const size_t count = std::min(chunk, samples - done);
      const Draws draws = draws_for(pass, first + done, count);
      for (size_t i = 0; i < 2 * count; ++i) {
        const size_t term = 2 * pass + i % 2;
        places[(done + i / 2) * lpn_weight + term] =
            static_cast<std::uint32_t>(term * part + scaled_place(draws[i], part));
      }
    }
  }
}

// All the secrets do not fit the cache, but two parts do, and they load far faster in order than at random.
void add_lpn_samples(const LpnShape& shape, const Block* secrets, size_t first, std::span<Block> even,
                     std::span<Block> odd) {
  const size_t part = shape.secrets / lpn_weight, table_blocks = (odd.empty() ? 2 : 4) * part;
  const size_t chunks = ceil_div(even.size(), chunk), stretches = ceil_div(even.size(), longest_stretch);
  for (size_t stretch = 0; stretch < stretches; ++stretch) {
    const size_t start = chunks * stretch / stretches * chunk;
    const size_t end = std::min(chunks * (stretch + 1) / stretches * chunk, even.size());
    for (size_t pass = 0; pass < passes; ++pass) {
      const Block* table = secrets + table_blocks * pass;
      const volatile Block* lines = table;  // read, since the processor drops many a prefetch
      for (size_t i = 0; i < table_blocks; i += line_blocks) static_cast<void>(lines[i].low);
      for (size_t done = start; done < end; done += chunk) {
        const size_t count = std::min(chunk, end - done);
        const Draws draws = draws_for(pass, first + done, count);
        if (odd.empty()) {
          kernels().add_gathered_singly(&even[done], table, part, draws.data(), count);
        } else {
          kernels().add_gathered(&even[done], &odd[done], table, part, draws.data(), count);
        }
      }
    }
  }
}

}  // namespace marbled
