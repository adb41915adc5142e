// Querying a saved sketch where it lies.
#pragma once

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>

#include "sketchline/any_sketch.h"

namespace sketchline {

struct ViewOptions {
  /// Reads every byte once, on opening. Without it, damage may give wrong answers, but no content
  /// can cause an access outside the bytes.
  bool verify_checksum = true;
  Backend backend = {};
};

namespace detail {

/// A sketch that borrows its state, and the mapping that it borrows from, if any.
struct Borrowed {
  std::shared_ptr<const void> mapping;
  AnySketch sketch;
};
Borrowed borrow(std::span<const std::byte> bytes, Accepted accepted, const ViewOptions& options);
Borrowed map(const std::filesystem::path& path, Accepted accepted, const ViewOptions& options);

}  // namespace detail

/// A saved `BloomFilter`, `CountMin` or `HyperLogLog`, read-only and with no copy of its state.
/// `->` reaches every const call, and a copy of `*view` is an ordinary sketch. `View<AnySketch>`
/// opens whichever of the three the bytes hold.
///
/// Opening allocates one small object, and the keys of a Count-Min with `top`.
template <class Concrete>
class View {
 public:
  /// `bytes` may lie at any address. They must outlive the view, and not change.
  explicit View(std::span<const std::byte> bytes, const ViewOptions& options = {})
      : borrowed_(detail::borrow(bytes, detail::accepted_by<Concrete>(), options)) {}

  template <detail::Temporary Bytes>
  explicit View(Bytes&&, const ViewOptions& = {}) = delete;  // Keep the bytes in a variable first.

  /// Maps the file. `save` may replace it meanwhile, but nothing may write to it or shorten it.
  static View map(const std::filesystem::path& path, const ViewOptions& options = {}) {
    return View(detail::map(path, detail::accepted_by<Concrete>(), options));
  }

  View(View&&) noexcept = default;
  View& operator=(View&&) noexcept = default;
  ~View() = default;

  const Concrete& operator*() const noexcept {
    if constexpr (std::same_as<Concrete, AnySketch>) {
      return borrowed_.sketch;
    } else {
      return static_cast<const Concrete&>(*borrowed_.sketch);
    }
  }
  const Concrete* operator->() const noexcept { return &**this; }

 private:
  explicit View(detail::Borrowed borrowed) noexcept : borrowed_(std::move(borrowed)) {}

  detail::Borrowed borrowed_;
};

}  // namespace sketchline
