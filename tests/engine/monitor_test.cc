#include <map>

#include "support/checks.h"

namespace sketchline::test {
namespace {

Monitor::Observation watch(const char* kind, const Arguments& arguments, const Keys& keys,
                           const Monitor::Options& options = {}) {
  Monitor monitor(AnySketch(kind, arguments), options);
  monitor.add(keys);
  return monitor.observe();
}

TEST(Monitors, LeaveTheSketchAsItWouldBe) {
  const Words keys = bench::zipf_ranks(30'001, 20'000, 0.5, 1);
  const std::vector<std::uint8_t> validity(keys.size() / 8 + 1, 0xEF);
  const Keys rows = Keys(keys).with_validity(validity);
  for (AnySketch plain :
       {AnySketch("bloom", {{"capacity", 1e4}}), AnySketch("count-min", {{"top", 5.0}}),
        AnySketch("hll", {}), AnySketch("scalable-bloom", {})}) {
    Monitor monitor(plain, {.max_keys = 64});
    const auto fill = [&](auto& sketch) {
      sketch.add(rows);
      sketch.add("one more");
      if (plain.has<Weighted>()) sketch.add(rows, keys);
    };
    fill(monitor);
    fill(plain);
    EXPECT_EQ(monitor.sketch()->to_bytes(), plain->to_bytes()) << plain.kind().name;
    EXPECT_EQ(monitor.observe().lost_keys, 0);
    EXPECT_THAT(monitor.observe().tracked_keys, testing::AllOf(testing::Gt(0), testing::Le(64)));
  }
}

TEST(Monitors, FlagAnOverfilledFilterAndNoOther) {
  for (const char* kind : {"bloom", "counting-bloom"}) {
    for (const double fpr : {1e-2, 1e-9}) {
      const Arguments size{{"capacity", 50'000.0}, {"fpr", fpr}};
      EXPECT_TRUE(watch(kind, size, distinct_keys(50'000)).healthy()) << kind << fpr;
      EXPECT_FALSE(watch(kind, size, distinct_keys(60'000)).promise_holds) << kind << fpr;
    }
  }
  const auto filter = filled<BloomFilter>({.capacity = 50'000}, distinct_keys(100'000));
  EXPECT_TRUE(covers(watch("bloom", {{"capacity", 50'000.0}}, distinct_keys(100'000)).error,
                     filter.current_fpr()));
  EXPECT_TRUE(watch("scalable-bloom", {}, distinct_keys(100'000)).healthy());
  EXPECT_FALSE(watch("cuckoo", {{"capacity", 1e4}}, distinct_keys(10'000), {.max_error = 1e-3})
                   .within_limit);
}

TEST(Monitors, SeeLookupsThatWereChosenToCollide) {
  Monitor monitor(AnySketch("bloom", {{"capacity", 1000.0}}));
  monitor.add(distinct_keys(1000));
  Words asked = distinct_keys(20'000, 1000);
  Words answers(asked.size());
  Monitor fair = monitor;
  fair.query(asked, answers);
  EXPECT_TRUE(fair.observe().healthy());
  EXPECT_TRUE(covers(*fair.observe().lookup_error, fair.observe().error.estimate));

  std::erase_if(asked, [&](std::uint64_t key) { return monitor.sketch().query(key) == 0; });
  monitor.query(asked, std::span(answers).first(asked.size()));
  EXPECT_EQ(monitor.observe().lookup_error->estimate, 1);
  EXPECT_FALSE(monitor.observe().promise_holds);
}

TEST(Monitors, FollowRemovalsAndSeeAWrongOne) {
  Monitor monitor(AnySketch("cuckoo", {{"capacity", 2000.0}}));
  std::vector<std::uint8_t> removed(1000);
  monitor.add(distinct_keys(2000));
  monitor.remove(distinct_keys(1000), removed);
  EXPECT_TRUE(monitor.observe().healthy());
  monitor.remove(distinct_keys(1000, 2000), removed);
  EXPECT_EQ(monitor.observe().lost_keys, std::count(removed.begin(), removed.end(), 1));
  EXPECT_FALSE(monitor.observe().promise_holds);
  monitor.clear();
  EXPECT_TRUE(monitor.observe().healthy());
}

TEST(Monitors, BoundTheRealErrorOfCountMinAndFlagAnUndersizedOne) {
  const Words keys = bench::zipf_ranks(300'000, 100'000, 0.8, 1);
  std::map<std::uint64_t, std::uint64_t> counts;
  for (const std::uint64_t key : keys) ++counts[key];
  for (const std::uint64_t bytes : {1 << 14, 1 << 20}) {
    const auto sketch = filled<CountMin>({.bytes = bytes}, keys);
    std::vector<double> errors;
    for (const auto& [key, count] : counts)
      errors.push_back(static_cast<double>(sketch.estimate(key) - count));
    const auto seen = watch("count-min", {{"bytes", bytes}}, keys, {.max_error = 10});
    EXPECT_TRUE(covers(seen.error, bench::quantile(errors, 0.99))) << bytes;
    EXPECT_LT(seen.error.upper, seen.promised);
    EXPECT_LT(seen.tracked_share, 0.1);
    EXPECT_TRUE(seen.promise_holds);
    EXPECT_EQ(seen.healthy(), bytes == 1 << 20);
  }
}

TEST(Monitors, KeepSomeKeysOfALongStreamOfFew) {
  const Words keys = bench::zipf_ranks(300'000, 100, 0, 1);
  const auto seen = watch("count-min", {{"width", 8.0}}, keys, {.max_error = 10, .max_keys = 256});
  EXPECT_GE(seen.tracked_keys, 16);
  EXPECT_FALSE(seen.healthy());
}

TEST(Monitors, CheckADistinctCount) {
  const Words keys = distinct_keys(200'000);
  const auto seen = watch("hll", {}, keys);
  EXPECT_TRUE(seen.healthy());
  EXPECT_TRUE(covers(seen.error, filled<HyperLogLog>({}, keys).estimate() / 200'000 - 1));
  EXPECT_TRUE(watch("exaloglog", {}, Keys()).healthy());

  // Keys whose hashes all end in a 1 leave every register at its lowest rank.
  Words hidden = keys;
  std::erase_if(hidden, [](std::uint64_t key) { return Hasher().hash(key).bits % 2 == 0; });
  EXPECT_FALSE(watch("hll", {}, hidden).promise_holds);
}

TEST(Monitors, RefuseWhatTheyCannotWatch) {
  EXPECT_FAILS(unsupported, "not ddsketch", Monitor(AnySketch("ddsketch", {})));
  EXPECT_FAILS(invalid_argument, "empty", Monitor(AnySketch(filled<HyperLogLog>({}, Words{1}))));
  Monitor monitor(AnySketch("count-min", {}));
  EXPECT_FAILS(overflow, "total",
               monitor.add(distinct_keys(4096), Words(4096, std::uint64_t{1} << 52)));
  EXPECT_TRUE(monitor.sketch()->empty());
}

}  // namespace
}  // namespace sketchline::test
