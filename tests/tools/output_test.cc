// What reaches a terminal, a pipe and a reader of JSON.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

using testing::HasSubstr;

class Output : public Shell {
 protected:
  std::string on_terminal(const std::string& command) const {
    write_file(folder / "shown", command);
    return output("script -qec 'bash shown' /dev/null | tr -d '\\r'");
  }
};

TEST_F(Output, OnATerminalIsAnAlignedTableWithBars) {
  write_file(folder / "t.csv", "city,k\n東京,a\n東京,a\nOslo,b\n");
  EXPECT_EQ(on_terminal("sketchline top t.csv -f k --by city"),
            "city  count  lower  upper                        key\n"
            "Oslo      1      1      1  ██████████            b\n"
            "東京      2      2      2  ████████████████████  a\n");
  EXPECT_EQ(on_terminal("sketchline distinct t.csv -f k"),
            "about 2 distinct keys (2 to 2, with 99% confidence)\n");
}

TEST_F(Output, KeysCannotDriveATerminalOrBreakARow) {
  write_file(folder / "t.csv", "\x1B]h,v\n\"\x1B[2J\t\n\xC2\x9B\x7F\",1\n\x9B\xFF,2\n");
  for (const std::string command :
       {"top t.csv -f 1", "distinct t.csv --by 1", "sample t.csv -n 9", "sample t.csv -n 9 -f 1",
        "profile t.csv", "dedup t.csv --fpr 1e-9", "top t.csv -f 1 --json",
        "top t.csv -f nothing || true"}) {
    const std::string shown = on_terminal("sketchline " + command);
    EXPECT_EQ(shown.find_first_of("\x1B\x9B\x7F"), std::string::npos) << command;
    EXPECT_THAT(shown, testing::ContainsRegex("x1b|u001b")) << command;
  }
  EXPECT_EQ(output("sketchline top t.csv -f 1 | cut -f 4-"),
            "\\x1b[2J\\x09\\x0a\\xc2\\x9b\\x7f\n\\x9b\xFF\n");
  const auto items = json("sketchline top t.csv -f 1").at("items");
  EXPECT_EQ(items[0].at("key"), "\x1B[2J\t\n\xC2\x9B\x7F");
  EXPECT_EQ(items[1].at("key_hex"), "9bff");
}

TEST_F(Output, ALongRunShowsProgressOnlyOnATerminal) {
  const std::string slow = "(seq 100000; sleep 1; seq 100000) | sketchline distinct";
  EXPECT_THAT(on_terminal(slow), HasSubstr("MB read"));
  EXPECT_EQ(run(slow).err, "");
}

TEST_F(Output, AClosedPipeEndsTheRunQuietly) {
  const Result result =
      run("seq 1000000 > keys; trap '' PIPE; sketchline dedup --fpr 1e-6 keys | head -1");
  EXPECT_EQ(result.out + result.err, "1\n");
}

TEST_F(Output, EveryCommandsHelpHasAnExample) {
  std::istringstream names(
      output("sketchline --help | sed '1,/^Subcommands/d' | awk '/^  [a-z]/ { print $1 }'"));
  int count = 0;
  for (std::string name; names >> name; ++count) {
    EXPECT_THAT(output("sketchline " + name + " --help"),
                testing::AllOf(HasSubstr("Example: sketchline " + name), HasSubstr("--backend")));
  }
  EXPECT_GE(count, 11);
}

}  // namespace
}  // namespace sketchline::test
