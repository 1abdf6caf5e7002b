// Counts the AES blocks and the transforms of one party in a run of two, by standing in for the choice of kernels.
//   cmake --build build/release --target floors
//   build/release/floors PROTOCOL FILE.mbc INPUT0 INPUT1 [wan]
//   build/release/floors BENCHMARK    (for each item)
#include <sys/socket.h>

#include <fstream>
#include <future>
#include <iostream>

#include "Core/tls_network.h"
#include "FHE/parameters.h"
#include "FHE/residue_kernels.h"
#include "marbled/native/bench.h"

namespace marbled {

extern const Kernels aesni_kernels;
extern const ResidueKernels plain_residue_kernels;

namespace {

thread_local size_t aes_blocks = 0, transforms = 0;

Kernels counting_kernels() {
  Kernels table = aesni_kernels;
  table.counter_mode = [](const AesKey& key, Block first, Block* out, size_t count) {
    aes_blocks += count;
    aesni_kernels.counter_mode(key, first, out, count);
  };
  table.counter_mode_many = [](const AesKey* keys, size_t key_count, Block first, Block* out, size_t count) {
    aes_blocks += key_count * count;
    aesni_kernels.counter_mode_many(keys, key_count, first, out, count);
  };
  table.hash_blocks = [](const AesKey& key, const Block* in, Block offset, Block tweak, Block* out, size_t count) {
    aes_blocks += 2 * count;
    aesni_kernels.hash_blocks(key, in, offset, tweak, out, count);
  };
  table.hash_correlated = [](const AesKey& key, const Block* in, Block offset, Block* out, size_t count) {
    aes_blocks += count;
    aesni_kernels.hash_correlated(key, in, offset, out, count);
  };
  table.garble_halves = [](const AesKey& key, Block delta, Word first, Block* left, const Block* right, Block* tables,
                           size_t count) {
    aes_blocks += 8 * count;
    aesni_kernels.garble_halves(key, delta, first, left, right, tables, count);
  };
  table.run_halves = [](const AesKey& key, const Block* delta, Word first, Block* wires, const RowGate* gates,
                        Block* tables, size_t count) {
    aes_blocks += (delta != nullptr ? 8 : 4) * count;
    aesni_kernels.run_halves(key, delta, first, wires, gates, tables, count);
  };
  table.fold_leaves = [](const AesKey* leaves, Word first, Tile* tiles, TreeSums* sums, size_t count) {
    aes_blocks += (tree_leaves - (sums == nullptr ? 1 : 0)) * tree_count * count;
    aesni_kernels.fold_leaves(leaves, first, tiles, sums, count);
  };
  return table;
}

ResidueKernels counting_residue_kernels() {
  ResidueKernels table = plain_residue_kernels;
  table.forward = [](auto... arguments) { ++transforms, plain_residue_kernels.forward(arguments...); };
  table.inverse = [](auto... arguments) { ++transforms, plain_residue_kernels.inverse(arguments...); };
  return table;
}

std::string contents(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

Measurement run_program(std::span<char*> arguments, Network& network) {
  const std::string bytecode = contents(arguments[1]);
  const RunOptions options{arguments[0], batching_prime(128), 2, 40, 1 << 20, arguments.size() == 5 ? 160.0 : 0};
  const InputFiles files{{{network.self(), 0}, {"input", contents(arguments[2 + network.self()]), ""}}};
  SilentHost host;
  return {1, 0, run_party(load_program(std::as_bytes(std::span(bytecode))), options, {&network}, files, host).bytes};
}

Measurement run_primitive(const std::string& name, Network& network) {
  const RunOptions options{"mascot", batching_prime(128), 2, 40, 1 << 20};
  return run_benchmark(name, options, {&network}, nullptr, [] { aes_blocks = transforms = 0; });
}

void count(std::span<char*> arguments) {
  const bool is_program = arguments.size() == 4 || (arguments.size() == 5 && arguments[4] == std::string("wan"));
  if (!is_program && arguments.size() != 1)
    throw BadInput("usage: floors PROTOCOL FILE.mbc INPUT0 INPUT1 [wan], or floors BENCHMARK");
  const std::array<Identity, 2> identities;
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  const auto run = [&](size_t party) {
    const auto network = connect_tls(party, {ends[party], ends[party]}, identities[party],
                                     {identities[0].public_key(), identities[1].public_key()}, false);
    return is_program ? run_program(arguments, *network) : run_primitive(arguments[0], *network);
  };
  auto other = std::async(std::launch::async, run, 1);
  const Measurement own = run(0);
  const auto each = [&](size_t total) { return static_cast<double>(total) / static_cast<double>(own.items); };
  std::cout << each(aes_blocks) << " AES blocks, " << each(transforms) << " transforms, "
            << each(own.bytes + other.get().bytes) << " bytes of both\n";
}

}  // namespace

std::vector<const Kernels*> supported_kernels() {
  static const Kernels table = counting_kernels();
  return {&table};
}

std::vector<const ResidueKernels*> supported_residue_kernels() {
  static const ResidueKernels table = counting_residue_kernels();
  return {&table};
}

}  // namespace marbled

int main(int count, char** arguments) {
  try {
    marbled::count({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
