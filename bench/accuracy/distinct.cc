#include <fmt/format.h>
#include <sketchline/sketchline.h>

#include <cmath>
#include <map>

#include "accuracy/study.h"
#include "support/simulated_counters.h"

namespace sketchline::bench {
namespace {

constexpr std::uint64_t seeds = 2000;
constexpr double most_real_keys = 1e7;

/// Each in per cent.
struct Errors {
  double bias = 0;
  double mean_square = 0;
  double covered = 0;

  template <class Counter>
  void add(const Counter& counter, double truth) {
    const Bounds bounds = counter.bounds();
    const double error = 100 * (bounds.estimate / truth - 1);
    bias += error / seeds;
    mean_square += error * error / seeds;
    covered += bounds.lower <= truth && truth <= bounds.upper ? 100.0 / seeds : 0;
  }
};

template <class Counter>
std::map<double, Errors> measure(int precision, Counter (*simulate)(int, double, std::uint64_t)) {
  std::map<double, Errors> by_keys{{3072, {}}, {3073, {}}, {40'960, {}}, {81'920, {}}};
  for (int quarter = 0; quarter <= 72; quarter += quarter < 28 ? 1 : 4)
    by_keys[std::round(std::pow(10, quarter / 4.0))] = {};
  const auto keys = distinct_keys(static_cast<std::size_t>(most_real_keys));
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    Counter counter({.precision = precision, .seed = seed});
    std::size_t added = 0;
    for (auto& [count, errors] : by_keys) {
      if (count > most_real_keys) {
        errors.add(simulate(precision, count, scramble(seed) + added++), count);
        continue;
      }
      counter.add(Keys(keys).slice(added, static_cast<std::size_t>(count) - added));
      added = static_cast<std::size_t>(count);
      errors.add(counter, count);
    }
  }
  return by_keys;
}

/// `theory_error` is in per cent.
Study report(const std::string& name, const std::string& file, int precision, double theory_error,
             const std::map<double, Errors>& by_keys) {
  std::string markdown = fmt::format(
      "### {}\n\nPrecision {}, which takes 16 KB, over {} seeds. Theory gives a standard error of "
      "{:.2f}%. Above 10 million keys the "
      "registers are drawn from their distribution.\n\n| Keys | Bias | Root mean square error | "
      "Within the 99% bounds |\n| --- | --- | --- | --- |\n",
      name, precision, seeds, theory_error);
  Series spread{"root mean square error", 0};
  Series theory{"standard error in theory", 0, true};
  Series bias{"bias", 1};
  for (const auto& [keys, errors] : by_keys) {
    spread.points.emplace_back(keys, std::sqrt(errors.mean_square));
    theory.points.emplace_back(keys, theory_error);
    bias.points.emplace_back(keys, errors.bias);
    for (const double shown : {10.0, 1000.0, 3072.0, 3073.0, 40'960.0, 81'920.0, 1e7, 1e12, 1e18}) {
      if (keys != shown) continue;
      markdown += fmt::format("| {:g} | {:+.3f}% | {:.3f}% | {:.1f}% |\n", keys, errors.bias,
                              std::sqrt(errors.mean_square), errors.covered);
    }
  }
  return {markdown,
          {{file,
            name + ": error against the number of keys",
            {"different keys", 10},
            {"per cent", 0},
            {spread, theory, bias}}}};
}

}  // namespace

Study study_hll() {
  return report("HyperLogLog", "hll.svg", 14, 104.0 / 128, measure(14, simulated_hll));
}

Study study_exaloglog() {
  const auto by_keys = measure(12, simulated_exaloglog);
  Study study = report("ExaLogLog", "exaloglog.svg", 12, 34.4 / 64, by_keys);
  double variance = 0;
  double sizes = 0;
  for (auto next = by_keys.upper_bound(most_real_keys); next != by_keys.end(); ++next, ++sizes)
    variance += next->second.mean_square / 1e4;
  study.markdown += fmt::format("\nBits times relative variance, from 1e8 keys up: {:.2f}.\n",
                                32 * 4096 * variance / sizes);
  return study;
}

}  // namespace sketchline::bench
