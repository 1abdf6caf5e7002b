#include <gtest/gtest.h>

#include "tests/support/prover.h"
#include "tests/support/sweep.h"

namespace marbled::testing {
namespace {

std::vector<Outcome> run_with(size_t cheater, const Edit& edit, const std::function<void(Network&)>& body) {
  return run_with_cheater(2, edit, body, cheater);
}

TEST(QuickSilver, ProvesMoreGatesThanARunOrAnIterationHolds) {
  const BitString a = seeded_bytes(1, 5000), b = seeded_bytes(2, 5000);
  BitString both(a.size());
  std::ranges::transform(a, b, both.begin(), std::bit_and<>());
  run_honestly(2, [&](Network& network) {
    Prover party(network);
    const Circuit circuit = bytewise_and();
    EXPECT_EQ(party.proof.open(party.apply(circuit, a, b)), both);
    const BitString start{std::byte{0xff}}, stream{std::byte{0xf7}, std::byte{0x7e}};
    EXPECT_EQ(party.proof.open(party.proof.fold(circuit, party.proof.constant(start), party.commit(stream))),
              BitString{std::byte{0x76}});
    party.proof.check();
    EXPECT_EQ(party.proof.and_gates(), 8 * 5002U);
  });
}

TEST(QuickSilver, CatchesAFalseGateWhoseOutputHasAValidMac) {
  const auto outcomes = run_parties(2, [](Network& network) {
    Prover party(network);
    party.proof.open(party.apply(bytewise_and(network.self() == prover), seeded_bytes(1, 1), seeded_bytes(2, 1)));
    party.proof.check();
  });
  EXPECT_TRUE(outcomes[verifier].caught("false gate")) << outcomes[verifier].message;
}

TEST(QuickSilver, CatchesAFalseValueAndThenKeepsItsDelta) {
  run_with(prover, flip(Tag::wire_values), [](Network& network) {
    Prover party(network);
    party.proof.open(party.commit(seeded_bytes(1, 3)));
    if (network.self() == prover) return party.proof.check();
    EXPECT_THROW(party.proof.give_up_delta(), CheckFailed);
    EXPECT_THROW(party.proof.check(), CheckFailed);
    EXPECT_THROW(party.proof.give_up_delta(), CheckFailed);
    EXPECT_THROW(party.proof.random_wires(1), CheckFailed);
  });
}

TEST(QuickSilver, HidesASecretBehindItsFlips) {
  Message flips;
  const auto note = [&](const Place& place, const Message& message) {
    if (place.tag == Tag::wire_flips) flips = message;
  };
  run_with(prover, note, [](Network& network) { Prover(network).commit(BitString(500)); });
  size_t ones = 0;
  for (size_t i = 0; i < 8 * flips.size(); ++i) ones += bit_at(flips, i);
  EXPECT_NEAR(static_cast<double>(ones), 2000, 160);
}

Committed converted(Network& network) {
  Prover party(network);
  return convert_to_commitments(party.proof, party.commit(seeded_bytes(3, 40)), lengths, party.random);
}

TEST(Conversion, GivesBothTheCommitmentsAndTheProverTheirOpenings) {
  std::array<Committed, 2> made;
  run_honestly(2, [&](Network& network) { made[network.self()] = converted(network); });
  EXPECT_EQ(made[prover].commitments, made[verifier].commitments);
  EXPECT_TRUE(made[verifier].blinders.empty());
  const BitString text = seeded_bytes(3, 40);
  for (size_t piece = 0, start = 0; piece < lengths.size(); start += lengths[piece++])
    EXPECT_EQ(commitment_to_text(Bytes(text).subspan(start, lengths[piece]), made[prover].blinders[piece]),
              made[verifier].commitments[piece]);
  EXPECT_NE(made[prover].blinders[0], made[prover].blinders[1]);
}

// Place 0 is the mask's. If the challenge did not hash it, a prover could fit it to false commitments.
TEST(Conversion, DrawsItsChallengeFromEveryCommitment) {
  for (size_t place = 0; place <= lengths.size(); ++place) {
    const auto replace = [&](const Place& at, Message& message) {
      if (at.tag == Tag::commitments && at.occurrence == 0)
        std::ranges::copy(bytes_of(commitment_to({5}, {7})), &message[place * sizeof(Commitment)]);
    };
    EXPECT_TRUE(run_with(prover, replace, converted)[verifier].caught("other bytes"));
  }
}

TEST(Conversion, HasACheckForEachPartOfEachMessage) {
  for (const auto& [cheater, tag, offset, cause] : std::vector<std::tuple<size_t, Tag, size_t, std::string>>{
           {verifier, Tag::conversion_pads, 0, "false pads"},
           {verifier, Tag::conversion_disclosure, 16, "other keys"},
           {verifier, Tag::conversion_disclosure, 64, "false delta"},
           {prover, Tag::conversion_opening, 0, "other bytes"},
           {prover, Tag::conversion_opening, 32, "do not open"},
           {prover, Tag::conversion_opening, 96, "another MAC"}}) {
    const Outcome honest = run_with(cheater, flip(tag, offset), converted)[1 - cheater];
    EXPECT_TRUE(honest.caught(cause)) << cause << ": " << honest.message;
  }
}

TEST(Conversion, RefusesNumbersOutsideTheField) {
  for (const auto& [cheater, tag] : {std::pair{verifier, Tag::conversion_pads},
                                     {verifier, Tag::conversion_disclosure},
                                     {prover, Tag::conversion_opening}})
    EXPECT_TRUE(run_with(cheater, all_ones(tag), converted)[1 - cheater].caught("not in the field")) << name_of(tag);
}

TEST(Conversion, EveryChangeToAStepOfTheProofAborts) {
  sweep_steps(2, steps_of(Sweep::prover, 2), {}, whole_proof, prover);
  sweep_steps(2, steps_of(Sweep::verifier, 2), {}, whole_proof, verifier);
}

TEST(Pedersen, IsHomomorphicAndRefusesWhatIsNoPoint) {
  Commitment sum = commitment_to({}, {});
  EXPECT_EQ(sum, Commitment{});
  add_multiple(sum, {3}, commitment_to({5}, {7}));
  add_multiple(sum, {1}, commitment_to({0}, {2}));
  EXPECT_EQ(sum, commitment_to({15}, {23}));
  EXPECT_THROW(add_multiple(sum, {1}, Commitment{1}), CheckFailed);
  EXPECT_THROW(commitment_to_text(BitString(32), {}), BadInput);
  EXPECT_THROW(commitment_to_text(BitString(1), exponent_field().modulus()), BadInput);
}

}  // namespace
}  // namespace marbled::testing
