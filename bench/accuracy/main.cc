// Writes accuracy.md, accuracy.json and a chart for each finding into a folder.
#include <fmt/format.h>
#include <fmt/os.h>

#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "accuracy/study.h"

namespace sketchline::bench {
namespace {

void run_studies(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  std::string markdown;
  nlohmann::ordered_json json;
  for (const auto run :
       {study_bloom, study_count_min, study_hll, study_exaloglog, study_quantiles}) {
    const Study study = run();
    fmt::print("{}\n", study.markdown);
    markdown += study.markdown + "\n";
    for (const Chart& chart : study.charts) {
      fmt::output_file((folder / chart.file).string())
          .print("{}", line_chart(chart.title, chart.x, chart.y, chart.series));
      markdown += fmt::format("![{}](charts/{})\n\n", chart.title, chart.file);
      for (const Series& series : chart.series) json[chart.title][series.name] = series.points;
    }
  }
  fmt::output_file((folder / "accuracy.md").string()).print("{}", markdown);
  fmt::output_file((folder / "accuracy.json").string()).print("{}\n", json.dump());
}

}  // namespace
}  // namespace sketchline::bench

int main(int argc, char** argv) {
  try {
    sketchline::bench::run_studies(argc > 1 ? argv[1] : "results");
  } catch (const std::exception& error) {
    std::cerr << "accuracy: " << error.what() << '\n';
    return 1;
  }
}
