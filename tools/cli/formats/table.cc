// CSV and TSV, quoted as in RFC 4180.
#include "failure.h"
#include "formats/format.h"
#include "formats/table_layout.h"

namespace sketchline::cli {
namespace {

constexpr std::size_t whole_record = SIZE_MAX;

bool goes_on_after_quote(std::string_view field) {
  if (!field.starts_with('"')) return false;
  std::size_t quote = field.find('"', 1);
  while (field.substr(quote + 1).starts_with('"')) quote = field.find('"', quote + 2);
  return !without_returns(field.substr(quote + 1)).empty();
}

bool is_misquoted(SplitRecord row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (goes_on_after_quote(row[i])) return true;
  }
  return false;
}

class Table final : public TextFormat {
 public:
  Table(std::string_view name, Feed& feed, const Reading& reading)
      : TextFormat(feed, reading),
        layout_(find_layout(feed, reading, name == "tsv" ? '\t' : ',', header_lines_)) {
    drop_lines(feed, layout_.records_start);
    cutter_ = RecordCutter(layout_.dialect, reading.backend);
    header_ = layout_.header;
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
    return layout_.width > 1 && row.text().size() == header_.size() && row.text() == header_;
  }

  std::string describe_fault(SplitRecord row, bool misquoted) const {
    if (misquoted)
      return "a field goes on after its closing quote; with --no-quotes, quotes are plain text";
    return fmt::format("the row has {} fields, but the {} has {}", row.size(),
                       header_.empty() ? "first" : "header", layout_.width);
  }

  static std::string_view field_of(SplitRecord row, std::size_t column, bool has_quotes,
                                   Rows& rows) {
    if (column == whole_record) return without_returns(row.text().substr(0, row.text().size() - 1));
    if (column >= row.size()) return "";
    std::string_view field = row[column];
    if (column + 1 == row.size()) field = without_returns(field);
    if (!has_quotes || !field.starts_with('"')) return field;
    field = without_returns(field);
    const std::string_view inner = field.substr(1, field.size() - 2);
    if (inner.find('"') == std::string_view::npos) return inner;
    return rows.write(inner.size(), [&](char* out) { return out + unquote(field, out); });
  }

  TableLayout layout_;
  std::vector<std::size_t> columns_;
};

}  // namespace

std::unique_ptr<Format> make_table(std::string_view name, Feed& feed, const Reading& reading) {
  return std::make_unique<Table>(name, feed, reading);
}

}  // namespace sketchline::cli
