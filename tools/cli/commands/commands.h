// What each command does, once its options are read.
#pragma once

#include "settings.h"

namespace sketchline::cli {

/// Ends a command whose answer is "no", once it has printed that.
struct Refusal {
  int status;
};

void distinct(const Settings& settings);
void top(const Settings& settings);
void quantiles(const Settings& settings);
void sample(const Settings& settings);
void profile(const Settings& asked);
void dedup(const Settings& settings);
void build(const Settings& asked);
void query(const Settings& asked);
void filter(const Settings& settings);
void merge(const Settings& settings);
void info(const Settings& settings);
void plan(const Settings& settings);
void audit(const Settings& settings);
void import_command(const Settings& settings);
void export_command(const Settings& settings);

}  // namespace sketchline::cli
