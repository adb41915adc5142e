// The kernels of a Bloom filter that threads share.
#include "simd/targets.h"

#define HWY_TARGET_INCLUDE "simd/bloom_shared.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/bloom_blocked-inl.h"
#include "simd/bloom_classic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

template <class Cells>
void add_to_blocks(const BloomShape& shape, void* table, Hashes hashes) {
  blocked::for_each_segment<Cells>(shape, 0, hashes, [=](const auto& probes) HWY_ATTR {
    probes.visit(table, [](std::size_t, Cells& block, blocked::Pattern pattern) HWY_ATTR {
      // One branch for the whole key is predicted far better than one for each word.
      if (block.has_shared(pattern)) return;
      Cells::for_each_word_of(pattern, [&](std::size_t word, Word bits) HWY_ATTR {
        shared<Word>(&block, word).fetch_or(bits, std::memory_order_relaxed);
      });
    });
  });
}

template <class Cells>
void find_in_blocks(const BloomShape& shape, const void* table, Hashes hashes,
                    std::uint8_t* found) {
  blocked::for_each_segment<Cells>(shape, 0, hashes, [=](const auto& probes) HWY_ATTR {
    probes.visit(
        table, [found](std::size_t i, const Cells& block, blocked::Pattern pattern)
                   HWY_ATTR { found[i] &= static_cast<std::uint8_t>(block.has_shared(pattern)); });
  });
}

void add(const BloomShape& shape, void* table, Hashes hashes) {
  if (shape.lane_bits == 32) return add_to_blocks<blocked::NarrowBlock>(shape, table, hashes);
  if (shape.blocked()) return add_to_blocks<blocked::WideBlock>(shape, table, hashes);
  classic::visit_probes(shape, static_cast<Word*>(table), hashes,
                        [](std::size_t, Word* word, Word mask) {
                          const auto target = shared<Word>(word, 0);
                          if ((target.load(std::memory_order_relaxed) & mask) == 0)
                            target.fetch_or(mask, std::memory_order_relaxed);
                        });
}

void contains(const BloomShape& shape, const void* table, Hashes hashes, std::uint8_t* found) {
  std::fill_n(found, hashes.size(), 1);
  if (shape.lane_bits == 32)
    return find_in_blocks<blocked::NarrowBlock>(shape, table, hashes, found);
  if (shape.blocked()) return find_in_blocks<blocked::WideBlock>(shape, table, hashes, found);
  classic::visit_probes(shape, static_cast<const Word*>(table), hashes,
                        [found](std::size_t key, const Word* word, Word mask) {
                          found[key] &= static_cast<std::uint8_t>(
                              (shared<Word>(word, 0).load(std::memory_order_relaxed) & mask) != 0);
                        });
}

}  // namespace

constexpr SharedBloomKernels shared_bloom_kernels{add, contains};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(shared_bloom_kernels);
#endif
