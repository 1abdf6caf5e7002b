#include "Token/tracer.h"

#include <bit>
#include <numeric>

namespace marbled {
namespace {

std::span<const Word> words_of(const Planes& vector) { return {vector.at(), vector.length()}; }

BitList list_of(const Planes& bits) { return {bits.at(), bits.at(1)}; }

[[noreturn]] void too_long(size_t limit, const char* what) {
  throw BadInput("this program is too long for a token, which takes " + std::to_string(limit) + what);
}

}  // namespace

void Tracer::require_plan(bool is_followed) {
  if (!is_followed) throw ProgramFailed("the run took other steps than its plan, which is a fault in Marbled");
}

template <class Numbers>
void Tracer::write(const Numbers& numbers) {
  if (run_ != nullptr) {
    require_plan(numbers.size() <= unrun_.size() && std::equal(numbers.begin(), numbers.end(), unrun_.begin()));
    unrun_ = unrun_.subspan(numbers.size());
    return;
  }
  if (text_.size() + numbers.size() > longest_plan) too_long(longest_plan, " numbers to describe it");
  text_.reserve(std::bit_ceil(text_.size() + numbers.size()));  // so that it never grows past that limit
  text_.insert(text_.end(), numbers.begin(), numbers.end());
}

template <class... Numbers>
void Tracer::write_step(Plan::Kind kind, Numbers... numbers) {
  write(std::array{static_cast<size_t>(kind), numbers...});
}

template <class Numbers>
void Tracer::write_list(const Numbers& numbers) {
  write(std::array{numbers.size()});
  write(numbers);
}

Planes Tracer::new_wires(size_t count) {
  if (wires_ + count > max_wires) too_long(max_wires, " bits of inputs and of results of operations");
  Planes wires = clear_bits(count);
  std::iota(wires.at(), wires.at(1), std::exchange(wires_, wires_ + count));
  return wires;
}

Planes Tracer::early_input(size_t owner, const Planes& bits) {
  if (owner == self_) own_inputs_.insert(own_inputs_.end(), bits.at(), bits.at(1));
  write_step(owner == evaluator ? Plan::Kind::evaluator_input : Plan::Kind::garbler_input, bits.length());
  return new_wires(bits.length());
}

// An owner masks its bits with an early input, and so they can be told to both.
Planes Tracer::late_input(const Planes& bits, std::optional<size_t> owner) {
  const Batch mask = owner ? masks(*owner, bits.length()) : Batch();
  BitList told = list_of(bits);
  if (owner) told = sum_of(told, list_of(mask[1]));
  write_step(Plan::Kind::late_input, bits.length());
  Planes wires = new_wires(bits.length());
  if (run_ != nullptr) run_->late_input(std::move(told), owner);
  return owner ? add(wires, mask[0]) : std::move(wires);
}

Batch Tracer::masks(size_t owner, size_t count) {
  Planes values = random_clear_bits(random_, count);
  if (owner != self_) values.zero();
  Planes wires = early_input(owner, values);
  return batch_of(std::move(wires), std::move(values));
}

Planes Tracer::randoms(size_t count) {
  const Batch first = masks(evaluator, count), second = masks(garbler, count);
  return add(first[0], second[0]);
}

void Tracer::open(const Planes& secrets, Opening /*kind*/, Promise bits) {
  write_step(Plan::Kind::output);
  write_list(words_of(secrets));
  BitList values(secrets.length());
  if (run_ != nullptr) run_->output(values);
  Planes opened = clear_bits(values.size());
  std::ranges::copy(values, opened.at());
  bits.keep(std::move(opened));
}

size_t Tracer::number_of(const Circuit& circuit) {
  const auto [entry, is_new] = circuits_.try_emplace(&circuit, circuits_.size());
  if (is_new) {
    const Netlist netlist = circuit.netlist();
    write_step(Plan::Kind::circuit);
    write_list(netlist.inputs);
    write(std::array{netlist.gates.size()});
    for (const auto [left, right, is_and] : netlist.gates) write(std::array{left, 2 * right + (is_and ? 1 : 0)});
    write_list(netlist.outputs);
  }
  return entry->second;
}

Planes Tracer::apply(const CircuitCall& call) {
  write_step(Plan::Kind::call, number_of(*call.circuit), call.lanes, call.stride);
  for (const Planes& operand : call.operands) write_list(words_of(operand));
  return new_wires(call.lanes * call.circuit->outputs().size());
}

Planes Tracer::by_gate(const Circuit& gate, const Planes& a, const Planes& b) {
  return apply({&gate, batch_of(a.part(0, a.length()), b.part(0, b.length())), std::max(a.length(), b.length()), 1});
}

}  // namespace marbled
