// Any mergeable sketch, over only the recent part of a stream.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sketchline/any_sketch.h"
#include "sketchline/detail/buffer.h"

namespace sketchline {

/// A time in any unit, or a sequence number.
using Time = std::uint64_t;

/// Keeps a sketch of every key from the last `length` of time, and of none from more than
/// `overhang()` before that. `get` gives it as a plain sketch, so its bounds are for the whole
/// window.
///
/// The clock is the latest time that was given, however far ahead. A key with an earlier time
/// counts as arriving now, so it is kept for longer, never lost. But if only times from before the
/// window arrive, and they move on by a whole `length`, the clock is wrong: calls then throw
/// `ErrorCode::time_jump` and change nothing, until `reset_clock`.
///
/// It holds `panes + 3` sketches. `merge` needs the same length and panes. It takes the later
/// clock, subject to `max_jump`. `clear` keeps the clock.
class SlidingWindow final : public SketchOf<SlidingWindow> {
 public:
  struct Options {
    /// From 1 to 2^62.
    Time length = 0;
    /// From 1 to 1024. The window moves in steps of length / panes, rounded up.
    std::uint64_t panes = 8;
    /// If it is given, an add that is further ahead of the clock throws `ErrorCode::time_jump` and
    /// changes nothing. `advance_to` makes such a jump on purpose.
    std::optional<Time> max_jump = {};
    /// Without it, the first time that is given is trusted.
    std::optional<Time> start = {};
    std::pmr::memory_resource* memory = system_memory();
  };

  /// `model` gives the kind, size and seed, but not its keys. Size it for all that the length and
  /// the overhang can hold.
  SlidingWindow(const Sketch& model, const Options& options);
  SlidingWindow(const SlidingWindow&) = default;
  SlidingWindow(SlidingWindow&&) noexcept = default;
  SlidingWindow& operator=(const SlidingWindow& other) { return *this = SlidingWindow(other); }
  SlidingWindow& operator=(SlidingWindow&&) noexcept = default;
  ~SlidingWindow() override = default;

  void add(Time time, const KeyRef& key) { add_at(time, key, 1); }
  void add(Time time, const KeyRef& key, Weight weight);
  template <detail::CString P, std::integral N>
  void add(Time, const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void add(Time time, const Keys& keys);
  void add(Time time, const Keys& keys, Weights weights);
  /// One time for each key. All are checked before any key is added.
  void add(std::span<const Time> times, const Keys& keys);

  /// For a window of a `BloomFilter`: as its own `add_if_new`, with every key kept from `time` on.
  void add_if_new(Time time, const Keys& keys, std::span<std::uint8_t> is_new);

  /// Moves the clock forward by any amount. An earlier time leaves it.
  void advance_to(Time time);

  /// Sets the clock, even back. Every key in the window counts as arriving at that time.
  void reset_clock(Time time);

  /// The sketch of the window, valid until the next call that changes it.
  const AnySketch& get() const noexcept { return whole_; }
  /// The same as its own class. Throws if it is of another.
  template <std::derived_from<Sketch> Concrete>
  const Concrete& get() const {
    require_kind(Concrete::description);
    return static_cast<const Concrete&>(*whole_);
  }

  std::optional<Time> now() const noexcept { return now_; }
  Time length() const noexcept { return length_; }
  Time step() const noexcept { return step_; }
  Time overhang() const noexcept { return panes_.size() * step_ - length_; }
  std::size_t size_bytes() const noexcept override;
  Abilities abilities() const noexcept override;

  static const Kind description;

 private:
  friend class RateLimiter;

  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  std::unique_ptr<Sketch> empty_copy(std::pmr::memory_resource* memory) const override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void add_key(const KeyRef& key, std::uint64_t weight) override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  Health examine(double confidence) const override { return whole_.health(confidence); }
  detail::Sharing sharing() const noexcept override;
  std::optional<std::uint64_t> sized_for() const noexcept override { return whole_.capacity(); }
  std::uint64_t total_weight() const override { return whole_.total(); }
  void answer(const Keys& keys, std::span<std::uint64_t> answers) const override {
    whole_->answer(keys, answers);
  }
  std::uint64_t answer_key(const KeyRef& key) const override { return whole_->answer_key(key); }
  void find(kernels::Hashes hashes, std::uint8_t* found) const override {
    whole_->find(hashes, found);
  }
  Bounds distinct(double confidence) const override { return whole_.distinct(confidence); }
  TopKeys list_top(std::size_t count) const override { return whole_.top(count); }
  Bounds bound_quantile(double q) const override { return whole_.quantile(q); }
  std::vector<KeyValue> list_sample() const override { return whole_.sample(); }

  void add_at(Time time, const KeyRef& key, std::uint64_t weight);
  void require_weights() const;
  void require_kind(const Kind& kind) const;
  void require_near(std::optional<Time> clock, Time time) const;
  /// What `stalled_since_` becomes with one more time. Throws once the stall has lasted a `length`.
  std::optional<Time> stall_after(std::optional<Time> since, Time clock, Time time) const;
  /// Checks the time and the keys, and moves the clock.
  void arrive(Time time, const Keys& keys);
  Sketch& current_pane() noexcept { return *panes_[current_]; }
  void set_clock(std::optional<Time> time) noexcept;
  /// For the pane that is `age` steps old now: whether it is still in the window at `clock`, and
  /// its place. A window that has no clock yet is taken to be at `clock`.
  bool holds_step(std::uint64_t age, Time clock) const noexcept;
  std::size_t pane_of(std::uint64_t age, Time clock) const noexcept;
  SlidingWindow blank(std::pmr::memory_resource* memory) const;

  Time length_;
  std::uint64_t asked_panes_;
  Time step_;
  std::optional<Time> max_jump_;
  std::optional<Time> now_;
  /// While only times from before the window arrive, the earliest of them.
  std::optional<Time> stalled_since_;
  /// The start of the present step, and its pane. They spare each add two divisions.
  Time step_start_ = 0;
  std::size_t current_ = 0;
  /// The keys of step `n` of time are in pane `n` modulo their number.
  std::vector<AnySketch> panes_;
  AnySketch whole_;
  /// Where the next whole is put together, so that a failure loses nothing.
  AnySketch spare_;
  Abilities inner_abilities_;
  void (*require_addable_)(const Keys&);
  /// Holds no bytes, but follows copies and moves as the sketches' memory does.
  detail::Buffer memory_;
};

}  // namespace sketchline
