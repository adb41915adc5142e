// The sketches that threads share.
#include "sketchline/concurrent.h"

#include <variant>

#include "c_api/batch.h"
#include "core/keys/chunks.h"

struct sketchline_concurrent {  // NOLINT(readability-identifier-naming): C names it.
  sketchline::c_api::CallerMemory memory;
  const sketchline::Kind* kind = nullptr;
  std::uint64_t seed = 0;
  std::optional<std::variant<sketchline::ConcurrentBloomFilter, sketchline::ConcurrentCountMin,
                             sketchline::ConcurrentHyperLogLog>>
      sketch = {};
};

namespace sketchline::c_api {
namespace {

/// Calls `use(sketch)` with the handle's own class.
template <class Handle, class Use>
sketchline_status with_sketch(Handle* handle, sketchline_error* error, Use use) {
  return guarded(error, [&] { std::visit(use, *required(handle, "the sketch")->sketch); });
}

void query(const ConcurrentBloomFilter& filter, const Keys& keys,
           std::span<std::uint64_t> answers) {
  detail::Scratch<std::uint8_t> found;
  for (std::size_t first = 0; first < keys.size(); first += kernels::max_chunk) {
    const Keys some = keys.slice(first, kernels::max_chunk);
    filter.contains(some, {found.data(), some.size()});
    std::copy_n(found.data(), some.size(), &answers[first]);
  }
}

void query(const ConcurrentCountMin& counts, const Keys& keys, std::span<std::uint64_t> answers) {
  counts.estimate(keys, answers);
}

}  // namespace

extern "C" {

sketchline_status sketchline_concurrent_create(const sketchline_sketch* source,
                                               const sketchline_options* options,
                                               sketchline_concurrent** shared,
                                               sketchline_error* error) {
  return open(options, shared, error,
              [&](sketchline_concurrent& handle, const auto&, const Runtime& runtime) {
                AnySketch copy = copy_of(*readable(source), runtime);
                handle.kind = &copy.kind();
                handle.seed = copy->seed();
                const auto take = [&]<class Shared, class Plain>(std::in_place_type_t<Shared> type,
                                                                 Plain* plain) {
                  if (plain != nullptr) handle.sketch.emplace(type, std::move(*plain));
                };
                take(std::in_place_type<ConcurrentBloomFilter>, copy.get_if<BloomFilter>());
                take(std::in_place_type<ConcurrentCountMin>, copy.get_if<CountMin>());
                take(std::in_place_type<ConcurrentHyperLogLog>, copy.get_if<HyperLogLog>());
                if (!handle.sketch) {
                  detail::refuse(*handle.kind,
                                 "has no concurrent form; bloom, count-min and hll have");
                }
              });
}

void sketchline_concurrent_free(sketchline_concurrent* shared) { close(shared); }

sketchline_status sketchline_concurrent_add(sketchline_concurrent* shared,
                                            const sketchline_keys* keys, const uint64_t* weights,
                                            sketchline_error* error) {
  return with_sketch(shared, error, [&](auto& sketch) {
    const Batch batch(keys, shared->seed);
    if (weights == nullptr) return sketch.add(static_cast<const Keys&>(batch));
    if constexpr (requires { sketch.total(); }) return sketch.add(batch, batch.beside(weights));
    detail::refuse(*shared->kind, Weighted::lack);
  });
}

sketchline_status sketchline_concurrent_query(const sketchline_concurrent* shared,
                                              const sketchline_keys* keys, uint64_t* answers,
                                              sketchline_error* error) {
  return with_sketch(shared, error, [&](const auto& sketch) {
    if constexpr (requires { query(sketch, {}, {}); }) {
      const Batch batch(keys, shared->seed);
      require_held(sketch.key_kinds(), static_cast<const Keys&>(batch).kinds());
      return query(sketch, batch, batch.beside(answers));
    }
    detail::refuse(*shared->kind, Querying::lack);
  });
}

sketchline_status sketchline_concurrent_distinct(const sketchline_concurrent* shared,
                                                 double confidence, sketchline_bounds* count,
                                                 sketchline_error* error) {
  return with_sketch(shared, error, [&](const auto& sketch) {
    required(count, "the place for the count");
    if constexpr (requires { sketch.bounds(confidence); }) {
      *count = bounds_of(sketch.bounds(confidence));
    } else {
      *count = bounds_of(AnySketch(sketch.snapshot()).distinct(confidence));
    }
  });
}

sketchline_status sketchline_concurrent_snapshot(const sketchline_concurrent* shared,
                                                 const sketchline_options* options,
                                                 sketchline_sketch** sketch,
                                                 sketchline_error* error) {
  return open(options, sketch, error,
              [&](sketchline_sketch& handle, const auto&, const Runtime& runtime) {
                std::visit([&](const auto& own) { handle.own(copy_of(own.snapshot(), runtime)); },
                           *required(shared, "the sketch")->sketch);
              });
}

}  // extern "C"
}  // namespace sketchline::c_api
