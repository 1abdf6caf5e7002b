#include "Core/hash.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "Core/openssl.h"

namespace marbled {
namespace {

const EVP_MD* algorithm() {
  static const EVP_MD* const fetched = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  return fetched;
}

unsigned char* raw(Digest& digest) { return reinterpret_cast<unsigned char*>(digest.data()); }

}  // namespace

Digest sha256(Bytes data) {
  Digest digest;
  require_openssl(EVP_Digest(data.data(), data.size(), raw(digest), nullptr, algorithm(), nullptr) == 1, "hash");
  return digest;
}

Hasher::Hasher(std::string_view label) : context_(own(EVP_MD_CTX_new(), EVP_MD_CTX_free)) {
  require_openssl(EVP_DigestInit_ex(context_.get(), algorithm(), nullptr) == 1, "hash");
  add_bytes(std::as_bytes(std::span(label)));
}

Hasher& Hasher::add_bytes(Bytes field) {
  const Word length = field.size();
  require_openssl(EVP_DigestUpdate(context_.get(), &length, sizeof length) == 1 &&
                      EVP_DigestUpdate(context_.get(), field.data(), field.size()) == 1,
                  "hash");
  return *this;
}

Digest Hasher::digest() const {
  const Context copy = own(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Digest digest;
  require_openssl(
      EVP_MD_CTX_copy_ex(copy.get(), context_.get()) == 1 && EVP_DigestFinal_ex(copy.get(), raw(digest), nullptr) == 1,
      "hash");
  return digest;
}

void wipe(MutableBytes secret) { OPENSSL_cleanse(secret.data(), secret.size()); }

}  // namespace marbled
