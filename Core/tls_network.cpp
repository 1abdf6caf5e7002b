#include "Core/tls_network.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <sstream>

#include "Core/stopwatch.h"

namespace marbled {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto spin_time = std::chrono::microseconds(200);
constexpr double farewell_seconds = 0.2, longest_sleep = 3600;

/// Precedes each message. A notice that the run has stopped is a header alone, with origin and status as its length.
struct Header {
  Word packed;

  static constexpr Word stop_tag = 0xff;
  static Header of(Word tag, Word length) { return {length << 8 | tag}; }
  Word tag() const { return packed & 0xff; }
  Word length() const { return packed >> 8; }
};

/// One exchange with one peer.
struct Transfer {
  Bytes unsent;
  Header expected, header;
  MutableBytes unread_header, unread;
};

[[noreturn]] void refuse(size_t peer, Header got, Header expected) {
  if (got.tag() != Header::stop_tag)
    throw CheckFailed(party_name(peer) + " sent a message of the wrong kind or length at step " +
                      name_of(static_cast<Tag>(expected.tag())));
  const size_t origin = got.length() >> 8;
  std::string message = party_name(origin);
  switch (static_cast<Status>(got.length() & 0xff)) {
    case Status::program_failed: message += " stopped: its program failed"; break;
    case Status::bad_input: message += " stopped: it had bad input"; break;
    case Status::check_failed: message += " stopped: it saw a security check fail"; break;
    default: message += " was lost";
  }
  throw PeerLost(origin, origin == peer ? message : message + ", says " + party_name(peer));
}

[[noreturn]] void give_up_on(size_t peer, double seconds) {
  std::ostringstream message;
  message << party_name(peer) << " has not answered within " << seconds << " s (--timeout)";
  throw PeerLost(peer, message.str());
}

class TlsNetwork final : public Network {
 public:
  TlsNetwork(size_t self, std::vector<std::shared_ptr<TlsLink>> links, bool spin, double patience)
      : Network(self, links.size()), links_(std::move(links)), transfers_(parties()), spin_(spin), patience_(patience) {
    drive([&](size_t peer) { return links_[peer]->handshake() ? 0 : links_[peer]->has_output() ? POLLOUT : POLLIN; });
  }

  void exchange(Tag tag, std::span<const Bytes> outgoing, std::span<const MutableBytes> incoming) override {
    for (const size_t peer : peers()) {
      expect_message(peer, tag, incoming[peer]);
      begin_message(peer, Header::of(static_cast<Word>(tag), outgoing[peer].size()), outgoing[peer]);
    }
    drive([&](size_t peer) {
      const bool sent = send_more(peer), received = receive_more(peer);
      return (sent ? 0 : POLLOUT) | (received ? 0 : POLLIN);
    });
  }

  void pass(Tag tag, size_t sender, MutableBytes message) override {
    if (sender == self()) {
      begin_message(peers().front(), Header::of(static_cast<Word>(tag), message.size()), message);
      drive([&](size_t peer) { return send_more(peer) ? 0 : POLLOUT; });
    } else {
      expect_message(sender, tag, message);
      drive([&](size_t peer) { return receive_more(peer) ? 0 : POLLIN; });
    }
  }

  void announce_stop(size_t origin, Status status) noexcept override {
    const Header notice = Header::of(Header::stop_tag, origin << 8 | static_cast<Word>(status));
    for (const size_t peer : peers()) {
      try {
        // In the middle of a message the peer would take a notice for data, so it only sees the link close.
        if (transfers_[peer].unsent.empty() && links_[peer]->flush()) begin_message(peer, notice, {});
        links_[peer]->flush();
      } catch (const std::exception&) {
        continue;  // this link is already beyond use
      }
      shutdown(links_[peer]->socket(), SHUT_WR);
    }
    drive_for(farewell_seconds, [&](size_t peer) { return links_[peer]->drain() ? 0 : POLLIN; });
  }

  size_t bytes_sent() const override {
    size_t total = 0;
    for (const size_t peer : peers()) total += links_[peer]->bytes_sent();
    return total;
  }

 private:
  void expect_message(size_t peer, Tag tag, MutableBytes body) {
    Transfer& transfer = transfers_[peer];
    transfer.expected = Header::of(static_cast<Word>(tag), body.size());
    transfer.unread_header = writable_bytes_of(transfer.header);
    transfer.unread = body;
  }

  /// The header shares a TLS record with the start of the body, so a short message is one record.
  void begin_message(size_t peer, Header header, Bytes body) {
    std::array<std::byte, 2048> record;
    const size_t start = std::min(body.size(), record.size() - sizeof header);
    std::ranges::copy(bytes_of(header), record.begin());
    std::ranges::copy(body.first(start), record.begin() + sizeof header);
    links_[peer]->write(std::span(record).first(sizeof header + start));
    transfers_[peer].unsent = body.subspan(start);
  }

  bool send_more(size_t peer) {
    Bytes& unsent = transfers_[peer].unsent;
    unsent = unsent.subspan(links_[peer]->write(unsent));
    return links_[peer]->flush() && unsent.empty();
  }

  bool receive_more(size_t peer) {
    Transfer& transfer = transfers_[peer];
    transfer.unread_header = transfer.unread_header.subspan(links_[peer]->read(transfer.unread_header));
    if (!transfer.unread_header.empty()) return false;
    if (transfer.header.packed != transfer.expected.packed)
      refuse(links_[peer]->peer(), transfer.header, transfer.expected);
    transfer.unread = transfer.unread.subspan(links_[peer]->read(transfer.unread));
    return transfer.unread.empty();
  }

  /// Calls `step` for every peer until none has a poll event left to wait for. Returns one that has at the end of
  /// `seconds`.
  template <class Step>
  std::optional<size_t> drive_for(double seconds, Step step) {
    const Stopwatch waited;
    while (true) {
      const double left = seconds - waited.seconds();
      waiting_.clear();
      for (const size_t peer : peers()) {
        const int events = step(peer);
        if (events == 0) continue;
        if (left < 0) return links_[peer]->peer();
        waiting_.push_back({links_[peer]->socket(), static_cast<short>(events), 0});
      }
      if (waiting_.empty()) return {};
      if (!spin_ || !spin_until_ready())
        poll(waiting_.data(), waiting_.size(), 1 + static_cast<int>(1000 * std::min(left, longest_sleep)));
    }
  }

  template <class Step>
  void drive(Step step) {
    if (const auto late = drive_for(patience_, step)) give_up_on(*late, patience_);
  }

  bool spin_until_ready() {
    const auto until = Clock::now() + spin_time;
    while (poll(waiting_.data(), waiting_.size(), 0) == 0)
      if (Clock::now() > until) return false;
    return true;
  }

  std::vector<std::shared_ptr<TlsLink>> links_;
  std::vector<Transfer> transfers_;
  std::vector<pollfd> waiting_;
  bool spin_;
  double patience_;
};

}  // namespace

std::unique_ptr<Network> connect_tls(size_t self, const std::vector<int>& sockets, const Identity& identity,
                                     const std::vector<PublicKey>& keys, bool spin) {
  std::vector<std::shared_ptr<TlsLink>> links(sockets.size());
  for (size_t peer = 0; peer < links.size(); ++peer)
    if (peer != self)
      links[peer] = std::make_shared<TlsLink>(sockets[peer], identity, peer, keys.at(peer), self < peer);
  return join_links(self, std::move(links), spin);
}

std::unique_ptr<Network> join_links(size_t self, std::vector<std::shared_ptr<TlsLink>> links, bool spin,
                                    std::optional<double> patience) {
  for (size_t peer = 0; peer < links.size(); ++peer)
    if (peer != self && !links[peer]) throw BadInput("there is no link to " + party_name(peer));
  return std::make_unique<TlsNetwork>(self, std::move(links), spin, patience.value_or(HUGE_VAL));
}

}  // namespace marbled
