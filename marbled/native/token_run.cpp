#include "marbled/native/token_run.h"

#include "Processor/reveal_guard.h"
#include "Token/cut_and_choose.h"
#include "Token/token_yao.h"

namespace marbled {
namespace {

/// Shows nothing of the blind run.
class BlindHost final : public SilentHost {
 public:
  explicit BlindHost(bool only_evaluator_hears) : only_evaluator_hears_(only_evaluator_hears) {}

  void print(std::optional<size_t> party, const std::string& /*text*/) override { require_hearer(party); }
  void write(std::optional<size_t> party, const std::string& /*bytes*/) override { require_hearer(party); }
  void output(std::optional<size_t> party, const std::string& /*what*/, const std::string& /*numbers*/) override {
    require_hearer(party);
  }

 private:
  void require_hearer(std::optional<size_t> party) const {
    if (only_evaluator_hears_ && party == garbler)
      throw Fault("under token-malicious party 0 alone gets output", 0, Status::bad_input);
  }

  bool only_evaluator_hears_;
};

}  // namespace

Report run_with_token(const Program& program, const RunOptions& options, Session& session, Network& to_token,
                      Engine& engine, Inputs& inputs, Host& host) {
  if (program.uses(Opcode::client)) throw BadInput(options.protocol + " takes no clients");
  const Stopwatch stopwatch;
  const bool is_active = options.protocol == "token-malicious";
  const auto seed = session.random().next<Block>();
  Report report;
  const auto run_on = [&](Tracer& tracer, Inputs& own_inputs, Host& own_host, bool is_blind) {
    Machine machine(program, engine, tracer, own_inputs, own_host, 2, session.random(), session.id());
    RevealGuard guard(program, tracer, is_blind, !is_active);
    machine.set_guard(guard);
    machine.run();
    tracer.require_end();
    if (!is_blind) report.timers = machine.timers();
  };

  Inputs unread = inputs.without_warnings();
  Tracer blind(session.self(), seed);
  BlindHost blind_host(is_active);
  run_on(blind, inputs, blind_host, true);
  const Plan plan(blind.take_plan());
  const double planning = stopwatch.seconds();

  TokenLink token(to_token, session.self());
  const size_t copies = is_active ? copies_for(options.security) : 1;
  if (is_active) {
    KnownOutputs outputs(cut_and_choose(session, token, plan, blind.own_inputs(), copies));
    // What the program now does with the outputs, even failing, is not announced to the garbler.
    session.network().close();
    Tracer tracer(evaluator, seed, plan, outputs);
    if (session.self() == evaluator) run_on(tracer, unread, host, false);
    report.rounds = cut_and_choose_rounds;
  } else {
    TokenYao protocol(session.network(), token, plan, blind.own_inputs());
    Tracer tracer(session.self(), seed, plan, protocol);
    run_on(tracer, unread, host, false);
    protocol.finish();
    report.rounds = protocol.rounds();
  }
  report.seconds = {{"preprocessing", planning}, {"online", stopwatch.seconds() - planning}};
  report.used = {{"and_gates", plan.and_gates()},
                 {"garbled_gates", copies * plan.and_gates()},
                 {"openings", plan.bits(Plan::Kind::output)}};
  return report;
}

}  // namespace marbled
