#include "text/json_tokens.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace sketchline::cli {
namespace {

bool take_any(std::string_view& text, std::string_view bytes) {
  const bool found = !text.empty() && bytes.find(text[0]) != std::string_view::npos;
  text.remove_prefix(found ? 1 : 0);
  return found;
}

bool take_digits(std::string_view& text) {
  const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count != 0;
}

/// The code unit of the `\uXXXX` that the text starts with.
std::optional<unsigned> unit_at(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u") ||
      std::from_chars(&text[2], text.data() + 6, unit, 16).ptr != text.data() + 6)
    return {};
  return unit;
}

char* write_utf8(unsigned point, char* out) {
  const unsigned more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  *out++ = static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | point >> 6 * more);
  for (unsigned i = more; i-- != 0;) *out++ = static_cast<char>(0x80 | (point >> 6 * i & 0x3F));
  return out;
}

}  // namespace

bool is_json_number(std::string_view token) {
  if (token == "NaN") return true;
  take_any(token, "-");
  if (token == "Infinity") return true;
  if (!take_any(token, "0") && !take_digits(token)) return false;
  if (take_any(token, ".") && !take_digits(token)) return false;
  if (!take_any(token, "eE")) return token.empty();
  take_any(token, "+-");
  return take_digits(token) && token.empty();
}

char* unescape_json(std::string_view text, char* out) {
  constexpr std::string_view letters = "\"\\/bfnrt";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  while (true) {
    const std::size_t plain = std::min(text.find('\\'), text.size());
    out = std::copy_n(text.begin(), plain, out);
    text.remove_prefix(plain);
    if (text.empty()) return out;
    if (const std::size_t letter = letters.find(text[1]); letter != std::string_view::npos) {
      *out++ = meanings[letter];
      text.remove_prefix(2);
      continue;
    }
    const auto first = unit_at(text);
    if (!first) return nullptr;
    const unsigned second = unit_at(text.substr(6)).value_or(0);
    const bool is_pair = *first / 0x400 == 0xD800 / 0x400 && second / 0x400 == 0xDC00 / 0x400;
    out = write_utf8(is_pair ? 0x10000 + *first % 0x400 * 0x400 + second % 0x400 : *first, out);
    text.remove_prefix(is_pair ? 12 : 6);
  }
}

}  // namespace sketchline::cli
