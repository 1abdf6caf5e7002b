// A party with authenticated bits.
#pragma once

#include "GC/bit_engine.h"
#include "Protocols/tinyot.h"
#include "tests/support/sweep.h"

namespace marbled::testing {

struct BitParty : MascotParty {
  explicit BitParty(Network& network, Word seed = 0, const TransferPlan& plan = {})
      : MascotParty(network, default_prime, seed), tinyot(session, workers.first(), 40, plan) {}

  std::vector<Word> open(const Planes& shares) const {
    const Planes opened = tinyot.sharing().open(Tag::online, shares);
    return {opened.at(), opened.at(1)};
  }
  bool is_last() const { return session.self() + 1 == session.parties(); }

  TinyOt tinyot;
  Supply supply{mascot, session, session.parties(), {}, {}};
  BitSupply bits{tinyot, supply, {}};
};

/// Whether every party but the last stopped, and one of them for this cause.
inline bool is_caught(const std::vector<Outcome>& outcomes, std::string_view cause) {
  const std::span honest(outcomes.begin(), outcomes.end() - 1);
  return std::ranges::all_of(honest, [](const Outcome& outcome) { return outcome.status.has_value(); }) &&
         std::ranges::any_of(honest, [&](const Outcome& outcome) { return outcome.caught(cause); });
}

}  // namespace marbled::testing
