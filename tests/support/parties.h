// Runs parties as threads of the test, over real TLS, and the stock objects that their bodies need.
#pragma once

#include <optional>

#include "Protocols/mascot.h"
#include "marbled/native/party.h"
#include "tests/support/tampering.h"

namespace marbled::testing {

inline const std::string default_prime = "340282366920938463463374607431759953921";

/// Of 64, 65, 127, 128, 130, 192, 255 and 256 bits; some just below a power of two, and some far from one.
inline const std::vector<std::string> test_primes = {
    "18446744073693429761",
    "18446744073709551629",
    "170141183460469231731687303715884105727",
    default_prime,
    "170141183460469231731687303715885907969",
    "1361129467683753853853498429727072845819",
    "6277101735386680763835789423207666416102355444464010919937",
    "57896044618658097711785492504343953926634992332820282019728792003956564819949",
    "115792089237316195423570985008687907853269984665640564039457584007913059254273",
};

struct Outcome {
  std::optional<Status> status;  // none if the body returned
  std::string message;

  bool caught(std::string_view cause = "") const {
    return status == Status::check_failed && message.find(cause) != std::string::npos;
  }
};

/// Each party has a network for each of its threads.
std::vector<Outcome> run_threaded(size_t parties, size_t threads,
                                  const std::function<void(const std::vector<Network*>&)>& body);

/// With one thread each.
std::vector<Outcome> run_parties(size_t parties, const std::function<void(Network&)>& body);

/// The same, with one party's messages passing through `edit`: the last one's, unless another is named.
std::vector<Outcome> run_with_cheater(size_t parties, const Edit& edit, const std::function<void(Network&)>& body,
                                      std::optional<size_t> cheater = {});

/// For parties that must all succeed.
void run_honestly(size_t parties, const std::function<void(Network&)>& body);

struct Party {
  explicit Party(Network& network, const std::string& modulus = default_prime, Word seed = 0, size_t degree = 128)
      : prime(make_prime_field(modulus)),
        binary(make_binary_field(degree)),
        random({network.self(), seed}),
        session(network, {}, random) {}

  std::unique_ptr<Field> prime, binary;
  Fields fields{prime.get(), binary.get()};
  Prg random;
  Session session;
};

struct MascotParty : Party {
  using Party::Party;

  /// Opens and checks.
  Planes reveal(Domain domain, const Planes& shares) const;

  Checker checker{session, fields};
  Sharing<Active> sharing{session, fields, checker};
  std::array<Network*, 1> networks{&session.network()};
  Workers<Active> workers{networks, {}, random, 1 << 18};
  Mascot mascot{sharing, workers, 40};
};

bool equal(const Planes& a, const Planes& b);

struct Recorder final : SilentHost {
  void print(std::optional<size_t> /*party*/, const std::string& text) override { printed += text; }
  std::string printed;
};

std::string read_sample(const std::string& name);

}  // namespace marbled::testing
