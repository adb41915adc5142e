// Imports any bytes as a foreign format, and uses what it gets.
#include <cstdlib>
#include <filesystem>

#include "support/samples.h"

namespace sketchline::test {
namespace {

std::string_view format;

void check(std::span<const std::byte> bytes) {
  std::optional<AnySketch> sketch;
  try {
    sketch = import_sketch(format, bytes, {ValueType::bytes, 0});
  } catch (const Error&) {
    return;
  }
  const std::vector<std::byte> exported = export_sketch(format, **sketch);
  const AnySketch again = import_sketch(format, exported, {ValueType::bytes, 0});
  const Bounds count = sketch->distinct();
  if (again->to_bytes() != (*sketch)->to_bytes() ||
      !(count.lower <= count.estimate && count.estimate <= count.upper))
    std::abort();
  sketch->add(std::array{"a", "", "a longer key, of more than sixteen bytes"});
  sketch->merge(again);
  AnySketch::from_bytes((*sketch)->to_bytes()).properties();
}

void write_seeds(const std::filesystem::path& folder) {
  for (const Variant& variant : foreign_variants()) {
    if (variant.kind != format) continue;
    for (const int keys : {0, 3, 12, 40, 3000}) {
      const std::string name = folder / std::to_string(keys);
      export_file(format, *sample_of(variant, keys), name);
      if (keys == 3) export_file(format, *sample_of(variant, keys), name + "-hex", true);
    }
  }
}

}  // namespace
}  // namespace sketchline::test

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const std::string_view argument : std::span(*arguments, *count)) {
    if (argument.starts_with("--format=")) sketchline::test::format = argument.substr(9);
    if (argument.starts_with("--seeds=")) sketchline::test::write_seeds(argument.substr(8));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::byte* data, std::size_t size) {
  sketchline::test::check({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
