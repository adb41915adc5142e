// Back ends: the same kernels, compiled for different instruction sets.
#pragma once

#include <string_view>
#include <vector>

#include "sketchline/kernels/backends.h"

namespace sketchline {

/// A handle to one back end. All of them give the same answers and the same bytes.
class Backend {
 public:
  /// The fastest that this CPU supports.
  Backend() noexcept : id_(&kernels::supported().front()) {}

  /// The one with this name, in any letter case. Throws unless this CPU supports it.
  explicit Backend(std::string_view name);

  /// All that this CPU supports, fastest first. The last is "reference".
  static std::vector<Backend> supported();

  std::string_view name() const noexcept { return id_->name; }
  bool operator==(const Backend&) const = default;

  /// This back end's kernels of one family.
  template <class Family>
  const Family& select(const kernels::ByBackend<Family>& family) const noexcept {
    return *family[id_->index];
  }

 private:
  explicit Backend(const kernels::BackendId* id) noexcept : id_(id) {}

  const kernels::BackendId* id_;
};

}  // namespace sketchline
