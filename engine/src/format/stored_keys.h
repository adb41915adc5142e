// Keys inside a sketch's state.
#pragma once

#include "format/codec.h"
#include "sketchline/detail/key_store.h"

namespace sketchline::detail {

inline void put_key(Writer& out, const KeyRef& key) {
  if (key.is_number()) {
    out.put(StoredKey::of(key.number()).form);
    return out.put(key.number().bits);
  }
  out.put(std::uint64_t{key.text().size() * 4 + StoredKey::text});
  out.put_bytes(std::as_bytes(std::span(key.text())));
}

inline std::size_t stored_size(const KeyRef& key) {
  return 8 + (key.is_number() ? 8 : key.text().size());
}

/// Whether this is the one form that its value has as a key.
inline bool is_canonical(kernels::Number number) {
  return Key::of(Key(number).value()).number() == number;
}

/// A string borrows the reader's bytes.
inline Key get_key(Reader& in) {
  const StoredKey stored{.bits = 0, .form = in.get<std::uint64_t>()};
  if (stored.is_text()) return Key::bytes(in.get_bytes(stored.length()));
  const kernels::Number number{in.get<std::uint64_t>(),
                               static_cast<kernels::Number::Domain>(stored.form % 4)};
  require_sound(stored.length() == 0 && is_canonical(number), "a key is impossible");
  return Key(number);
}

}  // namespace sketchline::detail
