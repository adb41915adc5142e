// Turns each layout of keys into a call of one of the three hash kernels.
#include "sketchline/hasher.h"

#include <algorithm>
#include <cstring>

#include "core/base/fail.h"
#include "core/keys/chunks.h"
#include "core/keys/editor.h"
#include "core/keys/rows.h"

namespace sketchline {
namespace {

using detail::KeyColumn;

/// Hashes the strings that `text_of(row)` gives. It is not called for a null row, whose pointer
/// may dangle.
template <class TextOf>
void hash_strings(const Hasher& hasher, const Keys& keys, std::size_t first,
                  std::span<std::uint64_t> out, TextOf text_of) {
  detail::Scratch<std::string_view> views;
  if (keys.column().validity == nullptr) {
    // Strings may lie anywhere, and mispredicted lengths keep the CPU from reading ahead by itself.
    for (std::size_t i = 0; i < out.size(); ++i)
      __builtin_prefetch((views[i] = text_of(first + i)).data());
  } else {
    for (std::size_t i = 0; i < out.size(); ++i) {
      views[i] = keys.is_null(first + i) ? std::string_view() : text_of(first + i);
    }
  }
  hasher.backend().select(kernels::hash_kernels).strings(views.data(), hasher.seed(), out);
}

/// The strings among the rows go through the batch kernel together.
void hash_mixed(const Hasher& hasher, const Keys& keys, std::size_t first,
                std::span<std::uint64_t> out) {
  const Key* const rows = keys.column().at<Key>(first);
  const auto is_number = [](const KeyRef& key) { return key.is_number(); };
  const auto numbers = static_cast<std::size_t>(std::count_if(rows, rows + out.size(), is_number));
  if (numbers != out.size()) {
    hash_strings(hasher, keys, first, out, [&](std::size_t row) {
      return is_number(rows[row - first]) ? std::string_view() : rows[row - first].text();
    });
  }
  for (std::size_t i = 0; numbers != 0 && i < out.size(); ++i) {
    if (is_number(rows[i])) out[i] = hasher.hash(rows[i]).bits;
  }
}

void hash_dictionary(const Hasher& hasher, const Keys& keys, std::size_t first,
                     std::span<std::uint64_t> out) {
  const auto& values = *static_cast<const KeyColumn*>(keys.column().pool);
  if (values.hashes == nullptr || values.seed != hasher.seed()) {
    detail::Scratch<Key> rows;
    detail::read_keys(keys, first, {rows.data(), out.size()});
    return hash_mixed(hasher, std::span(rows.data(), out.size()), 0, out);
  }
  detail::with_numbers(keys.column(), [&]<class Index>(const Index* indices) {
    if constexpr (std::integral<Index>) {
      // The index of a null row may be anything.
      const auto last = static_cast<std::uint64_t>(values.size - 1);
      std::transform(indices + first, indices + first + out.size(), out.begin(),
                     [hashes = values.hashes, last](Index index) {
                       return hashes[std::min(kernels::Number::of(index).bits, last)];
                     });
    }
  });
}

}  // namespace

void Hasher::refuse_seed() {
  detail::fail(ErrorCode::incompatible,
               "these hashes were made with another seed than the sketch's");
}

void Hasher::hash_other_rows(const Keys& keys, std::size_t first,
                             std::span<std::uint64_t> out) const {
  const KeyColumn& column = keys.column();
  const kernels::HashKernels& kernels = backend_.select(kernels::hash_kernels);
  switch (column.layout) {
    using enum KeyColumn::Layout;
    case numbers:
      return hash_rows(keys, first, out);
    case fixed_width:
      return kernels.fixed_width(column.at<char>(first), column.stride, seed(), out);
    case string_views:
      if (column.validity == nullptr)
        return kernels.strings(column.at<std::string_view>(first), seed(), out);
      [[fallthrough]];
    case offsets:
    case strings:
    case c_strings:
    case sized_pointers:
    case arrow_views:
      return detail::with_texts(
          column, [&](auto text_of) { hash_strings(*this, keys, first, out, text_of); });
    case mixed:
      return hash_mixed(*this, keys, first, out);
    case dictionary:
      return hash_dictionary(*this, keys, first, out);
    case hashes_only:
      require_hashable(keys);
      std::memmove(out.data(), column.hashes + first, out.size_bytes());
      return;
  }
}

Keys Hasher::hash(const Keys& keys, std::span<Hash> hashes) const {
  detail::require_place_per_key("hashes", hashes.size(), keys.size());
  auto* const words = reinterpret_cast<std::uint64_t*>(hashes.data());
  for (std::size_t first = 0; first < keys.size(); first += kernels::max_chunk) {
    hash_rows(keys, first, {words + first, std::min(kernels::max_chunk, keys.size() - first)});
  }
  Keys hashed = keys;
  detail::KeysEditor::attach(hashed, words, seed());
  return hashed;
}

Keys Hasher::adopt(std::span<const Hash> hashes, KeyKinds kinds) const {
  if (!hashes.empty() && !kinds.any()) {
    detail::fail(ErrorCode::invalid_argument, "hashes need the kinds of key that they came from");
  }
  return Keys({.size = hashes.size(),
               .layout = KeyColumn::Layout::hashes_only,
               .kinds = kinds,
               .hashes = reinterpret_cast<const std::uint64_t*>(hashes.data()),
               .seed = seed()});
}

}  // namespace sketchline
