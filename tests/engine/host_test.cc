// What a host process may do to the library: unload it, fork, and run out of memory.
#include <dlfcn.h>
#include <pthread.h>
#include <sketchline/parallel.h>
#include <sketchline/sketchline_c.h>
#include <sys/wait.h>

#include <latch>
#include <thread>

#include "support/checks.h"
#include "support/samples.h"

namespace {

/// The allocations of this thread until one fails; negative for never.
thread_local long allocations_left = -1;

void* allocate_or_fail(std::size_t size, std::size_t alignment) {
  void* data = nullptr;
  const bool fails = allocations_left == 0;
  if (allocations_left >= 0) --allocations_left;
  if (fails || posix_memalign(&data, std::max(alignment, alignof(std::max_align_t)), size) != 0) {
    throw std::bad_alloc();
  }
  return data;
}

}  // namespace

// These see the state, which comes from system memory here, and every temporary besides.
void* operator new(std::size_t size) { return allocate_or_fail(size, 1); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate_or_fail(size, static_cast<std::size_t>(alignment));
}
[[gnu::noinline]] void operator delete(void* data) noexcept { std::free(data); }
void operator delete(void* data, std::size_t /*size*/) noexcept { operator delete(data); }
void operator delete(void* data, std::align_val_t /*alignment*/) noexcept { operator delete(data); }
void operator delete(void* data, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  operator delete(data);
}

namespace sketchline::test {
namespace {

/// Runs `change` on copies of `sketch`, with its first allocation failing, then its second, and so
/// on, and shows `check` what each failure leaves. Returns the number of failures.
template <class Change, class Check>
long fail_each_allocation(const AnySketch& sketch, Change change, Check check) {
  for (long failing = 0;; ++failing) {
    AnySketch copy = sketch;
    allocations_left = failing;
    try {
      change(copy);
    } catch (const std::bad_alloc&) {
      check(copy);
      continue;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      check(copy);
      continue;
    }
    EXPECT_GE(std::exchange(allocations_left, -1), 0) << "a failure was swallowed";
    return failing;
  }
}

template <class Change>
long expect_failures_change_nothing(const AnySketch& sketch, Change change) {
  const Bytes before = sketch->to_bytes();
  return fail_each_allocation(
      sketch, change, [&](const AnySketch& left) { EXPECT_TRUE(left->to_bytes() == before); });
}

void expect_failed_copies_and_merges_change_nothing(const AnySketch& sketch, const AnySketch& other,
                                                    bool merges) {
  const Bytes file = other->to_bytes();
  EXPECT_GT(expect_failures_change_nothing(
                sketch, [&](AnySketch& to) { to = AnySketch::from_bytes(file); }),
            0);
  EXPECT_GT(expect_failures_change_nothing(sketch, [&](AnySketch& to) { to = other; }), 0);
  EXPECT_GT(expect_failures_change_nothing(sketch, [](AnySketch& from) { from->to_bytes(); }), 0);
  if (merges) expect_failures_change_nothing(sketch, [&](AnySketch& to) { to.merge(other); });
}

class NoMemory : public testing::TestWithParam<Variant> {
 protected:
  static AnySketch with(const Keys& keys) {
    AnySketch sketch = GetParam().make();
    sketch.add(keys);
    return sketch;
  }

  const Words keys = bench::zipf_ranks(300, 100'000, 0.3, 1);
};
INSTANTIATE_TEST_SUITE_P(All, NoMemory, testing::ValuesIn(variants()),
                         testing::PrintToStringParamName());

TEST_P(NoMemory, ToCreateLoadCopyOrMergeChangesNothing) {
  AnySketch other = with(keys);
  if (other.has<Weighted>()) other.add(1, std::uint64_t{1} << 40);
  for (const std::size_t size : {0, 2, 150}) {
    const AnySketch sketch = with(distinct_keys(size));
    expect_failures_change_nothing(sketch, [](AnySketch& to) { to = GetParam().make(); });
    expect_failed_copies_and_merges_change_nothing(sketch, other, GetParam().has<Merging>());
  }
}

TEST_P(NoMemory, ToAddAKeyChangesNothing) {
  // A window adds to two sketches, and the first keeps the key until its pane expires.
  if (GetParam().has<Timed>()) GTEST_SKIP() << "a window is only kept valid";
  AnySketch sketch = GetParam().make();
  for (std::size_t i = 0; i < 100; ++i) {
    const std::string text(i, 'k');
    const Key key = GetParam().takes_strings() && i % 2 == 1 ? Key(text) : Key(keys[i]);
    const auto add = [&](AnySketch& to) {
      i == 90 && to.has<Weighted>() ? to.add(key, std::uint64_t{1} << 40) : to.add(key);
    };
    expect_failures_change_nothing(sketch, add);
    add(sketch);
  }
}

TEST_P(NoMemory, ToAddABatchLeavesASketchThatCarriesOn) {
  const Words before = distinct_keys(10);
  fail_each_allocation(
      with(before), [&](AnySketch& to) { to.add(keys); },
      [&](AnySketch& left) {
        EXPECT_THAT(key_answers(left, before), testing::Each(testing::Gt(0)));
        left.add(keys);
        EXPECT_THAT(key_answers(left, keys), testing::Each(testing::Gt(0)));
        EXPECT_EQ(AnySketch::from_bytes(left->to_bytes())->to_bytes(), left->to_bytes());
      });
}

TEST(NoMemoryForGroups, ChangesNothingOrLeavesASketchThatCarriesOn) {
  const Words groups = bench::zipf_ranks(200, 8, 1.5, 1);
  const Words keys = distinct_keys(200);
  for (const std::string kind : {"hll", "top-k", "ddsketch"}) {
    AnySketch sketch("grouped", {{"of", kind}});
    AnySketch other = sketch;
    sketch.get_if<Grouped>()->add(groups, groups);
    const auto fill = [&](AnySketch& to) { to.get_if<Grouped>()->add(groups, keys); };
    fail_each_allocation(other, fill, [&](AnySketch& left) {
      fill(left);
      EXPECT_EQ(AnySketch::from_bytes(left->to_bytes())->to_bytes(), left->to_bytes());
    });
    fill(other);
    expect_failed_copies_and_merges_change_nothing(sketch, other, true);
  }
}

TEST(Host, SketchesInTheirFinalFormAllocateNothing) {
  const Words keys = distinct_keys(5000);
  Words counts(keys.size());
  std::vector<std::uint32_t> rows(keys.size());
  Bytes memory(1 << 16);
  CountMin wide({.wide = true});
  HyperLogLog dense({.dense = true});
  ConcurrentHyperLogLog shared;
  allocations_left = 0;
  InPlace<BloomFilter> filter({.bits = 8192, .probes = 8}, memory);
  filter->add(keys);
  filter->select(keys, rows);
  wide.add(keys);
  wide.add(1, std::uint64_t{1} << 40);
  wide.estimate(keys, counts);
  dense.add(keys);
  dense.bounds();
  shared.add(keys);
  shared.bounds();
  EXPECT_EQ(std::exchange(allocations_left, -1), 0);
}

TEST(Host, AChildCanGoOnAfterParallelIngest) {
  const Words keys = distinct_keys(2'000'000);
  const auto build = [&] {
    HyperLogLog counter;
    parallel_add(counter, keys, {.threads = 4});
    return counter.to_bytes();
  };
  const Bytes expected = build();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(build() == expected ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(build(), expected);
}

void* use_every_kind(void* /*nothing*/) {
  const std::vector<std::string> texts(2000, "key");
  for (const Variant& variant : stored_variants()) {
    AnySketch sketch = AnySketch::from_bytes(sample_of(variant, 100)->to_bytes());
    if (variant.kind == "grouped") continue;
    const Words numbers(2000, 5);
    const bool takes_text = variant.takes_strings() &&
                            !(sketch.has<Foreign>() && sketch.require<Foreign>().takes_numbers());
    put(sketch, takes_text ? Keys(texts) : Keys(numbers));
    key_answers(sketch, numbers);
    if (variant.merges()) sketch.merge(sketch);
    sketch.properties();
  }
  return nullptr;
}

TEST(Host, NoCallNeedsMoreThan128KbOfStack) {
  if (!std::string_view(SKETCHLINE_SANITIZE).empty()) GTEST_SKIP() << "sanitizers pad every frame";
  std::vector<char> stack(1 << 20, 'x');
  pthread_attr_t settings;
  pthread_attr_init(&settings);
  pthread_attr_setstack(&settings, stack.data(), stack.size());
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &settings, use_every_kind, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&settings);
  const auto used =
      stack.end() - std::find_if(stack.begin(), stack.end(), [](char byte) { return byte != 'x'; });
  EXPECT_THAT(used, testing::AllOf(testing::Gt(16 << 10), testing::Le(128 << 10)));
}

#define FIND(library, name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

TEST(Host, TheCLibraryUnloadsWhileThreadsThatUsedItLive) {
  for (int round = 0; round < 3; ++round) {
    void* const library = dlopen(SKETCHLINE_C_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    ASSERT_NE(library, nullptr) << dlerror();
    std::latch used(1);
    std::latch unloaded(1);
    const std::jthread user([&] {
      sketchline_sketch* sketch = nullptr;
      EXPECT_EQ(FIND(library, sketchline_create)("hll", nullptr, 0, nullptr, &sketch, nullptr),
                SKETCHLINE_OK);
      EXPECT_EQ(FIND(library, sketchline_add_u64)(sketch, 1, 2, nullptr), SKETCHLINE_UNSUPPORTED);
      FIND(library, sketchline_free)(sketch);
      used.count_down();
      unloaded.wait();
    });
    used.wait();
    EXPECT_EQ(dlclose(library), 0);
    EXPECT_EQ(dlopen(SKETCHLINE_C_LIBRARY, RTLD_NOW | RTLD_NOLOAD), nullptr);
    unloaded.count_down();
  }
}

}  // namespace
}  // namespace sketchline::test
