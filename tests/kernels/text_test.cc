// Splitting text: every back end against the reference, and the reference against known answers.
#include <random>

#include "support/checks.h"
#include "support/memory.h"

namespace sketchline::test {
namespace {

using enum Dialect::Fields;

/// Each field and then a bar, with each record in brackets.
std::string split_text(std::string_view text, Dialect dialect, Backend backend = {}) {
  Splitter splitter(backend);
  splitter.split(text, dialect);
  std::string shown = splitter.misquoted() ? "!" : "";
  for (std::size_t i = 0; i < splitter.size(); ++i) {
    shown += '[';
    for (std::size_t j = 0; j < splitter[i].size(); ++j)
      shown.append(splitter[i][j]).push_back('|');
    shown += ']';
  }
  return shown + std::to_string(splitter.lines());
}

std::string random_text(std::mt19937& random) {
  using namespace std::string_view_literals;
  constexpr std::array alphabets{",\"\n\r \ta\0"sv, "\"\",,\nabcdefgh"sv, ",\n"sv,
                                 "  \t\nabcdefghijkl"sv};
  const std::string_view alphabet = alphabets[random() % alphabets.size()];
  std::string text(random() % 300, ' ');
  for (char& byte : text) byte = alphabet[random() % alphabet.size()];
  return text;
}

TEST(Splitter, FindsTheFieldsOfEachDialect) {
  EXPECT_EQ(split_text("a b\n\nc", {}), "[a b|][|]2");
  EXPECT_EQ(split_text(" a \t b\nc \n", {blanks}), "[ a|\t b|][c||]2");
  EXPECT_EQ(split_text("a;\"b;c\"\n", {delimited, ';'}), "[a|\"b|c\"|]1");
  EXPECT_EQ(split_text("\"a,\"\"\n\",5\" nail,\"\"\r\n", {quoted}),
            "[\"a,\"\"\n\"|5\" nail|\"\"\r|]2");
  EXPECT_EQ(split_text("\"a\"b,c\n", {quoted}), "![\"a\"b|c|]1");
}

TEST(Splitter, AgreesWithTheReferenceAndReadsNothingPastTheText) {
  std::mt19937 random(1);
  GuardedPage page;
  for (int round = 0; round < 3000; ++round) {
    const std::string_view text = detail::chars_of(page.place<char>(random_text(random)));
    const Dialect dialect{static_cast<Dialect::Fields>(round % 4), ',',
                          round % 5 == 0 ? '\0' : '\n'};
    const std::string expected = split_text(text, dialect, Backend("reference"));
    for (const Backend backend : Backend::supported())
      ASSERT_EQ(split_text(text, dialect, backend), expected) << backend.name();
  }
}

TEST(RecordCutter, CutsWhereTheWholeTextSplits) {
  std::mt19937 random(2);
  for (int round = 0; round < 2000; ++round) {
    const std::string text = random_text(random);
    for (const Backend backend : Backend::supported()) {
      RecordCutter cutter({quoted}, backend);
      Splitter whole(Backend("reference"));
      for (std::size_t done = 0; done < text.size();) {
        const std::string_view piece = std::string_view(text).substr(done, random() % 140);
        whole.split(std::string_view(text).substr(0, done + piece.size()), {quoted});
        const std::size_t end =
            whole.size() == 0 ? 0 : whole[whole.size() - 1].text().end() - text.data();
        ASSERT_EQ(cutter.cut(piece), std::max(end, done) - done) << backend.name();
        done += piece.size();
      }
    }
  }
}

}  // namespace
}  // namespace sketchline::test
