#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "sketchline/detail/vector.h"
#include "sketchline/key.h"

namespace sketchline::detail {

/// A number, or the place of a string in a `KeyStore`.
struct StoredKey {
  /// Beyond the domains of numbers; the rest of `form` is then the string's length.
  static constexpr std::uint64_t text = 3;

  std::uint64_t bits;
  std::uint64_t form;

  static StoredKey of(kernels::Number number) {
    return {number.bits, static_cast<std::uint64_t>(number.domain)};
  }
  bool operator==(const StoredKey&) const = default;
  bool is_text() const { return form % 4 == text; }
  std::uint64_t length() const { return form / 4; }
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
    const StoredKey stored{bytes_.size(), key.text().size() * 4 + StoredKey::text};
    bytes_.insert(bytes_.end(), key.text().begin(), key.text().end());
    return stored;
  }

  /// Valid until the store changes.
  Key key(StoredKey stored) const noexcept {
    if (stored.is_text()) return std::string_view(bytes_.data() + stored.bits, stored.length());
    return Key(kernels::Number{stored.bits, static_cast<kernels::Number::Domain>(stored.form)});
  }

  bool holds(StoredKey stored, const KeyRef& key) const noexcept {
    if (key.is_number()) return stored == StoredKey::of(key.number());
    return stored.form == key.text().size() * 4 + StoredKey::text &&
           same_bytes(bytes_.data() + stored.bits, key.text().data(), key.text().size());
  }

  /// Frees all strings but those of `items`, whose member `key` it updates. They must be in the
  /// order in which they were kept.
  template <class Items>
  void compact(Items& items) noexcept {
    if (bytes_.empty()) return;
    std::size_t end = 0;
    for (auto& item : items) {
      if (!item.key.is_text()) continue;
      std::char_traits<char>::move(bytes_.data() + end, bytes_.data() + item.key.bits,
                                   item.key.length());
      item.key.bits = end;
      end += item.key.length();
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
