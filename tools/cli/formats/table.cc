// CSV and TSV, quoted as in RFC 4180.
#include "failure.h"
#include "formats/format.h"
#include "formats/table_layout.h"
#include "formats/table_mask.h"

namespace sketchline::cli {
namespace {

constexpr std::size_t whole_record = SIZE_MAX;

class Table final : public TextFormat {
 public:
  Table(std::string_view name, Feed& feed, const Reading& reading)
      : TextFormat(feed, reading),
        layout_(find_layout(feed, reading, name == "tsv" ? '\t' : ',', header_lines_)),
        mask_(layout_.dialect, reading) {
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

  std::size_t cut(std::string_view unfinished, std::string_view piece) override {
    if (!mask_.is_needed()) return TextFormat::cut(unfinished, piece);
    masked_piece_.resize(piece.size());
    mask_.apply(piece, masked_piece_.data());
    return TextFormat::cut(unfinished, masked_piece_);
  }

  void parse(std::string_view block, Rows& rows) const override {
    MaskedText text{block, block};
    if (TableMask mask(layout_.dialect, reading_); mask.is_needed()) {
      text.split = rows.write(block.size(), [&](char* out) {
        mask.apply(block, out);
        // A backslash at the very end escapes nothing.
        if (!block.empty()) out[block.size() - 1] = '\n';
        return out + block.size();
      });
    }
    Splitter& records = rows.splitters[0];
    records.split(text.split, layout_.dialect);
    rows.lines = reading_.backslash ? count_lines(block) : records.lines();
    for (std::size_t i = 0; i < records.size(); ++i) {
      const SplitRecord row = records[i];
      const std::string_view record = text.as_written(row.text());
      if (is_empty_row(without_debris(row.text()), layout_.dialect.delimiter) ||
          repeats_header(record))
        continue;
      const bool misquoted = records.misquoted() && is_misquoted(row);
      // Skipping such a record would hide how many rows were lost in it.
      if (records.lines() != records.size() && swallows_rows(row.text(), misquoted)) {
        rows.fault = {record.data(),
                      "a quote is not closed where it should be, and runs over the next rows" +
                          advise_on_quotes(record)};
        return;
      }
      if (misquoted || !layout_.fits(row)) [[unlikely]] {
        if (rows.reject(record, [&] { return describe_fault(row, record, misquoted); })) continue;
        return;
      }
      rows.records.push_back(record);
      for (std::size_t j = 0; j < columns_.size(); ++j)
        rows.columns[j].push_back(field_of(row, columns_[j], text, rows));
    }
  }

 private:
  void choose_every_column() {
    if (layout_.used_width > max_profiled_fields) fail("{}", too_many_fields());
    for (std::size_t i = 0; i < layout_.used_width; ++i) {
      const std::string name = i < layout_.names.size() ? layout_.names[i] : "";
      const bool unique = std::count(layout_.names.begin(), layout_.names.end(), name) == 1;
      fields_.push_back({unique && !name.empty() ? name : std::to_string(i + 1)});
      columns_.push_back(i);
    }
  }

  /// As when files were joined with cat. In a single column a value may well equal the name, unless
  /// a byte-order mark shows that a file starts there.
  bool repeats_header(std::string_view record) const {
    if (header_.empty() ||
        (record[0] != byte_order_mark[0] && (record[0] != header_[0] || layout_.width == 1)))
      return false;
    return without_line_end(without_debris(record)) == bare_header_ &&
           (layout_.width != 1 || record.starts_with(byte_order_mark));
  }

  /// Many TSV files have no quoting. In one that has, a cell is not lines of as many tabs as a row.
  bool swallows_rows(std::string_view record, bool misquoted) const {
    if (!misquoted && (layout_.dialect.delimiter != '\t' || layout_.width == 1)) return false;
    const auto lines = static_cast<std::size_t>(std::count(record.begin(), record.end(), '\n'));
    const auto tabs = static_cast<std::size_t>(std::count(record.begin(), record.end(), '\t'));
    return lines > 1 && (misquoted || tabs == lines * (layout_.width - 1));
  }

  bool may_need_backslash(std::string_view record) const {
    return !reading_.backslash &&
           (record.find("\\\"") != std::string_view::npos ||
            record.find(std::string{'\\', layout_.dialect.delimiter}) != std::string::npos);
  }

  std::string advise_on_quotes(std::string_view record) const {
    return may_need_backslash(record) ? "; if a backslash escapes, use --backslash"
                                      : "; with --no-quotes, quotes are plain text";
  }

  std::string describe_fault(SplitRecord row, std::string_view record, bool misquoted) const {
    if (misquoted) return "a field goes on after its closing quote" + advise_on_quotes(record);
    return fmt::format("the row has {} fields, but the {} has {}{}", row.size(),
                       header_.empty() ? "first" : "header", layout_.width,
                       may_need_backslash(record) ? advise_on_quotes(record) : "");
  }

  std::string_view field_of(SplitRecord row, std::size_t column, const MaskedText& text,
                            Rows& rows) const {
    if (column == whole_record)
      return without_line_end(without_debris(text.as_written(row.text())));
    if (column >= row.size()) return "";
    std::string_view field = row[column];
    if (column + 1 == row.size()) field = without_returns(field);
    if (column == 0) field = without_debris(field);
    if (layout_.is_spaced && column != 0 && field.starts_with(' ')) field.remove_prefix(1);
    const bool is_quoted = field.starts_with('"') && field.size() >= 2 && field.ends_with('"') &&
                           layout_.dialect.fields == Dialect::Fields::quoted;
    field = text.as_written(field);
    if (!reading_.backslash) {
      if (!is_quoted) return field;
      const std::string_view inner = field.substr(1, field.size() - 2);
      if (inner.find('"') == std::string_view::npos) return inner;
    }
    return rows.write(field.size(),
                      [&](char* out) { return mask_.unescape(field, is_quoted, out); });
  }

  TableLayout layout_;
  /// Follows the pieces that are cut. Each block that is parsed has one of its own.
  TableMask mask_;
  std::string masked_piece_;
  std::string_view bare_header_;
  std::vector<std::size_t> columns_;
};

}  // namespace

std::unique_ptr<Format> make_table(std::string_view name, Feed& feed, const Reading& reading) {
  return std::make_unique<Table>(name, feed, reading);
}

}  // namespace sketchline::cli
