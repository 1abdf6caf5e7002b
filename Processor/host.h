// Where a run's output goes. Every party is told of every event, so that a launcher can put them in order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace marbled {

class Host {
 public:
  virtual ~Host() = default;

  /// Text for everyone or for one party; another party's text is empty.
  virtual void print(std::optional<size_t> party, const std::string& text) = 0;
  /// Bytes for the binary output of everyone, or of a party that this process acts for.
  virtual void write(std::optional<size_t> party, const std::string& bytes) = 0;
  /// A named result, likewise. It must not be stored before the run has ended well.
  virtual void output(std::optional<size_t> party, const std::string& description, const std::string& numbers) = 0;
  /// Does `action` with the client or the port of this number. Returns `length` bytes.
  virtual std::string client(const std::string& /*action*/, std::int64_t /*number*/, const std::string& /*data*/,
                             size_t length) {
    return std::string(length, '\0');  // NOLINT(modernize-return-braced-init-list): braces would give two letters
  }
  /// A line of the program's progress, which is no result.
  virtual void note(const std::string& /*line*/) {}
  virtual void warn(const std::string& message) = 0;
  virtual void progress(size_t made, size_t expected) = 0;
};

struct SilentHost : Host {
  void print(std::optional<size_t> /*party*/, const std::string& /*text*/) override {}
  void write(std::optional<size_t> /*party*/, const std::string& /*bytes*/) override {}
  void output(std::optional<size_t> /*party*/, const std::string& /*what*/, const std::string& /*numbers*/) override {}
  void warn(const std::string& /*message*/) override {}
  void progress(size_t /*made*/, size_t /*expected*/) override {}
};

}  // namespace marbled
