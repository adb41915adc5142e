// Each key goes into the pane of its step of time, and into a sketch of the whole window. When a
// pane expires, the whole is merged afresh from the others.
#include "sketchline/sliding_window.h"

#include <algorithm>
#include <array>

#include "composites/window/parameters.h"
#include "core/keys/chunks.h"
#include "core/keys/weights.h"
#include "core/sketch/shard.h"
#include "families/kinds.h"

namespace sketchline {
namespace {

using detail::fail;
using detail::merge_shard;
using detail::require_sound;

constexpr Time max_length = Time{1} << 62;
constexpr std::uint64_t max_panes = 1024;

constexpr Time step_for(Time length, std::uint64_t panes) { return (length + panes - 1) / panes; }

/// What a file has in the place of a `max_jump` that was not given.
constexpr Time stored_for_no_jump(Time length) { return (length + 1) / 2; }

/// The current pane may hold only one instant of the window.
constexpr std::size_t pane_count(Time length, Time step) {
  return (length - 1 + step - 1) / step + 1;
}

/// The sketch of the whole window has these on its behalf.
constexpr AbilitySet lent_abilities = ability_set<Membership, Frequency, Cardinality, HeavyHitters,
                                                  Quantiles, Sampling, FixedCapacity>;

bool fits_in_window(const Kind& inner) { return inner.has<Sharded>() && !inner.has<Foreign>(); }

AnySketch empty_pane(const Sketch& model, std::pmr::memory_resource* memory) {
  if (!fits_in_window(model.kind()))
    fail(ErrorCode::unsupported, "a window cannot hold a sketch of kind ", model.kind().name);
  return detail::empty_copy(model, memory);
}

using Options = SlidingWindow::Options;
constexpr std::array parameters{
    detail::inner_kind_option,        window::length_option<Options>, window::panes_option<Options>,
    window::max_jump_option<Options>, window::start_option<Options>,
};

}  // namespace

constinit const Kind SlidingWindow::description = detail::describe<SlidingWindow, decode>({
    .name = "window",
    .class_name = "SlidingWindow",
    .summary = "any mergeable sketch, over only the recent keys",
    .parameters = parameters,
    .abilities = lent_abilities,
});

SlidingWindow::SlidingWindow(const Sketch& model, const Options& options)
    : SketchOf(model.seed(), model.backend()),
      length_(detail::require_within("length", options.length, 1, max_length)),
      asked_panes_(detail::require_within("panes", options.panes, 1, max_panes)),
      step_(step_for(length_, asked_panes_)),
      max_jump_(options.max_jump),
      whole_(empty_pane(model, options.memory)),
      spare_(empty_pane(model, options.memory)),
      key_use_(model.require<Adding>().key_use()),
      is_weighted_(model.has<Weighted>()),
      memory_(0, options.memory) {
  const std::size_t count = pane_count(length_, step_);
  panes_.reserve(count);
  while (panes_.size() < count) panes_.push_back(empty_pane(model, options.memory));
  set_clock(options.start);
}

void SlidingWindow::set_clock(std::optional<Time> time) noexcept {
  now_ = time;
  step_start_ = time.value_or(0) / step_ * step_;
  current_ = time.value_or(0) / step_ % panes_.size();
  if (current_pane().empty()) current_pane().as<Sharded>()->begin_shard(time.value_or(0) / step_);
}

template <>
detail::Accepted detail::accepted_by<SlidingWindow>() noexcept {
  return {&SlidingWindow::description, family_kinds()};
}

const Ability* SlidingWindow::find_ability(AbilitySet wanted) const noexcept {
  if ((wanted & lent_abilities) != 0) return whole_->find_ability(wanted);
  const bool needs_inner = (wanted & ability_set<Deduplicating, Weighted, Querying>) != 0;
  return needs_inner && whole_->find_ability(wanted) == nullptr ? nullptr
                                                                : SketchOf::find_ability(wanted);
}

void SlidingWindow::require_kind(const Kind& kind) const {
  if (&whole_.kind() != &kind) {
    fail(ErrorCode::incompatible, "the window holds a sketch of kind ", whole_.kind().name,
         ", not ", kind.name);
  }
}

void SlidingWindow::require_near(std::optional<Time> clock, Time time) const {
  if (!max_jump_ || !clock || time <= *clock || time - *clock <= *max_jump_) return;
  fail(ErrorCode::time_jump, "time ", time, " is more than max_jump ", *max_jump_,
       " past the clock at ", *clock, "; if it is right, call advance_to first");
}

std::optional<Time> SlidingWindow::stall_after(std::optional<Time> since, Time clock,
                                               Time time) const {
  if (time >= clock || clock - time <= length_ + overhang()) return {};
  if (!since || time < *since) return time;
  if (time - *since < length_) return since;
  fail(ErrorCode::time_jump, "times have gone from ", *since, " to ", time,
       " while the clock stood at ", clock, "; if that time was wrong, call reset_clock");
}

bool SlidingWindow::holds_step(std::uint64_t age, Time clock) const noexcept {
  const std::uint64_t passed = clock / step_ - now_.value_or(clock) / step_;
  return passed < panes_.size() && age < panes_.size() - passed;
}

std::size_t SlidingWindow::pane_of(std::uint64_t age, Time clock) const noexcept {
  return (now_.value_or(clock) / step_ % panes_.size() + panes_.size() - age) % panes_.size();
}

void SlidingWindow::advance_to(Time time) {
  if (!now_) {
    // Keys that came before any time did are in pane 0, and count as arriving now.
    std::swap(panes_[0], panes_[time / step_ % panes_.size()]);
    set_clock(time);
  }
  if (time < *now_) {
    stalled_since_ = stall_after(stalled_since_, *now_, time);
    return;
  }
  stalled_since_.reset();
  if (time - step_start_ < step_) {
    now_ = time;
    return;
  }
  bool loses_keys = false;
  for (std::uint64_t age = 0; age < panes_.size(); ++age) {
    loses_keys = loses_keys || (!holds_step(age, time) && !panes_[pane_of(age, time)]->empty());
  }
  if (loses_keys) {
    spare_->clear();
    for (std::uint64_t age = panes_.size(); age-- != 0;) {
      if (holds_step(age, time)) merge_shard(*spare_, *panes_[pane_of(age, time)]);
    }
    std::swap(whole_, spare_);
    for (std::uint64_t age = 0; age < panes_.size(); ++age) {
      if (!holds_step(age, time)) panes_[pane_of(age, time)]->clear();
    }
  }
  set_clock(time);
}

void SlidingWindow::reset_clock(Time time) {
  spare_->clear();
  merge_shard(*spare_, *whole_);
  for (AnySketch& pane : panes_) pane->clear();
  std::swap(spare_, panes_[time / step_ % panes_.size()]);
  stalled_since_.reset();
  set_clock(time);
}

void SlidingWindow::arrive(Time time, const Keys& keys) {
  require_near(now_, time);
  hasher().require_hashable(keys);
  detail::require_usable(key_use_, keys);
  advance_to(time);
}

void SlidingWindow::add_batch(const Keys& keys, const std::uint64_t* weights) {
  detail::require_usable(key_use_, keys);
  if (is_weighted_) detail::total_weight(keys, weights, weight_room());
  begin_batch(keys);
  const auto add_to_both = [&](const Keys& rows, const std::uint64_t* amounts) {
    whole_.require<Adding>().add_batch(rows, amounts);
    panes_[current_].require<Adding>().add_batch(rows, amounts);
  };
  if (key_use_ == KeyUse::key || key_use_ == KeyUse::number) return add_to_both(keys, weights);
  for (std::size_t first = 0; first < keys.size(); first += kernels::max_chunk) {
    detail::Scratch<Hash> hashes;
    const Keys rows = keys.slice(first, kernels::max_chunk);
    add_to_both(hasher().hash(rows, {hashes.data(), rows.size()}),
                weights != nullptr ? weights + first : nullptr);
  }
}

void SlidingWindow::add(Time time, const Keys& keys) {
  arrive(time, keys);
  add_batch(keys, nullptr);
}

void SlidingWindow::add(Time time, const Keys& keys, Weights weights) {
  if (!is_weighted_) whole_.require<Weighted>();
  const std::uint64_t* const checked = detail::one_for_each(keys, weights);
  arrive(time, keys);
  add_batch(keys, checked);
}

void SlidingWindow::add(Time time, const KeyRef& key, Weight weight) {
  if (!is_weighted_) whole_.require<Weighted>();
  add_at(time, key, weight.value());
}

void SlidingWindow::add_at(Time time, const KeyRef& key, std::uint64_t weight) {
  require_near(now_, time);
  if (key_use_ == KeyUse::number && !key.is_number()) detail::require_numbers(std::span(&key, 1));
  advance_to(time);
  add_key(key, weight);
}

void SlidingWindow::add_key(const KeyRef& key, std::uint64_t weight) {
  // The whole first: it has the greater total, so it is the one to refuse an overflow.
  whole_.require<Adding>().add_key(key, weight);
  record(key.kind());
  panes_[current_].require<Adding>().add_key(key, weight);
}

void SlidingWindow::add(std::span<const Time> times, const Keys& keys) {
  detail::require_one_per_key("times", times.size(), keys.size());
  if (times.empty()) return;
  Time clock = now_.value_or(times.front());
  std::optional<Time> stalled_since = stalled_since_;
  for (const Time time : times) {
    if (max_jump_) require_near(clock, time);
    if (time < clock || stalled_since) stalled_since = stall_after(stalled_since, clock, time);
    clock = std::max(clock, time);
  }
  arrive(times.front(), keys);
  for (std::size_t first = 0, end = 0; first < times.size(); first = end) {
    clock = std::max(*now_, times[first]);
    const Time step_start = clock - clock % step_;
    for (; end < times.size() && (times[end] <= clock || times[end] - step_start < step_); ++end)
      clock = std::max(clock, times[end]);
    advance_to(clock);
    add_batch(keys.slice(first, end - first), nullptr);
  }
  stalled_since_ = stalled_since;
}

void SlidingWindow::add_if_new(Time time, const Keys& keys, std::span<std::uint8_t> is_new) {
  whole_.require<Deduplicating>();
  detail::require_place_per_key("answers", is_new.size(), keys.size());
  arrive(time, keys);
  add_if_new(keys, is_new);
}

void SlidingWindow::add_if_new(const Keys& keys, std::span<std::uint8_t> is_new) {
  whole_.require<Deduplicating>().add_if_new(keys, is_new);
  record(keys.kinds());
  panes_[current_].add(keys);
}

MergeCheck SlidingWindow::compare_shape(const Sketch& same_kind) const {
  const SlidingWindow& other = as_self(same_kind);
  if (length_ == other.length_ && step_ == other.step_) return whole_->check_merge(*other.whole_);
  return {.error = detail::error_of(ErrorCode::shape_mismatch, "cannot combine windows of length ",
                                    length_, " in steps of ", step_, " and length ", other.length_,
                                    " in steps of ", other.step_)};
}

void SlidingWindow::merge_state(const Sketch& same_kind) {
  const SlidingWindow& other = as_self(same_kind);
  require_near(now_, other.now_.value_or(0));
  SlidingWindow merged(*whole_, {length_, asked_panes_, max_jump_, now_, memory_.memory()});
  merged.set_clock(std::max(now_, other.now_));
  const Time clock = merged.now_.value_or(0);
  for (const SlidingWindow* side : {static_cast<const SlidingWindow*>(this), &other}) {
    for (std::uint64_t age = 0; age < panes_.size(); ++age) {
      const std::size_t place = side->pane_of(age, clock);
      if (side->holds_step(age, clock))
        merge_shard(*merged.panes_[place], *side->panes_[side->pane_of(age, 0)]);
    }
  }
  for (const AnySketch& pane : merged.panes_) merge_shard(*merged.whole_, *pane);
  merged.record(key_kinds());
  *this = std::move(merged);
}

void SlidingWindow::clear_state() noexcept {
  for (AnySketch& pane : panes_) pane->clear();
  whole_->clear();
  set_clock(now_);
}

std::size_t SlidingWindow::size_bytes() const noexcept {
  std::size_t bytes = whole_->size_bytes() + spare_->size_bytes();
  for (const AnySketch& pane : panes_) bytes += pane->size_bytes();
  return bytes;
}

std::vector<Property> SlidingWindow::properties() const {
  std::vector<Property> all{{"of", std::string(whole_.kind().name)},
                            {"length", length_},
                            {"panes", asked_panes_},
                            {"overhang", overhang()}};
  if (max_jump_) all.push_back({"max_jump", *max_jump_});
  if (now_) all.push_back({"now", *now_});
  for (Property& inner : whole_->properties()) all.push_back(std::move(inner));
  return all;
}

void SlidingWindow::encode(detail::Encoder& out) const {
  out.put(length_);
  out.put(max_jump_.value_or(stored_for_no_jump(length_)));
  out.put(now_.value_or(0));
  out.put(static_cast<std::uint16_t>(asked_panes_));
  out.put(now_.has_value());
  out.put(max_jump_ == stored_for_no_jump(length_));
  out.put(stalled_since_.has_value());
  if (stalled_since_) out.put(*stalled_since_);
  put_sketch(out.state(), *whole_);
  for (const AnySketch& pane : panes_) put_sketch(out.state(), *pane);
}

std::unique_ptr<Sketch> SlidingWindow::decode(detail::Decoder& in) {
  const auto length = in.get<Time>();
  std::optional max_jump = in.get<Time>();
  const auto now = in.get<Time>();
  const auto asked_panes = in.get<std::uint16_t>();
  const bool started = in.get_flag();
  const bool means_half = in.get_flag();
  require_sound(!means_half || max_jump == stored_for_no_jump(length), "its guard is impossible");
  if (!means_half && max_jump == stored_for_no_jump(length)) max_jump.reset();
  const auto stalled_since = in.get_flag() ? std::optional(in.get<Time>()) : std::nullopt;
  require_sound(length >= 1 && length <= max_length && asked_panes >= 1 &&
                    asked_panes <= max_panes && (started || now == 0),
                "its times are impossible");

  std::vector<AnySketch> sketches;
  for (detail::ByteReader state(in.state()); !state.at_end();) {
    detail::Decoder inner = in.nested(state);
    require_sound(fits_in_window(inner.kind()) && sketches.size() <= max_panes + 1,
                  "a pane is impossible");
    sketches.emplace_back(inner.sketch());
  }
  require_sound(sketches.size() == pane_count(length, step_for(length, asked_panes)) + 1,
                "its sizes do not agree");
  // Before the window's own panes are allocated in the image of the first.
  for (const AnySketch& sketch : sketches) {
    require_sound(&sketch.kind() == &sketches[0].kind() && sketch->seed() == in.seed() &&
                      !sketch.require<Merging>().compare_shape(*sketches[0]).error,
                  "its panes differ");
  }

  auto window = std::make_unique<SlidingWindow>(
      *sketches[0], Options{length, asked_panes, max_jump,
                            started ? std::optional(now) : std::nullopt, in.runtime().memory});
  window->stalled_since_ = stalled_since;
  window->whole_ = std::move(sketches[0]);
  std::move(sketches.begin() + 1, sketches.end(), window->panes_.begin());
  return window;
}

}  // namespace sketchline
