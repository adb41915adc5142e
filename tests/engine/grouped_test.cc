// Grouped sketches against one plain sketch for each group.
#include <map>
#include <random>

#include "support/checks.h"
#include "support/memory.h"

namespace sketchline::test {
namespace {

/// Groups of every size around the limit of a list, some of them in runs.
struct Rows {
  explicit Rows(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    while (keys.size() < 20'000) {
      const std::uint64_t group = random() % (1 + random() % 400);
      for (std::uint64_t run = group % 7 == 0 ? random() % 30 : 1; run != 0; --run) {
        groups.push_back("g" + std::to_string(group));
        keys.push_back(static_cast<double>(random() % (1 + group)) / 2 - 3);
        weights.push_back(random() % 1000 == 0 ? random() >> 31 : random() % 3);
      }
    }
  }

  void add_to(Grouped& sketch, std::size_t first = 0, std::size_t count = 20'000) const {
    const Keys names = Keys(groups).slice(first, count);
    if (!sketch.has<Weighted>()) return sketch.add(names, Keys(keys).slice(first, count));
    sketch.add(names, Keys(keys).slice(first, count), Weights(weights).subspan(first, count));
  }

  std::vector<std::string> groups;
  std::vector<double> keys;
  Words weights;
};

std::string answers_of(const AnySketch& sketch) {
  if (!sketch.has<HeavyHitters>()) return std::string(detail::chars_of(sketch->to_bytes()));
  std::string counts;
  for (const auto& [key, count] : sketch.top(1000).items)
    counts += std::to_string(Key::of(key).number().as_double()) + ":" + std::to_string(count.upper);
  return counts;
}

std::map<std::string, std::string> answers_by_group(const Grouped& sketch) {
  std::map<std::string, std::string> all;
  sketch.for_each([&](const Key& group, const AnySketch& part) {
    all[std::string(group.text())] = answers_of(part);
  });
  return all;
}

class GroupedKinds : public testing::TestWithParam<const char*> {
 protected:
  const AnySketch model{GetParam(), {}};
  const Rows rows{1};
};

TEST_P(GroupedKinds, GiveEachGroupWhatItsOwnSketchWould) {
  std::map<std::string, AnySketch> plain;
  for (std::size_t i = 0; i < 20'000; ++i) {
    AnySketch& own = plain.try_emplace(rows.groups[i], model).first->second;
    const Keys key = Keys(rows.keys).slice(i, 1);
    model.has<Weighted>() ? own.add(key, {&rows.weights[i], 1}) : own.add(key);
  }
  Grouped sketch(*model);
  rows.add_to(sketch);
  const Grouped loaded = Grouped::from_bytes(sketch.to_bytes());
  EXPECT_EQ(loaded.to_bytes(), sketch.to_bytes());
  auto answers = answers_by_group(loaded);
  ASSERT_EQ(answers.size(), plain.size());
  for (const auto& [group, own] : plain) {
    ASSERT_EQ(answers[group], answers_of(own)) << group;
    ASSERT_EQ(answers_of(sketch.get(group).value()), answers_of(own)) << group;
  }
  EXPECT_FALSE(sketch.get("absent"));
}

TEST_P(GroupedKinds, MergeIntoTheSingleStreamsAnswers) {
  Grouped whole(*model);
  rows.add_to(whole);
  Grouped merged(*model);
  for (const std::size_t part : {3, 0, 4, 2, 1}) {
    Grouped piece(*model);
    rows.add_to(piece, 4000 * part, 4000);
    merged.merge(Grouped(piece));
  }
  EXPECT_EQ(answers_by_group(merged), answers_by_group(whole));
  EXPECT_TRUE(model.has<HeavyHitters>() || merged.to_bytes() == whole.to_bytes());
}

TEST_P(GroupedKinds, AreUnchangedByAMergeThatFindsNoMemory) {
  WatchedMemory memory;
  {
    Grouped sketch(*model, {.memory = &memory});
    rows.add_to(sketch, 0, 500);
    Grouped other(*model);
    rows.add_to(other);
    const Bytes before = sketch.to_bytes();
    memory.refuse = true;
    EXPECT_FAILS(out_of_memory, "", sketch.merge(other));
    EXPECT_EQ(sketch.to_bytes(), before);
  }
  EXPECT_EQ(memory.in_use, 0);
}

INSTANTIATE_TEST_SUITE_P(All, GroupedKinds,
                         testing::Values("hll", "exaloglog", "top-k", "ddsketch"));

TEST(Grouped, ListsGroupsInTheOrderThatPeopleExpect) {
  const std::vector<Key> names{-2,
                               1.5,
                               10,
                               "2",
                               "10",
                               "",
                               "a",
                               "same long start of a name 1",
                               "same long start of a name 2"};
  const std::vector<Key> reversed(names.rbegin(), names.rend());
  Grouped sketch{HyperLogLog()};
  sketch.add(reversed, reversed);
  auto next = names.begin();
  sketch.for_each([&](const Key& name, const AnySketch& /*part*/) {
    EXPECT_EQ(name.value(), next++->value());
  });
  EXPECT_EQ(next, names.end());
}

TEST(Grouped, SkipsNullRowsAndKeepsLongKeys) {
  const std::vector<std::string> keys{std::string(252, 'a'), std::string(253, 'b'), "c", "d"};
  const std::array<std::uint8_t, 2> valid{0b1011, 0b0111};
  Grouped sketch{TopK()};
  sketch.add(Keys(Words{1, 1, 2, 3}).with_validity(valid), Keys(keys).with_validity(valid, 8));
  EXPECT_EQ(sketch.group_count(), 1);
  EXPECT_EQ(AnySketch(sketch).total(), 2);
  EXPECT_EQ(sketch.get(1)->top(2).items.at(1).key, KeyValue(keys[1]));
}

TEST(Grouped, StoresNoKeyOfADistinctCounter) {
  Grouped sketch{HyperLogLog()};
  sketch.add(std::array{"group"}, std::array{"secret"});
  EXPECT_THAT(std::string(detail::chars_of(sketch.to_bytes())),
              testing::Not(testing::HasSubstr("secret")));
}

TEST(Grouped, RefusesWhatItCannotDo) {
  const Words two{1, 2};
  Grouped values{DDSketch()};
  EXPECT_FAILS(unsupported, "cannot be grouped", Grouped(BloomFilter({.capacity = 9})));
  EXPECT_FAILS(incompatible, "need numbers", values.add(two, std::array{"a", "b"}));
  EXPECT_FAILS(invalid_argument, "groups", values.add(Words{1}, two));
  EXPECT_FAILS(overflow, "2^64", values.add(two, two, Words{~0ULL, 1}));
  EXPECT_FAILS(incompatible, "different kinds", values.merge(Grouped(TopK())));
  EXPECT_FAILS(shape_mismatch, "parameters",
               values.merge(Grouped(DDSketch({.relative_error = 0.1}))));
  EXPECT_FAILS(unsupported, "group of each key",
               AnySketch("grouped", {{"of", std::string("hll")}}).add(two));
  EXPECT_EQ(values.group_count(), 0);
}

TEST(Grouped, MergesOnlyGroupsOfOneMeaning) {
  const auto groups = [](const Key& name, const char* by) {
    Grouped sketch(HyperLogLog(), {.by = by});
    sketch.add(std::span(&name, 1), Words{1});
    return Grouped::from_bytes(sketch.to_bytes());
  };
  EXPECT_FAILS(incompatible, "named by numbers", groups(200, "").merge(groups("200", "")));
  Grouped merged = groups("NO", "");
  merged.merge(groups("SE", "country"));
  merged.merge(groups("DK", ""));
  EXPECT_FAILS(incompatible, "by 'country' with groups by 'land'",
               merged.merge(groups("FI", "land")));
  merged.set_by("land");
  merged.merge(groups("FI", "land"));
  EXPECT_EQ(merged.group_count(), 4);
}

}  // namespace
}  // namespace sketchline::test
