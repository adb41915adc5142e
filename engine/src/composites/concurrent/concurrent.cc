#include "sketchline/concurrent.h"

#include <algorithm>

#include "core/keys/chunks.h"
#include "core/keys/weights.h"
#include "families/distinct/registers.h"
#include "sketchline/kernels/memory.h"

namespace sketchline {
namespace {

using kernels::Hashes;

/// Acquiring, so that what a writer recorded before it touched the table is seen afterwards.
template <class T>
void copy_shared(const void* from, std::span<T> to) {
  for (std::size_t i = 0; i < to.size(); ++i)
    to[i] = kernels::shared<T>(from, i).load(std::memory_order_acquire);
}

}  // namespace

ConcurrentBloomFilter::ConcurrentBloomFilter(BloomFilter filter) noexcept
    : filter_(std::move(filter)),
      kernels_(&filter_.backend().select(kernels::shared_bloom_kernels)),
      kinds_(filter_.key_kinds()) {}

void ConcurrentBloomFilter::add(const KeyRef& key) noexcept {
  kinds_.record(key.kind());
  const std::uint64_t hash = filter_.hasher().hash(key).bits;
  kernels_->add(filter_.table().shape(), filter_.table().words(), {&hash, 1});
}

void ConcurrentBloomFilter::add(const Keys& keys) {
  filter_.hasher().require_hashable(keys);
  kinds_.record(keys.kinds());
  detail::for_each_chunk(
      keys, filter_.hasher(), filter_.size_bytes(), [this](const detail::Chunk& chunk) {
        kernels_->add(filter_.table().shape(), filter_.table().words(), chunk.hashes);
      });
}

bool ConcurrentBloomFilter::contains(const KeyRef& key) const noexcept {
  const std::uint64_t hash = filter_.hasher().hash(key).bits;
  std::uint8_t found = 0;
  kernels_->contains(filter_.table().shape(), filter_.table().words(), {&hash, 1}, &found);
  return found != 0;
}

void ConcurrentBloomFilter::contains(const Keys& keys, std::span<std::uint8_t> found) const {
  detail::answer_each(keys, filter_.hasher(), filter_.size_bytes(), found,
                      [this](Hashes hashes, std::uint8_t* out) {
                        kernels_->contains(filter_.table().shape(), filter_.table().words(), hashes,
                                           out);
                      });
}

BloomFilter ConcurrentBloomFilter::snapshot() const {
  BloomFilter copy(filter_.table().empty_copy(system_memory()), filter_.hasher());
  copy.table().intersected = filter_.table().intersected;
  copy_shared(filter_.table().words(), std::span(copy.table().words(), copy.size_bytes() / 8));
  copy.record(kinds_.get());
  return copy;
}

ConcurrentCountMin::ConcurrentCountMin(CountMin sketch)
    : sketch_(std::move(sketch)), kinds_(sketch_.key_kinds()), total_(sketch_.total()) {
  if (sketch_.has<HeavyHitters>())
    detail::fail(ErrorCode::unsupported, "a concurrent Count-Min cannot keep its hottest keys");
  sketch_.table().widen();
}

// The total rises before any counter does, so no counter can pass it, or overflow.
void ConcurrentCountMin::reserve(std::uint64_t weight) {
  std::uint64_t total = total_.load(std::memory_order_relaxed);
  do {
    detail::require_room(total, weight);
  } while (!total_.compare_exchange_weak(total, total + weight, std::memory_order_relaxed));
}

void ConcurrentCountMin::add(const KeyRef& key, Weight weight) {
  const std::uint64_t amount = weight.value();
  const std::uint64_t hash = sketch_.hasher().hash(key).bits;
  reserve(amount);
  kinds_.record(key.kind());
  sketch_.table().add_shared({&hash, 1}, &amount);
}

void ConcurrentCountMin::add_batch(const Keys& keys, const std::uint64_t* weights) {
  sketch_.hasher().require_hashable(keys);
  reserve(detail::total_weight(keys, weights, ~std::uint64_t{0}));
  kinds_.record(keys.kinds());
  detail::for_each_chunk(keys, sketch_.hasher(), sketch_.size_bytes(),
                         [&](const detail::Chunk& chunk) {
                           detail::Scratch<std::uint64_t> scratch;
                           sketch_.table().add_shared(chunk.hashes, chunk.select(weights, scratch));
                         });
}

std::uint64_t ConcurrentCountMin::estimate(const KeyRef& key) const noexcept {
  const std::uint64_t hash = sketch_.hasher().hash(key).bits;
  std::uint64_t count = 0;
  sketch_.table().estimate_shared({&hash, 1}, &count);
  return count;
}

void ConcurrentCountMin::estimate(const Keys& keys, std::span<std::uint64_t> counts) const {
  detail::answer_each(
      keys, sketch_.hasher(), sketch_.size_bytes(), counts,
      [this](Hashes hashes, std::uint64_t* out) { sketch_.table().estimate_shared(hashes, out); });
}

CountMin ConcurrentCountMin::snapshot() const {
  const detail::CountMinTable& table = sketch_.table();
  detail::Buffer counters(table.size_bytes(), system_memory());
  copy_shared(table.counters(), counters.as<std::uint64_t>());
  CountMin copy({{table.shape(), table.form().plain_update, true},
                 sketch_.backend(),
                 std::move(counters),
                 total_},
                sketch_.hasher(), sketch_.delta());
  copy.record(kinds_.get());
  return copy;
}

ConcurrentHyperLogLog::ConcurrentHyperLogLog(HyperLogLog sketch)
    : sketch_(std::move(sketch)), kinds_(sketch_.key_kinds()) {
  sketch_.make_dense();
}

void ConcurrentHyperLogLog::add(const KeyRef& key) noexcept {
  kinds_.record(key.kind());
  kernels::hll_raise_shared(sketch_.registers().data(), sketch_.precision(),
                            sketch_.hasher().hash(key).bits);
}

void ConcurrentHyperLogLog::add(const Keys& keys) {
  sketch_.hasher().require_hashable(keys);
  kinds_.record(keys.kinds());
  auto* const registers = sketch_.registers().data();
  const unsigned precision = sketch_.precision();
  detail::for_each_chunk(keys, sketch_.hasher(), 0, [&](const detail::Chunk& chunk) {
    sketch_.backend()
        .select(kernels::hll_kernels)
        .add_shared(registers, precision, floor_.load(std::memory_order_acquire), chunk.hashes);
    // A shared count of the adds would be fought over, so a hash decides when to find the floor:
    // once in 64 adds for each register, on average.
    if (chunk.hashes.empty() ||
        (chunk.hashes[0] >> 8) % (64ULL << precision) >= chunk.hashes.size())
      return;
    std::uint8_t least = UINT8_MAX;
    for (std::size_t i = 0; i < sketch_.size_bytes() && least > floor_; ++i) {
      least = std::min(least,
                       kernels::shared<std::uint8_t>(registers, i).load(std::memory_order_relaxed));
    }
    floor_.store(least, std::memory_order_release);
  });
}

double ConcurrentHyperLogLog::estimate() const noexcept { return bounds().estimate; }

Bounds ConcurrentHyperLogLog::bounds(double confidence) const {
  detail::require_probability("confidence", confidence);
  const auto copy_piece = [](const void* table, std::size_t first, std::span<std::uint8_t> piece) {
    for (std::size_t i = 0; i < piece.size(); ++i)
      piece[i] = kernels::shared<std::uint8_t>(table, first + i).load(std::memory_order_relaxed);
  };
  return distinct::bound_dense<HyperLogLog>(
      distinct::read_in_pieces(sketch_.backend(), sketch_.precision(), sketch_.registers().data(),
                               copy_piece),
      sketch_.precision(), confidence);
}

HyperLogLog ConcurrentHyperLogLog::snapshot() const {
  HyperLogLog copy({.precision = sketch_.precision(),
                    .seed = sketch_.seed(),
                    .dense = true,
                    .backend = sketch_.backend()});
  copy_shared(sketch_.registers().data(), copy.registers());
  copy.record(kinds_.get());
  return copy;
}

}  // namespace sketchline
