// Instructions on bits, clear and secret.
#include "Processor/step.h"

namespace marbled {

void run_bit_linear(const Step& step) {
  const size_t length = step.common_length();
  const bool first_is_secret = is_secret(step.source_kind(0));
  const Planes &a = step.source(first_is_secret ? 0 : 1), &b = step.source(first_is_secret ? 1 : 0);
  if (length % a.length() != 0 || length % b.length() != 0) damaged("operands differ in length");
  if (step.opcode() == Opcode::add && is_secret(step.result_kind())) {
    const bool both_are_secret = step.source_kind(0) == step.source_kind(1);
    return step.deliver(
        batch_of(both_are_secret ? step.bits().add(a, b) : step.bits().add(a, step.bits().constants(b))));
  }
  Planes& out = step.result(length);
  out.tile(0, a, 0, length);
  Word* word = out.at();
  for (size_t i = 0; i < length; ++i) {
    const Word bit = *b.at(0, i % b.length());
    for (size_t k = 0; k < out.width(); ++k, ++word)
      *word = step.opcode() == Opcode::add ? *word ^ bit : *word & mask_from(bit);
  }
}

void run_bit_convert(const Step& step) {
  const Planes& in = step.source();
  const Kind from = step.source_kind(), to = step.result_kind();
  if (to == Kind::secret_bits) return step.deliver(batch_of(step.bits().constants(in)));
  if (to != Kind::integer && to != Kind::clear_bits) return step.deliver(batch_of(bits_in(step.field(to), in)));
  Word* out = step.result(in.length()).at();
  for (size_t i = 0; i < in.length(); ++i) {
    Element plain{*in.at(0, i)};
    if (from != Kind::integer && from != Kind::clear_bits) step.field(from).decode(plain.data(), in.at(0, i), 1);
    out[i] = plain[0] & 1;
  }
}

void run_circuit(const Step& step, const Circuit& circuit, size_t& outstanding) {
  CircuitCall call{&circuit, {}, step.lanes(), step.lanes()};
  for (size_t i = 0; i < circuit.inputs().size(); ++i) {
    const size_t length = step.source(i).length();
    if (length % (circuit.inputs()[i] * step.lanes()) != 0) damaged("an operand does not fit its circuit");
    call.lanes = std::max(call.lanes, length / circuit.inputs()[i]);
    call.operands.push_back(step.source(i).part(0, length));
  }
  Step::bounded(call.lanes * circuit.outputs().size());
  if (step.result_kind() == Kind::clear_bits) return step.deliver(batch_of(evaluate_clear(call)));
  step.bits().evaluate(std::move(call), step.immediate(1) != 0,
                       {step.future(step.instruction().results[0]), outstanding});
}

}  // namespace marbled
