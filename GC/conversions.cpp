#include "GC/conversions.h"

#include "GC/shared_circuits.h"
#include "Protocols/dabits.h"

namespace marbled {
namespace {

constexpr size_t most_edabit_bits = size_t{1} << 18, most_bucketed = 8192;

size_t carry_bits(EdabitShape shape, size_t parties) { return shape.second ? std::bit_width(parties - 1) : 0; }

/// The low `length` bits of the sum of one number of `bits` from each party. The ripples of its adders overlap.
Circuit adder(size_t parties, size_t bits, size_t length) {
  Netlist netlist{std::vector<Wire>(parties, static_cast<Wire>(bits)), {}, std::vector<Wire>(length)};
  const auto input = [&](size_t party, size_t bit) {
    return static_cast<Wire>(bit < bits ? Netlist::first_input + party * bits + bit : 0);
  };
  const auto gate = [&](Wire left, Wire right, bool is_and = false) {
    if (left == 0 || right == 0) return is_and ? 0 : left | right;
    netlist.gates.push_back({left, right, is_and});
    return static_cast<Wire>(Netlist::first_input + parties * bits + netlist.gates.size() - 1);
  };
  for (size_t party = 0; party < parties; ++party) {
    Wire carry = 0;
    for (size_t bit = 0; bit < length; ++bit) {
      const Wire a = gate(netlist.outputs[bit], carry), b = gate(input(party, bit), carry);
      netlist.outputs[bit] = gate(a, input(party, bit));
      if (bit + 1 < length) carry = gate(carry, gate(a, b, true));
    }
  }
  return Circuit(netlist);
}

/// daBits with those of the edaBits' carries.
size_t dabits_in(const BitCounts& counts, Domain domain, size_t parties) {
  size_t total = counts.dabits[domain];
  if (domain == Domain::prime)
    for (const auto& [shape, count] : counts.edabits) total += count * carry_bits(shape, parties);
  return total;
}

size_t parts_in(const BitCounts& counts, Domain domain, size_t parties) {
  size_t total = dabits_in(counts, domain, parties);
  if (domain == Domain::binary) return total;
  for (const auto& [shape, count] : counts.edabits) total += count * shape.first;
  return total + counts.mask_bits;
}

template <class Level>
class Converter final : public Conversions {
 public:
  Converter(const Sharing<Level>& sharing, BitSupply& bits, const BitCounts& expected, size_t security,
            DabitCheck check)
      : sharing_(sharing),
        bits_(bits),
        expected_(expected),
        security_(security),
        parties_(sharing.session().parties()),
        parts_{parts_stock(Domain::prime), parts_stock(Domain::binary)},
        dabits_{dabit_stock(Domain::prime, check), dabit_stock(Domain::binary, DabitCheck::subsets)} {}

  Batch dabits(Domain domain, size_t count) override {
    used_dabits_ += count;
    return dabits_[domain].take(count);
  }

  Batch edabits(EdabitShape shape, size_t count) override {
    used_edabits_ += count;
    if (!edabits_.contains(shape))
      edabits_.emplace(
          shape,
          bits_.stock([this, shape](size_t wanted) { return make_edabits(shape, wanted); }, expected_.edabits[shape],
                      ceil_div(2 * most_edabit_bits * bits_.fields().scale() / parties_, shape.first),
                      Item{Item::Kind::edabits, Domain::prime, {shape.first, shape.second ? 1U : 0U}}));
    return edabits_.at(shape).take(count);
  }

  Planes sums(size_t bits, size_t count) override {
    const auto make = [this, bits](size_t wanted) { return batch_of(make_sums(bits, wanted)); };
    return std::move(bits_.fields().take_to_order({Item::Kind::sums, Domain::prime, {bits}}, count, make).front());
  }

 private:
  Planes make_sums(size_t bits, size_t count) {
    Planes all = sharing_.vector(Domain::prime, count);
    const size_t step = ceil_div(bits_.largest_batch(), bits);
    bits_.fields().preprocess([&] {
      for (size_t first = 0; first < count; first += step) {
        const size_t piece = std::min(step, count - first);
        all.copy(first, sum_of(parts_.prime.take(bits * piece), piece), 0, piece);
      }
    });
    return all;
  }

  Stock parts_stock(Domain domain) {
    return bits_.stock([this, domain](size_t count) { return make_parts(sharing_, bits_, domain, count, security_); },
                       parts_in(expected_, domain, parties_), bits_.largest_batch());
  }

  Stock dabit_stock(Domain domain, DabitCheck check) {
    const size_t expected = dabits_in(expected_, domain, parties_);
    if constexpr (is_active<Level>)
      if (check == DabitCheck::buckets)
        return bits_.stock([this](size_t count) { return bucketed_dabits(sharing_, bits_, count, security_); },
                           expected, most_bucketed, Item{Item::Kind::dabits, domain});
    return bits_.stock(
        [this, domain](size_t count) {
          return join_parts(sharing_, bits_.fields(), domain, parts_[domain].take(count));
        },
        expected, bits_.fields().scale() * largest_batch, Item{Item::Kind::dabits, domain});
  }

  /// The parts lie by bit and then by number.
  Planes sum_of(const BitParts& parts, size_t count) const {
    const Field& field = sharing_.field(Domain::prime);
    Planes rows = parts[1].part(0, parts[1].length());
    for (size_t owner = 1; owner < parties_; ++owner)
      field.add(rows.at(), rows.at(), parts[1 + owner].at(), rows.planes() * rows.length());
    return compose_rows(field, rows, count);
  }

  Batch make_edabits(EdabitShape shape, size_t count) {
    const BitSharing& bit_sharing = bits_.sharing();
    const size_t length = shape.first, carries = carry_bits(shape, parties_), width = bit_sharing.width();
    const BitParts parts = parts_.prime.take(length * count);
    Planes numbers = sum_of(parts, count);
    const Circuit circuit = adder(parties_, length, length + carries);
    CircuitCall call{&circuit, Batch(parties_), count, count};
    for (size_t owner = 0; owner < parties_; ++owner) call.operands[owner] = bit_sharing.part_of(parts[0], owner);
    const Planes rows = evaluate_shared(bits_, std::move(call));
    if (carries != 0) drop_carries(numbers, rows.part(length * count, carries * count), length);
    Planes side_by_side(1, length * width, count);
    for (size_t i = 0; i < count; ++i)
      for (size_t bit = 0; bit < length; ++bit)
        std::copy_n(rows.at(0, bit * count + i), width, side_by_side.at(0, i) + bit * width);
    return batch_of(std::move(numbers), std::move(side_by_side));
  }

  void drop_carries(Planes& numbers, Planes carries, size_t length) {
    const Field& field = sharing_.field(Domain::prime);
    Batch masks = dabits_.prime.take(carries.length());
    xor_words(carries.at(), carries.at(), masks[1].at(), carries.length() * carries.width());
    flip_where(sharing_, Domain::prime, masks[0], bits_.sharing().open(Tag::edabit_sum, carries));
    Planes high = compose_rows(field, masks[0], numbers.length());
    for (size_t i = 0; i < length; ++i) field.add(high.at(), high.at(), high.at(), high.planes() * high.length());
    sharing_.subtract(Domain::prime, numbers, high);
  }

  const Sharing<Level>& sharing_;
  BitSupply& bits_;
  BitCounts expected_;
  size_t security_, parties_;
  ByDomain<Stock> parts_, dabits_;
  std::map<EdabitShape, Stock> edabits_;
};

}  // namespace

void add_derived_counts(BitCounts& bits, ByDomain<Counts>& fields, size_t parties, size_t security, bool has_checks) {
  bits.and_gates += bits.garbled_gates;
  bits.randoms += 2 * bits.garbled_gates;  // a guess at the inputs' masks, which are cheap
  for (const auto& [shape, count] : bits.edabits)
    bits.and_gates += count * (parties - 1) * (shape.first + carry_bits(shape, parties) - 1);
  fields.prime.materials[static_cast<size_t>(Material::triples)] +=
      (parties - 1) * dabits_in(bits, Domain::prime, parties);
  for (const Domain domain : all_domains) {
    const size_t parts = parts_in(bits, domain, parties);
    if (parts == 0) continue;
    bits.randoms += parts + (has_checks ? security : 0);
    fields[domain].masks.resize(std::max(parties, fields[domain].masks.size()));
    for (size_t& masks : fields[domain].masks) masks += has_checks ? masks_for_parts(domain, parts, security) : parts;
  }
}

template <class Level>
std::unique_ptr<Conversions> make_conversions(const Sharing<Level>& sharing, BitSupply& bits, const BitCounts& expected,
                                              size_t security, DabitCheck check) {
  return std::make_unique<Converter<Level>>(sharing, bits, expected, security, check);
}

template std::unique_ptr<Conversions> make_conversions(const Sharing<Active>&, BitSupply&, const BitCounts&, size_t,
                                                       DabitCheck);
template std::unique_ptr<Conversions> make_conversions(const Sharing<Passive>&, BitSupply&, const BitCounts&, size_t,
                                                       DabitCheck);
template std::unique_ptr<Conversions> make_conversions(const Sharing<Cleartext>&, BitSupply&, const BitCounts&, size_t,
                                                       DabitCheck);

}  // namespace marbled
