// The commands that sketch their input and show the result at once, and `info`, which shows the
// same for a saved sketch.
#include <algorithm>
#include <cmath>

#include "commands/commands.h"
#include "commands/files.h"
#include "failure.h"
#include "formats/choice.h"
#include "input/ingest.h"
#include "input/scan.h"
#include "output/report.h"
#include "output/streams.h"

namespace sketchline::cli {
namespace {

AnySketch create(const Kind& kind, const Settings& settings, const Arguments& defaults = {}) {
  Arguments arguments = settings.arguments;
  arguments.insert(defaults.begin(), defaults.end());
  if (!settings.output.empty()) check_output(settings);
  return {kind.name, arguments, settings.seed, settings.runtime};
}

void save_if_asked(const AnySketch& sketch, const Settings& settings) {
  if (!settings.output.empty()) sketch->save(settings.output);
}

void finish(const AnySketch& sketch, const Report& report, const Settings& settings) {
  print_then_save([&] { report.print(sketch, settings); },
                  [&] { save_if_asked(sketch, settings); });
}

void finish(const AnySketch& sketch, std::unique_ptr<View> view, const Settings& settings) {
  Report report;
  report.views.push_back(std::move(view));
  finish(sketch, report, settings);
}

/// Ranks take the place of the usual quantiles, but not of those that were asked for.
void add_quantile_views(Report& report, const Settings& settings) {
  if (settings.ranks.empty() || settings.quantiles_were_given || settings.json)
    report.views.push_back(quantile_view(settings));
  if (!settings.ranks.empty()) report.views.push_back(rank_view(settings));
}

}  // namespace

void distinct(const Settings& settings) {
  AnySketch counter = create(HyperLogLog::description, settings);
  ingest_by_group(settings, counter);
  if (settings.json || !settings.reading.by.empty() || !output_is_terminal())
    return finish(counter, count_view(settings), settings);
  write_output(describe_count(counter.distinct(settings.confidence)) + '\n');
  save_if_asked(counter, settings);
}

void top(const Settings& settings) {
  const auto count = static_cast<double>(settings.count.value_or(default_top_count));
  const double needed = settings.share ? 2 / *settings.share : 4 * count;
  const double capacity =
      std::clamp(std::ceil(needed), static_cast<double>(TopK::Options().capacity),
                 static_cast<double>(TopK::max_capacity));
  AnySketch sketch = create(TopK::description, settings, {{"capacity", capacity}});
  ingest_by_group(settings, sketch);
  finish(sketch, top_view(settings), settings);
}

void quantiles(const Settings& settings) {
  AnySketch sketch = create(DDSketch::description, settings);
  const std::uint64_t missing = ingest_by_group(settings, sketch);
  if (sketch.total() == 0) fail("the input has no numbers");
  Report report{.details = {{"missing", missing}}};
  add_quantile_views(report, settings);
  finish(sketch, report, settings);
}

// One sketch takes the blocks in order, so the sample is in input order whatever the threads.
void sample(const Settings& settings) {
  AnySketch reservoir =
      create(Reservoir::description, settings, {{"capacity", settings.count.value()}});
  const auto is_text = [&](const std::string& path) {
    return choose_format(path, settings.reading).is_text();
  };
  const bool of_records = !settings.json && settings.reading.key.empty() &&
                          !settings.reading.type &&
                          std::all_of(settings.inputs.begin(), settings.inputs.end(), is_text);
  const auto add = [&](std::size_t /*lane*/, const Records& records, std::string& /*output*/) {
    const Keys keys = of_records ? records.lines() : records.keys();
    if (records.weights().empty()) return reservoir.add(keys);
    reservoir.add(keys, records.weights());
  };
  scan(settings, {.handle_in_order = add, .passes_records = of_records});
  if (!of_records) return finish(reservoir, sample_view(), settings);
  std::string records;
  for (const KeyValue& record : reservoir.sample()) records += std::get<std::string>(record);
  write_records(records);
}

void compare(const Settings& settings) {
  AnySketch a = load_sketch(settings.inputs.at(0), settings);
  const AnySketch b = load_sketch(settings.inputs.at(1), settings);
  if (a.has<Intersecting>()) fail("{} is a filter; use intersect", settings.inputs.at(0));
  const Bounds both = a.require<Overlap>().estimate_intersection(*b, settings.confidence);
  a.merge(b);
  print_counts({{"union", a.distinct(settings.confidence)}, {"intersection", both}}, settings.json);
}

void info(const Settings& settings) {
  const AnySketch sketch = load_sketch(settings.sketch, settings);
  Report report{.properties = {{"kind", std::string(sketch.kind().name)},
                               {"bytes", std::uint64_t{sketch->size_bytes()}},
                               {"seed", sketch->seed()},
                               {"key_kinds", to_string(sketch->key_kinds())}}};
  const auto append = [&](const std::vector<Property>& more) {
    report.properties.insert(report.properties.end(), more.begin(), more.end());
  };
  append(sketch.properties(settings.confidence));
  if (sketch.has<Cardinality>()) append(count_properties(sketch.distinct(settings.confidence)));

  const auto* const groups = sketch->as<Grouping>();
  const AnySketch& answers = groups != nullptr ? groups->model() : sketch;
  if (settings.share) answers.require<HeavyHitters>();
  if (!settings.ranks.empty()) answers.require<Quantiles>();
  if (answers.has<Cardinality>() && groups != nullptr) report.views.push_back(count_view(settings));
  if (answers.has<HeavyHitters>()) report.views.push_back(top_view(settings));
  if (answers.has<Quantiles>()) add_quantile_views(report, settings);
  if (answers.has<Sampling>()) report.views.push_back(sample_view());
  report.print(sketch, settings);
}

}  // namespace sketchline::cli
