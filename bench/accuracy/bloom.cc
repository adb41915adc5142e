#include <fmt/format.h>
#include <sketchline/sketchline.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "accuracy/study.h"
#include "support/streams.h"

namespace sketchline::bench {
namespace {

constexpr std::uint64_t capacity = 100'000;
constexpr std::size_t seeds = 100;
constexpr std::size_t queries = 10'000'000;

struct Rates {
  double bits_per_key = 0;
  std::uint32_t probes = 0;
  double hits = 0;
  /// What the filters' own bits say, on average and at worst.
  double current = 0;
  double worst = 0;

  double measured() const { return hits / (seeds * queries); }
};

Rates measure(double fpr, Layout layout, std::size_t lookups) {
  static const auto keys = distinct_keys(capacity);
  static const auto absent = distinct_keys(queries, capacity);
  std::vector<std::uint8_t> found(lookups);
  Rates rates;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    BloomFilter filter({.capacity = capacity, .fpr = fpr, .seed = seed, .layout = layout});
    filter.add(keys);
    filter.contains(Keys(absent).slice(0, lookups), found);
    rates.hits += static_cast<double>(std::count(found.begin(), found.end(), 1));
    rates.current += filter.current_fpr() / seeds;
    rates.worst = std::max(rates.worst, filter.current_fpr());
    rates.bits_per_key = static_cast<double>(filter.bits()) / capacity;
    rates.probes = filter.probes();
  }
  return rates;
}

}  // namespace

Study study_bloom() {
  std::string markdown = fmt::format(
      "### Bloom filter\n\n{} filters of 100,000 keys at each rate, each asked about 10 million "
      "absent keys.\n\n"
      "| Asked for | Probes | Bits per key | Against the classic formula | Measured | False "
      "positives | `current_fpr`, mean | `current_fpr`, worst |\n"
      "| --- | --- | --- | --- | --- | --- | --- | --- |\n",
      seeds);
  Series measured{"blocked, measured", 0};
  Series current{"blocked, from its bits", 5, true};
  Series classic{"classic, from its bits", 1};
  Series formula{"classic formula", 2, true};
  for (int halves = 2; halves <= 18; ++halves) {
    const double fpr = std::pow(10, -halves / 2.0);
    const double classic_bits = -std::log2(fpr) / std::numbers::ln2;
    const Rates rates = measure(fpr, Layout::blocked, queries);
    const Rates classic_rates = measure(fpr, Layout::classic, 0);
    if (rates.hits >= 50) measured.points.emplace_back(rates.bits_per_key, rates.measured());
    current.points.emplace_back(rates.bits_per_key, rates.current);
    classic.points.emplace_back(classic_rates.bits_per_key, classic_rates.current);
    formula.points.emplace_back(classic_bits, fpr);
    if (halves % 2 != 0) continue;
    markdown +=
        fmt::format("| {:.0e} | {} | {:.1f} | {:.2f}x | {:.3e} | {:.0f} | {:.3e} | {:.3e} |\n", fpr,
                    rates.probes, rates.bits_per_key, rates.bits_per_key / classic_bits,
                    rates.measured(), rates.hits, rates.current, rates.worst);
  }
  return {markdown,
          {{"bloom.svg",
            "Bloom filter: false positives against size",
            {"bits per key", 0},
            {"false-positive rate", 10},
            {measured, current, classic, formula}}}};
}

}  // namespace sketchline::bench
