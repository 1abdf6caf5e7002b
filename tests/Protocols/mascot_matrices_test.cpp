// MASCOT's triples of matrices, and the trees behind its MACs.
#include <gtest/gtest.h>

#include "Protocols/sacrifice.h"
#include "tests/support/material.h"
#include "tests/support/parties.h"

namespace marbled::testing {
namespace {

constexpr Domain domain = Domain::prime;

TEST(MascotMatrices, AreRightInEveryShape) {
  for (const auto& [parties, prime] : {std::pair{2, default_prime}, {3, test_primes[0]}, {2, test_primes[7]}}) {
    run_honestly(parties, [&modulus = prime](Network& network) {
      MascotParty party(network, modulus);
      for (const MatrixShape shape : {MatrixShape{1, 1, 1}, {9, 11, 1}, {1, 5, 7}, {4, 30, 3}}) {
        const Batch triple = party.mascot.matrix_triple(shape);
        const Planes a = party.reveal(domain, triple[0]), b = party.reveal(domain, triple[1]);
        EXPECT_EQ(distinct(a) + distinct(b), shape.left_cells() + shape.right_cells());
        EXPECT_TRUE(equal(matrix_product(*party.prime, a, b, shape), party.reveal(domain, triple[2])));
      }
    });
  }
}

TEST(MascotMatrices, TakeOneProductForEachPairOfCellsWithASpareAndASurplusRow) {
  std::vector<Block> corrections;
  const auto keep = [&](const Place& place, const Message& message) {
    const std::span blocks(reinterpret_cast<const Block*>(message.data()), message.size() / sizeof(Block));
    if (place.tag == Tag::products) corrections.insert(corrections.end(), blocks.begin(), blocks.end());
  };
  run_with_cheater(2, keep, [](Network& network) { MascotParty(network).mascot.matrix_triple({2, 3, 5}); });
  EXPECT_EQ(corrections.size(), (5 + 2) * 3 * 2 * 128);
  // With the same pads for two columns, their corrections would differ by one constant in every bit.
  const auto difference = [&](size_t bit) { return corrections[bit].high - corrections[128 + bit].high; };
  EXPECT_GT(difference(0) - difference(1) + 2, 4U);
}

TEST(MascotMatrices, AreTakenOnlyWhereTheyPay) {
  NoNetwork alone;
  const MascotParty party(alone);
  EXPECT_TRUE(party.mascot.has_matrix_triple(domain, {1, 8, 128}));
  EXPECT_FALSE(party.mascot.has_matrix_triple(domain, {1, 10'000, 1}));
  EXPECT_FALSE(party.mascot.has_matrix_triple(domain, {4, 4, 4}));
  EXPECT_FALSE(party.mascot.has_matrix_triple(Domain::binary, {64, 64, 64}));
}

// Each in turn of a kept row, the surplus row and the spare row; then the MACs of A, B and C.
TEST(MascotMatrices, AWrongProductOrMacAborts) {
  const auto run = [](Tag tag, size_t occurrence, size_t first_block, size_t blocks) {
    const auto edit = [=](const Place& place, Message& message) {
      for (size_t i = 0; place.tag == tag && place.occurrence == occurrence && i < blocks; ++i)
        message.at(sizeof(Block) * (first_block + i)) ^= std::byte{1};
    };
    return run_with_cheater(2, edit, [](Network& network) { MascotParty(network).mascot.matrix_triple({1, 1, 1}); })[0];
  };
  for (const size_t i : {0, 1, 2}) {
    EXPECT_TRUE(run(Tag::products, 0, 128 * i, 128).caught("MACs do not match"));
    EXPECT_TRUE(run(Tag::authentication, i, 0, 32).caught("MACs do not match"));
  }
}

TEST(MascotMatrices, AWrongMacAbortsBeforeARowIsOpened) {
  size_t opened = 0;
  const auto edit = [&](const Place& place, Message& message) {
    for (size_t at = 0; place.tag == Tag::authentication && at < message.size(); at += sizeof(Block))
      message[at] ^= std::byte{1};
    if (place.tag == Tag::sacrifice) opened += message.size() / sizeof(Block);
  };
  const auto body = [](Network& network) { MascotParty(network).mascot.matrix_triple({1, 5, 1}); };
  EXPECT_TRUE(run_with_cheater(2, edit, body)[0].caught("MACs do not match"));
  EXPECT_EQ(opened, 1);
}

TEST(MascotMacs, AnInconsistentTreeAborts) {
  const auto both_sums = [](const Place& place, Message& message) {
    for (const size_t side : {0, 1})
      if (place.tag == Tag::key_trees) message[side * sizeof(Block)] ^= std::byte{1};
  };
  const auto body = [](Network& network) { MascotParty(network).mascot.randoms(domain, 1); };
  EXPECT_TRUE(run_with_cheater(2, both_sums, body)[0].caught("seed tree is inconsistent"));
}

TEST(VoleCursors, HandOutEachOnceAndKeepFewForAnIdleOwner) {
  VoleCursors cursors(3);
  EXPECT_EQ(cursors.advance(100, 0), 100);
  EXPECT_EQ(cursors.advance(60, 2), 0);
  EXPECT_EQ(cursors.advance(50, std::nullopt), 50);
  EXPECT_EQ(std::tuple(cursors.next(0), cursors.next(1), cursors.next(2)), std::tuple(150, 50, 110));
  cursors.advance(1'000'000, 0);
  EXPECT_EQ(cursors.next(0) - cursors.first_kept(), size_t{1} << 17);
}

TEST(VolePool, GivesNothingAfterAFailedCheck) {
  const auto outcomes = run_with_cheater(2, flip(Tag::point_open), [](Network& network) {
    MascotParty party(network, test_primes[0]);
    Mascot silent(party.sharing, party.workers, 40, {{{most_cope_values}, {}}, {}});
    if (network.self() == 0) {
      EXPECT_THROW(silent.masks(domain, 1, 5), CheckFailed);
    }
    const Planes values = party.prime->random_vector(party.random, 3);
    network.self() == 0 ? silent.authenticate(domain, values, values, 0) : silent.masks(domain, 1, 5)[0].part(0, 1);
  });
  EXPECT_TRUE(outcomes[0].caught("discarded")) << outcomes[0].message;
}

TEST(VolePool, GivesNoCorrelationTwice) {
  Message differences;
  const auto keep = [&](const Place& place, const Message& message) {
    if (place.tag == Tag::vole_values) differences.insert(differences.end(), message.begin(), message.end());
  };
  const auto outcomes = run_with_cheater(2, keep, [](Network& network) {
    MascotParty party(network, test_primes[0]);
    Mascot silent(party.sharing, party.workers, 40, {{{most_cope_values}, {}}, {}});
    for (const std::optional<size_t> owner : {std::optional<size_t>(0), {1}, {1}, {}, {0}, {1}}) {
      Planes zeros = party.prime->vector(owner == 0 ? 150 : 100);
      zeros.zero();
      party.reveal(domain, silent.authenticate(domain, zeros, zeros, owner));
    }
  });
  EXPECT_FALSE(outcomes[0].status) << outcomes[0].message;
  Planes masks(1, 1, 400);
  ASSERT_EQ(differences.size(), masks.bytes().size());
  std::ranges::copy(differences, masks.writable_bytes().begin());
  EXPECT_EQ(distinct(masks), 400);
}

}  // namespace
}  // namespace marbled::testing
