#include "marbled/native/bench.h"

#include "Core/stopwatch.h"
#include "Protocols/mascot.h"
#include "Protocols/semi.h"

namespace marbled {
namespace {

/// One party's share of everything that a benchmark may use.
class Bench {
 public:
  Bench(const RunOptions& options, const std::vector<Network*>& networks)
      : networks_(networks),
        prime_(make_prime_field(options.prime)),
        session_(*networks.at(0), agree(*networks.at(0), {}, random_), random_),
        active_workers_(networks, Hasher("active").add(session_.id()).digest(), random_, options.message_bytes),
        passive_workers_(networks, Hasher("passive").add(session_.id()).digest(), random_, options.message_bytes),
        mascot_(active_, active_workers_, options.security) {}

  using Case = Measurement (*)(Bench&);
  static const std::vector<std::pair<std::string, Case>>& cases();

 private:
  template <class Work>
  Measurement measure(size_t items, size_t repeats, Work work) {
    work(items);
    const size_t bytes_before = bytes_sent();
    const Stopwatch stopwatch;
    for (size_t i = 0; i < repeats; ++i) work(items);
    return {items * repeats, stopwatch.seconds(), bytes_sent() - bytes_before};
  }

  size_t bytes_sent() const {
    size_t total = 0;
    for (const Network* network : networks_) total += network->bytes_sent();
    return total;
  }

  Measurement aes() {
    AesKey key;
    kernels().expand_key(random_.next<Block>(), key);
    std::vector<Block> blocks(1024);
    return measure(blocks.size(), 200'000,
                   [&](size_t count) { kernels().counter_mode(key, {}, blocks.data(), count); });
  }

  Measurement field_multiply(Domain domain) {
    Planes values = fields_[domain]->random_vector(random_, 1024);
    return measure(values.length(), 30'000,
                   [&](size_t count) { fields_[domain]->multiply(values.at(), values.at(), values.at(), count); });
  }

  Measurement channel(size_t size, size_t repeats) {
    std::vector<std::vector<std::byte>> buffers(session_.parties(), std::vector<std::byte>(size));
    return measure(1, repeats, [&](size_t) {
      session_.network().exchange_each(
          Tag::online, [&](size_t) { return Bytes(buffers[session_.self()]); },
          [&](size_t peer) { return MutableBytes(buffers[peer]); });
    });
  }

  Measurement softspoken() {
    const std::vector<std::byte> choices(size_t{1} << 14);
    return measure(8 * choices.size(), 256, [&](size_t) { active_workers_.first().transfers().extend(choices); });
  }

  std::vector<Network*> networks_;
  std::unique_ptr<Field> prime_, binary_ = make_binary_field();
  Fields fields_{prime_.get(), binary_.get()};
  Prg random_ = Prg::from_system();
  Session session_;
  Checker checker_{session_, fields_};
  Sharing<Active> active_{session_, fields_, checker_};
  Sharing<Passive> passive_{session_, fields_};
  Workers<Active> active_workers_;
  Workers<Passive> passive_workers_;
  Mascot mascot_;
  Semi semi_{passive_, passive_workers_};
};

const std::vector<std::pair<std::string, Bench::Case>>& Bench::cases() {
  using enum Domain;
  static const std::vector<std::pair<std::string, Case>> all = {
      {"aes", [](Bench& b) { return b.aes(); }},
      {"prime-multiply", [](Bench& b) { return b.field_multiply(prime); }},
      {"gf2n-multiply", [](Bench& b) { return b.field_multiply(binary); }},
      {"channel-round", [](Bench& b) { return b.channel(32, 20'000); }},
      {"channel-megabyte", [](Bench& b) { return b.channel(1'000'000, 400); }},
      {"cot-softspoken", [](Bench& b) { return b.softspoken(); }},
      {"semi-triples", [](Bench& b) { return b.measure(8192, 8, [&](size_t n) { b.semi_.triples(prime, n); }); }},
      {"mascot-triples", [](Bench& b) { return b.measure(4096, 6, [&](size_t n) { b.mascot_.triples(prime, n); }); }},
      {"mascot-triples-gf2n",
       [](Bench& b) { return b.measure(4096, 6, [&](size_t n) { b.mascot_.triples(binary, n); }); }},
      {"mascot-bits", [](Bench& b) { return b.measure(4096, 6, [&](size_t n) { b.mascot_.bits(prime, n); }); }},
      {"mascot-inputs", [](Bench& b) { return b.measure(16384, 12, [&](size_t n) { b.mascot_.masks(prime, 0, n); }); }},
  };
  return all;
}

}  // namespace

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names;
  for (const auto& [name, run] : Bench::cases()) names.push_back(name);
  return names;
}

Measurement run_benchmark(const std::string& name, const RunOptions& options, const std::vector<Network*>& networks) {
  for (const auto& [known, run] : Bench::cases()) {
    if (known != name) continue;
    Bench bench(options, networks);
    return run(bench);
  }
  throw BadInput("there is no benchmark named " + name);
}

}  // namespace marbled
