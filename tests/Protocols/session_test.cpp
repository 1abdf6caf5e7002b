#include <gtest/gtest.h>

#include <set>

#include "tests/support/parties.h"

namespace marbled::testing {
namespace {

/// A peer that sends back whatever it gets.
struct Mirror final : Network {
  Mirror() : Network(0, 2) {}
  void exchange(Tag /*tag*/, std::span<const Bytes> outgoing, std::span<const MutableBytes> incoming) override {
    std::ranges::copy(outgoing[1], incoming[1].begin());
  }
  void announce_stop(size_t /*origin*/, Status /*status*/) noexcept override {}
  size_t bytes_sent() const override { return 0; }
};

TEST(Session, CoinsAreCommonAndFresh) {
  std::vector<std::set<Word>> coins(3);
  run_honestly(3, [&](Network& network) {
    Party party(network);
    for (int i = 0; i < 5; ++i) coins[network.self()].insert(party.session.toss_coin().low);
    EXPECT_EQ(party.session.rounds(), 6U);
  });
  EXPECT_EQ(coins[0].size(), 5U);
  EXPECT_TRUE(coins[0] == coins[1] && coins[0] == coins[2]);
}

TEST(Session, EachPartyChangesTheCoin) {
  std::set<Word> coins;
  for (const size_t changed : {0, 1, 2}) {
    run_honestly(2, [&](Network& network) {
      const Block coin = Party(network, default_prime, network.self() == changed ? 1 : 0).session.toss_coin();
      if (network.self() == 0) coins.insert(coin.low);
    });
  }
  EXPECT_EQ(coins.size(), 3U);
}

TEST(Session, MirroredCommitmentsAbort) {
  Mirror mirror;
  EXPECT_THROW(Party(mirror).session.toss_coin(), CheckFailed);
  EXPECT_THROW(Party(mirror).session.commit_and_open(Tag::mac_commit, Tag::mac_open, {}), CheckFailed);
}

TEST(Session, ReplayedCommitmentsAbort) {
  for (const bool from_another_session : {false, true}) {
    std::map<Tag, Message> first;
    const auto replay = [&](const Place& place, Message& message) {
      message = first.emplace(place.tag, message).first->second;
    };
    const auto outcomes = run_with_cheater(2, replay, [&](Network& network) {
      Party party(network);
      Session other(network, {Block{1, 0}}, party.random);
      party.session.commit_and_open(Tag::mac_commit, Tag::mac_open, {});
      (from_another_session ? other : party.session).commit_and_open(Tag::mac_commit, Tag::mac_open, {});
    });
    EXPECT_TRUE(outcomes[0].caught("opened a commitment wrongly")) << outcomes[0].message;
  }
}

TEST(Session, ACommitmentHidesItsValue) {
  std::set<Message> commitments;
  for (const Word seed : {1, 2}) {
    const auto record = [&](const Place& place, const Message& message) {
      if (place.tag == Tag::mac_commit) commitments.insert(message);
    };
    run_with_cheater(2, record, [&](Network& network) {
      Party(network, default_prime, seed).session.commit_and_open(Tag::mac_commit, Tag::mac_open, {});
    });
  }
  EXPECT_EQ(commitments.size(), 2U);
}

TEST(Session, EquivocationAbortsBothHonestPartiesBeforeACoin) {
  const auto equivocate = [](const Place& place, Message& message) {
    if (place.tag == Tag::online && place.peer == 0) message[0] ^= std::byte{1};
  };
  const auto outcomes = run_with_cheater(3, equivocate, [](Network& network) {
    Party party(network);
    party.session.broadcast(Tag::online, Word{5});
    EXPECT_TRUE(party.session.has_unchecked_broadcasts());
    party.session.toss_coin();
  });
  EXPECT_TRUE(outcomes[0].caught("different broadcasts") && outcomes[1].caught("different broadcasts"));
}

TEST(Agreement, NamesADifferentSettingOnBothSides) {
  const auto outcomes = run_parties(2, [](Network& network) {
    Prg random({network.self(), 0});
    agree(network, {{"protocol", "mascot"}, {"prime", network.self() == 0 ? "17" : "19\x1b"}}, random);
  });
  EXPECT_EQ(outcomes[0].message, "the parties disagree on the prime: party 1 has 19?, and party 0 has 17");
  EXPECT_TRUE(outcomes[1].status == Status::bad_input && outcomes[1].message.find("prime") != std::string::npos);
}

TEST(Agreement, DifferentGreetingsAbort) {
  const auto outcomes = run_with_cheater(2, flip(Tag::hello), [](Network& network) {
    Prg random({network.self(), 0});
    agree(network, {}, random);
  });
  EXPECT_TRUE(outcomes[0].caught("different greetings"));
}

}  // namespace
}  // namespace marbled::testing
