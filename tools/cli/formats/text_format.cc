#include <array>

#include "failure.h"
#include "formats/format.h"

namespace sketchline::cli {
namespace {

using namespace std::string_view_literals;

constexpr auto utf16 = "is UTF-16; save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8"sv;
constexpr auto capture = "is a packet capture; use --format pcap"sv;
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> foreign_text_starts{{
    {"\xFF\xFE"sv, utf16},
    {"\xFE\xFF"sv, utf16},
    {"\xD4\xC3\xB2\xA1"sv, capture},
    {"\xA1\xB2\xC3\xD4"sv, capture},
    {"\x4D\x3C\xB2\xA1"sv, capture},
    {"\xA1\xB2\x3C\x4D"sv, capture},
    {"PAR1\x15"sv, "is a Parquet file; export it as CSV"},
}};

void refuse_foreign(const Feed& feed) {
  const std::string_view text = feed.head();
  for (const auto& [start, complaint] : foreign_text_starts) {
    if (text.starts_with(start)) fail("{} {}", feed.name(), complaint);
  }
  if (text.starts_with("\n\r\r\n") && text.substr(0, 8).find('\0') != std::string_view::npos)
    fail("{} {}", feed.name(), capture);
}

void refuse_other_line_ends(const Feed& feed) {
  const std::string_view text = feed.head();
  if (text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[2] == 0) == (text[0] == 0) &&
      (text[3] == 0) == (text[1] == 0)) {
    fail("{} looks like UTF-16; convert it with iconv -f UTF-16{} -t UTF-8 (or see --format)",
         feed.name(), text[0] == 0 ? "BE" : "LE");
  }
  // Other line ends inside the only line of a file were meant as such.
  const std::size_t feed_at = text.find('\n');
  if (feed_at < text.size() - 1 || (!feed.at_end() && feed_at != std::string_view::npos)) return;
  const std::string_view line = text.substr(0, text.find_last_not_of("\r\n") + 1);
  if (line.find('\0') < line.find_last_not_of('\0') + 1 && feed_at == std::string_view::npos)
    fail("{} has NUL bytes and no line end; use --format nul, or a binary format", feed.name());
  if (line.find('\r') != std::string_view::npos)
    fail("{} ends its lines with carriage returns alone; pipe it through tr '\\r' '\\n'",
         feed.name());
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
  refuse_foreign(feed);
  if (terminator == '\n') refuse_other_line_ends(feed);
  if (feed.head().starts_with("\xEF\xBB\xBF")) feed.drop(3);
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
