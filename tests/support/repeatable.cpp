#include "tests/support/repeatable.h"

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "Core/random.h"

namespace marbled::testing {
namespace {

using Out = unsigned char*;
using In = const unsigned char*;
constexpr size_t encoding = 32, most_remembered = 500'000;

thread_local std::optional<Prg> seeded;

std::string text_of(In bytes) { return {bytes, bytes + encoding}; }

int remembered(const std::string& call, Out out, const std::function<int()>& compute) {
  static std::mutex mutex;
  static std::unordered_map<std::string, std::pair<std::string, int>> results;
  std::unique_lock lock(mutex);
  if (const auto found = results.find(call); found != results.end()) {
    std::ranges::copy(found->second.first, out);
    return found->second.second;
  }
  lock.unlock();
  const int status = compute();
  lock.lock();
  if (results.size() == most_remembered) results.clear();
  results.try_emplace(call, text_of(out), status);
  return status;
}

}  // namespace

void seed_system_randomness(Block seed) { seeded.emplace(seed); }

int real_random(Out out, int size) asm("__real_RAND_priv_bytes");
int random(Out out, int size) asm("__wrap_RAND_priv_bytes");
int random(Out out, int size) {
  if (!seeded) return real_random(out, size);
  seeded->fill(std::as_writable_bytes(std::span(out, size)));
  return 1;
}

int real_multiply(Out out, In scalar, In point) asm("__real_crypto_scalarmult_ristretto255");
int multiply(Out out, In scalar, In point) asm("__wrap_crypto_scalarmult_ristretto255");
int multiply(Out out, In scalar, In point) {
  return remembered("*" + text_of(scalar) + text_of(point), out, [=] { return real_multiply(out, scalar, point); });
}

int real_multiply_base(Out out, In scalar) asm("__real_crypto_scalarmult_ristretto255_base");
int multiply_base(Out out, In scalar) asm("__wrap_crypto_scalarmult_ristretto255_base");
int multiply_base(Out out, In scalar) {
  return remembered("*" + text_of(scalar), out, [=] { return real_multiply_base(out, scalar); });
}

int real_add(Out out, In a, In b) asm("__real_crypto_core_ristretto255_add");
int add(Out out, In a, In b) asm("__wrap_crypto_core_ristretto255_add");
int add(Out out, In a, In b) {
  return remembered("+" + text_of(a) + text_of(b), out, [=] { return real_add(out, a, b); });
}

int real_subtract(Out out, In a, In b) asm("__real_crypto_core_ristretto255_sub");
int subtract(Out out, In a, In b) asm("__wrap_crypto_core_ristretto255_sub");
int subtract(Out out, In a, In b) {
  return remembered("-" + text_of(a) + text_of(b), out, [=] { return real_subtract(out, a, b); });
}

int real_from_hash(Out out, In hash) asm("__real_crypto_core_ristretto255_from_hash");
int from_hash(Out out, In hash) asm("__wrap_crypto_core_ristretto255_from_hash");
int from_hash(Out out, In hash) {
  return remembered("#" + text_of(hash) + text_of(hash + encoding), out, [=] { return real_from_hash(out, hash); });
}

}  // namespace marbled::testing
