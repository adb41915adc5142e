// The views of a batch that must be checked first: fixed widths, offsets and nulls.
#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/fail.h"
#include "sketchline/keys.h"

namespace sketchline {
namespace {

using detail::fail;

template <class Offset>
void require_ordered(std::span<const Offset> offsets, std::size_t bytes) {
  // No early exit, so that the compiler vectorises the scan.
  unsigned faults = std::cmp_less(offsets.front(), 0) || std::cmp_greater(offsets.back(), bytes);
  for (std::size_t i = 1; i < offsets.size(); ++i) faults |= offsets[i] < offsets[i - 1];
  if (faults != 0) {
    fail(ErrorCode::invalid_argument, "offsets must not decrease, and must lie from 0 to ", bytes);
  }
}

}  // namespace

void Keys::divide(std::string_view bytes, std::size_t width) {
  if (width == 0 || bytes.size() % width != 0) {
    fail(ErrorCode::invalid_argument, bytes.size(), " bytes do not divide into keys of width ",
         width);
  }
  column_.rows = bytes.data();
  column_.size = bytes.size() / width;
  column_.stride = width;
  column_.layout = Layout::fixed_width;
  column_.kinds.strings = true;
}

detail::KeyColumn Keys::of_offsets(detail::KeyColumn offsets, std::string_view bytes) {
  if (offsets.size == 0) return {};
  const auto check = [&]<class Offset>(Offset /*type*/) {
    require_ordered(std::span(offsets.at<Offset>(0), offsets.size), bytes.size());
  };
  if (offsets.number_type == kernels::NumberType::i32) {
    check(std::int32_t{});
  } else if (offsets.number_type == kernels::NumberType::u32) {
    check(std::uint32_t{});
  } else {
    check(std::int64_t{});
  }
  offsets.size -= 1;
  offsets.layout = Layout::offsets;
  offsets.kinds = {.strings = true};
  offsets.pool = bytes.data();
  return offsets;
}

Keys Keys::caller_hashes(std::span<const std::uint64_t> hashes) noexcept {
  Keys keys(of(hashes));
  keys.column_.kinds = {.hashes = true};
  return keys;
}

Keys Keys::with_validity(std::span<const std::uint8_t> bitmap, std::size_t bit_offset) const {
  const std::size_t bits = 8 * bitmap.size();
  if (bit_offset > bits || size() > bits - bit_offset) {
    fail(ErrorCode::invalid_argument, "a validity bitmap of ", bitmap.size(),
         " bytes is too short for ", size(), " keys from bit ", bit_offset);
  }
  if (column_.validity != nullptr && column_.layout != Layout::c_strings) {
    fail(ErrorCode::invalid_argument, "these keys already have a validity bitmap");
  }
  Keys keys = *this;
  keys.column_.validity = bitmap.data();
  keys.column_.validity_offset = bit_offset;
  if (column_.validity != nullptr)
    keys.keep_rows([&](std::size_t row) { return !is_null(row) && !keys.is_null(row); });
  return keys;
}

template <class IsKept>
void Keys::keep_rows(IsKept is_kept) {
  std::vector<std::uint8_t> bitmap((size() + 7) / 8);
  for (std::size_t row = 0; row < size(); ++row) {
    if (is_kept(row)) bitmap[row / 8] |= static_cast<std::uint8_t>(1U << (row % 8));
  }
  column_.validity = own(std::move(bitmap)).data();
  column_.validity_offset = 0;
}

void Keys::mark_null_pointers() {
  const std::span rows(column_.at<const char*>(0), size());
  if (std::ranges::find(rows, nullptr) != rows.end())
    keep_rows([rows](std::size_t row) { return rows[row] != nullptr; });
}

}  // namespace sketchline
