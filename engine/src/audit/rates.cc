#include "audit/rates.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/statistics.h"

namespace sketchline::audit {

std::uint64_t count_false_positives(const AnySketch& filter) {
  std::array<Hash, kernels::max_chunk> hashes{};
  std::array<std::uint8_t, kernels::max_chunk> found{};
  if (filter->empty()) return 0;
  // No key is expected to have these hashes, and each seed gets others.
  std::uint64_t state = kernels::mix(~filter->seed());
  std::uint64_t hits = 0;
  for (std::uint64_t done = 0; done < probe_count; done += hashes.size()) {
    for (Hash& hash : hashes) hash.bits = kernels::mix(state += kernels::Salts::golden_ratio);
    filter.contains(filter->hasher().adopt(hashes, filter->key_kinds()), found);
    hits += static_cast<std::uint64_t>(std::ranges::count(found, 1));
  }
  return hits;
}

Bounds bound_rate(std::uint64_t hits, std::uint64_t tries, double confidence) {
  const Bounds mean = detail::bound_poisson(static_cast<double>(hits), confidence);
  const auto count = static_cast<double>(tries);
  return {mean.estimate / count, mean.lower / count, std::min(mean.upper / count, 1.0), confidence};
}

bool exceeds(std::uint64_t hits, std::uint64_t tries, double rate) {
  return static_cast<double>(hits) >
         detail::poisson_quantile(rate * static_cast<double>(tries), alarm_risk);
}

double tolerated_rate(double fpr, std::optional<std::uint64_t> capacity, bool over_capacity,
                      std::uint64_t filters) {
  if (!capacity || over_capacity) return fpr;
  // A generous fit to the standard deviation of the rate's logarithm. A test checks it.
  const double scatter = 1.5 * std::max(-std::log(fpr), 1.0) /
                         std::sqrt(static_cast<double>(*capacity) * static_cast<double>(filters));
  return fpr * std::exp(3 * scatter);
}

}  // namespace sketchline::audit
