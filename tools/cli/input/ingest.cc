#include "input/ingest.h"

#include <algorithm>

#include "input/scan.h"

namespace sketchline::cli {
namespace {

void add_to(Grouped& groups, const Records& records) {
  if (records.weights().empty()) return groups.add(records.groups(), records.keys());
  groups.add(records.groups(), records.keys(), records.weights());
}

/// What is saved must be the sketch that an audit checks and other front ends build, on any
/// machine.
bool needs_order(const Settings& settings, const Sketch& sketch) {
  return !settings.output.empty() && sketch.has<Sharded>() &&
         sketch.as<Sharded>()->depends_on_order();
}

/// Parsing and hashing stay parallel.
std::uint64_t ingest_in_order(Settings settings, AnySketch& sketch) {
  struct alignas(64) Lane {
    std::vector<Hash> hashes;
    Keys keys;
  };
  settings.reading.suit(*sketch);
  const KeyUse use = sketch.require<Adding>().key_use();
  std::vector<Lane> lanes(lanes_for(settings));
  const auto hash = [&, hasher = sketch->hasher(),
                     needed = use == KeyUse::hash || use == KeyUse::hash_and_key](
                        std::size_t index, const Records& records, std::string& /*output*/) {
    Lane& lane = lanes[index];
    lane.hashes.resize(records.size());
    lane.keys = needed ? hasher.hash(records.keys(), lane.hashes) : records.keys();
  };
  const auto add = [&](std::size_t index, const Records& records, std::string& /*output*/) {
    if (records.weights().empty()) return sketch.add(lanes[index].keys);
    sketch.add(lanes[index].keys, records.weights());
  };
  return scan(settings, {hash, add});
}

/// The units of time, which groups must share to be merged.
std::string label_of(const std::vector<Field>& by) {
  std::string label;
  for (const Field& field : by) {
    if (field.per) label.append(label.empty() ? "" : ",").append(name_of(*field.per));
  }
  return label;
}

// Each lane fills a copy while the copies are small. Beyond that they would multiply the memory, so
// the blocks are still parsed in parallel, but go into one sketch.
std::uint64_t ingest_groups(Settings settings, Grouped& all) {
  constexpr std::size_t most_copied_groups = 8192;
  constexpr std::size_t most_copied_bytes = std::size_t{16} << 20;
  struct alignas(64) Lane {
    std::optional<Grouped> copy;
  };
  settings.reading.suit(*all.model());
  std::vector<Lane> lanes(lanes_for(settings));
  if (!needs_order(settings, *all.model())) {
    for (Lane& lane : lanes)
      lane.copy.emplace(*all.model(), Grouped::Options{all.label(), settings.runtime.memory});
  }
  const auto give_up_copy = [&](Lane& lane) {
    if (lane.copy) all.merge(*std::exchange(lane.copy, std::nullopt));
  };
  const auto add_to_copy = [&](std::size_t index, const Records& records, std::string& /*output*/) {
    if (lanes[index].copy) add_to(*lanes[index].copy, records);
  };
  const auto add_to_all = [&](std::size_t index, const Records& records, std::string& /*output*/) {
    Lane& lane = lanes[index];
    if (!lane.copy) return add_to(all, records);
    if (lane.copy->group_count() > most_copied_groups ||
        lane.copy->size_bytes() > most_copied_bytes)
      give_up_copy(lane);
  };
  const std::uint64_t missing = scan(settings, {add_to_copy, add_to_all});
  std::for_each(lanes.begin(), lanes.end(), give_up_copy);
  return missing;
}

}  // namespace

DifferentKeys different_keys(const Settings& settings, const Hasher& hasher) {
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
  return {std::move(hashes), kinds};
}

ParallelOptions parallel_options(const Settings& settings) {
  return {.threads = lanes_for(settings), .memory = settings.runtime.memory};
}

std::uint64_t ingest(Settings settings, const SketchRefs& sketches, bool quiet) {
  Ingestor ingestor(sketches, parallel_options(settings));
  settings.threads = ingestor.lanes();
  for (const Sketch& sketch : sketches) settings.reading.suit(sketch);
  const auto add = [&](std::size_t lane, const Records& records, std::string& /*output*/) {
    if (records.weights().empty()) return ingestor.add_on_lane(lane, records.keys());
    ingestor.add_on_lane(lane, records.keys(), records.weights());
  };
  const std::uint64_t missing = scan(settings, {.handle = add, .quiet = quiet});
  ingestor.flush();
  return missing;
}

std::uint64_t ingest_by_group(const Settings& settings, AnySketch& sketch) {
  if (settings.reading.by.empty()) {
    return needs_order(settings, *sketch) ? ingest_in_order(settings, sketch)
                                          : ingest(settings, {*sketch});
  }
  Grouped groups(*sketch, {label_of(settings.reading.by), settings.runtime.memory,
                           columns_of(settings.reading.by)});
  const std::uint64_t missing = ingest_groups(settings, groups);
  sketch = AnySketch(std::move(groups));
  return missing;
}

}  // namespace sketchline::cli
