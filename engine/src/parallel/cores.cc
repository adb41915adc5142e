#include "parallel/cores.h"

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

#include "sketchline/parallel.h"

namespace sketchline {
namespace {

namespace fs = std::filesystem;

/// Version 2 has both numbers in one file, and version 1 has a file for each. Without a limit, the
/// first is `max` or -1.
std::optional<std::size_t> quota_of(const fs::path& group) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return {};
  return (quota + period - 1) / period;
}

}  // namespace

std::optional<std::size_t> detail::cpu_quota(const fs::path& root) {
  std::optional<std::size_t> least;
  std::ifstream list(root / "proc/self/cgroup");
  // Each line is a number, the controllers and the group's path, between colons.
  for (std::string number, controllers, path; std::getline(list, number, ':') &&
                                              std::getline(list, controllers, ':') &&
                                              std::getline(list, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos)
      continue;
    // A limit may be on any group above, and a container may see its own at the top.
    fs::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    for (const fs::path& step : fs::path(path)) {
      group /= step.relative_path();
      if (const auto quota = quota_of(group)) least = std::min(*quota, least.value_or(*quota));
    }
  }
  return least;
}

std::size_t usable_cores() {
  static const std::optional<std::size_t> quota = detail::cpu_quota("/");
  const auto cores = static_cast<std::size_t>(tbb::info::default_concurrency());
  return std::min(cores, quota.value_or(cores));
}

}  // namespace sketchline
