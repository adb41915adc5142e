// Finding the keys in logs and tables.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "sketchline/backend.h"
#include "sketchline/kernels/text.h"

namespace sketchline {

/// How text divides into records and fields: `{.fields, .delimiter, .terminator}`.
using Dialect = kernels::Dialect;

/// One record of a split text. Fields are as written: with their quotes, with any blanks that come
/// before them, and with a carriage return that comes before the terminator.
class SplitRecord {
 public:
  /// With its terminator.
  std::string_view text() const noexcept { return between(0, size_ - 1, 1); }
  std::size_t size() const noexcept { return size_; }
  /// `index` must be below `size()`.
  std::string_view operator[](std::size_t index) const noexcept { return between(index, index, 0); }

 private:
  friend class Splitter;

  SplitRecord(const char* text, const std::uint32_t* ends, std::size_t size) noexcept
      : text_(text), ends_(ends), size_(size) {}

  std::string_view between(std::size_t first, std::size_t last, unsigned more) const noexcept {
    const std::uint32_t begin = ends_[first] + 1;
    return {text_ + begin, ends_[last + 1] + more - begin};
  }

  const char* text_;
  /// The end of the field before the record, and then of each of its own.
  const std::uint32_t* ends_;
  std::size_t size_;
};

/// Splits blocks of text with SIMD. It keeps its buffers, so reuse it from block to block.
class Splitter {
 public:
  explicit Splitter(Backend backend = {}) noexcept : backend_(backend) {}

  /// `text` must start a record, have under 2 GB and outlive the results. Bytes after its last
  /// terminator are ignored.
  void split(std::string_view text, Dialect dialect);
  template <std::same_as<std::string> Text>
  void split(Text&&, Dialect) = delete;  // Keep the text in a variable first.

  std::size_t size() const noexcept { return counts_.records; }
  SplitRecord operator[](std::size_t index) const noexcept {
    const std::uint32_t* const ends = record_ends_ + index;
    return {text_, ends_.get() + ends[0], ends[1] - ends[0]};
  }

  /// The terminators, those inside quotes included.
  std::size_t lines() const noexcept { return counts_.lines; }
  /// Whether any field goes on after its closing quote.
  bool misquoted() const noexcept { return counts_.misquoted; }

 private:
  Backend backend_;
  const char* text_ = nullptr;
  kernels::SplitCounts counts_;
  std::unique_ptr<std::uint32_t[]> ends_;  // NOLINT(modernize-avoid-c-arrays): never zeroed.
  std::uint32_t* record_ends_ = nullptr;
  std::size_t capacity_ = 0;
};

/// Follows a stream piece by piece, to cut it into blocks that can be split apart from each other.
class RecordCutter {
 public:
  explicit RecordCutter(Dialect dialect = {}, Backend backend = {}) noexcept
      : dialect_(dialect), backend_(backend) {}

  /// The length of the stream's next piece up to the end of the last record in it, or 0.
  std::size_t cut(std::string_view piece) noexcept;
  bool inside_quotes() const noexcept { return state_.inside; }

 private:
  Dialect dialect_;
  Backend backend_;
  kernels::QuoteState state_;
};

}  // namespace sketchline
