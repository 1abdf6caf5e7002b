#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>

#include "Core/tls_network.h"
#include "tests/support/parties.h"

namespace marbled::testing {
namespace {

std::array<int, 2> socket_pair() {
  std::array<int, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  return ends;
}

struct Linked {
  std::array<int, 2> ends;
  std::unique_ptr<Network> sender, receiver;
};

Linked linked() {
  const std::array<Identity, 2> identities;
  const std::vector keys{identities[0].public_key(), identities[1].public_key()};
  const auto ends = socket_pair();
  auto connecting =
      std::async(std::launch::async, [&] { return connect_tls(0, {-1, ends[0]}, identities[0], keys, false); });
  auto receiver = connect_tls(1, {ends[1], -1}, identities[1], keys, false);
  return {ends, connecting.get(), std::move(receiver)};
}

void exchange_zeros(Network& network, Tag tag, size_t sent, size_t received) {
  const Message out(sent);
  Message in(received);
  network.exchange_each(tag, [&](size_t) { return Bytes(out); }, [&](size_t) { return MutableBytes(in); });
}

TEST(Network, AllSendLargeMessagesAtOnce) {
  run_honestly(4, [](Network& network) {
    const auto message = [](size_t from, size_t to) {
      Message bytes(3'000'000 + 1000 * from + to);
      Prg({from, to}).fill(bytes);
      return bytes;
    };
    std::vector<Message> out(4), in(4);
    for (const size_t peer : network.peers()) {
      out[peer] = message(network.self(), peer);
      in[peer].resize(message(peer, network.self()).size());
    }
    network.exchange_each(
        Tag::online, [&](size_t peer) { return Bytes(out[peer]); },
        [&](size_t peer) { return MutableBytes(in[peer]); });
    for (const size_t peer : network.peers()) EXPECT_EQ(sha256(in[peer]), sha256(message(peer, network.self())));
    EXPECT_GT(network.bytes_sent(), 9'000'000U);
  });
}

TEST(Network, GoesOnAfterRenewingItsKeys) {
  run_honestly(2, [](Network& network) {
    constexpr size_t piece = size_t{1} << 24;
    const Message out(network.self() == 0 ? piece : 0);
    Message in(piece - out.size());
    for (int i = 0; i < 66; ++i)
      network.exchange_each(Tag::online, [&](size_t) { return Bytes(out); }, [&](size_t) { return MutableBytes(in); });
    EXPECT_EQ(network.swap(Tag::hello, std::vector<Word>{4, 4})[1 - network.self()], 4U);
  });
}

TEST(Network, TheReceiverFixesTagAndLength) {
  for (const auto& [tag, size] :
       {std::pair{Tag::online, 0}, {Tag::online, 15}, {Tag::online, 1 << 24}, {Tag::hello, 16}}) {
    const auto outcomes = run_parties(2, [&, bad_tag = tag, bad_size = size](Network& network) {
      const bool cheats = network.self() == 1;
      exchange_zeros(network, cheats ? bad_tag : Tag::online, cheats ? bad_size : 16, 16);
    });
    EXPECT_TRUE(outcomes[0].caught("party 1 sent a message of the wrong kind or length")) << outcomes[0].message;
  }
}

TEST(Network, OthersLearnWhoStoppedAndNothingMore) {
  const auto outcomes = run_parties(3, [](Network& network) {
    if (network.self() == 2) throw BadInput("my salary is 123");
    exchange_zeros(network, Tag::online, 8, 8);
  });
  for (const Outcome& outcome : {outcomes[0], outcomes[1]}) {
    EXPECT_EQ(outcome.status, Status::peer_lost);
    EXPECT_TRUE(outcome.message.starts_with("party 2 stopped: it had bad input")) << outcome.message;
    EXPECT_EQ(outcome.message.find("123"), std::string::npos);
  }
}

TEST(Network, NamesAPeerThatVanished) {
  const auto outcomes = run_parties(2, [](Network& network) {
    if (network.self() == 0) exchange_zeros(network, Tag::online, 1 << 22, 8);
  });
  EXPECT_EQ(outcomes[0].status, Status::peer_lost);
  EXPECT_TRUE(outcomes[0].message.starts_with("party 1 was lost")) << outcomes[0].message;
}

TEST(Network, RefusesAnotherKeyOnEitherSide) {
  for (const size_t impostor : {0, 1}) {
    const std::array<Identity, 3> identities;
    const std::vector keys{identities[0].public_key(), identities[1].public_key()};
    const auto ends = socket_pair();
    auto other =
        std::async(std::launch::async, [&] { connect_tls(impostor, {ends[0], ends[0]}, identities[2], keys, false); });
    try {
      connect_tls(1 - impostor, {ends[1], ends[1]}, identities[1 - impostor], keys, false);
      ADD_FAILURE() << "the handshake passed";
    } catch (const CheckFailed& error) {
      EXPECT_NE(std::string(error.what()).find("does not hold the expected key"), std::string::npos);
    }
    other.wait();
  }
}

TEST(Network, RefusesAForgedRecord) {
  const auto [ends, sender, receiver] = linked();
  const std::array<unsigned char, 5 + 40> record{23, 3, 3, 0, 40};
  ASSERT_EQ(send(ends[0], record.data(), record.size(), 0), std::ssize(record));
  EXPECT_THROW(exchange_zeros(*receiver, Tag::online, 0, 8), CheckFailed);
}

TEST(Network, NothingCrossesTheSocketInTheClear) {
  const auto [ends, sender, receiver] = linked();
  auto sending = std::async(std::launch::async, exchange_zeros, std::ref(*sender), Tag::online, 1000, 0);
  std::string wire(2000, '\0');
  wire.resize(static_cast<size_t>(recv(ends[1], wire.data(), wire.size(), MSG_PEEK)));
  exchange_zeros(*receiver, Tag::online, 0, 1000);
  sending.get();
  EXPECT_EQ(wire.size(), 1000U + 8 + 22);  // our header, and a TLS 1.3 record's header, type and tag
  EXPECT_LT(std::ranges::count(wire, '\0'), 40);
}

}  // namespace
}  // namespace marbled::testing
