// --by, and groups by time.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

class Groups : public Shell {
 protected:
  std::string minute_of(const std::string& time, const std::string& options = "") const {
    return "echo '" + time + "' | sketchline distinct -d '|' --by 1:minute " + options;
  }
};

TEST_F(Groups, EachSummaryAnswersForEachGroup) {
  write_file(folder / "t.csv", "n,k,v\n10,a,1\n9,b,2\n10,b,3\n10,b,4\n9,c,\n");
  EXPECT_EQ(output("sketchline distinct t.csv -f k --by n"), "9\t2\t2\t2\n10\t2\t2\t2\n");
  EXPECT_EQ(output("sketchline top t.csv -f k --by n --weight v -n 1"),
            "9\t2\t2\t2\tb\n10\t7\t7\t7\tb\n");
  EXPECT_EQ(output("sketchline quantiles t.csv -f v --by n,k -q 1 | cut -f 1,3"),
            "10,a\t1\n10,b\t4\n9,b\t2\n");
  const auto groups = json("sketchline top t.csv -f k --by n --share 0.6").at("groups");
  EXPECT_EQ(groups[1].at("group"), "10");
  EXPECT_EQ(groups[1].at("items")[0].at("key"), "b");
  EXPECT_EQ(json("sketchline distinct --by 1").at("groups").size(), 0);
  EXPECT_COMPLAINT("sketchline build bloom --by n t.csv -o s", "--by");
}

TEST_F(Groups, TimesOfEveryUsualSpellingFallInOneMinute) {
  for (const char* time :
       {"2015-05-17T10:05:03Z", "2015-05-17 10:05", "2015-05-17T12:05:59.999+02:00",
        "2015-05-16t23:35:00,5-1030", "2015/05/17 10:05:60 UTC", "20150517T100503Z", "201505171005",
        "[17/May/2015:03:05:03 -0700]", "1431857103", "1431857103.25", "1431857103000",
        "1431857103000000", "1431857103000000000"}) {
    EXPECT_EQ(output(minute_of(time)), "2015-05-17T10:05Z\t1\t1\t1\n") << time;
  }
  EXPECT_EQ(output(minute_of("17.05.2015 11:05 +0100", "--time-format '%d.%m.%Y %H:%M %z'")),
            "2015-05-17T10:05Z\t1\t1\t1\n");
  for (const auto& [time, format] : {std::pair("1431857103 +0200", "%s %z"),
                                     {"1431857103.25", "%s.%f"},
                                     {"17.05.2015 10:05:03.250 AM", "%d.%m.%Y %I:%M:%S.%f %p"}}) {
    EXPECT_EQ(
        output("export TZ=EST5; " + minute_of(time, "--time-format '" + std::string(format) + "'")),
        "2015-05-17T10:05Z\t1\t1\t1\n")
        << format;
  }
  for (const std::string format :
       {"%G-W%V-%u %R", "%F %I:%M", "%F %H:%M %p", "%F", "%F %R %Z", "%"}) {
    EXPECT_COMPLAINT("sketchline distinct --by 1:minute --time-format '" + format + "'",
                     "--time-format");
  }
  EXPECT_COMPLAINT("echo 01.03.26 | sketchline distinct --by 1:day --time-format %d.%m.%Y",
                   "01.03.26");
  EXPECT_EQ(
      output("printf '1969-12-31T23:59\\n20240229\\n' | sketchline distinct --by 1:day | cut -f 1"),
      "1969-12-31\n2024-02-29\n");
  for (const char* time :
       {"01/02/2024", "45123", "2015-05-17", "[17/May/2015:10:05:03", "2023-02-29",
        "2015-05-17T25:00", "2015-05-17 10:05 PST", "17/Mai/2015:10:05:03"})
    EXPECT_COMPLAINT(minute_of(time), "--time-format");
}

TEST_F(Groups, AreSavedMergedAndShownWhateverTheThreads) {
  output(
      "seq 300000 | awk '{ print $1 % 3 ? $1 % 20011 : $1 % 5, $1 * 7 % 9001 }' > all; split -n "
      "l/2 all");
  for (const std::string command : {"distinct", "quantiles"}) {
    const std::string run = "sketchline " + command + " -f 2 --by 1 ";
    output(run + "all -o whole --threads 1 > shown; for x in xaa xab; do " + run +
           "$x -o $x.s --threads 3; done");
    output(
        "sketchline merge xab.s xaa.s -o both; cmp both whole; sketchline info both | sed "
        "'1,/^$/d' | cmp - shown");
  }
  output("sketchline build top-k --type number -f 2 --by 1 all -o top");
  EXPECT_EQ(json("sketchline info top").at("groups").size(), 20'011);
  EXPECT_COMPLAINT("sketchline merge top whole -o both", "different kinds");
}

TEST_F(Groups, OfDifferentUnitsOfTimeDoNotMerge) {
  output("echo 2015-05-18T09:30 a > log");
  output("for unit in hour day; do sketchline distinct -f 2 --by 1:$unit log -o $unit; done");
  EXPECT_COMPLAINT("sketchline merge hour day -o both", "by 'hour' with groups by 'day'");
}

TEST_F(Groups, OfDifferentColumnsMergeOnlyIfTheUserSaysSo) {
  write_file(folder / "t.csv", "user,Country,land,status\nann,NO,SE,200\n");
  output(
      "for by in Country country land; do sketchline distinct -f user --by $by t.csv -o $by.s; "
      "done");
  output("sketchline merge Country.s country.s -o both");
  EXPECT_COMPLAINT("sketchline merge country.s land.s -o both", "merge --by");
  output(
      "sketchline merge country.s land.s --by country -o both; sketchline merge both country.s -o "
      "both");
  EXPECT_EQ(json("sketchline info both").at("groups").size(), 2);
}

TEST_F(Groups, ThatAReleaseSavedMergeWithNewOnesOfTheSameOptions) {
  output("cp '" SKETCHLINE_RELEASED "'/0.1.0/command-line/* .; sed -i s/ann/di/ visits.csv");
  for (const auto& [stored, by] :
       {std::pair("by_status", "status"), {"by_status_and_hour", "status,time:hour"}}) {
    output("sketchline distinct visits.csv -f user -o new --by " + std::string(by));
    output("sketchline merge " + std::string(stored) + ".sketch new -o both");
    EXPECT_EQ(json("sketchline info both").at("groups")[0].at("estimate"),
              std::string(by) == "status" ? 3 : 2);
  }
}

TEST_F(Groups, AndOtherSavedSketchesDoNotDependOnThreads) {
  output("seq 200000 | awk '{ print $1 % 3, $1 * $1 % 90001 }' > all");
  for (const std::string job :
       {"build count-min --bytes 4KB", "build t-digest", "build reservoir", "top", "top --by 1"}) {
    output("for n in 1 3; do sketchline " + job + " -f 2 all -o $n --threads $n; done; cmp 1 3");
  }
}

TEST_F(Groups, AMillionSmallOnesFitIn300Megabytes) {
  if (*SKETCHLINE_SANITIZE != 0) GTEST_SKIP() << "sanitizers multiply the memory";
  output("for key in 1000 2000 3000; do seq -f \"user%.0f $key\" 1000000; done > rows");
  for (const std::string command : {"distinct", "top", "quantiles -q 0.5"}) {
    const Result result = run("env time -f %M sketchline " + command +
                              " -f 2 --by 1 rows -o saved | cut -f 1 | uniq | wc -l");
    EXPECT_EQ(result.out, "1000000\n");
    EXPECT_LT(1024 * std::stod(result.err), 300e6) << command;
  }
}

}  // namespace
}  // namespace sketchline::test
