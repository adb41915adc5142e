// From NumPy arrays, Arrow data and iterables to batches of keys.
#pragma once

#include <nanobind/nanobind.h>
#include <sketchline/sketchline.h>

#include <functional>
#include <memory>
#include <vector>

#include "shared_sketch.h"

namespace sketchline::python {

/// Keys, and what keeps their memory alive. It must be dropped with the GIL held.
struct Batch {
  Keys keys;
  std::shared_ptr<void> owner;
};

/// What the keys are read for.
struct Destination {
  std::uint64_t seed = default_seed;
  /// Among text, NaN is how pandas and NumPy mark a missing value.
  bool holds_only_text = false;

  static Destination of(const SharedSketch& sketch) {
    return {sketch.seed(), sketch.holds_only_text()};
  }
};

/// Reads `source` once, in order, in batches that are short enough for Ctrl-C to be felt.
void for_each_batch(nb::handle source, Destination destination,
                    const std::function<void(const Batch&)>& visit);

/// A whole source, for reading beside another one.
class Column {
 public:
  explicit Column(nb::handle source, Destination destination = {});

  std::size_t size() const { return size_; }
  /// The rows from `first` up to the end of their batch. `first` must not go back.
  Keys from(std::size_t first);
  std::vector<std::uint64_t> weights() const;

 private:
  std::vector<Batch> batches_;
  std::size_t size_ = 0;
  std::size_t current_ = 0;
  std::size_t current_start_ = 0;
};

}  // namespace sketchline::python
