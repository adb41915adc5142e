// From NumPy arrays, Arrow data and iterables to batches of keys.
#pragma once

#include <nanobind/nanobind.h>
#include <sketchline/sketchline.h>

#include <functional>
#include <memory>
#include <vector>

namespace sketchline::python {

namespace nb = nanobind;

/// Keys, and what keeps their memory alive. It must be dropped with the GIL held.
struct Batch {
  Keys keys;
  std::shared_ptr<void> owner;
};

/// Reads `source` once, in order, for a sketch with this seed.
void for_each_batch(nb::handle source, std::uint64_t seed,
                    const std::function<void(const Batch&)>& visit);

/// A whole source, for reading beside another one.
class Column {
 public:
  explicit Column(nb::handle source, std::uint64_t seed = default_seed);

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
