// What a format finds in one block.
#pragma once

#include <sketchline/splitter.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/strings.h"

namespace sketchline::cli {

/// A field's text in each record.
using Column = std::vector<std::string_view>;

inline constexpr std::size_t max_profiled_fields = 16'384;
inline std::string too_many_fields() { return "a profile can have at most 16384 fields"; }

struct Fault {
  /// The start of the record.
  const char* place;
  std::string message;
};

struct Rows {
  Rows(Backend backend, bool skips)
      : splitters{Splitter(backend), Splitter(backend)}, skip_bad(skips) {}

  /// As written, with their line ends.
  Column records;
  /// One for each field that was asked for. In a profile they need not line up with the records.
  std::vector<Column> columns;
  /// For a profile, the name of each column.
  std::vector<std::string> names;
  /// Binary integers may come here, instead of as records and text.
  std::vector<std::uint64_t> integers;
  bool integers_are_signed = false;

  /// The lines, packets or integers of the block, of any sort.
  std::uint64_t lines = 0;
  std::uint64_t skipped = 0;
  std::optional<Fault> fault;

  std::array<Splitter, 2> splitters;
  std::pmr::monotonic_buffer_resource texts{std::size_t{64} << 10};
  bool skip_bad;
  /// As the format says.
  bool are_text = false;
  bool has_empty_strings = false;

  bool is_missing(std::string_view field) const {
    return has_empty_strings ? is_null(field) : field.empty();
  }

  void reset(std::size_t column_count) {
    records.clear();
    columns.resize(column_count);
    for (Column& column : columns) column.clear();
    names.clear();
    integers.clear();
    lines = skipped = 0;
    fault.reset();
    texts.release();
  }

  /// Leaves out a bad record, and returns whether to go on. `describe()` says what is wrong.
  template <class Describe>
  [[gnu::cold]] bool reject(std::string_view record, Describe describe) {
    if (skip_bad) {
      ++skipped;
    } else {
      // Skipping the bad ones among comments would leave the others as records.
      fault = {record.data(), std::string(describe()) + (are_text && record.starts_with('#')
                                                             ? " (--comment '#' skips such lines)"
                                                             : " (--skip-bad skips such records)")};
    }
    return skip_bad;
  }

  /// Keeps, until the next block, the text of up to `most` bytes that `write(out)` returns the end
  /// of.
  template <class Write>
  std::string_view write(std::size_t most, Write write) {
    char* const begin = static_cast<char*>(texts.allocate(most + 1, 1));
    return {begin, write(begin)};
  }
  template <std::integral T>
  std::string_view write_number(T number) {
    return write(20, [&](char* out) { return std::to_chars(out, out + 20, number).ptr; });
  }
};

}  // namespace sketchline::cli
