// Parallel ingest on two threads, against two serial runs that share nothing and never merge.
#include <thread>

#include "compare/scenario.h"
#include "sketchline/parallel.h"
#include "sketchline/sketchline.h"
#include "support/streams.h"

namespace sketchline::bench {
namespace {

const char* const group = "Two threads";
constexpr std::size_t batch_size = 16 << 20;

/// One batch goes through `parallel_add`, and more through an `Ingestor`. Both include the merge.
template <class Concrete>
void race(Track& track, const std::string& name, const typename Concrete::Options& options,
          std::size_t batches) {
  const std::string label = name + ", " + std::to_string(16 * batches) + "M keys";
  if (!track.wants(group, label)) return;
  const std::vector<std::uint64_t> stream = distinct_keys(batches * batch_size);
  const Keys keys(stream);
  // Apart, so that the two serial runs share no cache line.
  alignas(128) Concrete sketch(options);
  alignas(128) Concrete other(options);
  const auto clear = [&] {
    sketch.clear();
    other.clear();
  };
  const auto together = [&] {
    if (batches == 1) return parallel_add(sketch, keys, {.threads = 2});
    Ingestor ingestor({sketch}, {.threads = 2});
    for (std::size_t batch = 0; batch < batches; ++batch)
      ingestor.add(keys.slice(batch * batch_size, batch_size));
    ingestor.flush();
  };
  const auto apart = [&] {
    const std::jthread second([&] { other.add(keys.slice(keys.size() / 2, keys.size())); });
    sketch.add(keys.slice(0, keys.size() / 2));
  };
  together();
  track.run(
      {.group = group,
       .label = label,
       .entries =
           {{.name = "Sketchline", .prepare = clear, .run = together, .bytes = sketch.size_bytes()},
            {.name = "two serial runs",
             .prepare = clear,
             .run = apart,
             .bytes = 2 * sketch.size_bytes()}}},
      keys.size());
}

/// Two threads add to one concurrent sketch, against parallel ingest of a plain one.
template <class Shared, class Concrete>
void race_shared(Track& track, const std::string& name, const typename Concrete::Options& options) {
  for (const bool skewed : {false, true}) {
    const std::string label = name + (skewed ? ", Zipf" : "");
    if (!track.wants("Concurrent sketches", label)) continue;
    const std::vector<std::uint64_t> stream =
        skewed ? zipf_ranks(batch_size, batch_size / 4, 1.0, 1) : distinct_keys(batch_size);
    const Keys keys(stream);
    Concrete sketch(options);
    std::optional<Shared> shared;
    const auto together = [&] {
      const std::jthread second([&] { shared->add(keys.slice(keys.size() / 2, keys.size())); });
      shared->add(keys.slice(0, keys.size() / 2));
    };
    track.run({.group = "Concurrent sketches",
               .label = label,
               .entries = {{.name = "Sketchline",
                            .prepare = [&] { shared.emplace(Concrete(options)); },
                            .run = together},
                           {.name = "parallel_add",
                            .prepare = [&] { sketch.clear(); },
                            .run = [&] { parallel_add(sketch, keys, {.threads = 2}); }}}},
              keys.size());
  }
}

}  // namespace

void race_concurrent(Track& track) {
  race_shared<ConcurrentHyperLogLog, HyperLogLog>(track, "HyperLogLog p=14",
                                                  {.backend = track.backend});
  for (const std::size_t state : {small_state, medium_state, large_state}) {
    race_shared<ConcurrentBloomFilter, BloomFilter>(
        track, "Bloom " + size_label(state),
        {.bits = 8 * state, .probes = 8, .backend = track.backend});
    race_shared<ConcurrentCountMin, CountMin>(
        track, "Count-Min " + size_label(state),
        {.bytes = state, .wide = true, .backend = track.backend});
  }
}

void race_threads(Track& track) {
  for (const std::size_t batches : {1, 8}) {
    race<HyperLogLog>(track, "HyperLogLog p=14", {.backend = track.backend}, batches);
    for (const std::size_t state : {small_state, medium_state, large_state}) {
      race<BloomFilter>(track, "Bloom " + size_label(state),
                        {.bits = 8 * state, .probes = 8, .backend = track.backend}, batches);
      race<CountMin>(track, "Count-Min " + size_label(state),
                     {.bytes = state, .backend = track.backend}, batches);
    }
  }
}

}  // namespace sketchline::bench
