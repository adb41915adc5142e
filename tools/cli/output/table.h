// Rows of results: aligned under a header on a terminal, and tab-separated in a pipe.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sketchline::cli {

class Table {
 public:
  struct Column {
    /// A bar is drawn only on a terminal.
    enum class Sort : std::uint8_t { number, text, bar };

    std::string title;
    Sort sort = Sort::number;
  };

  /// Each row starts with a cell for each of `labels`, which `label` fills.
  explicit Table(std::vector<Column> columns, const std::vector<std::string>& labels = {});

  void label(std::initializer_list<std::string_view> cells);
  /// A cell for each column but the bar, whose length is in proportion to `size`.
  void add(std::initializer_list<std::string_view> cells, double size = 0);
  void flush();

 private:
  struct Row {
    std::vector<std::string> cells;
    double size;
  };

  void align();

  std::vector<Column> columns_;
  std::vector<std::string> labels_;
  std::vector<Row> rows_;
  std::string text_;
};

}  // namespace sketchline::cli
