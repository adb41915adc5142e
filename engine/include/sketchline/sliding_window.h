// Any mergeable sketch, over only the recent part of a stream.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sketchline/any_sketch.h"
#include "sketchline/detail/core/base/buffer.h"

namespace sketchline {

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
/// clock, subject to `max_jump`. `clear` keeps the clock. It answers as the sketch of the whole
/// window does.
class SlidingWindow final
    : public SketchOf<SlidingWindow, Deduplicating, Weighted, Querying, Merging, Windowed> {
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

  void add(Time time, const KeyRef& key) { add_at(time, key, 1); }
  void add(Time time, const KeyRef& key, Weight weight);
  template <detail::CString P, std::integral N>
  void add(Time, const P& p, N n) = delete;  // Write std::string_view(p, n), or Weight(n).
  void add(Time time, const Keys& keys);
  void add(Time time, const Keys& keys, Weights weights);
  void add(std::span<const Time> times, const Keys& keys) override;

  /// For a window of a `BloomFilter`: as its own `add_if_new`, with every key kept from `time` on.
  void add_if_new(Time time, const Keys& keys, std::span<std::uint8_t> is_new);

  void advance_to(Time time) override;
  void reset_clock(Time time) override;
  /// Moves the clock as an add at that time does, subject to `max_jump`.
  void arrive_at(Time time) {
    require_near(now_, time);
    advance_to(time);
  }

  /// The sketch of the window, valid until the next call that changes it.
  const AnySketch& get() const noexcept { return whole_; }
  /// The same as its own class. Throws if it is of another.
  template <std::derived_from<Sketch> Concrete>
  const Concrete& get() const {
    require_kind(Concrete::description);
    return static_cast<const Concrete&>(*whole_);
  }

  /// The two sketches that take a key at the clock, for a caller that adds by a rule of its own.
  Sketch& whole() noexcept { return *whole_; }
  Sketch& current_pane() noexcept { return *panes_[current_]; }

  std::optional<Time> now() const noexcept { return now_; }
  Time length() const noexcept { return length_; }
  Time step() const noexcept { return step_; }
  Time overhang() const noexcept { return panes_.size() * step_ - length_; }
  std::size_t size_bytes() const noexcept override;
  std::vector<Property> properties() const override;

  static const Kind description;

 private:
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  const Ability* find_ability(AbilitySet wanted) const noexcept override;
  void add_batch(const Keys& keys, const std::uint64_t* weights) override;
  void add_key(const KeyRef& key, std::uint64_t weight) override;
  KeyUse key_use() const noexcept override { return key_use_; }
  void add_if_new(const Keys& keys, std::span<std::uint8_t> is_new) override;
  std::uint64_t total() const override { return whole_.total(); }
  std::uint64_t weight_room() const override { return whole_.require<Weighted>().weight_room(); }
  std::uint64_t query(const KeyRef& key) const override {
    return whole_.require<Querying>().query(key);
  }
  void query(const Keys& keys, std::span<std::uint64_t> answers) const override {
    whole_.require<Querying>().query(keys, answers);
  }
  MergeCheck compare_shape(const Sketch& same_kind) const override;
  void merge_state(const Sketch& same_kind) override;
  bool needs_same_seed() const noexcept override { return false; }  // Its panes say.
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  Health health(double confidence) const override { return whole_.health(confidence); }

  void add_at(Time time, const KeyRef& key, std::uint64_t weight);
  void require_kind(const Kind& kind) const;
  void require_near(std::optional<Time> clock, Time time) const;
  /// What `stalled_since_` becomes with one more time. Throws once the stall has lasted a `length`.
  std::optional<Time> stall_after(std::optional<Time> since, Time clock, Time time) const;
  /// Checks the time and the keys, and moves the clock.
  void arrive(Time time, const Keys& keys);
  void set_clock(std::optional<Time> time) noexcept;
  /// For the pane that is `age` steps old now: whether it is still in the window at `clock`, and
  /// its place. A window that has no clock yet is taken to be at `clock`.
  bool holds_step(std::uint64_t age, Time clock) const noexcept;
  std::size_t pane_of(std::uint64_t age, Time clock) const noexcept;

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
  KeyUse key_use_;
  bool is_weighted_;
  /// Holds no bytes, but follows copies and moves as the sketches' memory does.
  detail::Buffer memory_;
};

template <>
detail::Accepted detail::accepted_by<SlidingWindow>() noexcept;

}  // namespace sketchline
