// Building error messages.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "sketchline/error.h"

namespace sketchline::detail {

std::string text_of(double value, int digits = 6);
inline std::string text_of(std::string_view text) { return std::string(text); }
std::string text_of(std::integral auto value) { return std::to_string(value); }

template <class... Parts>
std::string join(const Parts&... parts) {
  std::string text;
  ((text += text_of(parts)), ...);
  return text;
}

/// Throws an error whose message is the parts, joined.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorCode code, const Parts&... parts) {
  throw Error(code, join(parts...));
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
