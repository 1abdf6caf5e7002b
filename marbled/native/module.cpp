// The Python module marbled._native. marbled/_native.pyi describes it.
#include <malloc.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "Core/tls_network.h"
#include "GC/conversions.h"
#include "Token/link.h"
#include "marbled/native/active.h"
#include "marbled/native/bench.h"
#include "marbled/native/crew_member.h"
#include "marbled/native/fss.h"
#include "marbled/native/oracle_module.h"
#include "marbled/native/python_storage.h"
#include "marbled/native/traffic.h"

using namespace marbled;

namespace {

class PythonHost final : public Host {
 public:
  explicit PythonHost(py::object host) : host_(std::move(host)) {}

  void print(std::optional<size_t> party, const std::string& text) override { send("print", party, text); }
  void write(std::optional<size_t> party, const std::string& bytes) override { send("write", party, bytes); }
  void output(std::optional<size_t> party, const std::string& description, const std::string& numbers) override {
    const py::gil_scoped_acquire lock;
    call("output", party, py::bytes(description), numbers);
  }
  std::string client(const std::string& action, std::int64_t number, const std::string& data, size_t length) override {
    return in_python([&] { return host_.attr("client")(action, number, py::bytes(data), length).cast<std::string>(); });
  }
  void note(const std::string& line) override { call("note", line); }
  void warn(const std::string& message) override { call("warn", message); }
  void progress(size_t made, size_t expected) override { call("progress", made, expected); }

 private:
  template <class... Arguments>
  void call(const char* method, const Arguments&... arguments) {
    const py::gil_scoped_acquire lock;
    host_.attr(method)(arguments...);
  }

  void send(const char* method, std::optional<size_t> party, const std::string& data) {
    const py::gil_scoped_acquire lock;
    call(method, party, py::bytes(data));
  }

  py::object host_;
};

py::str readable(const std::string& bytes) { return py::bytes(bytes).attr("decode")("utf-8", "replace"); }

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    const py::object raised = py::module_::import("marbled.errors")
                                  .attr("from_status")(static_cast<int>(error.status()), readable(error.what()));
    py::set_error(py::type::of(raised), raised);
  }
}

using Words = py::array_t<Word, py::array::c_style>;

Word* room_for(const FunctionFamily& family, Words& out, size_t elements) {
  if (static_cast<size_t>(out.size()) != elements * family.group->width())
    throw BadInput("the array has the wrong size");
  return out.mutable_data();
}

Word* room_for_leaves(const FunctionFamily& family, Words& out) {
  return room_for(family, out, size_t{1} << std::min<size_t>(family.depth, 60));
}

void bind_shared_functions(py::module_& module) {
  py::class_<FunctionFamily>(module, "FunctionFamily")
      .def(py::init(&function_family))
      .def_readonly("depth", &FunctionFamily::depth)
      .def("deal",
           [](const FunctionFamily& family, Word point, const Element& value) {
             Prg random = Prg::from_system();
             const auto keys = deal_function(family, point, value, random);
             return std::pair(py::bytes(key_to_bytes(family, keys[0])), py::bytes(key_to_bytes(family, keys[1])));
           })
      .def("evaluate",
           [](const FunctionFamily& family, size_t party, const std::string& key, const Words& points, Words& shares) {
             const std::span<const Word> given(points.data(), points.size());
             Word* out = room_for(family, shares, given.size());
             const py::gil_scoped_release unlocked;
             evaluate_function(family, key_from_bytes(family, party, key), given, out);
           })
      .def("evaluate_everywhere",
           [](const FunctionFamily& family, size_t party, const std::string& key, Words& leaves) {
             Word* out = room_for_leaves(family, leaves);
             const py::gil_scoped_release unlocked;
             evaluate_everywhere(family, key_from_bytes(family, party, key), out);
           });
  py::class_<FunctionParty>(module, "FunctionParty")
      .def(py::init([](Network& network) {
             const py::gil_scoped_release unlocked;
             return std::make_unique<FunctionParty>(network);
           }),
           py::keep_alive<1, 2>())
      .def("share_function", [](FunctionParty& party, const FunctionFamily& family, const std::string& description,
                                Word point, const Element& value, Words& leaves) {
        Word* out = room_for_leaves(family, leaves);
        const py::gil_scoped_release unlocked;
        party.share_function(family, description, {point, value}, out);
      });
}

/// The description of each table that the program reads, by its stream.
std::map<size_t, py::bytes> input_tables(const Program& program) {
  std::map<size_t, py::bytes> tables;
  for (const Function& function : program.functions) {
    for (const Instruction& instruction : function.code) {
      if (instruction.opcode != Opcode::read_table) continue;
      const auto text = static_cast<size_t>(instruction.immediates[1]);
      tables.emplace(first_table_stream + text, program.texts[text]);
    }
  }
  return tables;
}

/// How many triples' worth of work MASCOT's triples of matrices spare a run.
size_t spared_by_mascot(const Program& program, const RunOptions& options) {
  const auto field = make_prime_field(options.prime);
  size_t products = 0;
  for (const auto& [shape, count] : program.matrix_products)
    products += count * raw_products_saved(*field, options.security, shape);
  return products / mascot_tau(field->bits(), options.security);
}

void bind_links(py::module_& module) {
  py::class_<Identity>(module, "Identity")
      .def(py::init<>())
      .def(py::init<SecretKey>())
      .def_property_readonly("public_key", &Identity::public_key);
  py::class_<TlsLink, std::shared_ptr<TlsLink>>(module, "Link")
      .def(py::init<int, const Identity&, size_t, const std::optional<PublicKey>&, bool>())
      .def("handshake", &TlsLink::handshake)
      .def("send",
           [](TlsLink& link, std::string_view data) {
             const size_t taken = link.write(std::as_bytes(std::span(data)));
             link.flush();
             return taken;
           })
      .def("flush", &TlsLink::flush)
      .def_property_readonly("bytes_sent", &TlsLink::bytes_sent)
      .def_property_readonly("bytes_received", &TlsLink::bytes_received)
      .def("receive", [](TlsLink& link, size_t most) {
        std::string data(most, '\0');
        data.resize(link.read(std::as_writable_bytes(std::span(data))));
        return py::bytes(data);
      });
  module.def("join_links", join_links, py::arg("party"), py::arg("links"), py::arg("spin"),
             py::arg("patience") = py::none(), py::call_guard<py::gil_scoped_release>());
}

/// Each item's kind, domain and sizes, and how many.
using Order = std::vector<std::tuple<int, int, std::array<size_t, 3>, size_t>>;

void bind_ahead(py::module_& module) {
  module.attr("mac_key_name") = mac_key_name;
  module.def("forecast",
             [](const Program& program, const RunOptions& options, const InputFiles& files, size_t threads) {
               const Forecast all = [&] {
                 const py::gil_scoped_release unlocked;
                 return forecast(program, options, files);
               }();
               const auto binary = make_binary_field(program.binary_degree);
               std::map<std::string, size_t> demand;
               Order order;
               for (const auto& [item, count] : all.demand) {
                 demand[name_of(item, {nullptr, binary.get()})] = count;
                 order.emplace_back(static_cast<int>(item.kind), static_cast<int>(item.domain), item.sizes, count);
               }
               return py::dict(py::arg("demand") = demand, py::arg("order") = order, py::arg("rounds") = all.rounds,
                               py::arg("bytes") = all.bytes, py::arg("online_bytes") = all.online_bytes,
                               py::arg("exchanges") = all.exchanges, py::arg("seconds") = all.seconds,
                               py::arg("stopped") = readable(all.stopped),
                               py::arg("makings") = cost_of_makings(program, options, all, threads));
             });
  py::class_<CrewMember>(module, "CrewMember")
      .def(py::init([](const RunOptions& options, size_t binary_degree, Network& network,
                       std::optional<std::array<Word, 2>> key, size_t triples) {
             const py::gil_scoped_release unlocked;
             const auto seed = key ? std::optional(Block{(*key)[0], (*key)[1]}) : std::nullopt;
             return std::make_unique<CrewMember>(options, binary_degree, network, seed, triples);
           }),
           py::keep_alive<1, 4>())
      .def("make", [](CrewMember& member, int kind, size_t rows) {
        return to_python([&] {
          const py::gil_scoped_release unlocked;
          return member.make(static_cast<Candidates>(kind), rows);
        }());
      });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  using Unlocked = py::call_guard<py::gil_scoped_release>;
  py::register_local_exception_translator(translate);
  module.attr("max_parties") = max_parties;
  module.attr("most_cope_values") = most_cope_values;

  py::class_<Program>(module, "Program")
      .def(py::init(
          [](const py::bytes& file) { return load_program(std::as_bytes(std::span(std::string_view(file)))); }))
      .def_property_readonly("name", [](const Program& program) { return readable(program.name); })
      .def_property_readonly("prime", [](const Program& program) { return readable(program.prime); })
      .def_readonly("prime_bits", &Program::prime_bits)
      .def_readonly("binary_degree", &Program::binary_degree)
      .def_readonly("security", &Program::security)
      .def_readonly("parties", &Program::parties)
      .def_readonly("fewest_parties", &Program::fewest_parties)
      .def_property_readonly("products", [](const Program& program) { return program.counts.prime.products(); })
      .def_property_readonly("values", [](const Program& program) { return program.counts.prime.values(); })
      .def_readonly("is_garbled", &Program::is_garbled)
      .def_property_readonly("is_binary",
                             [](const Program& program) {
                               return program.uses(Kind::secret_bits) && !program.uses(Kind::secret) &&
                                      !program.uses(Kind::secret_binary);
                             })
      .def_property_readonly("keeps_shares",
                             [](const Program& program) {
                               return program.uses(Opcode::read_shares) || program.uses(Opcode::write_shares);
                             })
      .def_property_readonly("has_clients", [](const Program& program) { return program.uses(Opcode::client); })
      .def_property_readonly("input_tables", input_tables)
      .def("spared_by_mascot", spared_by_mascot)
      .def("with_conversions", [](const Program& program, size_t parties) {
        auto [bits, fields] = std::pair(program.bit_counts, program.counts);
        add_derived_counts(bits, fields, parties, program.security, true);
        return std::pair(fields.prime.products(), fields.prime.values());
      });

  py::class_<Network>(module, "Network").def_property_readonly("bytes_sent", &Network::bytes_sent);
  bind_links(module);
  py::class_<InputFile>(module, "InputFile").def(py::init<std::string, std::string, std::string>());
  py::class_<RunOptions>(module, "RunOptions")
      .def(py::init<std::string, std::string, size_t, size_t, size_t, double, bool>(), py::arg("protocol"),
           py::arg("prime"), py::arg("parties"), py::arg("security"), py::arg("message_bytes"),
           py::arg("link_nanoseconds") = 0.0, py::arg("dabit_buckets") = false);

  bind_shared_functions(module);
  bind_oracle(module);
  module.def("connect_tls", connect_tls, Unlocked());
  module.def("check_prime", [](const std::string& decimal) { make_prime_field(decimal); });
  module.def("security_limit", security_limit);
  module.def("bgv_size", [](const RunOptions& options) {
    const BgvParameters parameters =
        checked_parameters(options, *make_prime_field(options.prime)).value_or(BgvParameters{});
    return std::pair(parameters.degree, parameters.modulus_bits());
  });
  module.def("benchmark_names", benchmark_names);

  // By default glibc returns large blocks to the system, and each reuse then pays for page faults.
  module.def("keep_freed_memory", [] {
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    mallopt(M_ARENA_MAX, 1);  // or each thread would keep its own
  });

  bind_ahead(module);
  module.def(
      "run_party",
      [](const Program& program, const RunOptions& options, const std::vector<Network*>& networks,
         const InputFiles& files, py::object host, const py::object& store, const Order& order, size_t runs,
         const py::object& crew, Network* token) {
        PythonHost python_host(std::move(host));
        PythonStore python_store(store);
        PythonCrew python_crew(crew);
        Errand errand{store.is_none() ? nullptr : &python_store, {}, runs, crew.is_none() ? nullptr : &python_crew};
        errand.token = token;
        for (const auto& [kind, domain, sizes, count] : order)
          errand.order[{static_cast<Item::Kind>(kind), static_cast<Domain>(domain), sizes}] = count;
        const Report report = [&] {
          const py::gil_scoped_release unlocked;
          return run_party(program, options, networks, files, python_host, errand);
        }();
        py::dict timers, sections;
        for (const auto& [number, section] : report.timers) {
          timers[py::int_(number)] = section.seconds;
          sections[py::int_(number)] =
              py::dict(py::arg("online") = section.seconds - section.preprocessing_seconds,
                       py::arg("preprocessing") = section.preprocessing_seconds, py::arg("rounds") = section.rounds,
                       py::arg("openings") = section.openings, py::arg("bytes") = section.bytes);
        }
        return py::dict(py::arg("rounds") = report.rounds, py::arg("bytes") = report.bytes,
                        py::arg("seconds") = report.seconds, py::arg("used") = report.used, py::arg("timers") = timers,
                        py::arg("sections") = sections);
      },
      py::arg("program"), py::arg("options"), py::arg("networks"), py::arg("files"), py::arg("host"),
      py::arg("store") = py::none(), py::arg("order") = Order(), py::arg("runs") = 0, py::arg("crew") = py::none(),
      py::arg("token") = py::none());

  module.attr("token_number") = token_number;
  module.def(
      "serve_token",
      [](Network& to_evaluator, Network& to_garbler) {
        Prg random = Prg::from_system();
        Token token(random);
        serve(token, to_evaluator, to_garbler);
      },
      Unlocked());

  module.def(
      "run_benchmark",
      [](const std::string& name, const RunOptions& options, const std::vector<Network*>& networks, Network* token) {
        const Measurement measurement = run_benchmark(name, options, networks, token);
        return std::tuple(measurement.items, measurement.seconds, measurement.bytes);
      },
      Unlocked());
}
