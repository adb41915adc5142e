#include "audit/exact.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/statistics.h"
#include "core/keys/chunks.h"
#include "core/keys/rows.h"

namespace sketchline::audit {
namespace {

/// Calls `visit(group, key, weight)` for the rows that have weight, and one of the counted groups.
template <class Visit>
void for_each_row(const ExactCounts& exact, Visit visit) {
  const bool has_groups = exact.stream().has_groups();
  exact.stream().replay([&](const Recording::Rows& rows) {
    detail::Scratch<Key> keys;
    detail::Scratch<Key> names;
    for (std::size_t first = 0; first < rows.keys.size(); first += kernels::max_chunk) {
      const std::size_t size = std::min(kernels::max_chunk, rows.keys.size() - first);
      detail::read_keys(rows.keys, first, {keys.data(), size});
      if (has_groups) detail::read_keys(rows.groups, first, {names.data(), size});
      for (std::size_t i = 0; i < size; ++i) {
        const auto group = has_groups ? exact.groups().find(names[i]) : 0;
        const std::uint64_t weight = rows.weights.empty() ? 1 : rows.weights[first + i];
        if (group && weight != 0) visit(*group, keys[i], weight);
      }
    }
    return true;
  });
}

/// Deals the pairs of group and key over smaller streams, until the counts of each are complete.
/// The groups of those streams are numbers in `counts`.
void count_in_parts(const ExactCounts& exact, std::uint64_t depth,
                    std::vector<std::uint64_t>& counts) {
  const auto number_of = [&](std::uint32_t group) -> std::uint64_t {
    return depth == 0 ? group : exact.groups().key(group).number().bits;
  };
  if (exact.complete()) {
    for (std::size_t id = 0; id < exact.cell_count(); ++id)
      ++counts[number_of(exact.cell(id).group)];
    return;
  }
  std::vector<Recording> parts(static_cast<std::size_t>(std::min(4 * exact.scale(), 16.0)));
  const Hasher hasher(kernels::mix(depth + 1));
  for_each_row(exact, [&](std::uint32_t group, const KeyRef& key, std::uint64_t /*weight*/) {
    const std::array number{number_of(group)};
    parts[kernels::mix(hasher.hash(key).bits + group) % parts.size()].add(
        {.keys = std::span(&key, 1), .groups = number});
  });
  for (; !parts.empty(); parts.pop_back()) {
    if (parts.back().size() != 0) count_in_parts(exact.for_part(parts.back()), depth + 1, counts);
  }
}

double value_of(const KeyRef& key) {
  if (!key.is_number())
    detail::fail(ErrorCode::invalid_argument, "quantiles need numbers, not text");
  return key.number().as_double();
}

/// From steps that each hold their own weight.
void sort_and_sum(Steps& steps) {
  std::ranges::sort(steps, [](Step a, Step b) { return a.value < b.value; });
  for (std::size_t i = 1; i < steps.size(); ++i) steps[i].reach += steps[i - 1].reach;
}

/// The steps' values cut the line into runs, each of which ends in one. One pass weighs the runs,
/// and another lists the values of those that hold a quantile or are far heavier than is usual.
void refine(const ExactCounts& exact, std::span<const double> quantiles,
            std::vector<Steps>& groups) {
  std::vector<Steps> runs(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const Step step : groups[group]) runs[group].push_back({step.value, 0});
    runs[group].push_back({INFINITY, 0});
  }
  const auto for_each_value = [&](auto visit) {
    for_each_row(exact, [&](std::uint32_t group, const KeyRef& key, std::uint64_t weight) {
      const double value = value_of(key);
      const auto run = std::partition_point(runs[group].begin(), runs[group].end(),
                                            [&](Step end) { return end.value < value; });
      if (!std::isnan(value))
        visit(group, static_cast<std::size_t>(run - runs[group].begin()), value, weight);
    });
  };
  for_each_value([&](std::uint32_t group, std::size_t run, double, std::uint64_t weight) {
    runs[group][run].reach += weight;
  });

  std::vector<std::vector<bool>> listed(groups.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    Steps summed = runs[group];
    for (std::size_t i = 1; i < summed.size(); ++i) summed[i].reach += summed[i - 1].reach;
    for (const Step run : runs[group])
      listed[group].push_back(run.reach / 16 > summed.back().reach / summed.size());
    for (const double q : quantiles.first(summed.back().reach != 0 ? quantiles.size() : 0))
      listed[group][static_cast<std::size_t>(step_at(summed, q) - summed.begin())] = true;
    groups[group].clear();
    for (std::size_t run = 0; run < summed.size(); ++run) {
      if (!listed[group][run] && runs[group][run].reach != 0)
        groups[group].push_back(runs[group][run]);
    }
  }
  KeyCounts values;
  KeyCounts cells;
  for_each_value([&](std::uint32_t group, std::size_t run, double value, std::uint64_t weight) {
    if (listed[group][run])
      cells.add(std::uint64_t{group} << 32 | values.add(value, weight), weight);
  });
  for (std::size_t id = 0; id < cells.size(); ++id) {
    const std::uint64_t both = cells.key(id).number().bits;
    groups[both >> 32].push_back({value_of(values.key(both & 0xFFFFFFFF)), cells.count(id)});
  }
  std::for_each(groups.begin(), groups.end(), sort_and_sum);
}

}  // namespace

std::vector<std::uint64_t> count_distinct(const ExactCounts& exact) {
  std::vector<std::uint64_t> counts(exact.group_count());
  count_in_parts(exact, 0, counts);
  return counts;
}

std::vector<Steps> sort_values(const ExactCounts& exact, std::span<const double> quantiles) {
  std::vector<Steps> groups(exact.group_count());
  for (std::size_t id = 0; id < exact.cell_count(); ++id) {
    const ExactCounts::Cell cell = exact.cell(id);
    const double value = value_of(exact.keys().key(cell.key));
    if (!std::isnan(value)) groups[cell.group].push_back({value, cell.count});
  }
  std::for_each(groups.begin(), groups.end(), sort_and_sum);
  if (!exact.complete()) refine(exact, quantiles, groups);
  return groups;
}

Steps::const_iterator step_at(const Steps& steps, double q) {
  const std::uint64_t index = detail::quantile_index(q, steps.back().reach);
  return std::ranges::partition_point(steps, [index](Step step) { return step.reach <= index; });
}

}  // namespace sketchline::audit
