#include <cstring>

#include "Processor/program.h"

namespace marbled {
namespace {

constexpr std::string_view magic{"MARBLED\0", 8};
constexpr size_t head_words = 5;  // of an instruction: its opcode, location and three lengths

class Reader {
 public:
  explicit Reader(Bytes bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  Bytes take(size_t size) {
    if (size > rest_.size()) damaged("it ends too early");
    const Bytes part = rest_.first(size);
    rest_ = rest_.subspan(size);
    return part;
  }

  template <class T>
  T read() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  std::uint32_t word() { return read<std::uint32_t>(); }

  std::uint32_t at_most(size_t limit, std::string_view what) {
    const std::uint32_t value = word();
    if (value > limit) damaged(std::string(what).append(" is out of range"));
    return value;
  }

  /// The length of a list of words or larger items, which the file must be able to hold.
  size_t length() { return at_most(rest_.size() / sizeof(std::uint32_t), "a length"); }

  template <class ReadItem>
  auto list(ReadItem read_item) {
    std::vector<decltype(read_item())> items;
    for (size_t left = length(); left > 0; --left) items.push_back(read_item());
    return items;
  }

  std::string text() {
    const Bytes letters = take(word());
    return {reinterpret_cast<const char*>(letters.data()), letters.size()};
  }

  std::vector<Kind> kinds() {
    std::vector<Kind> all;
    for (const char letter : text()) {
      const size_t kind = kind_letters.find(letter);
      if (kind == std::string_view::npos) damaged("a register has no known kind");
      all.push_back(static_cast<Kind>(kind));
    }
    return all;
  }

  Kind kind() {
    const std::vector<Kind> one = kinds();
    if (one.size() != 1) damaged("a kind is not one letter");
    return one.front();
  }

 private:
  Bytes rest_;
};

Counts read_counts(Reader& in, size_t materials) {
  Counts counts;
  for (size_t& count : std::span(counts.materials).first(materials)) count = in.read<Word>();
  counts.masks = in.list([&] { return size_t{in.read<Word>()}; });
  return counts;
}

BitCounts read_bit_counts(Reader& in) {
  BitCounts counts;
  for (size_t* count : {&counts.and_gates, &counts.garbled_gates, &counts.randoms, &counts.dabits.prime,
                        &counts.dabits.binary, &counts.mask_bits})
    *count = in.read<Word>();
  counts.masks = in.list([&] { return size_t{in.read<Word>()}; });
  for (size_t left = in.length(); left > 0; --left) {
    const EdabitShape shape{in.at_most(max_prime_bits, "an edaBit's length"), in.word() != 0};
    counts.edabits[shape] = in.read<Word>();
  }
  return counts;
}

std::pair<MatrixShape, size_t> read_matrix_count(Reader& in) {
  const MatrixShape shape{in.word(), in.word(), in.word()};
  if (std::min({shape.rows, shape.inner, shape.columns}) == 0 ||
      std::max({shape.left_cells(), shape.right_cells(), shape.result_cells()}) > max_length)
    damaged("a matrix has the wrong size");
  return {shape, in.read<Word>()};
}

Circuit read_circuit(Reader& in) {
  in.text();  // the name, for the disassembler
  Netlist netlist;
  netlist.inputs = in.list([&] { return in.word(); });
  netlist.gates = in.list([&] {
    const Wire first = in.word();
    return Netlist::Gate{first >> 1, in.word(), (first & 1) != 0};
  });
  netlist.outputs = in.list([&] { return in.word(); });
  return Circuit(netlist);
}

Constant read_constant(Reader& in) {
  return {in.kind(), in.at_most(1024, "a constant's shift"), in.at_most(1024, "a constant's size"), in.text()};
}

TableText read_table(Reader& in) {
  return {in.at_most(max_table_bits, "a table's size"), in.word(), in.read<Word>(), read_constant(in),
          read_constant(in)};
}

Function read_function(Reader& in, bool has_rows) {
  Function function;
  in.text();  // the name, for the disassembler
  if (const auto parent = in.read<std::int32_t>(); parent >= 0) function.parent = static_cast<size_t>(parent);
  function.weight = std::max<size_t>(1, in.word());
  function.parameters = in.word();
  function.tokens = in.at_most(1 << 16, "the number of tokens");
  function.registers = in.kinds();
  function.results = in.kinds();
  if (has_rows) {
    function.parameter_rows = in.list([&] { return size_t{in.at_most(max_length, "a number of rows")}; });
  } else {
    function.parameter_rows.assign(std::min(function.parameters, function.registers.size()), 1);
  }

  const size_t words = in.length();
  Reader code(in.take(words * sizeof(std::uint32_t)));
  // Instructions point into these, so they must never grow.
  function.operands.reserve(words);
  function.immediates.reserve(words);
  function.code.reserve(words / head_words);
  const auto read_operands = [&](size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const std::uint32_t word = code.word();
      function.operands.push_back(
          {word & ((1U << level_shift) - 1), static_cast<unsigned char>(word >> level_shift), {}});
    }
    return std::span(function.operands).last(count);
  };
  while (!code.at_end()) {
    Instruction& instruction = function.code.emplace_back();
    instruction.opcode = static_cast<Opcode>(code.at_most(std::size(signatures) - 1, "an opcode"));
    instruction.location = code.word();
    const size_t results = code.length(), sources = code.length(), immediates = code.length();
    instruction.results = read_operands(results);
    instruction.sources = read_operands(sources);
    for (size_t i = 0; i < immediates; ++i) function.immediates.push_back(code.read<std::int32_t>());
    instruction.immediates = std::span(function.immediates).last(immediates);
  }
  return function;
}

}  // namespace

void damaged(const std::string& cause) { throw BadInput("the bytecode is damaged: " + cause); }

bool Program::uses(Kind kind) const {
  return std::ranges::any_of(
      functions, [&](const Function& function) { return std::ranges::count(function.registers, kind) != 0; });
}

bool Program::uses(Opcode opcode) const {
  return std::ranges::any_of(functions, [&](const Function& function) {
    return std::ranges::count(function.code, opcode, &Instruction::opcode) != 0;
  });
}

std::string Program::locate(std::uint32_t location, const std::string& message) const {
  if (location == 0) return message;
  return texts[locations[location].first] + ":" + std::to_string(locations[location].second) + ": " + message;
}

Program load_program(Bytes file) {
  if (file.size() < magic.size() || std::memcmp(file.data(), magic.data(), magic.size()) != 0)
    throw BadInput("this is not Marbled bytecode");
  if (file.size() < magic.size() + sizeof(std::uint32_t) + sizeof(Digest)) damaged("it ends too early");
  const Bytes body = file.first(file.size() - sizeof(Digest));
  Reader in(body.subspan(magic.size()));
  const size_t version = in.word();
  if (version == 0 || version > format_version)
    throw BadInput("the bytecode has format version " + std::to_string(version) +
                   ", and this release reads up to version " + std::to_string(format_version));
  Program program;
  program.hash = sha256(body);
  if (program.hash != Reader(file.last(sizeof(Digest))).read<Digest>()) damaged("its checksum is wrong");

  program.name = in.text();
  program.prime = in.text();
  program.prime_bits = in.at_most(max_prime_bits, "the prime's size");
  program.security = in.at_most(max_prime_bits, "the security parameter");
  program.parties = in.at_most(max_parties, "the number of parties");
  program.fewest_parties = in.at_most(max_parties, "the number of parties");
  program.compared_bits = in.at_most(max_prime_bits, "the bit length");
  program.rounds = in.read<Word>();
  const bool has_bits = version >= 2, has_tables = version >= 3;
  if (has_tables) program.binary_degree = in.word();
  for (size_t& cells : std::span(program.memory).first(has_bits ? kind_count : static_cast<size_t>(Kind::clear_bits)))
    cells = in.at_most(max_memory, "the memory size");
  for (const Domain domain : all_domains)
    program.counts[domain] = read_counts(in, has_tables ? material_count : static_cast<size_t>(Material::bit_products));
  if (has_bits) {
    program.bit_counts = read_bit_counts(in);
    program.is_garbled = in.word() != 0;
  }
  if (version >= 4) program.matrix_products = in.list([&] { return read_matrix_count(in); });
  program.inputs = in.list([&] {
    return PlannedInput{in.read<std::int32_t>(), in.kind(), in.read<NumberFormat>(), in.read<Word>(), in.word()};
  });
  program.texts = in.list([&] { return in.text(); });
  program.locations = in.list([&] { return std::pair<size_t, size_t>{in.word(), in.word()}; });
  program.constants = in.list([&] { return read_constant(in); });
  if (has_bits) program.circuits = in.list([&] { return read_circuit(in); });
  if (has_tables) program.tables = in.list([&] { return read_table(in); });
  program.functions = in.list([&] { return read_function(in, has_tables); });
  if (!in.at_end()) damaged("bytes follow the last function");
  verify(program);
  return program;
}

}  // namespace marbled
