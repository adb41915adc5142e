// What lies behind a C handle, and the one place where exceptions turn into statuses.
#pragma once

#include <memory_resource>
#include <optional>

#include "core/base/fail.h"
#include "sketchline/arrow.h"
#include "sketchline/detail/core/base/vector.h"
#include "sketchline/registry.h"
#include "sketchline/sketchline_c.h"
#include "sketchline/view.h"

namespace sketchline::c_api {

class CallerMemory final : public std::pmr::memory_resource {
 public:
  explicit CallerMemory(sketchline_allocator allocator = {}) noexcept : allocator_(allocator) {}

  std::pmr::memory_resource* get() noexcept {
    return allocator_.allocate != nullptr ? this : system_memory();
  }

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    void* const data = allocator_.allocate(allocator_.context, size, alignment);
    if (data == nullptr) throw std::bad_alloc();
    return data;
  }
  void do_deallocate(void* data, std::size_t size, std::size_t alignment) override {
    // An arena frees nothing.
    if (allocator_.deallocate != nullptr)
      allocator_.deallocate(allocator_.context, data, size, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  sketchline_allocator allocator_;
};

/// Describes the exception that is being handled.
sketchline_status report_failure(sketchline_error* error) noexcept;

template <class Action>
[[gnu::always_inline]] inline sketchline_status guarded(sketchline_error* error,
                                                        Action action) noexcept {
  try {
    action();
    return SKETCHLINE_OK;
  } catch (...) {
    return report_failure(error);
  }
}

[[noreturn]] void refuse_null(const char* name);

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  return pointer;
}

/// An array may be null if it is empty.
template <class T>
std::span<T> array_of(T* data, std::size_t size, const char* name) {
  return {size != 0 ? required(data, name) : data, size};
}

}  // namespace sketchline::c_api

struct sketchline_sketch {  // NOLINT(readability-identifier-naming): C names it.
  /// One of the two below, or a group's sketch during a visit.
  const sketchline::AnySketch* sketch = nullptr;
  sketchline::c_api::CallerMemory memory{};
  std::optional<sketchline::AnySketch> owned = {};
  std::optional<sketchline::View<sketchline::AnySketch>> view = {};

  void own(sketchline::AnySketch made) { sketch = &owned.emplace(std::move(made)); }
  void show(sketchline::View<sketchline::AnySketch> made) {
    sketch = &*view.emplace(std::move(made));
  }
};

namespace sketchline::c_api {

inline const AnySketch& readable(const sketchline_sketch* handle) {
  return *required(handle, "the sketch")->sketch;
}

inline AnySketch& writable(sketchline_sketch* handle) {
  if (!required(handle, "the sketch")->owned)
    detail::fail(ErrorCode::unsupported, "a view cannot be changed; copy it");
  return *handle->owned;
}

inline sketchline_bounds bounds_of(const Bounds& bounds) {
  return {bounds.estimate, bounds.lower, bounds.upper, bounds.confidence};
}

template <class Handle>
void close(const Handle* handle) {
  if (handle == nullptr) return;
  CallerMemory memory = handle->memory;
  std::destroy_at(handle);
  memory.get()->deallocate(const_cast<Handle*>(handle), sizeof *handle, 64);
}

/// Makes a handle in the caller's memory, and has `fill(handle, options, runtime)` put a sketch in
/// it.
template <class Handle, class Fill>
sketchline_status open(const sketchline_options* given, Handle** result, sketchline_error* error,
                       Fill fill) {
  return guarded(error, [&] {
    using Made = std::remove_const_t<Handle>;
    *required(result, "the place for the handle") = nullptr;
    const sketchline_options options = given != nullptr ? *given : sketchline_options{};
    CallerMemory memory(options.allocator);
    std::unique_ptr<Made, void (*)(const Made*)> handle(
        new (detail::allocate_state(sizeof(Made), memory.get())) Made{.memory = memory},
        close<Made>);
    fill(*handle, options,
         Runtime{handle->memory.get(),
                 options.backend != nullptr ? Backend(options.backend) : Backend()});
    *result = handle.release();
  });
}

/// Through its bytes, because a C++ copy would be in system memory.
inline AnySketch copy_of(const Sketch& sketch, const Runtime& runtime) {
  return AnySketch::from_bytes(sketch.to_bytes(), runtime);
}

Arguments arguments_of(const sketchline_parameter* parameters, std::size_t count);

}  // namespace sketchline::c_api
