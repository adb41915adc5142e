// An input's bytes in pieces, and a look at the first of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "input/bytes.h"

namespace sketchline::cli {

/// Small enough to be parsed while it is still in the core's cache.
inline constexpr std::size_t piece_bytes = std::size_t{256} << 10;
inline constexpr std::size_t max_record_bytes = std::size_t{64} << 20;

class Feed {
 public:
  /// With `eager`, a piece is whatever has arrived. Without, pieces depend on the bytes alone, so
  /// that a pipe gives the same sketch as a file.
  Feed(Bytes& bytes, std::string name, bool eager)
      : bytes_(bytes), name_(std::move(name)), eager_(eager) {}

  /// Reads a piece, and returns its size.
  std::size_t fill(std::span<char> into) {
    std::size_t filled = 0;
    while (filled < into.size() && !at_end_ && !(eager_ && filled > 0)) {
      const std::size_t count = bytes_.read(into.subspan(filled));
      filled += count;
      at_end_ = count == 0;
    }
    return filled;
  }
  bool at_end() const { return at_end_; }

  /// The bytes that a format has asked to see, and has not dropped.
  std::string_view head() const { return std::string_view(head_).substr(dropped_); }
  void drop(std::size_t size) { dropped_ += size; }

  /// Adds to the head. Returns false at the end, and once it is longer than any record.
  bool extend_head() {
    head_.erase(0, std::exchange(dropped_, 0));
    const std::size_t size = head_.size();
    if (at_end_ || size > max_record_bytes) return false;
    // A format may look at all of it again, so it grows in long steps.
    head_.resize(size + std::clamp<std::size_t>(size / piece_bytes, 1, 16) * piece_bytes);
    head_.resize(size + fill(std::span(head_).subspan(size)));
    return true;
  }

  const std::string& name() const { return name_; }

 private:
  Bytes& bytes_;
  std::string name_;
  bool eager_;
  bool at_end_ = false;
  std::string head_;
  std::size_t dropped_ = 0;
};

}  // namespace sketchline::cli
