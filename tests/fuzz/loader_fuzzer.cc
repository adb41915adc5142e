// Loads the input as a sketch, with its checksum made right, and uses whatever loads. It also
// queries it in place without any checksum. Only `Error` may be thrown.
// usage: loader_fuzzer [--seeds=FOLDER] [LIBFUZZER_OPTION...]
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdio>
#include <cstdlib>

#include <cstring>

#include "support/samples.h"

namespace sketchline::test {
namespace {

using Bytes = std::vector<std::byte>;

template <class Action>
void attempt(Action action) {
  try {
    action();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
}

const std::vector<Key>& some_keys() {
  static const std::vector<Key> keys = [] {
    std::vector<Key> numbers{-1, 0.5, 1e300};
    for (int i = 0; i < 40; ++i) numbers.emplace_back(i * i);
    return numbers;
  }();
  return keys;
}

void ask(const AnySketch& sketch) {
  sketch.properties();
  attempt([&] { answers(sketch, some_keys()); });
  attempt([&] { sketch.distinct(); });
  attempt([&] { sketch.top(3); });
  attempt([&] { sketch.quantile(0.3); });
  attempt([&] { sketch.sample(); });
  if (const auto* groups = sketch.get_if<Grouped>())
    groups->for_each([](const Key& /*name*/, const AnySketch& part) { ask(part); });
}

void change(AnySketch& sketch) {
  const AnySketch original = sketch;
  std::vector<std::uint8_t> flags(some_keys().size());
  attempt([&] { sketch.add(some_keys()); });
  attempt([&] { sketch.add(7, std::uint64_t{1} << 33); });
  attempt([&] { sketch.add("text"); });
  attempt([&] { sketch.merge(original); });
  attempt([&] { sketch.remove(some_keys(), flags); });
  attempt([&] { sketch.allow(5, some_keys(), {}, flags); });
  attempt([&] { sketch.advance_to(3); });
  attempt([&] { sketch.reset_clock(2); });
  if (auto* groups = sketch.get_if<Grouped>())
    attempt([&] { groups->add(some_keys(), some_keys()); });
  ask(sketch);
}

/// What was accepted must stay so: a sketch that cannot be loaded again is lost data.
void require_reloads(const AnySketch& sketch) {
  try {
    AnySketch::from_bytes(sketch->to_bytes());
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
    std::abort();
  }
}

/// Makes the length and the checksum right, in the file and in any that it holds.
void reseal(std::span<std::byte> file) {
  constexpr std::string_view magic = "\x89SKLN";
  const std::string_view text = detail::chars_of(file);
  for (std::size_t at = text.rfind(magic); at != std::string_view::npos;
       at = text.substr(0, at).rfind(magic)) {
    const std::uint64_t size =
        at < 8 ? file.size() - at : kernels::load<std::uint64_t>(&file[at - 8], 0);
    if (size < 72 || size > file.size() - at) continue;
    const std::uint64_t state_size = size - 8 - kernels::load<std::uint16_t>(&file[at + 14], 0);
    std::memcpy(&file[at + 24], &state_size, 8);
    const std::uint64_t checksum = XXH3_64bits(&file[at], size - 8);
    std::memcpy(&file[at + size - 8], &checksum, 8);
  }
}

void check(Bytes file) {
  attempt([&] {
    const View<AnySketch> view(file, {.verify_checksum = false});
    ask(*view);
    AnySketch copy = *view;
    change(copy);
  });
  reseal(file);
  attempt([&] {
    AnySketch sketch = AnySketch::from_bytes(file);
    require_reloads(sketch);
    ask(sketch);
    change(sketch);
    require_reloads(sketch);
  });
}

}  // namespace
}  // namespace sketchline::test

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  using namespace sketchline::test;
  for (const std::string_view argument : std::span(*arguments, *count)) {
    if (!argument.starts_with("--seeds=")) continue;
    for (const Variant& variant : stored_variants()) {
      for (const int keys : {3, 40}) {
        sample_of(variant, keys)
            ->save(std::filesystem::path(argument.substr(8)) /
                   (variant.name + std::to_string(keys)));
      }
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  sketchline::test::check({data, data + size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
