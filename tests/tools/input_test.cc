// How the command line reads lines, fields and numbers.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

using Input = Shell;

TEST_F(Input, FilesAsPeopleSaveThemGiveTheCleanKeys) {
  for (const char* text :
       {"a\nb c\n", "a\r\nb c\r\n", "\357\273\277a\nb c", "\n\na\n \t\r\n\nb c\n\n", "a\r\r\nb c\r",
        "a\rb c\r", "\357\273\277a\r\n\357\273\277b c"}) {
    EXPECT_EQ(keys_of(text), "a|b c|");
  }
  EXPECT_EQ(keys_of("a\rb\nc\nd\n"), "a\\x0db|c|d|");
  output(R"(seq -f '𝄞%.0f' 200000 > keys; sketchline build hll keys -o plain
            for order in LE BE; do
              (printf '\xef\xbb\xbf'; cat keys) | iconv -f UTF-8 -t UTF-16$order | gzip > wide
              sketchline build hll wide -o s; cmp s plain
            done)");
  EXPECT_EQ(keys_of(""), "");
  EXPECT_EQ(keys_of("\xEF\xBB\xBF"), "");
}

TEST_F(Input, KeysAreExactBytes) {
  using namespace std::string_literals;
  EXPECT_EQ(keys_of(" A \na\0b\n\xFF\n"s), " A |a\\x00b|\xFF|"s);
}

TEST_F(Input, FieldsSplitOnRunsOfBlanksOrOnADelimiter) {
  EXPECT_EQ(keys_of("  a \t b  c\nd e\r\n", "-f 2"), "b|e|");
  EXPECT_EQ(keys_of("a,b c,d\n,,\ne,,f\ng,h\r\n", "-d , -f 2"), "b c||h|");
  EXPECT_EQ(keys_of("a b\tc\n", "-d '\\t' -f 1"), "a b|");
}

TEST_F(Input, SeveralFieldsFormOneKeyWithoutAmbiguity) {
  EXPECT_EQ(keys_of("ab c\na bc\na,b c\na b,c\n\" x\n", "-f 1 -f 2"),
            R"(ab,c|a,bc|"a,b",c|a,"b,c"|"""",x|)");
  EXPECT_EQ(keys_of("a b c \r\nd e\n", "-f -1,1"), "c,a|e,d|");
  EXPECT_COMPLAINT("sketchline distinct -f 1,2 --type number", "several fields");
  EXPECT_COMPLAINT("sketchline distinct -f -3 input", "input:2: there is no field -3");
}

TEST_F(Input, WeightsAreSummedAndMustBeWhole) {
  write_file(folder / "sales", "a 5\nb 1.15\na 2e1\nb -\nb 0.35\n");
  EXPECT_EQ(output("sketchline top -f 1 --weight 2 --weight-scale 100 sales"),
            "2500\t2500\t2500\ta\n150\t150\t150\tb\n");
  EXPECT_COMPLAINT("sketchline top -f 1 --weight 2 sales", "sales:2: '1.15' is not a weight");
  EXPECT_COMPLAINT("echo a -1 | sketchline top -f 1 --weight 2", "not a weight");
  EXPECT_COMPLAINT("echo a NaN | sketchline top -f 1 --weight 2", "not a weight");
  EXPECT_COMPLAINT("printf 'a 1%019d\\n' 0 0 > big; sketchline top --weight 2 big", "2^64");
  EXPECT_COMPLAINT("sketchline build hll --weight 2 sales -o s", "takes no --weight");
  EXPECT_EQ(
      output("printf '1 1\\n7 9\\n' | sketchline quantiles -f 1 --weight 2 -q 0.5 | cut -f 4"),
      "7.00000\n");
}

TEST_F(Input, ArchivesAreReadWholeOrNotAtAll) {
  output("seq 300000 > keys; sketchline build hll keys -o plain");
  for (const std::string tool : {"gzip", "zstd -q"}) {
    output("(head -1000 keys | " + tool + "; tail -n +1001 keys | " + tool + ") > packed");
    output(
        "sketchline build hll packed -o a; cat packed | sketchline build hll -o b; cmp a plain; "
        "cmp b plain");
    for (const std::string size : {"20", "20000", "-1"}) {
      EXPECT_COMPLAINT("head -c " + size + " packed > cut; sketchline build hll cut -o a",
                       "cut is a truncated archive");
    }
    EXPECT_COMPLAINT("cat packed keys > more; sketchline build hll more -o a",
                     "cannot decompress more");
    output("cmp a plain");
  }
  output(R"(zstd -q --long=31 < keys > long; (printf '\x5e\x2a\x4d\x18\1\0\0\0x'; cat long) > skips
            for packed in long skips; do sketchline build hll $packed -o a; cmp a plain; done)");
  EXPECT_COMPLAINT("touch empty.gz; sketchline distinct empty.gz", "truncated");
}

TEST_F(Input, ABadLineIsNamedOrSkippedAndCounted) {
  output(R"(seq -f 'k %.0f' 300000 > log; printf '\nshort\nk x\n' >> log; echo 'a b' > first)");
  EXPECT_COMPLAINT("sketchline distinct -f 2 first log --threads 3",
                   "log:300002: there is no field 2");
  EXPECT_COMPLAINT("tail -1 log | sketchline distinct -f 2 --type number",
                   "standard input:1: 'x' is not a number");
  EXPECT_COMPLAINT("echo 18446744073709551616 | sketchline distinct --type number", "fits 64 bits");
  EXPECT_EQ(run("sketchline distinct -f 2 --type number --skip-bad log").err,
            "sketchline: bad records skipped: 2\n");
}

TEST_F(Input, ABadLineIsReportedWhileThePipeStaysOpen) {
  output("sketchline build bloom -o filter; mkfifo pipe");
  EXPECT_COMPLAINT("exec 3<>pipe; echo x >&3; timeout 60 sketchline query filter --type number <&3",
                   "'x' is not a number");
}

TEST_F(Input, NumbersCompareByValueAndMissingOnesAreCounted) {
  write_file(folder / "numbers",
             "1\n01\n+1\n1.0\n 1e0 "
             "\n-0\n0\n-1\n18446744073709551615\n9007199254740993\n9007199254740992\nNA\n-\n");
  expect_count("sketchline distinct --type number numbers", 6);
  expect_count("sketchline distinct numbers", 13);
  EXPECT_EQ(run("sketchline distinct --type number numbers").err,
            "sketchline: missing values skipped: 2\n");
}

TEST_F(Input, NumbersAreNeverTakenForTheirNeighbours) {
  for (const std::string number : {"12345678901234567.1", "0.1000000000000000001", "1e-400"})
    EXPECT_COMPLAINT("echo " + number + " | sketchline distinct --type number", "--type text");
  expect_count(
      "printf '%s\\n' 0.1 0.10000000000000001 1.000000000000000056e-01 0.30000000000000004 "
      "9007199254740993.00 9007199254740993 | sketchline distinct --type number",
      3);
  const auto times = json("seq 1700000000000000001 1700000000000000002 | sketchline quantiles");
  EXPECT_GT(times.at("max").get<double>(), 1.7e18);
}

TEST_F(Input, RefusesFilesThatWouldBeMisread) {
  EXPECT_COMPLAINT("printf '\\xff\\xfea\\0\\n' | sketchline distinct", "UTF-16 that is cut short");
  EXPECT_COMPLAINT("sketchline build hll -o s; sketchline distinct s", "is a sketch");
  EXPECT_COMPLAINT("seq 9 | iconv -t UTF-16BE | sketchline distinct", "iconv -f UTF-16BE");
  EXPECT_COMPLAINT(R"(printf 'PK\3\4' | sketchline distinct)", "zip archive");
  EXPECT_COMPLAINT("sketchline build bloom -o b <&-", "cannot read standard input");
  EXPECT_COMPLAINT("seq 9 | gzip | gzip > s; sketchline distinct s", "compressed twice");
  EXPECT_COMPLAINT("seq 9 > a; tar cf b a; sketchline distinct b", "does not look like text");
  EXPECT_COMPLAINT("seq 9 | sketchline distinct -f 2 --skip-bad", "all 9 records are bad");
  EXPECT_COMPLAINT("sketchline distinct absent", "cannot read absent: No such file");
  EXPECT_COMPLAINT("sketchline distinct .", "Is a directory");
}

TEST_F(Input, TakesLongLinesUpToTheLimit) {
  expect_count(
      "for i in 1 2 1; do head -c 3000000 /dev/zero | tr '\\0' x; echo $i; done | sketchline "
      "distinct",
      2);
  EXPECT_COMPLAINT("sketchline distinct --format lines /dev/zero",
                   "/dev/zero:1: the record is longer than the limit of 64 MB");
}

TEST_F(Input, ThreadsPipesAndBackendsGiveTheSameSketch) {
  output("seq 400000 > keys");
  output(R"(for kind in bloom hll 'count-min --update plain'; do
              sketchline build $kind keys -o a --threads 1 --backend reference
              cat keys | sketchline build $kind -o b --threads 5
              cmp a b
            done)");
  output(
      "sketchline build count-min keys -o a --threads 3; cat keys | sketchline build count-min -o "
      "b --threads 3; cmp a b");
}

}  // namespace
}  // namespace sketchline::test
