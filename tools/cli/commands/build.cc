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
  const Abilities abilities = create(settings, 1).abilities();
  settings.reading.suit(abilities);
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
    recording.add(
        {abilities.foreign ? keys : counter.hasher().adopt({hashes.data(), kept}, keys.kinds())});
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

/// For a filter that would store each repeat. It holds the different hashes in memory, and adds
/// them in sorted order, so the result does not depend on the order of the input.
AnySketch fill_without_repeats(const Settings& settings, std::optional<AnySketch> sketch) {
  const Hasher hasher(settings.seed, settings.runtime.backend);
  std::vector<Hash> hashes;
  std::size_t settled = 0;
  KeyKinds kinds;
  const auto drop_repeats = [&] {
    const auto ascending = [](Hash a, Hash b) { return a.bits < b.bits; };
    const auto fresh = hashes.begin() + static_cast<std::ptrdiff_t>(settled);
    std::sort(fresh, hashes.end(), ascending);
    std::inplace_merge(hashes.begin(), fresh, hashes.end(), ascending);
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
    settled = hashes.size();
  };
  // Most repeats are recent, and this catches them before they have to be sorted.
  std::vector<std::optional<Hash>> recent(1 << 16);
  std::vector<Hash> block;
  const auto gather = [&](std::size_t /*lane*/, const Records& records, std::string& /*output*/) {
    block.resize(records.size());
    const Keys keys = hasher.hash(records.keys(), block);
    kinds |= keys.kinds();
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (keys.is_null(row)) continue;
      if (std::exchange(recent[block[row].bits % recent.size()], block[row]) != block[row])
        hashes.push_back(block[row]);
    }
    if (hashes.size() > 2 * settled + recent.size()) drop_repeats();
  };
  scan(settings, {.handle_in_order = gather});
  drop_repeats();

  if (!sketch) sketch = create(settings, std::max<std::size_t>(hashes.size(), 1));
  require_capacity(*sketch, {static_cast<double>(settled), static_cast<double>(settled),
                             static_cast<double>(settled), 1});
  sketch->add(hasher.adopt(hashes, kinds));
  return std::move(*sketch);
}

/// The empty sketch, or nothing if all that the options lack is a capacity.
std::optional<AnySketch> create_if_sized(const Settings& settings) {
  try {
    return create(settings);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument ||
        !find_kind(settings.kind).abilities.capacity || settings.arguments.contains("capacity"))
      throw;
    create(settings, 1);  // Throws if anything else is wrong.
    return {};
  }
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
  const Abilities& abilities = find_kind(settings.kind).abilities;
  if (abilities.timed)
    fail("{} needs the time of each key, so only a program can build it", settings.kind);
  if (abilities.grouped) fail("to save groups, name their kind and give --by");
  if (settings.reading.weight && !abilities.weights) fail("{} takes no --weight", settings.kind);
  if (!settings.reading.by.empty() && abilities.membership) fail("a filter takes no --by");
  check_output(settings);
  std::optional<AnySketch> sketch = create_if_sized(settings);
  if (abilities.stores_repeats) {
    sketch = fill_without_repeats(settings, std::move(sketch));
  } else if (sketch) {
    fill(*sketch, settings, false);
  } else {
    sketch = count_and_fill(settings);
  }
  (*sketch)->save(settings.output);
}

}  // namespace sketchline::cli
