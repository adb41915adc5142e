#include "core/fail.h"

#include <array>
#include <charconv>

namespace sketchline::detail {

std::string text_of(double value, int digits) {
  std::array<char, 32> text{};
  const auto end = std::to_chars(text.data(), text.data() + text.size(), value,
                                 std::chars_format::general, digits);
  return {text.data(), end.ptr};
}

void require_probability(std::string_view name, double value) {
  if (value > 0 && value < 1) return;
  fail(ErrorCode::invalid_argument, name, " must be above 0 and below 1, not ", value);
}

}  // namespace sketchline::detail

std::string_view sketchline::to_string(ErrorCode code) noexcept {
  constexpr std::array<std::string_view, 10> names{
      "invalid_argument", "unsupported", "incompatible", "shape_mismatch", "overflow",
      "out_of_memory",    "full",        "time_jump",    "damaged",        "io"};
  return names[static_cast<std::size_t>(code) - 1];
}
