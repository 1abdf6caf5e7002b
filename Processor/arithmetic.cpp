// Local arithmetic, which acts alike on clear values and on every plane of a share.
#include "Processor/step.h"

namespace marbled {
namespace {

/// regints wrap around, as unsigned words do.
template <class Operation>
void each_word(Word* out, Run a, Run b, size_t count, Operation operation) {
  for (size_t i = 0; i < count; ++i) out[i] = operation(a.data[i * a.step], b.data[i * b.step]);
}

void apply(const Step& step, Opcode opcode, Word* out, Run a, Run b, size_t count) {
  if (step.result_kind() == Kind::integer) {
    if (opcode == Opcode::add) return each_word(out, a, b, count, std::plus<>());
    if (opcode == Opcode::subtract) return each_word(out, a, b, count, std::minus<>());
    return each_word(out, a, b, count, std::multiplies<>());
  }
  const Field& field = step.field(step.result_kind());
  if (opcode == Opcode::add) return field.add(out, a, b, count);
  if (opcode == Opcode::subtract) return field.subtract(out, a, b, count);
  field.multiply(out, a, b, count);
}

/// A source as a run of `length` elements in each plane.
class Side {
 public:
  Side(const Planes& source, size_t length)
      : value_(source.length() == 1 ? source : Step::spread(source, length, room_)) {}
  Run plane(size_t index) const { return {value_.at(std::min(index, value_.planes() - 1)), value_.length() > 1}; }

 private:
  Planes room_;
  const Planes& value_;
};

/// A share plus or minus a clear value, on either side.
void add_public(const Step& step, const Side& a, const Side& b, Planes& out) {
  const Domain domain = domain_of(step.result_kind());
  const Field& field = step.shares().field(domain);
  const size_t secret = is_secret(step.source_kind(0)) ? 0 : 1, length = out.length();
  const Element zero{};
  Run clear = (secret == 0 ? b : a).plane(0);
  Planes negated;
  out.tile(0, step.source(secret), 0, length);
  if (step.opcode() == Opcode::subtract && secret == 1) {
    field.subtract(out.at(), repeated(zero.data()), out.at(), out.planes() * length);
  } else if (step.opcode() == Opcode::subtract) {
    negated = field.vector(clear.step == 0 ? 1 : length);
    field.subtract(negated.at(), repeated(zero.data()), clear, negated.length());
    clear.data = negated.at();
  }
  step.shares().add_public(domain, out, clear);
}

}  // namespace

void run_linear(const Step& step) {
  const size_t length = step.common_length();
  const Side a(step.source(0), length), b(step.source(1), length);
  Planes& out = step.result(length);
  if (step.opcode() != Opcode::scale && step.source_kind(0) != step.source_kind(1)) return add_public(step, a, b, out);
  for (size_t plane = 0; plane < out.planes(); ++plane)
    apply(step, step.opcode(), out.at(plane), a.plane(plane), b.plane(plane), length);
}

void run_invert(const Step& step) {
  const Planes& in = step.source();
  const Field& field = step.field(step.result_kind());
  Planes& out = step.result(in.length());
  for (size_t i = 0; i < in.length(); ++i) {
    if (field.is_zero(in.at(0, i))) throw Fault("division by zero", i);
    field.invert(out.at(0, i), in.at(0, i));
  }
}

void run_compose(const Step& step) {
  Planes room;
  step.deliver(batch_of(compose_rows(step.field(step.result_kind()), step.rows(0, room), step.lanes())));
}

void run_sum(const Step& step) {
  Planes room;
  const Planes& in = step.rows(0, room);
  const size_t length = step.size(0) * step.lanes();
  if (in.length() % length != 0) damaged("a sum has the wrong number of rows");
  Planes& out = step.result(length);
  out.zero();
  for (size_t plane = 0; plane < out.planes(); ++plane) {
    if (length == 1 && step.result_kind() != Kind::integer) {
      step.field(step.result_kind()).sum_add(out.at(plane), in.at(plane), in.length());
      continue;
    }
    for (size_t first = 0; first < in.length(); first += length)
      apply(step, Opcode::add, out.at(plane), out.at(plane), in.at(plane, first), length);
  }
}

void run_prefix_sum(const Step& step) {
  Planes room;
  const Planes& in = step.rows(0, room);
  const size_t lanes = step.lanes();
  Planes& out = step.result(in.length());
  out.copy(0, in, 0, lanes);
  for (size_t plane = 0; plane < out.planes(); ++plane)
    for (size_t first = lanes; first < in.length(); first += lanes)
      apply(step, Opcode::add, out.at(plane, first), out.at(plane, first - lanes), in.at(plane, first), lanes);
}

}  // namespace marbled
