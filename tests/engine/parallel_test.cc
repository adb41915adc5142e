#include <sketchline/parallel.h>

#include <map>

#include "parallel/cores.h"
#include "support/checks.h"
#include "support/memory.h"
#include "support/variants.h"

namespace sketchline::test {
namespace {

constexpr std::size_t ample = std::size_t{1} << 30;

const Words& stream() {
  static const Words keys = bench::zipf_ranks(240'000, 100'000, 0.9, 1);
  return keys;
}

class Parallel : public testing::TestWithParam<Variant> {};
INSTANTIATE_TEST_SUITE_P(All, Parallel, testing::ValuesIn(variants()),
                         testing::PrintToStringParamName());

TEST_P(Parallel, GivesTheSerialBytesOrRepeatsBetweenTheTruthAndPlain) {
  if (GetParam().has<Multiset>()) GTEST_SKIP() << "the stream repeats keys too often";
  const Words noise = distinct_keys(stream().size());
  const std::vector<std::uint8_t> bitmap(noise.begin(), noise.end());
  const Keys keys = Keys(stream()).with_validity(bitmap, 5);
  Variant bound = GetParam();
  if (bound.kind == "count-min") bound.arguments["update"] = std::string("plain");
  AnySketch serial = bound.make();
  serial.add(keys);
  Words truth(100'000);
  for (std::size_t row = 0; row < keys.size(); ++row)
    truth[stream()[row]] += keys.is_null(row) ? 0 : 1;

  for (const auto& [threads, budget] :
       {std::pair<std::size_t, std::size_t>{2, ample}, {7, ample}, {3, 0}}) {
    const auto build = [&, options = ParallelOptions{threads, budget}](const Variant& variant) {
      AnySketch sketch = variant.make();
      parallel_add(*sketch, keys, options);
      return sketch;
    };
    const AnySketch sketch = build(GetParam());
    EXPECT_EQ(sketch->to_bytes(),
              (GetParam().ignores_order ? serial : build(GetParam()))->to_bytes());
    if (!sketch.has<Frequency>() || GetParam().ignores_order) continue;
    const Keys some = Keys(stream()).slice(0, 2000);
    const Words counts = key_answers(sketch, some);
    const Words ceilings = key_answers(serial, some);
    for (std::size_t i = 0; i < counts.size(); ++i) {
      ASSERT_GE(counts[i], truth[stream()[i]]);
      if (bound.kind != "count-min") continue;
      ASSERT_LE(counts[i], ceilings[i]);
    }
  }
}

TEST(Ingestor, SharesATableInPartsOnEveryBackend) {
  for (const Variant& variant : variants()) {
    if (!variant.ignores_order) continue;
    const Keys keys = Keys(stream()).slice(0, 300);
    AnySketch serial = variant.make();
    serial.add(keys);
    for (const Backend backend : Backend::supported()) {
      AnySketch sketch = variant.make({.backend = backend});
      Ingestor({*sketch}, {.threads = 5, .memory_budget = 0}).add(keys);
      EXPECT_EQ(sketch->to_bytes(), serial->to_bytes()) << variant << " on " << backend.name();
    }
  }
}

TEST(Ingestor, FeedsSeveralSketchesAcrossBatchesAndFlushes) {
  const BloomFilter::Options filter_options{.capacity = 100'000};
  const CountMin::Options count_options{.update = CountMin::Update::plain};
  BloomFilter filter(filter_options);
  CountMin counts(count_options);
  HyperLogLog counter({.seed = 9});
  Ingestor ingestor({filter, counts, counter}, {.threads = 3});
  const Keys keys(stream());
  ingestor.add(keys.slice(0, 100'000));
  ingestor.flush();
  EXPECT_EQ(counts.total(), 100'000);
  ingestor.add(keys.slice(100'000, 10));
  ingestor.add(keys.slice(100'010, keys.size()));
  ingestor.flush();
  EXPECT_EQ(filter.to_bytes(), filled<BloomFilter>(filter_options, keys).to_bytes());
  EXPECT_EQ(counts.to_bytes(), filled<CountMin>(count_options, keys).to_bytes());
  EXPECT_EQ(counter.to_bytes(), filled<HyperLogLog>({.seed = 9}, keys).to_bytes());
}

TEST(Ingestor, WidensCountersUnderAnyBudget) {
  const CountMin::Options options{.bytes = 1 << 17, .update = CountMin::Update::plain};
  const Words weights(stream().size(), 1'000'000);
  CountMin serial(options);
  serial.add(Words{1});
  serial.add(stream(), weights);
  serial.add(Words{2});
  ASSERT_TRUE(serial.wide());
  for (const std::size_t budget : {ample, std::size_t{0}}) {
    CountMin counts(options);
    Ingestor ingestor({counts}, {.threads = 4, .memory_budget = budget});
    ingestor.add(Words{1});
    ingestor.add(stream(), weights);
    ingestor.add(Words{2});
    ingestor.flush();
    EXPECT_EQ(counts.to_bytes(), serial.to_bytes());
  }
}

TEST(Ingestor, KeepsItsCopiesWithinTheBudget) {
  const Words keys = distinct_keys(600'000);
  BloomFilter large({.capacity = 4'000'000});
  HyperLogLog small;
  WatchedMemory memory;
  Ingestor ingestor({large, small}, {.threads = 16, .memory_budget = 8 << 20, .memory = &memory});
  ingestor.add(keys);
  ingestor.flush();
  EXPECT_GT(memory.peak, 0);
  EXPECT_LE(memory.peak, 8 << 20);
  EXPECT_EQ(count_found(large, keys), keys.size());
}

TEST(Ingestor, RefusesABadBatchBeforeAnySketchSeesIt) {
  BloomFilter filter({.capacity = 10});
  CountMin counts;
  counts.add(1, ~std::uint64_t{0} - 3);
  Ingestor ingestor({filter, counts}, {.threads = 2});
  ingestor.add_on_lane(1, Words{2, 2});
  EXPECT_FAILS(overflow, "2^64 - 1", ingestor.add(Words{3, 3}));
  EXPECT_FAILS(invalid_argument, "weights", ingestor.add(Words{3}, Words{}));
  EXPECT_FAILS(invalid_argument, "no lane 2", ingestor.add_on_lane(2, Words{3}));
  ingestor.flush();
  EXPECT_FALSE(filter.contains(3));
  EXPECT_EQ(counts.estimate(2), 2);
  EXPECT_FAILS(invalid_argument, "twice", Ingestor({filter, filter}));
  EXPECT_FAILS(invalid_argument, "at most 1024", Ingestor({filter}, {.threads = 1025}));
}

TEST(Ingestor, AFlushThatFailedCanBeTriedAgain) {
  WatchedMemory memory;
  const CountMin::Options options{
      .width = 64, .update = CountMin::Update::plain, .memory = &memory};
  Words weights(5000, 1);
  weights.back() = std::uint64_t{1} << 33;
  const Keys keys = Keys(stream()).slice(0, weights.size());
  CountMin serial(options);
  serial.add(keys, weights);
  CountMin counts(options);
  Ingestor ingestor({counts}, {.threads = 2, .memory_budget = 0});
  ingestor.add(keys, weights);
  memory.refuse = true;
  EXPECT_FAILS(out_of_memory, "allocate", ingestor.flush());
  memory.refuse = false;
  ingestor.flush();
  EXPECT_EQ(counts.to_bytes(), serial.to_bytes());
}

TEST(Ingestor, FollowsASketchThatWasReplacedBetweenFlushes) {
  BloomFilter filter({.capacity = 1000});
  Ingestor ingestor({filter}, {.threads = 2, .memory_budget = 0});
  ingestor.add(Words{1});
  ingestor.flush();
  filter = BloomFilter({.capacity = 10, .seed = 5});
  ingestor.add(Words{2});
  ingestor.flush();
  EXPECT_TRUE(filter.contains(2));
}

TEST(Ingestor, UsesFewerLanesForSketchesThatCannotBeShared) {
  HyperLogLog counter;
  DDSketch values;
  EXPECT_EQ(Ingestor({counter}, {.threads = 8, .memory_budget = 40'000}).lanes(), 3);
  EXPECT_FAILS(incompatible, "need numbers", Ingestor({counter, values}).add(std::vector{"a"}));
  EXPECT_TRUE(counter.empty());
}

TEST(Ingestor, AcceptsDifferentKindsOfKeyOnDifferentLanes) {
  HyperLogLog counter;
  Ingestor ingestor({counter}, {.threads = 2});
  ingestor.add_on_lane(0, Words{42});
  ingestor.add_on_lane(1, std::vector{"42"});
  ingestor.flush();
  EXPECT_NEAR(counter.estimate(), 2, 1e-6);
}

TEST(ParallelAdd, LeavesASmallBatchSerial) {
  WatchedMemory memory;
  CountMin counts({.bytes = 1024});
  const Keys keys = Keys(stream()).slice(0, 20'000);
  parallel_add(counts, keys, {.threads = 8, .memory = &memory});
  EXPECT_EQ(memory.allocations, 0);
  EXPECT_EQ(counts.to_bytes(), filled<CountMin>({.bytes = 1024}, keys).to_bytes());
}

TEST(Cores, AreLimitedByTheTightestQuotaOfAnyGroupAbove) {
  const auto quota_with = [](const std::map<std::string, std::string>& files) {
    const Folder root;
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((root / name).parent_path());
      write_file(root / name, text);
    }
    return detail::cpu_quota(root.path());
  };
  const std::string list = "proc/self/cgroup";
  EXPECT_EQ(quota_with({}), std::nullopt);
  EXPECT_EQ(quota_with({{list, "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}),
            std::nullopt);
  EXPECT_EQ(quota_with({{list, "0::/\n"}, {"sys/fs/cgroup/cpu.max", "50000 100000\n"}}), 1);
  EXPECT_EQ(quota_with({{list, "0::/pod/app\n"},
                        {"sys/fs/cgroup/pod/cpu.max", "250000 100000\n"},
                        {"sys/fs/cgroup/pod/app/cpu.max", "800000 100000\n"}}),
            3);
  EXPECT_EQ(quota_with({{list, "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            2);
}

}  // namespace
}  // namespace sketchline::test
