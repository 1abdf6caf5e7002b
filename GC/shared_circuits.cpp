#include "GC/shared_circuits.h"

namespace marbled {
namespace {

/// What the wires of all running circuits take together.
constexpr size_t most_words = size_t{1} << 23;

}  // namespace

size_t SharedCircuits::lanes_of(const Job& job) const {
  return std::min(job.call.lanes, Wires::lanes_within(most_words, *job.call.circuit, supply_.sharing().width()));
}

size_t SharedCircuits::words_of(const Job& job) const {
  return lanes_of(job) * job.call.circuit->slots() * supply_.sharing().width();
}

bool SharedCircuits::advance(Job& job) const {
  const BitSharing& sharing = supply_.sharing();
  while (job.done < job.call.lanes) {
    if (!job.wires) {
      job.wires = std::make_unique<Wires>(*job.call.circuit, std::min(lanes_of(job), job.call.lanes - job.done),
                                          sharing.width(), sharing.one());
      job.wires->load(job.call, job.done);
    }
    job.layer = job.wires->next_layer();
    if (!job.layer.empty()) return true;
    if (job.done == 0) job.result.value() = job.call.room_for_result(sharing.width());
    job.wires->store(job.call, job.done, job.result.value());
    job.done += job.wires->lanes();
    job.wires.reset();
  }
  job.result.keep();
  return false;
}

void SharedCircuits::push(CircuitCall call, Promise result) {
  auto job = std::make_unique<Job>(Job{std::move(call), result});
  if (job->call.circuit->and_gates() == 0) {
    advance(*job);
    return;
  }
  waiting_.push_back(std::move(job));
  start_waiting();
}

void SharedCircuits::start_waiting() {
  for (; !waiting_.empty() && (running_.empty() || words_ + words_of(*waiting_.front()) <= most_words);
       waiting_.pop_front()) {
    advance(*waiting_.front());
    words_ += words_of(*waiting_.front());
    running_.push_back(std::move(waiting_.front()));
  }
}

Planes SharedCircuits::mask() {
  const size_t width = supply_.sharing().width();
  size_t count = 0;
  for (const auto& job : running_) count += job->layer.size() * job->wires->lanes();
  Planes masked = supply_.sharing().vector(2 * count);
  if (count == 0) return masked;
  triples_ = supply_.take_triples(count);
  size_t place = 0;
  for (const auto& job : running_) {
    Wires& wires = *job->wires;
    for (const auto [left, right, out] : job->layer) {
      xor_words(masked.at(0, place), wires.at(left), triples_[0].at(0, place), wires.lanes() * width);
      xor_words(masked.at(0, count + place), wires.at(right), triples_[1].at(0, place), wires.lanes() * width);
      place += wires.lanes();
    }
  }
  return masked;
}

void SharedCircuits::finish(const Planes& opened) {
  if (triples_.empty()) return;
  const Planes products = and_products(supply_.sharing(), std::exchange(triples_, {}), opened);
  const Word* product = products.at();
  for (auto& job : running_) {
    const size_t words = job->wires->lanes() * products.width();
    for (const Circuit::Gate& gate : job->layer)
      std::copy_n(std::exchange(product, product + words), words, job->wires->at(gate.out));
    if (advance(*job)) continue;
    words_ -= words_of(*job);
    job.reset();
  }
  std::erase(running_, nullptr);
  start_waiting();
}

Planes evaluate_shared(BitSupply& supply, CircuitCall call) {
  Future result;
  size_t outstanding = 0;
  SharedCircuits circuits(supply);
  circuits.push(std::move(call), {result, outstanding});
  while (!circuits.is_empty()) circuits.finish(supply.sharing().open(Tag::edabit_sum, circuits.mask()));
  return std::move(result.value);
}

}  // namespace marbled
