#include "marbled/native/forecast.h"

#include <condition_variable>
#include <ctime>
#include <deque>
#include <future>

namespace marbled {
namespace {

struct Mailboxes {
  explicit Mailboxes(size_t parties) : arrival(parties), letters(parties * parties) {}

  std::mutex mutex;
  std::vector<std::condition_variable> arrival;
  std::vector<std::deque<std::vector<std::byte>>> letters;  // by receiver, then by sender
  bool is_closed = false;
};

class InProcess final : public Network {
 public:
  InProcess(size_t self, Mailboxes& boxes) : Network(self, boxes.arrival.size()), boxes_(boxes) {}

  void exchange(Tag /*tag*/, std::span<const Bytes> outgoing, std::span<const MutableBytes> incoming) override {
    ++exchanges_;
    for (const size_t peer : peers()) send(peer, outgoing[peer]);
    for (const size_t peer : peers()) receive(peer, incoming[peer]);
  }

  void pass(Tag /*tag*/, size_t sender, MutableBytes message) override {
    sender == self() ? send(peers().front(), message) : receive(sender, message);
  }

  void announce_stop(size_t /*origin*/, Status /*status*/) noexcept override {
    const std::scoped_lock lock(boxes_.mutex);
    boxes_.is_closed = true;
    for (std::condition_variable& arrival : boxes_.arrival) arrival.notify_one();
  }

  size_t bytes_sent() const override { return bytes_; }
  size_t exchanges() const { return exchanges_; }

 private:
  void send(size_t peer, Bytes message) {
    // As on a real link: a header, and TLS records of which the first is short.
    constexpr size_t header = 8, first_record = 2040, record = 16384, record_overhead = 22;
    const size_t records = 1 + ceil_div(message.size() - std::min(message.size(), first_record), record);
    bytes_ += header + message.size() + records * record_overhead;
    std::vector<std::byte> letter(message.begin(), message.end());
    const std::scoped_lock lock(boxes_.mutex);
    boxes_.letters[peer * parties() + self()].push_back(std::move(letter));
    boxes_.arrival[peer].notify_one();
  }

  void receive(size_t peer, MutableBytes message) {
    auto& letters = boxes_.letters[self() * parties() + peer];
    std::unique_lock lock(boxes_.mutex);
    boxes_.arrival[self()].wait(lock, [&] { return !letters.empty() || boxes_.is_closed; });
    if (letters.empty() || letters.front().size() != message.size()) throw PeerLost(peer, "a party stopped");
    const std::vector<std::byte> letter = std::move(letters.front());
    letters.pop_front();
    lock.unlock();
    std::ranges::copy(letter, message.begin());
  }

  Mailboxes& boxes_;
  size_t bytes_ = 0, exchanges_ = 0;
};

struct RehearsalHost final : SilentHost {
  std::string client(const std::string& action, std::int64_t number, const std::string& data, size_t length) override {
    constexpr size_t most_clients = 10'000;
    if (action == "accept" && ++clients_ > most_clients) throw BadInput("it accepts more than 10,000 clients");
    return Host::client(action, number, data, length);
  }

 private:
  size_t clients_ = 0;
};

Forecast rehearse(const Program& program, const RunOptions& options, const InputFiles& files, InProcess network) {
  Forecast own;
  RehearsalHost host;
  try {
    run_party(program, options, {&network}, files, host, {.rehearsal = &own});
  } catch (const PeerLost&) {
    own.stopped.clear();  // the party that stopped says why
  } catch (const Error& error) {
    if (!own.has_begun) throw;
    own.stopped = error.what();
  } catch (...) {
    network.announce_stop(network.self(), Status::program_failed);
    throw;
  }
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  own.seconds = static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
  own.bytes = network.bytes_sent();
  own.exchanges = network.exchanges();
  return own;
}

}  // namespace

Forecast forecast(const Program& program, const RunOptions& options, const InputFiles& files) {
  InputFiles public_files;
  if (const auto file = files.find({-1, 0}); file != files.end() && file->second.problem.empty())
    public_files.insert(*file);
  Mailboxes boxes(options.parties);
  std::vector<std::future<Forecast>> parties(options.parties);
  for (size_t party = 0; party < parties.size(); ++party)
    parties[party] =
        std::async(std::launch::async, [&, party] { return rehearse(program, options, public_files, {party, boxes}); });
  Forecast all = parties.at(0).get();
  for (auto& party : std::span(parties).subspan(1)) {
    const Forecast own = party.get();
    all.bytes += own.bytes;
    all.online_bytes += own.online_bytes;
    if (all.stopped.empty()) all.stopped = own.stopped;
  }
  return all;
}

}  // namespace marbled
