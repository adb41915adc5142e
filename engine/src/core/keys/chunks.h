// The one driver between every layout of keys and every sketch: it hashes a chunk of rows on the
// stack, drops the null ones, and hands the hashes over.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/fail.h"
#include "core/keys/nulls.h"
#include "sketchline/hasher.h"

namespace sketchline::detail {

/// One element for each row of a chunk, left uninitialised so that a small batch pays for no more.
template <class T>
class Scratch {
 public:
  T* data() noexcept { return reinterpret_cast<T*>(bytes_.data()); }
  T& operator[](std::size_t i) noexcept { return data()[i]; }

 private:
  alignas(64) std::array<std::byte, kernels::max_chunk * sizeof(T)> bytes_;
};

struct Chunk {
  /// One for each row that is not null.
  kernels::Hashes hashes;
  /// The rows of the batch that the chunk covers.
  std::size_t first;
  std::size_t size;
  /// Each hash's row, counted from `first`; null if no row is null.
  const std::uint16_t* rows;

  std::size_t row(std::size_t hash) const noexcept { return rows != nullptr ? rows[hash] : hash; }

  /// The values of the hashed rows, out of one for each row of the batch. Null stays null.
  template <class T>
  const T* select(const T* values, Scratch<T>& scratch) const noexcept {
    if (values == nullptr) return nullptr;
    if (rows == nullptr) return values + first;
    for (std::size_t i = 0; i < hashes.size(); ++i) scratch[i] = values[first + rows[i]];
    return scratch.data();
  }
};

/// Short chunks let the next keys stream in while a cached table is updated. A large table needs
/// long ones, because its prefetching starts afresh with each.
constexpr std::size_t chunk_size_for(std::size_t table_bytes) {
  return table_bytes <= kernels::distant_table_bytes ? 256 : kernels::max_chunk;
}

/// With `KeepsNulls`, a null row stays in its chunk, with a hash that means nothing.
template <bool KeepsNulls = false, class Consume>
void for_each_chunk(const Keys& keys, const Hasher& hasher, std::size_t table_bytes,
                    Consume consume) {
  const KeyColumn& column = keys.column();
  const bool already_hashed = column.hashes != nullptr && column.seed == hasher.seed();
  const std::size_t chunk_size = chunk_size_for(table_bytes);
  Scratch<std::uint64_t> buffer;
  RowList list;
  for (std::size_t first = 0; first < keys.size(); first += chunk_size) {
    const std::size_t size = std::min(chunk_size, keys.size() - first);
    if (already_hashed) {
      // The hash kernels ask for later keys in the same way.
      const std::size_t end = std::min(first + 2 * size, keys.size());
      for (std::size_t row = first + size; row < end; row += 8)
        __builtin_prefetch(column.hashes + row);
    } else {
      hasher.hash_rows(keys, first, {buffer.data(), size});
    }
    Chunk chunk{
        {already_hashed ? column.hashes + first : buffer.data(), size}, first, size, nullptr};
    if (!KeepsNulls && column.validity != nullptr) {
      const auto rows = list.present(keys, first, size);
      if (rows.size() != size) {
        const std::uint64_t* const all = chunk.hashes.data();
        std::uint64_t* kept = buffer.data();
#pragma GCC unroll 4
        for (const std::size_t row : rows) *kept++ = all[row];
        chunk = {{buffer.data(), rows.size()}, first, size, rows.data()};
      }
    }
    consume(chunk);
  }
}

/// Fills `answers`, one for each row, from `answer(hashes, out)`, which only reads its sketch and
/// writes one for each hash. Null rows get 0: asking about them costs less than leaving them
/// out.
template <class T, class Answer>
void answer_each(const Keys& keys, const Hasher& hasher, std::size_t table_bytes,
                 std::span<T> answers, Answer answer) {
  require_place_per_key("answers", answers.size(), keys.size());
  for_each_chunk<true>(keys, hasher, table_bytes, [&](const Chunk& chunk) {
    T* const out = answers.data() + chunk.first;
    answer(chunk.hashes, out);
    if (keys.column().validity == nullptr) return;
    RowList list;
    for (const std::size_t row : list.null(keys, chunk.first, chunk.size)) out[row] = 0;
  });
}

/// The same for `change(hashes, out)`, which changes its sketch, and so never sees a null row.
template <class Change>
void change_each(const Keys& keys, const Hasher& hasher, std::size_t table_bytes,
                 std::span<std::uint8_t> outcomes, Change change) {
  require_place_per_key("answers", outcomes.size(), keys.size());
  for_each_chunk(keys, hasher, table_bytes, [&](const Chunk& chunk) {
    std::uint8_t* const out = outcomes.data() + chunk.first;
    if (chunk.rows == nullptr) return change(chunk.hashes, out);
    Scratch<std::uint8_t> packed;
    change(chunk.hashes, packed.data());
    std::fill_n(out, chunk.size, 0);
    for (std::size_t i = 0; i < chunk.hashes.size(); ++i) out[chunk.rows[i]] = packed[i];
  });
}

}  // namespace sketchline::detail
