// Base oblivious transfers: Masny and Rindal's endemic OT (CCS 2019) over ristretto255, batched under one sender
// key as McQuoid, Rosulek and Roy require (Asiacrypt 2021): each key hashes its index and the transcript.
// Actively secure in the random-oracle model. One round, in which both messages travel at once.
#pragma once

#include <array>

#include "Core/hash.h"
#include "Core/random.h"

namespace marbled {

inline constexpr size_t base_ot_count = 128;

using Point = std::array<unsigned char, 32>;
using Scalar = std::array<unsigned char, 32>;
using PointPairs = std::array<std::array<Point, 2>, base_ot_count>;
using KeyPairs = std::array<std::array<Block, 2>, base_ot_count>;
using ChosenKeys = std::array<Block, base_ot_count>;

/// In both classes `context` names the session and the two roles. A bad point is a CheckFailed.
class BaseOtSender {
 public:
  BaseOtSender(const Digest& context, Prg& random);
  const Point& message() const { return message_; }
  KeyPairs keys(const PointPairs& from_receiver) const;

 private:
  Digest context_;
  Scalar secret_;
  Point message_;
};

class BaseOtReceiver {
 public:
  BaseOtReceiver(const Digest& context, Block choices, Prg& random);
  const PointPairs& message() const { return message_; }
  ChosenKeys keys(const Point& from_sender) const;

 private:
  Digest context_;
  Block choices_;
  std::array<Scalar, base_ot_count> secrets_;
  PointPairs message_;
};

}  // namespace marbled
