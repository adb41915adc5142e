#include "formats/table_layout.h"

#include <algorithm>
#include <tuple>

#include "failure.h"
#include "text/strings.h"

namespace sketchline::cli {
namespace {

constexpr std::size_t sampled_rows = 100;

std::string_view bare_field(SplitRecord row, std::size_t index) {
  return trimmed(without_returns(row[index]));
}

/// The fields up to the last that is not empty.
std::size_t filled_width(SplitRecord row) {
  std::size_t width = row.size();
  while (width > 1 && bare_field(row, width - 1).empty()) --width;
  return width;
}

std::string column_name(std::string_view field, bool quotes) {
  if (!quotes || field.size() < 2 || field.front() != '"' || field.back() != '"')
    return std::string(field);
  std::string name(field.size(), ' ');
  name.resize(unquote(field, name.data()));
  return std::string(trimmed(name));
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
  bool header_is_misquoted = false;

  bool is_table() const { return layout.least_width > 1 && 2 * fitting >= rows; }
  bool has_title() const { return 2 * wider > rows; }
};

Trial try_delimiter(std::string_view text, std::size_t offset, char delimiter,
                    const Reading& reading) {
  Trial trial;
  TableLayout& layout = trial.layout;
  layout.dialect = {reading.quotes ? Dialect::Fields::quoted : Dialect::Fields::delimited,
                    delimiter};
  Splitter rows(reading.backend);
  rows.split(text.substr(offset), layout.dialect);
  for (std::size_t i = 0; i < rows.size() && trial.rows < sampled_rows; ++i) {
    const SplitRecord row = rows[i];
    if (is_empty_row(row.text(), delimiter)) continue;
    const auto start = static_cast<std::size_t>(row.text().data() - text.data());
    for (std::size_t j = 1; j < row.size(); ++j) layout.is_spaced &= row[j].starts_with(' ');
    if (layout.width == 0) {
      layout.width = row.size();
      layout.least_width = reading.header ? filled_width(row) : row.size();
      layout.records_start = start;
      layout.is_spaced &= reading.header;
      if (!reading.header) continue;
      trial.header_is_misquoted = rows.misquoted() && is_misquoted(row);
      layout.header = row.text();
      layout.records_start += layout.header.size();
      for (std::size_t j = 0; j < row.size(); ++j)
        layout.names.push_back(column_name(bare_field(row, j), reading.quotes));
      continue;
    }
    ++trial.rows;
    if (layout.fits(row)) ++trial.fitting;
    const std::size_t width = filled_width(row);
    if (width > layout.least_width) ++trial.wider;
    if (width > trial.widest) {
      trial.widest = width;
      trial.lines_before_widest = std::count(text.begin(), text.begin() + start, '\n');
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
std::vector<Trial> try_delimiters(const Feed& feed, const Reading& reading, char usual) {
  std::string text(feed.head());
  if (feed.at_end() && !text.ends_with('\n')) text += '\n';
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

void refuse_doubts(const std::vector<Trial>& trials, const Feed& feed, const Reading& reading,
                   std::uint64_t lines_before) {
  const Trial& best = trials.front();
  const char delimiter = best.layout.dialect.delimiter;
  if (best.header_is_misquoted) {
    fail(
        "{}: a field of the header goes on after its closing quote; with --no-quotes, quotes are "
        "plain text",
        feed.name());
  }
  if (best.fitting == best.rows && names_every_field(best.layout, reading)) return;
  // Text seldom has tabs, so they need no second thought.
  if (trials.size() > 1 && trials[1].is_table() && delimiter != '\t' &&
      trials[1].fitting >= best.fitting) {
    fail("{} can be split at more than one delimiter; choose {} or {}", feed.name(),
         delimiter_option(delimiter), delimiter_option(trials[1].layout.dialect.delimiter));
  }
  for (const Trial& trial : trials) {
    if (!trial.has_title() || (&trial != &best && best.is_table() && best.fitting == best.rows))
      continue;
    const bool other = trial.layout.dialect.delimiter != delimiter;
    fail(
        "{}: the first row has fewer fields than those after it ({} against {}); if it is a title "
        "use --skip-lines {}, and if they hold the delimiter as text or in decimal commas use {}",
        feed.name(), trial.layout.least_width, trial.widest,
        lines_before + trial.lines_before_widest,
        delimiter_option(other              ? delimiter
                         : delimiter == ';' ? ','
                                            : ';'));
  }
}

/// Taking a record for the header would lose its key without a word.
void refuse_doubtful_header(const TableLayout& layout, const Feed& feed, const Reading& reading) {
  const std::vector<std::string>& names = layout.names;
  const std::vector<Field> fields = reading.fields();
  const auto is_chosen_by_name = [&](const Field& field) {
    return !field.is_whole() &&
           (field.position == 0 || field.index_among(layout.width) >= layout.width);
  };
  if (names.empty() || reading.header_is_stated ||
      std::any_of(fields.begin(), fields.end(), is_chosen_by_name))
    return;
  const auto is_numeric = [](const std::string& name) {
    const std::size_t start = name.find_first_not_of("+-");
    return start != std::string::npos && is_digit(name[start]);
  };
  const auto is_address = [](const std::string& name) {
    const std::size_t at = name.find('@', 1);
    return name.find("://") != std::string::npos ||
           (at != std::string::npos && name.find('.', at) != std::string::npos &&
            name.find(' ') == std::string::npos);
  };
  if (std::all_of(names.begin(), names.end(), is_numeric) ||
      std::any_of(names.begin(), names.end(), is_address)) {
    fail("the first row of {} looks like a record; use --no-header if it is one, or else --header",
         feed.name());
  }
}

}  // namespace

bool is_misquoted(SplitRecord row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (goes_on_after_quote(row[i])) return true;
  }
  return false;
}

bool TableLayout::fits_loosely(SplitRecord row) const {
  return row.size() >= least_width && filled_width(row) <= least_width;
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
  fail("{} has no column '{}' (see --skip-lines and --no-header); its header has: {}", input,
       field.name, list);
}

TableLayout find_layout(Feed& feed, const Reading& reading, char usual_delimiter,
                        std::uint64_t lines_before) {
  std::vector<Trial> trials;
  // One row alone could be a title, so a pipe is given time for a second.
  do {
    trials = try_delimiters(feed, reading, usual_delimiter);
  } while (trials.front().rows == 0 && feed.extend_head());
  refuse_doubts(trials, feed, reading, lines_before);
  refuse_doubtful_header(trials.front().layout, feed, reading);
  return std::move(trials.front().layout);
}

}  // namespace sketchline::cli
