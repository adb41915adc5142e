// Groups of options. Each adds itself to a command, and reads its values into the settings.
#pragma once

#include <CLI/CLI.hpp>

#include "settings.h"

namespace sketchline::cli {

void add_backend(CLI::App& command, Settings& settings);
void add_input(CLI::App& command, Settings& settings);
void add_weight(CLI::App& command, Settings& settings);
void add_groups(CLI::App& command, Settings& settings);
void add_seed(CLI::App& command, Settings& settings);
void add_confidence(CLI::App& command, Settings& settings);
void add_json(CLI::App& command, Settings& settings);
void add_sketch(CLI::App& command, Settings& settings);
void add_output(CLI::App& command, Settings& settings);
void add_saving(CLI::App& command, Settings& settings);
void add_kind(CLI::App& command, Settings& settings);
void add_distinct(CLI::App& command, Settings& settings);
void add_top_count(CLI::App& command, Settings& settings);
void add_top(CLI::App& command, Settings& settings);
void add_quantile_list(CLI::App& command, Settings& settings);
void add_quantiles(CLI::App& command, Settings& settings);
void add_top_list(CLI::App& command, Settings& settings);
void add_ranks(CLI::App& command, Settings& settings);
void add_bounds(CLI::App& command, Settings& settings);
void add_fold(CLI::App& command, Settings& settings);
void add_two_or_more(CLI::App& command, Settings& settings);
void add_two(CLI::App& command, Settings& settings);
void add_sample(CLI::App& command, Settings& settings);
void add_dedup(CLI::App& command, Settings& settings);
void add_invert(CLI::App& command, Settings& settings);
void add_sketches(CLI::App& command, Settings& settings);
void add_plan(CLI::App& command, Settings& settings);
void add_audit(CLI::App& command, Settings& settings);
void add_compatible(CLI::App& command, Settings& settings);
void add_import(CLI::App& command, Settings& settings);
void add_export(CLI::App& command, Settings& settings);

}  // namespace sketchline::cli
