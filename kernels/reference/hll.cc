#include <algorithm>

#include "reference/reference.h"

namespace sketchline::kernels::reference {
namespace {

std::uint8_t rank_of(std::uint64_t hash, unsigned precision) {
  std::uint8_t rank = 1;
  for (; rank < hll_max_rank(precision) && hash % 2 == 0; hash /= 2) ++rank;
  return rank;
}

void add(std::uint8_t* registers, unsigned precision, unsigned /*floor*/, Hashes hashes) {
  for (const std::uint64_t hash : hashes) {
    const std::uint64_t index = hash >> (64 - precision);
    registers[index] = std::max(registers[index], rank_of(hash, precision));
  }
}

void add_shared(std::uint8_t* registers, unsigned precision, unsigned /*floor*/, Hashes hashes) {
  for (const std::uint64_t hash : hashes) {
    const auto target = shared<std::uint8_t>(registers, hash >> (64 - precision));
    std::uint8_t held = target;
    while (!target.compare_exchange_weak(held, std::max(held, rank_of(hash, precision)))) {
    }
  }
}

SparseProgress add_sparse(std::span<std::uint32_t> slots, std::size_t room, Hashes hashes) {
  std::size_t added = 0;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    const auto index = static_cast<std::uint32_t>(hashes[i] >> (64 - hll_coupon_precision));
    const std::uint32_t coupon = index << 6 | rank_of(hashes[i], hll_coupon_precision);
    std::size_t slot = index * hll_bucket_slots % slots.size();
    while (slots[slot] != 0 && slots[slot] != coupon) slot = (slot + 1) % slots.size();
    if (slots[slot] == coupon) continue;
    if (added == room) return {i, added};
    slots[slot] = coupon;
    ++added;
  }
  return {hashes.size(), added};
}

void merge(std::span<std::uint8_t> registers, const std::uint8_t* other) {
  for (std::size_t i = 0; i < registers.size(); ++i) {
    registers[i] = std::max(registers[i], other[i]);
  }
}

unsigned smallest(std::span<const std::uint8_t> registers) {
  return *std::min_element(registers.begin(), registers.end());
}

HllSummary summarise(std::span<const std::uint8_t> registers, unsigned precision) {
  HllSummary summary;
  for (const unsigned rank : registers) {
    if (rank == 0) ++summary.empty;
    if (rank == hll_max_rank(precision)) ++summary.saturated;
    summary.octaves[rank / 8] += 128U >> (rank % 8);
  }
  return summary;
}

}  // namespace

constexpr HllKernels hll_kernels{add, add_sparse, merge, smallest, summarise, add_shared};

}  // namespace sketchline::kernels::reference
