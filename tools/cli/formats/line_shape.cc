#include "formats/line_shape.h"

#include <algorithm>
#include <string>
#include <vector>

#include "failure.h"
#include "formats/format.h"
#include "formats/log_line.h"
#include "text/numbers.h"

namespace sketchline::cli {
namespace {

/// Line `number`, from 1, of those that are neither blank nor comments. Empty if there is none.
std::string line_of(Feed& feed, const Reading& reading, std::size_t number) {
  const std::size_t before = first_lines(feed, reading, number - 1).size();
  std::string_view text = without_line_end(first_lines(feed, reading, number).substr(before));
  text = without_debris(text.substr(text.rfind('\n') + 1));
  return is_empty_row(text) || reading.is_comment(text) ? "" : std::string(text);
}

std::vector<std::string> cells_of(const std::string& line, char delimiter) {
  const std::string record = line + '\n';
  Splitter splitter;
  splitter.split(record, {Dialect::Fields::quoted, delimiter});
  if (splitter.size() == 0) splitter.split(record, {Dialect::Fields::delimited, delimiter});
  std::vector<std::string> cells;
  cells.reserve(splitter[0].size());
  for (std::size_t i = 0; i < splitter[0].size(); ++i) cells.emplace_back(splitter[0][i]);
  return cells;
}

/// Python and Java log a time as 10:05:03,123.
bool has_milliseconds(std::string_view line) {
  const std::size_t comma = line.find(',');
  return comma != std::string_view::npos && comma >= 3 && line[comma - 3] == ':' &&
         line.find_first_not_of("0123456789", comma + 1) == comma + 4 && line[comma + 4] != ',';
}

bool is_comment(std::string_view line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  return word.starts_with('#') && (word.find_first_not_of('#') == std::string_view::npos ||
                                   word.ends_with(':') || word == "#separator");
}

bool has_number(const std::vector<std::string>& cells) {
  return std::any_of(cells.begin(), cells.end(),
                     [](const std::string& cell) { return parse_number(cell).has_value(); });
}

/// A table quotes only whole cells. A log quotes some words, with commas and the like among them.
bool splits_a_quote(const std::vector<std::string>& cells) {
  return std::any_of(cells.begin(), cells.end() - 1, [](const std::string& cell) {
    const std::size_t last = cell.rfind('"');
    return std::count(cell.begin(), cell.end(), '"') % 2 == 1 &&
           last > cell.find_first_not_of(' ') && (cell[last - 1] == ' ' || cell[last - 1] == '=');
  });
}

bool is_table(Feed& feed, const Reading& reading, const std::string& first, char delimiter) {
  const std::vector<std::string> cells = cells_of(first, delimiter);
  if (cells.size() == 1 || splits_a_quote(cells)) return false;
  // Where the fields are split rightly, only a header could go wrong, by counting as a record.
  const bool is_split = delimiter == reading.delimiter.value_or('\t');
  if (is_split && reading.every_field() && !reading.delimiter) return true;
  if (is_split && (!reading.header || std::any_of(first.begin(), first.end(), is_digit)))
    return false;
  const std::string second = line_of(feed, reading, 2);
  if (second.empty()) return !is_split;
  const std::vector<std::string> next = cells_of(second, delimiter);
  return next.size() == cells.size() && (!is_split || has_number(next));
}

}  // namespace

bool starts_as_log(Feed& feed, const Reading& reading) {
  const std::string line = line_of(feed, reading, 1) + '\n';
  Splitter splitter(reading.backend);
  splitter.split(line, LogLine::dialect);
  return LogLine().read(splitter[0]);
}

bool starts_with_tabs(Feed& feed, const Reading& reading) {
  const std::string line = line_of(feed, reading, 1);
  return trimmed(line).find('\t') != std::string::npos && line.find(" \t") == std::string::npos &&
         line.find("\t ") == std::string::npos;
}

void refuse_other_shapes(Feed& feed, const Reading& reading) {
  if (starts_as_log(feed, reading)) return;
  const std::string first = line_of(feed, reading, 1);
  const std::string_view start = without_leading_blanks(first);
  if (start.starts_with('{') && without_leading_blanks(start.substr(1)).starts_with('"'))
    fail("{} looks like JSON Lines; use --format jsonl, or else --format lines", feed.name());
  if (is_comment(first))
    fail("{} starts with a comment; use --comment '#', or else --format lines", feed.name());
  for (const char delimiter : reading.delimiter ? std::string(1, *reading.delimiter) : "\t,;|") {
    if ((delimiter == ',' && has_milliseconds(first)) || !is_table(feed, reading, first, delimiter))
      continue;
    fail("{} looks like a table; use --format {}, or --format lines if it is none", feed.name(),
         delimiter == '\t' ? "tsv" : "csv");
  }
}

}  // namespace sketchline::cli
