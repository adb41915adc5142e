// Files that other systems wrote, against what they are known to hold.
#include <zlib.h>

#include <map>
#include <numeric>
#include <regex>
#include <sstream>

#include "support/checks.h"
#include "support/variants.h"

namespace sketchline::test {
namespace {

using Row = std::map<std::string, std::string>;

/// It may be compressed.
std::string format_file(const std::string& name) {
  const std::string path = SKETCHLINE_TEST_DATA "/formats/" + name;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  EXPECT_NE(file, nullptr) << path;
  std::string text;
  for (int byte = 0; file && (byte = gzgetc(file.get())) >= 0;) text += static_cast<char>(byte);
  return text;
}

std::vector<Row> rows_of(const std::string& name, char separator, std::size_t expected) {
  std::istringstream lines(format_file(name));
  std::vector<std::string> titles;
  std::vector<Row> rows;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    std::vector<std::string> values;
    for (std::string cell; std::getline(cells, cell, separator);) values.push_back(cell);
    if (titles.empty()) {
      titles = values;
      continue;
    }
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < values.size(); ++i) row[titles.at(i)] = values[i];
  }
  EXPECT_EQ(rows.size(), expected) << name;
  return rows;
}

AnySketch import_text(std::string_view format, std::string_view bytes,
                      const ImportOptions& options = {}) {
  return import_sketch(format, std::as_bytes(std::span(bytes)), options);
}

std::string text_of_export(const AnySketch& sketch) {
  return std::string(detail::chars_of(export_sketch(sketch.kind().name, *sketch)));
}

std::string from_hex(const std::string& text) {
  std::string bytes;
  for (std::size_t i = 2; i < text.size(); i += 2)
    bytes += static_cast<char>(std::stoi(text.substr(i, 2), nullptr, 16));
  return bytes;
}

/// Calls `use(i)` for each number of each range such as `0..9` or `key-0..key-9` in the text.
template <class Use>
void for_each_in_ranges(const std::string& text, Use use) {
  static const std::regex range(R"((\d+)\.\.(?:key-)?(\d+))");
  for (std::sregex_iterator match(text.begin(), text.end(), range), end; match != end; ++match) {
    for (std::int64_t i = std::stoll((*match)[1]); i <= std::stoll((*match)[2]); ++i) use(i);
  }
}

TEST(ForeignFiles, OfRedisHaveTheRegistersAndCountsOfTheirKeys) {
  SKIP_WITHOUT_STREAMS();
  for (const Row& row : rows_of("redis-hll/expected.tsv", '\t', 13)) {
    SCOPED_TRACE(row.at("file"));
    const std::string& input = row.at("input");
    AnySketch built{RedisHll()};
    if (input == "the empty string") built.add("");
    std::string growing;
    for_each_in_ranges(input, [&](std::int64_t i) {
      if (input.starts_with("key")) return built.add("key-" + std::to_string(i));
      if (input.starts_with('0')) return built.add(i);
      built.add(growing);
      growing += static_cast<char>(200 + i);
    });
    const std::string file = format_file("redis-hll/" + row.at("file"));
    EXPECT_EQ(import_text("redis-hll", file)->to_bytes(), built->to_bytes());
    EXPECT_EQ(built.distinct().estimate, std::stod(row.at("pfcount")));
    EXPECT_EQ(text_of_export(built).substr(16), file.substr(16));
  }
}

AnySketch datasketches_of(const Row& row) {
  const std::string& input = row.at("input");
  const bool is_text = input.starts_with("string");
  const bool is_real = input.starts_with("double");
  DataSketchesHll built({is_text   ? ValueType::bytes
                         : is_real ? ValueType::float64
                                   : ValueType::int64,
                         std::stoull(row.at("lgK"))});
  for_each_in_ranges(input, [&](std::int64_t i) {
    const std::string text = "key-" + std::to_string(i);
    built.add(is_text ? Key(text) : is_real ? Key(static_cast<double>(i) / 4) : Key(i));
  });
  if (is_text) built.add("");
  if (is_real) built.add(std::array<double, 3>{-0.0, -NAN, INFINITY});
  for (int i = -1; input == "int -1 down to -100" && i >= -100; --i) built.add(i);
  return AnySketch(built);
}

TEST(ForeignFiles, OfDataSketchesHaveTheCouponsOrRegistersOfTheirKeys) {
  SKIP_WITHOUT_STREAMS();
  for (const Row& row : rows_of("datasketches-hll/expected.tsv", '\t', 68)) {
    SCOPED_TRACE(row.at("file"));
    const AnySketch read =
        import_text("datasketches-hll", format_file("datasketches-hll/" + row.at("file")));
    const std::string image = text_of_export(read);
    EXPECT_EQ(image, text_of_export(datasketches_of(row)));
    const double estimate = std::stod(row.at("estimate"));
    const auto entries = std::stoll(row.at("coupons_or_nonzero_registers"));
    if (row.at("mode") != "HLL") {
      EXPECT_NEAR(read.distinct().estimate, estimate, 0.5);
      EXPECT_EQ(read.distinct().lower, entries);
      continue;
    }
    EXPECT_TRUE(covers(read.distinct(), estimate));
    EXPECT_EQ(std::count_if(image.begin() + 40, image.end(), std::identity()), entries);
    EXPECT_EQ(std::accumulate(image.begin() + 40, image.end(), 0),
              std::stoi(row.at("register_sum")));
  }
}

TEST(ForeignFiles, OfPostgresAreBuiltAgainByteForByte) {
  SKIP_WITHOUT_STREAMS();
  const std::map<std::string, ValueType> types{{"bigint", ValueType::int64},
                                               {"integer", ValueType::int32},
                                               {"smallint", ValueType::int16},
                                               {"text", ValueType::bytes}};
  for (const Row& row : rows_of("postgres-hll/generated.tsv", '\t', 15)) {
    const auto number = [&](const char* name) { return std::stoull(row.at(name)); };
    AnySketch built(
        PostgresHll({types.at(row.at("hash_type")), number("log2m"), number("regwidth"),
                     std::stoll(row.at("expthresh")), number("sparseon") == 1, number("seed")}));
    for_each_in_ranges(row.at("i"), [&](std::int64_t i) {
      row.at("hash_type") == "text" ? built.add("key-" + std::to_string(i)) : built.add(i);
    });
    EXPECT_EQ(text_of_export(built), from_hex(row.at("value")));
    const double count =
        row.at("cardinality") == "NaN" ? 60732.75189776312 : std::stod(row.at("cardinality"));
    EXPECT_NEAR(import_text("postgres-hll", row.at("value")).distinct().estimate, count,
                1e-12 * count);
  }
  for (const Row& row : rows_of("postgres-hll/upstream/murmur_bytea.csv", ',', 600)) {
    AnySketch text(
        PostgresHll({.value_type = ValueType::bytes, .seed = std::stoull(row.at("seed"))}));
    AnySketch hash(PostgresHll({.value_type = ValueType::hash}));
    text.add(from_hex(row.at("pre_hash_bytes")));
    hash.add(std::stoll(row.at("post_hash_long")));
    EXPECT_EQ(text_of_export(text), text_of_export(hash));
  }
}

// These turn full sooner than by default, so each is compared after a trip through the importer.
TEST(ForeignFiles, OfPostgresFollowFromOneAnotherByAddsAndUnions) {
  SKIP_WITHOUT_STREAMS();
  const auto read = [](const std::string& value) {
    return import_text("postgres-hll", value, {ValueType::hash});
  };
  const std::map<std::string, std::size_t> files{{"add_sparse_edge.csv", 515},
                                                 {"add_sparse_step.csv", 513},
                                                 {"union_comprehensive.csv.gz", 1001},
                                                 {"union_explicit_explicit.csv", 257},
                                                 {"union_sparse_full_representation.csv", 4},
                                                 {"union_sparse_sparse.csv", 513}};
  for (const auto& [name, size] : files) {
    std::optional<AnySketch> running;
    const std::string prefix = name.starts_with("union") ? "union_" : "";
    for (const Row& row : rows_of("postgres-hll/upstream/cumulative_" + name, ',', size)) {
      const AnySketch expected = read(row.at(prefix + "multiset"));
      if (!running) {
        running = expected;
      } else if (prefix.empty()) {
        running->add(std::stoll(row.at("raw_value")));
      } else {
        running->merge(read(row.at("multiset")));
      }
      ASSERT_EQ(text_of_export(*running), text_of_export(expected)) << name;
      const double count = std::stod(row.at(prefix + "cardinality"));
      ASSERT_NEAR(running->distinct().estimate, count, 1e-12 * count) << name;
    }
  }
}

KeyValue parquet_value(const std::string& column, std::int64_t i) {
  std::string id = from_hex("\\x00112233445566778899000000000000");
  for (int byte = 0; byte < 4; ++byte) id[15 - byte] = static_cast<char>(i >> 8 * byte);
  const std::map<std::string, KeyValue> values{{"i8", i % 100 - 50},
                                               {"i32", 7 * i - 1000},
                                               {"u32", 4294967295 - i},
                                               {"i64", 10000000019 * i - 5},
                                               {"f32", static_cast<double>(i) / 4},
                                               {"f64", static_cast<double>(i) / 8 - 3},
                                               {"str", "key-" + std::to_string(i)},
                                               {"long_str", std::string(i % 70, 'x')},
                                               {"day", i},
                                               {"id", id}};
  return values.at(column);
}

TEST(ForeignFiles, OfParquetAreBuiltAgainBitForBit) {
  SKIP_WITHOUT_STREAMS();
  const std::map<std::string, ValueType> types{
      {"INT32", ValueType::int32},      {"INT64", ValueType::int64},
      {"FLOAT", ValueType::float32},    {"DOUBLE", ValueType::float64},
      {"BYTE_ARRAY", ValueType::bytes}, {"FIXED_LEN_BYTE_ARRAY", ValueType::bytes}};
  for (const Row& row : rows_of("parquet-bloom/expected.tsv", '\t', 20)) {
    const auto number = [&](const char* name) { return std::stoull(row.at(name)); };
    const std::string stored =
        format_file("parquet-bloom/" + row.at("file"))
            .substr(number("filter_offset"), number("header_bytes") + number("bitset_bytes"));
    const ValueType type = types.at(row.at("physical_type"));
    const AnySketch read = import_text("parquet-bloom", stored, {type});
    AnySketch built(ParquetBloom({.value_type = type, .bytes = number("bitset_bytes")}));
    for_each_in_ranges(row.at("i"), [&](std::int64_t i) {
      const KeyValue value = parquet_value(row.at("column"), i);
      built.add(Key::of(value));
      ASSERT_EQ(read.query(Key::of(value)), 1);
    });
    EXPECT_EQ(text_of_export(built), stored) << row.at("column");
  }

  const auto filter_of = [](const std::vector<std::string>& keys) {
    return text_of_export(
        AnySketch(filled<ParquetBloom>({.value_type = ValueType::bytes, .bytes = 1024}, keys)));
  };
  const std::string upstream = "parquet-bloom/upstream/";
  EXPECT_EQ(filter_of({"hello", "parquet", "bloom", "filter"}),
            format_file(upstream + "bloom_filter.xxhash.bin"));
  EXPECT_FAILS(damaged, "obsolete",
               import_text("parquet-bloom", format_file(upstream + "bloom_filter.bin")));
  const std::string file = format_file(upstream + "data_index_bloom_encoding_stats.parquet");
  EXPECT_FAILS(damaged, "whole Parquet file", import_text("parquet-bloom", file));
  EXPECT_EQ(filter_of({"Hello", "This is", "a", "test", "How", "are you", "doing ", "today",
                       "the quick", "brown fox", "jumps", "over", "the lazy", "dog"}),
            file.substr(192, 1040));
  EXPECT_THAT(key_answers(import_text("parquet-bloom", file.substr(192, 1040), {ValueType::bytes}),
                          std::array{"hello", "doing", "cat", "", "dog"}),
              testing::ElementsAre(0, 0, 0, 0, 1));
}

}  // namespace
}  // namespace sketchline::test
