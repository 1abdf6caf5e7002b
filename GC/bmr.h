// Circuits under BMR. Each is garbled as it comes, and all are evaluated together once a result is needed, in two
// rounds whatever their depth. Shared bits go in, and shared bits come out.
// Until then a result is a share of its wire's mask and, in one more word, the wire's number; a plain share has 0.
#pragma once

#include "GC/bmr_tables.h"
#include "GC/circuit.h"

namespace marbled {

class Bmr {
 public:
  explicit Bmr(BitSupply& supply) : supply_(supply), sharing_(supply.sharing()), tables_(supply) {}

  size_t width() const { return sharing_.width() + 1; }
  /// Shares as wires.
  Planes widened(const Planes& shares) const;
  /// The operands are wires, and so is the result.
  Planes apply(const CircuitCall& call);
  /// Wires as shares, after evaluating what they wait for.
  Planes settled(const Planes& wires);
  /// Once no wire is held any more.
  void forget_wires();

  size_t and_gates() const { return and_gates_; }

 private:
  /// Some lanes of a call. Its outputs have consecutive numbers, by lane and then by bit.
  struct Piece {
    const Circuit* circuit;
    size_t lanes;
    std::vector<Wire> inputs;  // among the waiting wires, by lane and then by bit
    Wire first_output;
  };

  Word number(const Word* wire) const { return wire[sharing_.width()]; }
  bool is_waiting(const Word* wire) const { return number(wire) >= masked_values_.size(); }
  void write_share(const Word* wire, Word* share) const;
  Wire new_wire(Block key);
  /// A random mask and key for each of `count` wires.
  Planes fresh_wires(size_t count);
  void garble_inputs(const CircuitCall& call, size_t first, Wires& wires, Piece& piece);
  void garble(const CircuitCall& call, size_t first, size_t lanes, Planes& result);
  /// Every party's label of each waiting wire, with those of the inputs filled in.
  Planes input_labels();
  void evaluate(const Piece& piece, Planes& labels);
  void evaluate();

  BitSupply& supply_;
  const BitSharing& sharing_;
  BmrTables tables_;
  std::vector<bool> masked_values_{false};  // of the evaluated wires, by number
  std::vector<Block> keys_;                 // of the waiting wires, which follow those
  std::vector<Wire> entries_;               // the waiting wires that shares enter by
  std::vector<Word> masked_entries_;
  std::vector<Piece> pieces_;
  size_t waiting_bytes_ = 0, and_gates_ = 0;
};

}  // namespace marbled
