// Back ends: the same kernels, compiled for different instruction sets.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "sketchline/kernels/backends.h"

namespace sketchline {

/// A handle to one back end. All of them give the same answers and the same bytes.
class Backend {
 public:
  /// The fastest that this CPU supports.
  Backend() noexcept : Backend(kernels::supported().front()) {}

  /// The one with this name, in any letter case. Throws unless this CPU supports it.
  explicit Backend(std::string_view name);

  /// All that this CPU supports, fastest first. The last is "reference".
  static std::vector<Backend> supported();

  std::string_view name() const noexcept;
  bool operator==(const Backend&) const = default;

  /// This back end's kernels of one family.
  template <class Family>
  const Family& select(const kernels::ByBackend<Family>& family) const noexcept {
    return *family[index_];
  }

 private:
  explicit Backend(const kernels::BackendId& id) noexcept : index_(id.index) {}

  std::uint8_t index_;
};

}  // namespace sketchline
