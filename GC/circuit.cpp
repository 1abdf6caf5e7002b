#include "GC/circuit.h"

#include <numeric>
#include <unordered_map>

#include "Core/errors.h"

namespace marbled {
namespace {

void require(bool holds, const char* cause) {
  if (!holds) throw BadInput(std::string("the bytecode is damaged: a circuit ") + cause);
}

/// Gives each wire a slot, and frees it after the wire's last use. An input has its own number.
class Slots {
 public:
  Slots(const Netlist& netlist, size_t first_gate)
      : first_gate_(first_gate), count_(first_gate), slots_(netlist.gates.size()), gate_uses_(slots_.size()) {
    for (const auto& [left, right, is_and] : netlist.gates) {
      ++uses(left);
      ++uses(right);
    }
    for (const Wire output : netlist.outputs) ++uses(output);
  }

  size_t count() const { return count_; }
  Wire of(Wire wire) const { return wire < first_gate_ ? wire : slots_[wire - first_gate_]; }
  Wire make(Wire wire) {
    Wire& slot = slots_[wire - first_gate_];
    if (free_.empty()) return slot = static_cast<Wire>(count_++);
    slot = free_.back();
    free_.pop_back();
    return slot;
  }
  void use(Wire wire) {
    if (--uses(wire) == 0) free_.push_back(of(wire));
  }

 private:
  Wire& uses(Wire wire) { return wire < first_gate_ ? input_uses_[wire] : gate_uses_[wire - first_gate_]; }

  size_t first_gate_, count_;
  std::vector<Wire> slots_, gate_uses_, free_;
  std::unordered_map<Wire, Wire> input_uses_;  // a few bytes can declare millions of inputs
};

}  // namespace

Circuit::Circuit(const Netlist& netlist)
    : inputs_(netlist.inputs), input_bits_(std::accumulate(inputs_.begin(), inputs_.end(), size_t{0})) {
  const size_t first_gate = Netlist::first_input + input_bits_, wires = first_gate + netlist.gates.size();
  require(wires <= max_wires && netlist.outputs.size() <= max_wires, "is too large");
  require(!inputs_.empty() && std::ranges::count(inputs_, 0) == 0 && !netlist.outputs.empty(),
          "lacks inputs or outputs");
  require(std::ranges::max(netlist.outputs) < wires, "has an output that is no wire");

  std::vector<Wire> depths(netlist.gates.size());
  const auto depth_of = [&](Wire wire) { return wire < first_gate ? 0 : depths[wire - first_gate]; };
  for (Wire wire = static_cast<Wire>(first_gate); wire < wires; ++wire) {
    const auto [left, right, is_and] = netlist.gates[wire - first_gate];
    require(std::max(left, right) < wire, "uses a wire before it has a value");
    const Wire depth = std::max(depth_of(left), depth_of(right));
    if (depth >= layers_.size()) layers_.resize(depth + 1);
    (is_and ? layers_[depth].ands : layers_[depth].xors).push_back({left, right, wire});
    depths[wire - first_gate] = depth + (is_and ? 1 : 0);
    and_gates_ += is_and ? 1 : 0;
  }

  // A layer's AND gates read and write in any order, so none may write where another reads.
  Slots slots(netlist, first_gate);
  const auto assign = [&](std::span<Gate> gates) {
    for (Gate& gate : gates) gate.out = slots.make(gate.out);
    for (Gate& gate : gates) {
      for (Wire* operand : {&gate.left, &gate.right}) {
        slots.use(*operand);
        *operand = slots.of(*operand);
      }
    }
  };
  for (Layer& layer : layers_) {
    for (Gate& gate : layer.xors) assign({&gate, 1});
    assign(layer.ands);
  }
  outputs_.reserve(netlist.outputs.size());
  for (const Wire output : netlist.outputs) outputs_.push_back(slots.of(output));
  slots_ = slots.count();
}

Netlist Circuit::netlist() const {
  Netlist netlist{inputs_, {}, {}};
  std::vector<Wire> wires(slots_);  // that each slot holds
  std::iota(wires.begin(), wires.end(), 0);
  const auto append = [&](const std::vector<Gate>& gates, bool is_and) {
    for (const auto [left, right, out] : gates) {
      netlist.gates.push_back({wires[left], wires[right], is_and});
      wires[out] = static_cast<Wire>(Netlist::first_input + input_bits_ + netlist.gates.size() - 1);
    }
  };
  for (const Layer& layer : layers_) {
    append(layer.xors, false);
    append(layer.ands, true);
  }
  for (const Wire slot : outputs_) netlist.outputs.push_back(wires[slot]);
  return netlist;
}

Wires::Wires(const Circuit& circuit, size_t lanes, size_t width, const Word* one)
    : circuit_(circuit), lanes_(lanes), slots_(1, width, circuit.slots() * lanes) {
  std::fill_n(at(0), lanes * width, 0);
  for (size_t lane = 0; lane < lanes; ++lane) std::copy_n(one, width, at(1, lane));
}

void Wires::load(const CircuitCall& call, size_t first) {
  const size_t width = slots_.width();
  call.each_input(first, lanes_,
                  [&](size_t bit, size_t lane, const Word* words) { std::copy_n(words, width, input(bit, lane)); });
}

void Wires::store(const CircuitCall& call, size_t first, Planes& result) {
  const size_t width = slots_.width();
  for (size_t lane = 0; lane < lanes_; ++lane) {
    Word* out = call.output(result, first + lane, 0);
    for (size_t bit = 0; bit < circuit_.outputs().size(); ++bit, out += call.stride * width)
      std::copy_n(output(bit, lane), width, out);
  }
}

std::span<const Circuit::Gate> Wires::next_layer() {
  if (next_ == circuit_.layers().size()) return {};
  const Circuit::Layer& layer = circuit_.layers()[next_++];
  kernels().xor_rows(slots_.at(), lanes_ * slots_.width(), layer.xors.data(), layer.xors.size());
  return layer.ands;
}

Planes evaluate_clear(const CircuitCall& call) {
  constexpr Word one = 1;
  Planes result = call.room_for_result(1);
  const size_t most = Wires::lanes_within(size_t{1} << 16, *call.circuit, 1);
  for (size_t first = 0; first < call.lanes; first += most) {
    Wires wires(*call.circuit, std::min(most, call.lanes - first), 1, &one);
    wires.load(call, first);
    for (auto layer = wires.next_layer(); !layer.empty(); layer = wires.next_layer())
      for (const auto [left, right, out] : layer)
        std::transform(wires.at(left), wires.at(left, wires.lanes()), wires.at(right), wires.at(out), std::bit_and<>());
    wires.store(call, first, result);
  }
  return result;
}

}  // namespace marbled
