// The form in which another system hashes its keys.
#pragma once

#include <cstdint>
#include <string_view>

namespace sketchline {

/// The numbers are stored in files.
enum class ValueType : std::uint8_t {
  unstated,
  boolean,  ///< The keys 0 and 1.
  int16,
  int32,
  int64,
  float32,
  float64,
  bytes,    ///< Any string as it is, so text in UTF-8.
  utf16le,  ///< Keys are given in UTF-8, and converted.
  hash,     ///< A 64-bit integer that is already the system's hash.
};

/// From its name above; `text` and `utf8` mean `bytes`. Throws if there is none.
ValueType value_type_named(std::string_view name);
std::string_view to_string(ValueType type) noexcept;
/// Whether its keys are numbers, and not text.
bool is_number(ValueType type) noexcept;

}  // namespace sketchline
