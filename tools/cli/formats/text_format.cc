#include "failure.h"
#include "formats/format.h"

namespace sketchline::cli {
namespace {

void refuse_other_line_ends(const Feed& feed, bool is_guess) {
  const std::string_view text = feed.head();
  if (text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[2] == 0) == (text[0] == 0) &&
      (text[3] == 0) == (text[1] == 0)) {
    fail("{} looks like UTF-16; convert it with iconv -f UTF-16{} -t UTF-8 (or see --format)",
         feed.name(), text[0] == 0 ? "BE" : "LE");
  }
  const std::string_view line = text.substr(0, text.find('\n'));
  if (is_guess && line.size() == text.size() && line.find('\0') != std::string_view::npos)
    fail("{} has NUL bytes and no line end; use --format nul, or a binary format", feed.name());
  // A cell may hold a line feed, even where carriage returns end the rows.
  const std::string_view body = text.substr(0, text.find_last_not_of("\r\n") + 1);
  if (without_returns(line).find('\r') != std::string_view::npos &&
      std::count(body.begin(), body.end(), '\r') > std::count(body.begin(), body.end(), '\n')) {
    fail("{} ends its lines with carriage returns alone; pipe it through tr '\\r' '\\n'",
         feed.name());
  }
}

/// A key may hold any byte, but text is not full of the lowest ones.
void refuse_binary(const Feed& feed, std::optional<char> delimiter) {
  const std::string_view start = feed.head().substr(0, 4096);
  const auto is_odd = [&](char byte) {
    return static_cast<unsigned char>(byte) < '\t' && byte != delimiter && byte != 1;
  };
  const auto odd = static_cast<std::size_t>(std::count_if(start.begin(), start.end(), is_odd));
  if (odd >= 16 && 64 * odd >= start.size()) {
    fail("{} does not look like text; unpack it, or name its --format, which may be lines",
         feed.name());
  }
}

}  // namespace

TextFormat::TextFormat(Feed& feed, const Reading& reading, char terminator)
    : Format(reading),
      cutter_({.terminator = terminator}, reading.backend),
      terminator_(terminator) {
  const auto line_end = [&] {
    while (feed.head().find(terminator) == std::string_view::npos && feed.extend_head()) {
    }
    return feed.head().find(terminator);
  };
  line_end();
  if (terminator == '\n') refuse_other_line_ends(feed, reading.format.empty());
  if (reading.format.empty() && terminator == '\n') refuse_binary(feed, reading.delimiter);
  if (feed.head().starts_with(byte_order_mark)) feed.drop(byte_order_mark.size());
  while (header_lines_ < reading.skip_lines) {
    const std::size_t end = line_end();
    if (end == std::string_view::npos) {
      if (feed.at_end()) feed.drop(feed.head().size());
      break;
    }
    drop_lines(feed, end + 1);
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
  return cutter_.inside_quotes() ? "a quote is not closed (with --no-quotes, quotes are plain text)"
                                 : "";
}

std::uint64_t TextFormat::count_lines(std::string_view records) const {
  return std::count(records.begin(), records.end(), terminator_);
}

}  // namespace sketchline::cli
