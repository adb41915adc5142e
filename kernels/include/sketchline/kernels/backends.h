// Back ends: the kernels, compiled once for each instruction set.
//
// Kernels work on borrowed memory. They never allocate, lock, print or validate, and every back end
// leaves the same bytes. This folder is installed only because single-key calls are inline:
// it is not part of the public API.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace sketchline::kernels {

struct BackendId {
  const char* name;
  std::uint8_t index;
};

/// One family's kernels, by `BackendId::index`. Each family has a table of its own, so that a
/// program links only those that it uses.
template <class Family>
using ByBackend = std::array<const Family*, 16>;

/// The back ends that this CPU can run, fastest first. The last is the scalar reference.
std::span<const BackendId> supported();

}  // namespace sketchline::kernels
