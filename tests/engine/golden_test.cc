// The stored bytes of every kind, pinned by their checksums. They are promises to everyone who has
// saved a sketch: a change here needs a new format version.
#include <map>

#include "support/checks.h"
#include "support/samples.h"

namespace sketchline::test {
namespace {

const std::map<std::string, std::uint64_t> checksums{
    {"bloom_classic", 0x1185E8100FD61609},
    {"bloom_narrow", 0x5897DA2AC67CF09B},
    {"bloom_three", 0x21601267045BD26D},
    {"bloom_two_narrow", 0x5E96711791ED6217},
    {"bloom_two_wide", 0x39105E3329B3B9BF},
    {"bloom_wide", 0xAEE47EF9585F7E46},
    {"count_min_blocked", 0x25739EA709758A08},
    {"count_min_classic", 0x5AB032C24F151E40},
    {"count_min_deep", 0x982F48A5F6CD4653},
    {"count_min_plain", 0xEBD7B8193099F9DE},
    {"count_min_plain_classic", 0xBCA6EC55FE89E362},
    {"count_min_six_rows", 0xF8BC011B32F38E2A},
    {"count_min_three_rows", 0x456EFE3E3E4275EA},
    {"count_min_wide", 0x658D27F04795576D},
    {"count_min_top", 0x2FB48BD852CD7777},
    {"ddsketch", 0x7FD3C055EC7AC666},
    {"ddsketch_coarse", 0x2507F28B9D3A86E4},
    {"exaloglog_default", 0xD609B0193BA6F747},
    {"exaloglog_smallest", 0xF168D3A24A8ABC74},
    {"reservoir", 0x52235C73D6256B4A},
    {"t_digest", 0x1C701BE9B7EA5041},
    {"t_digest_coarse", 0x6A9BA48AC24586B},
    {"top_k_default", 0xFC46A619183C7377},
    {"top_k_small", 0x908299FDD484FC8},
    {"counting", 0x70C08EB5723C11C2},
    {"counting_several", 0x6C8E285073F3F1E6},
    {"cuckoo", 0x83F11C99961DE581},
    {"cuckoo_long", 0xBD06C108792F4A9},
    {"rate_limiter", 0xB12C0E8D9E6DE3B6},
    {"scalable", 0xB8C9BEA180D22452},
    {"window_bloom", 0x2354FA29FFDCD9D9},
    {"window_top_k", 0xB94438CB74E507F8},
    {"grouped_hll", 0xAE4C128009419399},
    {"grouped_ddsketch", 0x7E877A2431003087},
    {"grouped_top_k", 0x8B34FC6F9F3B8EA2},
    {"hll_default", 0x3887C2EC8BE76D6B},
    {"hll_dense", 0xBC8F776908F128A6},
    {"hll_small", 0x10EC4B865AE80AAD},
    {"hll_smallest", 0x4485315D13306659},
    {"parquet", 0xA55E5366E015BF28},
    {"redis", 0xA46CA2FF3D6D8CE},
    {"datasketches", 0x705C588FB7FD26BC},
    {"postgres", 0xC49E8BA329D3E37B},
};

class Golden : public testing::TestWithParam<Variant> {};
INSTANTIATE_TEST_SUITE_P(All, Golden, testing::ValuesIn(stored_variants()),
                         testing::PrintToStringParamName());

TEST_P(Golden, FilesHaveTheSameBytesOnEveryMachine) {
  const Bytes file = sample_of(GetParam(), 100)->to_bytes();
  // Loading proves that the checksum is that of all the other bytes.
  EXPECT_EQ(AnySketch::from_bytes(file)->to_bytes(), file);
  const auto checksum = kernels::load<std::uint64_t>(&file[file.size() - 8], 0);
  const std::string& name = GetParam().name;
  EXPECT_EQ(checksum, checksums.contains(name) ? checksums.at(name) : 0)
      << "{\"" << name << "\", 0x" << std::hex << std::uppercase << checksum << "},";
}

TEST(GoldenFiles, CoverEveryKind) {
  for (const Kind* kind : kinds())
    EXPECT_THAT(stored_variants(), testing::Contains(testing::Field(&Variant::kind, kind->name)));
}

}  // namespace
}  // namespace sketchline::test
