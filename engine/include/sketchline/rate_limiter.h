// At most so many requests for each key in any window of time.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "sketchline/count_min.h"
#include "sketchline/sliding_window.h"

namespace sketchline {

/// Never admits more than `limit` for one key in any stretch of `length` on its clock, in fixed
/// memory for any number of keys. A refused request uses none of the allowance.
///
/// It may refuse early. It also counts what the key used in the `overhang()` before the window,
/// and, 99 times in 100, at most `error_bound()` that other keys used. Time works as in
/// `SlidingWindow`.
class RateLimiter final
    : public SketchOf<RateLimiter, Adding, Weighted, Frequency, Merging, Limiting> {
 public:
  struct Options {
    std::uint64_t limit = 0;
    Time length = 0;
    /// The most that all keys together are admitted in one window. More only raises the error.
    std::uint64_t traffic = 0;
    /// The error at that traffic, as a share of the limit. Memory is inversely proportional to it.
    double slack = 0.25;
    std::uint64_t panes = 4;
    std::optional<Time> max_jump = {};
    std::optional<Time> start = {};
    std::uint64_t seed = default_seed;
    std::pmr::memory_resource* memory = system_memory();
    Backend backend = {};
  };

  explicit RateLimiter(const Options& options);
  RateLimiter(const RateLimiter&) = default;
  RateLimiter(RateLimiter&&) noexcept = default;
  RateLimiter& operator=(const RateLimiter& other) { return *this = RateLimiter(other); }
  RateLimiter& operator=(RateLimiter&&) noexcept = default;

  /// Admits the request if its cost fits in what the key has left.
  [[nodiscard]] bool allow(Time time, const KeyRef& key, Weight cost = 1);
  template <detail::CString P, std::integral N>
  void allow(Time, const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  /// Decides in order, and writes 1 for each request that is admitted. Null keys give 0.
  void allow(Time time, const Keys& keys, std::span<std::uint8_t> admitted) {
    allow_batch(time, keys, nullptr, admitted);
  }
  void allow(Time time, const Keys& keys, Weights costs, std::span<std::uint8_t> admitted) {
    allow_batch(time, keys, detail::one_for_each(keys, costs), admitted);
  }

  void advance_to(Time time) override { window_.advance_to(time); }
  void reset_clock(Time time) override { window_.reset_clock(time); }
  std::uint64_t remaining(const KeyRef& key) const override {
    return limit_ - std::min(limit_, query(key));
  }

  /// The bound on other keys' share of a key's count, at the present traffic.
  double error_bound() const;
  std::uint64_t limit() const noexcept { return limit_; }
  Time overhang() const noexcept { return window_.overhang(); }
  std::size_t size_bytes() const noexcept override { return window_.size_bytes(); }

  static const Kind description;

 private:
  RateLimiter(std::uint64_t limit, SlidingWindow window)
      : SketchOf(window.seed(), window.backend()), window_(std::move(window)), limit_(limit) {}
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  void allow_batch(Time time, const Keys& keys, const std::uint64_t* costs,
                   std::span<std::uint8_t> admitted) override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override {
    decide(keys, weights, nullptr);
  }
  void add_key(const KeyRef& key, std::uint64_t weight) override { allow_now(key, weight); }
  std::uint64_t total() const override { return used().total(); }
  /// A request that does not fit is refused, so no cost can overflow.
  std::uint64_t weight_room() const override { return ~std::uint64_t{0}; }
  std::uint64_t query(const KeyRef& key) const override { return used().estimate(key); }
  void query(const Keys& keys, std::span<std::uint64_t> answers) const override {
    used().estimate(keys, answers);
  }
  CountBounds bounds(const KeyRef& key, double confidence) const override {
    return used().bounds(key, confidence);
  }
  MergeCheck compare_shape(const Sketch& same_kind) const override;
  void merge_state(const Sketch& other) override { window_.merge(as_self(other).window_); }
  void clear_state() noexcept override { window_.clear(); }
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health health(double confidence) const override { return window_.get().health(confidence); }

  const CountMin& used() const noexcept { return static_cast<const CountMin&>(*window_.get()); }
  bool allow_now(const KeyRef& key, std::uint64_t cost);
  /// `admitted` may be null.
  void decide(const Keys& keys, const std::uint64_t* costs, std::uint8_t* admitted);

  SlidingWindow window_;
  std::uint64_t limit_;
};

}  // namespace sketchline
