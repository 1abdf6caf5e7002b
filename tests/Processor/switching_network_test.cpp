#include "Processor/switching_network.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace marbled {
namespace {

/// Which input arrives at each wire.
std::vector<size_t> permuted(const std::vector<bool>& switches, size_t size) {
  std::vector<size_t> wires(size);
  std::iota(wires.begin(), wires.end(), 0);
  const size_t layers = 2 * std::bit_width(size - 1) - 1;
  size_t next = 0;
  for (size_t layer = 0; layer < layers; ++layer) {
    const size_t distance = size_t{1} << std::min(layer, layers - 1 - layer);
    for (size_t i = 0; i + distance < size; ++i)
      if ((i & distance) == 0 && switches.at(next++)) std::swap(wires[i], wires[i + distance]);
  }
  EXPECT_EQ(next, switches.size());
  return wires;
}

void expect_routed(const std::vector<size_t>& targets) {
  const std::vector<size_t> wires = permuted(route(targets), targets.size());
  for (size_t i = 0; i < targets.size(); ++i) ASSERT_EQ(wires[targets[i]], i);
}

TEST(SwitchingNetwork, RoutesEverySmallPermutation) {
  for (size_t size = 2; size <= 7; ++size) {
    std::vector<size_t> targets(size);
    std::iota(targets.begin(), targets.end(), 0);
    do expect_routed(targets);
    while (std::ranges::next_permutation(targets).found);
  }
}

TEST(SwitchingNetwork, RoutesRandomPermutationsOfAnySize) {
  Prg random({4, 4});
  for (size_t size = 8; size < 300; ++size) expect_routed(random_permutation(size, random));
}

TEST(SwitchingNetwork, PermutationsAreUniform) {
  Prg random({4, 5});
  std::map<std::vector<size_t>, int> counts;
  for (int i = 0; i < 24'000; ++i) ++counts[random_permutation(4, random)];
  EXPECT_EQ(counts.size(), 24U);
  for (const auto& [permutation, count] : counts) EXPECT_NEAR(count, 1000, 130);
}

}  // namespace
}  // namespace marbled
