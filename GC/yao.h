// Yao's garbled circuits with half-gates (Zahur, Rosulek and Evans, Eurocrypt 2015), for two parties that follow the
// protocol. Party 0 garbles, and streams the tables to party 1 as it goes. The hash is the tweakable one of Guo, Katz,
// Wang and Yu (S&P 2020), under a key that changes often.
// Party 0 holds a wire's label of 0 and party 1 the label of its value, so their lowest bits share that value.
#pragma once

#include "GC/circuit.h"
#include "Protocols/bit_source.h"

namespace marbled {

class Yao final : public BitMaker<Passive> {
 public:
  explicit Yao(Session& session);

  const BitSharing& sharing() const override { return sharing_; }
  Planes randoms(size_t count) override;
  Batch masks(size_t owner, size_t count) override;
  Batch triples(size_t /*count*/) override { throw std::logic_error("garbling takes no triples"); }

  /// Neither party waits for an answer.
  Planes evaluate(const CircuitCall& call);
  size_t and_gates() const { return gates_; }

 private:
  struct Table {
    Block garbler_half, evaluator_half;
  };

  bool is_garbler() const { return session_.self() == 0; }
  Block delta() const { return *BitSharing::blocks(sharing_.one()); }
  void run_layer(Wires& wires, std::span<const Circuit::Gate> layer);
  /// The AND gates of `count` pairs of labels. The results replace `left`.
  void run_gates(Block* left, const Block* right, size_t count);
  void decrypt(Block* left, const Block* right, size_t count, const Table* tables) const;

  Session& session_;
  BitSharing sharing_;
  std::unique_ptr<CorrelatedOt<Passive>> transfers_;
  AesKey key_{};
  std::vector<Table> message_;
  size_t used_ = 0;    // of the message
  size_t unsent_ = 0;  // gates of the call that no message holds yet
  Word gates_ = 0, key_expires_ = 0;
};

}  // namespace marbled
