// What a good engineer would write in ten lines.
#include <bit>
#include <cmath>

#include "compare/peers/peers.h"
#include "compare/peers/quick_hash.h"

namespace sketchline::bench {
namespace {

template <class Key>
class TightHll {
 public:
  using Answer = std::uint8_t;

  std::string name() const { return "tight loop"; }
  std::size_t bytes() const { return registers_.size(); }
  void clear() { registers_.fill(0); }
  double distinct() const { return tight_hll_estimate(registers_); }

  void add_one(const Key& key) {
    const std::uint64_t hash = quick_hash(key);
    const auto rank =
        static_cast<std::uint8_t>(std::countl_zero(hash << precision | 1 << (precision - 1)) + 1);
    std::uint8_t& slot = registers_[hash >> (64 - precision)];
    slot = std::max(slot, rank);
  }

 private:
  static constexpr int precision = 14;
  std::array<std::uint8_t, 1 << precision> registers_{};
};

template <class Key>
class TightCountMin {
 public:
  using Answer = std::uint64_t;

  explicit TightCountMin(std::size_t bytes) : counters_(bytes / 4), width_(bytes / 16) {}

  std::string name() const { return "tight loop"; }
  std::size_t bytes() const { return counters_.size() * 4; }
  void clear() { std::fill(counters_.begin(), counters_.end(), 0); }

  void add_one(const Key& key) {
    const auto at = places(key);
    const std::uint32_t target = least(at) + 1;
    for (const std::size_t place : at) counters_[place] = std::max(counters_[place], target);
  }
  Answer query_one(const Key& key) const { return least(places(key)); }

 private:
  using Places = std::array<std::size_t, 4>;

  Places places(const Key& key) const {
    const std::uint64_t hash = quick_hash(key);
    Places at;
    for (std::size_t row = 0; row < 4; ++row) {
      at[row] = row * width_ + ((hash + row * (hash >> 32)) & (width_ - 1));
    }
    return at;
  }
  std::uint32_t least(const Places& at) const {
    // NOLINTNEXTLINE(modernize-min-max-use-initializer-list): a tree is quicker than a chain.
    return std::min(std::min(counters_[at[0]], counters_[at[1]]),
                    std::min(counters_[at[2]], counters_[at[3]]));
  }

  std::vector<std::uint32_t> counters_;
  std::size_t width_;
};

}  // namespace

std::unique_ptr<Contender> tight_hll(const Batch& sample) {
  return make_contender<TightHll>(sample);
}

std::unique_ptr<Contender> tight_count_min(const Batch& sample, std::size_t bytes) {
  return make_contender<TightCountMin>(sample, bytes);
}

void log_buckets(std::span<const double> values, std::span<std::uint64_t, 4096> counts) {
  const double scale = 1 / std::log(1.01 / 0.99);
  for (const double value : values)
    ++counts[static_cast<int>(std::ceil(std::log(value) * scale)) + 2048];
}

double tight_hll_estimate(std::span<const std::uint8_t> registers) {
  std::uint64_t sum = 0;
  std::uint64_t empty = 0;
  for (const std::uint8_t rank : registers) {
    sum += (std::uint64_t{1} << 48) >> rank;
    empty += rank == 0 ? 1 : 0;
  }
  const auto size = static_cast<double>(registers.size());
  const double raw = 0.7213 * size * size * 0x1p48 / static_cast<double>(sum);
  return raw < 2.5 * size && empty != 0 ? size * std::log(size / static_cast<double>(empty)) : raw;
}

void tight_merge(std::span<std::uint8_t> registers, const std::uint8_t* other) {
  for (std::size_t i = 0; i < registers.size(); ++i)
    registers[i] = std::max(registers[i], other[i]);
}

void tight_merge(std::span<std::uint32_t> counters, const std::uint32_t* other) {
  for (std::size_t i = 0; i < counters.size(); ++i) counters[i] += other[i];
}

void tight_merge(std::span<std::uint64_t> bits, const std::uint64_t* other) {
  for (std::size_t i = 0; i < bits.size(); ++i) bits[i] |= other[i];
}

}  // namespace sketchline::bench
