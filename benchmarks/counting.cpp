// Counts a process's AES blocks, transforms and bytes into a file, for floors.py. The linker puts these functions in
// the way of the real ones, in a second build of the native module.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <bit>

#include "FHE/residue_kernels.h"
#include "marbled/native/bench.h"

namespace marbled {

std::vector<const Kernels*> real_kernels() asm("__real__ZN7marbled17supported_kernelsEv");
std::vector<const Kernels*> counting_kernels() asm("__wrap__ZN7marbled17supported_kernelsEv");
std::vector<const ResidueKernels*> real_residue_kernels() asm("__real__ZN7marbled25supported_residue_kernelsEv");
std::vector<const ResidueKernels*> counting_residue_kernels() asm("__wrap__ZN7marbled25supported_residue_kernelsEv");
ssize_t real_send(int socket, const void* data, size_t size, int flags) asm("__real_send");
ssize_t counting_send(int socket, const void* data, size_t size, int flags) asm("__wrap_send");
decltype(run_benchmark) counted_benchmark;

namespace {

struct Tally {
  std::atomic<Word> aes_blocks, butterflies, bytes, items;
};

// Mapped, since a party's process is killed and never exits.
Tally& tally() {
  static Tally* const mapped = [] {
    const char* folder = secure_getenv("MARBLED_TALLIES");
    if (folder == nullptr) throw BadInput("this build runs only under benchmarks/floors.py");
    const int file = open((folder + ("/" + std::to_string(getpid()))).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (ftruncate(file, sizeof(Tally)) != 0) throw BadInput(std::string("cannot write in ") + folder);
    return static_cast<Tally*>(mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  }();
  return *mapped;
}

void count_transform(size_t degree) { tally().butterflies += degree / 2 * std::countr_zero(degree); }

}  // namespace

std::vector<const Kernels*> counting_kernels() {
  static const Kernels& real = *real_kernels().front();
  static Kernels table = real;
  table.counter_mode = [](const AesKey& key, Block first, Block* out, size_t count) {
    tally().aes_blocks += count;
    real.counter_mode(key, first, out, count);
  };
  table.counter_mode_many = [](const AesKey* keys, size_t key_count, Block first, Block* out, size_t count) {
    tally().aes_blocks += key_count * count;
    real.counter_mode_many(keys, key_count, first, out, count);
  };
  table.hash_blocks = [](const AesKey& key, const Block* in, Block offset, Block tweak, Block* out, size_t count) {
    tally().aes_blocks += 2 * count;
    real.hash_blocks(key, in, offset, tweak, out, count);
  };
  table.hash_correlated = [](const AesKey& key, const Block* in, Block offset, Block* out, size_t count) {
    tally().aes_blocks += count;
    real.hash_correlated(key, in, offset, out, count);
  };
  table.garble_halves = [](const AesKey& key, Block delta, Word first, Block* left, const Block* right, Block* tables,
                           size_t count) {
    tally().aes_blocks += 8 * count;
    real.garble_halves(key, delta, first, left, right, tables, count);
  };
  table.run_halves = [](const AesKey& key, const Block* delta, Word first, Block* wires, const RowGate* gates,
                        Block* tables, size_t count) {
    tally().aes_blocks += (delta != nullptr ? 8 : 4) * count;
    real.run_halves(key, delta, first, wires, gates, tables, count);
  };
  table.fold_leaves = [](const AesKey* leaves, Word first, Tile* tiles, TreeSums* sums, size_t count) {
    tally().aes_blocks += (tree_leaves - (sums == nullptr ? 1 : 0)) * tree_count * count;
    real.fold_leaves(leaves, first, tiles, sums, count);
  };
  return {&table};
}

std::vector<const ResidueKernels*> counting_residue_kernels() {
  static const ResidueKernels& real = *real_residue_kernels().front();
  static ResidueKernels table = real;
  table.forward = [](double* row, size_t degree, auto... rest) {
    count_transform(degree);
    real.forward(row, degree, rest...);
  };
  table.inverse = [](double* row, size_t degree, auto... rest) {
    count_transform(degree);
    real.inverse(row, degree, rest...);
  };
  return {&table};
}

ssize_t counting_send(int socket, const void* data, size_t size, int flags) {
  Tally& counts = tally();  // first, to leave errno to the call
  const ssize_t sent = real_send(socket, data, size, flags);
  if (sent > 0) counts.bytes += static_cast<Word>(sent);
  return sent;
}

// Only what the benchmark times.
Measurement counted_benchmark(const std::string& name, const RunOptions& options, const std::vector<Network*>& networks,
                              Network* token, const std::function<void()>& /*on_start*/) {
  const Measurement measured = run_benchmark(name, options, networks, token,
                                             [] { tally().aes_blocks = tally().butterflies = tally().bytes = 0; });
  tally().items = measured.items;
  return measured;
}

}  // namespace marbled
