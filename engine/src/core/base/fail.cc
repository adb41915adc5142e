#include "core/base/fail.h"

#include <array>
#include <charconv>

namespace sketchline::detail {

std::string text_of(double value, int digits) {
  std::array<char, 32> text{};
  const auto end = std::to_chars(text.data(), text.data() + text.size(), value,
                                 std::chars_format::general, digits);
  return {text.data(), end.ptr};
}

std::string join_parts(std::initializer_list<TextPart> parts) {
  std::string text;
  for (const auto& [value] : parts) {
    if (const auto* words = std::get_if<std::string_view>(&value)) text += *words;
    if (const auto* whole = std::get_if<std::int64_t>(&value)) text += std::to_string(*whole);
    if (const auto* count = std::get_if<std::uint64_t>(&value)) text += std::to_string(*count);
    if (const auto* real = std::get_if<double>(&value)) text += text_of(*real, 6);
  }
  return text;
}

void fail_with(ErrorCode code, std::initializer_list<TextPart> parts) {
  throw Error(code, join_parts(parts));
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
