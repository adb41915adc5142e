#include <algorithm>

#include "reference/reference.h"

namespace sketchline::kernels::reference {
namespace {

/// Calls `visit` with the position of each bit that belongs to `hash`.
template <class Visit>
void for_each_bit(const BloomShape& shape, std::uint64_t hash, Visit visit) {
  if (!shape.blocked()) {
    for (std::uint32_t probe = 0; probe < shape.probes; ++probe, hash = remix(hash)) {
      visit(scale(hash, shape.bits));
    }
    return;
  }
  for (std::uint64_t segment = 0; segment < shape.segments; ++segment, hash = remix(hash)) {
    const std::uint64_t block = segment * shape.segment_blocks + scale(hash, shape.segment_blocks);
    for (std::uint64_t lane = 0; lane < 8; ++lane) {
      const std::uint64_t product = (hash * bloom_lane_multipliers[lane]) & 0xFFFFFFFF;
      visit((block * 8 + lane) * shape.lane_bits + ((product * shape.lane_bits) >> 32));
    }
  }
}

/// The table as cells: bits, or counters of 4 bits.
class Cells {
 public:
  Cells(const void* table, std::uint32_t lane_bits)
      : bytes_(static_cast<std::uint8_t*>(const_cast<void*>(table))),
        width_(lane_bits == bloom_lane_counters ? 4 : 1) {}

  std::uint64_t line_of(std::uint64_t cell) const { return cell * width_ / 512; }
  unsigned most() const { return (1U << width_) - 1; }
  unsigned get(std::uint64_t cell) const {
    return bytes_[cell * width_ / 8] >> (cell * width_ % 8) & most();
  }

  /// A cell at its most stays there.
  void change(std::uint64_t cell, int by) const {
    if (get(cell) == most()) return;
    const unsigned changed = std::min(get(cell) + by, most());
    bytes_[cell * width_ / 8] ^=
        static_cast<std::uint8_t>((get(cell) ^ changed) << (cell * width_ % 8));
  }

 private:
  std::uint8_t* bytes_;
  unsigned width_;
};

void add_within(const BloomShape& shape, void* table, Hashes hashes, Range lines) {
  const Cells cells(table, shape.lane_bits);
  for (const std::uint64_t hash : hashes) {
    for_each_bit(shape, hash, [&](std::uint64_t cell) {
      if (cells.line_of(cell) >= lines.begin && cells.line_of(cell) < lines.end)
        cells.change(cell, 1);
    });
  }
}

void add(const BloomShape& shape, void* table, Hashes hashes) {
  add_within(shape, table, hashes, {0, shape.lines()});
}

void add_one(const BloomShape& shape, void* table, std::uint64_t hash) {
  add(shape, table, {&hash, 1});
}

bool contains_one(const BloomShape& shape, const void* table, std::uint64_t hash) {
  bool found = true;
  for_each_bit(shape, hash,
               [&](std::uint64_t bit) { found &= Cells(table, shape.lane_bits).get(bit) != 0; });
  return found;
}

void add_if_new(const BloomShape& shape, void* table, Hashes hashes, std::uint8_t* is_new) {
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    is_new[i] = contains_one(shape, table, hashes[i]) ? 0 : 1;
    add_one(shape, table, hashes[i]);
  }
}

void contains(const BloomShape& shape, const void* table, Hashes hashes, std::uint8_t* found) {
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    found[i] = contains_one(shape, table, hashes[i]) ? 1 : 0;
  }
}

bool remove_one(const BloomShape& shape, void* table, std::uint64_t hash) {
  if (!contains_one(shape, table, hash)) return false;
  for_each_bit(shape, hash,
               [&](std::uint64_t cell) { Cells(table, shape.lane_bits).change(cell, -1); });
  return true;
}

void prefetch(const BloomShape& /*shape*/, const void* /*table*/, Hashes /*hashes*/) {}

void add_shared(const BloomShape& shape, void* table, Hashes hashes) {
  for (const std::uint64_t hash : hashes) {
    for_each_bit(shape, hash, [&](std::uint64_t bit) {
      shared<std::uint64_t>(table, bit / 64) |= std::uint64_t{1} << (bit % 64);
    });
  }
}

void contains_shared(const BloomShape& shape, const void* table, Hashes hashes,
                     std::uint8_t* found) {
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    found[i] = 1;
    for_each_bit(shape, hashes[i], [&](std::uint64_t bit) {
      if ((shared<std::uint64_t>(table, bit / 64) >> (bit % 64)) % 2 == 0) found[i] = 0;
    });
  }
}

const BloomOps& select(const BloomShape& /*shape*/) {
  static constexpr BloomOps ops{add_one,    contains_one, add,        add_within,
                                add_if_new, contains,     remove_one, prefetch};
  return ops;
}

void unite(std::span<std::uint64_t> words, const std::uint64_t* other) {
  for (std::size_t i = 0; i < words.size(); ++i) words[i] |= load<std::uint64_t>(other, i);
}

void unite_counters(std::span<std::uint64_t> words, const std::uint64_t* other) {
  for (std::uint64_t cell = 0; cell < 16 * words.size(); ++cell) {
    Cells(words.data(), bloom_lane_counters)
        .change(cell, static_cast<int>(Cells(other, bloom_lane_counters).get(cell)));
  }
}

void intersect(std::span<std::uint64_t> words, const std::uint64_t* other) {
  for (std::size_t i = 0; i < words.size(); ++i) words[i] &= load<std::uint64_t>(other, i);
}

BloomFill fill(const void* table, std::uint32_t lane_bits, Range blocks) {
  BloomFill result;
  for (std::uint64_t block = blocks.begin; block < blocks.end; ++block) {
    std::uint64_t patterns = 1;
    for (std::uint64_t lane = block * 8; lane < block * 8 + 8; ++lane) {
      std::uint64_t set_bits = 0;
      for (std::uint64_t bit = 0; bit < lane_bits; ++bit) {
        if (Cells(table, lane_bits).get(lane * lane_bits + bit) != 0) ++set_bits;
      }
      result.set_bits += set_bits;
      patterns *= set_bits;
    }
    result.patterns += patterns;
  }
  return result;
}

}  // namespace

constexpr BloomKernels bloom_kernels{select, unite, intersect, fill};
constexpr BloomKernels counting_bloom_kernels{select, unite_counters, nullptr, fill};
constexpr SharedBloomKernels shared_bloom_kernels{add_shared, contains_shared};

}  // namespace sketchline::kernels::reference
