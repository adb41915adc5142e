// Sliding windows and the rate limiter, against an exact history.
#include <map>
#include <random>

#include "support/checks.h"
#include "support/memory.h"

namespace sketchline::test {
namespace {

/// For each key, the times at which it counted.
class History {
 public:
  void add(std::uint64_t key, Time time, std::uint64_t weight = 1) {
    times_[key].insert(times_[key].end(), weight, time);
  }

  std::uint64_t count(std::uint64_t key, Time now, Time length) {
    const std::vector<Time>& times = times_[key];
    return static_cast<std::uint64_t>(
        std::count_if(times.begin(), times.end(), [&](Time time) { return now - time < length; }));
  }

 private:
  std::map<std::uint64_t, std::vector<Time>> times_;
};

void expect_exact_within_overhang(Time length, std::uint64_t panes) {
  constexpr std::uint64_t universe = 40;
  const SlidingWindow::Options options{.length = length, .panes = panes};
  std::vector<SlidingWindow> windows;
  for (const char* kind : {"count-min", "top-k", "hll"})
    windows.emplace_back(*AnySketch(kind, {}), options);
  windows.emplace_back(BloomFilter({.capacity = universe, .fpr = 1e-9}), options);
  const Time overhang = windows[0].overhang();
  EXPECT_LE(overhang, 2 * length / panes);

  std::mt19937_64 random(length);
  History history;
  Time now = 5'000'000;
  for (int round = 0; round < 400; ++round) {
    Words keys(1 + random() % 5);
    std::vector<Time> times;
    for (std::uint64_t& key : keys) {
      const Time step = random() % (random() % 50 == 0 ? 3 * length : length / 20 + 2);
      times.push_back(round != 0 && random() % 10 == 0 ? now - step % length : now += step);
      history.add(key = random() % universe, now);
    }
    for (SlidingWindow& window : windows) {
      if (round % 2 == 0) window.add(times, keys);
      for (std::size_t i = 0; round % 2 != 0 && i < keys.size(); ++i) window.add(times[i], keys[i]);
      if (round % 97 == 0) window = SlidingWindow::from_bytes(window.to_bytes());
    }
    double distinct = 0;
    for (std::uint64_t key = 0; key < universe; ++key) {
      const std::uint64_t count = windows[0].get<CountMin>().estimate(key);
      ASSERT_GE(count, history.count(key, now, length));
      ASSERT_LE(count, history.count(key, now, length + overhang));
      ASSERT_EQ(windows[1].get<TopK>().bounds(key).lower, count);
      ASSERT_EQ(windows[3].get<BloomFilter>().contains(key), count != 0);
      distinct += count != 0 ? 1 : 0;
    }
    ASSERT_EQ(windows[2].get<HyperLogLog>().estimate(), distinct);
  }
}

TEST(SlidingWindow, HoldsAllOfTheWindowAndNothingBeforeTheOverhang) {
  expect_exact_within_overhang(1, 8);
  expect_exact_within_overhang(7, 8);
  expect_exact_within_overhang(100, 1);
  expect_exact_within_overhang(101, 4);
  expect_exact_within_overhang(6000, 8);
}

TEST(SlidingWindow, KeepsAKeyAddedJustBeforeARotationForTheWholeLength) {
  SlidingWindow seen(BloomFilter({.capacity = 100}), {.length = 80});
  seen.add(9, "edge");
  seen.advance_to(9 + 79);
  EXPECT_TRUE(seen.get<BloomFilter>().contains("edge"));
  seen.add(0, "late");
  seen.advance_to(9 + 80 + seen.overhang());
  EXPECT_FALSE(seen.get<BloomFilter>().contains("edge"));
  seen.advance_to(9 + 79 + 79);
  EXPECT_TRUE(seen.get<BloomFilter>().contains("late"));
}

TEST(SlidingWindow, WithAMaxJumpRefusesAWildTimeButAdvancesOnPurpose) {
  SlidingWindow counts(CountMin({.bytes = 4096}), {.length = 100, .max_jump = 50});
  counts.add(1000, "a", 5);
  counts = SlidingWindow::from_bytes(counts.to_bytes());
  const Bytes before = counts.to_bytes();
  EXPECT_FAILS(time_jump, "advance_to", counts.add(1051, "b"));
  EXPECT_FAILS(time_jump, "max_jump 50",
               counts.add(std::vector<Time>{1040, ~Time{0}}, Words{1, 2}));
  SlidingWindow wild = counts;
  wild.advance_to(Time{1} << 60);
  EXPECT_FAILS(time_jump, "max_jump", counts.merge(wild));
  EXPECT_EQ(counts.to_bytes(), before);
  counts.clear();
  EXPECT_FAILS(time_jump, "max_jump", counts.add(2000, "b"));
  counts.add(1000, "a", 5);
  counts.advance_to(~Time{0} - 1);
  counts.add(std::vector<Time>{3, ~Time{0}}, Words{1, 1});
  EXPECT_EQ(counts.get<CountMin>().total(), 2);
}

TEST(SlidingWindow, TakesAQuietSpellOfAnyLengthAndKeysThatAreVeryLate) {
  SlidingWindow counts(CountMin({.bytes = 4096}), {.length = 60});
  counts.add(std::vector<Time>{0, 31, 1'000'000}, Words{1, 2, 3});
  for (Time late = 0; late < 5000; late += 1000) {
    counts.add(late, 4);
    counts.add(1'000'000, 5);
  }
  EXPECT_THAT(estimates(counts.get<CountMin>(), Words{1, 2, 3, 4, 5}),
              testing::ElementsAre(0, 0, 1, 5, 5));
}

TEST(SlidingWindow, ReportsAClockThatStandsStillAndKeepsItsKeysThroughAReset) {
  SlidingWindow seen(HyperLogLog(), {.length = 60});
  seen.add(5000, 1);
  seen.add(std::vector<Time>{100, 130}, Words{2, 3});
  seen = SlidingWindow::from_bytes(seen.to_bytes());
  const Bytes before = seen.to_bytes();
  EXPECT_FAILS(time_jump, "reset_clock", seen.add(160, 4));
  EXPECT_FAILS(time_jump, "reset_clock", seen.advance_to(160));
  EXPECT_FAILS(time_jump, "reset_clock", seen.add(std::vector<Time>{140, 160}, Words{4, 5}));
  EXPECT_EQ(seen.to_bytes(), before);
  seen.reset_clock(160);
  seen.advance_to(219);
  EXPECT_EQ(seen.get<HyperLogLog>().estimate(), 3);
  seen.advance_to(220 + seen.overhang());
  EXPECT_EQ(seen.get<HyperLogLog>().estimate(), 0);
}

TEST(SlidingWindow, MergesByTime) {
  const SlidingWindow::Options options{.length = 100};
  SlidingWindow all(DDSketch(), options);
  std::array shards{all, all, all};
  for (Time time = 0; time < 500; ++time) {
    all.add(time, time);
    shards[time < 200 ? 0 : time < 450 && time % 2 == 0 ? 1 : 2].add(time, time);
  }
  shards[0].merge(shards[2]);
  shards[0].merge(shards[1]);
  EXPECT_EQ(shards[0].to_bytes(), all.to_bytes());
  EXPECT_FAILS(shape_mismatch, "length 99", all.merge(SlidingWindow(DDSketch(), {.length = 99})));
  EXPECT_FAILS(incompatible, "different kinds", all.merge(SlidingWindow(TDigest(), options)));
}

TEST(SlidingWindow, ARotationWithoutMemoryLosesNothing) {
  WatchedMemory memory;
  SlidingWindow top(TopK(), {.length = 4, .memory = &memory});
  for (Time time = 0; time < 4; ++time) top.add(time, "a");
  const Bytes before = top.to_bytes();
  memory.refuse = true;
  EXPECT_FAILS(out_of_memory, "allocate", top.advance_to(4));
  EXPECT_EQ(top.to_bytes(), before);
}

TEST(SlidingWindow, RefusesImpossibleRequests) {
  EXPECT_FAILS(invalid_argument, "length", SlidingWindow(HyperLogLog(), {}));
  EXPECT_FAILS(invalid_argument, "panes", SlidingWindow(HyperLogLog(), {.length = 9, .panes = 0}));
  EXPECT_FAILS(unsupported, "scalable-bloom", SlidingWindow(ScalableBloom(), {.length = 9}));
  SlidingWindow window(HyperLogLog(), {.length = 9});
  EXPECT_FAILS(unsupported, "kind window", SlidingWindow(window, {.length = 9}));
  EXPECT_FAILS(incompatible, "not bloom", window.get<BloomFilter>());
  EXPECT_FAILS(unsupported, "no weights", window.add(0, 1, 2));
  EXPECT_FAILS(invalid_argument, "no parameter 'fpr'",
               AnySketch("window", {{"of", std::string("hll")}, {"fpr", 0.1}}));
}

/// Returns the share of the refusals that the stated bound does not explain.
double unexplained_refusals(std::uint64_t traffic) {
  constexpr std::uint64_t limit = 20;
  constexpr Time length = 200;
  WatchedMemory memory;
  RateLimiter batched({.limit = limit, .length = length, .traffic = traffic, .memory = &memory});
  RateLimiter single = batched;
  memory.refuse = true;
  const Words stream = bench::zipf_ranks(60'000, 20'000, 1.0, 1);
  const Words costs = bench::zipf_ranks(stream.size(), 4, 0.5, 2);
  History admitted;
  double refusals = 0;
  double unexplained = 0;
  std::vector<std::uint8_t> allowed(50);
  for (Time now = 0; now < stream.size() / 50; ++now) {
    const auto keys = std::span(stream).subspan(now * 50, 50);
    batched.allow(now, keys, Weights(costs).subspan(now * 50, 50), allowed);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const std::uint64_t cost = costs[now * 50 + i];
      EXPECT_EQ(single.allow(now, keys[i], cost), allowed[i] == 1);
      if (allowed[i] == 1) {
        admitted.add(keys[i], now, cost);
        EXPECT_LE(admitted.count(keys[i], now, length), limit);
      } else {
        const std::uint64_t own = admitted.count(keys[i], now, length + single.overhang()) + cost;
        refusals += 1;
        unexplained += static_cast<double>(own) + single.error_bound() <= limit ? 1 : 0;
      }
    }
  }
  EXPECT_GT(refusals, 10'000);
  return unexplained / refusals;
}

TEST(RateLimiter, NeverAdmitsTooMuchAndRefusesEarlyOnlyWithinItsBound) {
  EXPECT_LE(unexplained_refusals(10'000), 0.01);
  EXPECT_LE(unexplained_refusals(500), 0.01);
}

TEST(RateLimiter, RefusedRequestsUseNothingAndAWildTimeResetsNothing) {
  RateLimiter limiter({.limit = 3, .length = 100, .traffic = 1000, .max_jump = 500});
  EXPECT_FALSE(limiter.allow(0, "a", 4));
  EXPECT_EQ(limiter.remaining("a"), 3);
  std::vector<std::uint8_t> allowed(5);
  limiter.allow(0, std::vector{"a", "a", "b", "a", "a"}, allowed);
  EXPECT_THAT(allowed, testing::ElementsAre(1, 1, 1, 1, 0));
  EXPECT_FAILS(time_jump, "max_jump", EXPECT_FALSE(limiter.allow(1'000'000, "b")));
  for (Time now = 1; now < 100; ++now) EXPECT_FALSE(limiter.allow(now, "a"));
  limiter.advance_to(100 + limiter.overhang());
  EXPECT_EQ(limiter.remaining("a"), 3);
  EXPECT_FAILS(invalid_argument, "traffic", RateLimiter({.limit = 1, .length = 1}));
}

TEST(RateLimiter, WorksAfterAQuietSpellEvenIfAReleaseSavedIt) {
  RateLimiter limiter({.limit = 1, .length = 60, .traffic = 100});
  EXPECT_TRUE(limiter.allow(0, "a") && !limiter.allow(31, "a") && limiter.allow(100'000, "a"));
  EXPECT_TRUE(RateLimiter::load(SKETCHLINE_RELEASED "/0.1.0/rate_limiter.sketch").allow(9999, 1));
}

TEST(RateLimiter, ReportsAFirstTimeInTheWrongUnitAndCanBeReset) {
  RateLimiter limiter({.limit = 5, .length = 60, .traffic = 100});
  constexpr Time start = 1'700'000'000;
  EXPECT_TRUE(limiter.allow(1000 * start, "a") && limiter.allow(start, "a"));
  EXPECT_FAILS(time_jump, "reset_clock", EXPECT_TRUE(limiter.allow(start + 60, "a")));
  limiter.reset_clock(start + 60);
  EXPECT_EQ(limiter.remaining("a"), 3);
  for (Time minute = 1; minute < 1440; ++minute)
    ASSERT_TRUE(limiter.allow(start + 60 * minute, "a"));
}

}  // namespace
}  // namespace sketchline::test
