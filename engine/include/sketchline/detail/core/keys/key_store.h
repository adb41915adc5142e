#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "sketchline/detail/core/base/vector.h"
#include "sketchline/kernels/memory.h"
#include "sketchline/key.h"

namespace sketchline::detail {

/// All of a key but its bytes: for a number its domain, and for text 3 plus its length. Wherever
/// keys are kept, each is a tag and a payload.
struct KeyTag {
  static constexpr std::uint64_t first_text = 3;

  std::uint64_t value;

  static KeyTag of(kernels::Number number) { return {static_cast<std::uint64_t>(number.domain)}; }
  static KeyTag of(const KeyRef& key) {
    return key.is_number() ? of(key.number()) : KeyTag{first_text + key.text().size()};
  }
  bool operator==(const KeyTag&) const = default;
  bool is_text() const { return value >= first_text; }
  std::size_t text_size() const { return is_text() ? value - first_text : 0; }
  std::size_t payload_size() const { return is_text() ? text_size() : 8; }

  Key number(std::uint64_t bits) const {
    return Key(kernels::Number{bits, static_cast<kernels::Number::Domain>(value)});
  }
  /// Text borrows the payload.
  Key key(const char* payload) const {
    return is_text() ? Key(std::string_view(payload, text_size()))
                     : number(kernels::load<std::uint64_t>(payload, 0));
  }
};

/// A number, or the place of a string in a `KeyStore`.
struct StoredKey {
  std::uint64_t bits;
  KeyTag tag;

  static StoredKey of(kernels::Number number) { return {number.bits, KeyTag::of(number)}; }
  bool operator==(const StoredKey&) const = default;
};

/// Most keys are short, and a call to `memcmp` would cost more than the comparison.
[[gnu::always_inline]] inline bool same_bytes(const char* a, const char* b,
                                              std::size_t size) noexcept {
  const auto differ = [&](auto word, std::size_t at) {
    auto other = word;
    std::memcpy(&word, a + at, sizeof word);
    std::memcpy(&other, b + at, sizeof word);
    return word ^ other;
  };
  constexpr std::uint64_t wide = 0;
  constexpr std::uint32_t narrow = 0;
  if (size > 32) return std::memcmp(a, b, size) == 0;
  if (size >= 8) {
    // Four words cover any of these lengths, with no branch to mispredict.
    const std::size_t last = size - 8;
    return (differ(wide, 0) | differ(wide, std::min<std::size_t>(8, last)) |
            differ(wide, std::min<std::size_t>(16, last)) | differ(wide, last)) == 0;
  }
  if (size >= 4) return (differ(narrow, 0) | differ(narrow, size - 4)) == 0;
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
}

/// The bytes of the keys that a sketch keeps, back to back.
class KeyStore {
 public:
  explicit KeyStore(std::pmr::memory_resource* memory) : bytes_(memory) {}

  StoredKey keep(const KeyRef& key) {
    if (key.is_number()) return StoredKey::of(key.number());
    const StoredKey stored{bytes_.size(), KeyTag::of(key)};
    bytes_.insert(bytes_.end(), key.text().begin(), key.text().end());
    return stored;
  }

  /// Valid until the store changes.
  Key key(StoredKey stored) const noexcept {
    return stored.tag.is_text() ? stored.tag.key(bytes_.data() + stored.bits)
                                : stored.tag.number(stored.bits);
  }

  bool holds(StoredKey stored, const KeyRef& key) const noexcept {
    if (key.is_number()) return stored == StoredKey::of(key.number());
    return stored.tag == KeyTag::of(key) &&
           same_bytes(bytes_.data() + stored.bits, key.text().data(), key.text().size());
  }

  /// Frees all strings but those of `items`, whose member `key` it updates. They must be in the
  /// order in which they were kept.
  template <class Items>
  void compact(Items& items) noexcept {
    if (bytes_.empty()) return;
    std::size_t end = 0;
    for (auto& item : items) {
      if (!item.key.tag.is_text()) continue;
      std::char_traits<char>::move(bytes_.data() + end, bytes_.data() + item.key.bits,
                                   item.key.tag.text_size());
      item.key.bits = end;
      end += item.key.tag.text_size();
    }
    bytes_.resize(end);
  }

  /// Makes room to keep `more` bytes.
  void reserve(std::size_t more) {
    if (more > bytes_.capacity() - bytes_.size())
      bytes_.reserve(bytes_.size() + std::max(more, bytes_.size()));
  }

  void clear() noexcept { bytes_.clear(); }
  std::size_t used_bytes() const noexcept { return bytes_.size(); }
  std::size_t size_bytes() const noexcept { return bytes_.capacity(); }
  std::pmr::memory_resource* memory() const noexcept { return bytes_.get_allocator().memory; }

 private:
  Vector<char> bytes_;
};

}  // namespace sketchline::detail
