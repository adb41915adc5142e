// Count-Min kernels.
//
// A batch takes two passes. The first finds the counters, vectorised across keys. The second
// updates them one key at a time: two copies of a key in one vector would read the same minimum
// and lose an increment.
#include "simd/targets.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "sketchline/kernels/count_min.h"

#define HWY_TARGET_INCLUDE "simd/count_min.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if SKETCHLINE_VECTOR_TARGET
#include "simd/prefetch-inl.h"
#include "simd/words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sketchline::kernels::HWY_NAMESPACE {
namespace {

/// One key's counters: row `r` has the one at position `at[r * stride]`.
struct Positions {
  const Word* at;
  std::size_t stride;

  HWY_INLINE Word operator[](std::size_t row) const { return at[row * stride]; }
};

/// `Depth` is 0 if only the shape knows it. A known depth unrolls every loop over the rows.
template <class Counter, bool Blocked, std::size_t Depth>
class Table {
  static constexpr std::size_t max_depth = Depth != 0 ? Depth : count_min_max_depth;
  static constexpr std::size_t rows_per_line = Blocked ? 2 : 1;
  static constexpr std::size_t tile_positions = 2 * max_chunk;

  HWY_INLINE static std::size_t depth_of(const CountMinShape& shape) {
    return Depth != 0 ? Depth : std::max<std::size_t>(shape.depth, 1);
  }

  /// Writes the position of each row's counter to `out[row * stride]`.
  template <class D, class V>
  HWY_INLINE static void locate(D d, V hash, Word width, std::size_t depth, Word* out,
                                std::size_t stride) {
    for (std::size_t row = 0; row < depth; row += rows_per_line, hash = remix(d, hash)) {
      const V first = Add(Set(d, row * width), pick(hash, Set(d, rows_per_line * width)));
      StoreU(first, d, out + row * stride);
      if constexpr (Blocked) {
        // The low half of the hash picks one of the line's other fifteen counters.
        const V flip = Add(Set(d, 1), ShiftRight<32>(mul_halves(hash, Set(d, 15))));
        StoreU(Xor(first, flip), d, out + (row + 1) * stride);
      }
    }
  }

  /// Calls `use(first, count, positions, stride)` for each tile of keys, until one uses fewer keys
  /// than it was given. Returns the number of keys used.
  template <class Use>
  HWY_INLINE static std::size_t for_each_tile(const CountMinShape& shape, Hashes hashes, Use use) {
    const std::size_t depth = depth_of(shape);
    const Word width = shape.width;
    // The spare line per row keeps rows from lying 4096 bytes apart, where they share cache sets.
    alignas(64) std::array<Word, tile_positions + 8 * max_depth> positions;
    const std::size_t tile = tile_positions / depth / 8 * 8;
    const std::size_t stride = tile + 8;
    for (std::size_t first = 0; first < hashes.size(); first += tile) {
      const std::size_t count = std::min(tile, hashes.size() - first);
      for_each_word(count, [&](auto d, std::size_t i) HWY_ATTR {
        locate(d, LoadU(d, &hashes[first + i]), width, depth, &positions[i], stride);
      });
      const std::size_t used = use(first, count, positions.data(), stride);
      if (used < count) return first + used;
    }
    return hashes.size();
  }

  HWY_INLINE static void fetch(const Counter* counters, Positions at, std::size_t depth) {
    // Sixteen counters take two cache lines if they have 64 bits, or if the table is not aligned.
    const bool share_lines = Blocked && sizeof(Counter) == 4 && is_line_aligned(counters);
    for (std::size_t row = 0; row < depth; row += rows_per_line) {
      prefetch(counters + at[row]);
      if (Blocked && !share_lines) prefetch(counters + at[row + 1]);
    }
  }

  /// Calls `visit(key, positions)` for each key until it returns false.
  template <class Visit>
  HWY_INLINE static std::size_t visit_keys(const CountMinShape& shape, const Counter* counters,
                                           Hashes hashes, Visit visit) {
    const std::size_t depth = depth_of(shape);
    const std::size_t ahead = lookahead(shape.counters() * sizeof(Counter), depth / rows_per_line);
    return for_each_tile(
        shape, hashes,
        [&](std::size_t first, std::size_t count, const Word* at, std::size_t stride) HWY_ATTR {
          return visit_while(
              count, ahead,
              [&](std::size_t i) HWY_ATTR { fetch(counters, {at + i, stride}, depth); },
              [&](std::size_t i) HWY_ATTR { return visit(first + i, Positions{at + i, stride}); });
        });
  }

  template <class Visit>
  HWY_INLINE static auto visit_key(const CountMinShape& shape, Word hash, Visit visit) {
    std::array<Word, max_depth> positions;
    locate(WordTag{}, hash, shape.width, depth_of(shape), positions.data(), 1);
    return visit(Positions{positions.data(), 1});
  }

  // Counters are held in vector registers, one in each. That gives minimum and maximum as single
  // instructions, and avoids the store-forwarding guesses that make Zen four times slower here.
  using One = hn::CappedTag<Counter, 1>;

  template <bool Least>
  HWY_INLINE static hn::Vec<One> extreme(const Counter* counters, Positions at, std::size_t depth) {
    auto result = LoadU(One(), counters + at[0]);
    for (std::size_t row = 1; row < depth; ++row) {
      const auto value = LoadU(One(), counters + at[row]);
      result = Least ? hn::Min(result, value) : hn::Max(result, value);
    }
    return result;
  }

  HWY_INLINE static Counter least(const Counter* counters, Positions at, std::size_t depth) {
    return hn::GetLane(extreme<true>(counters, at, depth));
  }

  /// Works out every row's value before the first store, which would force the rest to be reread.
  template <class Value, std::size_t... Rows>
  HWY_INLINE static void store_rows(Counter* counters, const Word* at, Value value,
                                    std::index_sequence<Rows...> /*rows*/) {
    [&](auto... values)
        HWY_ATTR { (StoreU(values, One(), counters + at[Rows]), ...); }(value(Rows)...);
  }

  template <bool Conservative, bool Checked = true>
  HWY_INLINE static bool update(Counter* counters, Positions where, std::size_t depth,
                                Word weight) {
    const One d;
    std::array<Word, max_depth> own;  // A copy, which the stores below cannot alias.
    own[0] = where[0];
    for (std::size_t row = 1; row < depth; ++row) own[row] = where[row];
    const auto base = extreme<Conservative>(counters, {own.data(), 1}, depth);
    if (Checked && hn::GetLane(base) + weight > std::numeric_limits<Counter>::max()) return false;
    const auto amount = Set(d, static_cast<Counter>(weight));
    const auto updated = [&](std::size_t row) HWY_ATTR {
      const auto value = LoadU(d, counters + own[row]);
      return Conservative ? hn::Max(value, Add(base, amount)) : Add(value, amount);
    };
    if constexpr (Depth == 0) {
      for (std::size_t row = 0; row < depth; ++row) StoreU(updated(row), d, counters + own[row]);
    } else {
      store_rows(counters, own.data(), updated, std::make_index_sequence<Depth>());
    }
    return true;
  }

  template <bool Conservative, bool Checked = true>
  static bool add_one(const CountMinShape& shape, void* table, Word hash, Word weight) {
    return visit_key(shape, hash, [&](Positions at) HWY_ATTR {
      return update<Conservative, Checked>(static_cast<Counter*>(table), at, depth_of(shape),
                                           weight);
    });
  }

  template <bool Conservative, bool Checked = true>
  static std::size_t add(const CountMinShape& shape, void* table, Hashes hashes,
                         const Word* weights) {
    auto* const counters = static_cast<Counter*>(table);
    const std::size_t depth = depth_of(shape);
    if (weights == nullptr) {
      return visit_keys(shape, counters, hashes, [=](std::size_t, Positions at) HWY_ATTR {
        return update<Conservative, Checked>(counters, at, depth, 1);
      });
    }
    return visit_keys(shape, counters, hashes, [=](std::size_t key, Positions at) HWY_ATTR {
      return update<Conservative, Checked>(counters, at, depth, weights[key]);
    });
  }

  template <bool Conservative>
  static std::size_t add_and_estimate(const CountMinShape& shape, void* table, Hashes hashes,
                                      const Word* weights, Word* counts) {
    auto* const counters = static_cast<Counter*>(table);
    const std::size_t depth = depth_of(shape);
    return visit_keys(shape, counters, hashes, [=](std::size_t key, Positions at) HWY_ATTR {
      const Word weight = weights != nullptr ? weights[key] : 1;
      counts[key] = least(counters, at, depth) + weight;
      return update<Conservative>(counters, at, depth, weight);
    });
  }

  /// Adds `weights[i]` to the counter at `positions[i]`, or changes nothing if one would overflow.
  static bool add_all_or_none(Counter* counters, const Word* positions, const Word* weights,
                              std::size_t count) {
    const std::size_t added = visit_while(
        count, lookahead(SIZE_MAX, 1),
        [&](std::size_t i) HWY_ATTR { prefetch(counters + positions[i]); },
        [&](std::size_t i) HWY_ATTR {
          const auto value = LoadU(One(), counters + positions[i]);
          if (hn::GetLane(value) + weights[i] > std::numeric_limits<Counter>::max()) return false;
          StoreU(Add(value, Set(One(), static_cast<Counter>(weights[i]))), One(),
                 counters + positions[i]);
          return true;
        });
    if (added == count) return true;
    for (std::size_t i = 0; i < added; ++i)
      counters[positions[i]] -= static_cast<Counter>(weights[i]);
    return false;
  }

  static std::size_t add_within(const CountMinShape& shape, void* table, Hashes hashes,
                                const Word* weights, Range within) {
    const Word width = shape.width;
    return for_each_tile(
        shape, hashes,
        [&](std::size_t first, std::size_t count, const Word* at, std::size_t stride) HWY_ATTR {
          alignas(64) std::array<Word, tile_positions> positions;
          alignas(64) std::array<Word, tile_positions> amounts;
          std::size_t kept = 0;
          for (std::size_t row = 0; row < depth_of(shape); row += rows_per_line) {
            if ((row + rows_per_line) * width <= within.begin || row * width >= within.end)
              continue;
            // The counters of one line go side by side, so that it is fetched once.
            for (std::size_t i = 0; i < count; ++i) {
              for (std::size_t mate = 0; mate < rows_per_line; ++mate) {
                const Word position = at[(row + mate) * stride + i];
                positions[kept] = position;
                amounts[kept] = weights != nullptr ? weights[first + i] : 1;
                kept +=
                    static_cast<std::size_t>(position - within.begin < within.end - within.begin);
              }
            }
          }
          auto* const counters = static_cast<Counter*>(table);
          return add_all_or_none(counters, positions.data(), amounts.data(), kept) ? count : 0;
        });
  }

  static Word estimate_one(const CountMinShape& shape, const void* table, Word hash) {
    return visit_key(shape, hash, [&](Positions at) HWY_ATTR {
      return least(static_cast<const Counter*>(table), at, depth_of(shape));
    });
  }

  static void estimate(const CountMinShape& shape, const void* table, Hashes hashes, Word* counts) {
    const auto* const counters = static_cast<const Counter*>(table);
    const std::size_t depth = depth_of(shape);
    visit_keys(shape, counters, hashes, [=](std::size_t key, Positions at) HWY_ATTR {
      counts[key] = least(counters, at, depth);
      return true;
    });
  }

  static void prefetch_keys(const CountMinShape& shape, const void* table, Hashes hashes) {
    for (const Word hash : hashes) {
      visit_key(shape, hash, [&](Positions at) HWY_ATTR {
        fetch(static_cast<const Counter*>(table), at, depth_of(shape));
      });
    }
  }

 public:
  // Releasing, so that a reader who sees a counter also sees the total that was raised before it.
  static void add_shared(const CountMinShape& shape, void* table, Hashes hashes,
                         const Word* weights) {
    const std::size_t depth = depth_of(shape);
    visit_keys(shape, static_cast<Counter*>(table), hashes,
               [=](std::size_t key, Positions at) HWY_ATTR {
                 for (std::size_t row = 0; row < depth; ++row)
                   shared<Word>(table, at[row])
                       .fetch_add(weights != nullptr ? weights[key] : 1, std::memory_order_release);
                 return true;
               });
  }

  static void estimate_shared(const CountMinShape& shape, const void* table, Hashes hashes,
                              Word* counts) {
    const std::size_t depth = depth_of(shape);
    visit_keys(shape, static_cast<const Counter*>(table), hashes,
               [=](std::size_t key, Positions at) HWY_ATTR {
                 Word count = std::numeric_limits<Word>::max();
                 for (std::size_t row = 0; row < depth; ++row)
                   count = std::min(count,
                                    shared<Word>(table, at[row]).load(std::memory_order_relaxed));
                 counts[key] = count;
                 return true;
               });
  }

  // For wide counters the check compiles to nothing, so one instance serves both.
  static constexpr CountMinOps ops{
      .conservative = {add_one<true>, add<true>, add_and_estimate<true>},
      .conservative_unchecked = {add_one<true, sizeof(Counter) == 8>,
                                 add<true, sizeof(Counter) == 8>, add_and_estimate<true>},
      .plain = {add_one<false>, add<false>, add_and_estimate<false>},
      .add_within = add_within,
      .estimate_one = estimate_one,
      .estimate = estimate,
      .prefetch = prefetch_keys,
      .add_shared = Table<Word, Blocked, Depth>::add_shared,
      .estimate_shared = Table<Word, Blocked, Depth>::estimate_shared,
  };
};

template <class Counter>
const CountMinOps& select_for(const CountMinShape& shape) {
  if (!shape.blocked) {
    return shape.depth == 4 ? Table<Counter, false, 4>::ops : Table<Counter, false, 0>::ops;
  }
  if (shape.depth == 4) return Table<Counter, true, 4>::ops;
  return shape.depth == 6 ? Table<Counter, true, 6>::ops : Table<Counter, true, 0>::ops;
}

const CountMinOps& select(const CountMinShape& shape, bool wide) {
  return wide ? select_for<std::uint64_t>(shape) : select_for<std::uint32_t>(shape);
}

bool sums_fit(const std::uint32_t* counters, const std::uint32_t* other, std::size_t count) {
  const LineTag<std::uint32_t> d;
  auto overflow = hn::FirstN(d, 0);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    overflow = hn::Or(overflow, hn::Gt(LoadU(d, counters + i), hn::Not(LoadU(d, other + i))));
  }
  return hn::AllFalse(d, overflow);
}

template <class Counter>
void sum(Counter* counters, const Counter* other, std::size_t count) {
  combine_lines(counters, other, count, [](auto a, auto b) HWY_ATTR { return Add(a, b); });
}

void sum_mixed(Word* counters, const std::uint32_t* other, std::size_t count) {
  const WordsTag d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const Words wide = hn::PromoteTo(d, LoadU(hn::Rebind<std::uint32_t, WordsTag>(), other + i));
    StoreU(Add(LoadU(d, counters + i), wide), d, counters + i);
  }
}

}  // namespace

constexpr CountMinKernels count_min_kernels{select, sums_fit, sum, sum_mixed, sum};

}  // namespace sketchline::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
SKETCHLINE_EXPORT(count_min_kernels);
#endif
