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
void intersect(const Settings& settings);
void fold(const Settings& settings);
void remove(const Settings& asked);
void compare(const Settings& settings);
void info(const Settings& settings);
void plan(const Settings& settings);
void audit(const Settings& settings);
void import_command(const Settings& settings);
void export_command(const Settings& settings);

/// The command that builds a sketch of another system's format.
std::string build_command(const Kind& format);

}  // namespace sketchline::cli
