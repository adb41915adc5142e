// Count-Min at equal bytes. The error is the mean over-count of the stream's first keys.
#include <unordered_map>

#include "compare/ours.h"
#include "compare/peers/peers.h"
#include "compare/scenario.h"

namespace sketchline::bench {
namespace {

constexpr std::size_t timed_keys = 8 << 20;
constexpr std::size_t audited_keys = 50'000;

std::vector<double> fill_and_measure(const Contenders& all, const Workload& keys) {
  const std::size_t audited = std::min(audited_keys, keys.size());
  std::unordered_map<std::uint64_t, std::uint64_t> truth;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (i < audited || truth.contains(keys.ids()[i])) ++truth[keys.ids()[i]];
  }
  std::vector<double> errors;
  for (const auto& sketch : all) {
    sketch->add(keys.batch(), whole_batch);
    const auto estimates = sketch->answers(keys.slice(0, audited));
    double excess = 0;
    for (std::size_t i = 0; i < audited; ++i)
      excess += static_cast<double>(estimates[i] - truth[keys.ids()[i]]);
    errors.push_back(excess / static_cast<double>(audited));
  }
  return errors;
}

void race(Track& track, const Scenario& scenario) {
  const std::string label = size_label(scenario.state) + scenario.label();
  if (!track.wants("Count-Min add", label) && !track.wants("Count-Min estimate", label)) return;
  const Workload keys = scenario.workload(scenario.ids(timed_keys, timed_keys));
  Contenders all;
  all.push_back(our_sketch(keys.batch(),
                           CountMin::Options{.bytes = scenario.state, .backend = track.backend}));
  all.push_back(tight_count_min(keys.batch(), scenario.state));
  const std::vector<double> errors = fill_and_measure(all, keys);

  const auto run = [&](const std::string& group, const auto& use) {
    if (!track.wants(group, label)) return;
    Race race{.group = group, .label = label, .headline = scenario.is_plain()};
    enter_all(race, all, scenario.per_call, [](Contender&) {}, use, errors);
    track.run(race, keys.size());
  };
  run("Count-Min add",
      [&](Contender& sketch, std::size_t per_call) { sketch.add(keys.batch(), per_call); });
  std::vector<std::uint64_t> scratch(keys.size());
  run("Count-Min estimate", [&](Contender& sketch, std::size_t per_call) {
    sketch.query(keys.batch(), per_call, scratch.data());
  });
}

}  // namespace

void race_count_min(Track& track) {
  for (const Scenario& scenario : scenarios(track, {small_state, medium_state, large_state}))
    race(track, scenario);
}

}  // namespace sketchline::bench
