// One parallel pass over the inputs, in bounded memory.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "input/records.h"
#include "settings.h"

namespace sketchline::cli {

/// Called as `handle(lane, records, output)` for each block. Block k goes to lane k modulo the
/// number of lanes, and calls on one lane never overlap. What it appends to `output` is printed in
/// the order of the blocks.
using BlockHandler = std::function<void(std::size_t, const Records&, std::string&)>;

struct Scan {
  /// Runs on many threads at once.
  BlockHandler handle = {};
  /// Runs after that, for one block at a time, in order.
  BlockHandler handle_in_order = {};
  /// Handle records as they arrive, for a command that answers each.
  bool eager = false;
  /// As in `Reading`.
  bool passes_records = false;
  /// Leave out the counts of skipped records, for a second pass.
  bool quiet = false;
};

std::size_t lanes_for(const Settings& settings);

/// Returns the number of missing values.
std::uint64_t scan(Settings settings, const Scan& how);

}  // namespace sketchline::cli
