#include "output/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "output/streams.h"

namespace sketchline::cli {
namespace {

using Sort = Table::Column::Sort;

/// A longer table is aligned a page at a time, so that it need not be held in memory.
constexpr std::size_t page_rows = 20'000;
constexpr std::size_t buffer_bytes = std::size_t{256} << 10;
/// One very long cell does not push every row aside.
constexpr std::size_t widest_column = 80;

std::size_t display_width(const std::string& text) {
  // fmt pads by the width on a screen, but does not tell it otherwise.
  const std::size_t padded = 2 * text.size();
  return padded + text.size() - fmt::formatted_size("{:<{}}", text, padded);
}

std::string bar_of(double share) {
  constexpr std::array<const char*, 8> ends{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  constexpr double most_cells = 20;
  const auto eighths = share > 0 ? static_cast<std::size_t>(std::ceil(8 * most_cells * share)) : 0;
  std::string bar;
  for (std::size_t i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + ends[eighths % 8];
}

}  // namespace

Table::Table(std::vector<Column> columns, const std::vector<std::string>& labels)
    : labels_(labels.size()) {
  for (const std::string& title : labels) columns_.push_back({title, Sort::text});
  columns_.insert(columns_.end(), columns.begin(), columns.end());
}

void Table::label(std::initializer_list<std::string_view> cells) {
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    labels_[i].clear();
    append_printable(cells.begin()[i], labels_[i]);
  }
}

void Table::add(std::initializer_list<std::string_view> cells, double size) {
  if (output_is_terminal()) {
    Row& row = rows_.emplace_back(Row{labels_, std::isfinite(size) ? size : 0});
    for (const std::string_view cell : cells) {
      if (columns_[row.cells.size()].sort == Sort::bar) row.cells.emplace_back();
      append_printable(cell, row.cells.emplace_back());
    }
    row.cells.resize(columns_.size());
  } else {
    for (const std::string& label : labels_) text_.append(label).push_back('\t');
    for (const std::string_view cell : cells) {
      append_printable(cell, text_);
      text_ += '\t';
    }
    text_.back() = '\n';
  }
  if (rows_.size() == page_rows || text_.size() >= buffer_bytes) flush();
}

void Table::align() {
  double largest = 0;
  for (const Row& row : rows_) largest = std::max(largest, row.size);
  Row header{{}, 0};
  for (const Column& column : columns_) append_printable(column.title, header.cells.emplace_back());
  if (!header.cells.front().empty()) rows_.insert(rows_.begin(), std::move(header));

  std::vector<std::size_t> widths(columns_.size());
  for (Row& row : rows_) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (columns_[i].sort == Sort::bar) row.cells[i] = bar_of(row.size / largest);
      widths[i] = std::max(widths[i], std::min(display_width(row.cells[i]), widest_column));
    }
  }
  if (columns_.back().sort != Sort::number) widths.back() = 0;
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < widths.size(); ++i) {
      text_ += columns_[i].sort == Sort::number ? fmt::format("{:>{}}", row.cells[i], widths[i])
                                                : fmt::format("{:<{}}", row.cells[i], widths[i]);
      text_ += i + 1 == widths.size() ? "\n" : "  ";
    }
  }
  rows_.clear();
}

void Table::flush() {
  if (!rows_.empty()) align();
  write_output(text_);
  text_.clear();
}

}  // namespace sketchline::cli
