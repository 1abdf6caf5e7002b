#include "GC/yao.h"

#include "OT/soft_spoken.h"

namespace marbled {
namespace {

constexpr size_t garbler = 0, evaluator = 1;
/// Gates in one pass through AES, in one message, and under one key; and the words of the wires that run together.
constexpr size_t pass_gates = 128, message_gates = 3840, key_gates = size_t{1} << 16, wire_words = size_t{1} << 16;

using Labels = std::array<Block, pass_gates>;

std::vector<Word> label_of_one(Session& session) {
  if (session.self() != garbler) return {0, 0};
  const auto delta = session.random().next<Block>();
  return {delta.low | 1, delta.high};
}

Word colour(Block label) { return mask_from(label.low & 1); }

}  // namespace

Yao::Yao(Session& session) : session_(session), sharing_(session, label_of_one(session)) {
  if (session.parties() != 2) throw BadInput("yao is for two parties; semi and bmr take more");
}

// The evaluator's labels come by correlated transfers. The garbler's need no message: the evaluator holds zero.
Batch Yao::masks(size_t owner, size_t count) {
  Planes labels = sharing_.vector(count), values = random_clear_bits(session_.random(), count);
  labels.zero();
  if (owner != session_.self()) values.zero();
  if (owner == garbler) {
    sharing_.add_public(labels, values.at());
    return batch_of(std::move(labels), std::move(values));
  }
  if (!transfers_)
    transfers_ = std::make_unique<SoftSpoken<Passive>>(session_.network(), Hasher("Yao").add(session_.id()).digest(),
                                                       session_.random(), DeltaKind::odd,
                                                       is_garbler() ? std::optional(delta()) : std::nullopt);
  std::vector<Word> choices;
  pack_bits(values, choices);
  transfers_->extend(std::as_bytes(std::span(choices)));
  const Block* blocks = is_garbler() ? transfers_->sent(evaluator) : transfers_->received(garbler);
  for (size_t i = 0; i < count; ++i)
    *BitSharing::blocks(labels.at(0, i)) = {(blocks[i].low & ~Word{1}) | *values.at(0, i), blocks[i].high};
  return batch_of(std::move(labels), std::move(values));
}

Planes Yao::randoms(size_t count) {
  Planes labels = std::move(masks(evaluator, count).front());
  sharing_.add_public(labels, random_clear_bits(session_.random(), count).at());
  return labels;
}

void Yao::decrypt(Block* left, const Block* right, size_t count, const Table* tables) const {
  Labels left_pads, right_pads;
  kernels().hash_blocks(key_, left, {}, {gates_, 0}, left_pads.data(), count);
  kernels().hash_blocks(key_, right, {}, {gates_, 1}, right_pads.data(), count);
  for (size_t i = 0; i < count; ++i)
    left[i] = left_pads[i] ^ (tables[i].garbler_half & colour(left[i])) ^ right_pads[i] ^
              ((tables[i].evaluator_half ^ left[i]) & colour(right[i]));
}

void Yao::run_gates(Block* left, const Block* right, size_t count) {
  const auto pass_message = [&] {
    session_.network().pass(Tag::half_gates, garbler, std::as_writable_bytes(std::span(message_)));
  };
  while (count != 0) {
    if (used_ == message_.size()) {
      message_.resize(std::min(message_gates, unsent_));
      unsent_ -= message_.size();
      used_ = 0;
      if (!is_garbler()) pass_message();
    }
    if (gates_ >= key_expires_) {
      kernels().expand_key(Hasher("half-gates key").add(session_.id(), gates_).digest()[0], key_);
      key_expires_ = gates_ + key_gates;
    }
    const size_t piece = std::min(count, message_.size() - used_);
    if (is_garbler()) {
      kernels().garble_halves(key_, delta(), gates_, left, right, reinterpret_cast<Block*>(&message_[used_]), piece);
    } else {
      decrypt(left, right, piece, &message_[used_]);
    }
    used_ += piece;
    gates_ += piece;
    left += piece;
    right += piece;
    count -= piece;
    if (is_garbler() && used_ == message_.size()) pass_message();
  }
}

void Yao::run_layer(Wires& wires, std::span<const Circuit::Gate> layer) {
  const size_t lanes = wires.lanes(), together = pass_gates / lanes;
  Block* slots = BitSharing::blocks(wires.at(0));
  Labels left, right;
  for (size_t first = 0; first < layer.size(); first += together) {
    const auto gates = layer.subspan(first, std::min(together, layer.size() - first));
    for (size_t i = 0; i < gates.size(); ++i) {
      std::copy_n(slots + gates[i].left * lanes, lanes, &left[i * lanes]);
      std::copy_n(slots + gates[i].right * lanes, lanes, &right[i * lanes]);
    }
    run_gates(left.data(), right.data(), gates.size() * lanes);
    for (size_t i = 0; i < gates.size(); ++i) std::copy_n(&left[i * lanes], lanes, slots + gates[i].out * lanes);
  }
}

Planes Yao::evaluate(const CircuitCall& call) {
  Planes result = call.room_for_result(sharing_.width());
  const size_t most =
      std::min(pass_gates, std::bit_floor(Wires::lanes_within(wire_words, *call.circuit, sharing_.width())));
  unsent_ = call.lanes * call.circuit->and_gates();
  for (size_t first = 0; first < call.lanes; first += most) {
    Wires wires(*call.circuit, std::min(most, call.lanes - first), sharing_.width(), sharing_.one());
    wires.load(call, first);
    for (auto layer = wires.next_layer(); !layer.empty(); layer = wires.next_layer()) run_layer(wires, layer);
    wires.store(call, first, result);
  }
  return result;
}

}  // namespace marbled
