// Making, storing and freeing sketches.
#include <cstdio>
#include <memory>

#include "c_api/boundary.h"
#include "sketchline/detail/vector.h"

namespace sketchline::c_api {
namespace {

static_assert(static_cast<int>(ErrorCode::invalid_argument) == SKETCHLINE_INVALID_ARGUMENT &&
              static_cast<int>(ErrorCode::out_of_memory) == SKETCHLINE_OUT_OF_MEMORY &&
              static_cast<int>(ErrorCode::io) == SKETCHLINE_IO);

sketchline_status describe(sketchline_error* error, sketchline_status status, const char* message) {
  if (error == nullptr) return status;
  error->status = status;
  std::snprintf(error->message, sizeof error->message, "%s", message);
  return status;
}

/// Makes a handle, and has `fill(handle, options, runtime)` put a sketch in it.
template <class Handle, class Fill>
sketchline_status open(const sketchline_options* given, Handle** result, sketchline_error* error,
                       Fill fill) {
  return guarded(error, [&] {
    *required(result, "the place for the handle") = nullptr;
    const sketchline_options options = given != nullptr ? *given : sketchline_options{};
    CallerMemory memory(options.allocator);
    void* const place = detail::allocate_state(sizeof(sketchline_sketch), memory.get());
    std::unique_ptr<sketchline_sketch, void (*)(const sketchline_sketch*)> handle(
        new (place) sketchline_sketch{.memory = memory}, sketchline_free);
    fill(*handle, options,
         Runtime{handle->memory.get(),
                 options.backend != nullptr ? Backend(options.backend) : Backend()});
    handle->sketch = handle->owned ? &*handle->owned : &**handle->view;
    *result = handle.release();
  });
}

Arguments arguments_of(std::span<const sketchline_parameter> parameters) {
  Arguments arguments;
  for (const auto& [name, number, word] : parameters) {
    arguments[required(name, "a parameter's name")] =
        word != nullptr ? Value(std::string(word)) : Value(number);
  }
  return arguments;
}

std::span<const std::byte> bytes_of(const void* bytes, std::size_t size) {
  return array_of(static_cast<const std::byte*>(bytes), size, "the bytes");
}

}  // namespace

sketchline_status report_failure(sketchline_error* error) noexcept {
  try {
    throw;
  } catch (const Error& failure) {
    return describe(error, static_cast<sketchline_status>(failure.code()), failure.what());
  } catch (const std::bad_alloc&) {
    return describe(error, SKETCHLINE_OUT_OF_MEMORY, "there is no memory");
  } catch (const std::exception& failure) {
    return describe(error, SKETCHLINE_INTERNAL, failure.what());
  } catch (...) {
    return describe(error, SKETCHLINE_INTERNAL, "an unknown exception was thrown");
  }
}

void refuse_null(const char* name) { detail::fail(ErrorCode::invalid_argument, name, " is NULL"); }

// A function with C linkage is the same function in any namespace.
extern "C" {

const char* sketchline_version() { return version().data(); }

const char* sketchline_kind_name(size_t index) {
  return index < kinds().size() ? kinds()[index]->name.data() : nullptr;
}

sketchline_status sketchline_create(const char* kind, const sketchline_parameter* parameters,
                                    size_t parameter_count, const sketchline_options* options,
                                    sketchline_sketch** sketch, sketchline_error* error) {
  return open(
      options, sketch, error,
      [&](sketchline_sketch& handle, const sketchline_options& chosen, const Runtime& runtime) {
        handle.owned.emplace(required(kind, "the kind"),
                             arguments_of(array_of(parameters, parameter_count, "the parameters")),
                             chosen.seed, runtime);
      });
}

sketchline_status sketchline_from_bytes(const void* bytes, size_t size,
                                        const sketchline_options* options,
                                        sketchline_sketch** sketch, sketchline_error* error) {
  return open(options, sketch, error,
              [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
                handle.owned = AnySketch::from_bytes(bytes_of(bytes, size), runtime);
              });
}

sketchline_status sketchline_load(const char* path, const sketchline_options* options,
                                  sketchline_sketch** sketch, sketchline_error* error) {
  return open(options, sketch, error,
              [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
                handle.owned = AnySketch::load(required(path, "the path"), runtime);
              });
}

// Through its bytes, because a C++ copy would be in system memory.
sketchline_status sketchline_copy(const sketchline_sketch* source,
                                  const sketchline_options* options, sketchline_sketch** sketch,
                                  sketchline_error* error) {
  return open(options, sketch, error,
              [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
                handle.owned = AnySketch::from_bytes(readable(source)->to_bytes(), runtime);
              });
}

sketchline_status sketchline_view(const void* bytes, size_t size, const sketchline_options* options,
                                  const sketchline_sketch** sketch, sketchline_error* error) {
  return open(
      options, sketch, error,
      [&](sketchline_sketch& handle, const sketchline_options& chosen, const Runtime& runtime) {
        handle.view.emplace(bytes_of(bytes, size),
                            ViewOptions{chosen.skip_checksum == 0, runtime.backend});
      });
}

sketchline_status sketchline_map(const char* path, const sketchline_options* options,
                                 const sketchline_sketch** sketch, sketchline_error* error) {
  return open(
      options, sketch, error,
      [&](sketchline_sketch& handle, const sketchline_options& chosen, const Runtime& runtime) {
        handle.view = View<AnySketch>::map(required(path, "the path"),
                                           {chosen.skip_checksum == 0, runtime.backend});
      });
}

void sketchline_free(const sketchline_sketch* sketch) {
  if (sketch == nullptr) return;
  CallerMemory memory = sketch->memory;
  std::destroy_at(sketch);
  memory.get()->deallocate(const_cast<sketchline_sketch*>(sketch), sizeof *sketch, 64);
}

sketchline_status sketchline_to_bytes(const sketchline_sketch* sketch, void* bytes, size_t capacity,
                                      size_t* size, sketchline_error* error) {
  return guarded(error, [&] {
    *required(size, "the place for the size") =
        readable(sketch)->write({static_cast<std::byte*>(bytes), bytes != nullptr ? capacity : 0});
    if (bytes != nullptr && *size > capacity) {
      detail::fail(ErrorCode::invalid_argument, "the sketch needs ", *size, " bytes, but has ",
                   capacity);
    }
  });
}

sketchline_status sketchline_save(const sketchline_sketch* sketch, const char* path,
                                  sketchline_error* error) {
  return guarded(error, [&] { readable(sketch)->save(required(path, "the path")); });
}

sketchline_status sketchline_merge(sketchline_sketch* sketch, const sketchline_sketch* other,
                                   sketchline_error* error) {
  return guarded(error, [&] { writable(sketch).merge(readable(other)); });
}

sketchline_status sketchline_clear(sketchline_sketch* sketch, sketchline_error* error) {
  return guarded(error, [&] { writable(sketch)->clear(); });
}

}  // extern "C"
}  // namespace sketchline::c_api
