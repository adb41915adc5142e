// Batches of keys in the shapes that programs really hold, none of which a kernel was tuned to.
#pragma once

#include <sketchline/keys.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace sketchline::bench {

struct Input {
  std::string name;
  Keys keys;
  /// The keys in each call; 1 uses the call for a single key.
  std::size_t per_call;
  /// What `keys` point into.
  std::shared_ptr<const void> owner;
};

/// `count` different numbers that every kind takes, the signed ones of other systems too.
std::vector<std::uint64_t> make_integers(std::size_t count, std::uint64_t first_id = 0);

/// Each has `count` rows. The first is one batch of different 64-bit integers.
std::vector<Input> make_inputs(std::size_t count);

}  // namespace sketchline::bench
