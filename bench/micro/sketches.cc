// Times each sketch on each back end, beside the scalar reference.
#include <benchmark/benchmark.h>
#include <sketchline/sketchline.h>

#include <string>
#include <vector>

#include "support/streams.h"

namespace sketchline::bench {
namespace {

constexpr std::size_t batch_size = 1 << 20;

const std::vector<std::uint64_t>& numbers() {
  static const auto keys = distinct_keys(batch_size);
  return keys;
}

const std::vector<std::string>& strings() {
  static const auto keys = [] {
    std::vector<std::string> names;
    for (const std::uint64_t key : numbers())
      names.push_back("user" + std::to_string(key >> (key % 48)));
    return names;
  }();
  return keys;
}

/// Times `step(sketch)`, which handles `items` items, on a sketch that holds `numbers()`.
template <class Concrete, class Step>
void enter(const std::string& name, const typename Concrete::Options& options, std::size_t items,
           const Step& step) {
  for (const Backend backend : Backend::supported()) {
    const auto time = [=](benchmark::State& state) {
      typename Concrete::Options own = options;
      own.backend = backend;
      Concrete sketch(own);
      sketch.add(numbers());
      Step own_step = step;
      own_step(sketch);
      for ([[maybe_unused]] auto iteration : state) own_step(sketch);
      state.counters["per_item"] = {
          static_cast<double>(items),
          benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
    };
    benchmark::RegisterBenchmark((name + "/" + std::string(backend.name())).c_str(), time);
  }
}

template <class Concrete>
void enter_adds_and_merge(const std::string& name, const typename Concrete::Options& options) {
  enter<Concrete>(name + "/add", options, batch_size,
                  [](Concrete& sketch) { sketch.add(numbers()); });
  if (!Concrete::description.template has<Quantiles>()) {
    enter<Concrete>(name + "/add_strings", options, batch_size,
                    [](Concrete& sketch) { sketch.add(Keys(strings())); });
  }
  enter<Concrete>(name + "/add_one", options, batch_size, [](Concrete& sketch) {
    for (const std::uint64_t key : numbers()) sketch.add(key);
  });
  enter<Concrete>(name + "/merge", options, 1,
                  [other = std::optional<Concrete>()](Concrete& sketch) mutable {
                    if (!other) other = sketch;
                    sketch.merge(*other);
                  });
  enter<Concrete>(name + "/to_bytes_and_back", options, 1, [](Concrete& sketch) {
    benchmark::DoNotOptimize(
        Concrete::from_bytes(sketch.to_bytes(), {.backend = sketch.backend()}));
  });
}

void enter_all() {
  for (const std::uint64_t kilobytes : {256, 8192}) {
    const std::string size = std::to_string(kilobytes) + "KB";
    const BloomFilter::Options filter{.capacity = kilobytes * 770};
    enter_adds_and_merge<BloomFilter>("bloom/" + size, filter);
    enter<BloomFilter>("bloom/" + size + "/contains", filter, batch_size,
                       [found = std::vector<std::uint8_t>()](BloomFilter& sketch) mutable {
                         found.resize(batch_size);
                         sketch.contains(numbers(), found);
                       });
    enter<BloomFilter>("bloom/" + size + "/estimate", filter, 1,
                       [](BloomFilter& sketch) { benchmark::DoNotOptimize(sketch.estimate()); });

    const CountMin::Options table{.bytes = kilobytes << 10};
    enter_adds_and_merge<CountMin>("count-min/" + size, table);
    enter<CountMin>("count-min/" + size + "/estimate", table, batch_size,
                    [counts = std::vector<std::uint64_t>()](CountMin& sketch) mutable {
                      counts.resize(batch_size);
                      sketch.estimate(numbers(), counts);
                    });
  }
  enter_adds_and_merge<HyperLogLog>("hll", {});
  enter<HyperLogLog>("hll/estimate", {}, 1,
                     [](HyperLogLog& sketch) { benchmark::DoNotOptimize(sketch.estimate()); });
  enter_adds_and_merge<ExaLogLog>("exaloglog", {});
  enter<ExaLogLog>("exaloglog/estimate", {}, 1,
                   [](ExaLogLog& sketch) { benchmark::DoNotOptimize(sketch.estimate()); });
  enter_adds_and_merge<TopK>("top-k", {});
  enter<TopK>("top-k/top", {}, 1, [](TopK& sketch) { benchmark::DoNotOptimize(sketch.top(20)); });
  enter_adds_and_merge<DDSketch>("ddsketch", {});
  enter<DDSketch>("ddsketch/quantile", {}, 1,
                  [](DDSketch& sketch) { benchmark::DoNotOptimize(sketch.quantile(0.99)); });
  enter_adds_and_merge<TDigest>("t-digest", {});
  enter<TDigest>("t-digest/quantile", {}, 1,
                 [](TDigest& sketch) { benchmark::DoNotOptimize(sketch.quantile(0.99)); });
  enter_adds_and_merge<Reservoir>("reservoir", {});
}

}  // namespace
}  // namespace sketchline::bench

int main(int argc, char** argv) {
  sketchline::bench::enter_all();
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
