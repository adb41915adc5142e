// The forms in which a filter's answers go out.
#include <cstring>

#include "core/set_bits.h"
#include "keys/chunks.h"
#include "sketchline/sketch.h"

namespace sketchline {
namespace {

using detail::fail;

/// Eight answers of 1 or 0 as eight bits.
unsigned pack(const std::uint8_t* found) {
  std::uint64_t word = 0;
  std::memcpy(&word, found, sizeof word);
  return static_cast<unsigned>(word * 0x0102040810204080 >> 56);
}

/// Calls `use(first, size, found)` for each run of rows. Zeros pad `found` to a multiple of eight.
template <class Find, class Use>
void for_each_run(const Keys& keys, Find find, Use use) {
  detail::Scratch<std::uint8_t> found;
  for (std::size_t first = 0; first < keys.size(); first += kernels::max_chunk) {
    const std::size_t size = std::min(kernels::max_chunk, keys.size() - first);
    find(keys.slice(first, size), std::span(found.data(), size));
    std::fill_n(found.data() + size, -size % 8, 0);
    use(first, size, found.data());
  }
}

}  // namespace

void Sketch::find(kernels::Hashes /*hashes*/, std::uint8_t* /*found*/) const {
  refuse("be asked about a key");
}

void Sketch::find_each(const Keys& keys, std::span<std::uint8_t> found) const {
  detail::answer_each<std::uint8_t>(
      keys, hasher(), size_bytes(), found,
      [this](kernels::Hashes hashes, std::uint8_t* out) { find(hashes, out); });
}

void Sketch::answer(const Keys& keys, std::span<std::uint64_t> answers) const {
  if (!abilities().membership) Sketch::find({}, nullptr);
  detail::answer_each<std::uint8_t>(
      keys, hasher(), size_bytes(), answers,
      [this](kernels::Hashes hashes, std::uint8_t* out) { find(hashes, out); });
}

void Sketch::find_bits(const Keys& keys, std::span<std::uint8_t> bitmap) const {
  if (bitmap.size() < (keys.size() + 7) / 8) {
    fail(ErrorCode::invalid_argument, "there are ", keys.size(), " keys but ", 8 * bitmap.size(),
         " bits for answers");
  }
  for_each_run(
      keys, [this](const Keys& run, auto found) { find_each(run, found); },
      [out = bitmap.data()](std::size_t first, std::size_t size, const std::uint8_t* found) {
        for (std::size_t i = 0; i < size; i += 8)
          out[(first + i) / 8] = static_cast<std::uint8_t>(pack(found + i));
      });
}

std::size_t Sketch::find_rows(const Keys& keys, std::span<std::uint32_t> rows) const {
  detail::require_place_per_key("rows", rows.size(), keys.size());
  detail::require_within("the number of keys", keys.size(), 0, std::uint64_t{1} << 32);
  std::uint32_t* end = rows.data();
  for_each_run(
      keys, [this](const Keys& run, auto found) { find_each(run, found); },
      [&end](std::size_t first, std::size_t size, const std::uint8_t* found) {
        std::size_t i = 0;
        for (; i + 8 <= size; i += 8) {
          end =
              detail::append_set_bits(pack(found + i), static_cast<std::uint32_t>(first + i), end);
        }
        for (; i < size; end += found[i++]) *end = static_cast<std::uint32_t>(first + i);
      });
  return static_cast<std::size_t>(end - rows.data());
}

void Sketch::prefetch(const Keys& keys) const {
  detail::for_each_chunk(keys, hasher(), 0,
                         [this](const detail::Chunk& chunk) { fetch(chunk.hashes); });
}

}  // namespace sketchline
