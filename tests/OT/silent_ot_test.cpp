// Silent OT, mostly over a code that is small enough to renew its base often, and is not secure.
#include "OT/silent_ot.h"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "OT/transfer_source.h"
#include "tests/support/sweep.h"

namespace marbled::testing {
namespace {

constexpr LpnShape toy{250, 64, 6};

/// What one party holds of its transfers with one peer.
struct Held {
  Block delta;
  std::vector<Block> sent, received;
  std::vector<Word> choices;
};
using Record = std::map<size_t, Held>;

void note(Record& record, const Network& network, const Transfers& ot, size_t count, const Message& choices = {}) {
  for (const size_t peer : network.peers()) {
    Held& held = record[peer];
    held.delta = ot.delta(peer);
    held.sent.insert(held.sent.end(), ot.sent(peer), ot.sent(peer) + count);
    held.received.insert(held.received.end(), ot.received(peer), ot.received(peer) + count);
    for (size_t i = 0; i < count; ++i)
      held.choices.push_back(choices.empty() ? ot.choice(peer, i) : std::to_integer<Word>(choices[i / 8] >> i % 8) & 1);
  }
}

bool is_correlated(const Held& sender, const Held& receiver) {
  for (size_t i = 0; i < receiver.received.size(); ++i)
    if (receiver.received[i] != (sender.sent.at(i) ^ (sender.delta & mask_from(receiver.choices[i])))) return false;
  return !receiver.received.empty();
}

void expect_fresh_and_right(const std::vector<Record>& records) {
  std::vector<Word> keys;
  for (size_t party = 0; party < records.size(); ++party) {
    for (const auto& [peer, held] : records[party]) {
      EXPECT_TRUE(is_correlated(held, records[peer].at(party)));
      EXPECT_NEAR(static_cast<double>(std::ranges::count(held.choices, 1)) / static_cast<double>(held.choices.size()),
                  0.5, 0.03);
      for (const Block key : held.sent) keys.push_back(key.high);
    }
  }
  std::sort(keys.data(), keys.data() + keys.size());
  EXPECT_EQ(std::ranges::adjacent_find(keys), keys.end());
}

template <class Level>
class SilentOtTest : public ::testing::Test {};
using Levels = ::testing::Types<Active, Passive>;
TYPED_TEST_SUITE(SilentOtTest, Levels);

TYPED_TEST(SilentOtTest, RunsInOneDirectionAlone) {
  std::array<Held, 2> held;
  run_honestly(2, [&](Network& network) {
    Prg random({network.self(), 1});
    SilentOt<TypeParam> ot(network, {}, random, toy, {}, 1);
    Held& own = held[network.self()];
    for (const size_t bytes : {3, 900, 1000}) {
      ot.extend(Message(bytes, std::byte{0xaa}));
      own.delta = ot.delta(1 - network.self());
      for (size_t i = 0; i < 8 * bytes; ++i) {
        network.self() == 1 ? own.sent.push_back(ot.sent(0)[i]) : own.received.push_back(ot.received(1)[i]);
        own.choices.push_back(i % 2);
      }
    }
  });
  EXPECT_TRUE(is_correlated(held[1], held[0]));
}

TYPED_TEST(SilentOtTest, IsRightAcrossBatchesAndIterations) {
  std::vector<Record> records(3);
  run_honestly(3, [&](Network& network) {
    Prg random({network.self(), 1});
    SilentOt<TypeParam> ot(network, {}, random, toy);
    for (const size_t bytes : {1, 63, 64, 3, 900, 17}) {
      Message choices(bytes);
      random.fill(choices);
      ot.extend(choices);
      note(records[network.self()], network, ot, 8 * bytes, choices);
      ot.extend_random(5 * bytes);
      note(records[network.self()], network, ot, 5 * bytes);
    }
  });
  expect_fresh_and_right(records);
  EXPECT_NE(records[0][1].choices, records[0][2].choices);
}

TYPED_TEST(SilentOtTest, TheRealCodeIsRightAndCostsUnderHalfABit) {
  constexpr size_t count = lean_lpn.lot << lean_lpn.depth;
  std::vector<Record> records(2);
  size_t tree_bytes = 0, other_bytes = 0;
  const auto measure = [&](const Place& place, const Message& message) {
    if (place.tag >= Tag::silent_trees) (place.tag == Tag::silent_trees ? tree_bytes : other_bytes) += message.size();
  };
  run_with_cheater(2, measure, [&](Network& network) {
    Prg random({network.self(), 1});
    SilentOt<TypeParam> ot(network, {}, random);
    ot.extend_random(count);
    note(records[network.self()], network, ot, count);
  });
  expect_fresh_and_right(records);
  EXPECT_EQ(tree_bytes, count / 8192 * sizeof(Block) * (is_active<TypeParam> ? 2 * 13 + 1 : 13));
  const size_t lots = lean_lpn.trees / lean_lpn.lot,
               for_base = ceil_div(SilentOt<TypeParam>::base_count(lean_lpn), count);
  const double usable = 1 - static_cast<double>(for_base) / lots;
  EXPECT_LT(8.0 * static_cast<double>(tree_bytes + other_bytes) / count / usable, 0.5);
}

TEST(SilentOt, ItsParametersAndCodeArePinned) {
  EXPECT_EQ(quick_lpn, (LpnShape{256'000, 2304, 11, 64}));
  EXPECT_EQ(lean_lpn, (LpnShape{1'024'000, 1920, 13, 48}));
  EXPECT_EQ(field_lpn, (LpnShape{16'640, 1024, 7, 8}));
  // Solving for only the secrets that as many samples lie within, until those samples have no noise.
  for (const LpnShape& shape : {quick_lpn, lean_lpn, field_lpn}) {
    const double secrets = static_cast<double>(shape.secrets), leaves = static_cast<double>(shape.leaves());
    const double unknowns =
        secrets * std::pow(secrets / leaves / static_cast<double>(shape.trees), 1.0 / (lpn_weight - 1));
    EXPECT_GT(-unknowns * std::log2(1 - 1 / leaves) + std::log2(3 * lpn_weight * unknowns * unknowns), 170);
  }
  std::vector<std::uint32_t> places(20'000 * lpn_weight), later(2 * lpn_weight);
  lpn_places(toy, 0, 20'000, places.data());
  lpn_places(toy, 700, 2, later.data());
  EXPECT_TRUE(std::equal(later.begin(), later.end(), &places[700 * lpn_weight]));
  for (std::uint32_t place = 0; place < toy.secrets; ++place) EXPECT_NEAR(std::ranges::count(places, place), 800, 130);
}

/// Party 1 edits its messages. Returns whether party 0 caught it; if not, what party 0 received must be right.
bool aborts_or_stays_right(const Edit& edit, Word seed) {
  std::vector<Record> records(2);
  const auto outcomes = run_with_cheater(2, edit, [&](Network& network) {
    Prg random({network.self(), seed});
    SilentOt<Active> ot(network, {}, random, toy);
    try {
      ot.extend_random(512);
    } catch (const CheckFailed&) {
      EXPECT_THROW(ot.extend_random(1), CheckFailed);
      throw;
    }
    note(records[network.self()], network, ot, 512);
  });
  if (outcomes[0].status) {
    EXPECT_TRUE(outcomes[0].caught("inconsistent trees")) << outcomes[0].message;
  } else {
    EXPECT_TRUE(is_correlated(records[1][0], records[0][1]));
  }
  return outcomes[0].status.has_value();
}

TEST(SilentOt, ASampleSumsTheSecretsAtItsPlaces) {
  constexpr size_t count = (1 << 20) + 1500;  // in three stretches. One left out would show its noise.
  std::vector<Block> secrets(2 * toy.secrets), samples(2 * count), expected(samples.size());
  Prg({1, 1}).fill(std::as_writable_bytes(std::span(secrets)));
  std::vector<std::uint32_t> places(count * lpn_weight);
  lpn_places(toy, 64, count, places.data());
  for (size_t i = 0; i < places.size(); ++i)
    for (const size_t side : {0, 1})
      expected[side * count + i / lpn_weight] ^= secrets.at(size_t{2} * places[i] + side);
  add_lpn_samples(toy, secrets.data(), 64, std::span(samples).first(count), std::span(samples).last(count));
  EXPECT_EQ(samples, expected);
  for (size_t i = 0; i < toy.secrets; ++i) secrets[i] = secrets[2 * i];
  add_lpn_samples(toy, secrets.data(), 64, std::span(samples).first(count), {});
  EXPECT_EQ(std::count(samples.begin(), samples.begin() + count, Block{}), count);
}

TEST(SilentOt, ACorruptLevelAbortsOrLeavesTheCorrelationRight) {
  constexpr size_t tree_bytes = (2 * toy.depth + 1) * sizeof(Block);
  for (size_t level = 0; level < toy.depth; ++level) {
    // The receiver reads one side of a level, so exactly one of the two changes reaches it.
    const size_t first = level * tree_bytes + 2 * level * sizeof(Block) + 5;
    EXPECT_NE(aborts_or_stays_right(flip(Tag::silent_trees, first), level),
              aborts_or_stays_right(flip(Tag::silent_trees, first + sizeof(Block)), level));
  }
  EXPECT_TRUE(aborts_or_stays_right(flip(Tag::silent_trees, 8 * tree_bytes - 1), 0));
  EXPECT_FALSE(
      aborts_or_stays_right(flip(Tag::silent_trees, tree_bytes - sizeof(Block)), 0));  // it cannot take the noise out
  EXPECT_TRUE(aborts_or_stays_right(flip(Tag::silent_response), 0));
}

TEST(SilentOt, EveryChangeToAStepAbortsOrIsHarmless) {
  const auto body = [](Network& network) {
    constexpr size_t count = 512;
    Prg random({network.self(), 1});
    SilentOt<Active> ot(network, {}, random, toy);
    ot.extend_random(count);
    std::vector<std::vector<Block>> keys(network.parties());  // and then delta
    for (const size_t peer : network.peers()) {
      keys[peer].assign(ot.sent(peer), ot.sent(peer) + count);
      keys[peer].push_back(ot.delta(peer));
    }
    keys = network.swap_vectors(Tag::online, keys);
    Record record;
    note(record, network, ot, count);
    for (const size_t peer : network.peers())
      EXPECT_TRUE(is_correlated({keys[peer].back(), keys[peer], {}, {}}, record[peer]));
  };
  // A receiver reads one side of each level.
  for (const size_t parties : {2, 3})
    sweep_steps(parties, steps_of(Sweep::silent_ot, parties), {Tag::silent_trees}, body);
}

// Unmasked, the receiver's claim would be a sum of one coefficient from each tree. With trees of two leaves, all such
// sums can be tried, and so can their differences between two lots that shared a mask.
TEST(SilentOt, EachCheckHidesWhereTheNoiseIs) {
  constexpr size_t trees = LpnShape{}.lot;
  std::vector<std::set<Word>> masks;  // for each lot, what its mask would be under every guess
  const auto guess = [&](const Place& place, const Message& message) {
    if (place.tag != Tag::silent_challenge) return;
    std::array<Block, 2> seed_and_claim;
    std::ranges::copy(message, writable_bytes_of(seed_and_claim).begin());
    const auto weights = Prg(seed_and_claim[0]).next<std::array<Block, 2 * trees>>();
    masks.emplace_back();
    for (size_t places = 0; places < size_t{1} << trees; ++places) {
      Block mask = seed_and_claim[1];
      for (size_t tree = 0; tree < trees; ++tree) mask ^= weights[2 * tree + (places >> tree & 1)];
      masks.back().insert(mask.low);
    }
  };
  run_with_cheater(2, guess, [](Network& network) {
    Prg random({network.self(), 1});
    SilentOt<Active> ot(network, {}, random, {20, 64, 1});
    for (int lot = 0; lot < 2; ++lot) ot.extend_random(2 * trees);
  });
  ASSERT_EQ(masks.size(), 2U);
  EXPECT_FALSE(masks[0].contains(0));
  EXPECT_TRUE(std::ranges::none_of(masks[0], [&](Word mask) { return masks[1].contains(mask); }));
}

TEST(TransferSource, PicksSilentOtForLongJobsOnSlowLinks) {
  constexpr size_t endless = size_t{1} << 40;
  EXPECT_FALSE(fastest_silent_ot(0, endless));
  EXPECT_FALSE(fastest_silent_ot(160, 100'000));
  EXPECT_EQ(fastest_silent_ot(16, endless), quick_lpn);
  EXPECT_EQ(fastest_silent_ot(320, 1'000'000), quick_lpn);
  EXPECT_EQ(fastest_silent_ot(320, endless), lean_lpn);
  for (const size_t expected : {size_t{0}, size_t{1} << 22}) {
    std::vector<bool> was_silent;
    const auto watch = [&](const Place& place, const Message& /*message*/) {
      if (place.tag == Tag::silent_trees) was_silent.back() = true;
    };
    run_with_cheater(2, watch, [&](Network& network) {
      Prg random({network.self(), 1});
      TransferSource<Passive> source(network, {}, random, {160, expected});
      for (int batch = 0; batch < 4; ++batch) {
        if (network.self() == 1) was_silent.push_back(false);
        source.extend_random(size_t{1} << 17);
      }
    });
    EXPECT_EQ(was_silent, (std::vector{expected != 0, expected != 0, expected != 0, true}));
  }
}

}  // namespace
}  // namespace marbled::testing
