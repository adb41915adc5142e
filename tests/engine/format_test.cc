// Stored bytes, damaged files, and saving.
#include <sys/resource.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <csignal>

#include "support/checks.h"
#include "support/memory.h"
#include "support/samples.h"

namespace sketchline::test {
namespace {

namespace fs = std::filesystem;

Bytes sample_file(const Variant& variant, int keys) { return sample_of(variant, keys)->to_bytes(); }

std::uint64_t checksum_of(const Bytes& file) { return XXH3_64bits(file.data(), file.size() - 8); }

Bytes resealed(Bytes file) {
  const std::uint64_t checksum = checksum_of(file);
  std::memcpy(&file[file.size() - 8], &checksum, 8);
  return file;
}

class Files : public testing::TestWithParam<Variant> {};
INSTANTIATE_TEST_SUITE_P(All, Files, testing::ValuesIn(stored_variants()),
                         testing::PrintToStringParamName());

TEST_P(Files, AreRefusedBeforeAllocatingIfCutLengthenedOrFlipped) {
  Bytes file = sample_file(GetParam(), 8);
  WatchedMemory memory;
  const auto refused = [&](std::span<const std::byte> bytes) {
    return fails(ErrorCode::damaged, "",
                 [&] { AnySketch::from_bytes(bytes, {.memory = &memory}); });
  };
  for (std::size_t size = 0; size < file.size(); ++size)
    ASSERT_TRUE(refused(std::span(file).first(size))) << size;
  for (std::size_t bit = 0; bit < 8 * file.size(); ++bit) {
    file[bit / 8] ^= std::byte{1} << (bit % 8);
    ASSERT_TRUE(refused(file)) << "bit " << bit;
    file[bit / 8] ^= std::byte{1} << (bit % 8);
  }
  file.push_back({});
  EXPECT_TRUE(refused(file));
  EXPECT_EQ(memory.allocations, 0);
}

TEST_P(Files, WithARightChecksumOverWrongFieldsAreRefusedOrUsable) {
  const Bytes file = sample_file(GetParam(), 20);
  const Words keys = distinct_keys(300);
  WatchedMemory memory;
  std::size_t refusals = 0;
  for (std::size_t bit = 0; bit < 8 * std::min<std::size_t>(file.size() - 8, 160); ++bit) {
    Bytes changed = file;
    changed[bit / 8] ^= std::byte{1} << (bit % 8);
    try {
      AnySketch sketch = AnySketch::from_bytes(resealed(changed), {.memory = &memory});
      // A changed name may move its group.
      EXPECT_TRUE(sketch->to_bytes() == resealed(changed) || sketch.has<Grouping>())
          << "bit " << bit;
      // A few registers of a foreign counter stand for all, which are 2 MB at most.
      EXPECT_LT(memory.in_use, 64 * file.size() + (sketch.has<Foreign>() ? 2 << 20 : 0));
      if (auto* groups = sketch.get_if<Grouped>()) {
        groups->add(keys, keys);
      } else {
        put(sketch, keys);
      }
      if (GetParam().merges()) sketch.merge(sketch);
      if (sketch.has<Quantiles>()) sketch.quantile(0.3);
      EXPECT_THAT(key_answers(sketch, keys), testing::Each(testing::Gt(0)));
      EXPECT_FALSE(sketch.properties().empty());
    } catch (const Error&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 200);
}

TEST(Loading, NamesTheFileAndTheCause) {
  const Folder folder;
  EXPECT_FAILS(io, "absent': No such file", AnySketch::load(folder / "absent"));
  EXPECT_FAILS(io, "not a regular file", AnySketch::load(folder.path()));
  write_file(folder / "empty", "");
  EXPECT_FAILS(damaged, "it is empty", AnySketch::load(folder / "empty"));
  write_file(folder / "text", "alice\nbob\n");
  EXPECT_FAILS(damaged, "text': not a sketch", AnySketch::load(folder / "text"));
  HyperLogLog().save(folder / "counter");
  EXPECT_FAILS(incompatible, "of kind hll, not bloom", BloomFilter::load(folder / "counter"));

  Bytes newer = HyperLogLog().to_bytes();
  newer[8] = std::byte{2};
  EXPECT_FAILS(unsupported, "format version 2", AnySketch::from_bytes(resealed(newer)));
  newer = HyperLogLog().to_bytes();
  newer[40] = std::byte{1};
  EXPECT_FAILS(unsupported, "unknown parameters", AnySketch::from_bytes(resealed(newer)));
}

TEST(Saving, WritesTheBytesThroughLinksAndKeepsPermissions) {
  const Folder folder;
  HyperLogLog().save(folder / "real");
  const fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder / "real", private_file);
  fs::create_symlink("real", folder / "link");
  const auto counts = filled<CountMin>({}, distinct_keys(100));
  counts.save(folder / "link");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(fs::status(folder / "real").permissions(), private_file);
  EXPECT_EQ(CountMin::load(folder / "real").to_bytes(), counts.to_bytes());
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

TEST(Saving, NeverReplacesWhatIsNotAFile) {
  const Folder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_FAILS(io, "not a regular file", HyperLogLog().save(folder / "pipe"));
  EXPECT_FAILS(io, "No such file", HyperLogLog().save(folder / "absent/sketch"));
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
}

TEST(Saving, ReplacesOnlyASketchOrAnEmptyFileThatMayBeWritten) {
  const Folder folder;
  write_file(folder / "log", "a day's requests\n");
  EXPECT_FAILS(io, "other than a sketch", HyperLogLog().save(folder / "log"));
  EXPECT_FAILS(io, "other than a redis-hll", export_file("redis-hll", RedisHll(), folder / "log"));
  EXPECT_EQ(read_file(folder / "log"), "a day's requests\n");
  write_file(folder / "kept", "");
  HyperLogLog().save(folder / "kept");
  fs::permissions(folder / "kept", fs::perms::owner_read);
  EXPECT_FAILS(io, "write-protected", TopK().save(folder / "kept"));
  for (const bool as_hex : {false, true, false})
    export_file("redis-hll", RedisHll(), folder / "exported", as_hex);
}

TEST(Saving, KeepsTheOwnerAndTheGroup) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
  const Folder folder;
  HyperLogLog().save(folder / "theirs");
  ASSERT_EQ(chown((folder / "theirs").c_str(), 1234, 5678), 0);
  TopK().save(folder / "theirs");
  struct stat status{};
  ASSERT_EQ(stat((folder / "theirs").c_str(), &status), 0);
  EXPECT_EQ(std::pair(status.st_uid, status.st_gid), std::pair(1234U, 5678U));
}

/// Saves while files may not pass 1000 bytes, and exits with 0 if that was reported.
[[noreturn]] void save_to_a_full_disk(const fs::path& path, void (*on_full)(int)) {
  const rlimit limit{1000, 1000};
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, on_full);
  _exit(fails(ErrorCode::io, "too large", [&] { CountMin().save(path); }) ? 0 : 1);
}

TEST(SavingDeathTest, KeepsTheOldFileIfTheDiskFillsOrTheProcessDies) {
  const Folder folder;
  HyperLogLog().save(folder / "sketch");
  EXPECT_EXIT(save_to_a_full_disk(folder / "sketch", SIG_IGN), testing::ExitedWithCode(0), "");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  EXPECT_EXIT(save_to_a_full_disk(folder / "sketch", [](int) { std::raise(SIGKILL); }),
              testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  EXPECT_TRUE(HyperLogLog::load(folder / "sketch").empty());
}

}  // namespace
}  // namespace sketchline::test
