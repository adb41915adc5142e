#include "text/numbers.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "failure.h"
#include "text/strings.h"

namespace sketchline::cli {
namespace {

std::string_view bare(std::string_view text) {
  text = trimmed(text);
  return text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
}

/// Tries to read all of `text` as a `T`. Returns whether it has that form, even if it is too large.
template <class T>
bool read_as(std::string_view text, std::optional<Number>& number) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::invalid_argument || end != text.end()) return false;
  if (error == std::errc{}) number = value;
  return true;
}

/// Without the exponent, and the zeros at both ends.
std::string significant_digits(std::string_view number) {
  std::string digits;
  for (const char byte : number.substr(0, number.find_first_of("eE"))) {
    if (is_digit(byte) && (byte != '0' || !digits.empty())) digits += byte;
  }
  digits.resize(digits.find_last_not_of('0') + 1);
  return digits;
}

/// Whether the text is what printing the double gives, so that no other number is taken for it.
bool keeps_digits(std::string_view text, double value) {
  if (text.size() <= std::numeric_limits<double>::digits10 && std::isnormal(value)) return true;
  const std::string digits = significant_digits(text);
  return digits.empty() || digits == significant_digits(fmt::to_string(value)) ||
         digits == significant_digits(fmt::format("{:.{}e}", value, digits.size() - 1));
}

}  // namespace

bool parse_value(std::string_view text, char decimal_mark, double& value) {
  text = bare(text);
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), value,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  // An identifier such as 1e999 is too large for a double, and is not infinity.
  return error == std::errc{} && end == text.end() && !(std::isinf(value) && is_digit(text.back()));
}

std::optional<Number> parse_number(std::string_view text, char decimal_mark) {
  const std::string_view digits = bare(text);
  std::optional<Number> number;
  const bool is_integer = digits.starts_with('-') ? read_as<std::int64_t>(digits, number)
                                                  : read_as<std::uint64_t>(digits, number);
  double value = 0;
  if (is_integer || !parse_value(text, decimal_mark, value)) return number;
  if (keeps_digits(digits, value)) return value;
  // As in 9007199254740993.0.
  const std::size_t last = digits.find_last_not_of('0');
  return digits[last] == decimal_mark ? parse_number(digits.substr(0, last)) : std::nullopt;
}

bool is_missing(std::string_view text) {
  text = trimmed(text);
  const auto is = [&](std::string_view mark) { return equal_ignoring_case(text, mark); };
  return text.empty() || text == "-" || is("NA") || is("N/A") || is("null") || text == "\\N";
}

double parse_real(std::string_view option, std::string_view text) {
  double value = 0;
  if (!parse_value(text, '.', value)) fail("{} needs a number, not '{}'", option, text);
  return value;
}

std::uint64_t parse_count(std::string_view option, std::string_view text) {
  if (const auto number = parse_number(text)) {
    if (const auto* count = std::get_if<std::uint64_t>(&*number)) return *count;
    const auto* real = std::get_if<double>(&*number);
    if (real != nullptr && *real >= 0 && *real < 0x1p64 && std::trunc(*real) == *real) {
      return static_cast<std::uint64_t>(*real);
    }
  }
  fail("{} needs a whole number from 0 to 2^64 - 1, not '{}'", option, text);
}

double parse_share(std::string_view option, std::string_view text) {
  if (!text.ends_with('%')) return parse_real(option, text);
  return parse_real(option, text.substr(0, text.size() - 1)) / 100;
}

std::uint64_t parse_size(std::string_view option, std::string_view text) {
  const std::size_t end = text.find_first_of("KkMmGgTt");
  if (end == std::string_view::npos) return parse_count(option, text);
  const std::string_view rest = text.substr(end + 1);
  const auto unit = static_cast<int>(std::string_view("KkMmGgTt").find(text[end]) / 2);
  double bytes = -1;
  if (rest.empty() || rest == "B" || rest == "b" || rest == "iB")
    parse_value(text.substr(0, end), '.', bytes);
  bytes = std::ldexp(bytes, 10 * (unit + 1));
  if (!(bytes >= 0 && bytes < 0x1p64))
    fail("{} needs a size such as 4096 or 64KB, not '{}'", option, text);
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace sketchline::cli
