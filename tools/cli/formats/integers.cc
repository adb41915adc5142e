// Raw binary integers, in formats such as `u32be`. A record has one field.
#include <bit>
#include <cstring>

#include "failure.h"
#include "formats/format.h"

namespace sketchline::cli {
namespace {

template <class Unsigned>
Unsigned byte_swapped(Unsigned value) {
  if constexpr (sizeof value == 2) return __builtin_bswap16(value);
  if constexpr (sizeof value == 4) return __builtin_bswap32(value);
  if constexpr (sizeof value == 8) return __builtin_bswap64(value);
  return value;
}

template <class T, bool BigEndian>
void widen(std::string_view block, std::vector<std::uint64_t>& integers) {
  integers.resize(block.size() / sizeof(T));
  const char* next = block.data();
  for (std::uint64_t& integer : integers) {
    std::make_unsigned_t<T> bits = 0;
    std::memcpy(&bits, std::exchange(next, next + sizeof bits), sizeof bits);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): the sign is meant to spread.
    integer = static_cast<std::uint64_t>(static_cast<T>(BigEndian ? byte_swapped(bits) : bits));
  }
}

using Widen = void (*)(std::string_view, std::vector<std::uint64_t>&);

template <class Signed>
Widen widen_for(bool is_signed, bool big_endian) {
  using Unsigned = std::make_unsigned_t<Signed>;
  if (is_signed) return big_endian ? widen<Signed, true> : widen<Signed, false>;
  return big_endian ? widen<Unsigned, true> : widen<Unsigned, false>;
}

class Integers final : public Format {
 public:
  Integers(std::string_view name, const Feed& feed, const Reading& reading)
      : Format(reading),
        width_(std::stoul(std::string(name.substr(1))) / 8),
        is_signed_(name.starts_with('i')),
        needs_text_(reading.profile || reading.shows_keys || fields_.size() != 1 ||
                    reading.type == KeyType::text) {
    constexpr std::array by_width{widen_for<std::int8_t>, widen_for<std::int16_t>,
                                  widen_for<std::int32_t>, widen_for<std::int64_t>};
    widen_ = by_width[std::countr_zero(width_)](is_signed_, name.ends_with("be"));
    shape_ = name;
    if (reading.every_field()) fields_.push_back({.position = 1});
    for (const Field& field : fields_) {
      if (!field.is_whole() && field.position != 1)
        fail("{} holds integers, which have no field {}", feed.name(), field.label());
    }
  }

  std::size_t cut(std::string_view unfinished, std::string_view piece) override {
    return piece.size() - std::min((unfinished.size() + piece.size()) % width_, piece.size());
  }
  std::string_view unfinished_cause() const override {
    return "the last integer is cut short: the file is truncated, or has another --format";
  }
  std::uint64_t count_lines(std::string_view records) const override {
    return records.size() / width_;
  }
  bool has_number_keys() const override { return true; }

  void parse(std::string_view block, Rows& rows) const override {
    rows.lines = count_lines(block);
    widen_(block, rows.integers);
    rows.integers_are_signed = is_signed_;
    if (!needs_text_) return;
    for (const std::uint64_t integer : rows.integers) {
      rows.records.push_back(block.substr(rows.records.size() * width_, width_));
      const std::string_view text = is_signed_
                                        ? rows.write_number(static_cast<std::int64_t>(integer))
                                        : rows.write_number(integer);
      for (Column& column : rows.columns) column.push_back(text);
    }
    rows.integers.clear();
  }

 private:
  std::size_t width_;
  bool is_signed_;
  bool needs_text_;
  Widen widen_;
};

}  // namespace

std::unique_ptr<Format> make_integers(std::string_view name, Feed& feed, const Reading& reading) {
  return std::make_unique<Integers>(name, feed, reading);
}

}  // namespace sketchline::cli
