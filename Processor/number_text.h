// Splits an input file into numbers. White space, semicolons and commas separate them, except where a comma could
// as well be part of one number; such a file is refused rather than guessed at.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace marbled {

/// digits * 10^exponent, exactly.
struct Number {
  std::string digits;  // with a minus sign if negative
  int base, exponent;
};

class NumberText {
 public:
  explicit NumberText(std::string_view text) : rest_(text) {}

  /// The next number, or none at the end. Throws BadInput with what is wrong about `token()`.
  std::optional<Number> next();
  bool at_end() const;

  /// The latest token, cut short if long, and its line.
  std::string token() const;
  size_t line() const { return line_; }

 private:
  struct Row {
    size_t line = 0;
    std::ptrdiff_t separators = 0;
    bool ends_open = false;
  };

  bool find_field();
  void begin_row();

  std::string_view rest_, field_, token_;  // a field is the text between white space or semicolons
  size_t line_ = 1;
  Row row_;
  bool after_number_ = false;  // on this line, and not yet followed by a comma or semicolon
  bool gap_ = false;           // a comma or semicolon on this line had no number before it
};

}  // namespace marbled
