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

class Feed final : public Bytes {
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
  /// Gives the head and then the rest, to a layer that is put on once the head has been seen.
  std::size_t read(std::span<char> into) override {
    if (head().empty()) return at_end_ ? 0 : bytes_.read(into);
    const std::size_t count = head().copy(into.data(), into.size());
    drop(count);
    return count;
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
    head_.resize(size + piece_bytes);
    head_.resize(size + fill(std::span(head_).subspan(size)));
    return true;
  }

  // What a format makes of an input must not depend on how much of a pipe has arrived. So it looks
  // through these, which wait for all that they are asked for. Each is valid until the head grows.

  std::string_view first_bytes(std::size_t count) {
    while (head().size() < count && extend_head()) {
    }
    return head().substr(0, count);
  }

  /// The line that starts at `from`, with its end if it has one.
  std::string_view line_at(std::size_t from, char terminator = '\n') {
    for (std::size_t searched = from;;) {
      const std::size_t end = head().find(terminator, searched);
      if (end != std::string_view::npos) return head().substr(from, end + 1 - from);
      searched = head().size();
      if (!extend_head()) return head().substr(from);
    }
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
