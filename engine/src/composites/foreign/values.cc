#include "composites/foreign/values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <numeric>
#include <string>

#include "core/keys/chunks.h"
#include "core/keys/rows.h"

namespace sketchline {
namespace {

using detail::fail;
using kernels::Number;
using enum ValueType;

constexpr auto& type_names = detail::Choices<ValueType>::names;
constexpr std::array<std::uint8_t, type_names.size()> type_widths{0, 1, 2, 4, 8, 4, 8, 0, 0, 8};

constexpr std::size_t chunk_size = detail::chunk_size_for(0);

constexpr auto every_row = [] {
  std::array<std::uint16_t, chunk_size> rows{};
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}();

std::size_t width_of(ValueType type) { return type_widths[static_cast<std::size_t>(type)]; }

[[noreturn]] void refuse(const KeyRef& key, ValueType type) {
  const auto text = [](const auto& held) { return detail::join(held); };
  fail(ErrorCode::invalid_argument,
       key.is_number() ? "the number " + std::visit(text, key.value()) : "text",
       " cannot be a key of a sketch whose value type is ", to_string(type));
}

/// The sign of a zero and the bits of a NaN are kept where the caller's array has them.
template <ValueType Type, class T>
[[gnu::always_inline]] inline std::uint64_t word_of(T value, bool takes_unsigned) {
  if constexpr (Type == float64) {
    return std::bit_cast<std::uint64_t>(static_cast<double>(value));
  } else if constexpr (Type == float32) {
    const auto real = static_cast<double>(value);
    if (std::abs(real) > FLT_MAX && std::isfinite(real)) refuse(value, Type);
    return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  } else {
    constexpr std::uint64_t mask =
        ~std::uint64_t{0} >> (64 - 8 * type_widths[static_cast<std::size_t>(Type)]);
    const Number number = Number::of(value);
    const std::uint64_t most = Type == boolean ? 1 : takes_unsigned ? mask : mask / 2;
    const bool fits = number.domain == Number::Domain::natural
                          ? number.bits <= most
                          : number.domain == Number::Domain::negative && Type != boolean &&
                                ~number.bits <= mask / 2;
    if (!fits) refuse(value, Type);
    return number.bits & mask;
  }
}

template <ValueType Type>
std::uint64_t word_of_key(const KeyRef& key, bool takes_unsigned) {
  if (!key.is_number()) refuse(key, Type);
  const Number number = key.number();
  if (number.domain == Number::Domain::real)
    return word_of<Type>(number.as_double(), takes_unsigned);
  return number.domain == Number::Domain::natural
             ? word_of<Type>(number.bits, takes_unsigned)
             : word_of<Type>(static_cast<std::int64_t>(number.bits), takes_unsigned);
}

template <ValueType Type>
[[gnu::noinline]] void convert_numbers(const Keys& keys, std::size_t first,
                                       std::span<const std::uint16_t> rows, bool takes_unsigned,
                                       std::uint64_t* out) {
  if (keys.column().layout == detail::KeyColumn::Layout::numbers) {
    return detail::with_numbers(keys.column(), [&](const auto* values) {
      if (rows.data() != every_row.data()) {
        for (const std::uint16_t row : rows)
          *out++ = word_of<Type>(values[first + row], takes_unsigned);
      } else if (takes_unsigned) {  // As a constant, it leaves most conversions nothing to check.
        for (std::size_t i = 0; i < rows.size(); ++i)
          out[i] = word_of<Type>(values[first + i], true);
      } else {
        for (std::size_t i = 0; i < rows.size(); ++i)
          out[i] = word_of<Type>(values[first + i], false);
      }
    });
  }
  detail::Scratch<Key> all;
  detail::read_keys(keys, first, {all.data(), rows.back() + std::size_t{1}});
  for (const std::uint16_t row : rows) *out++ = word_of_key<Type>(all[row], takes_unsigned);
}

/// Calls `use(type)` with a numeric type as a constant.
template <class Use>
auto with_type_of_words(ValueType type, Use use) {
  switch (type) {
    case boolean:
      return use(std::integral_constant<ValueType, boolean>());
    case int16:
      return use(std::integral_constant<ValueType, int16>());
    case int32:
      return use(std::integral_constant<ValueType, int32>());
    case float32:
      return use(std::integral_constant<ValueType, float32>());
    case float64:
      return use(std::integral_constant<ValueType, float64>());
    default:
      return use(std::integral_constant<ValueType, int64>());
  }
}

void append_utf16(std::string_view text, std::string& out) {
  const auto put = [&out](std::uint32_t unit) {
    out += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
  };
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const int ones = std::countl_one(lead);
    bool sound = ones != 1 && ones <= 4;
    std::uint32_t point = lead & 0x7FU >> ones;
    for (int more = 1; sound && more < ones; ++more, ++at) {
      sound = at < text.size() && (text[at] & 0xC0) == 0x80;
      if (sound) point = point << 6 | (text[at] & 0x3F);
    }
    constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    if (!sound || point < least[ones] || point > 0x10FFFF || point >> 11 == 0x1B)
      fail(ErrorCode::invalid_argument, "a key is not UTF-8, so it has no form in UTF-16");
    if (point >= 0x10000) put(0xD800 + ((point - 0x10000) >> 10));
    put(point >= 0x10000 ? 0xDC00 + (point & 0x3FF) : point);
  }
}

/// A number's text is written to `digits`.
std::string_view text_of_key(const KeyRef& key, ValueType type, const foreign::ValueRules& rules,
                             foreign::Digits& digits) {
  if (!key.is_number()) return key.text();
  const Number number = key.number();
  if (!rules.writes_integers_out || number.domain == Number::Domain::real) refuse(key, type);
  const auto write = [&](auto whole) {
    return std::to_chars(digits.begin(), digits.end(), whole).ptr;
  };
  return {digits.data(), number.domain == Number::Domain::natural
                             ? write(number.bits)
                             : write(static_cast<std::int64_t>(number.bits))};
}

void require_stated(ValueType type, std::string_view format) {
  if (type != unstated) return;
  fail(
      ErrorCode::unsupported,
      "this sketch was imported without a value type, so keys cannot be hashed for it; import the ",
      format, " again with one");
}

/// Returns how many texts it wrote. Those that had to be rewritten are in `digits` or `storage`.
std::size_t convert_texts(const Keys& keys, std::size_t first, std::span<const std::uint16_t> rows,
                          ValueType type, const foreign::ValueRules& rules, foreign::Digits* digits,
                          std::string& storage, std::string_view* out) {
  using enum detail::KeyColumn::Layout;
  const detail::KeyColumn& column = keys.column();
  std::size_t count = 0;
  if (type == bytes && column.layout != numbers && column.layout != mixed &&
      column.layout != dictionary) {
    detail::with_texts(column, [&](auto text_of) {
      for (const std::uint16_t row : rows) {
        out[count] = text_of(first + row);
        count += rules.skips_empty && out[count].empty() ? 0 : 1;
      }
    });
    return count;
  }

  detail::Scratch<Key> all;
  detail::read_keys(keys, first, {all.data(), rows.back() + std::size_t{1}});
  for (const std::uint16_t row : rows) {
    out[count] = text_of_key(all[row], type, rules, digits[count]);
    count += rules.skips_empty && out[count].empty() ? 0 : 1;
  }
  if (type != utf16le) return count;

  std::array<std::size_t, chunk_size> ends;
  storage.clear();
  for (std::size_t i = 0; i < count; ++i) {
    append_utf16(out[i], storage);
    ends[i] = storage.size();
  }
  for (std::size_t i = 0, start = 0; i < count; start = ends[i++])
    out[i] = std::string_view(storage).substr(start, ends[i] - start);
  return count;
}

}  // namespace

ValueType value_type_named(std::string_view name) {
  if (name == "text" || name == "utf8") return bytes;
  const auto* const found = std::ranges::find(type_names, name);
  if (found != type_names.end()) return static_cast<ValueType>(found - type_names.begin());
  fail(ErrorCode::invalid_argument, "there is no value type '", name, "'; it says ",
       foreign::value_type_help);
}

std::string_view to_string(ValueType type) noexcept {
  return type_names[static_cast<std::size_t>(type)];
}

bool is_number(ValueType type) noexcept { return width_of(type) != 0; }

namespace foreign {

ValueType ValueRules::checked(ValueType type, bool may_be_unstated) const {
  if (type == unstated && types.size() == 1) return types[0];
  if ((type == unstated && may_be_unstated) || std::ranges::find(types, type) != types.end())
    return type;
  std::string names;
  for (const ValueType known : types)
    names.append(names.empty() ? "" : ", ").append(known == bytes ? "text" : to_string(known));
  fail(ErrorCode::invalid_argument, format,
       " needs the value type that the other system hashes, which is one of: ", names);
}

Error ValueRules::mismatch(ValueType own, ValueType other) const {
  return {
      ErrorCode::incompatible,
      detail::join("cannot combine sketches of the value types ", to_string(own), " and ",
                   to_string(other), ", which hash one key differently; import and build both as ",
                   format, " with the same value type")};
}

void for_each_values(const Keys& keys, ValueType type, const ValueRules& rules,
                     const std::function<void(const Values&)>& use) {
  require_stated(type, rules.format);
  detail::require_originals(keys);
  if (keys.column().kinds.hashes)
    fail(ErrorCode::unsupported, rules.format, " needs the keys themselves, not their hashes");
  detail::RowList list;
  detail::Scratch<std::uint64_t> words;
  detail::Scratch<std::string_view> texts;
  std::string storage;
  std::array<Digits, chunk_size> digits;
  for (std::size_t first = 0; first < keys.size(); first += chunk_size) {
    std::span<const std::uint16_t> rows =
        std::span(every_row).first(std::min(chunk_size, keys.size() - first));
    if (keys.column().validity != nullptr) {
      rows = list.present(keys, first, rows.size());
      if (rows.empty()) continue;
    }
    if (width_of(type) != 0) {
      with_type_of_words(type, [&](auto fixed) {
        convert_numbers<fixed>(keys, first, rows, rules.takes_unsigned || type == hash,
                               words.data());
      });
      use({{words.data(), rows.size()}, width_of(type), {}, first, rows.data()});
    } else {
      const std::size_t count =
          convert_texts(keys, first, rows, type, rules, digits.data(), storage, texts.data());
      use({{}, 0, {texts.data(), count}, first, rows.data()});
    }
  }
}

OneValue::OneValue(const KeyRef& key, ValueType type, const ValueRules& rules)
    : width_(width_of(type)) {
  require_stated(type, rules.format);
  if (width_ != 0) {
    word_ = with_type_of_words(type, [&](auto fixed) {
      return word_of_key<fixed>(key, rules.takes_unsigned || type == hash);
    });
    return;
  }
  text_ = text_of_key(key, type, rules, digits_);
  is_skipped_ = rules.skips_empty && text_.empty();
  if (type != utf16le) return;
  append_utf16(text_, storage_);
  text_ = storage_;
}

KeyKinds kinds_of(ValueType type) {
  return {.numbers = type == unstated || width_of(type) != 0, .strings = width_of(type) == 0};
}

}  // namespace foreign
}  // namespace sketchline
