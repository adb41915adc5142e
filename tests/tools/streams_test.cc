// The exact answers of real files, in every format that they come in.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

struct Truth {
  const char* file;
  const char* field;
  std::uint64_t records;
  double distinct;
  std::uint64_t commonest;
};

constexpr std::array truths{
    Truth{"apache-access.log", "1", 10'000, 1753, 482},
    Truth{"apache-access.log", "client", 10'000, 1753, 482},
    Truth{"apache-access.log", "7", 10'000, 1368, 807},
    Truth{"apache-access.log", "path", 10'000, 1368, 807},
    Truth{"cache-web07.u32be.gz", "1", 76'118, 20'484, 1421},
    Truth{"cache-orm-busy.u32be.gz", "1", 2'000'000, 60'734, 12'387},
    Truth{"packets-tls.pcap", "flow", 7451, 665, 529},
    Truth{"packets-tls.pcap", "src", 7451, 167, 1993},
    Truth{"packets-tls.pcap", "dst", 7451, 167, 2447},
    Truth{"zipcodes.csv", "zip_code", 42'049, 42'049, 1},
    Truth{"zipcodes.csv", "city", 42'049, 18'931, 300},
    Truth{"zipcodes.csv", "state", 42'049, 59, 2670},
    Truth{"birdstrikes.csv", "Flight Date", 10'000, 3625, 16},
    Truth{"birdstrikes.csv", "Aircraft Make Model", 10'000, 225, 954},
    Truth{"birdstrikes.csv", "Wildlife Species", 10'000, 37, 3572},
};

using RealFiles = Shell;

void expect_within(const nlohmann::json& bounds, double truth) {
  EXPECT_LE(bounds.at("lower"), truth);
  EXPECT_GE(bounds.at("upper"), truth);
}

TEST_F(RealFiles, GiveTheirExactAnswersWithinBounds) {
  SKIP_WITHOUT_STREAMS();
  for (const Truth& truth : truths) {
    const std::string input =
        " '" + stream_path(truth.file).string() + "' -f '" + truth.field + "'";
    SCOPED_TRACE(input);
    expect_count("sketchline distinct" + input, truth.distinct);
    const auto top = json("sketchline top" + input);
    EXPECT_EQ(top.at("total"), truth.records);
    expect_within(top.at("items")[0], static_cast<double>(truth.commonest));
    const auto profile = json("sketchline profile" + input);
    EXPECT_EQ(profile.at("records"), truth.records);
    expect_within(profile.at("fields")[0].at("distinct"), truth.distinct);
  }
}

// The exact counts come from awk, and the estimates from `build` and `query`.
TEST_F(RealFiles, AreAuditedAsOtherToolsWouldDoIt) {
  SKIP_WITHOUT_STREAMS();
  for (const Truth& truth : truths) {
    const std::string input =
        " '" + stream_path(truth.file).string() + "' -f '" + truth.field + "'";
    SCOPED_TRACE(input);
    const std::string size = " count-min --width 40 --threads 1";
    const auto expected = nlohmann::json::parse(output(
        "sketchline build" + size + input + " -o counts; sketchline query counts" + input +
        R"( | awk '{ ++count[$0] } END { for (line in count) print line - count[line] }' | sort -n |
            awk '{ e[NR] = $1 } END { printf "[%d,%d,%d,%d]", NR, e[int((NR + 1) / 2)], e[int((99 * NR + 99) / 100)], e[NR] }')"));
    const auto audit = json("sketchline audit --seeds 1" + size + input);
    const auto& errors = audit.at("absolute");
    EXPECT_EQ(expected, nlohmann::json::array({truth.distinct, errors.at("median"),
                                               errors.at("p99"), errors.at("worst")}));
    EXPECT_EQ(audit.at("checked_keys"), truth.distinct);
    EXPECT_EQ(audit.at("rows"), truth.records);
    EXPECT_NEAR(
        json("sketchline audit hll --precision 6 --seeds 1" + input).at("absolute").at("worst"),
        std::abs(json("sketchline distinct --precision 6" + input).at("estimate").get<double>() -
                 truth.distinct),
        0.5);
  }
}

TEST_F(RealFiles, GiveTheExactVisitorsOfEachHour) {
  SKIP_WITHOUT_STREAMS();
  std::filesystem::create_symlink(stream_path("apache-access.log"), folder / "log");
  EXPECT_EQ(output("sketchline distinct -f client --by time:hour log | cut -f 2"),
            output("awk '{ print substr($4, 2, 14), $1 }' log | LC_ALL=C sort -u | cut -c 1-14 | "
                   "uniq -c | awk '{ print $1 }'"));
}

}  // namespace
}  // namespace sketchline::test
