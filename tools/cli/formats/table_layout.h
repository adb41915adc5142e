// Working out a table's delimiter and columns from its first rows.
#pragma once

#include <sketchline/splitter.h>

#include <string>
#include <vector>

#include "input/feed.h"
#include "input/reading.h"

namespace sketchline::cli {

struct TableLayout {
  Dialect dialect;
  /// Empty without a header.
  std::vector<std::string> names;
  /// The fields of the first row, and those of them up to the last that has a name.
  std::size_t width = 0;
  std::size_t least_width = 0;
  /// Up to the last column that has a name, or a value in the first rows.
  std::size_t used_width = 0;
  /// Whether a space follows every delimiter of the header, and so is part of it.
  bool is_spaced = false;
  /// The header as written, and all the bytes before the first record.
  std::string header;
  std::size_t records_start = 0;

  /// Whether a row has the right number of fields. Empty ones at the end make no difference.
  bool fits(SplitRecord row) const { return row.size() == width || fits_loosely(row); }
  /// The index of a field. Fails unless there is exactly one such.
  std::size_t column_of(const Field& field, const std::string& input) const;

 private:
  bool fits_loosely(SplitRecord row) const;
};

/// Whether a field goes on after its closing quote.
bool is_misquoted(SplitRecord row);

/// `lines_before` were skipped already. Fails, naming the option to use, if the layout is in doubt.
TableLayout find_layout(Feed& feed, const Reading& reading, char usual_delimiter,
                        std::uint64_t lines_before);

}  // namespace sketchline::cli
