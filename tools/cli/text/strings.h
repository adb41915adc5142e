// Small steps on the text of a field.
#pragma once

#include <strings.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace sketchline::cli {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// A missing value, such as JSON's `null`, has no address.
constexpr bool is_null(std::string_view field) { return field.data() == nullptr; }

constexpr bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

constexpr std::string_view without_leading_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return without_leading_blanks(text);
}

/// For the last field of a line.
constexpr std::string_view without_returns(std::string_view text) {
  while (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

constexpr std::string_view without_line_end(std::string_view line) {
  return without_returns(line.substr(0, line.size() - (line.ends_with('\n') ? 1 : 0)));
}

/// Files that are joined with cat keep their byte-order marks, and a log that is truncated while
/// it is written gets a gap of NULs.
constexpr std::string_view without_debris(std::string_view line) {
  while (line.starts_with('\0') || line.starts_with(byte_order_mark))
    line.remove_prefix(line[0] == 0 ? 1 : byte_order_mark.size());
  return line;
}

/// A spreadsheet saves an empty row as its delimiters.
constexpr bool is_empty_row(std::string_view line, char delimiter = ' ') {
  for (const char byte : line) {
    if (!is_blank(byte) && byte != delimiter && byte != '\r' && byte != '\n') return false;
  }
  return true;
}

inline bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.empty() || strncasecmp(a.data(), b.data(), a.size()) == 0);
}

/// Writes what stands between the quotes of a CSV field, and returns its length.
inline std::size_t unquote(std::string_view quoted, char* out) {
  char* const begin = out;
  for (std::size_t i = 1; i + 1 < quoted.size(); i += quoted[i] == '"' ? 2 : 1) *out++ = quoted[i];
  return static_cast<std::size_t>(out - begin);
}

/// Writes a field as CSV does, in at most twice its length and 2, and returns the end.
inline char* write_csv_field(std::string_view field, char* out) {
  char* const begin = out;
  bool plain = true;
  for (const char byte : field) plain &= (*out++ = byte) != ',' && byte != '"';
  if (plain) return out;
  out = begin;
  *out++ = '"';
  for (const char byte : field) out = std::fill_n(out, byte == '"' ? 2 : 1, byte);
  *out++ = '"';
  return out;
}

/// The start of a field, for a message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t most = 60;
  return std::string(text.substr(0, most)).append(text.size() > most ? "..." : "");
}

}  // namespace sketchline::cli
