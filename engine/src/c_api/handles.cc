// Making, storing and freeing sketches.
#include <cstdio>

#include "c_api/boundary.h"
#include "sketchline/version.h"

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

std::span<const std::byte> bytes_of(const void* bytes, std::size_t size) {
  return array_of(static_cast<const std::byte*>(bytes), size, "the bytes");
}

/// After `size` was set for a caller's buffer.
void require_fit(const void* bytes, std::size_t capacity, std::size_t size) {
  if (bytes != nullptr && size > capacity) {
    detail::fail(ErrorCode::invalid_argument, "the sketch needs ", size,
                 " bytes, but the buffer has ", capacity);
  }
}

}  // namespace

Arguments arguments_of(const sketchline_parameter* parameters, std::size_t count) {
  Arguments arguments;
  for (const auto& [name, number, word] : array_of(parameters, count, "the parameters")) {
    arguments[required(name, "a parameter's name")] =
        word != nullptr ? Value(std::string(word)) : Value(number);
  }
  return arguments;
}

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

void refuse_null(const char* name) {
  detail::fail(ErrorCode::invalid_argument, name,
               std::string_view(name).ends_with('s') ? " are NULL" : " is NULL");
}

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
        handle.own({required(kind, "the kind"), arguments_of(parameters, parameter_count),
                    chosen.seed, runtime});
      });
}

sketchline_status sketchline_from_bytes(const void* bytes, size_t size,
                                        const sketchline_options* options,
                                        sketchline_sketch** sketch, sketchline_error* error) {
  return open(options, sketch, error,
              [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
                handle.own(AnySketch::from_bytes(bytes_of(bytes, size), runtime));
              });
}

sketchline_status sketchline_load(const char* path, const sketchline_options* options,
                                  sketchline_sketch** sketch, sketchline_error* error) {
  return open(options, sketch, error,
              [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
                handle.own(AnySketch::load(required(path, "the path"), runtime));
              });
}

sketchline_status sketchline_copy(const sketchline_sketch* source,
                                  const sketchline_options* options, sketchline_sketch** sketch,
                                  sketchline_error* error) {
  return open(options, sketch, error,
              [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
                handle.own(copy_of(*readable(source), runtime));
              });
}

sketchline_status sketchline_view(const void* bytes, size_t size, const sketchline_options* options,
                                  const sketchline_sketch** sketch, sketchline_error* error) {
  return open(
      options, sketch, error,
      [&](sketchline_sketch& handle, const sketchline_options& chosen, const Runtime& runtime) {
        handle.show(
            View<AnySketch>(bytes_of(bytes, size), {chosen.skip_checksum == 0, runtime.backend}));
      });
}

sketchline_status sketchline_map(const char* path, const sketchline_options* options,
                                 const sketchline_sketch** sketch, sketchline_error* error) {
  return open(
      options, sketch, error,
      [&](sketchline_sketch& handle, const sketchline_options& chosen, const Runtime& runtime) {
        handle.show(View<AnySketch>::map(required(path, "the path"),
                                         {chosen.skip_checksum == 0, runtime.backend}));
      });
}

sketchline_status sketchline_import(const char* format, const void* bytes, size_t size,
                                    const char* value_type, const uint64_t* seed,
                                    const sketchline_options* options, sketchline_sketch** sketch,
                                    sketchline_error* error) {
  return open(
      options, sketch, error, [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
        ImportOptions stated{.runtime = runtime};
        if (value_type != nullptr) stated.value_type = value_type_named(value_type);
        if (seed != nullptr) stated.seed = *seed;
        handle.own(import_sketch(required(format, "the format"), bytes_of(bytes, size), stated));
      });
}

void sketchline_free(const sketchline_sketch* sketch) { close(sketch); }

sketchline_status sketchline_to_bytes(const sketchline_sketch* sketch, void* bytes, size_t capacity,
                                      size_t* size, sketchline_error* error) {
  return guarded(error, [&] {
    *required(size, "the place for the size") =
        readable(sketch)->write({static_cast<std::byte*>(bytes), bytes != nullptr ? capacity : 0});
    require_fit(bytes, capacity, *size);
  });
}

sketchline_status sketchline_export(const char* format, const sketchline_sketch* sketch,
                                    void* bytes, size_t capacity, size_t* size,
                                    sketchline_error* error) {
  return guarded(error, [&] {
    const std::vector<std::byte> theirs =
        export_sketch(required(format, "the format"), *readable(sketch));
    require_fit(bytes, capacity, *required(size, "the place for the size") = theirs.size());
    if (bytes != nullptr) std::ranges::copy(theirs, static_cast<std::byte*>(bytes));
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

sketchline_status sketchline_check_merge(const sketchline_sketch* sketch,
                                         const sketchline_sketch* other, sketchline_error* error) {
  return guarded(error, [&] { detail::require_mergeable(*readable(sketch), *readable(other)); });
}

sketchline_status sketchline_intersect(sketchline_sketch* sketch, const sketchline_sketch* other,
                                       sketchline_error* error) {
  return guarded(error,
                 [&] { writable(sketch).require<Intersecting>().intersect(*readable(other)); });
}

sketchline_status sketchline_fold(sketchline_sketch* sketch, double fpr, sketchline_error* error) {
  return guarded(error, [&] {
    writable(sketch).require<Folding>().fold(fpr != 0 ? std::optional(fpr) : std::nullopt);
  });
}

sketchline_status sketchline_set_by(sketchline_sketch* sketch, const char* columns,
                                    sketchline_error* error) {
  return guarded(error, [&] {
    writable(sketch).require<Grouping>().set_by(required(columns, "the columns"));
  });
}

sketchline_status sketchline_clear(sketchline_sketch* sketch, sketchline_error* error) {
  return guarded(error, [&] { writable(sketch)->clear(); });
}

}  // extern "C"
}  // namespace sketchline::c_api
