// The options that several commands share.
#pragma once

#include <sketchline/sketchline.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "allocator.h"
#include "input/reading.h"

namespace sketchline::cli {

inline constexpr std::uint64_t default_top_count = 10;

struct Settings {
  /// "-" is standard input.
  std::vector<std::string> inputs{"-"};
  Reading reading;
  /// 0 means one for each core.
  std::size_t threads = 0;
  std::uint64_t seed = default_seed;
  Runtime runtime{.memory = program_memory()};
  double confidence = default_confidence;
  bool json = false;

  /// A sketch to read, and a file to write.
  std::string sketch;
  std::string output;
  std::string kind;
  Arguments arguments;
  bool invert = false;

  /// How many keys to list, or the share that a listed key must have.
  std::optional<std::uint64_t> count;
  std::optional<double> share;
  double fpr = 0;
  std::optional<std::uint64_t> window;
  bool certain = false;
  std::vector<double> quantiles{0.5, 0.9, 0.99};
  bool quantiles_were_given = false;
  /// The values whose ranks are wanted.
  std::vector<double> ranks;
  bool bounds = false;
  PlanOptions plan;
  AuditOptions audit;
  ImportOptions import;
  /// A foreign format to build in, and whether to export as text.
  std::string compatible;
  bool hex = false;
};

}  // namespace sketchline::cli
