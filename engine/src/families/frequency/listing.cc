#include "families/frequency/listing.h"

#include <algorithm>
#include <compare>
#include <vector>

#include "core/base/fail.h"

namespace sketchline::detail {

bool precedes(const KeyRef& a, const KeyRef& b) {
  if (!a.is_number() || !b.is_number())
    return !b.is_number() && (a.is_number() || a.text() < b.text());
  // The strong order gives NaN a place. The bits settle integers that round to one double.
  const auto order = std::strong_order(a.number().as_double(), b.number().as_double());
  return std::is_neq(order) ? std::is_lt(order) : a.number().bits < b.number().bits;
}

TopKeys list_keys(const KeyTable& table, const BoundsOf& bounds_of, std::size_t count,
                  const std::function<bool(const CountBounds&)>& accept) {
  struct Candidate {
    CountBounds count;
    Key key;
  };
  TopKeys list{.items = {}, .others_upper = table.absent_bound()};
  std::vector<Candidate> candidates;
  for (const KeyTable::Entry& entry : table.entries()) {
    const CountBounds bounds = bounds_of(entry);
    if (!accept || accept(bounds)) {
      candidates.push_back({bounds, table.key(entry)});
    } else {
      list.others_upper = std::max(list.others_upper, bounds.upper);
    }
  }
  const auto end =
      candidates.begin() + static_cast<std::ptrdiff_t>(std::min(count, candidates.size()));
  std::partial_sort(candidates.begin(), end, candidates.end(),
                    [](const Candidate& a, const Candidate& b) {
                      if (a.count.estimate != b.count.estimate)
                        return a.count.estimate > b.count.estimate;
                      return precedes(a.key, b.key);
                    });
  for (auto next = candidates.begin(); next != candidates.end(); ++next) {
    if (next < end) {
      list.items.push_back({next->key.value(), next->count});
    } else {
      list.others_upper = std::max(list.others_upper, next->count.upper);
    }
  }
  const auto stands_out = [&](const TopKeys::Item& item) {
    return item.count.lower > list.others_upper;
  };
  list.separated = list.others_upper == 0 ||
                   (list.items.size() == count && std::ranges::all_of(list.items, stands_out));
  return list;
}

TopKeys list_above(const KeyTable& table, const BoundsOf& bounds_of, std::uint64_t total,
                   double share, HeavyHitters::Avoid avoid) {
  const bool keeps_all = avoid == HeavyHitters::Avoid::false_negatives;
  if (!(share >= 0 && share < 1))
    fail(ErrorCode::invalid_argument, "share must be from 0 to below 1, not ", share);
  // The factor undoes the rounding that makes 0.29 x 100 fall just short of 29.
  const double weight = share * static_cast<double>(total);
  const auto threshold =
      static_cast<std::uint64_t>(weight < 0x1p40 ? weight * (1 + 0x1p-51) : weight);
  if (keeps_all && table.absent_bound() > threshold) {
    fail(ErrorCode::invalid_argument, "keys with a share of ", share,
         " may have been dropped at a capacity of ", table.capacity(),
         "; raise the share or the capacity until their product is 1");
  }
  TopKeys list = list_keys(table, bounds_of, SIZE_MAX, [&](const CountBounds& count) {
    return (keeps_all ? count.upper : count.lower) > threshold;
  });
  list.separated = list.others_upper <= threshold &&
                   (std::ranges::all_of(
                       list.items, [&](const auto& item) { return item.count.lower > threshold; }));
  return list;
}

}  // namespace sketchline::detail
