#include "GC/bmr.h"

namespace marbled {
namespace {

/// Gates are evaluated early once they take this much, so that a long run stays small.
constexpr size_t most_waiting_bytes = size_t{1} << 27;
constexpr size_t wire_words = size_t{1} << 17, pass_gates = 256;

}  // namespace

Planes Bmr::widened(const Planes& shares) const {
  Planes wires(1, width(), shares.length());
  wires.zero();
  for (size_t i = 0; i < shares.length(); ++i) std::copy_n(shares.at(0, i), sharing_.width(), wires.at(0, i));
  return wires;
}

void Bmr::write_share(const Word* wire, Word* share) const {
  std::copy_n(wire, sharing_.width(), share);
  if (masked_values_[number(wire)]) xor_words(share, share, sharing_.one(), sharing_.width());
}

Planes Bmr::settled(const Planes& wires) {
  Planes shares = sharing_.vector(wires.length());
  for (size_t i = 0; i < wires.length(); ++i) {
    if (is_waiting(wires.at(0, i))) evaluate();
    write_share(wires.at(0, i), shares.at(0, i));
  }
  return shares;
}

void Bmr::forget_wires() { masked_values_.resize(1); }

Wire Bmr::new_wire(Block key) {
  keys_.push_back(key);
  return static_cast<Wire>(keys_.size() - 1);
}

Planes Bmr::fresh_wires(size_t count) {
  const size_t share = sharing_.width();
  Planes wires(1, share + 2, count);
  if (count == 0) return wires;
  const Planes masks = supply_.take_randoms(count);
  for (size_t i = 0; i < count; ++i) {
    const auto key = sharing_.session().random().next<Block>();
    std::copy_n(masks.at(0, i), share, wires.at(0, i));
    *BitSharing::blocks(wires.at(0, i) + share) = {key.low & ~Word{1}, key.high};
  }
  return wires;
}

// Every share enters under a fresh mask, so the masked values of a whole circuit are independent of the secrets.
void Bmr::garble_inputs(const CircuitCall& call, size_t first, Wires& wires, Piece& piece) {
  const size_t share = sharing_.width();
  size_t entering = 0;
  call.each_input(first, piece.lanes, [&](size_t, size_t, const Word* wire) { entering += is_waiting(wire) ? 0 : 1; });
  const Planes fresh = fresh_wires(entering);
  entering = 0;
  call.each_input(first, piece.lanes, [&](size_t bit, size_t lane, const Word* wire) {
    Word* input = wires.input(bit, lane);
    Block& key = *BitSharing::blocks(input + share);
    if (is_waiting(wire)) {
      std::copy_n(wire, share, input);
      key = keys_[piece.inputs.emplace_back(number(wire) - masked_values_.size())];
      return;
    }
    std::copy_n(fresh.at(0, entering++), fresh.width(), input);
    entries_.push_back(piece.inputs.emplace_back(new_wire(key)));
    masked_entries_.resize(masked_entries_.size() + share);
    Word* masked = &masked_entries_[masked_entries_.size() - share];
    write_share(wire, masked);
    xor_words(masked, masked, input, share);
  });
}

// NOT flips the mask, and keeps the labels.
void Bmr::garble(const CircuitCall& call, size_t first, size_t lanes, Planes& result) {
  const size_t share = sharing_.width();
  std::vector<Word> one(sharing_.one(), sharing_.one() + share);
  one.resize(share + 2);
  Wires wires(*call.circuit, lanes, one.size(), one.data());
  Piece piece{call.circuit, lanes, {}, 0};
  garble_inputs(call, first, wires, piece);
  for (auto layer = wires.next_layer(); !layer.empty(); layer = wires.next_layer()) {
    const Planes fresh = fresh_wires(layer.size() * lanes);
    for (size_t i = 0; i < layer.size(); ++i) {
      const auto [left, right, out] = layer[i];
      std::copy_n(fresh.at(0, i * lanes), lanes * fresh.width(), wires.at(out));
      for (size_t lane = 0; lane < lanes; ++lane)
        tables_.add_gate(wires.at(left, lane), wires.at(right, lane), wires.at(out, lane));
    }
  }
  piece.first_output = static_cast<Wire>(keys_.size());
  for (size_t lane = 0; lane < lanes; ++lane) {
    for (size_t bit = 0; bit < call.circuit->outputs().size(); ++bit) {
      Word* out = call.output(result, first + lane, bit);
      std::copy_n(wires.output(bit, lane), share, out);
      out[share] = masked_values_.size() + new_wire(*BitSharing::blocks(wires.output(bit, lane) + share));
    }
  }
  pieces_.push_back(std::move(piece));
}

Planes Bmr::apply(const CircuitCall& call) {
  const Circuit& circuit = *call.circuit;
  const size_t lane_bytes = circuit.and_gates() * tables_.bytes_per_gate() + sizeof(Piece) +
                            (circuit.input_bits() + circuit.outputs().size()) * 2 * width() * sizeof(Word);
  const size_t most =
      std::min(Wires::lanes_within(wire_words, circuit, width() + 1), ceil_div(most_waiting_bytes / 4, lane_bytes));
  Planes result = call.room_for_result(width());
  for (size_t first = 0; first < call.lanes; first += most) {
    const size_t lanes = std::min(most, call.lanes - first);
    if (waiting_bytes_ > most_waiting_bytes) evaluate();
    supply_.fields().preprocess([&] { garble(call, first, lanes, result); });
    waiting_bytes_ += lanes * lane_bytes;
  }
  and_gates_ += call.lanes * circuit.and_gates();
  return result;
}

Planes Bmr::input_labels() {
  Session& session = sharing_.session();
  session.compare_broadcasts();  // parties that were given different inputs would show labels for different values
  Planes masked = sharing_.vector(entries_.size()), labels(1, 2 * session.parties(), keys_.size());
  std::ranges::copy(masked_entries_, masked.at());
  const Planes values = sharing_.open(Tag::masked_wires, masked);
  std::vector<std::vector<Block>> all(session.parties(), std::vector<Block>(entries_.size()));
  for (size_t i = 0; i < entries_.size(); ++i)
    all[session.self()][i] = keys_[entries_[i]] ^ (sharing_.delta() & mask_from(*values.at(0, i)));
  session.send_all(Tag::input_labels, std::as_bytes(std::span(all[session.self()])),
                   [&](size_t peer) { return std::as_writable_bytes(std::span(all[peer])); });
  for (size_t i = 0; i < entries_.size(); ++i)
    for (size_t party = 0; party < all.size(); ++party)
      BitSharing::blocks(labels.at(0, entries_[i]))[party] = all[party][i];
  return labels;
}

void Bmr::evaluate(const Piece& piece, Planes& labels) {
  const size_t parties = sharing_.session().parties(), lanes = piece.lanes, words = labels.width();
  const size_t input_bits = piece.circuit->input_bits(), output_bits = piece.circuit->outputs().size();
  Wires wires(*piece.circuit, lanes, words, std::vector<Word>(words).data());
  for (size_t i = 0; i < piece.inputs.size(); ++i)
    std::copy_n(labels.at(0, piece.inputs[i]), words, wires.input(i % input_bits, i / input_bits));
  std::vector<Block> left, right;
  for (auto layer = wires.next_layer(); !layer.empty(); layer = wires.next_layer()) {
    for (size_t first = 0; first < layer.size() * lanes; first += pass_gates) {
      const size_t count = std::min(pass_gates, layer.size() * lanes - first);
      const auto each_label = [&](Wire Circuit::Gate::* side, auto visit) {
        for (size_t i = 0; i < count; ++i) {
          Block* wire = BitSharing::blocks(wires.at(layer[(first + i) / lanes].*side, (first + i) % lanes));
          for (size_t party = 0; party < parties; ++party) visit(wire[party], party * count + i);
        }
      };
      left.resize(parties * count);
      right.resize(parties * count);
      each_label(&Circuit::Gate::left, [&](Block label, size_t place) { left[place] = label; });
      each_label(&Circuit::Gate::right, [&](Block label, size_t place) { right[place] = label; });
      tables_.evaluate(left.data(), right.data(), count);
      each_label(&Circuit::Gate::out, [&](Block& label, size_t place) { label = left[place]; });
    }
  }
  for (size_t i = 0; i < lanes * output_bits; ++i)
    std::copy_n(wires.output(i % output_bits, i / output_bits), words, labels.at(0, piece.first_output + i));
}

void Bmr::evaluate() {
  tables_.garble();
  Planes labels = input_labels();
  for (const Piece& piece : pieces_) evaluate(piece, labels);
  for (size_t i = 0; i < labels.length(); ++i)
    masked_values_.push_back((BitSharing::blocks(labels.at(0, i))[sharing_.session().self()].low & 1) != 0);
  tables_.clear();
  keys_.clear();
  entries_.clear();
  masked_entries_.clear();
  pieces_.clear();
  waiting_bytes_ = 0;
}

}  // namespace marbled
