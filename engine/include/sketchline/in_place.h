// Building a sketch inside memory that the caller owns, such as a page or a mapped file.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <span>

#include "sketchline/bloom_filter.h"
#include "sketchline/count_min.h"
#include "sketchline/hyper_log_log.h"

namespace sketchline {

namespace detail {

/// Gives out, once, the part of the caller's bytes where a file has its state.
class StateSlot final : public std::pmr::memory_resource {
 public:
  explicit StateSlot(std::span<std::byte> bytes);

  static std::size_t file_bytes(std::size_t state_bytes) noexcept;
  std::span<std::byte> seal(const Sketch& sketch);

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override;
  void do_deallocate(void* /*data*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::span<std::byte> bytes_;
  bool is_taken_ = false;
};

}  // namespace detail

/// A `BloomFilter`, `CountMin` or `HyperLogLog` whose state lies in the caller's bytes. It
/// allocates nothing, so a call that would need more memory throws `ErrorCode::out_of_memory`: give
/// a Count-Min `.wide` if a count may pass 2^32 - 1, and no `.top`. A HyperLogLog is always dense.
template <class Concrete>
class InPlace {
 public:
  using Options = typename Concrete::Options;

  static std::size_t bytes_needed(const Options& options) {
    return detail::StateSlot::file_bytes(Concrete::bytes_for(options));
  }

  /// `bytes` must outlive this, and be aligned to 8; 64 is faster. `options.memory` is not used.
  InPlace(const Options& options, std::span<std::byte> bytes)
      : slot_(bytes), sketch_(placed(options)) {}
  InPlace(const InPlace&) = delete;
  InPlace& operator=(const InPlace&) = delete;
  ~InPlace() = default;

  Concrete& operator*() noexcept { return sketch_; }
  Concrete* operator->() noexcept { return &sketch_; }

  /// Turns the start of the bytes into the sketch's file, which a `View` can open, and returns
  /// that part. Afterwards this may only be destroyed.
  std::span<std::byte> seal() && { return slot_.seal(sketch_); }

 private:
  Options placed(Options options) {
    options.memory = &slot_;
    if constexpr (requires { options.dense; }) options.dense = true;
    return options;
  }

  detail::StateSlot slot_;
  Concrete sketch_;
};

}  // namespace sketchline
