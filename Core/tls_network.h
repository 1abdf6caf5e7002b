// The network of a real run: TLS 1.3 with a pinned key to every peer.
#pragma once

#include <memory>

#include "Core/network.h"
#include "Core/tls_link.h"

namespace marbled {

/// Takes over sockets[p], connected to each peer p, and completes the handshakes.
/// With `spin`, a party waits briefly on the processor before it sleeps, which pays if it has a core of its own.
std::unique_ptr<Network> connect_tls(size_t self, const std::vector<int>& sockets, const Identity& identity,
                                     const std::vector<PublicKey>& keys, bool spin);

/// The same over links[p], whose handshakes may be complete. A peer that holds up one exchange for more than
/// `patience` seconds is lost.
std::unique_ptr<Network> join_links(size_t self, std::vector<std::shared_ptr<TlsLink>> links, bool spin,
                                    std::optional<double> patience = {});

}  // namespace marbled
