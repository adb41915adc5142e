// Audits against errors that are computed here, the plain way.
#include <map>
#include <set>

#include "support/checks.h"

namespace sketchline::test {
namespace {

Recording recording_of(const Recording::Rows& rows) {
  Recording recording;
  recording.add(rows);
  return recording;
}

const Words& skewed_keys() {
  static const Words keys = bench::zipf_ranks(40'000, 20'000, 0.9, 1);
  return keys;
}

Audit audit_of(std::string_view kind, const Arguments& arguments, const AuditOptions& options = {},
               const Recording::Rows& rows = {skewed_keys()}) {
  return Auditor(kind, arguments, options).run(recording_of(rows));
}

void expect_spread(const Spread& spread, std::vector<double> errors) {
  std::sort(errors.begin(), errors.end());
  const auto at = [&](std::size_t thousandths) {
    return errors[(errors.size() * thousandths + 999) / 1000 - 1];
  };
  EXPECT_THAT((std::array{spread.median, spread.p90, spread.p99, spread.p999, spread.worst}),
              testing::ElementsAre(at(500), at(900), at(990), at(999), at(1000)));
}

TEST(Recordings, PlayBackEveryKindOfRowFromMemoryAndDisk) {
  const std::string long_text(100'000, 'x');
  const std::vector<Key> mixed{1, "", -2, "text", 0.5, long_text, "null"};
  const std::vector<std::uint8_t> validity{0x3F};
  const Words weights{1, 2, 3, 4, 5, 6, 7};
  Recording recording;
  AnySketch direct("reservoir", {{"capacity", 1e4}});
  for (int turn = 0; turn < 200; ++turn) {
    recording.add({Keys(mixed).with_validity(validity), weights, weights});
    direct.add(Keys(mixed).with_validity(validity), weights);
  }
  AnySketch replayed("reservoir", {{"capacity", 1e4}});
  std::size_t batches = 0;
  recording.replay([&](const Recording::Rows& rows) {
    replayed.add(rows.keys, rows.weights);
    EXPECT_EQ(filled<TopK>({}, rows.groups).bounds(6).upper, rows.keys.size() / 6);
    return ++batches != 0;
  });
  EXPECT_GT(batches, 1);
  EXPECT_TRUE(replayed.sample() == direct.sample());
  EXPECT_EQ(recording.total(), 200 * 21);
  EXPECT_FAILS(incompatible, "all lack", recording.add({mixed}));
  EXPECT_FAILS(overflow, "total", recording.add({weights, Words(7, ~0ULL / 4), weights}));
}

TEST(Audits, OfCountsGiveTheExactErrorsAndFlips) {
  std::map<std::uint64_t, std::uint64_t> counts;
  for (const std::uint64_t key : skewed_keys()) ++counts[key];
  std::vector<double> absolute;
  std::vector<double> relative;
  std::vector<double> of_singles;
  double flips = 0;
  for (const std::uint64_t seed : {7, 8, 9}) {
    const auto sketch = filled<CountMin>({.width = 500, .seed = seed}, skewed_keys());
    for (const auto& [key, count] : counts) {
      absolute.push_back(static_cast<double>(sketch.estimate(key) - count));
      relative.push_back(absolute.back() / static_cast<double>(count));
      if (count == 1) of_singles.push_back(absolute.back());
      flips += count <= 30 && sketch.estimate(key) > 30 ? 1 : 0;
    }
  }
  const Audit audit =
      audit_of("count-min", {{"width", 500.0}}, {.threshold = 30, .seeds = 3, .seed = 7});
  expect_spread(audit.errors.absolute, absolute);
  expect_spread(audit.errors.relative, relative);
  expect_spread(audit.bands.front().errors.absolute, of_singles);
  EXPECT_DOUBLE_EQ(audit.errors.flips->wrongly_over, flips / 3);
  EXPECT_EQ(audit.errors.flips->wrongly_under, 0);
  EXPECT_EQ(audit.errors.too_low, 0);
  const Audit::Answer& worst = audit.worst.front();
  EXPECT_EQ(worst.truth, counts.at(std::get<std::uint64_t>(*worst.question)));
  EXPECT_EQ(worst.estimate - worst.truth, audit.errors.absolute.worst);
}

TEST(Audits, OfDistinctCountsAndQuantilesGiveTheExactErrors) {
  const auto distinct =
      static_cast<double>(std::set(skewed_keys().begin(), skewed_keys().end()).size());
  std::vector<double> errors;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    errors.push_back(std::abs(
        filled<HyperLogLog>({.precision = 9, .seed = seed}, skewed_keys()).estimate() - distinct));
  }
  expect_spread(audit_of("hll", {{"precision", 9.0}}).errors.absolute, errors);

  std::vector<double> values = bench::log_normal_values(20'000, 1);
  const auto digest = filled<TDigest>({}, values);
  const Audit audit = audit_of("t-digest", {}, {}, {values});
  std::sort(values.begin(), values.end());
  std::vector<double> ranks;
  errors.clear();
  for (int step = 0; step <= 1000; ++step) {
    const double q = step / 1000.0;
    errors.push_back(std::abs(digest.quantile(q) - values[static_cast<std::size_t>(q * 19'999)]));
    ranks.push_back(bench::rank_error(values, q, digest.quantile(q)));
  }
  expect_spread(audit.errors.absolute, errors);
  expect_spread(*audit.errors.rank, ranks);
  EXPECT_FALSE(audit.promise_holds.has_value());
}

TEST(Audits, FlagAnOverfilledFilterAndNoOther) {
  const Words keys = distinct_keys(20'000);
  for (const char* kind : {"bloom", "counting-bloom", "cuckoo"}) {
    for (const double fpr : {1e-2, 1e-9}) {
      EXPECT_TRUE(
          audit_of(kind, {{"fpr", fpr}}, {.target = {.fpr = fpr}, .seeds = 2}, {keys}).passed());
      EXPECT_EQ(audit_of(kind, {{"capacity", 17'000.0}, {"fpr", fpr}}, {.seeds = 1}, {keys})
                    .promise_holds,
                false);
    }
  }
  BloomFilter filter({.capacity = 10'000});
  const auto dropped =
      std::count_if(keys.begin(), keys.end(), [&](auto key) { return !filter.add_if_new(key); });
  const Audit audit = audit_of("bloom", {{"capacity", 10'000.0}}, {.seeds = 1}, {keys});
  EXPECT_EQ(audit.errors.flips->wrongly_over, dropped);
  EXPECT_TRUE(covers(*audit.fpr, filter.current_fpr()));
}

TEST(Audits, FindABadGroupThatTheWholeHides) {
  Words keys;
  std::vector<std::string> groups;
  for (std::uint64_t row = 0; row < 50'005; ++row) {
    keys.push_back(row < 50'000 ? row % 1000 : row);
    groups.emplace_back(row < 50'000 ? "regulars" : "<b>\"rare\"</b>\n");
  }
  const AuditOptions options{.target = {.relative_error = 5}};
  EXPECT_TRUE(audit_of("count-min", {{"width", 500.0}}, options, {keys}).passed());
  const Audit audit =
      audit_of("count-min", {{"width", 500.0}}, options, {.keys = keys, .groups = groups});
  EXPECT_TRUE(audit.errors.meets_target);
  EXPECT_FALSE(audit.passed());
  EXPECT_EQ(audit.failing_groups, 1);
  EXPECT_EQ(audit.groups.front().name, KeyValue(groups.back()));
  EXPECT_THAT(to_html(audit, "<script>"),
              testing::AllOf(testing::HasSubstr("&#60;b&#62;&#34;rare&#34;&#60;/b&#62;\\x0a"),
                             testing::Not(testing::HasSubstr("<script")),
                             testing::Not(testing::HasSubstr("//"))));
}

TEST(Audits, RecommendTheSmallestSizeThatMeetsTheTarget) {
  const std::vector<std::tuple<const char*, Arguments, Target>> cases{
      {"count-min", {{"bytes", 256.0}}, {.error = 3}},
      {"bloom", {{"capacity", 100.0}}, {.fpr = 1e-4}},
      {"bloom", {{"capacity", 1e6}}, {.fpr = 1e-2}},
      {"count-min", {{"bytes", 256.0}, {"top", 10.0}}, {.error = 3}},
      {"hll", {}, {.relative_error = 0.1}},
      {"top-k", {{"capacity", 10.0}}, {.error = 20}},
      {"ddsketch", {}, {.relative_error = 0.002}}};
  for (const auto& [kind, arguments, target] : cases) {
    const Audit audit = audit_of(kind, arguments, {.target = target, .sweep = true, .seeds = 2});
    ASSERT_TRUE(audit.recommended) << kind;
    EXPECT_TRUE(
        audit_of(kind, audit.recommended->arguments, {.target = target, .seeds = 2}).passed())
        << kind;
    const auto best = std::find_if(
        audit.sizes.begin(), audit.sizes.end(),
        [&](const Audit::Size& size) { return size.arguments == audit.recommended->arguments; });
    ASSERT_NE(best, audit.sizes.begin()) << kind;
    EXPECT_FALSE(std::prev(best)->errors.meets_target) << kind;
    EXPECT_GE(std::prev(best)->bytes, best->bytes / 2) << kind;
  }
}

TEST(Audits, CheckASubsetPastTheirMemoryAndSaySo) {
  const AuditOptions small{.threshold = 30, .seeds = 2, .memory = 1 << 18};
  const Audit whole = audit_of("count-min", {{"width", 500.0}}, {.threshold = 30, .seeds = 2});
  const Audit part = audit_of("count-min", {{"width", 500.0}}, small);
  EXPECT_LE(part.checked_share, 0.25);
  EXPECT_NEAR(static_cast<double>(part.checked_keys) / static_cast<double>(whole.checked_keys),
              part.checked_share, 0.12 * part.checked_share);
  EXPECT_NEAR(part.errors.absolute.p90, whole.errors.absolute.p90, 1);
  EXPECT_THAT(findings(part), testing::Contains(testing::HasSubstr("hash-chosen")));
  const Audit filter = audit_of("bloom", {{"capacity", 4000.0}}, {.seeds = 1, .memory = 1 << 18});
  EXPECT_EQ(filter.current_fpr,
            filled<BloomFilter>({.capacity = 4000}, skewed_keys()).current_fpr());
  EXPECT_FALSE(filter.passed());
}

TEST(Audits, KeepDistinctCountsAndQuantilesExactPastTheirMemory) {
  std::vector<double> values = bench::log_normal_values(30'000, 1);
  Words groups;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (row % 5 < 3) values[row] = 5;
    groups.push_back(row % 2);
  }
  for (const char* kind : {"hll", "ddsketch", "t-digest"}) {
    for (const Recording::Rows& rows :
         {Recording::Rows{values}, {.keys = values, .groups = groups}}) {
      const Audit whole = audit_of(kind, {}, {.seeds = 2}, rows);
      const Audit part = audit_of(kind, {}, {.seeds = 2, .memory = 1 << 17}, rows);
      EXPECT_LT(part.checked_share, 0.2);
      EXPECT_GT(whole.errors.absolute.mean, 0);
      EXPECT_EQ(part.errors.absolute.mean, whole.errors.absolute.mean) << kind;
      if (whole.errors.rank) {
        EXPECT_NEAR(part.errors.rank->mean, whole.errors.rank->mean, 1e-3) << kind;
      }
    }
  }
}

TEST(Audits, JudgeByTheLimitThatIsMissedAndPromiseNothingForBareBits) {
  EXPECT_EQ(
      audit_of("count-min", {{"width", 99.0}}, {.target = {.error = 1e6, .relative_error = 0.1}})
          .judged_by,
      Audit::Scale::relative);
  EXPECT_FALSE(
      audit_of("bloom", {{"bits", 64.0}, {"probes", 3.0}}, {.seeds = 1}).promise_holds.has_value());
}

TEST(Audits, PassEveryKindWithGroupsWeightsAndSubsets) {
  const Keys keys = Keys(skewed_keys()).slice(0, 10'000);
  Words small;
  for (std::size_t row = 0; row < keys.size(); ++row) small.push_back(row % 7);
  for (const Kind* kind : kinds()) {
    if (!kind->has_plan) continue;
    for (const std::uint64_t memory : {1 << 16, 1 << 30}) {
      const Weights weights = kind->has<Weighted>() ? small : Weights();
      for (const Recording::Rows& rows : {Recording::Rows{keys}, {keys, weights, small}}) {
        const Audit audit = audit_of(kind->name, {}, {.seeds = 1, .memory = memory}, rows);
        SCOPED_TRACE(testing::PrintToString(findings(audit)) + std::string(kind->name));
        EXPECT_TRUE(audit.passed());
        EXPECT_EQ(audit.checked_share == 1, memory == 1 << 30);
        EXPECT_EQ(audit.group_count, rows.groups.size() == 0 ? 0 : rows.weights.empty() ? 7 : 6);
        EXPECT_THAT(to_html(audit, ""), testing::Not(testing::ContainsRegex("[ >'-]nan")));
      }
    }
  }
}

TEST(Audits, RefuseWhatMakesNoSense) {
  EXPECT_FAILS(invalid_argument, "only a filter", Auditor("hll", {}, {.target = {.fpr = 0.1}}));
  EXPECT_FAILS(invalid_argument, "needs a threshold",
               Auditor("top-k", {}, {.target = {.flips = 0}}));
  EXPECT_FAILS(invalid_argument, "must be 0 or more",
               Auditor("top-k", {}, {.target = {.error = NAN}}));
  EXPECT_FAILS(invalid_argument, "precision", Auditor("hll", {{"precision", 30.0}}));
  EXPECT_FAILS(invalid_argument, "no keys", Auditor("hll", {}).run(Recording()));
  EXPECT_FAILS(invalid_argument, "need numbers",
               audit_of("ddsketch", {}, {}, {std::array{"text"}}));
  EXPECT_FAILS(unsupported, "no weights", audit_of("hll", {}, {}, {Words{1}, Words{1}}));
}

TEST(Audits, NeverRecommendAWeakerPromiseThanTheTarget) {
  // A few values can all lie near the middles of wide buckets.
  const std::vector<double> values{1, 20, 20, 20, 20, 300};
  const Audit quantiles =
      audit_of("ddsketch", {}, {.target = {.relative_error = 0.005}, .sweep = true}, {values});
  const double error = plan("ddsketch", quantiles.recommended.value().arguments).guarantee.error;
  EXPECT_TRUE(error <= 0.005 && error > 0.003) << error;
  const Audit filter = audit_of("bloom", {}, {.target = {.fpr = 0.02}, .sweep = true, .seeds = 1});
  EXPECT_LE(plan("bloom", filter.recommended.value().arguments).guarantee.error, 0.02);
}

}  // namespace
}  // namespace sketchline::test
