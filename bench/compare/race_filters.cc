// The filters that remove and grow, and the windows, each beside the plain sketch for its job.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compare/scenario.h"
#include "sketchline/sketchline.h"
#include "support/streams.h"

namespace sketchline::bench {
namespace {

constexpr std::size_t timed_keys = 4 << 20;
using Words = std::vector<std::uint64_t>;

/// Enters a filter twice: adding `keys` from empty, and looking up `queries` once it is full.
template <class Filter>
std::array<Entry, 2> entries_for(const std::string& name, Filter& filter, const Words& keys,
                                 const Words& queries, std::vector<std::uint8_t>& found) {
  filter.add(keys);
  filter.contains(distinct_keys(queries.size(), keys.size()), found);
  const double rate = static_cast<double>(std::count(found.begin(), found.end(), 1)) /
                      static_cast<double>(found.size());
  return {
      Entry{name, [&] { filter.clear(); }, [&] { filter.add(keys); }, filter.size_bytes(), rate},
      Entry{name, {}, [&] { filter.contains(queries, found); }, filter.size_bytes(), rate}};
}

template <class Filter>
void race_filter(Track& track, const std::string& name, std::uint64_t capacity, double fpr) {
  const std::array<std::string, 2> groups{"Other filters, add", "Other filters, lookup"};
  const std::string label = fmt::format("{}, {} keys at {:.0e}", name, capacity, fpr);
  if (!track.wants(groups[0], label) && !track.wants(groups[1], label)) return;
  const Words keys = distinct_keys(capacity);
  Words queries = distinct_keys(timed_keys);
  for (std::uint64_t& key : queries) key = scramble(key % (2 * capacity));  // Half are absent.
  std::vector<std::uint8_t> found(timed_keys);
  typename Filter::Options options{.fpr = fpr, .backend = track.backend};
  if (!std::same_as<Filter, ScalableBloom>) options.capacity = capacity;
  Filter filter(options);
  BloomFilter plain({.capacity = capacity, .fpr = fpr, .backend = track.backend});
  const auto ours = entries_for("Sketchline", filter, keys, queries, found);
  const auto theirs = entries_for("our Bloom", plain, keys, queries, found);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!track.wants(groups[i], label)) continue;
    track.run({.group = groups[i], .label = label, .entries = {ours[i], theirs[i]}},
              i == 0 ? capacity : timed_keys);
  }
}

const char* const window_group = "Windows, add";
constexpr Time window_length = 1 << 20;

/// Time is the key's number, so the window turns over four times.
template <class Concrete, class Timed, class Add>
void race_timed(Track& track, const std::string& name, Concrete plain, const Timed& fresh,
                Add add) {
  const Words keys = zipf_ranks(timed_keys, 1'000'000, 1.0, 1);
  for (const std::size_t per_call : {1024, 1}) {
    const std::string label = name + call_label(per_call);
    if (!track.wants(window_group, label)) continue;
    Timed timed = fresh;
    const auto in_calls = [&](auto use) {
      return [&, use] {
        for (std::size_t first = 0; first < keys.size(); first += per_call) {
          per_call == 1 ? use(first, Key(keys[first]))
                        : use(first, Keys(keys).slice(first, per_call));
        }
      };
    };
    const auto add_timed = in_calls([&](Time time, const auto& some) { add(timed, time, some); });
    const auto add_plain = in_calls([&](Time /*time*/, const auto& some) { plain.add(some); });
    add_timed();
    add_plain();
    track.run(
        {.group = window_group,
         .label = label,
         .entries = {{"Sketchline", [&] { timed = fresh; }, add_timed, timed.size_bytes()},
                     {"the plain sketch", [&] { plain.clear(); }, add_plain, plain.size_bytes()}}},
        keys.size());
  }
}

template <class Concrete>
void race_window(Track& track, const std::string& name, typename Concrete::Options options) {
  options.backend = track.backend;
  const Concrete plain(options);
  race_timed(track, name, plain, SlidingWindow(plain, {.length = window_length}),
             [](SlidingWindow& window, Time time, const auto& keys) { window.add(time, keys); });
}

}  // namespace

void race_filters(Track& track) {
  for (const double fpr : {1e-2, 1e-4, 1e-6}) {
    for (const std::uint64_t capacity : {200'000, 6'000'000, 100'000'000}) {
      if (fpr == 1e-6 && capacity > 6'000'000) continue;
      race_filter<CuckooFilter>(track, "Cuckoo", capacity, fpr);
      race_filter<CountingBloom>(track, "Counting", capacity, fpr);
      if (capacity <= 6'000'000) race_filter<ScalableBloom>(track, "Scalable", capacity, fpr);
    }
  }
}

void race_windows(Track& track) {
  race_window<BloomFilter>(track, "Bloom", {.capacity = 300'000});
  race_window<CountMin>(track, "Count-Min", {.bytes = small_state});
  race_window<HyperLogLog>(track, "HyperLogLog", {});
  race_window<TopK>(track, "Top-K", {.capacity = 1024});
  std::array<std::uint8_t, 1024> allowed{};
  race_timed(
      track, "Rate limiter, beside Count-Min",
      CountMin({.epsilon = 2.5e-5, .backend = track.backend}),
      RateLimiter(
          {.limit = 200, .length = window_length, .traffic = 1'000'000, .backend = track.backend}),
      [&]<class Some>(RateLimiter& limiter, Time time, const Some& keys) {
        if constexpr (std::same_as<Some, Key>) {
          keep(limiter.allow(time, keys));
        } else {
          limiter.allow(time, keys, allowed);
        }
      });
}

}  // namespace sketchline::bench
