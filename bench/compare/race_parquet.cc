// Our Parquet filter against Arrow's. Both end with the same bits.
#include "compare/ours.h"
#include "compare/peers/peers.h"
#include "compare/scenario.h"

namespace sketchline::bench {
namespace {

constexpr std::size_t timed_keys = 4 << 20;

void race(Track& track, const Scenario& scenario, ValueType type) {
  const std::string label = size_label(scenario.state) + scenario.label();
  if (!track.wants("Parquet filter add", label) && !track.wants("Parquet filter lookup", label))
    return;
  // As many different keys as fill it to 1%, and then the same again.
  std::vector<std::uint64_t> ids = id_range(0, timed_keys);
  for (std::uint64_t& id : ids) id %= scenario.state * 3 / 4;
  const Workload added = scenario.workload(ids);
  for (std::uint64_t& id : ids) id += id % 2 << 30;
  const Workload asked = scenario.workload(ids);

  Contenders both;
  both.push_back(our_sketch(
      added.batch(), ParquetBloom::Options{
                         .value_type = type, .bytes = scenario.state, .backend = track.backend}));
  both.push_back(parquet_filter(added.batch(), scenario.state));
  for (const auto& filter : both) filter->add(added.batch(), whole_batch);
  if (both[0]->answers(asked.batch()) != both[1]->answers(asked.batch()))
    throw std::runtime_error("the two Parquet filters disagree");

  const auto run = [&](const char* group, const auto& use) {
    if (!track.wants(group, label)) return;
    Race race{.group = group, .label = label};
    enter_all(race, both, whole_batch, [](Contender&) {}, use, {});
    track.run(race, ids.size());
  };
  std::vector<std::uint64_t> scratch(ids.size());
  run("Parquet filter add",
      [&](Contender& filter, std::size_t per_call) { filter.add(added.batch(), per_call); });
  run("Parquet filter lookup", [&](Contender& filter, std::size_t per_call) {
    filter.query(asked.batch(), per_call, scratch.data());
  });
}

}  // namespace

void race_parquet(Track& track) {
  for (const std::size_t state : {small_state, medium_state, large_state / 2})
    race(track, {.state = state}, ValueType::int64);
  race(track, {.type = KeyType::u32}, ValueType::int32);
  race(track, {.type = KeyType::short_string}, ValueType::bytes);
}

}  // namespace sketchline::bench
