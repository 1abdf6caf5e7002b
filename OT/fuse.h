// A step that fails may have shown a key to a cheater, so nothing may be done with that key again.
#pragma once

#include <utility>

#include "Core/errors.h"

namespace marbled {

class Fuse {
 public:
  /// Throws CheckFailed if an earlier step was begun and not completed.
  void begin_step() {
    if (std::exchange(is_blown_, true)) throw CheckFailed("the keys were discarded after a failure");
  }
  void complete_step() { is_blown_ = false; }

 private:
  bool is_blown_ = false;
};

}  // namespace marbled
