// Changing what a `Keys` points at, for the layouts that are built from others.
#pragma once

#include "sketchline/keys.h"

namespace sketchline::detail {

struct KeysEditor {
  static KeyColumn& column(Keys& keys) noexcept { return keys.column_; }

  /// Keeps a value alive for as long as the keys or a copy are.
  template <class T>
  static const auto& own(Keys& keys, T&& value) {
    return keys.own(std::forward<T>(value));
  }

  /// Has the rows carry their hashes under a seed.
  static void attach(Keys& keys, const std::uint64_t* hashes, std::uint64_t seed) noexcept {
    keys.column_.hashes = hashes;
    keys.column_.seed = seed;
  }
};

}  // namespace sketchline::detail
