#include "failure.h"
#include "formats/format.h"

namespace sketchline::cli {
namespace {

void refuse_other_encodings(const std::string& name, std::string_view line, bool is_guess) {
  if (line.size() >= 4 && (line[0] == 0) != (line[1] == 0) && (line[2] == 0) == (line[0] == 0) &&
      (line[3] == 0) == (line[1] == 0)) {
    fail("{} looks like UTF-16; convert it with iconv -f UTF-16{} -t UTF-8 (or see --format)", name,
         line[0] == 0 ? "BE" : "LE");
  }
  if (is_guess && line.find('\n') == std::string_view::npos &&
      without_debris(line).find('\0') != std::string_view::npos)
    fail("{} has NUL bytes and no line end; use --format nul, or a binary format", name);
}

/// A key may hold any byte, but text is not full of the lowest ones. A gap of NULs is no sign.
void refuse_binary(Feed& feed, std::optional<char> delimiter) {
  const auto count_odd = [delimiter](std::string_view text) {
    std::size_t odd = 0;
    bool in_gap = true;
    for (const char byte : text) {
      in_gap = byte == '\n' || (in_gap && byte == 0);
      if (!in_gap && static_cast<unsigned char>(byte) < '\t' && byte != delimiter && byte != 1)
        ++odd;
    }
    return odd;
  };
  // Plain text on a live pipe is not kept waiting for more.
  if (count_odd(feed.head().substr(0, 4096)) == 0) return;
  const std::string_view start = feed.first_bytes(4096);
  if (const std::size_t odd = count_odd(start); odd >= 16 && 64 * odd >= start.size()) {
    fail("{} does not look like text; unpack it, or name its --format, which may be lines",
         feed.name());
  }
}

}  // namespace

std::string_view first_lines(Feed& feed, const Reading& reading, std::size_t count) {
  std::size_t size = 0;
  while (count != 0) {
    const std::string_view line = feed.line_at(size);
    size += line.size();
    if (!line.ends_with('\n')) break;
    if (!is_empty_row(line) && !reading.is_comment(line)) --count;
  }
  return feed.head().substr(0, size);
}

TextFormat::TextFormat(Feed& feed, const Reading& reading, char terminator)
    : Format(reading),
      reading_(reading),
      cutter_({.terminator = terminator}, reading.backend),
      terminator_(terminator) {
  if (terminator == '\n') {
    // In UTF-16 the first line may have only one letter.
    const bool has_nul = feed.line_at(0).find('\0') != std::string_view::npos;
    const std::size_t size = std::max<std::size_t>(feed.line_at(0).size(), has_nul ? 4 : 0);
    refuse_other_encodings(feed.name(), feed.first_bytes(size), reading.format.empty());
    if (reading.format.empty()) refuse_binary(feed, reading.delimiter);
  }
  if (feed.line_at(0, terminator).starts_with(byte_order_mark)) feed.drop(byte_order_mark.size());
  for (std::string_view line; header_lines_ < reading.skip_lines;) {
    line = feed.line_at(0, terminator);
    if (line.ends_with(terminator) || feed.at_end()) drop_lines(feed, line.size());
    if (!line.ends_with(terminator)) break;
  }
}

void TextFormat::drop_lines(Feed& feed, std::size_t size) {
  const std::string_view lines = feed.head().substr(0, size);
  header_lines_ += count_lines(lines);
  feed.drop(lines.size());
}

std::size_t TextFormat::cut(std::string_view /*unfinished*/, std::string_view piece) {
  return cutter_.cut(piece);
}

std::optional<char> TextFormat::terminator() const {
  return cutter_.inside_quotes() ? std::nullopt : std::optional(terminator_);
}

std::string_view TextFormat::unfinished_cause() const {
  return cutter_.inside_quotes() ? "a quote is not closed (see --no-quotes and --backslash)" : "";
}

std::uint64_t TextFormat::count_lines(std::string_view records) const {
  return std::count(records.begin(), records.end(), terminator_);
}

}  // namespace sketchline::cli
