// Security levels are types, so that a weaker part cannot be wired into a stronger protocol.
#pragma once

#include <concepts>
#include <cstddef>

namespace marbled {

/// Holds against parties that depart from the protocol. Shares carry a MAC.
struct Active {
  static constexpr size_t planes = 2;
};

/// Holds only against parties that follow the protocol.
struct Passive {
  static constexpr size_t planes = 1;
};

/// No secrecy: one process holds every value.
struct Cleartext {
  static constexpr size_t planes = 1;
};

template <class Level>
inline constexpr bool is_active = std::same_as<Level, Active>;

}  // namespace marbled
