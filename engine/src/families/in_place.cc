#include "sketchline/in_place.h"

#include "core/base/fail.h"

namespace sketchline::detail {
namespace {

/// The header and the parameters of each of the three kinds fill one line.
constexpr std::size_t state_offset = 64;
constexpr std::size_t checksum_bytes = 8;

void require_room_for(std::size_t size, std::span<std::byte> bytes) {
  if (size > bytes.size())
    fail(ErrorCode::out_of_memory, "the sketch needs ", size, " bytes, but has ", bytes.size());
}

}  // namespace

StateSlot::StateSlot(std::span<std::byte> bytes) : bytes_(bytes) {
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % 8 != 0)
    fail(ErrorCode::invalid_argument, "the memory for a sketch must be aligned to 8 bytes");
}

std::size_t StateSlot::file_bytes(std::size_t state_bytes) noexcept {
  return state_offset + state_bytes + checksum_bytes;
}

void* StateSlot::do_allocate(std::size_t size, std::size_t /*alignment*/) {
  if (is_taken_) fail(ErrorCode::out_of_memory, "a sketch that is built in place cannot grow");
  require_room_for(file_bytes(size), bytes_);
  is_taken_ = true;
  return bytes_.data() + state_offset;
}

std::span<std::byte> StateSlot::seal(const Sketch& sketch) {
  const std::size_t size = sketch.write(bytes_);
  // The caller may have assigned another sketch to the one that was placed here.
  require_room_for(size, bytes_);
  return bytes_.first(size);
}

}  // namespace sketchline::detail
