#include "formats/table_layout.h"

#include <algorithm>
#include <tuple>

#include "failure.h"
#include "formats/format.h"
#include "formats/header_signs.h"
#include "formats/table_mask.h"
#include "text/strings.h"

namespace sketchline::cli {
namespace {

constexpr std::size_t sampled_rows = 100;
constexpr std::size_t sampled_bytes = std::size_t{1} << 20;

std::string_view bare_field(SplitRecord row, std::size_t index) {
  return trimmed(without_returns(row[index]));
}

/// The fields up to the last that is not empty.
std::size_t filled_width(SplitRecord row) {
  std::size_t width = row.size();
  while (width > 1 && bare_field(row, width - 1).empty()) --width;
  return width;
}

std::string cell_of(std::string_view field, bool quotes, const TableMask& mask) {
  const bool is_quoted = quotes && field.size() >= 2 && field.front() == '"' && field.back() == '"';
  std::string cell(field.size(), ' ');
  return std::string(trimmed({cell.data(), mask.unescape(field, is_quoted, cell.data())}));
}

bool goes_on_after_quote(std::string_view field) {
  if (!field.starts_with('"')) return false;
  std::size_t quote = field.find('"', 1);
  while (field.substr(quote + 1).starts_with('"')) quote = field.find('"', quote + 2);
  return !without_returns(field.substr(quote + 1)).empty();
}

std::string delimiter_option(char delimiter) {
  return delimiter == '\t' ? "-d '\\t'" : fmt::format("-d '{}'", delimiter);
}

/// The start of the input, read with one delimiter.
struct Trial {
  TableLayout layout;
  /// Of the rows after the first: how many there are, fit it, and have more fields filled.
  std::size_t rows = 0;
  std::size_t fitting = 0;
  std::size_t wider = 0;
  /// The first of the widest rows: a likelier header, if the first row is a title.
  std::size_t widest = 0;
  std::size_t lines_before_widest = 0;
  /// Those that have one field more than the first.
  std::size_t one_wider = 0;
  bool header_is_misquoted = false;
  bool starts_with_hash = false;
  HeaderSigns signs;

  bool is_table() const { return layout.least_width > 1 && 2 * fitting >= rows; }
  bool has_title() const { return 2 * wider > rows; }
};

void take_first_row(Trial& trial, SplitRecord row, std::string_view written,
                    std::vector<std::string> cells, const Reading& reading) {
  TableLayout& layout = trial.layout;
  const std::size_t unnamed = reading.row_names ? 1 : 0;
  layout.width = row.size() + unnamed;
  layout.used_width = layout.least_width =
      (reading.header ? filled_width(row) : row.size()) + unnamed;
  trial.starts_with_hash = written.starts_with('#');
  if (!reading.header) return;
  layout.is_spaced = true;
  for (std::size_t i = 1; i < row.size(); ++i) layout.is_spaced &= row[i].starts_with(' ');
  layout.header = written;
  layout.records_start += written.size();
  layout.names = std::move(cells);
  layout.names.insert(layout.names.begin(), unnamed, "");
  trial.signs = HeaderSigns(layout.names);
}

Trial try_delimiter(std::string_view sample, std::size_t offset, char delimiter,
                    const Reading& reading) {
  Trial trial;
  TableLayout& layout = trial.layout;
  layout.dialect = {reading.quotes ? Dialect::Fields::quoted : Dialect::Fields::delimited,
                    delimiter};
  MaskedText text{sample.substr(offset), sample.substr(offset)};
  TableMask mask(layout.dialect, reading);
  std::string masked(mask.is_needed() ? text.written.size() : 0, ' ');
  if (mask.is_needed()) {
    mask.apply(text.written, masked.data());
    text.split = masked;
  }
  Splitter rows(reading.backend);
  rows.split(text.split, layout.dialect);
  for (std::size_t i = 0; i < rows.size() && trial.rows < sampled_rows; ++i) {
    const SplitRecord row = rows[i];
    if (is_empty_row(row.text(), delimiter)) continue;
    const std::string_view written = text.as_written(row.text());
    const auto start = static_cast<std::size_t>(written.data() - sample.data());
    std::vector<std::string> cells;
    for (std::size_t j = 0; j < row.size() && reading.header; ++j)
      cells.push_back(cell_of(text.as_written(bare_field(row, j)), reading.quotes, mask));
    if (layout.width == 0) {
      layout.records_start = start;
      trial.header_is_misquoted = reading.header && rows.misquoted() && is_misquoted(row);
      take_first_row(trial, row, written, std::move(cells), reading);
      continue;
    }
    ++trial.rows;
    const std::size_t width = filled_width(row);
    if (layout.fits(row)) {
      ++trial.fitting;
      layout.used_width = std::max(layout.used_width, width);
      if (without_line_end(without_debris(written)) != without_line_end(layout.header))
        trial.signs.see(cells);
    }
    if (width > layout.least_width) ++trial.wider;
    if (row.size() == layout.width + 1) ++trial.one_wider;
    if (width > trial.widest) {
      trial.widest = width;
      trial.lines_before_widest = std::count(sample.begin(), sample.begin() + start, '\n');
    }
  }
  return trial;
}

bool names_every_field(const TableLayout& layout, const Reading& reading) {
  const std::vector<Field> fields = reading.fields();
  return !fields.empty() && std::all_of(fields.begin(), fields.end(), [&](const Field& field) {
    return field.position == 0 && !field.is_whole() &&
           std::any_of(layout.names.begin(), layout.names.end(), [&](const std::string& name) {
             return equal_ignoring_case(name, trimmed(field.name));
           });
  });
}

/// The likeliest first.
std::vector<Trial> try_delimiters(const std::string& text, const Reading& reading, char usual) {
  // Excel names the delimiter in a line of its own.
  const std::string_view first_line = std::string_view(text).substr(0, text.find('\n') + 1);
  const bool named = first_line.starts_with("sep=") && first_line.size() >= 6 &&
                     is_empty_row(first_line.substr(5));
  std::string delimiters(1, reading.delimiter.value_or(named ? text[4] : usual));
  if (!reading.delimiter && !named) {
    for (const char other : {',', ';', '\t', '|'}) delimiters.append(other != usual ? 1 : 0, other);
  }
  std::vector<Trial> trials;
  for (const char delimiter : delimiters)
    trials.push_back(try_delimiter(text, named ? first_line.size() : 0, delimiter, reading));
  // Among decimal commas, only a header can show that commas separate fields too.
  if (reading.decimal_mark == ',' && trials.size() > 1) {
    std::erase_if(trials, [](const Trial& trial) {
      return trial.layout.dialect.delimiter == ',' && trial.layout.names.size() < 2;
    });
  }
  const auto rank = [&](const Trial& trial) {
    return std::tuple(trial.is_table(), names_every_field(trial.layout, reading),
                      trial.is_table() ? 0 : trial.layout.width);
  };
  std::stable_sort(trials.begin(), trials.end(),
                   [&](const Trial& a, const Trial& b) { return rank(a) > rank(b); });
  return trials;
}

/// What keeps the likeliest layout from being taken, and the option that settles it; or nothing.
std::string ambiguity_of_columns(const std::vector<Trial>& trials, const Reading& reading,
                                 std::uint64_t lines_before) {
  const Trial& best = trials.front();
  const char delimiter = best.layout.dialect.delimiter;
  if (best.header_is_misquoted) {
    return "a field of the header goes on after its closing quote; see --no-quotes and --backslash";
  }
  const bool all_fit = best.fitting == best.rows;
  if (all_fit && names_every_field(best.layout, reading)) return {};
  // Text seldom has tabs, so they need no second thought.
  if (trials.size() > 1 && trials[1].is_table() && delimiter != '\t' &&
      trials[1].fitting >= best.fitting) {
    return fmt::format("it can be split at more than one delimiter; choose {} or {}",
                       delimiter_option(delimiter),
                       delimiter_option(trials[1].layout.dialect.delimiter));
  }
  for (const Trial& trial : trials) {
    if (!trial.has_title() ||
        (all_fit && (&trial == &best ? reading.header_is_stated : best.is_table())))
      continue;
    const bool other = trial.layout.dialect.delimiter != delimiter;
    return fmt::format(
        "the first row has fewer fields than those after it ({} against {}); {}if it is a title "
        "use --skip-lines {}, and if they hold the delimiter as text or in decimal commas use {}",
        trial.layout.least_width, trial.widest,
        reading.header && trial.one_wider == trial.rows
            ? "if they start with their names use --row-names, "
            : "",
        lines_before + trial.lines_before_widest,
        delimiter_option(other              ? delimiter
                         : delimiter == ';' ? ','
                                            : ';'));
  }
  return {};
}

/// Whether the user has said what the first row is: by an option, or by naming a column.
bool is_first_row_stated(const TableLayout& layout, const Reading& reading) {
  const std::vector<Field> fields = reading.fields();
  return !reading.header || reading.header_is_stated ||
         std::any_of(fields.begin(), fields.end(), [&](const Field& field) {
           return !field.is_whole() &&
                  (field.position == 0 || field.index_among(layout.width) >= layout.width);
         });
}

/// Whether no further row could change the layout, so that a live pipe need not wait for them.
bool is_settled(const std::vector<Trial>& trials, const Reading& reading) {
  const Trial& best = trials.front();
  return best.rows != 0 && best.fitting == best.rows && !reading.profile &&
         (best.is_table() || names_every_field(best.layout, reading)) &&
         is_first_row_stated(best.layout, reading) &&
         ambiguity_of_columns(trials, reading, 0).empty();
}

/// R gives the rows' names no column in the header. It quotes the header, or else tabs rule out
/// that the field too many is part of a number.
std::optional<TableLayout> try_row_names(const std::string& sample,
                                         const std::vector<Trial>& trials, Reading reading) {
  if (!reading.header || std::exchange(reading.row_names, true)) return {};
  for (const Trial& trial : trials) {
    const char delimiter = trial.layout.dialect.delimiter;
    if (trial.rows == 0 || trial.one_wider != trial.rows ||
        (delimiter != '\t' && !trial.layout.header.starts_with('"')))
      continue;
    Trial named = try_delimiter(sample, 0, delimiter, reading);
    if (names_every_field(named.layout, reading) || named.signs.show_header())
      return std::move(named.layout);
  }
  return {};
}

}  // namespace

bool is_misquoted(SplitRecord row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (goes_on_after_quote(row[i])) return true;
  }
  return false;
}

bool TableLayout::fits_loosely(SplitRecord row) const {
  return row.size() >= least_width && (row.size() <= width || filled_width(row) <= least_width);
}

std::size_t TableLayout::column_of(const Field& field, const std::string& input) const {
  std::vector<std::size_t> found;
  for (const bool exact : {true, false}) {
    const std::string_view wanted = trimmed(field.name);
    for (std::size_t i = 0; i < names.size() && !wanted.empty(); ++i) {
      if (exact ? names[i] == wanted : equal_ignoring_case(names[i], wanted)) found.push_back(i);
    }
    if (!found.empty()) break;
  }
  if (const std::size_t index = field.index_among(width); field.position != 0 && index < width) {
    if (found.empty() || found == std::vector{index}) return index;
    fail("{0}: '{1}' is the name of one column and the number of another; write '\"{1}\"' or +{2}",
         input, field.name, index + 1);
  }
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    fail("{}: columns {} and {} are both named '{}'; give a number", input, found[0] + 1,
         found[1] + 1, field.name);
  }
  if (field.position != 0) fail("{} has no column {}: it has {}", input, field.position, width);
  if (names.empty()) fail("with --no-header, give columns by number from 1, not '{}'", field.name);
  std::string list;
  for (std::size_t i = 0; i < names.size() && list.size() < 1000; ++i) {
    const bool plain = names[i].find(',') == std::string::npos;
    list += fmt::format("{0}{1}{2}{1}", i == 0 ? "" : ", ", plain ? "" : "\"", excerpt(names[i]));
  }
  fail("{} has no column '{}' (see --skip-lines, --comment and --no-header); its header has: {}",
       input, field.name, list);
}

TableLayout find_layout(Feed& feed, const Reading& reading, char usual_delimiter,
                        std::uint64_t lines_before) {
  std::string sample;
  std::vector<Trial> trials;
  for (std::size_t lines = 2;; lines *= 2) {
    const std::size_t size_before = sample.size();
    sample = first_lines(feed, reading, lines);
    const bool is_all = sample.size() == size_before || !sample.ends_with('\n');
    if (!sample.ends_with('\n')) sample += '\n';
    trials = try_delimiters(sample, reading, usual_delimiter);
    const std::size_t rows = trials.front().rows;
    if (is_all || rows == sampled_rows || (rows != 0 && sample.size() >= sampled_bytes) ||
        is_settled(trials, reading))
      break;
  }

  Trial& best = trials.front();
  std::string ambiguity = ambiguity_of_columns(trials, reading, lines_before);
  // Taking a record for the header would lose its key without a word.
  if (ambiguity.empty() && best.layout.width != 0 && !is_first_row_stated(best.layout, reading) &&
      !best.signs.show_header())
    ambiguity = "its first row may be a record; use --no-header if it is one, or else --header";
  if (best.starts_with_hash && !reading.header_is_stated &&
      (!ambiguity.empty() || best.fitting != best.rows))
    fail("{} starts with #; use --comment '#' if that is a comment, or else --header", feed.name());
  if (ambiguity.empty()) return std::move(best.layout);
  if (auto layout = try_row_names(sample, trials, reading)) return std::move(*layout);
  fail("{}: {}", feed.name(), ambiguity);
}

}  // namespace sketchline::cli
