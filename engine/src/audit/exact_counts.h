// The exact facts of a stream, or of a hash-chosen share of its keys.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "sketchline/detail/families/key_table.h"
#include "sketchline/hasher.h"
#include "sketchline/recording.h"

namespace sketchline::audit {

/// Different keys, numbered in the order of their arrival, with the sums of their weights.
class KeyCounts {
 public:
  /// Below this, the table never drops a key.
  static constexpr std::size_t max_size = detail::KeyTable::max_capacity;

  /// The hash of every tally. Its seed is one that no sketch is likely to have.
  static Hasher hasher() { return Hasher(kernels::remix_multiplier); }

  std::uint32_t add(std::uint64_t hash, const KeyRef& key, std::uint64_t weight);
  std::uint32_t add(const KeyRef& key, std::uint64_t weight) {
    return add(hasher().hash(key).bits, key, weight);
  }
  std::optional<std::uint32_t> find(const KeyRef& key) const;

  Key key(std::size_t id) const { return table_.key(table_.entries()[id]); }
  std::uint64_t count(std::size_t id) const { return table_.entries()[id].upper; }
  std::size_t size() const { return table_.entries().size(); }
  std::size_t size_bytes() const { return table_.size_bytes(); }

 private:
  detail::KeyTable table_{max_size, system_memory()};
};

class ExactCounts {
 public:
  /// A key within a group. A stream without groups has just group 0.
  struct Cell {
    std::uint32_t group;
    std::uint32_t key;
    std::uint64_t count;
  };

  /// Takes the largest share of the keys that fits `memory`, with `reserved` more for each cell.
  static ExactCounts of(const Recording& stream, std::uint64_t memory, std::uint64_t reserved);
  /// Of another stream, in as much memory.
  ExactCounts for_part(const Recording& part) const { return of(part, memory_, 0); }

  const Recording& stream() const { return *stream_; }
  const KeyCounts& keys() const { return keys_; }
  const KeyCounts& groups() const { return groups_; }
  std::size_t group_count() const { return stream_->has_groups() ? groups_.size() : 1; }
  std::uint64_t first_row(std::size_t key) const { return first_rows_[key]; }

  /// In the order of their arrival.
  Cell cell(std::size_t id) const;
  std::size_t cell_count() const { return (stream_->has_groups() ? cells_ : keys_).size(); }
  /// Plays the cells from `first` up to `end` as rows.
  void replay_cells(std::size_t first, std::size_t end,
                    const std::function<void(const Recording::Rows&)>& visit) const;

  bool complete() const { return halvings_ == 0; }
  /// How many of the stream's keys each of these stands for.
  double scale() const { return std::ldexp(1, static_cast<int>(halvings_)); }
  std::uint64_t mean_key_bytes() const;

 private:
  ExactCounts(const Recording& stream, unsigned halvings) : stream_(&stream), halvings_(halvings) {}

  void take(const Recording::Rows& rows, std::size_t first, std::uint64_t rows_before);

  const Recording* stream_;
  unsigned halvings_;
  std::uint64_t memory_ = 0;
  KeyCounts keys_;
  KeyCounts groups_;
  KeyCounts cells_;
  std::vector<std::uint64_t> first_rows_;
};

}  // namespace sketchline::audit
