// From a table of keys to the list that users see.
#pragma once

#include <cstddef>
#include <functional>

#include "sketchline/abilities.h"
#include "sketchline/detail/families/key_table.h"

namespace sketchline::detail {

/// Numbers by value, and then strings by bytes.
bool precedes(const KeyRef& a, const KeyRef& b);

using BoundsOf = std::function<CountBounds(const KeyTable::Entry&)>;

/// The `count` keys with the highest estimates, of those that `accept` passes.
/// It is `separated` if each of them is certainly above every other key.
TopKeys list_keys(const KeyTable& table, const BoundsOf& bounds_of, std::size_t count,
                  const std::function<bool(const CountBounds&)>& accept = {});

/// As in `HeavyHitters::above`, for a stream of that total weight.
TopKeys list_above(const KeyTable& table, const BoundsOf& bounds_of, std::uint64_t total,
                   double share, HeavyHitters::Avoid avoid);

}  // namespace sketchline::detail
