// Files that a release saved: each opens, answers as it did, and merges with today's sketches.
#include "released/recipes.h"
#include "support/checks.h"

namespace sketchline::test {
namespace {

const std::filesystem::path release = SKETCHLINE_RELEASED "/0.1.0";

class Released : public testing::TestWithParam<Recipe> {
 protected:
  const std::filesystem::path path = release / (GetParam().name + ".sketch");
};

INSTANTIATE_TEST_SUITE_P(All, Released, testing::ValuesIn(recipes()),
                         testing::PrintToStringParamName());

TEST_P(Released, OpensWholeAndAnswersAlike) {
  const AnySketch stored = AnySketch::load(path);
  EXPECT_THAT("\n" + read_file(release / "answers.txt"),
              testing::HasSubstr("\n" + GetParam().name + ": " + interview(stored) + "\n"));
  EXPECT_EQ(detail::chars_of(stored->to_bytes()), read_file(path));
}

// A sketch that is built today from the same rows must be able to take the stored one's place.
TEST_P(Released, MergesWithANewSketchOfTheSameOptions) {
  const AnySketch stored = AnySketch::load(path);
  const AnySketch later = cook(GetParam(), GetParam().rows);
  if (!stored.has<Merging>()) {
    EXPECT_EQ(interview(stored), interview(cook(GetParam())));
    return;
  }
  for (const bool stored_first : {true, false}) {
    const auto merged_with = [&](const AnySketch& earlier) {
      AnySketch merged = stored_first ? earlier : later;
      merged.merge(stored_first ? later : earlier);
      return merged;
    };
    const AnySketch merged = merged_with(stored);
    if (!stored.has<Sampling>()) {
      const Bytes rebuilt = cook(GetParam())->to_bytes();
      EXPECT_EQ(interview(merged), interview(merged_with(AnySketch::from_bytes(rebuilt))));
      continue;
    }
    // Which rows a merge draws is not promised.
    EXPECT_EQ(merged.total(), stored.total() + later.total());
    EXPECT_GE(merged.sample().size(), stored.sample().size());
  }
}

TEST(ReleasedFiles, CoverEveryKind) {
  for (const Kind* kind : kinds())
    EXPECT_THAT(recipes(), testing::Contains(testing::Field(&Recipe::kind, kind->name)));
}

}  // namespace
}  // namespace sketchline::test
