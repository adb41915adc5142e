// From keys to the bytes that another system would hash.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "core/format/bytes.h"
#include "core/sketch/options.h"
#include "sketchline/keys.h"
#include "sketchline/value_type.h"

template <>
struct sketchline::detail::Choices<sketchline::ValueType> {
  static constexpr std::array<std::string_view, 10> names{"unstated", "boolean", "int16",   "int32",
                                                          "int64",    "float32", "float64", "bytes",
                                                          "utf16le",  "hash"};
  static constexpr auto named = value_type_named;
};

namespace sketchline::foreign {

using detail::require_valid;

inline constexpr std::string_view value_type_help =
    "how keys are hashed: int16, int32, int64, float32, float64, text, utf16le, boolean or hash";
template <class Options>
constexpr Parameter value_type_option =
    detail::option<&Options::value_type>("value_type", value_type_help);

struct ValueRules {
  std::string_view format;
  std::span<const ValueType> types;
  /// An integer that fits only the unsigned type keeps its bits.
  bool takes_unsigned = false;
  bool writes_integers_out = false;
  bool skips_empty = false;

  /// Returns `type`, or throws unless the format has it.
  ValueType checked(ValueType type, bool may_be_unstated = false) const;
  /// Why sketches of these two types cannot merge.
  Error mismatch(ValueType own, ValueType other) const;
};

/// Up to `kernels::max_chunk` keys. They are `words` of `width` bytes, or else `texts`.
struct Values {
  std::span<const std::uint64_t> words;
  std::size_t width;
  std::span<const std::string_view> texts;
  /// Each one's row of the batch is `first` plus its place in `rows`.
  std::size_t first;
  const std::uint16_t* rows;

  std::size_t size() const { return words.size() + texts.size(); }
};

/// Leaves out null keys, and throws at a chunk with one that cannot be converted.
void for_each_values(const Keys& keys, ValueType type, const ValueRules& rules,
                     const std::function<void(const Values&)>& use);

/// Room for any integer of 64 bits.
using Digits = std::array<char, 20>;

/// The same for one key, which it may borrow.
class OneValue {
 public:
  OneValue(const KeyRef& key, ValueType type, const ValueRules& rules);
  OneValue(const OneValue&) = delete;
  OneValue& operator=(const OneValue&) = delete;
  ~OneValue() = default;

  /// Empty if the system ignores this key.
  Values values() const {
    if (width_ != 0) return {{&word_, 1}, width_, {}, 0, nullptr};
    return {{}, 0, {&text_, is_skipped_ ? 0U : 1U}, 0, nullptr};
  }

 private:
  std::size_t width_;
  std::uint64_t word_ = 0;
  std::string_view text_;
  bool is_skipped_ = false;
  Digits digits_{};
  std::string storage_;
};

/// An import of an unstated type may hold either.
KeyKinds kinds_of(ValueType type);

}  // namespace sketchline::foreign
