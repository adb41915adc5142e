// Plain lines, web server logs and NUL-separated records. A field's number counts the words of a
// line, and a name is that of a log's field.
#include "failure.h"
#include "formats/format.h"
#include "formats/line_shape.h"
#include "formats/log_line.h"

namespace sketchline::cli {
namespace {

constexpr std::string_view not_a_log =
    "the line is not in Common or Combined Log Format; give other logs' fields by number, and a "
    "table or JSON its --format";

bool is_named(const Field& field) { return field.position == 0 && !field.is_whole(); }

class Lines final : public TextFormat {
 public:
  Lines(std::string_view name, Feed& feed, const Reading& reading)
      : TextFormat(feed, reading, name == "nul" ? '\0' : '\n'),
        words_{.delimiter = reading.delimiter.value_or(' '), .terminator = terminator_},
        every_field_(reading.every_field()),
        may_be_csv_(reading.quotes && (reading.delimiter == ',' || reading.delimiter == ';')) {
    if (name == "nul") shape_ = name;
    for (const char byte : {' ', '\t', '\r', '\n', '\0', byte_order_mark[0], words_.delimiter,
                            reading.comment.value_or(' ')})
      is_odd_start_[static_cast<unsigned char>(byte)] = true;
    const auto is_part = [](const Field& field) { return !field.is_whole(); };
    if (reading.format.empty() && name == "lines" &&
        (every_field_ || std::any_of(fields_.begin(), fields_.end(), is_part))) {
      refuse_other_shapes(feed, reading);
      may_be_tsv_ = !reading.delimiter && starts_with_tabs(feed, reading);
    }
    if (every_field_ && (name == "log" || (!reading.delimiter && starts_as_log(feed, reading)))) {
      for (const std::string_view part : LogLine::names) fields_.push_back({std::string(part)});
    }
    for (const Field& field : fields_) {
      parts_.push_back(static_cast<LogLine::Part>(find_name(field, LogLine::names)));
      if (!is_named(field)) continue;
      has_names_ = true;
      if (field.name == "0") fail("fields count from 1");
      if (parts_.back() == LogLine::names.size()) {
        fail(
            "{} is read as lines, which have no field '{}'; name a --format such as csv or jsonl, "
            "or give a number or one of a log's fields: {}",
            feed.name(), field.name, fmt::join(LogLine::names, ", "));
      }
    }
    const auto is_numbered = [](const Field& field) { return field.position != 0; };
    if (fields_.empty() || std::any_of(fields_.begin(), fields_.end(), is_numbered))
      words_.fields = reading.delimiter ? Dialect::Fields::delimited : Dialect::Fields::blanks;
  }

  void parse(std::string_view block, Rows& rows) const override {
    rows.lines = read(block, rows.splitters, rows);
    if (every_field_ && has_names_) drop_unused(rows);
  }

 private:
  /// Returns the number of lines.
  std::size_t read(std::string_view block, std::array<Splitter, 2>& splitters, Rows& rows) const {
    auto& [words, pieces] = splitters;
    Dialect quotes = LogLine::dialect;
    quotes.terminator = terminator_;
    if (has_names_) pieces.split(block, quotes);
    if (!has_names_ || words_.fields != Dialect::Fields::whole) words.split(block, words_);
    const Splitter& lines = has_names_ ? pieces : words;

    LogLine log;
    const bool checks_quotes = may_be_csv_ && words_.fields == Dialect::Fields::delimited &&
                               block.find('"') != std::string_view::npos;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = lines[i].text();
      if (is_odd_start_[static_cast<unsigned char>(line[0])]) [[unlikely]] {
        if (terminator_ == '\n' ? is_empty_row(line, words_.delimiter) : line.size() == 1) continue;
        if (reading_.is_comment(line)) continue;
        if (const auto rest = without_debris(line); terminator_ == '\n' && rest != line) {
          std::array own{Splitter(reading_.backend), Splitter(reading_.backend)};
          read(rest, own, rows);
          if (rows.fault) break;
          continue;
        }
      }
      if (has_names_ && !log.read(pieces[i])) {
        if (rows.reject(line, [] { return not_a_log; })) continue;
        break;
      }
      if (checks_quotes && cuts_quotes(words[i])) {
        rows.fault = {
            line.data(),
            "-d would cut a field inside its quotes; use --format csv for a table, or --no-quotes"};
        break;
      }
      if (!(fields_.empty() ? take_every_word(words[i], rows) : take(line, words, i, log, rows)))
        break;
    }
    return lines.size();
  }

  /// Whether a word is the same column if only tabs divide the line.
  static bool is_column(std::string_view word, std::string_view line, bool from_end) {
    const std::string_view passed =
        from_end ? std::string_view(std::max(word.data(), line.data() + 1) - 1, line.end())
                 : std::string_view(line.data(), word.end() + 1);
    const bool has_empty = passed.find("\t\t") != std::string_view::npos ||
                           (from_end ? without_line_end(line).ends_with('\t') : line[0] == '\t');
    return (!has_empty && passed.find(' ') == std::string_view::npos) ||
           line.find('\t') == std::string_view::npos;
  }

  std::string_view without_end(std::string_view text) const {
    return terminator_ == '\n' ? without_returns(text) : text;
  }

  static bool cuts_quotes(SplitRecord line) {
    for (std::size_t i = 0; i + 1 < line.size(); ++i) {
      const std::string_view field = line[i];
      if (field.starts_with('"') && std::count(field.begin(), field.end(), '"') % 2 != 0)
        return true;
    }
    return false;
  }

  /// Blanks at the end of a line start no field.
  std::size_t count_words(SplitRecord line) const {
    const bool ends_blank = words_.fields == Dialect::Fields::blanks &&
                            without_leading_blanks(without_end(line[line.size() - 1])).empty();
    return line.size() - (ends_blank ? 1 : 0);
  }

  /// Null if there is none.
  std::string_view word(SplitRecord line, std::size_t index) const {
    if (index >= line.size()) return {};
    const std::string_view text = index + 1 == line.size() ? without_end(line[index]) : line[index];
    if (words_.fields != Dialect::Fields::blanks) return text;
    const std::string_view bare = without_leading_blanks(text);
    return bare.empty() ? std::string_view() : bare;
  }

  /// Returns whether to go on.
  bool take(std::string_view line, const Splitter& all_words, std::size_t number,
            const LogLine& log, Rows& rows) const {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const Field& field = fields_[i];
      std::string_view text;
      bool absent = false;
      if (field.position != 0) {
        const SplitRecord words = all_words[number];
        text = word(words, field.index_among(field.position < 0 ? count_words(words) : 0));
        absent = is_null(text);
        if (may_be_tsv_ && !absent && !is_column(text, line, field.position < 0)) [[unlikely]] {
          rows.fault = {line.data(),
                        "its words are not its columns; use --format tsv for a table, or --format "
                        "lines to split at every blank"};
          while (i != 0) rows.columns[--i].pop_back();
          return false;
        }
      } else if (field.is_whole()) {
        text = without_end(line.substr(0, line.size() - 1));
      } else {
        text = log[parts_[i]];
        absent = parts_[i] >= LogLine::referrer &&
                 (log.has_stray_quote() || (!log.is_combined() && !every_field_));
      }
      if (absent) {
        while (i != 0) rows.columns[--i].pop_back();
        return rows.reject(line, [&] { return describe_absence(field, line, log); });
      }
      rows.columns[i].push_back(text);
    }
    rows.records.push_back(line);
    return true;
  }

  std::string describe_absence(const Field& field, std::string_view line,
                               const LogLine& log) const {
    if (is_named(field) && log.has_stray_quote())
      return "the referrer or the agent has a quote that is not escaped, so its end is unknown";
    const bool may_be_table = words_.fields == Dialect::Fields::blanks &&
                              line.find_first_of(",;") != std::string_view::npos;
    return fmt::format("there is no field {}{}", field.label(),
                       may_be_table ? " between blanks; for a table use --format csv" : "");
  }

  bool take_every_word(SplitRecord line, Rows& rows) const {
    const std::size_t count = count_words(line);
    if (count > max_profiled_fields) return rows.reject(line.text(), too_many_fields);
    while (rows.columns.size() < count) {
      rows.columns.emplace_back();
      rows.names.push_back(std::to_string(rows.columns.size()));
    }
    for (std::size_t i = 0; i < count; ++i) rows.columns[i].push_back(word(line, i));
    rows.records.push_back(line.text());
    return true;
  }

  /// A profile of the common format has no referrer and no agent.
  static void drop_unused(Rows& rows) {
    const Column& agents = rows.columns[LogLine::agent];
    if (!std::all_of(agents.begin(), agents.end(), is_null)) return;
    rows.columns.resize(LogLine::referrer);
    rows.names.resize(LogLine::referrer);
  }

  Dialect words_;
  std::vector<LogLine::Part> parts_;
  /// Whether a line that starts with this byte may be blank or a comment, or have debris.
  std::array<bool, 256> is_odd_start_{};
  bool every_field_;
  bool may_be_csv_;
  bool may_be_tsv_ = false;
  bool has_names_ = false;
};

}  // namespace

std::unique_ptr<Format> make_lines(std::string_view name, Feed& feed, const Reading& reading) {
  // Only a header could give names to delimited fields.
  const std::vector<Field> fields = reading.fields();
  const bool has_names = reading.delimiter && std::any_of(fields.begin(), fields.end(), is_named);
  if (name == "lines" && (has_names || reading.header_is_stated || reading.row_names))
    return make_table("csv", feed, reading);
  return std::make_unique<Lines>(name, feed, reading);
}

}  // namespace sketchline::cli
