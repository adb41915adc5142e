// The foreign kinds, on keys of our own.
#define XXH_INLINE_ALL
#include <sketchline/parallel.h>
#include <xxhash.h>

#include <numeric>

#include "support/checks.h"
#include "support/samples.h"

namespace sketchline::test {
namespace {

class ForeignKind : public testing::TestWithParam<Variant> {
 protected:
  static Bytes exported(const AnySketch& sketch) { return export_sketch(GetParam().kind, *sketch); }
};
INSTANTIATE_TEST_SUITE_P(All, ForeignKind, testing::ValuesIn(foreign_variants()),
                         testing::PrintToStringParamName());

TEST_P(ForeignKind, BytesDoNotDependOnLayoutOrderMergesThreadsOrBackEnd) {
  for (const std::size_t size : {0, 5, 30, 100, 70'000}) {
    std::vector<std::int32_t> keys;
    for (const std::uint64_t key : bench::zipf_ranks(size, 4 * size + 1, 0.5, size))
      keys.push_back(static_cast<std::int32_t>(key) - 9);
    const std::vector<std::uint8_t> validity(size / 8 + 1, 0x7F);
    AnySketch whole = GetParam().make();
    parallel_add(*whole, Keys(keys).with_validity(validity), {.threads = 2});
    std::vector parts(2, GetParam().make({.backend = Backend("reference")}));
    for (std::size_t row = size; row-- != 0;) {
      if (row % 8 != 7) parts[row % 3 / 2].add(static_cast<double>(keys[row]));
    }
    parts[1].merge(parts[0]);
    parts[1].merge(parts[1]);
    EXPECT_EQ(parts[1]->to_bytes(), whole->to_bytes()) << size;
    EXPECT_EQ(exported(import_sketch(GetParam().kind, exported(whole))), exported(whole)) << size;
    whole->clear();
    EXPECT_EQ(whole->to_bytes(), GetParam().make()->to_bytes());
  }
}

TEST_P(ForeignKind, SingleKeysGiveTheResultsOfBatches) {
  for (const std::string type : {"int64", "float64", "text", "utf16le"}) {
    Variant variant = GetParam();
    if (variant.kind != "redis-hll") variant.arguments["value_type"] = type;
    if (fails(ErrorCode::invalid_argument, "value type", [&] { variant.make(); })) continue;
    std::vector<std::string> texts(3000);
    std::vector<Key> keys;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      if (i != 0) texts[i] = "é" + std::to_string(i);
      keys.push_back(type.ends_with("64") ? Key(static_cast<int>(i) - 5) : Key(texts[i]));
    }
    AnySketch batched = variant.make();
    AnySketch single = batched;
    for (const std::size_t count : {10, 3000}) {
      batched.add(Keys(keys).slice(0, count));
      for (const Key& key : std::span(keys).first(count)) single.add(key);
      ASSERT_EQ(single->to_bytes(), batched->to_bytes()) << type;
      const Words all = key_answers(batched, keys);
      for (std::size_t i = 0; i < all.size(); ++i) ASSERT_EQ(single.query(keys[i]), all[i]);
    }
  }
}

TEST_P(ForeignKind, CountsAreWithinTheirBounds) {
  double misses = 0;
  for (std::int64_t trial = 0; trial < 300; ++trial) {
    std::vector<std::int64_t> keys(static_cast<std::size_t>(std::pow(1.035, trial)));
    std::iota(keys.begin(), keys.end(), trial << 32);
    AnySketch sketch = GetParam().make();
    sketch.add(keys);
    misses += covers(sketch.distinct(), static_cast<double>(keys.size())) ? 0 : 1;
  }
  EXPECT_LE(misses, most_plausible(3));
}

TEST_P(ForeignKind, TruncationsAndTrailingBytesAreRefused) {
  for (const int keys : {3, 12, 3000}) {
    Bytes bytes = exported(sample_of(GetParam(), keys));
    // Only the full form of postgresql-hll has a length that its header fixes.
    const bool has_length = GetParam().kind != "postgres-hll" || keys == 3000;
    for (std::size_t size = has_length ? 0 : bytes.size() - 1; size < bytes.size(); ++size) {
      EXPECT_FAILS(damaged, "not a valid",
                   import_sketch(GetParam().kind, std::span(bytes).first(size)));
    }
    bytes.push_back(std::byte{1});
    EXPECT_FAILS(damaged, "not a valid", import_sketch(GetParam().kind, bytes));
  }
}

TEST_P(ForeignKind, OtherSchemesAreRefusedWithTheWayToTheRightOne) {
  AnySketch own("hll", {});
  EXPECT_FAILS(incompatible, std::string(find_kind(GetParam().kind).class_name), exported(own));
  EXPECT_FAILS(incompatible, "build both as " + GetParam().kind, own.merge(GetParam().make()));
  EXPECT_FAILS(invalid_argument, "0.5 cannot be a key", GetParam().make().add(0.5));
  EXPECT_FAILS(unsupported, "window", SlidingWindow(*GetParam().make(), {.length = 1}));
  if (GetParam().kind == "redis-hll") return;
  AnySketch unstated = import_sketch(GetParam().kind, exported(sample_of(GetParam(), 3)));
  EXPECT_NEAR(unstated.distinct().estimate, 3, 0.5);
  EXPECT_FAILS(unsupported, "without a value type", unstated.add(1));
  EXPECT_FAILS(incompatible, "same value type", unstated.merge(GetParam().make()));
  EXPECT_FAILS(invalid_argument, "text cannot be a key", GetParam().make().add("1"));
  Arguments without_type = GetParam().arguments;
  without_type.erase("value_type");
  EXPECT_FAILS(invalid_argument, "needs the value type", AnySketch(GetParam().kind, without_type));
}

TEST(ForeignKeys, AreConvertedToTheValueTypeOrRefused) {
  PostgresHll narrow({.value_type = ValueType::int16});
  narrow.add(std::array{-32768, 32767});
  EXPECT_FAILS(invalid_argument, "32768 cannot", narrow.add(32768));
  EXPECT_FAILS(
      invalid_argument, "seed",
      import_sketch("postgres-hll", export_sketch("postgres-hll", narrow), {ValueType::int16}));
  EXPECT_FAILS(shape_mismatch, "regwidth 4",
               narrow.merge(PostgresHll({.value_type = ValueType::int16, .regwidth = 4})));

  const auto image_of = [](ValueType type, std::string_view key) {
    return export_sketch("datasketches-hll", filled<DataSketchesHll>({type}, std::array{key}));
  };
  const std::u16string_view wide = u"aé€😀";
  EXPECT_EQ(image_of(ValueType::utf16le, "aé€😀"),
            image_of(ValueType::bytes, detail::chars_of(std::as_bytes(std::span(wide)))));
  for (const char* broken : {"\xC3", "\x80", "\xC0\x80", "\xED\xA0\x80", "\xF8"})
    EXPECT_FAILS(invalid_argument, "not UTF-8", image_of(ValueType::utf16le, broken));
}

TEST(ParquetFilters, NeverMissAZeroOrANan) {
  for (const ValueType type : {ValueType::float32, ValueType::float64}) {
    const ParquetBloom::Options options{.value_type = type, .capacity = 100};
    const auto negative = filled<ParquetBloom>(options, std::array{-0.0, -std::nan("5")});
    const auto positive = filled<ParquetBloom>(options, std::array{0.0});
    EXPECT_NE(filled<ParquetBloom>(options, std::array{-0.0}).to_bytes(), positive.to_bytes());
    const std::array<double, 4> asked{0.0, -0.0, NAN, INFINITY};
    EXPECT_THAT(key_answers(AnySketch(negative), asked), testing::ElementsAre(1, 1, 1, 0));
    EXPECT_THAT(key_answers(AnySketch(positive), asked), testing::ElementsAre(1, 1, 1, 0));
    EXPECT_FALSE(ParquetBloom(options).contains(0));
  }
}

TEST(ParquetFilters, OfAnyNumberOfBlocksFollowTheSpecification) {
  constexpr std::uint64_t blocks = 1'000'003;
  const Words keys = distinct_keys(100'000);
  std::vector<std::uint32_t> expected(8 * blocks);
  for (const std::uint64_t key : keys) {
    const std::uint64_t hash = XXH64(&key, 8, 0);
    for (std::size_t lane = 0; lane < 8; ++lane) {
      expected[8 * ((hash >> 32) * blocks >> 32) + lane] |=
          1U << (static_cast<std::uint32_t>(hash) * kernels::bloom_lane_multipliers[lane] >> 27);
    }
  }
  const Bytes stored = export_sketch(
      "parquet-bloom",
      filled<ParquetBloom>({.value_type = ValueType::int64, .bytes = 32 * blocks}, keys));
  EXPECT_EQ(std::memcmp(std::span(stored).last(32 * blocks).data(), expected.data(), 32 * blocks),
            0);
}

TEST(ParquetFilters, SkipUnknownFieldsAndRefuseUnknownChoices) {
  const auto with_header = [](std::string header) {
    header.append(33, '\0');
    return import_sketch("parquet-bloom", std::as_bytes(std::span(header)));
  };
  using std::string_literals::operator""s;
  const std::string usual = "\x15\x40\x1C\x1C\0\0\x1C\x1C\0\0\x1C\x1C\0\0"s;
  EXPECT_EQ(
      with_header(usual + "\x11\x18\x02hi\x19\x25\x01\x02\x1B\x01\x31\x07\x01\x0C\x50\x13\x09\0"s)
          .distinct()
          .estimate,
      0);
  EXPECT_FAILS(damaged, "unknown hash",
               with_header("\x15\x40\x1C\x1C\0\0\x1C\x2C\0\0\x1C\x1C\0\0"s));
  EXPECT_FAILS(damaged, "too deeply", with_header(usual + std::string(100, '\x1C')));
}

TEST(ForeignText, IsReadAsProgramsPrintIt) {
  const auto count_of = [](const char* format, std::string_view text) {
    return import_sketch(format, std::as_bytes(std::span(text))).distinct().estimate;
  };
  const std::string value = "x128b7f8895a3f5af28cafe";
  for (const std::string& text :
       {"\\" + value, "\xEF\xBB\xBF\"\\\\" + value + "\"\r\n",
        std::string("\\X128B7F8895A3F5AF28CAFE"), " users\n-------\n \\" + value + "\n(1 row)\n"})
    EXPECT_EQ(count_of("postgres-hll", text), 1);
  EXPECT_FAILS(damaged, "several", count_of("postgres-hll", "\\" + value + "\n\\" + value));
  EXPECT_FAILS(damaged, "wrapped", count_of("postgres-hll", "\\x128b7f.\n.8895a3f5af28cafe"));
  EXPECT_FAILS(damaged, "wrapped", count_of("postgres-hll", "\\x138b7f0021\n0041"));
  EXPECT_EQ(count_of("datasketches-hll", "\\x0201070c03080100cbd7c204\n"), 1);
  EXPECT_FAILS(damaged, "undefined", count_of("postgres-hll", "\\x108b7f"));
  // Its cache claims to be valid, and says 99.
  EXPECT_EQ(count_of("redis-hll", {"HYLL\1\0\0\0\x63\0\0\0\0\0\0\0\x63\xFF\x80\x5B\xFE\n", 22}), 1);
}

TEST(PostgresHlls, AreBuiltOnlyAsTheExtensionTakesThemButStoredOnesOpen) {
  EXPECT_FAILS(invalid_argument, "4 to 17", PostgresHll({ValueType::int64, 18}));
  EXPECT_FAILS(invalid_argument, "1 to 7", PostgresHll({ValueType::int64, 11, 8}));
  auto stored =
      PostgresHll::load(SKETCHLINE_RELEASED "/0.1.0/command-line/postgres_oversized.sketch");
  PostgresHll later = stored;
  later.clear();
  later.add(2);
  stored.merge(later);
  EXPECT_EQ(stored.estimate(), 2);
}

}  // namespace
}  // namespace sketchline::test
