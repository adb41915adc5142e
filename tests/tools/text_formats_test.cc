// Tables, JSON Lines, logs and NUL-separated records.
#include <random>
#include <regex>

#include "tools/shell.h"

namespace sketchline::test {
namespace {

using namespace std::string_literals;

class Tables : public Shell {
 protected:
  std::string column(const std::string& text, const std::string& options) const {
    return keys_of(text, options, "t.csv");
  }
  std::string refusal(const std::string& text, const std::string& options) const {
    write_file(folder / "t.csv", text);
    return complaint("sketchline distinct t.csv " + options);
  }
};

#define EXPECT_REFUSAL(text, options, words) \
  EXPECT_THAT(refusal(text, options), testing::HasSubstr(words))

TEST_F(Tables, AsPeopleSaveThemGiveTheCleanKeys) {
  for (const char* text : {
           "id,city\n1,Oslo\n2,San José\n",
           "\xEF\xBB\xBF\"id\",\"city\"\r\n\"1\",\"Oslo\"\r\n\"2\",\"San José\"",
           "\n,\nID , CITY \n\n1,Oslo\n,\n \n2,San José\n,\n",
           "id;city\n1,5;Oslo\n2,5;San José\n",
           "sep=;\nid;city\n1;Oslo\n2;San José\n",
           "id\tcity\n1\tOslo\n2\tSan José\n",
           "id|city\n1|Oslo\n2|San José\n",
           "id,city,,\n1,Oslo\n2,San José,,,\n",
           "id,city\n1,Oslo\n\xEF\xBB\xBFid,city\r\n2,San José\n",
           "id, city\n1, Oslo\n2, \"San José\"\n",
           "id, city\n1, Oslo\n2,San José\n",
           "id,city\r1,Oslo\r2,San José\r",
           "id,city,\n1,Oslo,\n2,San José,a note\n",
       }) {
    EXPECT_EQ(column(text, "-f city"), "Oslo|San José|") << text;
    EXPECT_EQ(column(text, "-f 2"), "Oslo|San José|") << text;
  }
  EXPECT_EQ(column("", "-f city"), "");
  EXPECT_EQ(column("city", "-f city"), "");
  EXPECT_EQ(column("city\n\"Oslo\"\ncity\n\xEF\xBB\xBF"
                   "city\n",
                   "--header"),
            "Oslo|city|");
  EXPECT_EQ(column("1,Oslo\n", "--no-header -f 2"), "Oslo|");
  EXPECT_EQ(keys_of("a b\tc\n1,2\t3\n", "-f 'a b'", "T.TSV"), "1,2|");
  EXPECT_EQ(keys_of("a:b\n1:2\n", "-d : -f b"), "2|");
}

TEST_F(Tables, QuotesFollowRfc4180AndOthersAreText) {
  EXPECT_EQ(column("a,b\n\"x,\"\"y\"\"\r\nz\",1\n5\" nail,2\n\"\",3\n", "-f a"),
            "x,\"y\"\\x0d\\x0az|5\" nail||");
  EXPECT_EQ(column("\"a, b\",c\n1,2\n", "-f '\"a, b\",c'"), "1,2|");
  EXPECT_REFUSAL("a,b\n\"1\n\",2\n\"x\" y,3\n", "-f b", "t.csv:4: a field goes on after");
  EXPECT_REFUSAL("a,b\n1,2\n\"3,4\n5,6\n", "-f b --skip-bad", "t.csv:3: a quote is not closed");
  EXPECT_EQ(column("a,b\n\"x\" y,\"3\n", "--no-quotes -f b"), "\"3|");
}

TEST_F(Tables, AStrayQuoteNeverSwallowsRows) {
  EXPECT_REFUSAL("id,\"note\n1,a\n3,\"c\"\n4,d\n", "-f id", "of the header");
  EXPECT_REFUSAL("a,b\n\"x,1\ny,2\n\"w\",4\n", "-f a --skip-bad", "t.csv:2: a quote");
  EXPECT_REFUSAL("a\tb\n1\t\"hello\n2\t5\"\n", "-f a", "--no-quotes");
  EXPECT_EQ(column("a\tb\n1\t\"two\nlines\"\n", "-f a"), "1|");
}

TEST_F(Tables, DoubtsNameTheOptionThatSettlesThem) {
  for (const std::string title : {"Sales\n\n", "Sales,,\n,,\n", "Sales, May\nDraft\n"}) {
    for (const std::string table : {"a,b,c\n1,2,3\n4,5,6\n", "a;b;c\n1;2;3\n4;5;6\n"}) {
      EXPECT_REFUSAL(title + table, "-f 1", "--skip-lines 2");
      EXPECT_EQ(column(title + table, "--skip-lines 2 -f a"), "1|4|");
    }
  }
  EXPECT_REFUSAL("a;b,c\n1;2,5\n", "-f 1", "choose -d ',' or -d ';'");
  EXPECT_REFUSAL("a;b\nx;1,5\n", "-f b --type number", "use --decimal-comma");
  EXPECT_EQ(output("sketchline quantiles t.csv -f b -q 1 --decimal-comma"), "1\t1.5\t1.5\t1.5\n");
  EXPECT_REFUSAL("a;b\nx;1.500\n", "-f b --type number --decimal-comma", "no points");
  EXPECT_REFUSAL("a,b\n1,2\n3,4\n5,6,7\n", "-f a", "t.csv:4: the row has 3 fields");
  EXPECT_REFUSAL("a,A\n1,2\n", "-f b", "its header has: a, A");
  EXPECT_REFUSAL("a,b,\n1,2,\n3,4,\n2,1,500,\n", "-f b", "t.csv:4:");
  EXPECT_EQ(column("a,b\r1,\"x\ny\"\r2,z\r", "-f a"), "1|2|");
  EXPECT_EQ(column("1,5\n", "--no-header --decimal-comma -f 1"), "1,5|");
  for (const char* keys : {"1\n2\n", "10.0.0.1\n10.0.0.2\n", "a@b.org\nc@d.org\n"})
    EXPECT_REFUSAL(keys, "", "use --no-header if it is one, or else --header");
  EXPECT_EQ(column("2020,2021\n1,2\n", "--header -f 2"), "2|");
  EXPECT_EQ(column("2020,2021\n1,2\n", "-f 2021"), "2|");
  EXPECT_COMPLAINT("echo '\"Smith, J\",NY' | sketchline distinct -d , -f 2", ":1: -d would cut");
  EXPECT_EQ(keys_of("\"Smith, J\",NY\n", "-d , -f 3 --no-quotes"), "NY|");
  EXPECT_REFUSAL("a,a\n1,2\n", "-f a", "both named");
  EXPECT_REFUSAL("0,1\nx,y\n", "--header -f 1", "write '\"1\"' or +1");
  EXPECT_EQ(column("0,1\nx,y\n", "-f '\"1\",+1'"), "y,x|");
}

TEST_F(Tables, CommentsAreSkippedAnywhereOnRequest) {
  const std::string table = "# made by \"hand\nitem,qty\nnail,3\n# more,\"checked\n\"saw\n#2\",1\n";
  EXPECT_REFUSAL("# made by hand\nitem,qty\nnail,3\n# more, checked\n", "-f item", "--comment '#'");
  EXPECT_EQ(column(table, "-f 1 --comment '#'"), "nail|saw\\x0a#2|");
  EXPECT_EQ(column("#id,colour\n#1,#fff\n", "-f '#id'"), "#1|");
  EXPECT_EQ(keys_of("; a\n{\"k\":1}\n; b\n", "-f k --comment ';'", "e.jsonl"), "1|");
}

TEST_F(Tables, RowNamesAsRWritesThemShiftTheHeader) {
  for (const char* text :
       {"len\tkind\ng1\t5\tx\ng2\t7\ty\n", "\"len\",\"kind\"\n\"g1\",5,x\n\"g2\",7,y\n"}) {
    EXPECT_EQ(column(text, "-f kind"), "x|y|");
    EXPECT_EQ(column(text, "-f 1"), "g1|g2|");
  }
  // These could as well be decimal commas.
  EXPECT_REFUSAL("item,price\nnail,1,5\nsaw,2,5\n", "-f price", "--row-names");
  EXPECT_EQ(column("len,kind\ng1,5,x\n", "-f kind --row-names"), "x|");
}

TEST_F(Tables, BackslashesEscapeOnRequest) {
  const std::string table = R"(id,note,kind
1,"a \"big\" nail",tool
2,"said \"hi\", left \\",tool
3,C:\temp\, and\
more,food
)";
  EXPECT_REFUSAL(table, "-f kind", "--backslash");
  EXPECT_EQ(column(table, "--backslash -f kind"), "tool|tool|food|");
  EXPECT_EQ(column(table, "--backslash -f note"),
            R"(a "big" nail|said "hi", left \|C:\temp, and\x0amore|)");
  output("sketchline dedup --fpr 1e-9 --backslash -f id t.csv | cmp - t.csv");
}

TEST_F(Tables, AnEmptyCellIsMissingInEveryCommand) {
  write_file(folder / "t.csv", "user,n\nann,1\n,2\n\"\",3\n");
  for (const std::string command : {"distinct -f user", "top -f user", "sample -n 9 -f user",
                                    "distinct -f n --by user", "build hll -f user -o s"}) {
    const Result result = run("sketchline " + command + " t.csv");
    EXPECT_LE(std::count(result.out.begin(), result.out.end(), '\n'), 1) << command;
    EXPECT_EQ(result.err, "sketchline: missing values skipped: 2\n") << command;
  }
  EXPECT_EQ(json("sketchline profile t.csv").at("fields")[0].at("missing"), 2);
  expect_count("sketchline distinct -f user,n t.csv", 3);
  write_file(folder / "e.jsonl", R"({"user":""})");
  expect_count("sketchline distinct -f user e.jsonl", 1);
  EXPECT_EQ(json("sketchline profile e.jsonl").at("fields")[0].at("missing"), 0);
}

TEST_F(Tables, AFirstCellMayBeNearlyAsLongAsARecord) {
  output(R"((printf '"'; seq 7000000; printf '",b\n1,x\n') > t.csv)");
  // Reading it once for each piece that arrives would pass this limit on the work many times over.
  expect_count(
      "cat t.csv | (ulimit -t 20; sketchline dedup --fpr 1e-9 --format csv -f b) | sketchline "
      "distinct --format csv -f b",
      1);
}

TEST_F(Tables, RecordsThatSpanBlocksAreReadWhole) {
  std::mt19937 random(1);
  std::string table = "text,number\n";
  std::size_t lines = 1;
  for (int row = 1; row <= 3000; ++row, ++lines) {
    table += '"';
    for (auto parts = random() % (row % 500 == 0 ? 300'000 : 200); parts != 0; --parts) {
      const auto part = random() % 4;
      table += std::array{"\n", "\"\"", ",", "word"}[part];
      lines += part == 0 ? 1 : 0;
    }
    table += "\"," + std::to_string(row) + "\n";
  }
  write_file(folder / "t.csv", table);
  output("sketchline sample -n 5000 -f number t.csv --threads 3 | cmp - <(seq 3000)");
  output("cat t.csv | sketchline dedup --fpr 1e-9 --format csv -f number | cmp - t.csv");
  EXPECT_REFUSAL(table + "short\n", "-f 1", "t.csv:" + std::to_string(lines + 1) + ":");
}

TEST_F(Tables, RecordsArePassedOnUnderOneHeader) {
  output(
      "printf 'a,b\\r\\n1,x\\r\\n2,x\\r\\n' > 1.csv; printf 'A,B\\n3,y' > 2.csv; printf "
      "'b,a\\nz,4\\n' > 3.csv");
  EXPECT_EQ(output("sketchline dedup --fpr 1e-9 -f b 1.csv 2.csv"), "a,b\r\n1,x\r\n3,y\n");
  EXPECT_EQ(output("echo q | sketchline build bloom -o q; sketchline filter q -f b 2.csv"),
            "A,B\n");
  EXPECT_COMPLAINT("sketchline filter q -v -f b 1.csv 3.csv",
                   "3.csv has another format or other columns");
  output("sketchline sample -n 5 1.csv | cmp - 1.csv");
  expect_count("sketchline distinct -f b 1.csv 3.csv", 2);
}

using JsonLines = Shell;

TEST_F(JsonLines, PathsReachNestedValuesAsTheyWereWritten) {
  const std::string record =
      R"({"n": 1.50 ,"big":123456789012345678901234,"u":{"i\u0064":"\u00e9\"","t":[true,{"k":[1, 2]} ]},"a.b":"dot","n2":0})"
      "\r\n";
  const auto value = [&](const std::string& path) {
    return keys_of(record, "-f '" + path + "'", "e.jsonl");
  };
  EXPECT_EQ(value("n"), "1.50|");
  EXPECT_EQ(value("big"), "123456789012345678901234|");
  EXPECT_EQ(value("u.id"), "é\"|");
  EXPECT_EQ(value("a.b"), "dot|");
  EXPECT_EQ(keys_of(R"({"a":null})", "-f a.b", "e.jsonl"), "|");
  for (const char* path : {"u.t.1.k", "$.u.t[1].k", ".u.t[1].k", "/u/t/1/k"})
    EXPECT_EQ(value(path), "[1, 2]|");
  EXPECT_EQ(value("u.t.0,n"), "true,1.50|");
}

TEST_F(JsonLines, AsPythonAndJavaScriptWriteThemAreRead) {
  EXPECT_EQ(keys_of(R"({"a":NaN,"b":1e400,"c":[-Infinity,Infinity ]})", "-f a", "e.jsonl"), "NaN|");
  EXPECT_EQ(keys_of(R"({"\ud83d":1,"a":"\ud83d \ud83d\ude00\u20ac\/"})", "-f a", "e.jsonl"),
            "\xED\xA0\xBD \xF0\\x9f\\x98\\x80\xE2\\x82\xAC/|");
  EXPECT_EQ(keys_of(R"({"a/b":{"~":7}})", "-f /a~1b/~0", "e.jsonl"), "7|");
  EXPECT_COMPLAINT(R"(echo '{"a":"\u12x4"}' | sketchline top -f a --format jsonl)", "not a JSON");
}

TEST_F(JsonLines, ANumberIsTakenOnlyIfJsonAllowsIt) {
  const std::regex grammar("-?(0|[1-9][0-9]*)([.][0-9]+)?");
  constexpr std::string_view letters = "0123456789012345..-/:x";
  std::mt19937_64 random(1);
  std::string lines;
  std::string valid;
  for (int i = 0; i < 3000; ++i) {
    std::string number(1 + random() % 10, ' ');
    for (char& letter : number) letter = letters[random() % letters.size()];
    lines += "{\"a\":" + std::to_string(i) + ",\"b\":" + number + "}\n";
    if (std::regex_match(number, grammar)) valid += std::to_string(i) + "|";
  }
  EXPECT_EQ(keys_of(lines, "-f a --skip-bad", "e.jsonl"), valid);
}

TEST_F(JsonLines, NullIsMissingAndAnyFlawIsAnError) {
  const std::string command = " | sketchline distinct --format jsonl -f a";
  EXPECT_EQ(run(R"(printf '{"a":null}\n{"a":"null"}\n')" + command).err,
            "sketchline: missing values skipped: 1\n");
  const auto second_line = [&](const std::string& line) {
    return R"(printf '%s\n' '{"a":1}' ')" + line + "'" + command;
  };
  for (const char* line :
       {R"({"a":1,"b":tru})", R"({"a":1,"b":1x})", R"({"a":1)", R"({"a":1}{"a":2})", R"({"a":1,})",
        R"({"a":1,"b":[1 2]})", R"({"a":1,"b":nul})", "7", R"({"b":1})", R"({"a":1,"b":)"}) {
    EXPECT_COMPLAINT(second_line(line), "standard input:2: ");
    EXPECT_EQ(output(second_line(line) + " --skip-bad"), "1\t1\t1\n");
  }
  EXPECT_COMPLAINT(second_line(R"([{"a":1}])"), "jq -c '.[]'");
  EXPECT_COMPLAINT(second_line(std::string(9000, '[') + std::string(9000, ']')), "too deep");
}

using Logs = Shell;

TEST_F(Logs, HaveNamedFieldsBesideNumberedOnes) {
  const std::string log =
      R"(::1 - j doe [10/Oct/2000:13:55:36 -0700] "GET /a b?c HTTP/1.0" 200 2326 "http://x/" "A \"B\" \\" 0.25)"
      "\r\n"
      R"(h - - [10/Oct/2000:13:55:36 -0700] "-" 408 - "-" "-" 7)"
      "\n";
  EXPECT_EQ(keys_of(log, "-f client,status,bytes,-1"), "::1,200,2326,0.25|h,408,-,7|");
  EXPECT_EQ(keys_of(log, "-f path"), "/a b?c||");
  EXPECT_EQ(keys_of(log, "-f Method"), "GET||");
  EXPECT_EQ(keys_of(log, "-f agent"), R"(A \"B\" \\|-|)");
  EXPECT_EQ(keys_of(log, "-f referrer,6", "access.log.1"), R"(http://x/,-0700]|-,"""-"""|)");
  EXPECT_EQ(output("sketchline distinct -f client --by time:hour input"),
            "2000-10-10T20Z\t2\t2\t2\n");
  EXPECT_EQ(json("sketchline profile input").at("fields").size(), 8);
}

TEST_F(Logs, MayHaveQuotesInTheUserButNeverLoseTheEndOfAnAgent) {
  const std::string request = R"( [10/Oct/2000:13:55:36 -0700] "GET / HTTP/1.0" 200 5 "-" )";
  EXPECT_EQ(keys_of(R"(h - "")" + request + R"("A" "1.2.3.4" t="1")" + "\n" + R"(i - a\"b)" +
                        request + R"("B")",
                    "-f client,agent"),
            "h,A|i,B|");
  for (const char* agent : {R"("Slate 9" Reader")", R"(""Bot A"")"}) {
    EXPECT_EQ(keys_of("h - -" + request + agent, "-f client"), "h|");
    EXPECT_COMPLAINT("sketchline distinct -f agent input", "a quote that is not escaped");
  }
  const std::string line = "h - -" + request + "\"A\"\n";
  EXPECT_EQ(keys_of(std::string(5000, '\0') + line + "\0\0\0"s + line, "-f client,1"), "h,h|h,h|");
}

TEST_F(Logs, OfAnotherLayoutAreRefused) {
  const std::string common = R"(h - - [10/Oct/2000:13:55:36 -0700] "GET / HTTP/1.0" 200 5)";
  EXPECT_COMPLAINT("echo '" + common + "' | sketchline top -f agent", "there is no field agent");
  EXPECT_COMPLAINT("echo 'site:80 " + common + "' | sketchline top -f client", "Log Format");
  EXPECT_COMPLAINT("echo a,b | sketchline top -f b", "--format");
}

TEST_F(Logs, NulSeparatedRecordsMayHoldLineEnds) {
  EXPECT_EQ(keys_of("a\nb\r\0\0 \0c d"s, "--format nul"), "a\\x0ab\\x0d| |c d|");
  EXPECT_EQ(output("printf 'a\\0b\\0a\\0' | sketchline dedup --fpr 1e-9 --format nul"), "a\0b\0"s);
  EXPECT_COMPLAINT("printf 'one\\0two\\0' | sketchline distinct", "--format nul");
}

}  // namespace
}  // namespace sketchline::test
