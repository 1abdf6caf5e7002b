// Both token protocols among three threads, of which one may cheat. All randomness follows from a seed, so two runs
// that differ only in an input have the same coins.
#pragma once

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <thread>

#include "Core/tls_network.h"
#include "Token/cut_and_choose.h"
#include "Token/token_yao.h"
#include "tests/support/parties.h"

namespace marbled::testing {

inline constexpr size_t the_token = 2, copies = 132, input_bits = 4;

inline Planes bits_of(Word number) {
  Planes bits = clear_bits(input_bits);
  for (size_t i = 0; i < input_bits; ++i) *bits.at(0, i) = number >> i & 1;
  return bits;
}

/// Opens the AND of the two inputs, plus the garbler's.
inline Word program(Tracer& tracer, Word own_input) {
  std::array<Future, 3> values;
  size_t outstanding = 0;
  for (const size_t owner : {evaluator, garbler}) tracer.input(owner, bits_of(own_input), {values[owner], outstanding});
  const Planes& x = values[garbler].value;
  tracer.open(tracer.add(tracer.multiply(values[evaluator].value, x), x), Opening::revealed, {values[2], outstanding});
  Word result = 0;
  for (size_t i = 0; i < input_bits; ++i) result |= *values[2].value.at(0, i) << i;
  return result;
}

inline PlanText plan_text() {
  Tracer tracer(evaluator, {});
  program(tracer, 0);
  return tracer.take_plan();
}

/// `place.peer` is the receiver, and occurrences count for each receiver.
struct Cheat {
  size_t cheater;
  Edit edit;
};

struct Trial {
  std::array<Word, 2> inputs{0b0101, 0b0011};
  Word seed = 0;
  bool is_active = true;

  std::array<Outcome, 3> outcomes{};
  std::optional<Word> output{};
  std::array<std::vector<Message>, 2> token_view{};
  std::array<std::map<Tag, std::vector<Message>>, 3> sent{};

  bool is_right() const { return output == (~inputs[evaluator] & inputs[garbler]); }
  /// In their order, from the requests to release them.
  std::vector<size_t> evaluated() const {
    std::vector<size_t> all;
    for (const Message& request : std::span(token_view[garbler]).subspan(4, copies / 2))
      all.push_back(std::to_integer<size_t>(request[offsetof(TokenRequest, count)]));
    return all;
  }
  Blocks copy_seeds() const {
    Blocks seeds(copies);
    std::ranges::copy(sent[the_token].at(Tag::token_seeds).back(), std::as_writable_bytes(std::span(seeds)).begin());
    return seeds;
  }

  void run_party(Network& peer, Network& to_token) {
    const size_t self = peer.self();
    Prg random({self, seed});
    Session session(peer, {}, random);
    Tracer blind(self, {});
    program(blind, inputs[self]);
    const Plan plan(blind.take_plan());
    TokenLink token(to_token, self);
    std::unique_ptr<PlanRun> protocol;
    if (is_active) {
      protocol = std::make_unique<KnownOutputs>(cut_and_choose(session, token, plan, blind.own_inputs(), copies));
      if (self == garbler) return;
    } else {
      protocol = std::make_unique<TokenYao>(peer, token, plan, blind.own_inputs());
    }
    Tracer tracer(self, {}, plan, *protocol);
    const Word result = program(tracer, inputs[self]);
    if (!is_active) static_cast<TokenYao&>(*protocol).finish();
    if (self == evaluator) output = result;
  }

  void run_member(size_t self, std::array<std::shared_ptr<TlsLink>, 3> links, const Cheat& cheat) {
    const auto connect = [&](size_t other) {
      const bool is_first = self < other;
      return join_links(is_first ? 0 : 1, {is_first ? nullptr : links[other], is_first ? links[other] : nullptr},
                        false);
    };
    const auto edit_for = [&](size_t receiver) {
      return [&, receiver](const Place& place, Message& message) {
        if (self == cheat.cheater) cheat.edit({place.tag, place.occurrence, receiver}, message);
        sent[self][place.tag].push_back(message);
        if (receiver == the_token) token_view[self].push_back(message);
      };
    };
    const size_t first = self == evaluator ? garbler : evaluator, second = self == the_token ? garbler : the_token;
    const auto first_link = connect(first), second_link = connect(second);
    Tampering to_first(*first_link, edit_for(first)), to_second(*second_link, edit_for(second));
    try {
      if (self != the_token) return run_party(to_first, to_second);
      Prg random({self, seed});
      Token token(random);
      serve(token, to_first, to_second);
    } catch (const Error& error) {
      outcomes[self] = {error.status(), error.what()};
    }
  }

  Trial run(const Cheat& cheat = {3, {}}) && {
    static const std::array<Identity, 3> identities;
    std::array<std::array<std::shared_ptr<TlsLink>, 3>, 3> links;
    for (size_t a = 0; a < 3; ++a) {
      for (size_t b = 0; b < a; ++b) {
        std::array<int, 2> ends{};
        EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
        links[a][b] = std::make_shared<TlsLink>(ends[0], identities[a], b, identities[b].public_key(), false);
        links[b][a] = std::make_shared<TlsLink>(ends[1], identities[b], a, identities[a].public_key(), true);
      }
    }
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (size_t self = 0; self < 3; ++self)
      threads.emplace_back([&, self] { run_member(self, std::move(links[self]), cheat); });
    threads.clear();
    return std::move(*this);
  }
};

}  // namespace marbled::testing
