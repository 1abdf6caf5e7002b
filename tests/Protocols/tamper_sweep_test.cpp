// One party of a whole run alters, cuts, replays or equivocates the messages of each protocol step in turn.
// Every honest party must then print the right result or nothing. support/steps.h lists the other sweeps.
#include <gtest/gtest.h>

#include "tests/support/parties.h"
#include "tests/support/repeatable.h"
#include "tests/support/steps.h"

namespace marbled::testing {
namespace {

const std::string right_result = "42 1 0 0 [1, 1]\n";

struct Observed {
  std::vector<Outcome> outcomes;
  std::vector<Recorder> hosts;
};

Observed run(size_t parties, const Edit& edit, Word seed = 0, const std::string& first_input = "6 3") {
  const std::string file = read_sample("every-step-" + std::to_string(parties) + "-v1.mbc");
  const Program program = load_program(std::as_bytes(std::span(file)));
  Observed observed{{}, std::vector<Recorder>(parties)};
  observed.outcomes = run_with_cheater(parties, edit, [&](Network& network) {
    seed_system_randomness({network.self(), seed});
    const InputFiles files{{{network.self(), false}, {"input", network.self() == 0 ? first_input : "7 5", ""}}};
    run_party(program, {"mascot", default_prime, parties, 40, 1 << 20}, {&network}, files,
              observed.hosts[network.self()]);
  });
  return observed;
}

/// The exchanges in which the cheater sends something, by tag.
const std::map<Tag, std::vector<size_t>>& occurrences(size_t parties) {
  static std::map<size_t, std::map<Tag, std::vector<size_t>>> known;
  if (!known.contains(parties)) {
    const Observed honest = run(parties, [&](const Place& place, const Message& message) {
      if (place.peer == 0 && !message.empty()) known[parties][place.tag].push_back(place.occurrence);
    });
    for (const Recorder& host : honest.hosts) EXPECT_EQ(host.printed, right_result);
  }
  return known[parties];
}

/// Whether the honest parties may miss the attack: it can hit an unused part, or fail only at the cheater's own end.
bool can_be_harmless(Tag tag, Attack attack) {
  const auto unused_parts = {Tag::base_ot,  Tag::ot_trees,       Tag::ot_extension, Tag::ot_challenge,
                             Tag::products, Tag::authentication, Tag::key_trees};
  const bool is_padded = tag == Tag::hello || tag == Tag::zero_shares;
  return attack != Attack::cut &&
         (std::ranges::count(unused_parts, tag) != 0 || (is_padded && attack == Attack::alter_middle));
}

void expect_abort_or_right_result(size_t parties, Tag tag, size_t occurrence, Attack attack) {
  SCOPED_TRACE("occurrence " + std::to_string(occurrence) + ", attack " + std::to_string(static_cast<int>(attack)));
  static std::map<Tag, Message> latest;  // so the first occurrence replays one of an earlier run
  bool changed = false;
  const auto edit = [&](const Place& place, Message& message) {
    if (place.tag != tag || message.empty()) return;
    const Message honest = message;
    if (place.occurrence == occurrence) changed |= apply(attack, place, latest[tag], message);
    if (place.peer == parties - 2) latest[tag] = honest;
  };
  const Observed observed = run(parties, edit, attack == Attack::replay ? 1 : 0);  // which must differ from that run
  ASSERT_TRUE(changed);
  bool caught = false;
  for (size_t party = 0; party + 1 < parties; ++party) {
    caught |= observed.outcomes[party].caught();
    EXPECT_EQ(observed.hosts[party].printed, observed.outcomes[party].status ? "" : right_result);
  }
  EXPECT_TRUE(caught || can_be_harmless(tag, attack)) << observed.outcomes[0].message;
}

TEST(Transcript, NoLengthDependsOnAnInput) {
  const auto lengths = [](const std::string& input, Word seed) {
    std::vector<std::pair<Tag, size_t>> all;
    const auto note = [&](const Place& place, const Message& message) { all.emplace_back(place.tag, message.size()); };
    EXPECT_NE(run(2, note, seed, input).hosts[0].printed, "");
    return all;
  };
  EXPECT_EQ(lengths("0 0", 0), lengths("7 255", 1));
}

class TamperSweep : public ::testing::TestWithParam<std::tuple<size_t, Tag>> {};

TEST_P(TamperSweep, AbortsOrGivesTheRightResult) {
  const size_t parties = std::get<0>(GetParam());
  const Tag tag = std::get<1>(GetParam());
  if (!steps_of(Sweep::mascot, parties).contains(tag)) {
    EXPECT_FALSE(occurrences(parties).contains(tag));
    return;
  }
  const std::vector<size_t>& all = occurrences(parties).at(tag);
  const size_t first = all.front(), middle = all[all.size() / 2], last = all.back();
  expect_abort_or_right_result(parties, tag, first, Attack::alter_start);
  expect_abort_or_right_result(parties, tag, middle, Attack::alter_middle);
  expect_abort_or_right_result(parties, tag, last, Attack::alter_start);
  expect_abort_or_right_result(parties, tag, middle, Attack::cut);
  expect_abort_or_right_result(parties, tag, middle, Attack::replay);
  if (parties > 2) expect_abort_or_right_result(parties, tag, middle, Attack::equivocate);
}

INSTANTIATE_TEST_SUITE_P(Mascot, TamperSweep,
                         ::testing::Combine(::testing::Values(2, 3),
                                            ::testing::ValuesIn(swept_steps.at(Sweep::mascot))),
                         [](const auto& test) {
                           return name_of(std::get<1>(test.param)) + "_among_" +
                                  std::to_string(std::get<0>(test.param));
                         });

}  // namespace
}  // namespace marbled::testing
