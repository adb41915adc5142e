// A monitored sketch against the same sketch alone.
#include "compare/scenario.h"
#include "sketchline/sketchline.h"
#include "support/streams.h"

namespace sketchline::bench {
namespace {

const char* const group = "Monitor, add";
constexpr std::size_t timed_keys = 16 << 20;

void race(Track& track, const std::string& label, const AnySketch& empty, const Keys& keys,
          std::size_t per_call) {
  if (!track.wants(group, label)) return;
  AnySketch plain = empty;
  Monitor monitor(empty);
  const auto adding_to = [&](auto& sketch) {
    return [&] {
      for (std::size_t first = 0; first < keys.size(); first += per_call)
        sketch.add(keys.slice(first, per_call));
    };
  };
  track.run({.group = group,
             .label = label,
             .entries = {{.name = "Sketchline",
                          .prepare = [&] { monitor.clear(); },
                          .run = adding_to(monitor)},
                         {.name = "the plain sketch",
                          .prepare = [&] { plain->clear(); },
                          .run = adding_to(plain)}}},
            keys.size());
}

}  // namespace

void race_monitors(Track& track) {
  const std::vector<std::uint64_t> uniform = distinct_keys(timed_keys);
  const std::vector<std::uint64_t> zipf = zipf_ranks(timed_keys, 1'000'000, 1.0, 1);
  const std::vector<std::uint64_t> few = zipf_ranks(timed_keys, 1000, 0, 1);
  std::vector<std::string> strings;
  for (const std::uint64_t key : std::span(zipf).first(timed_keys / 4))
    strings.push_back("/page/" + std::to_string(key));

  std::vector<std::pair<std::string, AnySketch>> sketches;
  sketches.emplace_back("HyperLogLog", HyperLogLog({.backend = track.backend}));
  for (const std::size_t state : {small_state, medium_state, large_state}) {
    sketches.emplace_back("Bloom " + size_label(state),
                          BloomFilter({.capacity = state * 3 / 4, .backend = track.backend}));
    sketches.emplace_back("Count-Min " + size_label(state),
                          CountMin({.bytes = state, .backend = track.backend}));
  }
  for (const auto& [name, sketch] : sketches) {
    race(track, name, sketch, uniform, timed_keys);
    race(track, name + ", Zipf", sketch, zipf, timed_keys);
    if (sketch->size_bytes() > small_state) continue;
    race(track, name + ", 1000 different keys", sketch, few, timed_keys);
    race(track, name + ", strings", sketch, strings, timed_keys);
    for (const std::size_t per_call : {1024, 32})
      race(track, name + call_label(per_call), sketch, uniform, per_call);
  }
}

}  // namespace sketchline::bench
