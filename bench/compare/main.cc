// Times Sketchline beside its peers. docs/performance.md explains the method.
#include <CLI/CLI.hpp>
#include <iostream>

#include "compare/report.h"

namespace {

int run(int argc, char** argv) {
  using namespace sketchline::bench;
  Track track{.rounds = 7};
  std::string backend(track.backend.name());
  std::string only;
  std::filesystem::path output = "results";

  CLI::App app("Times Sketchline beside its peers");
  app.add_option("--only", only, "Run the cases that match this regular expression");
  app.add_option("--backend", backend, "Sketchline's back end");
  app.add_option("--rounds", track.rounds, "Timed runs of each contender")
      ->check(CLI::Range(1, 1000));
  app.add_option("--trace", track.traces, "A gzip file of 32-bit big-endian keys to time as well")
      ->check(CLI::ExistingFile);
  app.add_option("--output", output, "The folder for the table, the JSON and the chart")
      ->take_last();
  CLI11_PARSE(app, argc, argv);
  track.backend = sketchline::Backend(backend);
  track.only = std::regex(only);

  for (const auto race : {race_bloom, race_count_min, race_hll, race_summaries, race_filters,
                          race_windows, race_merges, race_threads, race_concurrent, race_interfaces,
                          race_monitors, race_parquet, race_limits})
    race(track);
  write_report(track, output);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "compare: " << error.what() << '\n';
    return 1;
  }
}
