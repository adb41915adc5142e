// Memory that shows what the library does with it.
#pragma once

#include <sketchline/memory.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <new>
#include <span>

namespace sketchline::test {

/// Counts what is allocated, and refuses on request.
class WatchedMemory final : public std::pmr::memory_resource {
 public:
  std::size_t allocations = 0;
  std::size_t in_use = 0;
  std::size_t peak = 0;
  bool refuse = false;

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    const std::scoped_lock lock(counting_);
    if (refuse) throw std::bad_alloc();
    ++allocations;
    peak = std::max(peak, in_use += size);
    return system_memory()->allocate(size, alignment);
  }
  void do_deallocate(void* data, std::size_t size, std::size_t alignment) override {
    const std::scoped_lock lock(counting_);
    in_use -= size;
    system_memory()->deallocate(data, size, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::mutex counting_;
};

/// A page that is followed by one that cannot be touched.
class GuardedPage {
 public:
  GuardedPage()
      : size_(static_cast<std::size_t>(sysconf(_SC_PAGESIZE)) * 8),
        bytes_(static_cast<char*>(
            mmap(nullptr, 2 * size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(bytes_ + size_, size_, PROT_NONE);
  }
  GuardedPage(const GuardedPage&) = delete;
  GuardedPage& operator=(const GuardedPage&) = delete;
  ~GuardedPage() { munmap(bytes_, 2 * size_); }

  /// A copy of `values` whose last byte is the last that can be touched.
  template <class T>
  std::span<T> place(std::span<const T> values) {
    T* const first = reinterpret_cast<T*>(bytes_ + size_) - values.size();
    std::copy(values.begin(), values.end(), first);
    return {first, values.size()};
  }

 private:
  std::size_t size_;
  char* bytes_;
};

}  // namespace sketchline::test
