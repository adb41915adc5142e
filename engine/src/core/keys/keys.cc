#include "sketchline/keys.h"

#include <algorithm>

#include "core/base/fail.h"

namespace sketchline {

using detail::fail;

std::string to_string(KeyKinds kinds) {
  std::string text;
  const auto mention = [&](bool held, const char* name) {
    if (held) text.append(text.empty() ? "" : " and ").append(name);
  };
  mention(kinds.numbers, "numbers");
  mention(kinds.strings, "strings");
  mention(kinds.hashes, "hashes");
  return text.empty() ? "nothing" : text;
}

void require_held(KeyKinds held, KeyKinds asked) {
  KeyKinds either = held;
  either |= asked;
  if (!held.any() || either == held) return;
  fail(ErrorCode::incompatible, "the sketch holds only ", to_string(held), ", but was asked about ",
       to_string(asked));
}

void detail::refuse_null_string() {
  fail(ErrorCode::invalid_argument, "a null pointer is not a key");
}

void detail::refuse_inner_nul() {
  fail(ErrorCode::invalid_argument,
       "this array of char has more bytes after a NUL; pass std::string_view(array, size) for all "
       "of them, or std::string_view(array) for those before it");
}

KeyValue KeyRef::value() const {
  using enum kernels::Number::Domain;
  if (!is_number_) return std::string(text_);
  if (number_.domain == natural) return number_.bits;
  if (number_.domain == negative) return static_cast<std::int64_t>(number_.bits);
  return std::bit_cast<double>(number_.bits);
}

Keys Keys::slice(std::size_t first, std::size_t count) const noexcept {
  first = std::min(first, size());
  Keys part = *this;
  detail::KeyColumn& column = part.column_;
  column.rows = column_.at<char>(first);
  column.size = std::min(count, size() - first);
  column.validity_offset += first;
  if (column.hashes != nullptr) column.hashes += first;
  return part;
}

KeyKinds Keys::scan_kinds() const noexcept {
  KeyKinds kinds;
  for (std::size_t row = 0; row < size(); ++row) {
    if (is_null(row)) continue;
    if (column_.layout != Layout::mixed) return column_.kinds;
    kinds |= column_.at<KeyRef>(row)->kind();
  }
  return kinds;
}

}  // namespace sketchline
