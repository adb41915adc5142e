// The private operations of any sketch, for the classes that hold one.
#pragma once

#include <memory>
#include <utility>

#include "sketchline/any_sketch.h"

namespace sketchline::detail {

struct Access {
  static AnySketch own(std::unique_ptr<Sketch> sketch) { return AnySketch(std::move(sketch)); }
  static AnySketch empty_copy(const Sketch& sketch, std::pmr::memory_resource* memory) {
    return own(sketch.empty_copy(memory));
  }
  static void add_key(Sketch& sketch, const KeyRef& key, std::uint64_t weight) {
    sketch.add_key(key, weight);
  }
  static void add_batch(Sketch& sketch, const Keys& keys, const std::uint64_t* weights) {
    sketch.add_batch(keys, weights);
  }
  static std::uint64_t answer_key(const Sketch& sketch, const KeyRef& key) {
    return sketch.answer_key(key);
  }
  static void require_weights(const AnySketch& sketch) { sketch.require_weights(); }
  static std::vector<std::byte> exported(const Sketch& sketch) { return sketch.exported(); }
  static void merge_part(Sketch& sketch, const Sketch& part) { sketch.merge_part(part); }
  static Sharing sharing(const Sketch& sketch) noexcept { return sketch.sharing(); }
};

}  // namespace sketchline::detail
