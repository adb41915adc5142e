// CSV and TSV, quoted as in RFC 4180.
#include "failure.h"
#include "formats/format.h"
#include "formats/table_layout.h"

namespace sketchline::cli {
namespace {

constexpr std::size_t whole_record = SIZE_MAX;

class Table final : public TextFormat {
 public:
  Table(std::string_view name, Feed& feed, const Reading& reading)
      : TextFormat(feed, reading),
        layout_(find_layout(feed, reading, name == "tsv" ? '\t' : ',', header_lines_)) {
    drop_lines(feed, layout_.records_start);
    cutter_ = RecordCutter(layout_.dialect, reading.backend);
    header_ = layout_.header;
    bare_header_ = without_line_end(header_);
    if (layout_.width == 0) return;
    shape_ = fmt::format("{}{}", layout_.dialect.delimiter, fmt::join(layout_.names, "\n"));
    for (char& byte : shape_)
      byte = static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));

    if (reading.every_field()) choose_every_column();
    for (std::size_t i = columns_.size(); i < fields_.size(); ++i) {
      const bool whole = fields_[i].is_whole();
      columns_.push_back(!whole               ? layout_.column_of(fields_[i], feed.name())
                         : layout_.width == 1 ? 0
                                              : whole_record);
    }
  }

  void parse(std::string_view block, Rows& rows) const override {
    Splitter& records = rows.splitters[0];
    records.split(block, layout_.dialect);
    rows.lines = records.lines();
    const bool has_quotes = layout_.dialect.fields == Dialect::Fields::quoted;
    for (std::size_t i = 0; i < records.size(); ++i) {
      const SplitRecord row = records[i];
      if (is_empty_row(row.text(), layout_.dialect.delimiter) || repeats_header(row)) continue;
      const bool misquoted = records.misquoted() && is_misquoted(row);
      // Skipping such a record would hide how many rows were lost in it.
      if (records.lines() != records.size() && swallows_rows(row.text(), misquoted)) {
        rows.fault = {row.text().data(),
                      "a quote is not closed where it should be, and runs over the next rows; with "
                      "--no-quotes, quotes are plain text"};
        return;
      }
      if (misquoted || !layout_.fits(row)) [[unlikely]] {
        if (rows.reject(row.text(), [&] { return describe_fault(row, misquoted); })) continue;
        return;
      }
      rows.records.push_back(row.text());
      for (std::size_t j = 0; j < columns_.size(); ++j)
        rows.columns[j].push_back(field_of(row, columns_[j], has_quotes, rows));
    }
  }

 private:
  void choose_every_column() {
    if (layout_.least_width > max_profiled_fields) fail("{}", too_many_fields());
    for (std::size_t i = 0; i < layout_.least_width; ++i) {
      const std::string name = i < layout_.names.size() ? layout_.names[i] : "";
      const bool unique = std::count(layout_.names.begin(), layout_.names.end(), name) == 1;
      fields_.push_back({unique && !name.empty() ? name : std::to_string(i + 1)});
      columns_.push_back(i);
    }
  }

  /// As when files were joined with cat. In a single column, a value may well equal the name.
  bool repeats_header(SplitRecord row) const {
    std::string_view text = row.text();
    if (layout_.width == 1 || header_.empty() ||
        (text[0] != header_[0] && text[0] != byte_order_mark[0]))
      return false;
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    return without_line_end(text) == bare_header_;
  }

  /// Many TSV files have no quoting. In one that has, a cell is not lines of as many tabs as a row.
  bool swallows_rows(std::string_view record, bool misquoted) const {
    if (!misquoted && (layout_.dialect.delimiter != '\t' || layout_.width == 1)) return false;
    const auto lines = static_cast<std::size_t>(std::count(record.begin(), record.end(), '\n'));
    const auto tabs = static_cast<std::size_t>(std::count(record.begin(), record.end(), '\t'));
    return lines > 1 && (misquoted || tabs == lines * (layout_.width - 1));
  }

  std::string describe_fault(SplitRecord row, bool misquoted) const {
    if (misquoted)
      return "a field goes on after its closing quote; with --no-quotes, quotes are plain text";
    return fmt::format("the row has {} fields, but the {} has {}", row.size(),
                       header_.empty() ? "first" : "header", layout_.width);
  }

  std::string_view field_of(SplitRecord row, std::size_t column, bool has_quotes,
                            Rows& rows) const {
    if (column == whole_record) return without_line_end(row.text());
    if (column >= row.size()) return "";
    std::string_view field = row[column];
    if (column + 1 == row.size()) field = without_returns(field);
    if (layout_.is_spaced && column != 0 && field.starts_with(' ')) field.remove_prefix(1);
    if (!has_quotes || !field.starts_with('"') || field.size() < 2 || !field.ends_with('"'))
      return field;
    const std::string_view inner = field.substr(1, field.size() - 2);
    if (inner.find('"') == std::string_view::npos) return inner;
    return rows.write(inner.size(), [&](char* out) { return out + unquote(field, out); });
  }

  TableLayout layout_;
  std::string_view bare_header_;
  std::vector<std::size_t> columns_;
};

}  // namespace

std::unique_ptr<Format> make_table(std::string_view name, Feed& feed, const Reading& reading) {
  return std::make_unique<Table>(name, feed, reading);
}

}  // namespace sketchline::cli
