#include <algorithm>
#include <limits>

#include "reference/reference.h"

namespace sketchline::kernels::reference {
namespace {

/// Calls `visit` with the position of each counter that belongs to `hash`.
template <class Visit>
void for_each_counter(const CountMinShape& shape, std::uint64_t hash, Visit visit) {
  const std::uint64_t width = shape.width;
  if (!shape.blocked) {
    for (std::uint64_t row = 0; row < shape.depth; ++row, hash = remix(hash)) {
      visit(row * width + scale(hash, width));
    }
    return;
  }
  for (std::uint64_t band = 0; band < shape.depth / 2; ++band, hash = remix(hash)) {
    const std::uint64_t first = band * 2 * width + scale(hash, 2 * width);
    visit(first);
    visit(first ^ (1 + (((hash & 0xFFFFFFFF) * 15) >> 32)));
  }
}

template <class Counter>
struct Table {
  static constexpr std::uint64_t limit = std::numeric_limits<Counter>::max();

  static std::uint64_t estimate_one(const CountMinShape& shape, const void* table,
                                    std::uint64_t hash) {
    Counter least = limit;
    for_each_counter(shape, hash,
                     [&](std::uint64_t at) { least = std::min(least, load<Counter>(table, at)); });
    return least;
  }

  static void estimate(const CountMinShape& shape, const void* table, Hashes hashes,
                       std::uint64_t* counts) {
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      counts[i] = estimate_one(shape, table, hashes[i]);
    }
  }

  static bool add_conservative(const CountMinShape& shape, void* table, std::uint64_t hash,
                               std::uint64_t weight) {
    auto* counters = static_cast<Counter*>(table);
    const std::uint64_t least = estimate_one(shape, table, hash);
    if (weight > limit - least) return false;
    for_each_counter(shape, hash, [&](std::uint64_t at) {
      counters[at] = std::max(counters[at], static_cast<Counter>(least + weight));
    });
    return true;
  }

  static bool add_plain_within(const CountMinShape& shape, void* table, std::uint64_t hash,
                               std::uint64_t weight, Range within) {
    auto* counters = static_cast<Counter*>(table);
    const auto owned = [&](std::uint64_t at) { return at >= within.begin && at < within.end; };
    bool fits = true;
    for_each_counter(shape, hash, [&](std::uint64_t at) {
      if (owned(at) && weight > limit - counters[at]) fits = false;
    });
    if (!fits) return false;
    for_each_counter(shape, hash, [&](std::uint64_t at) {
      if (owned(at)) counters[at] += static_cast<Counter>(weight);
    });
    return true;
  }

  static bool add_plain(const CountMinShape& shape, void* table, std::uint64_t hash,
                        std::uint64_t weight) {
    return add_plain_within(shape, table, hash, weight, {0, shape.counters()});
  }

  template <auto AddOne, class... Extra>
  static std::size_t add(const CountMinShape& shape, void* table, Hashes hashes,
                         const std::uint64_t* weights, Extra... extra) {
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      if (!AddOne(shape, table, hashes[i], weights != nullptr ? weights[i] : 1, extra...)) return i;
    }
    return hashes.size();
  }

  template <auto AddOne>
  static std::size_t add_and_estimate(const CountMinShape& shape, void* table, Hashes hashes,
                                      const std::uint64_t* weights, std::uint64_t* counts) {
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      if (!AddOne(shape, table, hashes[i], weights != nullptr ? weights[i] : 1)) return i;
      counts[i] = estimate_one(shape, table, hashes[i]);
    }
    return hashes.size();
  }

  static void prefetch(const CountMinShape& /*shape*/, const void* /*table*/, Hashes /*hashes*/) {}

  static void add_shared(const CountMinShape& shape, void* table, Hashes hashes,
                         const std::uint64_t* weights) {
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      for_each_counter(shape, hashes[i], [&](std::uint64_t at) {
        shared<Counter>(table, at) += static_cast<Counter>(weights != nullptr ? weights[i] : 1);
      });
    }
  }

  static void estimate_shared(const CountMinShape& shape, const void* table, Hashes hashes,
                              std::uint64_t* counts) {
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      counts[i] = limit;
      for_each_counter(shape, hashes[i], [&](std::uint64_t at) {
        counts[i] = std::min<std::uint64_t>(counts[i], shared<Counter>(table, at));
      });
    }
  }

  static constexpr CountMinOps ops{
      .conservative = {add_conservative, add<add_conservative>, add_and_estimate<add_conservative>},
      .conservative_unchecked = {add_conservative, add<add_conservative>,
                                 add_and_estimate<add_conservative>},
      .plain = {add_plain, add<add_plain>, add_and_estimate<add_plain>},
      .add_within = add<add_plain_within, Range>,
      .estimate_one = estimate_one,
      .estimate = estimate,
      .prefetch = prefetch,
      .add_shared = add_shared,
      .estimate_shared = estimate_shared,
  };
};

const CountMinOps& select(const CountMinShape& /*shape*/, bool wide) {
  return wide ? Table<std::uint64_t>::ops : Table<std::uint32_t>::ops;
}

bool sums_fit(const std::uint32_t* counters, const std::uint32_t* other, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (std::uint64_t{counters[i]} + load<std::uint32_t>(other, i) > Table<std::uint32_t>::limit)
      return false;
  }
  return true;
}

template <class Counter, class Other>
void sum(Counter* counters, const Other* other, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) counters[i] += load<Other>(other, i);
}

}  // namespace

constexpr CountMinKernels count_min_kernels{select, sums_fit, sum, sum, sum};

}  // namespace sketchline::kernels::reference
