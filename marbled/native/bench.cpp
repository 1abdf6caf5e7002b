#include "marbled/native/bench.h"

#include "Core/stopwatch.h"
#include "GC/bit_engine.h"
#include "OT/silent_ot.h"
#include "Protocols/semi.h"
#include "Token/link.h"
#include "ZK/quicksilver.h"
#include "marbled/native/active.h"

namespace marbled {
namespace {

constexpr size_t endless = size_t{1} << 40;
constexpr EdabitShape bench_edabit{64, true};
/// In GF(2^128) the benchmarks are long enough to show that by themselves.
const ByDomain<Counts> long_job{{{endless, 0, 0, endless}, {}}, {}};

/// Layers of 128 AND gates, each gate with four XOR gates before it, which is about the mix of AES.
Circuit layered_circuit() {
  constexpr Wire width = 128, layers = 50, kinds = 5;
  Netlist netlist{{width}, {}, {}};
  for (Wire row = 0; row < layers * kinds; ++row) {
    const Wire first = Netlist::first_input + row * width;
    for (Wire i = 0; i < width; ++i)
      netlist.gates.push_back({first + i, first + (i + 1 + row % 7) % width, row % kinds == kinds - 1});
  }
  for (Wire i = 0; i < width; ++i) netlist.outputs.push_back(Netlist::first_input + layers * kinds * width + i);
  return Circuit(netlist);
}

/// One party's share of everything that a benchmark may use.
class Bench {
 public:
  Bench(const RunOptions& options, const std::vector<Network*>& networks, Network* token,
        std::function<void()> on_start)
      : options_(options),
        networks_(networks),
        token_(token),
        on_start_(std::move(on_start)),
        prime_(make_prime_field(options.prime)),
        session_(*networks.at(0), agree(*networks.at(0), {}, random_), random_) {}

  using Case = Measurement (*)(Bench&);
  static const std::vector<std::pair<std::string, Case>>& cases();

 private:
  template <class Work>
  Measurement measure(size_t items, size_t repeats, Work work) {
    work(items);
    return measure_cold(items, repeats, work);
  }

  template <class Work>
  Measurement measure_cold(size_t items, size_t repeats, Work work) {
    on_start_();
    const size_t bytes_before = bytes_sent(networks_);
    const Stopwatch stopwatch;
    for (size_t i = 0; i < repeats; ++i) work(items);
    return {items * repeats, stopwatch.seconds(), bytes_sent(networks_) - bytes_before};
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

  template <class Extension, class... Options>
  Measurement transfers(const Options&... options) {
    Extension extension(session_.network(), session_.id(), random_, options...);
    return measure(size_t{1} << 17, 384, [&](size_t count) { extension.extend_random(count); });
  }

  /// The garbler makes both pads of each. Its bytes are what it sends; the evaluator's pads do not cross their link.
  Measurement token_transfers() {
    if (token_ == nullptr) throw BadInput("this benchmark takes two parties and a token");
    constexpr size_t count = size_t{1} << 16, repeats = 768;
    const TokenRequest request{TokenRequest::Command::transfers, 1, count, garbler};
    TokenLink token(*token_, session_.self());
    for (size_t i = 0; i <= repeats; ++i) token.ask(request);
    token.ask({TokenRequest::Command::finish});
    Measurement result = measure(count, repeats, [&](size_t) {
      for (const Block seed : token.transfers(request).seeds)
        for (const unsigned char choice : {0, 1}) chosen_pads(seed, BitList(count, choice));
    });
    result.bytes = session_.self() == garbler ? token_->bytes_sent() : 0;
    return result;
  }

  template <class Level>
  Measurement voles(Domain domain) {
    const Field& field = *fields_[domain];
    TransferSource<Level> source(session_.network(), session_.id(), random_, {});
    const Planes key = field.random_vector(random_, 1);
    const KeyProducts products(source, session_.network(), session_.id(), random_, field, key.at());
    SilentVole<Level> vole(session_.network(), session_.id(), random_, source, products, 0);
    return measure(size_t{1} << 16, 32, [&](size_t count) { vole.take(count); });
  }

  /// An item is one point of a function that two parties generate and evaluate everywhere.
  Measurement shared_function(bool is_comparison) {
    if (options_.parties != 2) throw BadInput("shared functions are for two parties");
    FunctionGenerator generator(session_.network(), session_.id(), random_);
    const FunctionFamily family(20, is_comparison, make_ring_group(0));
    std::vector<Word> leaves(size_t{1} << family.depth);
    return measure(leaves.size(), 40, [&](size_t points) {
      const FunctionShare share{random_.below(points), {random_.next<Word>()}};
      evaluate_everywhere(family, generator.generate(family, {&share, 1}).front(), leaves.data());
    });
  }

  Measurement transform() {
    const BgvParameters parameters = secure_parameters(BgvUse::pairwise, *prime_, options_.parties, options_.security);
    const Ring ring(parameters.degree, parameters.primes);
    Polynomial x = ring.uniform(random_, parameters.primes.size());
    return measure(x.count(), 500, [&](size_t) { ring.transform(x); });
  }

  Measurement semi_triples() {
    const Sharing<Passive> sharing(session_, fields_);
    Workers<Passive> workers(networks_, session_.id(), random_, options_.message_bytes,
                             transfer_plan(options_, fields_, long_job, 1));
    Semi semi(sharing, workers);
    return measure(8192, 8, [&](size_t count) { semi.triples(Domain::prime, count); });
  }

  ActiveProtocol active(const std::string& name, const ByDomain<Counts>& expected = {}) {
    options_.protocol = name;
    return {options_, session_, fields_, networks_, expected};
  }

  using Make = void (*)(Preprocessor<Active>&, size_t);

  Measurement mascot(size_t items, size_t repeats, Make make) {
    ActiveProtocol protocol = active("mascot", long_job);
    return measure(items / (options_.parties - 1), ceil_div(repeats, options_.parties - 1),
                   [&](size_t count) { make(protocol.preprocessor(), count); });
  }

  /// After the small first batch, whole ones are measured.
  Measurement gear(const std::string& name, Make make) {
    constexpr size_t piece = size_t{1} << 14;
    ActiveProtocol protocol = active(name, long_job);
    Gear& maker = *protocol.gear();
    const auto next_batch = [&](size_t /*items*/) {
      const size_t before = maker.made();
      while (maker.made() == before) make(maker, piece);
    };
    next_batch(1);
    const size_t before = maker.made();
    Measurement result = measure_cold(1, options_.parties == 2 ? 3 : 1, next_batch);
    result.items = maker.made() - before;
    return result;
  }

  Measurement keys(const std::string& name) {
    return measure(1, 2, [&](size_t) { active(name).gear()->prepare(); });
  }

  Measurement matrix_triples(const std::string& name) {
    ActiveProtocol protocol = active(name);
    return measure(1, 2, [&](size_t) { protocol.preprocessor().matrix_triple({128, 128, 128}); });
  }

  Measurement half_gates() {
    constexpr size_t lanes = 256;
    Yao yao(session_);
    const Circuit circuit = layered_circuit();
    const CircuitCall call{&circuit, batch_of(yao.randoms(lanes * circuit.input_bits())), lanes, 1};
    return measure(lanes * circuit.and_gates(), 12, [&](size_t) { yao.evaluate(call); });
  }

  /// With the silent transfers that it takes, and its check.
  Measurement quicksilver() {
    if (options_.parties != 2) throw BadInput("a proof is between two parties");
    constexpr size_t lanes = 256, repeats = 24;
    QuickSilver proof(session_.network(), session_.id(), random_);
    const Circuit circuit = layered_circuit();
    const CircuitCall call{&circuit, batch_of(proof.random_wires(lanes * circuit.input_bits())), lanes, 1};
    proof.expect((repeats + 1) * lanes * circuit.and_gates());
    return measure(lanes * circuit.and_gates(), repeats, [&](size_t) {
      proof.evaluate(call);
      proof.check();
    });
  }

  /// Runs work(supply, conversions, items) under an active protocol.
  template <class Work>
  Measurement on_bits(const std::string& name, DabitCheck check, size_t items, size_t repeats, Work work) {
    const ByDomain<Counts> fields{{{endless}, std::vector<size_t>(options_.parties, endless)}, {}};
    const BitCounts bits{.and_gates = endless, .randoms = endless, .masks = {}, .edabits = {}};
    options_.protocol = name;
    ActiveProtocol protocol(options_, session_, fields_, networks_, fields, bits);
    Supply supply(protocol.preprocessor(), session_, options_.parties, fields, {});
    BitSupply bit_supply(protocol.bits(), supply, bits);
    const BitCounts wanted{
        .dabits = {items * (repeats + 1), 0}, .masks = {}, .edabits = {{bench_edabit, items * (repeats + 1)}}};
    const auto conversions = make_conversions(protocol.sharing(), bit_supply, wanted, options_.security, check);
    return measure(items, repeats, [&](size_t count) { work(bit_supply, *conversions, count); });
  }

  Measurement and_triples() {
    return on_bits("tinyot", {}, size_t{1} << 17, 6,
                   [](BitSupply& supply, Conversions&, size_t count) { supply.take_triples(count); });
  }

  Measurement bmr() {
    constexpr size_t lanes = 20;
    const Circuit circuit = layered_circuit();
    return on_bits("bmr", {}, lanes * circuit.and_gates(), 4, [&](BitSupply& supply, Conversions&, size_t) {
      Bmr garbler(supply);
      garbler.settled(garbler.apply(
          {&circuit, batch_of(garbler.widened(supply.take_randoms(lanes * circuit.input_bits()))), lanes, 1}));
    });
  }

  Measurement dabits(const std::string& name, DabitCheck check) {
    const size_t repeats = name == "mascot" ? 8 : check == DabitCheck::buckets ? 16 : 96;
    return on_bits(name, check, 8192, repeats,
                   [](BitSupply&, Conversions& maker, size_t count) { maker.dabits(Domain::prime, count); });
  }

  Measurement edabits(const std::string& name) {
    return on_bits(name, {}, 4096, 3,
                   [](BitSupply&, Conversions& maker, size_t count) { maker.edabits(bench_edabit, count); });
  }

  RunOptions options_;
  std::vector<Network*> networks_;
  Network* token_;
  std::function<void()> on_start_;
  std::unique_ptr<Field> prime_, binary_ = make_binary_field();
  Fields fields_{prime_.get(), binary_.get()};
  Prg random_ = Prg::from_system();
  Session session_;
};

void triples(Preprocessor<Active>& maker, size_t count) { maker.triples(Domain::prime, count); }
void binary_triples(Preprocessor<Active>& maker, size_t count) { maker.triples(Domain::binary, count); }
void bits(Preprocessor<Active>& maker, size_t count) { maker.bits(Domain::prime, count); }
void inputs(Preprocessor<Active>& maker, size_t count) { maker.masks(Domain::prime, 0, count); }

const std::vector<std::pair<std::string, Bench::Case>>& Bench::cases() {
  using enum Domain;
  static const std::vector<std::pair<std::string, Case>> all = {
      {"aes", [](Bench& b) { return b.aes(); }},
      {"prime-multiply", [](Bench& b) { return b.field_multiply(prime); }},
      {"gf2n-multiply", [](Bench& b) { return b.field_multiply(binary); }},
      {"channel-round", [](Bench& b) { return b.channel(32, 20'000); }},
      {"channel-megabyte", [](Bench& b) { return b.channel(1'000'000, 400); }},
      {"cot-softspoken", [](Bench& b) { return b.transfers<SoftSpoken<Active>>(); }},
      {"cot-ferret", [](Bench& b) { return b.transfers<SilentOt<Active>>(); }},
      {"cot-ferret-quick", [](Bench& b) { return b.transfers<SilentOt<Active>>(quick_lpn); }},
      {"cot-half-tree", [](Bench& b) { return b.transfers<SilentOt<Passive>>(); }},
      {"rot-token", [](Bench& b) { return b.token_transfers(); }},
      {"vole", [](Bench& b) { return b.voles<Active>(prime); }},
      {"vole-gf2n", [](Bench& b) { return b.voles<Active>(binary); }},
      {"vole-half-tree", [](Bench& b) { return b.voles<Passive>(prime); }},
      {"vole-half-tree-gf2n", [](Bench& b) { return b.voles<Passive>(binary); }},
      {"dpf", [](Bench& b) { return b.shared_function(false); }},
      {"dcf", [](Bench& b) { return b.shared_function(true); }},
      {"ntt", [](Bench& b) { return b.transform(); }},
      {"semi-triples", [](Bench& b) { return b.semi_triples(); }},
      {"mascot-triples", [](Bench& b) { return b.mascot(4096, 6, triples); }},
      {"mascot-triples-gf2n", [](Bench& b) { return b.mascot(16384, 2, binary_triples); }},
      {"mascot-bits", [](Bench& b) { return b.mascot(4096, 6, bits); }},
      {"mascot-inputs", [](Bench& b) { return b.mascot(16384, 12, inputs); }},
      {"lowgear-keys", [](Bench& b) { return b.keys("lowgear"); }},
      {"lowgear-triples", [](Bench& b) { return b.gear("lowgear", triples); }},
      {"lowgear-bits", [](Bench& b) { return b.gear("lowgear", bits); }},
      {"lowgear-inputs", [](Bench& b) { return b.gear("lowgear", inputs); }},
      {"lowgear-matrix", [](Bench& b) { return b.matrix_triples("lowgear"); }},
      {"highgear-keys", [](Bench& b) { return b.keys("highgear"); }},
      {"highgear-triples", [](Bench& b) { return b.gear("highgear", triples); }},
      {"highgear-bits", [](Bench& b) { return b.gear("highgear", bits); }},
      {"highgear-inputs", [](Bench& b) { return b.gear("highgear", inputs); }},
      {"highgear-matrix", [](Bench& b) { return b.matrix_triples("highgear"); }},
      {"garble", [](Bench& b) { return b.half_gates(); }},
      {"quicksilver", [](Bench& b) { return b.quicksilver(); }},
      {"tinyot-triples", [](Bench& b) { return b.and_triples(); }},
      {"bmr", [](Bench& b) { return b.bmr(); }},
      {"mascot-dabits", [](Bench& b) { return b.dabits("mascot", DabitCheck::subsets); }},
      {"mascot-edabits", [](Bench& b) { return b.edabits("mascot"); }},
      {"lowgear-dabits", [](Bench& b) { return b.dabits("lowgear", DabitCheck::subsets); }},
      {"lowgear-dabits-buckets", [](Bench& b) { return b.dabits("lowgear", DabitCheck::buckets); }},
      {"lowgear-edabits", [](Bench& b) { return b.edabits("lowgear"); }},
  };
  return all;
}

}  // namespace

std::vector<std::string> benchmark_names() {
  std::vector<std::string> names;
  for (const auto& [name, run] : Bench::cases()) names.push_back(name);
  return names;
}

Measurement run_benchmark(const std::string& name, const RunOptions& options, const std::vector<Network*>& networks,
                          Network* token, const std::function<void()>& on_start) {
  for (const auto& [known, run] : Bench::cases()) {
    if (known != name) continue;
    Bench bench(options, networks, token, on_start);
    return run(bench);
  }
  throw BadInput("there is no benchmark named " + name);
}

}  // namespace marbled
