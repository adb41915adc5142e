#include "sketchline/monitor.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "audit/rates.h"
#include "core/base/statistics.h"
#include "core/keys/chunks.h"
#include "core/keys/editor.h"
#include "core/keys/weights.h"
#include "sketchline/count_min.h"

namespace sketchline {
namespace {

using detail::fail;

constexpr unsigned max_halvings = 63;
/// How many times over a full subset may be visited at the start, and again after a halving.
constexpr std::int64_t first_burst = 4;
constexpr std::int64_t later_burst = 1;

/// A slower sketch can afford to give the subset more of its rows.
std::int64_t rows_per_tracked_row(const AnySketch& sketch, std::optional<double> row_share) {
  if (!row_share) return sketch.has<Frequency>() ? 128 : 1024;
  if (!(*row_share >= 1e-6 && *row_share <= 1))
    fail(ErrorCode::invalid_argument, "row_share must be from 0.000001 to 1, not ", *row_share);
  return std::llround(1 / *row_share);
}

AnySketch checked(AnySketch sketch) {
  if (sketch.has<Timed>() || sketch.has<Grouping>() || sketch.has<Foreign>() ||
      !(sketch.has<Membership>() || sketch.has<Cardinality>() ||
        sketch.get_if<CountMin>() != nullptr)) {
    fail(ErrorCode::unsupported, "a monitor takes a filter, Count-Min or distinct counter, not ",
         sketch.kind().name);
  }
  if (!sketch->empty())
    fail(ErrorCode::invalid_argument, "a monitor needs an empty sketch, to see all of its keys");
  return sketch;
}

}  // namespace

Monitor::Monitor(AnySketch sketch) : Monitor(std::move(sketch), {}) {}

Monitor::Monitor(AnySketch sketch, const Options& options)
    : sketch_(checked(std::move(sketch))),
      max_error_(options.max_error),
      max_keys_(detail::require_within("max_keys", options.max_keys, 16, 1 << 24)),
      // A filter is judged by made-up keys too, and the others only by the subset.
      fewest_keys_(sketch_.has<Membership>() ? 0 : std::min<std::size_t>(32, max_keys_ / 4)),
      slots_(options.memory, 2 * max_keys_),
      spare_(slots_.size(), options.memory),
      rows_per_tracked_(rows_per_tracked_row(sketch_, options.row_share)) {
  if (max_error_ && !(*max_error_ >= 0))
    fail(ErrorCode::invalid_argument, "max_error must be 0 or more, not ", *max_error_);
  clear();
}

void Monitor::clear() noexcept {
  sketch_->clear();
  slots_.clear();
  size_ = halvings_ = 0;
  spare_rows_ = first_burst * rows_per_full_subset();
}

std::uint64_t* Monitor::count_of(std::uint64_t hash) noexcept {
  for (; kernels::is_chosen(hash, halvings_); halve()) {
    Slot& slot = slots_.find(hash, [hash](const Slot& held) { return held.hash == hash; });
    if (slot.used) return &slot.count;
    if (size_ == max_keys_) continue;
    ++size_;
    return &(slot = {hash, 0, true}).count;
  }
  return nullptr;
}

void Monitor::halve() noexcept {
  if (halvings_ == max_halvings) return;
  ++halvings_;
  // Half of the slots are used, and half of those stay, which no branch could predict.
  size_ = 0;
  for (Slot& slot : slots_.slots()) {
    spare_[size_] = slot;
    size_ += static_cast<std::size_t>(slot.used) & kernels::is_chosen(slot.hash, halvings_);
    slot.used = false;
  }
  for (const Slot& slot : std::span(spare_).first(size_)) slots_.insert(slot.hash, slot);
}

void Monitor::count_rows(std::size_t rows, std::size_t chosen) noexcept {
  const std::int64_t full = first_burst * rows_per_full_subset();
  spare_rows_ = std::min(spare_rows_ + static_cast<std::int64_t>(rows) -
                             rows_per_tracked_ * static_cast<std::int64_t>(chosen),
                         full);
  if (spare_rows_ >= 0) return;
  if (size_ >= 2 * fewest_keys_) halve();
  spare_rows_ = later_burst * rows_per_full_subset();
}

template <class Apply, class Note>
void Monitor::track(const Keys& keys, Apply apply, Note note) {
  const Hasher& hasher = sketch_->hasher();
  detail::Scratch<std::uint64_t> hashes;
  detail::Scratch<std::uint16_t> chosen;
  const std::size_t step = detail::chunk_size_for(sketch_->size_bytes());
  // One view is moved along, since making a new one for each piece would cost as much as the
  // search.
  Keys piece = keys;
  detail::KeysEditor::attach(piece, hashes.data(), hasher.seed());
  detail::KeyColumn& column = detail::KeysEditor::column(piece);
  for (std::size_t first = 0; first < keys.size(); first += step) {
    const std::size_t size = std::min(step, keys.size() - first);
    hasher.hash_rows(keys, first, {hashes.data(), size});
    column.rows = keys.column().at<char>(first);
    column.size = size;
    column.validity_offset = keys.column().validity_offset + first;
    apply(first, piece);
    const std::size_t count = hasher.backend()
                                  .select(kernels::rehash_kernels)
                                  .choose({hashes.data(), size}, halvings_, chosen.data());
    std::size_t noted = 0;
    for (const std::uint16_t row : std::span(chosen.data(), count)) {
      if (piece.is_null(row)) continue;
      ++noted;
      if (std::uint64_t* const held = count_of(hashes[row])) note(first + row, *held);
    }
    count_rows(piece.size(), noted);
  }
}

void Monitor::add(const KeyRef& key, Weight weight) {
  sketch_.require<Weighted>();
  add_key(key, weight.value());
}

void Monitor::add_key(const KeyRef& key, std::uint64_t weight) {
  sketch_.require<Adding>().add_key(key, weight);
  std::uint64_t* const count = count_of(sketch_->hasher().hash(key).bits);
  if (count != nullptr) *count += weight;
  count_rows(1, count != nullptr ? 1 : 0);
}

void Monitor::add(const Keys& keys, Weights weights) {
  sketch_.require<Weighted>();
  add_rows(keys, detail::one_for_each(keys, weights));
}

void Monitor::add_rows(const Keys& keys, const std::uint64_t* weights) {
  // The sketch sees only pieces, but a batch that overflows must change nothing.
  if (keys.size() > detail::chunk_size_for(0) && sketch_.has<Weighted>())
    detail::total_weight(keys, weights, ~sketch_.total());
  track(
      keys,
      [&](std::size_t first, const Keys& piece) {
        sketch_.require<Adding>().add_batch(piece, weights != nullptr ? weights + first : nullptr);
      },
      [&](std::size_t row, std::uint64_t& count) {
        count += weights != nullptr ? weights[row] : 1;
      });
}

void Monitor::remove(const Keys& keys, std::span<std::uint8_t> removed) {
  sketch_.remove(keys, removed);
  track(
      keys, [](std::size_t, const Keys&) {},
      [&](std::size_t row, std::uint64_t& count) { count -= count != 0 ? removed[row] : 0; });
}

void Monitor::query(const Keys& keys, std::span<std::uint64_t> answers) {
  if (!sketch_.has<Membership>()) return sketch_.query(keys, answers);
  detail::require_place_per_key("answers", answers.size(), keys.size());
  track(
      keys,
      [&](std::size_t first, const Keys& piece) {
        sketch_.query(piece, answers.subspan(first, piece.size()));
      },
      [](std::size_t, std::uint64_t&) {});
}

template <class Visit>
void Monitor::compare(Visit visit) const {
  for (const Slot& slot : slots_.slots()) {
    if (!slot.used) continue;
    const std::array hash{Hash{slot.hash}};
    std::uint64_t answer = 0;
    if (!sketch_->empty())
      sketch_.query(sketch_->hasher().adopt(hash, sketch_->key_kinds()), {&answer, 1});
    visit(slot.count, answer);
  }
}

// A rate too low to show in the probes still shows in the bits, and keys that were chosen to
// collide show only in the real lookups.
void Monitor::observe_filter(Observation& seen) const {
  const double confidence = seen.error.confidence;
  std::uint64_t absent = 0;
  std::uint64_t passed = 0;
  compare([&](std::uint64_t count, std::uint64_t answer) {
    absent += count == 0 ? 1 : 0;
    passed += count == 0 ? answer : 0;
    seen.lost_keys += count != 0 && answer == 0 ? 1 : 0;
  });
  const std::uint64_t hits = audit::count_false_positives(sketch_);
  seen.error = audit::bound_rate(hits, audit::probe_count, confidence);
  if (absent != 0) seen.lookup_error = audit::bound_rate(passed, absent, confidence);

  const Health health = sketch_.health();
  const auto keeps = [&](double rate) {
    return health.current_fpr <= rate && !audit::exceeds(hits, audit::probe_count, rate) &&
           !audit::exceeds(passed, absent, rate);
  };
  seen.promised = health.fpr;
  seen.promise_holds =
      !health.fpr || keeps(audit::tolerated_rate(*health.fpr, sketch_.capacity(),
                                                 health.over_capacity.value_or(false), 1));
  seen.within_limit = !max_error_ || keeps(*max_error_);
}

// How many keys of the subset lie above a quantile of all keys is close to a Poisson count, so the
// errors at the ends of its range bound that quantile.
void Monitor::observe_counts(Observation& seen) const {
  const CountMin& counts = *sketch_.get_if<CountMin>();
  std::vector<double> errors;
  compare([&](std::uint64_t count, std::uint64_t answer) {
    seen.lost_keys += answer < count ? 1 : 0;
    errors.push_back(static_cast<double>(answer - std::min(answer, count)));
  });
  std::ranges::sort(errors, std::greater());
  const auto at = [&](double place) {
    return place < static_cast<double>(errors.size()) ? errors[static_cast<std::size_t>(place)] : 0;
  };
  const double due = counts.delta() * static_cast<double>(errors.size());
  const double confidence = seen.error.confidence;
  seen.error = {at(due), at(due), at(due), confidence};
  if (halvings_ != 0) {
    seen.error.lower = at(detail::poisson_quantile(due, (1 - confidence) / 2));
    seen.error.upper = static_cast<double>(counts.total());
    for (std::size_t above = 0;
         detail::bound_poisson(static_cast<double>(above), confidence).upper <= due; ++above) {
      seen.error.upper = errors[above];
    }
  }
  seen.promised = counts.epsilon() * static_cast<double>(counts.total());
  seen.promise_holds = at(detail::poisson_quantile(due, audit::alarm_risk)) <= *seen.promised;
  seen.within_limit = seen.error.lower <= max_error_.value_or(seen.error.lower);
}

void Monitor::observe_distinct(Observation& seen) const {
  const auto truth_at = [this](double confidence) {
    const auto keys = static_cast<double>(size_);
    if (halvings_ == 0) return Bounds{keys, keys, keys, confidence};
    const Bounds mean = detail::bound_poisson(keys, confidence);
    const double scale = std::ldexp(1, static_cast<int>(halvings_));
    return Bounds{keys * scale, mean.lower * scale, mean.upper * scale, confidence};
  };
  const double confidence = seen.error.confidence;
  const Bounds claim = sketch_.distinct(confidence);
  const auto error_from = [&](double truth) {
    return claim.estimate == truth ? 0 : claim.estimate / truth - 1;
  };
  const Bounds truth = truth_at(confidence);
  seen.error = {error_from(truth.estimate), error_from(truth.upper), error_from(truth.lower),
                confidence};
  seen.promised = std::max(error_from(claim.lower), -error_from(claim.upper));

  const Bounds surest_claim = sketch_.distinct(1 - audit::alarm_risk);
  const Bounds surest_truth = truth_at(1 - audit::alarm_risk);
  seen.promise_holds =
      surest_claim.lower <= surest_truth.upper && surest_truth.lower <= surest_claim.upper;
  seen.within_limit = !max_error_ || std::max(seen.error.lower, -seen.error.upper) <= *max_error_;
}

Monitor::Observation Monitor::observe(double confidence) const {
  detail::require_probability("confidence", confidence);
  Observation seen{.error = {0, 0, 0, confidence},
                   .tracked_keys = size_,
                   .tracked_share = std::ldexp(1, -static_cast<int>(halvings_))};
  if (sketch_.has<Membership>()) {
    observe_filter(seen);
  } else if (sketch_.has<Frequency>()) {
    observe_counts(seen);
  } else {
    observe_distinct(seen);
  }
  if (seen.lost_keys != 0) seen.promise_holds = false;
  return seen;
}

}  // namespace sketchline
