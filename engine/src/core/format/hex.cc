#include "core/format/hex.h"

#include <charconv>

#include "core/format/bytes.h"

namespace sketchline::detail {

std::string hex_of(std::span<const std::byte> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "\\x";
  for (const std::byte byte : bytes) {
    text += {digits[std::to_integer<unsigned>(byte) / 16],
             digits[std::to_integer<unsigned>(byte) % 16]};
  }
  return text;
}

std::optional<std::vector<std::byte>> hex_within(std::string_view text, std::string_view format) {
  const auto start_in = [](std::string_view some) {
    return std::min(some.find("\\x"), some.find("\\X"));
  };
  require_valid(!text.starts_with("\xFF\xFE") && !text.starts_with("\xFE\xFF"), format,
                "it is text in UTF-16; save it as UTF-8");
  if (start_in(text) == std::string_view::npos) return {};
  text.remove_prefix(start_in(text) + 2);
  require_valid(start_in(text) == std::string_view::npos, format,
                "it holds several values; read each from a file of its own, or their union");
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789abcdefABCDEF"));
  // A value that was cut at a line's end could still be a valid one, of fewer keys. psql marks its
  // own wrapping with a dot or a plus.
  std::string_view rest = text.substr(digits.size());
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  require_valid(
      digits.size() % 2 == 0 &&
          (rest.empty() || std::string_view("\"',;|(").find(rest[0]) != std::string_view::npos),
      format,
      "its digits are cut short or wrapped, or more follows them; print it alone, with psql -At");
  std::vector<std::byte> bytes(digits.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::from_chars(&digits[2 * i], &digits[2 * i] + 2, reinterpret_cast<unsigned char&>(bytes[i]),
                    16);
  }
  return bytes;
}

}  // namespace sketchline::detail
