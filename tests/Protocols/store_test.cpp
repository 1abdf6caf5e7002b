// Keys that outlast a run, and what parties tell each other of their stores and their clients.
#include "OT/punctured_trees.h"
#include "Protocols/engine.h"
#include "marbled/native/active.h"
#include "tests/support/bits.h"
#include "tests/support/gear.h"

namespace marbled::testing {
namespace {

struct KeysInMemory final : KeyStore {
  explicit KeysInMemory(Word own_seed) : seed(own_seed) {}

  Block secret(const std::string& name) override { return Hasher(name).add(seed).digest()[0]; }
  Batch kept(const std::string& name) override { return copy_of(batches[name]); }
  /// BGV's keys are left out, as after a change of parameters, so that nothing but an anchor ties two runs.
  void keep(const std::string& name, const Batch& batch) override {
    if (name.starts_with("anchor")) batches[name] = copy_of(batch);
  }
  void set_exposed(bool now) override { is_exposed = now; }

  static Batch copy_of(const Batch& batch) {
    Batch copy;
    for (const Planes& column : batch) copy.push_back(column.part(0, column.length()));
    return copy;
  }

  Word seed;
  bool is_exposed = false;
  std::map<std::string, Batch> batches;
};

enum class Maker : unsigned char { mascot, lowgear, tinyot };

void run_with_keys(Network& network, KeysInMemory& keys, Maker maker, Word seed) {
  Party party(network, default_prime, seed);
  party.session.set_key_store(&keys);
  Checker checker(party.session, party.fields);
  const Sharing<Active> sharing(party.session, party.fields, checker);
  const std::array networks{&network};
  Workers<Active> workers(networks, {}, party.random, 1 << 18);
  Mascot mascot(sharing, workers, 40);
  if (maker == Maker::mascot) mascot.randoms(Domain::prime, 1);
  if (maker == Maker::tinyot) TinyOt(party.session, workers.first(), 40, {}).randoms(1);
  if (maker == Maker::lowgear)
    LowGear({sharing, workers, mascot, toy_parameters<LowGear>(*party.prime, network.parties()), 40, {}})
        .randoms(Domain::prime, 1);
}

TEST(Anchors, AnotherKeyInALaterRunAbortsAndLeavesTheStoreExposed) {
  for (const Maker maker : {Maker::mascot, Maker::lowgear, Maker::tinyot}) {
    for (const bool cheats : {false, true}) {
      std::array stores{KeysInMemory(0), KeysInMemory(1)};
      run_honestly(2, [&](Network& network) { run_with_keys(network, stores[network.self()], maker, 0); });
      if (cheats) ++stores[1].seed;
      const Outcome later =
          run_parties(2, [&](Network& network) { run_with_keys(network, stores[network.self()], maker, 1); })[0];
      EXPECT_EQ(later.caught(maker == Maker::tinyot ? "has changed its key" : "MACs do not match"), cheats)
          << later.message;
      EXPECT_EQ(stores[0].is_exposed, cheats);
    }
  }
}

TEST(KeyStore, AFailedCheckOfSilentMacsLeavesItExposed) {
  for (const Tag tag : {Tag::key_trees, Tag::vole_response, Tag::point_open}) {
    std::array stores{KeysInMemory(0), KeysInMemory(1)};
    const auto outcomes =
        run_with_cheater(2, flip(tag, tag == Tag::key_trees ? sizeof(TreeMessage) - 1 : 0), [&](Network& network) {
          Party party(network, test_primes[0]);
          party.session.set_key_store(&stores[network.self()]);
          const RunOptions options{"mascot", test_primes[0], 2, 40, 1 << 18};
          const std::vector networks{&network};
          ActiveProtocol protocol(options, party.session, party.fields, networks, {{{most_cope_values}, {}}, {}}, {});
          protocol.preprocessor().randoms(Domain::prime, 1);
        });
    EXPECT_TRUE(outcomes[0].caught() && stores[0].is_exposed) << name_of(tag) << ": " << outcomes[0].message;
  }
}

TEST(Anchors, EveryChangeToAStepAborts) {
  for (const size_t parties : {2, 3}) {
    sweep_steps(parties, steps_of(Sweep::anchors, parties), {}, [](Network& network) {
      KeysInMemory keys(network.self());
      for (const Word seed : {0, 1}) run_with_keys(network, keys, Maker::tinyot, seed);
    });
    sweep_steps(parties, {Tag::anchor}, {}, [](Network& network) {
      KeysInMemory keys(network.self());
      for (const Word seed : {0, 1}) run_with_keys(network, keys, Maker::mascot, seed);
    });
  }
}

void announce(Network& network, Tag tag) {
  MascotParty party(network);
  if (tag == Tag::store) party.session.broadcast_text(Tag::store, "a view");
  if (tag == Tag::clients) make_engine(party.sharing, party.mascot, network.parties(), {}, {})->tell_all({});
}

// A party may say what it likes here, so with one peer only a wrong length is a fault.
TEST(Announcements, AllHearTheSameOrAbort) {
  for (const Tag tag : steps_of(Sweep::announcements, 3)) {
    const auto body = [&](Network& network) { announce(network, tag); };
    sweep_steps(2, {tag}, {tag}, body);
    sweep_steps(3, {tag}, {}, body);
    const auto equivocate = [&](const Place& place, Message& message) {
      const bool is_length = message.size() == sizeof(size_t);
      if (place.tag == tag && place.peer == 0 && !is_length) message[0] ^= std::byte{1};
    };
    EXPECT_TRUE(is_caught(run_with_cheater(3, equivocate, body), "different broadcasts")) << name_of(tag);
  }
}

TEST(Announcements, AnOversizedLengthIsRefusedBeforeItIsAllocated) {
  const auto outcomes =
      run_with_cheater(2, flip(Tag::store, 7), [](Network& network) { announce(network, Tag::store); });
  EXPECT_EQ(outcomes[0].message, "party 1 has too much to say at step store");
}

}  // namespace
}  // namespace marbled::testing
