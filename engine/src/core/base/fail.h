// Building error messages.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "sketchline/error.h"

namespace sketchline::detail {

std::string text_of(double value, int digits);

/// One part of a text. Parts are joined out of line, which keeps each message's code small.
struct TextPart {
  TextPart(const std::convertible_to<std::string_view> auto& text)
      : value(std::string_view(text)) {}
  TextPart(std::signed_integral auto number) : value(std::int64_t{number}) {}
  TextPart(std::unsigned_integral auto number) : value(std::uint64_t{number}) {}
  TextPart(double number) : value(number) {}

  std::variant<std::string_view, std::int64_t, std::uint64_t, double> value;
};

std::string join_parts(std::initializer_list<TextPart> parts);
[[noreturn]] void fail_with(ErrorCode code, std::initializer_list<TextPart> parts);

template <class... Parts>
std::string join(const Parts&... parts) {
  return join_parts({parts...});
}

template <class... Parts>
Error error_of(ErrorCode code, const Parts&... parts) {
  return {code, join(parts...)};
}

/// Throws an error whose message is the parts, joined.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, const Parts&... parts) {
  fail_with(code, {parts...});
}

/// Throws unless `value` lies strictly between 0 and 1, which NaN does not.
void require_probability(std::string_view name, double value);

/// Returns `value`, or throws unless it lies from `least` to `most`.
template <std::integral T>
T require_within(std::string_view name, T value, std::uint64_t least, std::uint64_t most) {
  if (std::cmp_less(value, least) || std::cmp_greater(value, most)) {
    fail(ErrorCode::invalid_argument, name, " must be from ", least, " to ", most, ", not ", value);
  }
  return value;
}

/// Throws unless the caller's `what` has exactly one element for each of `rows` keys.
inline void require_one_per_key(std::string_view what, std::size_t size, std::size_t rows) {
  if (size != rows)
    fail(ErrorCode::invalid_argument, "there are ", rows, " keys but ", size, " ", what);
}

/// The same for an output, which may be longer. The rest of it is left as it is.
inline void require_place_per_key(std::string_view what, std::size_t size, std::size_t rows) {
  if (size < rows)
    fail(ErrorCode::invalid_argument, "there are ", rows, " keys but ", size, " places for ", what);
}

}  // namespace sketchline::detail
