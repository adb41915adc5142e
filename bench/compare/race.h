// Timing contenders against each other, interleaved so that drift hits them alike.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "compare/contender.h"
#include "sketchline/backend.h"

namespace sketchline::bench {

struct Entry {
  std::string name;
  /// Runs before each timed `run`.
  std::function<void()> prepare = {};
  std::function<void()> run = {};
  std::size_t bytes = 0;
  std::optional<double> error = {};
  /// Whether a peer matches Sketchline's memory and accuracy closely enough to be compared.
  bool comparable = true;
  /// The median time for one item.
  double nanoseconds = 0;
};

struct Race {
  /// The table that it goes in, and its row there.
  std::string group;
  std::string label;
  /// Sketchline's first, and then the peers.
  std::vector<Entry> entries = {};
  /// Whether the summary chart shows it.
  bool headline = false;

  /// The fastest comparable peer.
  const Entry* rival() const;
  /// The fastest peer of all, if it is another one and beats Sketchline.
  const Entry* unequal_winner() const;
};

/// Runs the races that were asked for, and keeps their results.
struct Track {
  Backend backend = {};
  std::regex only = {};
  int rounds = 0;
  std::vector<std::filesystem::path> traces = {};
  std::vector<Race> results = {};

  bool wants(const std::string& group, const std::string& label) const {
    return std::regex_search(group + ": " + label, only);
  }

  /// Each entry's `run` handles `items` items. Of entries with one name, the fastest is kept.
  void run(Race race, std::size_t items);
};

/// Enters `use(contender, keys_per_call)` for each contender. Sketchline, the first, is called with
/// `per_call` keys; each peer also with one, and keeps its better time.
void enter_all(Race& race, const Contenders& contenders, std::size_t per_call,
               const std::function<void(Contender&)>& prepare,
               const std::function<void(Contender&, std::size_t)>& use,
               const std::vector<double>& errors);

/// "256 KB", "8.1 MB": in units of 1024.
std::string size_label(std::size_t bytes);
/// "", "1 per call", "32 per call", with a comma before it.
std::string call_label(std::size_t per_call);

/// Keeps the compiler from dropping the work that made `value`.
template <class T>
void keep(const T& value) {
  asm volatile("" : : "g"(value) : "memory");
}

void race_bloom(Track& track);
void race_count_min(Track& track);
void race_hll(Track& track);
void race_summaries(Track& track);
void race_filters(Track& track);
void race_windows(Track& track);
void race_merges(Track& track);
void race_threads(Track& track);
void race_concurrent(Track& track);
void race_interfaces(Track& track);
void race_monitors(Track& track);
void race_parquet(Track& track);
void race_limits(Track& track);

}  // namespace sketchline::bench
