// A sliding window of Count-Min that counts only what it admits. Counts are never too low, so no
// key can pass its limit.
#include "sketchline/rate_limiter.h"

#include <algorithm>
#include <array>

#include "format/nested.h"
#include "keys/chunks.h"
#include "keys/weights.h"
#include "sketchline/count_min.h"
#include "window/parameters.h"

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

constexpr std::array parameters{
    Parameter{"limit", Parameter::Type::count, "the most that one key is admitted in a window"},
    window::length_parameter,
    Parameter{"traffic", Parameter::Type::count, "the most that all keys are admitted in a window"},
    Parameter{"slack", Parameter::Type::real, "the error, as a share of the limit (default 0.25)"},
    window::panes_parameter,
    window::max_jump_parameter,
    window::start_parameter,
};

std::unique_ptr<Sketch> create(const Arguments& arguments, std::uint64_t seed,
                               const Runtime& runtime) {
  const RateLimiter::Options defaults;
  return std::make_unique<RateLimiter>(RateLimiter::Options{
      .limit = detail::count_argument(arguments, "limit").value_or(0),
      .length = detail::count_argument(arguments, "length").value_or(0),
      .traffic = detail::count_argument(arguments, "traffic").value_or(0),
      .slack = detail::real_argument(arguments, "slack").value_or(defaults.slack),
      .panes = detail::count_argument(arguments, "panes").value_or(defaults.panes),
      .max_jump = detail::count_argument(arguments, "max_jump"),
      .start = detail::count_argument(arguments, "start"),
      .seed = seed,
      .memory = runtime.memory,
      .backend = runtime.backend,
  });
}

}  // namespace

constinit const Kind RateLimiter::description{
    .name = "rate-limiter",
    .class_name = "RateLimiter",
    .summary =
        "admits at most a limit for each key in any window; a query gives what a key has used",
    .parameters = parameters,
    .abilities = {.weights = true, .frequency = true, .timed = true},
    .id = 13,
    .create = create,
    .decode = decode,
};

RateLimiter::RateLimiter(const Options& options)
    : RateLimiter(options.limit, window_for(options)) {}

std::unique_ptr<Sketch> RateLimiter::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<RateLimiter>(RateLimiter(limit_, window_.blank(memory)));
}

bool RateLimiter::allow(Time time, const KeyRef& key, Weight cost) {
  window_.require_near(window_.now_, time);
  window_.advance_to(time);
  return allow_now(key, cost.value());
}

bool RateLimiter::allow_now(const KeyRef& key, std::uint64_t cost) {
  auto& whole = static_cast<CountMin&>(*window_.whole_);
  auto& pane = static_cast<CountMin&>(window_.current_pane());
  const std::uint64_t hash = hash_of(key);
  if (!whole.add_up_to(hash, cost, limit_)) return false;
  pane.add_up_to(hash, cost, ~std::uint64_t{0});
  whole.record(key.kind());
  pane.record(key.kind());
  window_.record(key.kind());
  record(key.kind());
  return true;
}

void RateLimiter::allow(Time time, const Keys& keys, std::span<std::uint8_t> admitted) {
  detail::require_place_per_key("answers", admitted.size(), keys.size());
  window_.arrive(time, keys);
  decide(keys, nullptr, admitted.data());
}

void RateLimiter::allow(Time time, const Keys& keys, Weights costs,
                        std::span<std::uint8_t> admitted) {
  detail::require_place_per_key("answers", admitted.size(), keys.size());
  const std::uint64_t* const checked = detail::one_for_each(keys, costs);
  window_.arrive(time, keys);
  decide(keys, checked, admitted.data());
}

void RateLimiter::add_batch(const Keys& keys, const std::uint64_t* weights) {
  decide(keys, weights, nullptr);
}

void RateLimiter::decide(const Keys& keys, const std::uint64_t* costs, std::uint8_t* admitted) {
  admit(keys);
  window_.admit(keys);
  if (admitted != nullptr) std::fill_n(admitted, keys.size(), 0);
  auto& whole = static_cast<CountMin&>(*window_.whole_);
  auto& pane = static_cast<CountMin&>(window_.current_pane());
  const KeyKinds kinds = keys.kinds();
  whole.record(kinds);
  detail::for_each_chunk(keys, hasher(), whole.size_bytes(), [&](const detail::Chunk& chunk) {
    // The batch estimate fetches the counters, and settles the keys that are already at their
    // limit.
    detail::Scratch<std::uint64_t> used;
    whole.ops_->estimate(whole.shape_, whole.table_.data<void>(), chunk.hashes, used.data());
    detail::Scratch<Hash> taken;
    detail::Scratch<std::uint64_t> taken_costs;
    std::size_t count = 0;
    for (std::size_t i = 0; i < chunk.hashes.size(); ++i) {
      const std::size_t row = chunk.first + chunk.row(i);
      const std::uint64_t cost = costs != nullptr ? costs[row] : 1;
      if (cost > limit_ - std::min(limit_, used[i]) ||
          !whole.add_up_to(chunk.hashes[i], cost, limit_))
        continue;
      if (admitted != nullptr) admitted[row] = 1;
      taken[count] = {chunk.hashes[i]};
      taken_costs[count++] = cost;
    }
    pane.add_batch(hasher().adopt({taken.data(), count}, kinds), taken_costs.data());
  });
}

std::uint64_t RateLimiter::remaining(const KeyRef& key) const {
  return limit_ - std::min(limit_, window_.get<CountMin>().estimate(key));
}

double RateLimiter::error_bound() const {
  const auto& whole = window_.get<CountMin>();
  return whole.epsilon() * static_cast<double>(whole.total());
}

void RateLimiter::merge_state(const Sketch& same_kind) {
  const auto& other = static_cast<const RateLimiter&>(same_kind);
  if (limit_ != other.limit_) {
    detail::fail(ErrorCode::shape_mismatch, "cannot combine the limits ", limit_, " and ",
                 other.limit_);
  }
  window_.merge(other.window_);
}

void RateLimiter::clear_state() noexcept { window_.clear(); }
detail::Sharing RateLimiter::sharing() const noexcept { return {.serial = true}; }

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
  detail::Reader state(in.state());
  SlidingWindow window = SlidingWindow::from_bytes(get_sketch_bytes(state), in.runtime());
  detail::require_sound(
      limit >= 1 && limit <= max_limit && state.at_end() && !window.get<CountMin>().hottest_,
      "its limit or window is impossible");
  return std::make_unique<RateLimiter>(RateLimiter(limit, std::move(window)));
}

}  // namespace sketchline
