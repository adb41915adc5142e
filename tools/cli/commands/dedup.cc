#include <algorithm>
#include <vector>

#include "commands/commands.h"
#include "input/scan.h"

namespace sketchline::cli {
namespace {

/// Prints the records that `add_if_new(keys, is_new)` finds new. A missing value repeats nothing.
template <class AddIfNew>
void print_new(const Settings& settings, AddIfNew add_if_new) {
  std::vector<std::uint8_t> is_new;
  const auto print = [&](std::size_t /*lane*/, const Records& records, std::string& output) {
    const Keys keys = records.keys();
    is_new.resize(keys.size());
    add_if_new(keys, std::span(is_new));
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (is_new[i] != 0 || keys.is_null(i)) output += records.line(i);
    }
  };
  scan(settings, {.handle_in_order = print, .eager = true, .passes_records = true});
}

void dedup_all(const Settings& settings) {
  ScalableBloom seen({.capacity = 1 << 16,
                      .fpr = settings.fpr,
                      .seed = settings.seed,
                      .memory = settings.runtime.memory,
                      .backend = settings.runtime.backend});
  print_new(settings, [&](const Keys& keys, std::span<std::uint8_t> is_new) {
    seen.add_if_new(keys, is_new);
  });
}

// Time is the record's number, and the window is the record itself and those before it.
void dedup_recent(const Settings& settings, std::uint64_t records) {
  const SlidingWindow::Options options{.length = records + 1, .memory = settings.runtime.memory};
  const std::uint64_t most_held = options.length + SlidingWindow(HyperLogLog(), options).overhang();
  SlidingWindow seen(BloomFilter({.capacity = most_held,
                                  .fpr = settings.fpr,
                                  .seed = settings.seed,
                                  .backend = settings.runtime.backend}),
                     options);
  Time number = 0;
  print_new(settings, [&](const Keys& keys, std::span<std::uint8_t> is_new) {
    for (std::size_t first = 0; first < keys.size();) {
      const Keys step = keys.slice(first, seen.step() - number % seen.step());
      seen.add_if_new(number, step, is_new.subspan(first, step.size()));
      number += step.size();
      first += step.size();
    }
  });
}

}  // namespace

void dedup(const Settings& settings) {
  if (settings.window) return dedup_recent(settings, *settings.window);
  dedup_all(settings);
}

}  // namespace sketchline::cli
