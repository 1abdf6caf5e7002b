#include "marbled/native/party.h"

#include <cmath>
#include <iomanip>
#include <sstream>

#include "GC/bit_engine.h"
#include "Protocols/emulation.h"
#include "Protocols/semi.h"
#include "marbled/native/active.h"
#include "marbled/native/stand_ins.h"
#include "marbled/native/token_run.h"

namespace marbled {
namespace {

/// Changes whenever a message does.
constexpr int wire_version = 5;

std::string hex(const Digest& digest) {
  std::ostringstream text;
  for (const std::byte byte : bytes_of(digest))
    text << std::hex << std::setw(2) << std::setfill('0') << std::to_integer<int>(byte);
  return text.str();
}

bool is_binary_protocol(const std::string& protocol) {
  return protocol == "tinyot" || protocol == "bmr" || protocol == "yao" || is_token_protocol(protocol);
}

void require_suitable(const Program& program, const RunOptions& options, const Field& field) {
  if (program.parties != 0 && program.parties != options.parties)
    throw BadInput("this program depends on the number of parties, and was compiled for " +
                   std::to_string(program.parties) + "; compile it with --parties " + std::to_string(options.parties));
  if (options.parties < program.fewest_parties)
    throw BadInput("this program needs at least " + std::to_string(program.fewest_parties) + " parties (--parties)");
  if (is_binary_protocol(options.protocol) && (program.uses(Kind::secret) || program.uses(Kind::secret_binary)))
    throw BadInput(options.protocol +
                   " computes on bits alone, and this program has secrets in a field; compile it with -B and import no "
                   "sint or sfix, "
                   "or use another protocol");
  if (!program.prime.empty() && program.prime != options.prime)
    throw BadInput("this program was compiled for the prime " + program.prime);
  if (field.bits() < program.prime_bits)
    throw BadInput("this program needs a prime of " + std::to_string(program.prime_bits) + " bits, not " +
                   std::to_string(field.bits()) + "; or compile it for this one with -P");
}

std::string describe(const Errand& errand) {
  if (errand.runs == 0) return errand.store == nullptr ? "a run without a store" : "a run with a store";
  return "prep for " + std::to_string(errand.runs) + (errand.runs == 1 ? " run" : " runs") +
         (errand.crew == nullptr ? "" : " with --dask");
}

std::vector<Setting> settings_of_run(const Program& program, const RunOptions& options, size_t threads,
                                     const InputFiles& files, const Errand& errand) {
  const auto public_file = files.find({-1, false});
  const std::string public_input = public_file == files.end() ? "" : public_file->second.content;
  std::vector<Setting> settings = settings_of(options);
  settings.insert(settings.begin() + 1, {"program or its arguments", hex(program.hash)});
  settings.insert(settings.end(), {{"number of threads", std::to_string(threads)},
                                   {"public input", hex(sha256(std::as_bytes(std::span(public_input))))},
                                   {"task", describe(errand)}});
  return settings;
}

bool reads_at_secret_indices(const Program& program) {
  return program.uses(Opcode::one_hot) ||
         std::ranges::any_of(program.tables, [](const TableText& table) { return table.entries.kind == Kind::clear; });
}

class PartyRun {
 public:
  PartyRun(const Program& program, const RunOptions& options, std::vector<Network*> networks, const InputFiles& files,
           Host& host, const Errand& errand)
      : program_(program),
        errand_(errand),
        options_(options),
        networks_(std::move(networks)),
        host_(host),
        prime_(make_prime_field(options.prime)),
        inputs_(program, fields_, files, host),
        session_(first_network(),
                 agree(first_network(), settings_of_run(program, options, networks_.size(), files, errand), random_),
                 random_) {
    require_suitable(program, options, *prime_);
    if (errand.rehearsal != nullptr) inputs_.stand_in();
    if (errand.runs == 0) inputs_.rehearse();
    if (errand.store == nullptr) return;
    errand.store->open([this](const std::string& mine) { return session_.broadcast_text(Tag::store, mine); });
    session_.set_key_store(errand.store);
  }

  Report run() {
    const bool has_checks = is_active_protocol(options_.protocol);
    if (options_.protocol == "bmr" || (program_.is_garbled && has_checks && options_.protocol != "tinyot")) {
      garbling_ = Garbling::all;
      bit_counts_.garbled_gates += std::exchange(bit_counts_.and_gates, 0);
    }
    if (errand_.runs != 0) repeat_counts(counts_, bit_counts_, errand_.runs);
    add_derived_counts(bit_counts_, counts_, session_.parties(), options_.security, has_checks);
    if (has_checks) {
      ActiveProtocol protocol(options_, session_, fields_, networks_, counts_, bit_counts_);
      if (errand_.crew != nullptr) protocol.employ(*errand_.crew);
      const bool makes_its_own = errand_.store == nullptr && errand_.rehearsal == nullptr;
      if (protocol.gear() != nullptr && makes_its_own && counts_.prime.products() + counts_.prime.values() != 0)
        protocol.gear()->prepare();  // now, so that it counts as set-up
      if (garbling_ == Garbling::none && options_.protocol != "tinyot") garbling_ = Garbling::regions;
      return run(protocol.sharing(), protocol.preprocessor(), protocol.bits());
    }
    if (options_.protocol == "semi" || options_.protocol == "yao" || is_token_protocol(options_.protocol))
      return run_passive();
    if (options_.protocol != "emulate") throw BadInput("there is no protocol named " + options_.protocol);
    const Sharing<Cleartext> sharing(session_, fields_);
    Emulation emulation(sharing);
    PlainBits<Cleartext> bits(session_, {});
    return run(sharing, emulation, bits);
  }

 private:
  Network& first_network() { return networks_.empty() ? alone_ : *networks_.front(); }

  Report run_passive() {
    const Sharing<Passive> sharing(session_, fields_);
    if (reads_at_secret_indices(program_)) counts_ = Semi::with_one_hots(counts_, options_.parties);
    Workers<Passive> workers(networks_, session_.id(), random_, options_.message_bytes,
                             transfer_plan(options_, fields_, counts_, 1));
    Semi semi(sharing, workers);
    if (is_token_protocol(options_.protocol)) return run_beside_token(*make_engine(sharing, semi, 2, counts_, {}));
    if (options_.protocol == "semi") {
      PlainBits<Passive> bits(session_, bit_transfer_plan(options_, bit_counts_, 1));
      return run(sharing, semi, bits);
    }
    Yao yao(session_);
    garbling_ = Garbling::all;
    return run(sharing, semi, yao, &yao);
  }

  Report run_beside_token(Engine& engine) {
    if (errand_.token == nullptr) throw BadInput(options_.protocol + " needs a token");
    const double setup = stopwatch_.seconds();
    Report report = run_with_token(program_, options_, session_, *errand_.token, engine, inputs_, host_);
    report.seconds["setup"] = setup;
    for (const char* unused : {"triples", "bits", "dabits", "lookups"}) report.used[unused] = 0;
    report.bytes = bytes_sent(networks_);
    inputs_.warn_of_leftovers();
    return report;
  }

  template <class Level>
  Report run(const Sharing<Level>& sharing, Preprocessor<Level>& preprocessor, BitMaker<Level>& bit_maker,
             Yao* yao = nullptr) {
    Forecast* forecast = errand_.rehearsal;
    if (forecast != nullptr) {
      forecast->counts = counts_;
      forecast->bit_counts = bit_counts_;
      StandIn stand_in(preprocessor, forecast->makings);
      BitStandIn<Level> bit_stand_in(bit_maker.sharing(), forecast->makings);
      DemandCounter counter(forecast->demand);
      return run(sharing, stand_in, yao == nullptr ? bit_stand_in : bit_maker, yao, &counter);
    }
    if (errand_.store == nullptr) return run(sharing, preprocessor, bit_maker, yao, nullptr);
    FromStore from(*errand_.store, fields_);
    IntoStore into(*errand_.store, fields_);
    return run(sharing, preprocessor, bit_maker, yao, errand_.runs == 0 ? static_cast<Reserve*>(&from) : &into);
  }

  template <class Level>
  Report run(const Sharing<Level>& sharing, Preprocessor<Level>& preprocessor, BitMaker<Level>& bit_maker, Yao* yao,
             Reserve* reserve) {
    const auto engine = make_engine(
        sharing, preprocessor, options_.parties, counts_,
        [&](size_t made, size_t expected) { host_.progress(made, expected); }, reserve);
    engine->supply().scale_batches(batch_scale(options_.link_nanoseconds));
    for (const auto& [shape, count] : program_.matrix_products)
      if (preprocessor.has_matrix_triple(Domain::prime, shape))
        engine->supply().expect_fewer_triples(std::max<size_t>(errand_.runs, 1) * count * shape.products());
    BitSupply bit_supply(bit_maker, engine->supply(), bit_counts_);
    const auto conversions = make_conversions(sharing, bit_supply, bit_counts_, options_.security,
                                              options_.dabit_buckets ? DabitCheck::buckets : DabitCheck::subsets);
    return errand_.runs == 0 ? compute(*engine, bit_supply, *conversions, yao)
                             : make_ahead(*engine, bit_supply, *conversions);
  }

  Report make_ahead(Engine& engine, BitSupply& bit_supply, Conversions& conversions) {
    const double setup = stopwatch_.seconds();
    std::vector<MaskedTables> tables = tables_of(program_, engine);
    Demand order = errand_.order;
    for (auto& [item, count] : order) count *= errand_.runs;
    take_all(order, bit_supply, conversions, tables);
    session_.broadcast_text(Tag::store, "");  // none says that it has finished before all have
    Report report;
    report.seconds = {{"setup", setup}, {"preprocessing", stopwatch_.seconds() - setup}, {"online", 0}};
    report.bytes = bytes_sent(networks_);
    return report;
  }

  void rehearse(Machine& machine, Forecast& forecast) {
    const size_t bytes_before = bytes_sent(networks_);
    const auto take_figures = [&] {
      forecast.rounds = machine.engine().rounds();
      forecast.online_bytes = machine.engine().bytes() - bytes_before;
    };
    forecast.has_begun = true;
    try {
      machine.rehearse();
    } catch (const Error&) {
      take_figures();
      throw;
    }
    take_figures();
  }

  void run_with_shares(Machine& machine) {
    const bool has_shares = program_.uses(Opcode::read_shares) || program_.uses(Opcode::write_shares);
    if (has_shares && errand_.store == nullptr) throw BadInput("this program keeps shares, so it needs a store");
    if (Batch kept = has_shares ? errand_.store->kept("shares") : Batch(); !kept.empty())
      machine.share_file() = ShareFile(std::move(kept.front()));
    machine.run();
  }

  Report compute(Engine& engine, BitSupply& bit_supply, Conversions& conversions, Yao* yao) {
    BitEngine bits(bit_supply, conversions, garbling_, yao);
    if (program_.uses(Kind::secret_bits)) engine.carry(bits);
    Machine machine(program_, engine, bits, inputs_, host_, options_.parties, random_, session_.id());
    const double setup = stopwatch_.seconds();
    errand_.rehearsal == nullptr ? run_with_shares(machine) : rehearse(machine, *errand_.rehearsal);
    const Supply& supply = engine.supply();
    Report report;
    report.seconds = {{"setup", setup},
                      {"preprocessing", supply.seconds()},
                      {"online", stopwatch_.seconds() - setup - supply.seconds()}};
    report.used = {{"triples", supply.used(Material::triples)},
                   {"squares", supply.used(Material::squares)},
                   {"bits", supply.used(Material::bits)},
                   {"randoms", supply.used(Material::randoms)},
                   {"bit_products", supply.used(Material::bit_products)},
                   {"lookups", machine.lookups()},
                   {"input_masks", supply.used_masks()},
                   {"openings", engine.openings()},
                   {"matrix_triples", supply.used_matrix_triples()},
                   {"one_hots", supply.used_one_hots()},
                   {"and_gates", bits.and_gates()},
                   {"garbled_gates", bits.garbled_gates()},
                   {"bit_triples", bit_supply.used_triples()},
                   {"dabits", conversions.used_dabits()},
                   {"edabits", conversions.used_edabits()}};
    report.rounds = engine.rounds();
    report.timers = machine.timers();
    if (errand_.store != nullptr && machine.share_file().has_changed())
      errand_.store->commit_shares(batch_of(machine.share_file().all()));
    report.bytes = bytes_sent(networks_);
    inputs_.warn_of_leftovers();
    return report;
  }

  Stopwatch stopwatch_;
  const Program& program_;
  const Errand& errand_;
  const RunOptions& options_;
  ByDomain<Counts> counts_ = program_.counts;
  BitCounts bit_counts_ = program_.bit_counts;
  Garbling garbling_ = Garbling::none;
  std::vector<Network*> networks_;
  NoNetwork alone_;
  Host& host_;
  std::unique_ptr<Field> prime_, binary_ = make_binary_field(program_.binary_degree);
  Fields fields_{prime_.get(), binary_.get()};
  // Each party rehearses alone, and all must come to the same figures. A rehearsal has nothing to hide.
  Prg random_ = errand_.rehearsal == nullptr ? Prg::from_system()
                                             : Prg(Hasher("rehearsal").add(first_network().self()).digest()[0]);
  Inputs inputs_;
  Session session_;
};

}  // namespace

size_t bytes_sent(const std::vector<Network*>& networks) {
  size_t total = 0;
  for (const Network* network : networks) total += network->bytes_sent();
  return total;
}

std::vector<Setting> settings_of(const RunOptions& options) {
  return {{"message format's version", std::to_string(wire_version)},
          {"protocol", options.protocol},
          {"number of parties", std::to_string(options.parties)},
          {"prime", options.prime},
          {"statistical security", std::to_string(options.security)},
          {"message size (--network)", std::to_string(options.message_bytes)},
          {"speed of the link (--network)",
           options.link_nanoseconds > 0 ? std::to_string(std::lround(8000 / options.link_nanoseconds)) + " Mbit/s"
                                        : "no limit"},
          {"check of daBits (--dabits)", options.dabit_buckets ? "buckets" : "subsets"}};
}

TransferPlan transfer_plan(const RunOptions& options, const Fields& fields, const ByDomain<Counts>& counts,
                           size_t per_bit) {
  constexpr size_t most_products = size_t{1} << 40;  // as good as endless, and the sum does not overflow
  TransferPlan plan{options.link_nanoseconds};
  for (const Domain domain : all_domains)
    plan.expected += std::min(counts[domain].products(domain), most_products) * per_bit * fields[domain]->choice_bits();
  return plan;
}

TransferPlan bit_transfer_plan(const RunOptions& options, const BitCounts& counts, size_t per_and_gate) {
  return {options.link_nanoseconds, counts.and_gates * per_and_gate};
}

Report run_party(const Program& program, const RunOptions& options, const std::vector<Network*>& networks,
                 const InputFiles& files, Host& host, const Errand& errand) {
  const auto is_whole = [&](const Network* network) { return network->parties() == options.parties; };
  if (networks.empty() != (options.protocol == "emulate") || !std::ranges::all_of(networks, is_whole) ||
      options.parties < 2 || options.parties > max_parties || options.security == 0)
    throw BadInput("a run takes 2 to " + std::to_string(max_parties) + " parties, all connected unless emulated");
  try {
    return PartyRun(program, options, networks, files, host, errand).run();
  } catch (const Error& error) {
    // A program's own abort is another type: it comes after a check that passed, and shows nothing of a key.
    if (errand.store != nullptr && dynamic_cast<const CheckFailed*>(&error) != nullptr) errand.store->destroy();
    for (Network* network : networks) network->announce(error);
    throw;
  }
}

}  // namespace marbled
