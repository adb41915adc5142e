// The C API against the C++ one.
#include "support/c_api.h"
#include "support/arrow.h"

namespace sketchline::test {
namespace {

TEST_F(CApi, EveryKindGivesTheBytesAndAnswersOfCxx) {
  for (const Variant& variant : variants()) {
    SCOPED_TRACE(variant.name);
    sketchline_sketch* const handle = create(variant.kind, variant.arguments);
    AnySketch expected = variant.make();
    expected.add(numbers);
    expected.add(std::vector<Key>{7, -7, 0.5});
    EXPECT_OK(sketchline_add(handle, &batch, nullptr, &error));
    EXPECT_OK(sketchline_add_u64(handle, 7, 1, &error));
    EXPECT_OK(sketchline_add_i64(handle, -7, 1, &error));
    EXPECT_OK(sketchline_add_f64(handle, 0.5, 1, &error));
    EXPECT_EQ(bytes_of(handle), expected->to_bytes());
    EXPECT_EQ(sketchline_kind(handle), variant.kind);
    EXPECT_GE(memory.in_use, sketchline_size_bytes(handle));
    Words got(key_answers(expected, numbers).size());
    if (got.empty()) continue;
    EXPECT_OK(sketchline_query(handle, &batch, got.data(), &error));
    EXPECT_EQ(got, key_answers(expected, numbers));
    EXPECT_OK(sketchline_query_f64(handle, -7, got.data(), &error));
    EXPECT_EQ(got[0], key_answers(expected, std::array{-7})[0]);
  }
  EXPECT_EQ(sketchline_kind_name(kinds().size()), nullptr);
  EXPECT_EQ(sketchline_version(), version());
}

TEST_F(CApi, EveryLayoutOfStringsIsTheSameKeys) {
  const std::array<sketchline_bytes, 3> views{{{"ab", 2}, {nullptr, 99}, {"ef", 2}}};
  const std::array<std::uint32_t, 4> offsets{0, 2, 4, 6};
  const std::uint8_t valid = 0b101;
  const Arrow arrow("u", 3, {&valid, offsets.data(), "abcdef"});
  std::array layouts{
      keys_in(SKETCHLINE_BYTES, views.data(), 3), keys_in(SKETCHLINE_FIXED_WIDTH, "abcdef", 3),
      keys_in(SKETCHLINE_OFFSETS, "abcdef", 3), keys_in(SKETCHLINE_ARROW, &arrow.array, 0)};
  layouts[0].validity = layouts[1].validity = layouts[2].validity = &valid;
  layouts[1].width = 2;
  layouts[2].width = 4;
  layouts[2].offsets = offsets.data();
  layouts[3].schema = &arrow.schema;
  TopK expected;
  expected.add(std::array{"ab", "ef"}, Words{1, 3});
  for (sketchline_keys& keys : layouts) {
    sketchline_sketch* const handle = create("top-k");
    Words hashes(3);
    EXPECT_OK(sketchline_hash(handle, &keys, hashes.data(), &error));
    EXPECT_OK(sketchline_prefetch(handle, &keys, &error));
    EXPECT_OK(sketchline_add(handle, &keys, Words({1, 2, 3}).data(), &error));
    EXPECT_EQ(bytes_of(handle), expected.to_bytes());
  }
}

TEST_F(CApi, SavesLoadsMergesAndViews) {
  const Folder folder;
  const std::string path = folder / "filter";
  sketchline_sketch* const filter = create("bloom", {{"capacity", 1000.0}, {"fpr", 1e-9}});
  EXPECT_OK(sketchline_add_u64(filter, numbers[9], 1, &error));
  EXPECT_OK(sketchline_save(filter, path.c_str(), &error));
  const Bytes file = bytes_of(filter);
  std::array<sketchline_sketch*, 3> owned{};
  std::array<const sketchline_sketch*, 2> views{};
  EXPECT_OK(sketchline_map(path.c_str(), &options, views.data(), &error));
  EXPECT_OK(sketchline_view(file.data(), file.size(), nullptr, &views[1], &error));
  EXPECT_OK(sketchline_load(path.c_str(), &options, owned.data(), &error));
  EXPECT_OK(sketchline_from_bytes(file.data(), file.size(), &options, &owned[1], &error));
  EXPECT_OK(sketchline_copy(views[0], &options, &owned[2], &error));
  EXPECT_OK(sketchline_clear(filter, &error));
  EXPECT_OK(sketchline_merge(filter, views[1], &error));
  handles.insert(handles.end(), {owned[0], owned[1], owned[2], views[0], views[1]});
  for (const sketchline_sketch* handle : handles) {
    std::vector<std::uint32_t> rows(numbers.size());
    std::vector<std::uint8_t> found(numbers.size());
    std::size_t count = 0;
    EXPECT_OK(sketchline_select(handle, &batch, rows.data(), &count, &error));
    EXPECT_OK(sketchline_contains(handle, &batch, found.data(), &error));
    EXPECT_OK(sketchline_contains_bitmap(handle, &batch, &found[100], &error));
    EXPECT_EQ(std::tuple(count, rows[0], found[9], found[101]), std::tuple(1, 9, 1, 2));
  }
  EXPECT_STATUS(UNSUPPORTED, "a view",
                sketchline_clear(const_cast<sketchline_sketch*>(views[0]), &error));
}

TEST_F(CApi, RemovesKeepsTimeAndLimitsRates) {
  std::vector<std::uint8_t> flags(numbers.size());
  std::uint64_t answer = 0;
  sketchline_sketch* const cuckoo = create("cuckoo", {{"capacity", 1000.0}});
  sketchline_sketch* const window =
      create("window", {{"of", std::string("count-min")}, {"length", 10.0}, {"wide", true}});
  for (sketchline_sketch* handle : {cuckoo, window})
    EXPECT_OK(sketchline_add(handle, &batch, nullptr, &error));
  EXPECT_OK(sketchline_remove(cuckoo, &batch, flags.data(), &error));
  EXPECT_OK(sketchline_advance_to(window, 0, &error));
  EXPECT_OK(sketchline_advance_to(window, 100, &error));
  for (sketchline_sketch* handle : {cuckoo, window}) {
    EXPECT_OK(sketchline_query_u64(handle, numbers[0], &answer, &error));
    EXPECT_EQ(answer, 0);
  }
  sketchline_sketch* const limiter = create(
      "rate-limiter", {{"limit", 2.0}, {"length", 10.0}, {"traffic", 100.0}, {"max_jump", 5.0}});
  const sketchline_keys thrice = keys_in(SKETCHLINE_I8, "aaa", 3);
  EXPECT_OK(sketchline_allow(limiter, 1, &thrice, nullptr, flags.data(), &error));
  EXPECT_EQ(std::tuple(flags[0], flags[1], flags[2]), std::tuple(1, 1, 0));
  EXPECT_STATUS(TIME_JUMP, "max_jump",
                sketchline_allow(limiter, 999, &thrice, nullptr, flags.data(), &error));
  EXPECT_OK(sketchline_reset_clock(limiter, 999, &error));
  EXPECT_OK(sketchline_allow(limiter, 999, &thrice, nullptr, flags.data(), &error));
  EXPECT_EQ(flags[0], 0);
  EXPECT_STATUS(UNSUPPORTED, "remove", sketchline_remove(window, &batch, flags.data(), &error));
}

TEST_F(CApi, ListsAnswers) {
  const sketchline_keys keys = keys_in(SKETCHLINE_I8, "\xFF\xFF\5", 3);
  sketchline_sketch* const top = create("top-k");
  sketchline_sketch* const sample = create("reservoir", {{"capacity", 5.0}});
  sketchline_sketch* const groups = create("grouped", {{"of", std::string("ddsketch")}});
  for (sketchline_sketch* handle : {top, sample})
    EXPECT_OK(sketchline_add(handle, &keys, nullptr, &error));
  EXPECT_OK(sketchline_add_grouped(groups, &keys, &keys, nullptr, &error));
  std::string seen;
  static constexpr auto note = [](void* to, const std::string& text) {
    *static_cast<std::string*>(to) += text + " ";
  };
  std::uint64_t others_upper = 0;
  EXPECT_OK(sketchline_top(
      top, 1,
      [](void* to, const sketchline_value* key, const sketchline_count_bounds* count) {
        note(to, std::to_string(key->as.i64) + "x" + std::to_string(count->lower));
      },
      &seen, &others_upper, &error));
  EXPECT_EQ(others_upper, 1);
  EXPECT_OK(sketchline_sample(
      sample,
      [](void* to, const sketchline_value* key) {
        note(to, key->type == SKETCHLINE_I64 ? "i" : "u");
      },
      &seen, &error));
  EXPECT_OK(sketchline_properties(
      top, [](void* to, const char* name, const sketchline_value*) { note(to, name); }, &seen,
      &error));
  EXPECT_OK(sketchline_groups(
      groups,
      [](void* to, const sketchline_value*, const sketchline_sketch* part) {
        sketchline_bounds median{};
        std::uint64_t total = 0;
        sketchline_quantile(part, 0.5, &median, nullptr);
        sketchline_total(part, &total, nullptr);
        note(to, std::to_string(static_cast<int>(median.estimate)) + "x" + std::to_string(total));
      },
      &seen, &error));
  EXPECT_EQ(seen, "-1x2 i i u capacity total error_bound -1x2 5x1 ");
  EXPECT_STATUS(
      INTERNAL, "unknown",
      sketchline_sample(sample, [](void*, const sketchline_value*) { throw 1; }, nullptr, &error));
}

TEST_F(CApi, FailuresAreStatusesWithMessages) {
  EXPECT_EQ(create("blom"), nullptr);
  EXPECT_THAT(error.message, testing::HasSubstr("the kinds are"));
  sketchline_sketch* const counter = create("hll");
  sketchline_sketch* none = counter;
  sketchline_bounds bounds{};
  std::size_t size = 0;
  std::uint64_t answer = 0;
  EXPECT_STATUS(DAMAGED, "not a sketch", sketchline_from_bytes("text", 4, nullptr, &none, &error));
  EXPECT_EQ(none, nullptr);
  EXPECT_STATUS(INVALID_ARGUMENT, "the sketch is NULL", sketchline_add_u64(none, 1, 1, &error));
  EXPECT_STATUS(INVALID_ARGUMENT, "confidence", sketchline_distinct(counter, 2, &bounds, &error));
  EXPECT_STATUS(INVALID_ARGUMENT, "needs", sketchline_to_bytes(counter, &answer, 8, &size, &error));
  EXPECT_STATUS(UNSUPPORTED, "no weights", sketchline_add_bytes(counter, nullptr, 0, 2, &error));
  EXPECT_STATUS(UNSUPPORTED, "about a key",
                sketchline_query_bytes(counter, "a", 1, &answer, &error));
  EXPECT_STATUS(INCOMPATIBLE, "different kinds",
                sketchline_merge(counter, create("top-k"), &error));
  EXPECT_EQ(sketchline_load("/", nullptr, &none, nullptr), SKETCHLINE_IO);
  const sketchline_keys zeros{};
  EXPECT_STATUS(INVALID_ARGUMENT, "no layout 0", sketchline_add(counter, &zeros, nullptr, &error));
  memory.refuse = true;
  EXPECT_STATUS(OUT_OF_MEMORY, "cannot allocate", sketchline_add(counter, &batch, nullptr, &error));
  EXPECT_EQ(create("hll"), nullptr);
}

}  // namespace
}  // namespace sketchline::test
