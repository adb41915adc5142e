#include "compare/race.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "support/streams.h"

namespace sketchline::bench {
namespace {

double seconds_for(const Entry& entry) {
  if (entry.prepare) entry.prepare();
  const auto start = std::chrono::steady_clock::now();
  entry.run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Accept>
const Entry* fastest_peer(const Race& race, Accept accept) {
  const Entry* best = nullptr;
  for (const Entry& peer : std::span(race.entries).subspan(1)) {
    if (accept(peer) && (best == nullptr || peer.nanoseconds < best->nanoseconds)) best = &peer;
  }
  return best;
}

}  // namespace

const Entry* Race::rival() const {
  return fastest_peer(*this, [](const Entry& peer) { return peer.comparable; });
}

const Entry* Race::unequal_winner() const {
  const Entry* const best = fastest_peer(*this, [](const Entry&) { return true; });
  const bool wins = best != nullptr && best->nanoseconds < entries.front().nanoseconds;
  return wins && !best->comparable ? best : nullptr;
}

void Track::run(Race race, std::size_t items) {
  std::vector<std::vector<double>> seconds(race.entries.size());
  // Round 0 warms the caches. Each round starts with another entry, so that none is always first.
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t turn = 0; turn < seconds.size(); ++turn) {
      const std::size_t i = (turn + round) % seconds.size();
      const double time = seconds_for(race.entries[i]);
      if (round > 0) seconds[i].push_back(time);
    }
  }
  std::vector<Entry> kept;
  for (std::size_t i = 0; i < seconds.size(); ++i) {
    Entry& entry = race.entries[i];
    entry.nanoseconds = quantile(seconds[i], 0.5) * 1e9 / static_cast<double>(items);
    entry.prepare = entry.run = nullptr;
    if (kept.empty() || kept.back().name != entry.name) {
      kept.push_back(entry);
    } else {
      kept.back().nanoseconds = std::min(kept.back().nanoseconds, entry.nanoseconds);
    }
  }
  race.entries = kept;

  const double ours = kept.front().nanoseconds;
  std::string line = fmt::format("{:<68} {:7.2f} ns", race.group + ": " + race.label, ours);
  if (const Entry* rival = race.rival()) {
    line += fmt::format(" {:5.2f}x {}", rival->nanoseconds / ours, rival->name);
  }
  fmt::print(stderr, "{}\n", line);
  results.push_back(std::move(race));
}

void enter_all(Race& race, const Contenders& contenders, std::size_t per_call,
               const std::function<void(Contender&)>& prepare,
               const std::function<void(Contender&, std::size_t)>& use,
               const std::vector<double>& errors) {
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    Contender* const contender = contenders[i].get();
    const auto enter = [&](std::size_t keys_per_call) {
      race.entries.push_back({.name = contender->name(),
                              .prepare = [=] { prepare(*contender); },
                              .run = [=] { use(*contender, keys_per_call); },
                              .bytes = contender->bytes(),
                              .error = errors.empty() ? std::nullopt : std::optional(errors[i])});
    };
    enter(per_call);
    if (i > 0 && per_call > 1 && contender->has_bulk_calls()) enter(1);
  }
}

std::string size_label(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (bytes < 1000) return fmt::format("{} B", bytes);
  return bytes < 1000 << 10 ? fmt::format("{:.3g} KB", size / 1024)
                            : fmt::format("{:.3g} MB", size / 1048576);
}

std::string call_label(std::size_t per_call) {
  return per_call == whole_batch ? "" : fmt::format(", {} per call", per_call);
}

}  // namespace sketchline::bench
