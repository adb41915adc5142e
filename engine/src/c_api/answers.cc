// The calls that read a whole sketch.
#include <array>
#include <cmath>
#include <variant>

#include "c_api/boundary.h"
#include "sketchline/kernels/memory.h"

namespace sketchline::c_api {
namespace {

/// It borrows a string.
template <class Variant>
sketchline_value value_of(const Variant& value) {
  return std::visit(
      []<class T>(const T& held) -> sketchline_value {
        if constexpr (std::same_as<T, std::string>) {
          return {SKETCHLINE_BYTES, {.bytes = {held.data(), held.size()}}};
        } else if constexpr (std::same_as<T, double>) {
          return {SKETCHLINE_F64, {.f64 = held}};
        } else if constexpr (std::same_as<T, std::int64_t>) {
          return {SKETCHLINE_I64, {.i64 = held}};
        } else {
          return {SKETCHLINE_U64, {.u64 = held}};
        }
      },
      value);
}

using VisitCount = void (*)(void*, const sketchline_value*, const sketchline_count_bounds*);

void visit_each(const TopKeys& top, VisitCount visit, void* context, std::uint64_t* others_upper) {
  required(visit, "visit");
  if (others_upper != nullptr) *others_upper = top.others_upper;
  for (const TopKeys::Item& item : top.items) {
    const sketchline_value key = value_of(item.key);
    const sketchline_count_bounds bounds{item.count.estimate, item.count.lower, item.count.upper};
    visit(context, &key, &bounds);
  }
}

/// In the order of `sketchline_ability`.
template <class... All>
constexpr std::array abilities{ability_set<All>...};
constexpr auto c_abilities =
    abilities<Adding, Deduplicating, Multiset, Weighted, Removing, Folding, Merging, Intersecting,
              Membership, Frequency, Cardinality, Overlap, HeavyHitters, Quantiles, Sampling,
              Windowed, Limiting, Grouping, Foreign>;
static_assert(c_abilities.size() == SKETCHLINE_FOREIGN);

}  // namespace

extern "C" {

sketchline_status sketchline_distinct(const sketchline_sketch* sketch, double confidence,
                                      sketchline_bounds* count, sketchline_error* error) {
  return guarded(error, [&] {
    *required(count, "the place for the count") = bounds_of(readable(sketch).distinct(confidence));
  });
}

sketchline_status sketchline_quantile(const sketchline_sketch* sketch, double q,
                                      sketchline_bounds* value, sketchline_error* error) {
  return guarded(error, [&] {
    *required(value, "the place for the value") = bounds_of(readable(sketch).quantile(q));
  });
}

sketchline_status sketchline_rank(const sketchline_sketch* sketch, double value,
                                  sketchline_bounds* share, sketchline_error* error) {
  return guarded(error, [&] {
    *required(share, "the place for the share") = bounds_of(readable(sketch).rank(value));
  });
}

sketchline_status sketchline_estimate_intersection(const sketchline_sketch* sketch,
                                                   const sketchline_sketch* other,
                                                   double confidence, sketchline_bounds* count,
                                                   sketchline_error* error) {
  return guarded(error, [&] {
    *required(count, "the place for the count") = bounds_of(
        readable(sketch).require<Overlap>().estimate_intersection(*readable(other), confidence));
  });
}

int sketchline_has(const sketchline_sketch* sketch, sketchline_ability ability) {
  // C lets an enum hold any int.
  const unsigned index = kernels::load<unsigned>(&ability, 0) - 1;
  return index < c_abilities.size() &&
         (*sketch->sketch)->find_ability(c_abilities[index]) != nullptr;
}

sketchline_status sketchline_total(const sketchline_sketch* sketch, uint64_t* total,
                                   sketchline_error* error) {
  return guarded(error,
                 [&] { *required(total, "the place for the total") = readable(sketch).total(); });
}

sketchline_traits sketchline_get_traits(const sketchline_sketch* sketch) {
  const AnySketch& any = *sketch->sketch;
  const KeyKinds held = any->key_kinds();
  return {any.has<Membership>(), any.has<Quantiles>(), held.numbers, held.strings};
}

const char* sketchline_kind(const sketchline_sketch* sketch) {
  return sketch->sketch->kind().name.data();
}

size_t sketchline_size_bytes(const sketchline_sketch* sketch) {
  return (*sketch->sketch)->size_bytes();
}

sketchline_status sketchline_top(const sketchline_sketch* sketch, size_t count, VisitCount visit,
                                 void* context, uint64_t* others_upper, sketchline_error* error) {
  return guarded(error,
                 [&] { visit_each(readable(sketch).top(count), visit, context, others_upper); });
}

sketchline_status sketchline_above(const sketchline_sketch* sketch, double share, int only_certain,
                                   VisitCount visit, void* context, uint64_t* others_upper,
                                   sketchline_error* error) {
  return guarded(error, [&] {
    using enum HeavyHitters::Avoid;
    visit_each(readable(sketch).require<HeavyHitters>().above(
                   share, only_certain != 0 ? false_positives : false_negatives),
               visit, context, others_upper);
  });
}

sketchline_status sketchline_sample(const sketchline_sketch* sketch,
                                    void (*visit)(void* context, const sketchline_value* key),
                                    void* context, sketchline_error* error) {
  return guarded(error, [&] {
    required(visit, "visit");
    for (const KeyValue& row : readable(sketch).sample()) {
      const sketchline_value key = value_of(row);
      visit(context, &key);
    }
  });
}

sketchline_status sketchline_get_health(const sketchline_sketch* sketch, sketchline_health* health,
                                        sketchline_error* error) {
  return guarded(error, [&] {
    const Health now = readable(sketch).health();
    *required(health, "the place for the health") = {
        now.fill.value_or(NAN),        now.keys.value_or(NAN),
        now.fpr.value_or(NAN),         now.current_fpr.value_or(NAN),
        now.error_bound.value_or(NAN), now.over_capacity == true ? 1 : 0};
  });
}

sketchline_status sketchline_properties(const sketchline_sketch* sketch,
                                        void (*visit)(void* context, const char* name,
                                                      const sketchline_value* value),
                                        void* context, sketchline_error* error) {
  return guarded(error, [&] {
    required(visit, "visit");
    for (const Property& property : readable(sketch).properties()) {
      const sketchline_value value = value_of(property.value);
      visit(context, std::string(property.name).c_str(), &value);
    }
  });
}

sketchline_status sketchline_groups(const sketchline_sketch* sketch,
                                    void (*visit)(void* context, const sketchline_value* group,
                                                  const sketchline_sketch* part),
                                    void* context, sketchline_error* error) {
  return guarded(error, [&] {
    required(visit, "visit");
    readable(sketch).require<Grouping>().for_each([&](const Key& name, const AnySketch& part) {
      const KeyValue held = name.value();
      const sketchline_value group = value_of(held);
      const sketchline_sketch handle{.sketch = &part};
      visit(context, &group, &handle);
    });
  });
}

}  // extern "C"
}  // namespace sketchline::c_api
