// Ownership and error handling for OpenSSL's C interface, for the source files that call it.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace marbled {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// For calls that fail only when memory runs out or the library is broken.
inline void require_openssl(bool succeeded, const char* what) {
  if (!succeeded) throw std::runtime_error(std::string("OpenSSL could not ") + what);
}

template <class T>
Owned<T> own(T* object, void (*release)(T*)) {
  require_openssl(object != nullptr, "create an object");
  return {object, release};
}

}  // namespace marbled
