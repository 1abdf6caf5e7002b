#include "Processor/number_text.h"

#include <algorithm>
#include <utility>

#include "Core/errors.h"

namespace marbled {
namespace {

constexpr std::string_view blanks = " \t\r\n\f\v", separators = " \t\r\n\f\v;,", field_ends = " \t\r\n\f\v;";
constexpr std::string_view decimal_digits = "0123456789", hex_digits = "0123456789abcdefABCDEF";
constexpr size_t longest_token = 1000, longest_exponent = 3;

/// Removes and returns the longest prefix of `letters`, up to `most` of them.
std::string_view take(std::string_view& text, std::string_view letters, size_t most = std::string_view::npos) {
  const std::string_view prefix = text.substr(0, std::min(text.substr(0, most).find_first_not_of(letters), most));
  text.remove_prefix(prefix.size());
  return prefix;
}

bool skip(std::string_view& text, std::string_view letters) { return !take(text, letters, 1).empty(); }

std::optional<Number> parse(std::string_view text) {
  if (text.size() > 2 && text.front() == '"' && text.back() == '"') text = text.substr(1, text.size() - 2);
  Number number{take(text, "+-", 1) == "-" ? "-" : "", 10, 0};
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    const std::string_view digits = take(text, hex_digits);
    return digits.empty() || !text.empty() ? std::nullopt : std::optional(Number{number.digits.append(digits), 16, 0});
  }
  const std::string_view whole = take(text, decimal_digits);
  const std::string_view fraction = skip(text, ".") ? take(text, decimal_digits) : "";
  if (whole.empty() && fraction.empty()) return std::nullopt;
  number.digits.append(whole).append(fraction);
  if (skip(text, "eE")) {
    const std::string sign(take(text, "+-", 1)), digits(take(text, decimal_digits, longest_exponent));
    if (digits.empty()) return std::nullopt;
    number.exponent = std::stoi(sign + digits);
  }
  number.exponent -= static_cast<int>(fraction.size());
  return text.empty() ? std::optional(number) : std::nullopt;
}

/// Whether the text is digits grouped in threes by `grouping`, and then perhaps a fraction after `point`.
bool is_grouped(std::string_view text, std::string_view grouping, std::string_view point) {
  if (const size_t lead = take(text, decimal_digits).size(); lead == 0 || (lead > 3 && text.starts_with(grouping)))
    return false;
  while (skip(text, grouping))
    if (take(text, decimal_digits).size() != 3) return false;
  if (skip(text, point) && take(text, decimal_digits).empty()) return false;
  if (skip(text, "eE")) take(text, "+-0123456789");
  return text.empty();
}

/// Whether a field with commas also reads as one number, like 3,5 or 1,234.5 or 1.234,5.
bool is_ambiguous(std::string_view field) {
  skip(field, "+-");
  return field.find(',') != std::string_view::npos && (is_grouped(field, ",", ".") || is_grouped(field, ".", ","));
}

}  // namespace

bool NumberText::at_end() const {
  return field_.empty() && rest_.find_first_not_of(separators) == std::string_view::npos;
}

std::string NumberText::token() const {
  size_t shown = std::min<size_t>(token_.size(), 100);
  while (shown < token_.size() && (static_cast<unsigned char>(token_[shown]) & 0xc0) == 0x80) ++shown;
  std::string text(token_.substr(0, shown));
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, '?');
  return "'" + text + (shown < token_.size() ? "...'" : "'");
}

bool NumberText::find_field() {
  for (; !rest_.empty() && separators.find(rest_.front()) != std::string_view::npos; rest_.remove_prefix(1)) {
    if (rest_.front() == '\n') {
      ++line_;
      after_number_ = gap_ = false;
    } else if (blanks.find(rest_.front()) == std::string_view::npos) {
      gap_ |= !after_number_;
      after_number_ = false;
    }
  }
  field_ = rest_.substr(0, rest_.find_first_of(field_ends));
  field_ = field_.substr(0, field_.find_last_not_of(',') + 1);
  rest_.remove_prefix(field_.size());
  return !field_.empty();
}

// A separator may end a line, but not where the line beside it has a value in that place.
void NumberText::begin_row() {
  std::string_view text(field_.data(), field_.size() + std::min(rest_.find('\n'), rest_.size()));
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  const auto separates = [](char letter) { return letter == ',' || letter == ';'; };
  const Row before = std::exchange(row_, {line_, std::ranges::count_if(text, separates), separates(text.back())});
  if (row_.separators == before.separators && row_.ends_open != before.ends_open)
    throw BadInput("starts a row of a table in which line " + std::to_string(row_.ends_open ? line_ : before.line) +
                   " ends in an empty cell: a value is missing there");
}

std::optional<Number> NumberText::next() {
  if (field_.empty()) {
    if (!find_field()) return std::nullopt;
    token_ = field_;
    if (row_.line != line_) begin_row();
    if (is_ambiguous(field_))
      throw BadInput(
          "is ambiguous: its comma could separate numbers, mark decimals or group digits; "
          "put a space after a separating comma, and write numbers like 1234.5");
  } else {
    field_.remove_prefix(1);
    gap_ = !take(field_, ",").empty();
  }
  token_ = field_.substr(0, field_.find(','));
  field_.remove_prefix(token_.size());
  after_number_ = true;
  if (gap_) throw BadInput("follows an empty cell: a value is missing before it");
  if (token_.size() > longest_token) throw BadInput("is longer than " + std::to_string(longest_token) + " characters");
  std::optional<Number> number = parse(token_);
  if (!number) throw BadInput("is not a number");
  return number;
}

}  // namespace marbled
