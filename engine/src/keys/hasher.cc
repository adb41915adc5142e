// Turns each layout of keys into a call of one of the three hash kernels.
#include "sketchline/hasher.h"

#include <algorithm>
#include <cstring>

#include "core/fail.h"
#include "keys/chunks.h"
#include "keys/rows.h"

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
  hasher.backend()->hash.strings(views.data(), hasher.seed(), out);
}

}  // namespace

void Hasher::refuse_seed() {
  detail::fail(ErrorCode::incompatible,
               "these hashes were made with another seed than the sketch's");
}

void Hasher::hash_other_rows(const Keys& keys, std::size_t first,
                             std::span<std::uint64_t> out) const {
  const KeyColumn& column = keys.column();
  const kernels::HashKernels& kernels = backend_->hash;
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
      for (std::size_t i = 0; i < out.size(); ++i) {
        out[i] = keys.is_null(first + i) ? 0 : hash(*column.at<Key>(first + i)).bits;
      }
      return;
    case dictionary: {
      detail::Scratch<Key> rows;
      detail::read_keys(keys, first, {rows.data(), out.size()});
      return hash_rows(std::span(rows.data(), out.size()), 0, out);
    }
    case hashes_only:
      require_hashable(keys);
      std::memmove(out.data(), column.hashes + first, out.size_bytes());
      return;
  }
}

Keys Hasher::hash(const Keys& keys, std::span<Hash> hashes) const {
  detail::require_one_per_key("hashes", hashes.size(), keys.size());
  auto* const words = reinterpret_cast<std::uint64_t*>(hashes.data());
  for (std::size_t first = 0; first < keys.size(); first += kernels::max_chunk) {
    hash_rows(keys, first, {words + first, std::min(kernels::max_chunk, keys.size() - first)});
  }
  KeyColumn column = keys.column();
  column.hashes = words;
  column.seed = seed();
  return Keys(column);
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
