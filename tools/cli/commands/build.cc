#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include "commands/capacity.h"
#include "commands/commands.h"
#include "commands/files.h"
#include "failure.h"
#include "input/ingest.h"
#include "input/scan.h"

namespace sketchline::cli {
namespace {

AnySketch create(const Settings& settings, std::optional<std::uint64_t> capacity = {}) {
  Arguments arguments = settings.arguments;
  if (capacity) arguments["capacity"] = *capacity;
  return {settings.kind, arguments, settings.seed, settings.runtime};
}

/// Counts to within 1% with near certainty. A filter's own bits could not, once it is overfull.
HyperLogLog key_counter(const Settings& settings) {
  return HyperLogLog({.precision = 18,
                      .seed = settings.seed,
                      .memory = settings.runtime.memory,
                      .backend = settings.runtime.backend});
}

void require_capacity(const AnySketch& sketch, const Bounds& keys) {
  const std::uint64_t capacity = sketch.capacity().value();
  if (keys.lower <= static_cast<double>(capacity)) return;
  fail("the input has about {:.0f} different keys, more than the capacity of {}; use --capacity {}",
       keys.estimate, capacity, round_capacity(keys.upper));
}

void fill(AnySketch& sketch, const Settings& settings, bool quiet) {
  if (!sketch.capacity()) {
    ingest_by_group(settings, sketch);
    return;
  }
  HyperLogLog counter = key_counter(settings);
  ingest(settings, {*sketch, counter}, quiet);
  require_capacity(sketch, counter.bounds(near_certainty));
}

AnySketch count_and_fill(Settings settings) {
  const AnySketch model = create(settings, 1);
  settings.reading.suit(*model);
  HyperLogLog counter = key_counter(settings);
  const auto sized = [&] {
    return create(settings, static_cast<std::uint64_t>(
                                std::max(std::ceil(counter.bounds(near_certainty).upper), 1.0)));
  };
  if (std::all_of(settings.inputs.begin(), settings.inputs.end(), size_if_regular)) {
    ingest(settings, {counter});
    AnySketch sketch = sized();
    fill(sketch, settings, true);
    return sketch;
  }

  // A pipe cannot be read twice, so its hashes are kept, or its keys for a sketch with another
  // hash.
  Recording recording;
  std::mutex recording_lock;
  Ingestor counting({counter}, parallel_options(settings));
  std::vector<std::vector<Hash>> scratch(counting.lanes());
  const auto keep = [&](std::size_t lane, const Records& records, std::string& /*output*/) {
    const Keys keys = records.keys();
    std::vector<Hash>& hashes = scratch[lane];
    hashes.resize(keys.size());
    counting.add_on_lane(lane, counter.hasher().hash(keys, hashes));
    std::size_t kept = 0;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (!keys.is_null(row)) hashes[kept++] = hashes[row];
    }
    const std::scoped_lock lock(recording_lock);
    recording.add({model.has<Foreign>()
                       ? keys
                       : counter.hasher().adopt({hashes.data(), kept}, keys.kinds())});
  };
  scan(settings, {.handle = keep});
  counting.flush();
  AnySketch sketch = sized();
  Ingestor filling({*sketch}, parallel_options(settings));
  recording.replay([&](const Recording::Rows& rows) {
    filling.add(rows.keys);
    return true;
  });
  filling.flush();
  return sketch;
}

/// For a filter that would store each repeat. The result does not depend on the order of the input.
AnySketch fill_without_repeats(const Settings& settings, std::optional<AnySketch> sketch) {
  const Hasher hasher(settings.seed, settings.runtime.backend);
  const auto [hashes, kinds] = different_keys(settings, hasher);
  if (!sketch) sketch = create(settings, std::max<std::size_t>(hashes.size(), 1));
  const auto count = static_cast<double>(hashes.size());
  require_capacity(*sketch, {count, count, count, 1});
  sketch->add(hasher.adopt(hashes, kinds));
  return std::move(*sketch);
}

}  // namespace

void build(const Settings& asked) {
  Settings settings = asked;
  if (!asked.compatible.empty()) {
    const Kind& format = sketchline::find_format(asked.compatible);
    if (format.stands_for != &find_kind(asked.kind))
      fail("{} is a format for {}, not {}", format.name, format.stands_for->name, asked.kind);
    settings.kind = format.name;
  }
  const Kind& kind = find_kind(settings.kind);
  if (kind.has<Timed>())
    fail("{} needs the time of each key, so only a program can build it", settings.kind);
  if (kind.has<Grouping>()) fail("to save groups, name their kind and give --by");
  if (settings.reading.weight && !kind.has<Weighted>()) fail("{} takes no --weight", settings.kind);
  if (!settings.reading.by.empty() && kind.has<Membership>()) fail("a filter takes no --by");
  check_output(settings);
  std::optional<AnySketch> sketch;
  if (kind.needs_capacity(settings.arguments)) {
    create(settings, 1);  // Throws, before the input is read, if an option is wrong.
  } else {
    sketch = create(settings);
  }
  if (kind.has<Multiset>()) {
    sketch = fill_without_repeats(settings, std::move(sketch));
  } else if (sketch) {
    fill(*sketch, settings, false);
  } else {
    sketch = count_and_fill(settings);
  }
  (*sketch)->save(settings.output);
}

}  // namespace sketchline::cli
