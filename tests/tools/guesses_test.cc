// What the command line decides from the start of an input: never anything that loses a record.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

using Guesses = Shell;

TEST_F(Guesses, NeverTakeARecordForAHeader) {
  for (const char* text :
       {"GET,/index\nGET,/index\nGET,/index\n", "10.0.0.1,spam\n10.0.0.2,spam\n",
        "ann,Oslo\nbob,Rome\n", "2015-05-17,alice,900000\n2015-05-18,bob,5\n", "ann,NA\nbob,5\n",
        "ann,None\nbob,5\n", "ann,lots\nann,5\n", "ann\nbob\n", "ann,Oslo\n"}) {
    write_file(folder / "t.csv", text);
    for (const std::string command : {"build bloom -f 1 -o s", "profile", "dedup --fpr 1e-9"})
      EXPECT_COMPLAINT("sketchline " + command + " t.csv", "--no-header if it is one") << text;
    EXPECT_EQ(json("sketchline top -f 1 --no-header t.csv").at("total"),
              std::count(text, text + std::strlen(text), '\n'));
  }
  EXPECT_EQ(keys_of("user,seen\nann,2015-05-17\nbob,\n", "-f 1", "t.csv"), "ann|bob|");
}

TEST_F(Guesses, DoNotDependOnWhereAPipePauses) {
  for (const std::string text : {"id, tag\n1, a\n2,b\n", "id,tag\r1,a\r2,b\r"}) {
    for (const std::string field : {"tag", "2"}) {
      const std::string options = "--format csv -f " + field;
      ASSERT_EQ(keys_of(text, options), "a|b|") << text;
      EXPECT_EQ(output("(head -c 13 input; sleep 0.2; tail -c +14 input) | sketchline query none " +
                       options),
                "0\ta\n0\tb\n")
          << text;
    }
  }
}

TEST_F(Guesses, LetALivePipeBeAnsweredFromItsFirstRecord) {
  output("sketchline build bloom -o none; mkfifo in out");
  EXPECT_EQ(output(R"(timeout 60 sketchline query none --format csv -f tag < in > out &
                      exec 3> in; printf 'id,tag\n1,a\n' >&3; head -1 out)"),
            "0\ta\n");
}

TEST_F(Guesses, NeverCountTheWordsOfAnotherFormat) {
  for (const auto& [text, remedy] : {std::pair("id,city\n1,San José\n", "--format csv"),
                                     {"New York City;NY\nLos Angeles;CA\n", "--format csv"},
                                     {"city\tn\nOslo\t1\n", "--format tsv"},
                                     {"Oslo\t1\nSan José\t2\n", "--format tsv"},
                                     {"{\"path\": \"/a\"}\n", "--format jsonl"},
                                     {"#separator \\x09\n#fields\tts\n1.5\n", "--comment '#'"}}) {
    write_file(folder / "app.log", text);
    for (const std::string input : {"app.log", "< app.log", "app.log --skip-bad"})
      EXPECT_COMPLAINT("sketchline distinct -f 1 " + input, remedy) << text;
    output("sketchline distinct -f 1 app.log --format lines; sketchline distinct app.log");
  }
  EXPECT_COMPLAINT(R"(echo '{"path":"/a"}' | sketchline top -f path)", "--format jsonl");
  EXPECT_COMPLAINT("printf 'id,n\\n1,2\\n' | sketchline top -d , -f 1", "--format csv");
}

TEST_F(Guesses, LeaveOrdinaryLinesAlone) {
  EXPECT_EQ(keys_of("2024-03-03 10:00:00,123 INFO up\n2024-03-03 10:00:01,456 WARN slow\n", "-f 3"),
            "INFO|WARN|");
  for (const std::string line :
       {"a.example:443 192.0.2.1 - - [03/Mar/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5 \"-\" "
        "\"Mozilla/5.0 (X11; Linux) (KHTML, like Gecko)\"\n",
        "level=info 192.0.2.1 msg=\"saved, at last\"\n"}) {
    EXPECT_EQ(keys_of(line + line, "-f 2"), "192.0.2.1|192.0.2.1|");
  }
  EXPECT_EQ(keys_of("#tag 3\n#other 4\n", "-f 1"), "#tag|#other|");
  EXPECT_EQ(keys_of("5\ta b\n6\tc d\n", "-f 1"), "5|6|");
  EXPECT_EQ(keys_of("#fields\tts\tid\n1.5\tC0\n#close\tnow\n", "-f 2 --comment '#'"), "C0|");
}

}  // namespace
}  // namespace sketchline::test
