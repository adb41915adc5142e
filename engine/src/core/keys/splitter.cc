#include "sketchline/splitter.h"

#include "core/base/fail.h"

namespace sketchline {

void Splitter::split(std::string_view text, Dialect dialect) {
  detail::require_within("the size of a text", text.size(), 0, INT32_MAX);
  // Every byte may end a record. Pages that no result reaches are never touched.
  if (const std::size_t needed = 1 + text.size() + kernels::split_slack; needed > capacity_) {
    const std::size_t capacity = needed + needed / 4;
    // NOLINTNEXTLINE(modernize-avoid-c-arrays)
    ends_ = std::make_unique_for_overwrite<std::uint32_t[]>(2 * capacity);
    capacity_ = capacity;
    record_ends_ = ends_.get() + capacity;
  }
  ends_[0] = UINT32_MAX;  // One before the first byte.
  record_ends_[0] = 0;
  text_ = text.data();
  counts_ = backend_.select(kernels::text_kernels)
                .split(text, dialect, ends_.get() + 1, record_ends_ + 1);
}

std::size_t RecordCutter::cut(std::string_view piece) noexcept {
  if (dialect_.fields == Dialect::Fields::quoted && !piece.empty()) {
    if (state_.inside || piece.find('"') != std::string_view::npos)
      return backend_.select(kernels::text_kernels).skim(piece, dialect_, state_);
    state_.may_open = piece.back() == dialect_.delimiter || piece.back() == dialect_.terminator;
  }
  return piece.rfind(dialect_.terminator) + 1;
}

}  // namespace sketchline
