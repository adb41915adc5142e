#include "top/listing.h"

#include <algorithm>
#include <compare>
#include <vector>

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
  list.separated =
      list.others_upper == 0 ||
      (list.items.size() == count && std::all_of(list.items.begin(), list.items.end(), stands_out));
  return list;
}

}  // namespace sketchline::detail
