// Makes the runs of a sweep repeat each other, and so quick: most of their time would go to the same base OTs.
// The linker sends libsodium's group operations through a memo, and the system's randomness through this seed.
#pragma once

#include "Core/bytes.h"

namespace marbled::testing {

/// For the rest of the calling thread's life.
void seed_system_randomness(Block seed);

}  // namespace marbled::testing
