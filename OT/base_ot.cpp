#include "OT/base_ot.h"

#include <sodium.h>

#include "Core/errors.h"

namespace marbled {
namespace {

using Uniform = std::array<unsigned char, 64>;

void require_point(bool valid) {
  if (!valid) throw CheckFailed("a base OT message holds an invalid point or the identity");
}

Scalar random_scalar(Prg& random) {
  static const bool ready = sodium_init() >= 0;
  if (!ready) throw std::runtime_error("libsodium could not start");
  Scalar scalar;
  crypto_core_ristretto255_scalar_reduce(scalar.data(), random.next<Uniform>().data());
  return scalar;
}

Point to_group(const Uniform& bytes) {
  Point point;
  crypto_core_ristretto255_from_hash(point.data(), bytes.data());
  return point;
}

Point times_generator(const Scalar& scalar) {
  Point point;
  require_point(crypto_scalarmult_ristretto255_base(point.data(), scalar.data()) == 0);
  return point;
}

/// libsodium refuses both an invalid encoding and an identity result.
Point times(const Scalar& scalar, const Point& point) {
  Point product;
  require_point(crypto_scalarmult_ristretto255(product.data(), scalar.data(), point.data()) == 0);
  return product;
}

/// The offset between the point sent for `side` and the key-agreement message that it hides.
Point offset(const Digest& context, size_t index, Word side, const Point& other) {
  Hasher hasher("base OT offset");
  const std::array<Digest, 2> wide{hasher.add(context, index, side, other).digest(), hasher.add(index).digest()};
  return to_group(std::bit_cast<Uniform>(wide));
}

Digest transcript_of(const Digest& context, const Point& sender, const PointPairs& receiver) {
  return Hasher("base OT transcript").add(context, sender, receiver).digest();
}

Block derive_key(const Digest& transcript, size_t index, Word side, const Point& shared) {
  return Hasher("base OT key").add(transcript, index, side, shared).digest()[0];
}

}  // namespace

BaseOtSender::BaseOtSender(const Digest& context, Prg& random)
    : context_(context), secret_(random_scalar(random)), message_(times_generator(secret_)) {}

KeyPairs BaseOtSender::keys(const PointPairs& from_receiver) const {
  const Digest transcript = transcript_of(context_, message_, from_receiver);
  KeyPairs keys;
  for (size_t i = 0; i < base_ot_count; ++i) {
    for (Word side = 0; side < 2; ++side) {
      const Point &sent = from_receiver[i][side], shift = offset(context_, i, side, from_receiver[i][1 - side]);
      Point hidden;
      // libsodium 1.0.18 ignores the top bit of an encoding.
      require_point(sent != Point{} && sent.back() < 0x80 &&
                    crypto_core_ristretto255_add(hidden.data(), sent.data(), shift.data()) == 0);
      keys[i][side] = derive_key(transcript, i, side, times(secret_, hidden));
    }
  }
  return keys;
}

BaseOtReceiver::BaseOtReceiver(const Digest& context, Block choices, Prg& random)
    : context_(context), choices_(choices) {
  for (size_t i = 0; i < base_ot_count; ++i) {
    auto& [chosen, other] = message_[i];
    secrets_[i] = random_scalar(random);
    other = to_group(random.next<Uniform>());
    require_point(crypto_core_ristretto255_sub(chosen.data(), times_generator(secrets_[i]).data(),
                                               offset(context, i, choices.bit(i), other).data()) == 0);
    swap_if(choices.bit(i), chosen, other);
  }
}

ChosenKeys BaseOtReceiver::keys(const Point& from_sender) const {
  require_point(from_sender.back() < 0x80);
  const Digest transcript = transcript_of(context_, from_sender, message_);
  ChosenKeys keys;
  for (size_t i = 0; i < base_ot_count; ++i)
    keys[i] = derive_key(transcript, i, choices_.bit(i), times(secrets_[i], from_sender));
  return keys;
}

}  // namespace marbled
