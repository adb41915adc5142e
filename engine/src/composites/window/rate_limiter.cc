// A sliding window of Count-Min that counts only what it admits. Counts are never too low, so no
// key can pass its limit.
#include "sketchline/rate_limiter.h"

#include <algorithm>
#include <array>

#include "composites/window/parameters.h"
#include "core/keys/chunks.h"
#include "core/keys/weights.h"

namespace sketchline {
namespace {

constexpr std::uint64_t max_limit = std::uint64_t{1} << 62;

SlidingWindow window_for(const RateLimiter::Options& options) {
  const auto limit =
      static_cast<double>(detail::require_within("limit", options.limit, 1, max_limit));
  const auto traffic =
      static_cast<double>(detail::require_within("traffic", options.traffic, 1, ~std::uint64_t{0}));
  detail::require_probability("slack", options.slack);
  const auto panes = static_cast<double>(detail::require_within("panes", options.panes, 1, 1024));
  // A stretch of the length and the overhang lies within two windows.
  const double counted = 2 * traffic;
  if (counted / std::max(options.slack * limit, 0.99) > 5e8) {
    detail::fail(ErrorCode::invalid_argument, "traffic ", options.traffic,
                 " needs too large a table at this limit and slack");
  }
  // Counts are whole, so an error below 1 is none. No pane's counter passes the limit.
  const CountMin model({.epsilon = std::min(std::max(options.slack * limit, 0.99) / counted, 0.01),
                        .seed = options.seed,
                        .wide = limit * (panes + 1) >= 0x1p32,
                        .memory = options.memory,
                        .backend = options.backend});
  return {model, {options.length, options.panes, options.max_jump, options.start, options.memory}};
}

using Options = RateLimiter::Options;
constexpr std::array parameters{
    detail::option<&Options::limit>("limit", "the most that one key is admitted in a window"),
    window::length_option<Options>,
    detail::option<&Options::traffic>("traffic", "the most that all keys are admitted in a window"),
    detail::option<&Options::slack>("slack", "the error, as a share of the limit"),
    window::panes_option<Options>,
    window::max_jump_option<Options>,
    window::start_option<Options>,
};

detail::CountMinTable& table_of(Sketch& counts) { return static_cast<CountMin&>(counts).table(); }

/// Adds the cost unless the key's estimate would then pass the limit.
bool add_within(detail::CountMinTable& table, std::uint64_t limit, std::uint64_t hash,
                std::uint64_t cost) {
  if (cost > limit - std::min(limit, table.estimate(hash))) return false;
  table.add(hash, cost);
  return true;
}

}  // namespace

constinit const Kind RateLimiter::description = detail::describe<RateLimiter, decode>({
    .name = "rate-limiter",
    .class_name = "RateLimiter",
    .summary =
        "admits at most a limit for each key in any window; a query gives what a key has used",
    .parameters = parameters,
});

RateLimiter::RateLimiter(const Options& options)
    : RateLimiter(options.limit, window_for(options)) {}

bool RateLimiter::allow(Time time, const KeyRef& key, Weight cost) {
  window_.arrive_at(time);
  return allow_now(key, cost.value());
}

bool RateLimiter::allow_now(const KeyRef& key, std::uint64_t cost) {
  const std::uint64_t hash = hash_of(key);
  if (!add_within(table_of(window_.whole()), limit_, hash, cost)) return false;
  table_of(window_.current_pane()).add(hash, cost);
  window_.whole().record(key.kind());
  window_.current_pane().record(key.kind());
  window_.record(key.kind());
  record(key.kind());
  return true;
}

void RateLimiter::allow_batch(Time time, const Keys& keys, const std::uint64_t* costs,
                              std::span<std::uint8_t> admitted) {
  detail::require_place_per_key("answers", admitted.size(), keys.size());
  hasher().require_hashable(keys);
  window_.arrive_at(time);
  decide(keys, costs, admitted.data());
}

void RateLimiter::decide(const Keys& keys, const std::uint64_t* costs, std::uint8_t* admitted) {
  begin_batch(keys);
  const KeyKinds kinds = keys.kinds();
  window_.record(kinds);
  window_.whole().record(kinds);
  if (admitted != nullptr) std::fill_n(admitted, keys.size(), 0);
  detail::CountMinTable& whole = table_of(window_.whole());
  detail::for_each_chunk(keys, hasher(), whole.size_bytes(), [&](const detail::Chunk& chunk) {
    // The batch estimate fetches the counters, and settles the keys that are at their limit.
    detail::Scratch<std::uint64_t> used;
    whole.estimate(chunk.hashes, used.data());
    detail::Scratch<Hash> taken;
    detail::Scratch<std::uint64_t> taken_costs;
    std::size_t count = 0;
    for (std::size_t i = 0; i < chunk.hashes.size(); ++i) {
      const std::size_t row = chunk.first + chunk.row(i);
      const std::uint64_t cost = costs != nullptr ? costs[row] : 1;
      if (cost > limit_ - std::min(limit_, used[i]) ||
          !add_within(whole, limit_, chunk.hashes[i], cost))
        continue;
      if (admitted != nullptr) admitted[row] = 1;
      taken[count] = {chunk.hashes[i]};
      taken_costs[count++] = cost;
    }
    static_cast<CountMin&>(window_.current_pane())
        .add(hasher().adopt({taken.data(), count}, kinds), {taken_costs.data(), count});
  });
}

double RateLimiter::error_bound() const { return used().epsilon() * static_cast<double>(total()); }

MergeCheck RateLimiter::compare_shape(const Sketch& same_kind) const {
  const RateLimiter& other = as_self(same_kind);
  if (limit_ == other.limit_) return window_.check_merge(other.window_);
  return {.error = detail::error_of(ErrorCode::shape_mismatch, "cannot combine the limits ", limit_,
                                    " and ", other.limit_)};
}

std::vector<Property> RateLimiter::properties() const {
  std::vector<Property> all = window_.properties();
  all.front() = {"limit", limit_};
  return all;
}

void RateLimiter::encode(detail::Encoder& out) const {
  out.put(limit_);
  put_sketch(out.state(), window_);
}

std::unique_ptr<Sketch> RateLimiter::decode(detail::Decoder& in) {
  const auto limit = in.get<std::uint64_t>();
  detail::ByteReader state(in.state());
  static constexpr std::array counts{&CountMin::description};
  SlidingWindow window = std::move(static_cast<SlidingWindow&>(
      *in.nested(state, {&SlidingWindow::description, counts}).sketch()));
  detail::require_sound(
      limit >= 1 && limit <= max_limit && state.at_end() && !window.has<HeavyHitters>(),
      "its limit or window is impossible");
  return std::make_unique<RateLimiter>(RateLimiter(limit, std::move(window)));
}

}  // namespace sketchline
