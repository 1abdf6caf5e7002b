#include "tests/support/token.h"

#include <numeric>
#include <set>

#include "tests/support/steps.h"

namespace marbled::testing {
namespace {

using Command = TokenRequest::Command;
using Stream = SeededLabels::Stream;

Block& block_at(Message& message, size_t index) { return reinterpret_cast<Block*>(message.data())[index]; }

/// With every input bit both ways.
void expect_caught(size_t catcher, const std::string& cause, const Cheat& cheat) {
  for (const Word input : {0b0000, 0b1111}) {
    const Trial trial = Trial{{input, input}}.run(cheat);
    EXPECT_TRUE(trial.outcomes[catcher].caught(cause)) << trial.outcomes[catcher].message;
    EXPECT_FALSE(trial.output);
  }
}

/// For a cheat in one copy, which the cut finds under some coins and the majority outvotes under the others.
void expect_fate_set_by_coins_alone(const std::function<Cheat(const Blocks& seeds)>& make_cheat) {
  std::set<bool> fates;
  for (Word seed = 0; fates.size() < 2 && seed < 20; ++seed) {
    const Cheat cheat = make_cheat(Trial{.seed = seed}.run().copy_seeds());
    std::set<bool> own;
    for (const Word inputs : {0, 1, 2, 3}) {
      const Trial trial = Trial{{15 * (inputs & 1), 15 * (inputs >> 1)}, seed}.run(cheat);
      EXPECT_TRUE(trial.is_right() || (trial.outcomes[evaluator].caught() && !trial.output));
      own.insert(trial.is_right());
    }
    EXPECT_EQ(own.size(), 1) << "an abort depends on an input";
    fates.merge(own);
  }
  EXPECT_EQ(fates.size(), 2);
}

/// A token that spoils the first AND gate and an output's colour in these copies, and commits to those.
Cheat bad_tables(const Blocks& seeds, const std::vector<size_t>& spoilt) {
  const auto spoil = [](std::span<GateTable> tables) {
    tables[1 + input_bits].garbler_half.low ^= 1;
    tables.back().garbler_half.low ^= 2;
  };
  return {the_token, [=](const Place& place, Message& message) {
            for (const size_t copy : spoilt) {
              if (place.tag == Tag::token_tables && block_at(message, 0) == hash_of_seed(seeds[copy])[0])
                spoil({reinterpret_cast<GateTable*>(message.data()), message.size() / sizeof(GateTable)});
              if (place.tag != Tag::token_commitments || place.peer != evaluator || place.occurrence != 1) continue;
              CopyHasher hasher;
              garble_copy(Plan(plan_text()), true, seeds[copy], [&](std::span<GateTable> tables) {
                spoil(tables);
                hasher(tables);
              });
              reinterpret_cast<Digest*>(message.data())[copy] = hasher.digest();
            }
          }};
}

/// A token that adds delta to a pad, and so turns over the evaluator's first bit in the first copies.
Cheat turned_pads(const Blocks& seeds, size_t count) {
  return {the_token, [=](const Place& place, Message& message) {
            if (place.tag == Tag::token_pads && place.peer == evaluator && place.occurrence - 1 < count)
              block_at(message, 0) ^= SeededLabels(seeds[place.occurrence - 1]).delta();
          }};
}

/// A garbler that turns over its first input bit in the first copies, and perhaps its mask as well.
Cheat other_input(const Blocks& seeds, size_t count, bool with_mask) {
  return {garbler, [=](const Place& place, Message& message) {
            for (size_t copy = 0; copy < count && place.tag == Tag::garbler_labels; ++copy) {
              const SeededLabels labels(seeds[copy]);
              const auto is_of = [&](Stream stream) {
                const Block difference = block_at(message, 0) ^ labels.zeros(stream, 1).front();
                return difference == Block{} || difference == labels.delta();
              };
              if (is_of(Stream::garbler_inputs) || (with_mask && is_of(Stream::masks)))
                block_at(message, 0) ^= labels.delta();
            }
          }};
}

/// A party that spoils the label of 1 for the other's first bit, in `count` of its offers from `first` on.
Cheat selective_failure(size_t cheater, size_t first, size_t count) {
  return {cheater, [=](const Place& place, Message& message) {
            if (place.tag == Tag::label_offers && place.occurrence - first < count) block_at(message, 1).low ^= 1;
          }};
}

TEST(Token, BothProtocolsComputeAndShowTheTokenNothingOfTheInputs) {
  for (const bool is_active : {false, true}) {
    const Trial first = Trial{{0, 0}, 7, is_active}.run();
    EXPECT_FALSE(first.token_view[garbler].empty());
    for (const auto& inputs : {std::array<Word, 2>{0b0101, 0b0011}, {0, 15}, {15, 0}, {15, 15}}) {
      const Trial trial = Trial{inputs, 7, is_active}.run();
      EXPECT_TRUE(trial.is_right()) << trial.outcomes[evaluator].message;
      EXPECT_EQ(trial.token_view, first.token_view);
    }
  }
}

TEST(Token, FortyBitsTake132Copies) {
  EXPECT_EQ(copies_for(40), 132);
  EXPECT_EQ(copies_for(80), 260);
  EXPECT_LE(copies_for(128), TokenRequest::most_copies);
}

TEST(Token, OpensHalfOfTheCopiesAndNeverReleasesThose) {
  const Trial trial = Trial{}.run();
  const Blocks seeds = trial.copy_seeds();
  std::set<Word> seen;
  for (Message message : trial.sent[garbler].at(Tag::opened_copies))
    seen.insert(hash_of_seed(block_at(message, input_bits))[0].low);
  EXPECT_EQ(seen.size(), copies / 2);
  for (Message message : trial.sent[the_token].at(Tag::token_tables)) seen.insert(block_at(message, 0).low);
  EXPECT_EQ(seen.size(), copies);
}

TEST(CheatingToken, IsCaughtOrOutvotedWithBadTables) {
  std::vector<size_t> quarter(copies / 4);
  std::iota(quarter.begin(), quarter.end(), 0);
  expect_caught(evaluator, "not the garbling of its seed", bad_tables(Trial{}.run().copy_seeds(), quarter));
  expect_fate_set_by_coins_alone([](const Blocks& seeds) { return bad_tables(seeds, {0}); });
}

// This token knows the coin, as no real one does.
TEST(CheatingToken, NeedsMostOfTheEvaluatedCopies) {
  const Trial honest = Trial{}.run();
  const std::vector<size_t> all = honest.evaluated();
  const auto with_bad = [&](std::ptrdiff_t first, std::ptrdiff_t count) {
    return Trial{}.run(bad_tables(honest.copy_seeds(), {all.begin() + first, all.begin() + first + count}));
  };
  for (const std::ptrdiff_t first : {0, 17, 34}) EXPECT_TRUE(with_bad(first, 32).is_right());
  const Trial outvoted = with_bad(0, 66);
  EXPECT_TRUE(outvoted.output && !outvoted.is_right());
}

TEST(CheatingToken, CannotChangeACopyAfterTheCut) {
  expect_caught(evaluator, "than it had committed to", {the_token, flip(Tag::token_tables, 32 * (1 + input_bits))});
}

TEST(CheatingToken, CannotTurnAnInputOverByAPad) {
  expect_caught(evaluator, "wrong pad", turned_pads(Trial{}.run().copy_seeds(), copies));
  expect_fate_set_by_coins_alone([](const Blocks& seeds) { return turned_pads(seeds, 1); });
}

TEST(CheatingToken, CannotSpoilTheGadgetsPads) {
  const size_t copy = Trial{}.run().evaluated().front();
  for (const size_t first : {size_t{1}, copies + 2})
    expect_caught(garbler, "wrong pad",
                  {the_token, [=](const Place& place, Message& message) {
                     if (place.tag == Tag::token_pads && place.peer == garbler && place.occurrence == first + copy)
                       block_at(message, 0).high ^= 1;
                   }});
}

TEST(CheatingGarbler, CannotVaryItsInput) {
  const Blocks seeds = Trial{}.run().copy_seeds();
  expect_caught(evaluator, "not its input to the gadgets", other_input(seeds, copies / 2, false));
  expect_caught(evaluator, "not that of its gadget", other_input(seeds, copies / 2, true));
  for (const bool with_mask : {false, true})
    expect_fate_set_by_coins_alone([=](const Blocks& own) { return other_input(own, 1, with_mask); });
}

TEST(CheatingGarbler, CannotGiveALabelThatIsNone) {
  expect_caught(evaluator, "wrong label of an input",
                {garbler, [](const Place& place, Message& message) {
                   if (place.tag == Tag::garbler_labels && place.occurrence >= copies) block_at(message, 0).high ^= 1;
                 }});
  expect_caught(evaluator, "not that of its gadget", {garbler, flip(Tag::garbler_labels, 8)});
}

TEST(CheatingGarbler, LearnsNothingByASelectiveFailure) {
  expect_caught(evaluator, "offered a wrong label", selective_failure(garbler, 2 * copies, copies / 4));
  expect_fate_set_by_coins_alone([](const Blocks&) { return selective_failure(garbler, 2 * copies, 1); });
  expect_caught(evaluator, "wrong seed of pads", {garbler, flip(Tag::opened_copies, 16 * (input_bits + 1))});
}

TEST(CheatingEvaluator, GetsNoLabelOfTheInputAfterABadGadget) {
  for (const size_t first : {size_t{0}, copies}) {
    const Cheat cheat = selective_failure(evaluator, first + Trial{}.run().evaluated().front(), 1);
    expect_caught(garbler, "offered a wrong label", cheat);
    const Trial trial = Trial{}.run(cheat);
    EXPECT_EQ(trial.sent[garbler].at(Tag::garbler_labels).size(), copies) << "only those of the masks";
    EXPECT_FALSE(trial.sent[garbler].contains(Tag::gadget_open));
  }
}

TEST(CheatingEvaluator, GetsNoOtherCircuitOrCopyFromTheToken) {
  expect_caught(the_token, "another plan", {evaluator, flip(Tag::token_plan, 4)});
  expect_caught(the_token, "different things", {evaluator, [](const Place& place, Message& message) {
                                                  if (place.tag == Tag::token_request && place.occurrence == 4)
                                                    message[offsetof(TokenRequest, count)] ^= std::byte{1};
                                                }});
}

TEST(Token, AnyChangedMessageGivesAnAbortOrTheRightResult) {
  const Trial honest = Trial{}.run();
  std::set<Tag> steps;
  for (size_t cheater = 0; cheater < 3; ++cheater) {
    for (const auto& [tag, messages] : honest.sent[cheater]) {
      steps.insert(tag);
      for (const Attack attack : {Attack::alter_start, Attack::alter_middle, Attack::cut, Attack::replay}) {
        if (messages.front().empty()) continue;
        const Trial trial = Trial{}.run({cheater, [&, tag = tag](const Place& place, Message& message) {
                                           if (place.tag == tag) apply(attack, place, Message(message.size()), message);
                                         }});
        // Other flips are only another input of the cheater.
        const bool is_own_affair = cheater == evaluator && tag == Tag::label_flips;
        EXPECT_TRUE(trial.is_right() || !trial.output || is_own_affair) << name_of(tag);
        EXPECT_TRUE(attack != Attack::cut || !trial.output) << name_of(tag);
      }
    }
  }
  EXPECT_EQ(steps, steps_of(Sweep::token, 2));
  // The last step is empty, so it can only grow.
  const Trial padded = Trial{}.run({evaluator, [](const Place& place, Message& message) {
                                      if (place.tag == Tag::copies_accepted) message.emplace_back();
                                    }});
  EXPECT_TRUE(padded.outcomes[garbler].caught("wrong kind or length")) << padded.outcomes[garbler].message;
}

TEST(Token, RefusesRequestsBeyondItsInterface) {
  Prg random({});
  Token token(random);
  for (const TokenRequest& request : {TokenRequest{static_cast<Command>(5)},  // NOLINT(clang-analyzer-optin.core.*)
                                      {Command::transfers, 0, 1},
                                      {Command::transfers, 1, 1, 2},
                                      {Command::transfers, 2, TokenRequest::most_pads},
                                      {Command::garble, TokenRequest::most_copies + 1},
                                      {Command::garble, 1, longest_plan + 1}})
    EXPECT_THROW(Token::agreed(request, request), CheckFailed);
  EXPECT_THROW(token.release({Command::release}, {}), CheckFailed);
  PlanText damaged = plan_text();
  damaged.pop_back();
  EXPECT_THROW(token.garble(garbling_request(damaged, 2), damaged), CheckFailed);
  token.garble(garbling_request(plan_text(), 2), plan_text());
  EXPECT_THROW(token.release({Command::release, 0, 2}, {}), CheckFailed);
}

TEST(Token, GivesEachTransferItsOwnPadsAndAFairChoice) {
  Prg random({});
  const RandomTransfers made = Token(random).transfers({Command::transfers, 2, 1000, garbler});
  EXPECT_NEAR(static_cast<double>(std::ranges::count(made.choices, 1)), 1000, 100);
  std::set<Word> pads;
  for (size_t copy = 0; copy < 2; ++copy) {
    const std::array both{chosen_pads(made.seeds[copy], BitList(1000, 0)),
                          chosen_pads(made.seeds[copy], BitList(1000, 1))};
    for (size_t i = 0; i < 1000; ++i) {
      EXPECT_EQ(made.pads[copy][i], both[made.choices[copy * 1000 + i]][i]);
      pads.insert({both[0][i].low, both[1][i].low});
    }
  }
  EXPECT_EQ(pads.size(), 4000);
}

TEST(Plan, ASecondRunCannotLeaveIt) {
  const Plan plan(plan_text());
  KnownOutputs outputs{BitList(input_bits)};
  Tracer tracer(evaluator, {}, plan, outputs);
  EXPECT_THROW(tracer.require_end(), ProgramFailed);
  EXPECT_THROW(tracer.masks(garbler, input_bits), ProgramFailed);
}

TEST(Plan, AChangedOneIsRefusedOrGarblesSafely) {
  const PlanText whole = plan_text();
  size_t refused = 0;
  for (size_t place = 0; place < whole.size(); ++place) {
    for (const std::uint32_t number : {0U, 1U, 3U, 99U, ~0U}) {
      PlanText text = whole;
      text[place] = number;
      try {
        hash_of_copy(Plan(text), {});
      } catch (const BadInput&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, whole.size());
  EXPECT_THROW(Plan({whole.begin(), whole.end() - 1}), BadInput);
}

}  // namespace
}  // namespace marbled::testing
