// Real runs, in which the fuzzer edits what one party, or the token, sends.
#include "GC/yao.h"
#include "tests/fuzz/harness.h"
#include "tests/support/gear.h"
#include "tests/support/prover.h"
#include "tests/support/repeatable.h"
#include "tests/support/token.h"

namespace marbled::testing {
namespace {

using Body = std::function<void(Network&)>;

Body sample_run(const std::string& sample, const std::string& protocol, const std::array<std::string, 2>& inputs) {
  return [=, file = read_sample(sample)](Network& network) {
    seed_system_randomness({network.self(), 0});
    const InputFiles files{{{network.self(), 0}, {"input", inputs.at(network.self()), ""}}};
    Recorder host;
    const Program program = load_program(std::as_bytes(std::span(file)));
    const std::string prime = program.prime.empty() ? default_prime : program.prime;
    run_party(program, {protocol, prime, 2, 40, 1 << 20}, {&network}, files, host);
  };
}

template <class Protocol>
void gear_run(Network& network) {
  GearParty<Protocol> party(network);
  party.gear.triples(Domain::prime, 3);
  party.gear.masks(Domain::prime, 1, 3);
}

void yao_run(Network& network) {
  Party party(network);
  Yao yao(party.session);
  const Circuit circuit = bytewise_and();
  const Planes outputs = yao.evaluate({&circuit, batch_of(yao.randoms(8), std::move(yao.masks(1, 8)[0])), 1, 1});
  yao.sharing().open(Tag::online, outputs);
}

using Cheated = std::function<std::vector<Outcome>(const Edit&)>;

Cheated between_two(const Body& body, size_t cheater = 1) {
  return [=](const Edit& edit) { return run_with_cheater(2, edit, body, cheater); };
}

Cheated with_token(bool is_active, size_t cheater) {
  return [=](const Edit& edit) {
    const auto outcomes = Trial{.is_active = is_active}.run({cheater, edit}).outcomes;
    return std::vector(outcomes.begin(), outcomes.end());
  };
}

struct Run {
  Cheated with_edit;
  /// The exchanges in which the cheater sends something, once an honest run has shown them.
  std::map<Tag, std::vector<size_t>> occurrences{};  // NOLINT(readability-redundant-member-init): may be left out
};

struct Change {
  enum class Kind : unsigned char { flip, overwrite, fill, fill_all, resize, count };

  Tag tag;
  size_t occurrence;
  Kind kind;
  std::uint32_t offset;
  std::array<std::byte, 8> bytes;

  void apply(Message& message) const {
    if (message.empty()) return;
    const MutableBytes tail = std::span(message).subspan(offset % message.size());
    switch (kind) {
      case Kind::flip: tail[0] ^= bytes[0]; break;
      case Kind::overwrite: std::copy_n(bytes.begin(), std::min(tail.size(), bytes.size()), tail.begin()); break;
      // All zeros and all ones, over a whole number or point, are the likeliest to be special.
      case Kind::fill: std::fill_n(tail.begin(), std::min<size_t>(tail.size(), 64), extreme()); break;
      case Kind::fill_all: std::ranges::fill(message, extreme()); break;
      default: message.resize(offset % (2 * message.size()));
    }
  }

  std::byte extreme() const { return bytes[0] < std::byte{0x80} ? std::byte{0} : std::byte{0xff}; }
};

Change next_change(Input& input, const Run& run) {
  const auto& [tag, all] =
      *std::next(run.occurrences.begin(), static_cast<std::ptrdiff_t>(input.below(run.occurrences.size())));
  return {tag, all[input.below(all.size())],
          static_cast<Change::Kind>(input.below(static_cast<size_t>(Change::Kind::count))), input.next<std::uint32_t>(),
          input.next<std::array<std::byte, 8>>()};
}

}  // namespace

void fuzz(Input input) {
  static std::vector<Run> runs{{between_two(sample_run("every-step-2-v1.mbc", "mascot", {"6 3", "7 5"}))},
                               {between_two(sample_run("bits-v2.mbc", "mascot", {"6 -3", "7"}))},
                               {between_two(sample_run("bits-v2.mbc", "semi", {"6 -3", "7"}))},
                               {between_two(sample_run("ciphers-v3.mbc", "semi", {"2", "3"}))},
                               {between_two(gear_run<LowGear>)},
                               {between_two(gear_run<HighGear>)},
                               {between_two(yao_run, 0)},
                               {between_two(yao_run, 1)},
                               {between_two(whole_proof, prover)},
                               {between_two(whole_proof, verifier)},
                               {with_token(true, evaluator)},
                               {with_token(true, garbler)},
                               {with_token(true, the_token)},
                               {with_token(false, evaluator)},
                               {with_token(false, garbler)},
                               {with_token(false, the_token)}};
  Run& run = runs[input.below(runs.size())];
  if (run.occurrences.empty()) {
    const auto note = [&](const Place& place, const Message& message) {
      if (!message.empty()) run.occurrences[place.tag].push_back(place.occurrence);
    };
    for (const Outcome& outcome : run.with_edit(note)) require(!outcome.status, outcome.message.c_str());
  }
  std::vector<Change> changes;
  while (!input.at_end()) changes.push_back(next_change(input, run));
  const auto edit = [&](const Place& place, Message& message) {
    for (const Change& change : changes)
      if (change.tag == place.tag && change.occurrence == place.occurrence) change.apply(message);
  };
  run.with_edit(edit);
}

}  // namespace marbled::testing
