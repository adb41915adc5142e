// Keys inside a sketch's state.
#pragma once

#include "core/format/bytes.h"
#include "sketchline/detail/core/keys/key_store.h"

namespace sketchline::detail {

/// A file has a word for the tag: a number's domain, or 3 plus four times the length of text.
inline void put_key(ByteWriter& out, const KeyRef& key) {
  const KeyTag tag = KeyTag::of(key);
  out.put(tag.value + 3 * tag.text_size());
  if (key.is_number()) return out.put(key.number().bits);
  out.put_bytes(std::as_bytes(std::span(key.text())));
}

inline std::size_t stored_size(const KeyRef& key) { return 8 + KeyTag::of(key).payload_size(); }

/// Whether this is the one form that its value has as a key.
inline bool is_canonical(kernels::Number number) {
  return Key::of(Key(number).value()).number() == number;
}

/// A string borrows the reader's bytes.
inline Key get_key(ByteReader& in) {
  const auto word = in.get<std::uint64_t>();
  const KeyTag tag{word % 4 == KeyTag::first_text ? KeyTag::first_text + word / 4 : word % 4};
  const Key key = tag.key(chars_of(in.get_bytes(tag.payload_size())).data());
  require_sound(tag.is_text() || (word == tag.value && is_canonical(key.number())),
                "a key is impossible");
  return key;
}

}  // namespace sketchline::detail
