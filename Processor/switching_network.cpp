#include "Processor/switching_network.h"

#include <numeric>

namespace marbled {
namespace {

class Router {
 public:
  explicit Router(size_t wires)
      : wires_(wires), levels_(std::bit_width(wires - 1)), layers_(2 * levels_ - 1, std::vector<bool>(wires)) {}

  /// Routes the wires that are `offset` modulo 2^level, numbered among themselves.
  void route(const std::vector<size_t>& targets, size_t level, size_t offset) {
    const size_t size = targets.size();
    if (size < 2) return;
    if (level + 1 == levels_) {
      layers_[level][offset] = targets[0] == 1;
      return;
    }
    const std::vector<signed char> halves = choose_halves(targets);
    std::vector<size_t> inner[2] = {std::vector<size_t>(ceil_div(size, 2)), std::vector<size_t>(size / 2)};
    for (size_t i = 0; i < size; ++i) {
      inner[halves[i] == 1][i / 2] = targets[i] / 2;
      if (i % 2 == 0) layers_[level][offset + (i << level)] = halves[i] == 1;
      if (targets[i] % 2 == 0) layers_[layers_.size() - 1 - level][offset + (targets[i] << level)] = halves[i] == 1;
    }
    route(inner[0], level + 1, offset);
    route(inner[1], level + 1, offset + (size_t{1} << level));
  }

  std::vector<bool> switches() const {
    std::vector<bool> all;
    for (size_t layer = 0; layer < layers_.size(); ++layer) {
      const size_t distance = size_t{1} << std::min(layer, layers_.size() - 1 - layer);
      for (size_t i = 0; i + distance < wires_; ++i)
        if ((i & distance) == 0) all.push_back(layers_[layer][i]);
    }
    return all;
  }

 private:
  /// The two inputs of a switch, and the two outputs, take different halves; an odd one out takes half 0.
  static std::vector<signed char> choose_halves(const std::vector<size_t>& targets) {
    const size_t size = targets.size();
    std::vector<size_t> sources(size);
    for (size_t i = 0; i < size; ++i) sources[targets[i]] = i;
    std::vector<signed char> halves(size, -1);
    for (size_t start = size; start-- > 0;) {
      for (size_t input = start; halves[input] < 0;) {
        halves[input] = 0;
        if ((targets[input] ^ 1) >= size) break;
        const size_t other = sources[targets[input] ^ 1];
        halves[other] = 1;
        input = other ^ 1;
      }
    }
    return halves;
  }

  size_t wires_, levels_;
  std::vector<std::vector<bool>> layers_;
};

}  // namespace

std::vector<bool> route(const std::vector<size_t>& targets) {
  if (targets.size() < 2) return {};
  Router router(targets.size());
  router.route(targets, 0, 0);
  return router.switches();
}

std::vector<size_t> random_permutation(size_t size, Prg& random) {
  std::vector<size_t> permutation(size);
  std::iota(permutation.begin(), permutation.end(), 0);
  for (size_t i = size; i > 1; --i) std::swap(permutation[i - 1], permutation[random.below(i)]);
  return permutation;
}

}  // namespace marbled
