// A filter's answers as a bitmap, or as a list of rows.
#include <cstring>

#include "core/base/set_bits.h"
#include "core/sketch/filter_runs.h"
#include "sketchline/sketch.h"

namespace sketchline {
namespace {

using detail::fail;
using detail::for_each_run;

/// Eight answers of 1 or 0 as eight bits.
unsigned pack(const std::uint8_t* found) {
  std::uint64_t word = 0;
  std::memcpy(&word, found, sizeof word);
  return static_cast<unsigned>(word * 0x0102040810204080 >> 56);
}

}  // namespace

void Membership::contains_bitmap(const Keys& keys, std::span<std::uint8_t> bitmap) const {
  if (bitmap.size() < (keys.size() + 7) / 8) {
    fail(ErrorCode::invalid_argument, "there are ", keys.size(), " keys but ", 8 * bitmap.size(),
         " bits for answers");
  }
  for_each_run(
      *this, keys,
      [out = bitmap.data()](std::size_t first, std::size_t size, const std::uint8_t* found) {
        for (std::size_t i = 0; i < size; i += 8)
          out[(first + i) / 8] = static_cast<std::uint8_t>(pack(found + i));
      });
}

std::size_t Membership::select(const Keys& keys, std::span<std::uint32_t> rows) const {
  detail::require_place_per_key("rows", rows.size(), keys.size());
  detail::require_within("the number of keys", keys.size(), 0, std::uint64_t{1} << 32);
  std::uint32_t* end = rows.data();
  for_each_run(*this, keys, [&end](std::size_t first, std::size_t size, const std::uint8_t* found) {
    std::size_t i = 0;
    for (; i + 8 <= size; i += 8) {
      end = detail::append_set_bits(pack(found + i), static_cast<std::uint32_t>(first + i), end);
    }
    for (; i < size; end += found[i++]) *end = static_cast<std::uint32_t>(first + i);
  });
  return static_cast<std::size_t>(end - rows.data());
}

}  // namespace sketchline
