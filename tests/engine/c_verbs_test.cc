// The C calls for the abilities that only some kinds have.
#include <thread>

#include "support/c_api.h"

namespace sketchline::test {
namespace {

class CVerbs : public CApi {
 protected:
  sketchline_sketch* filled(const std::string& kind, const Arguments& arguments = {}) {
    sketchline_sketch* const handle = create(kind, arguments);
    EXPECT_OK(sketchline_add(handle, &batch, nullptr, &error));
    return handle;
  }

  /// Takes over the handle that a call has left in `made`.
  sketchline_sketch* keep() { return handles.push_back(made), made; }

  static sketchline_value number(std::uint64_t key) { return {SKETCHLINE_U64, {.u64 = key}}; }

  sketchline_sketch* made = nullptr;
  const Words repeats{7, 8, 7, 7};
  const sketchline_keys few = keys_in(SKETCHLINE_U64, repeats.data(), repeats.size());
  const sketchline_value seven = number(7);
  std::array<std::uint8_t, 4> flags{};
  sketchline_bounds bounds{};
  std::uint64_t answer = 0;
};

TEST_F(CVerbs, FiltersAreIntersectedAndFolded) {
  const Arguments roomy{{"bits", 65536.0}, {"probes", 8.0}};
  sketchline_sketch* const filter = filled("bloom", roomy);
  sketchline_sketch* const other = create("bloom", roomy);
  EXPECT_OK(sketchline_add_if_new(other, &few, flags.data(), &error));
  EXPECT_THAT(flags, testing::ElementsAre(1, 1, 0, 0));
  EXPECT_OK(sketchline_add_u64(other, numbers[5], 1, &error));

  auto expected = BloomFilter::from_bytes(bytes_of(filter));
  expected.intersect(BloomFilter::from_bytes(bytes_of(other)));
  expected.fold(0.01);
  EXPECT_OK(sketchline_check_merge(filter, other, &error));
  EXPECT_OK(sketchline_intersect(filter, other, &error));
  EXPECT_OK(sketchline_fold(filter, 0.01, &error));
  EXPECT_EQ(bytes_of(filter), expected.to_bytes());
  EXPECT_LT(expected.size_bytes(), 1000);
  EXPECT_STATUS(INCOMPATIBLE, "different kinds",
                sketchline_check_merge(filter, create("hll"), &error));
  EXPECT_STATUS(UNSUPPORTED, "folded", sketchline_fold(create("hll"), 0, &error));
}

TEST_F(CVerbs, ABuildCountsItsCapacityAndACuckooFilterItsCopies) {
  EXPECT_OK(sketchline_build("bloom", &batch, nullptr, 0, &options, &made, &error));
  EXPECT_EQ(bytes_of(keep()), bytes_of(filled("bloom", {{"capacity", 300.0}})));
  sketchline_sketch* const cuckoo = create("cuckoo", {{"capacity", 100.0}});
  EXPECT_OK(sketchline_try_add(cuckoo, &few, flags.data(), &error));
  EXPECT_THAT(flags, testing::Each(1));
  EXPECT_OK(sketchline_copies(cuckoo, &seven, &answer, &error));
  EXPECT_EQ(answer, 3);
  EXPECT_EQ(sketchline_has(cuckoo, SKETCHLINE_REMOVING), 1);
  EXPECT_EQ(sketchline_has(made, SKETCHLINE_REMOVING), 0);
}

TEST_F(CVerbs, AnswersComeWithTheirBounds) {
  EXPECT_OK(sketchline_estimate_intersection(filled("hll"), filled("hll"), 0.99, &bounds, &error));
  EXPECT_NEAR(bounds.estimate, 300, 1);
  sketchline_sketch* const values = create("ddsketch");
  sketchline_sketch* const common = create("top-k");
  for (auto* const handle : {values, common})
    EXPECT_OK(sketchline_add(handle, &few, nullptr, &error));
  EXPECT_OK(sketchline_rank(values, 7.5, &bounds, &error));
  EXPECT_EQ(bounds.estimate, 0.75);
  sketchline_count_bounds count{};
  EXPECT_OK(sketchline_query_bounds(common, &seven, 0.99, &count, &error));
  EXPECT_EQ(count.lower, 3);
  Words heavy;
  const auto visit = [](void* list, const sketchline_value* key, const sketchline_count_bounds*) {
    static_cast<Words*>(list)->push_back(key->as.u64);
  };
  EXPECT_OK(sketchline_above(common, 0.5, 1, visit, &heavy, &answer, &error));
  EXPECT_EQ(heavy, Words{7});
}

TEST_F(CVerbs, WindowsLimitersAndGroups) {
  sketchline_sketch* const window =
      create("window", {{"of", std::string("top-k")}, {"length", 8.0}});
  EXPECT_OK(sketchline_add_at(window, Words{0, 0, 50, 51}.data(), &few, &error));
  EXPECT_OK(sketchline_query_u64(window, 7, &answer, &error));
  EXPECT_EQ(answer, 2);

  sketchline_sketch* const limiter =
      create("rate-limiter", {{"limit", 5.0}, {"length", 10.0}, {"traffic", 100.0}});
  EXPECT_OK(sketchline_allow(limiter, 0, &few, nullptr, flags.data(), &error));
  EXPECT_OK(sketchline_remaining(limiter, &seven, &answer, &error));
  EXPECT_EQ(answer, 2);

  sketchline_sketch* const groups = create("grouped", {{"of", std::string("top-k")}});
  EXPECT_OK(sketchline_add_grouped(groups, &few, &few, nullptr, &error));
  EXPECT_OK(sketchline_set_by(groups, "user", &error));
  EXPECT_EQ(Grouped::from_bytes(bytes_of(groups)).by(), "user");
  EXPECT_OK(sketchline_group(groups, &seven, &options, &made, &error));
  EXPECT_EQ(TopK::from_bytes(bytes_of(keep())).total(), 3);
  const sketchline_value nobody = number(9);
  EXPECT_OK(sketchline_group(groups, &nobody, &options, &made, &error));
  EXPECT_EQ(made, nullptr);
}

TEST_F(CVerbs, OtherSystemsSketchesGoOutAndComeIn) {
  batch.layout = SKETCHLINE_I64;
  const sketchline_sketch* const ours =
      filled("postgres-hll", {{"value_type", std::string("int64")}});
  Bytes theirs(10'000);
  std::size_t size = 0;
  EXPECT_OK(sketchline_export("postgres-hll", ours, theirs.data(), theirs.size(), &size, &error));
  const std::uint64_t seed = 0;
  EXPECT_OK(sketchline_import("postgres-hll", theirs.data(), size, "int64", &seed, &options, &made,
                              &error));
  EXPECT_EQ(bytes_of(keep()), bytes_of(ours));
  EXPECT_STATUS(INVALID_ARGUMENT, "the formats are",
                sketchline_import("hll", "", 0, nullptr, nullptr, nullptr, &made, &error));
}

TEST_F(CVerbs, ThreadsShareAConcurrentSketch) {
  for (const auto& [kind, arguments] : std::map<std::string, Arguments>{
           {"bloom", {{"capacity", 300.0}}},
           {"count-min", {{"update", std::string("plain")}, {"wide", true}}},
           {"hll", {{"dense", true}}}}) {
    sketchline_concurrent* shared = nullptr;
    EXPECT_OK(sketchline_concurrent_create(create(kind, arguments), &options, &shared, &error));
    const auto add = [&](std::size_t first) {
      const sketchline_keys half = keys_in(SKETCHLINE_U64, &numbers[first], 150);
      EXPECT_EQ(sketchline_concurrent_add(shared, &half, nullptr, nullptr), SKETCHLINE_OK);
    };
    {
      const std::jthread one(add, 0);
      const std::jthread two(add, 150);
    }
    Words answers(300);
    if (kind == "hll") {
      EXPECT_OK(sketchline_concurrent_distinct(shared, 0.99, &bounds, &error));
      EXPECT_NEAR(bounds.estimate, 300, 10);
    } else {
      EXPECT_OK(sketchline_concurrent_query(shared, &batch, answers.data(), &error));
      EXPECT_THAT(answers, testing::Each(testing::Ge(1)));
    }
    EXPECT_OK(sketchline_concurrent_snapshot(shared, &options, &made, &error));
    EXPECT_EQ(bytes_of(keep()), bytes_of(filled(kind, arguments))) << kind;
    sketchline_concurrent_free(shared);
  }
  sketchline_concurrent* none = nullptr;
  EXPECT_STATUS(UNSUPPORTED, "top-k",
                sketchline_concurrent_create(create("top-k"), nullptr, &none, &error));
}

}  // namespace
}  // namespace sketchline::test
