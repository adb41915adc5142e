// What runs at once, for ThreadSanitizer to watch.
#include <oneapi/tbb/global_control.h>
#include <sketchline/parallel.h>

#include <atomic>
#include <map>
#include <thread>

#include "support/checks.h"
#include "support/variants.h"

namespace sketchline::test {
namespace {

constexpr std::size_t thread_count = 4;

template <class Work>
void on_each_thread(Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (std::size_t thread = 0; thread < thread_count; ++thread) threads.emplace_back(work, thread);
}

TEST(Threads, ManyReadersShareASketch) {
  for (const Variant& variant : variants()) {
    const Words keys = distinct_keys(2000);
    AnySketch writable = variant.make();
    put(writable, keys);
    const AnySketch copy = writable;
    const AnySketch& sketch = writable;
    on_each_thread([&](std::size_t /*thread*/) {
      EXPECT_EQ(answers(sketch, keys), answers(copy, keys));
      EXPECT_EQ(sketch->to_bytes(), copy->to_bytes());
      if (!sketch.has<Cardinality>()) return;
      EXPECT_EQ(sketch.distinct().estimate, copy.distinct().estimate);
    });
  }
}

/// Each thread adds its own part of the keys, and meanwhile has `check` ask about all that any
/// thread has finished. The result must be that of one thread.
template <class Shared, class Concrete, class Check>
void expect_serial_result(typename Concrete::Options options, Check check) {
  constexpr std::size_t share = 6000;
  const Words keys = bench::zipf_ranks(thread_count * share, 20'000, 0.9, 1);
  for (const Backend backend : Backend::supported()) {
    options.backend = backend;
    Shared shared(filled<Concrete>(options, std::array{"old"}));
    std::array<std::atomic<std::size_t>, thread_count> finished{};
    on_each_thread([&](std::size_t thread) {
      const Keys own = Keys(keys).slice(thread * share, share);
      for (std::size_t done = 0; done < share; finished[thread] = done += 300) {
        shared.add(keys[thread * share + done]);
        shared.add(own.slice(done + 1, 299));
        const std::size_t other = (thread + 1) % thread_count;
        const auto theirs = std::span(keys).subspan(other * share, finished[other]);
        check(shared, theirs);
        if (done % 3000 == 0) check(Concrete::from_bytes(shared.snapshot().to_bytes()), theirs);
      }
    });
    auto serial = filled<Concrete>(options, keys);
    serial.add("old");
    EXPECT_EQ(shared.snapshot().to_bytes(), serial.to_bytes()) << backend.name();
  }
}

TEST(Threads, AConcurrentFilterHasNoFalseNegative) {
  const auto check = [](const auto& filter, std::span<const std::uint64_t> added) {
    std::vector<std::uint8_t> found(added.size());
    filter.contains(added, found);
    EXPECT_EQ(std::count(found.begin(), found.end(), 1), added.size());
    EXPECT_TRUE(added.empty() || filter.contains(added.back()));
    EXPECT_FALSE(filter.contains("absent"));
  };
  using Options = BloomFilter::Options;
  for (const Options& options :
       {Options{.capacity = 10'000}, Options{.capacity = 10'000, .fpr = 1e-6},
        Options{.bits = 99'999, .probes = 5}})
    expect_serial_result<ConcurrentBloomFilter, BloomFilter>(options, check);
}

TEST(Threads, AConcurrentCountMinNeverUnderCounts) {
  const auto check = [](const auto& sketch, std::span<const std::uint64_t> added) {
    Words counts(added.size());
    sketch.estimate(added, counts);
    std::map<std::uint64_t, std::uint64_t> truth;
    std::size_t too_low = 0;
    for (std::size_t i = 0; i < added.size(); ++i) too_low += counts[i] < ++truth[added[i]] ? 1 : 0;
    EXPECT_EQ(too_low, 0);
    EXPECT_GE(sketch.estimate(0), truth[0]);
  };
  for (const Layout layout : {Layout::blocked, Layout::classic}) {
    expect_serial_result<ConcurrentCountMin, CountMin>(
        {.width = 1024, .layout = layout, .update = CountMin::Update::plain, .wide = true}, check);
  }
}

TEST(Threads, AConcurrentCountMinRefusesOnlyTheAddsThatWouldOverflow) {
  ConcurrentCountMin counts(CountMin({.width = 64}));
  std::atomic<std::uint64_t> accepted = 0;
  on_each_thread([&](std::size_t /*thread*/) {
    for (int i = 0; i < 10; ++i) {
      accepted += fails(ErrorCode::overflow, "2^64", [&] { counts.add(1, std::uint64_t{1} << 60); })
                      ? 0
                      : 1;
    }
  });
  EXPECT_EQ(accepted, 15);
  EXPECT_EQ(counts.estimate(1), std::uint64_t{15} << 60);
  EXPECT_FAILS(unsupported, "hottest", ConcurrentCountMin(CountMin({.top = 1})));
}

TEST(Threads, AConcurrentHyperLogLogLosesNoAdd) {
  const auto check = [](const auto& counter, std::span<const std::uint64_t> added) {
    HyperLogLog part({.precision = 5, .dense = true});
    part.add(added);
    EXPECT_GE(counter.estimate(), part.estimate());
  };
  expect_serial_result<ConcurrentHyperLogLog, HyperLogLog>({.precision = 5}, check);
  ConcurrentHyperLogLog large;
  large.add(distinct_keys(50'000));
  EXPECT_EQ(large.estimate(), filled<HyperLogLog>({}, distinct_keys(50'000)).estimate());
}

TEST(Threads, LanesAddAtOnceUnderEveryStrategy) {
  // The sanitizer cannot see the synchronisation inside a packaged oneTBB, so the threads are ours.
  const tbb::global_control no_workers(tbb::global_control::max_allowed_parallelism, 1);
  const Words keys = distinct_keys(200'000);
  const Words weights(keys.size(), 50'000'000);
  const auto sketches = [] {
    return std::tuple(
        BloomFilter({.capacity = 200'000, .fpr = 1e-4}),
        BloomFilter({.bits = 999'999, .probes = 3}),
        CountMin({.width = 4096, .layout = Layout::blocked, .update = CountMin::Update::plain}),
        HyperLogLog(), ExaLogLog(), DDSketch());
  };
  const auto build = [&](const ParallelOptions& options) {
    auto all = sketches();
    Ingestor ingestor(std::apply([](auto&... each) { return SketchRefs{each...}; }, all), options);
    on_each_thread([&](std::size_t lane) {
      for (std::size_t first = lane * 10'000; lane < ingestor.lanes() && first < keys.size();
           first += ingestor.lanes() * 10'000) {
        ingestor.add_on_lane(lane, Keys(keys).slice(first, 10'000), Weights(weights).first(10'000));
      }
    });
    ingestor.flush();
    return std::apply([](auto&... each) { return std::vector{each.to_bytes()...}; }, all);
  };
  const std::vector<Bytes> serial = build({.threads = 1});
  EXPECT_TRUE(build({.threads = thread_count}) == serial);
  EXPECT_TRUE(build({.threads = thread_count, .memory_budget = 320'000}) == serial);
}

}  // namespace
}  // namespace sketchline::test
