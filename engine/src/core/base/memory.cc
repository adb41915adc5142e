#include "sketchline/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "core/base/fail.h"
#include "sketchline/detail/core/base/buffer.h"
#include "sketchline/detail/core/base/vector.h"

namespace sketchline {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

class SystemMemory final : public std::pmr::memory_resource {
  static std::align_val_t alignment_for(std::size_t size, std::size_t alignment) {
    return std::align_val_t{size >= huge_page ? std::max(alignment, huge_page) : alignment};
  }

  void* do_allocate(std::size_t size, std::size_t alignment) override {
    return ::operator new(size, alignment_for(size, alignment));
  }
  void do_deallocate(void* data, std::size_t size, std::size_t alignment) override {
    ::operator delete(data, alignment_for(size, alignment));
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

// With small pages, each probe of a large table also misses the TLB. Refusal only costs speed.
void request_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page, huge_page, data, size) != nullptr) {
    madvise(data, size - size % huge_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

std::pmr::memory_resource* system_memory() noexcept {
  // Never destroyed, because a host's own static sketches may be freed after ours.
  alignas(SystemMemory) static std::array<std::byte, sizeof(SystemMemory)> storage;
  static auto* const memory = new (storage.data()) SystemMemory;
  return memory;
}

namespace detail {

void* allocate_state(std::size_t size, std::pmr::memory_resource* memory, std::size_t alignment) {
  if (memory == nullptr) fail(ErrorCode::invalid_argument, "the memory resource is null");
  if (size == 0) return nullptr;
  try {
    void* const data = memory->allocate(size, alignment);
    request_huge_pages(data, size);
    return data;
  } catch (const std::bad_alloc&) {
    fail(ErrorCode::out_of_memory, "cannot allocate ", size, " bytes for a sketch");
  }
}

Buffer::Buffer(std::size_t size, std::pmr::memory_resource* memory,
               std::span<const std::byte> contents)
    : data_(allocate_state(size, memory, cache_line)), size_(size), memory_(memory) {
  std::byte* const rest = std::copy(contents.begin(), contents.end(), data<std::byte>());
  std::fill_n(rest, size - contents.size(), std::byte{0});
}

Buffer::~Buffer() {
  if (data_ != nullptr && memory_ != nullptr) memory_->deallocate(data_, size_, cache_line);
}

void Buffer::zero() noexcept { std::fill_n(data<std::byte>(), size_, std::byte{0}); }

}  // namespace detail
}  // namespace sketchline
