#include <fmt/format.h>
#include <sketchline/sketchline.h>

#include "accuracy/study.h"
#include "support/count_errors.h"

namespace sketchline::bench {
namespace {

constexpr std::uint64_t seeds = 21;

CountErrors median_errors(const CountedStream& stream, CountMin::Options options) {
  std::vector<CountErrors> runs;
  std::vector<std::uint64_t> estimates(stream.distinct.size());
  for (options.seed = 0; options.seed < seeds; ++options.seed) {
    CountMin counts(options);
    counts.add(stream.keys);
    counts.estimate(stream.distinct, estimates);
    runs.push_back(stream.errors(estimates));
  }
  return median(runs);
}

}  // namespace

Study study_count_min() {
  const CountedStream stream(zipf_ranks(10'000'000, 1'000'000, 1.1, 1));
  std::string markdown = fmt::format(
      "### Count-Min\n\nOver-counts after 10 million Zipf 1.1 updates over a million keys, as the "
      "median of {} seeds. In brackets is the ratio to "
      "classic conservative Count-Min with four rows and equal bytes.\n\n"
      "| Size | Layout | Mean | 99.99th percentile | Worst | Stated bound at delta 0.0001 |\n| --- "
      "| --- | --- | --- | --- | --- |\n",
      seeds);
  std::vector<Series> means{
      {"default", 0}, {"classic, conservative", 1, true}, {"classic, plain", 2}};
  std::vector<Series> tails = means;
  tails.push_back({"stated bound, delta 0.0001", 3, true});
  for (std::uint64_t kilobytes = 16; kilobytes <= 2048; kilobytes *= 2) {
    const std::uint64_t bytes = kilobytes << 10;
    const std::array errors{median_errors(stream, {.bytes = bytes}),
                            median_errors(stream, {.bytes = bytes, .layout = Layout::classic}),
                            median_errors(stream, {.bytes = bytes,
                                                   .layout = Layout::classic,
                                                   .update = CountMin::Update::plain})};
    for (std::size_t i = 0; i < errors.size(); ++i) {
      means[i].points.emplace_back(kilobytes, errors[i].mean);
      tails[i].points.emplace_back(kilobytes, errors[i].tail);
    }
    const CountMin empty({.bytes = bytes});
    const double bound = empty.epsilon(1e-4) * static_cast<double>(stream.keys.size());
    tails.back().points.emplace_back(kilobytes, bound);
    const auto cell = [&](double CountErrors::* figure, int decimals) {
      return fmt::format("{:.{}f} ({:.2f}x)", errors[0].*figure, decimals,
                         errors[0].*figure / errors[1].*figure);
    };
    markdown += fmt::format("| {} KB | {} | {} | {} | {} | {:.0f} |\n", kilobytes,
                            empty.layout() == Layout::blocked ? "blocked" : "classic",
                            cell(&CountErrors::mean, 1), cell(&CountErrors::tail, 0),
                            cell(&CountErrors::worst, 0), bound);
  }
  const Axis size{"kilobytes", 10};
  const Axis excess{"over-count", 10};
  return {markdown,
          {{"count-min-mean.svg", "Count-Min: mean error against size", size, excess, means},
           {"count-min-tail.svg", "Count-Min: 99.99th percentile of the error against size", size,
            excess, tails}}};
}

}  // namespace sketchline::bench
