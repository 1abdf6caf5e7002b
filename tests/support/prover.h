// Either party of a small QuickSilver proof.
#pragma once

#include "ZK/conversion.h"

namespace marbled::testing {

/// Quick, and far too small to be secure. Its iterations are short, so a proof crosses many.
inline constexpr LpnShape toy{160, 64, 6, 8};
inline constexpr size_t prover = QuickSilver::prover, verifier = QuickSilver::verifier;

/// The AND of two bytes, or of the first and the second's complement.
inline Circuit bytewise_and(bool complements = false) {
  Netlist netlist{{8, 8}, {}, {}};
  for (Wire i = 0; i < 8; ++i) {
    netlist.gates.push_back({10 + i, complements ? 1U : 0U, false});
    netlist.gates.push_back({2 + i, 18 + 2 * i, true});
    netlist.outputs.push_back(19 + 2 * i);
  }
  return Circuit(netlist);
}

inline BitString seeded_bytes(Word seed, size_t count) {
  BitString bytes(count);
  Prg({seed, 0}).fill(bytes);
  return bytes;
}

struct Prover {
  explicit Prover(Network& network) : random({network.self(), 7}), proof(network, {}, random, toy) {}

  Planes commit(const BitString& secret) { return proof.commit(proof.is_prover() ? secret : BitString(secret.size())); }
  Planes apply(const Circuit& circuit, const BitString& a, const BitString& b) {
    CircuitCall call{&circuit, {}, a.size(), 1};
    for (const BitString* operand : {&a, &b}) call.operands.push_back(commit(*operand));
    return proof.evaluate(call);
  }

  Prg random;
  QuickSilver proof;
};

inline constexpr std::array<size_t, 3> lengths{31, 1, 8};

inline void whole_proof(Network& network) {
  Prover party(network);
  party.proof.open(party.apply(bytewise_and(), seeded_bytes(1, 4), seeded_bytes(2, 4)));
  convert_to_commitments(party.proof, party.commit(seeded_bytes(3, 40)), lengths, party.random);
}

}  // namespace marbled::testing
