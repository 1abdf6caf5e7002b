// Instructions that select, join and address elements.
#include "Processor/step.h"

namespace marbled {
namespace {

[[noreturn]] void out_of_range(Word index, size_t length) {
  throw Fault("index " + std::to_string(static_cast<std::int64_t>(index)) + " is out of range for a length of " +
              std::to_string(length));
}

void require_cells(Word address, size_t count, const Planes& memory) {
  if (address > memory.length() || count > memory.length() - address)
    throw Fault("address " + std::to_string(static_cast<std::int64_t>(address)) + " is outside the program's memory");
}

}  // namespace

void run_slice(const Step& step) {
  Planes room;
  const Planes& in = step.rows(0, room);
  const size_t lanes = step.lanes(), count = step.size(1);
  const std::int64_t start = step.immediate(0), stride = step.immediate(2);
  const auto row = [&](size_t i) { return static_cast<size_t>(start + static_cast<std::int64_t>(i) * stride); };
  if (std::max(row(0), row(count - 1)) >= in.length() / lanes) damaged("a slice is out of range");
  Planes& out = step.result(count * lanes);
  if (stride == 1) return out.copy(0, in, row(0) * lanes, count * lanes);
  if (stride == 0) return out.tile(0, in.part(row(0) * lanes, lanes), 0, count * lanes);
  for (size_t i = 0; i < count; ++i) out.copy(i * lanes, in, row(i) * lanes, lanes);
}

void run_gather(const Step& step) {
  Planes room;
  const Planes &in = step.rows(0, room), &rows = step.source(1);
  const size_t lanes = step.lanes(), available = in.length() / lanes;
  Planes& out = step.result(rows.length() * lanes);
  for (size_t i = 0; i < rows.length(); ++i) {
    const Word row = *rows.at(0, i);
    if (row >= available) out_of_range(row, available);
    out.copy(i * lanes, in, row * lanes, lanes);
  }
}

void run_concatenate(const Step& step) {
  const size_t parts = step.instruction().sources.size();
  const auto length_of = [&](size_t i) { return std::max(step.source(i).length(), step.lanes()); };
  size_t total = 0;
  for (size_t i = 0; i < parts; ++i) total += length_of(i);
  Planes& out = step.result(total);
  for (size_t i = 0, position = 0; i < parts; position += length_of(i++))
    out.tile(position, step.source(i), 0, length_of(i));
}

void run_sequence(const Step& step) {
  const auto base = static_cast<Word>(step.number(0)), stride = static_cast<Word>(step.number(1));
  Word* out = step.result(step.size(0)).at();
  for (size_t i = 0; i < step.size(0); ++i) out[i] = base + i / step.size(1) % step.size(2) * stride;
}

void run_index(const Step& step) {
  Planes base_room, index_room;
  const size_t length = step.common_length();
  const Word* bases = Step::spread(step.source(0), length, base_room).at();
  const Word* indices = Step::spread(step.source(1), length, index_room).at();
  Word* out = step.result(length).at();
  for (size_t i = 0; i < length; ++i) {
    if (indices[i] >= step.size(0)) out_of_range(indices[i], step.size(0));
    out[i] = bases[i] + indices[i] * step.size(1);
  }
}

void run_load(const Step& step, const Planes& memory) {
  const Planes& addresses = step.source();
  const size_t count = step.size(0);
  Planes& out = step.result(addresses.length() * count);
  for (size_t i = 0; i < addresses.length(); ++i) {
    require_cells(*addresses.at(0, i), count, memory);
    out.copy(i * count, memory, *addresses.at(0, i), count);
  }
}

void run_store(const Step& step, Planes& memory) {
  const Planes &in = step.source(0), &addresses = step.source(1);
  if (in.length() % addresses.length() != 0) damaged("a store has more addresses than values");
  const size_t count = in.length() / addresses.length();
  for (size_t i = 0; i < addresses.length(); ++i) {
    require_cells(*addresses.at(0, i), count, memory);
    memory.copy(*addresses.at(0, i), in, i * count, count);
  }
}

}  // namespace marbled
