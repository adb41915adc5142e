// How many cores the process may use.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace sketchline::detail {

/// The tightest CPU quota of the process's control groups, rounded up to whole cores. `root` is the
/// folder that has `proc` and `sys`.
std::optional<std::size_t> cpu_quota(const std::filesystem::path& root);

}  // namespace sketchline::detail
