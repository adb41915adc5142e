#include "core/keys/nulls.h"

#include "core/base/set_bits.h"

namespace sketchline::detail {

std::span<const std::uint16_t> RowList::list(const Keys& keys, std::size_t first, std::size_t count,
                                             unsigned flip) noexcept {
  const std::size_t first_bit = keys.column().validity_offset + first;
  const std::uint8_t* const bytes = keys.column().validity + first_bit / 8;
  const std::size_t skipped = first_bit % 8;
  const std::size_t end_bit = skipped + count;
  std::uint16_t* end = rows_.data();
  unsigned wanted = 0xFFU << skipped & 0xFF;
  for (std::size_t bit = 0; bit < end_bit; bit += 8, wanted = 0xFF) {
    if (end_bit - bit < 8) wanted &= (1U << (end_bit - bit)) - 1;
    // The first place may wrap around below 0, but no wanted bit does.
    end = append_set_bits((bytes[bit / 8] ^ flip) & wanted,
                          static_cast<std::uint16_t>(bit - skipped), end);
  }
  return {rows_.data(), end};
}

}  // namespace sketchline::detail
