#include "sketchline/dd_sketch.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/sketch/planning.h"
#include "families/quantiles/quantile_sketch-inl.h"
#include "families/quantiles/stored_stats.h"

namespace sketchline {
namespace {

using detail::require_sound;

/// The list of a young sketch gives way to octaves once it could be as large as their index, or
/// once a batch is long enough to repay them.
constexpr std::size_t max_first_adds = 1024;
constexpr std::size_t long_batch = 128;

/// At a fine error an octave has up to 50,000 buckets. It gets them only after an add for so many,
/// so that memory stays in proportion to the values, or to the file that was loaded.
constexpr std::size_t buckets_per_add = 32;
constexpr double min_relative_error = 1e-5;
constexpr std::uint64_t negative_zero_octave = kernels::octave_count / 2;
constexpr std::uint64_t infinite_exponent = 0x7FF;

/// Covers the fraction bits that buckets ignore, and the rounding of their edges.
constexpr double edge_margin = 0x1p-31;

/// The first bucket of an octave is the widest for its values: from 1 to 1 + 1/steps.
constexpr double error_of(std::uint32_t steps) { return 1 / (2.0 * steps + 1) + edge_margin; }

std::uint32_t steps_for(double error) {
  if (!(error >= min_relative_error && error < 1)) {
    fail(ErrorCode::invalid_argument, "relative_error must be from 0.00001 to below 1, not ",
         error);
  }
  auto steps = static_cast<std::uint32_t>(std::max((1 / error - 1) / 2, 1.0));
  while (error_of(steps) > error) ++steps;
  return steps;
}

/// Ascends with the values of the buckets, and is 0 for both zeros.
constexpr std::int64_t order_of(std::uint64_t id) {
  const auto magnitude = static_cast<std::int64_t>(id % (negative_zero_octave << 32));
  return id >> 32 >= negative_zero_octave ? -magnitude : magnitude;
}

constexpr std::uint32_t octave_of(std::uint64_t id) {
  return order_of(id) == 0 ? 0 : static_cast<std::uint32_t>(id >> 32);
}

template <class Lists>
auto place_of(Lists& lists, std::uint64_t octave) {
  return std::partition_point(lists.begin(), lists.end(),
                              [octave](const auto& list) { return list.octave < octave; });
}

/// The estimate is the harmonic mean of the edges, which is equally far from both in proportion.
Bounds values_of(std::uint64_t id, std::uint32_t steps) {
  const int exponent = static_cast<int>(id >> 32 & infinite_exponent);
  const auto step = static_cast<double>(id & 0xFFFFFFFF);
  const double low = std::max(1 + step / steps - edge_margin / 4, 1.0);
  const double high = 1 + (step + 1) / steps + edge_margin * 0.75;
  const auto place = [&](double fraction) {
    return exponent == 0 ? 0 : std::ldexp(order_of(id) < 0 ? -fraction : fraction, exponent - 1023);
  };
  const auto [lower, upper] = std::minmax({place(low), place(high)});
  return {place(2 * low * high / (low + high)), lower, upper, 1};
}

/// Bounds on the doubles that were counted, widened to cover the integers that round to them.
Bounds covering(const detail::ValueStats& stats, Bounds rounded) {
  const auto beyond = [](double edge, double direction) {
    return detail::may_be_rounded(edge) ? std::nextafter(edge, direction) : edge;
  };
  const auto within = [&](double value) { return std::clamp(value, stats.least, stats.most); };
  return {within(rounded.estimate), within(beyond(rounded.lower, -HUGE_VAL)),
          within(beyond(rounded.upper, HUGE_VAL)), 1};
}

using Options = DDSketch::Options;
constexpr std::array parameters{
    detail::option<&Options::relative_error>("relative_error", "the most that a quantile is off",
                                             Parameter::Role::sets_size),
};

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  // Enough for a microsecond up to an hour.
  constexpr std::uint64_t octaves = 32;
  if (options.error) arguments["relative_error"] = *options.error;
  arguments.try_emplace("relative_error", DDSketch::Options().relative_error);
  const std::uint32_t steps = steps_for(detail::options_of<DDSketch>(arguments).relative_error);
  const double error = error_of(steps);
  return {.arguments = std::move(arguments),
          .shape = {{"relative_error", error}, {"assumed_powers_of_two", octaves}},
          .guarantee = {Guarantee::Measure::value, error},
          .bytes = 4 * kernels::octave_count + octaves * 8 * steps,
          .cache_lines = 2,
          .textbook_bytes = 8 * octaves / std::log2((1 + error) / (1 - error))};
}

}  // namespace

constinit const Kind DDSketch::description = detail::describe<DDSketch, decode, plan_sketch>({
    .name = "ddsketch",
    .class_name = "DDSketch",
    .summary = "quantiles of numbers, within a relative error",
    .parameters = parameters,
});

DDSketch::DDSketch() : DDSketch(Options{}) {}

DDSketch::DDSketch(const Options& options)
    : DDSketch(steps_for(options.relative_error), {options.memory, options.backend}) {}

DDSketch::DDSketch(std::uint32_t steps, const Runtime& runtime)
    : QuantileSketch(runtime.backend),
      first_adds_{detail::Vector<Bucket>(runtime.memory)},
      thin_octaves_(runtime.memory),
      octaves_(runtime.memory),
      counts_(runtime.memory),
      steps_(steps) {}

std::unique_ptr<Sketch> DDSketch::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<DDSketch>(DDSketch(steps_, {memory, backend()}));
}

double DDSketch::relative_error() const noexcept { return error_of(steps_); }

std::size_t DDSketch::size_bytes() const noexcept {
  std::size_t bytes = bytes_of(first_adds_.buckets, thin_octaves_, octaves_, counts_);
  for (const List& list : thin_octaves_) bytes += bytes_of(list.buckets);
  return bytes;
}

void DDSketch::List::add(Bucket bucket) {
  if (order_of(bucket.id) == 0) bucket.id = 0;
  const auto place = std::partition_point(buckets.begin(), buckets.end(), [&](Bucket held) {
    return order_of(held.id) < order_of(bucket.id);
  });
  if (place != buckets.end() && place->id == bucket.id) {
    place->count += bucket.count;
  } else {
    buckets.insert(place, bucket);
  }
  ++adds;
}

void DDSketch::List::reserve(std::size_t more) {
  if (more > buckets.capacity() - buckets.size())
    buckets.reserve(buckets.size() + std::max(more, buckets.size()));
}

DDSketch::List* DDSketch::make_room_for(std::uint64_t id, std::size_t adds) {
  const std::uint32_t octave = octave_of(id);
  if (octaves_[octave] != 0) return nullptr;
  auto list = place_of(thin_octaves_, octave);
  const bool is_listed = list != thin_octaves_.end() && list->octave == octave;
  if ((is_listed ? list->adds : 0) + adds < steps_ / buckets_per_add) {
    if (!is_listed) {
      list =
          thin_octaves_.insert(list, {detail::Vector<Bucket>(counts_.get_allocator()), 0, octave});
    }
    list->reserve(adds);
    return &*list;
  }
  const std::size_t first = std::max<std::size_t>(counts_.size(), 1);
  counts_.resize(first + steps_);
  octaves_[octave] = static_cast<std::uint32_t>(first);
  octaves_[negative_zero_octave] = octaves_[0];
  if (!is_listed) return nullptr;
  for (const Bucket bucket : list->buckets) count_in(bucket);
  thin_octaves_.erase(list);
  return nullptr;
}

void DDSketch::leave_first_adds() {
  if (!octaves_.empty()) return;
  DDSketch grown(steps_, {octaves_.get_allocator().memory, backend()});
  grown.octaves_.resize(kernels::octave_count);
  for (const Bucket bucket : first_adds_.buckets) grown.count_in(bucket);
  grown.stats_ = stats_;
  grown.record(key_kinds());
  *this = std::move(grown);
}

void DDSketch::count_in(Bucket bucket) {
  if (octaves_.empty()) {
    if (first_adds_.adds < max_first_adds) return first_adds_.add(bucket);
    leave_first_adds();
  }
  if (octaves_[bucket.id >> 32] == 0) {
    if (List* const list = make_room_for(bucket.id, 1)) return list->add(bucket);
  }
  counts_[octaves_[bucket.id >> 32] + (bucket.id & 0xFFFFFFFF)] += bucket.count;
}

std::size_t DDSketch::take(kernels::Values values, const std::uint64_t* weights) {
  if (values.size() >= long_batch) leave_first_adds();
  const std::size_t taken =
      octaves_.empty() ? 0
                       : backend()
                             .select(kernels::quantile_kernels)
                             .count({octaves_.data(), counts_.data(), steps_}, values, weights);
  if (taken != 0) return taken;
  take_one(values[0], weights != nullptr ? weights[0] : 1);
  return 1;
}

template <class Visit>
void DDSketch::for_each_bucket(Visit visit) const {
  for (const Bucket bucket : first_adds_.buckets) {
    if (!visit(bucket)) return;
  }
  if (!octaves_.empty()) for_each_in_octaves(visit);
}

template <class Visit>
[[gnu::noinline]] void DDSketch::for_each_in_octaves(Visit visit) const {
  const auto visit_octave = [&](std::uint64_t octave) {
    if (octaves_[octave] == 0) {
      const auto list = place_of(thin_octaves_, octave);
      return list == thin_octaves_.end() || list->octave != octave ||
             std::all_of(list->buckets.begin(), list->buckets.end(), visit);
    }
    const std::span counts(&counts_[octaves_[octave]], steps_);
    for (std::uint64_t i = 0; i < counts.size(); ++i) {
      const std::uint64_t step = octave > negative_zero_octave ? counts.size() - 1 - i : i;
      if (counts[step] != 0 && !visit(Bucket{octave << 32 | step, counts[step]})) return false;
    }
    return true;
  };
  const auto visit_all = [&](auto first, const auto& last) {
    // Nearly all octaves are unused, and a search passes them quickly.
    const auto is_open = [](std::uint32_t place) { return place != 0; };
    for (; (first = thin_octaves_.empty() ? std::find_if(first, last, is_open) : first) != last;
         ++first) {
      if (!visit_octave(&*first - octaves_.data())) return false;
    }
    return true;
  };
  if (visit_all(octaves_.rbegin(), octaves_.rend() - negative_zero_octave - 1))
    visit_all(octaves_.begin(), octaves_.begin() + negative_zero_octave);
}

Bounds DDSketch::quantile_bounds(double q) const {
  const std::uint64_t index = index_of(q);
  if (index == 0) return covering(stats_, {min(), min(), min(), 1});
  if (index == total() - 1) return covering(stats_, {max(), max(), max(), 1});
  std::uint64_t passed = 0;
  std::uint64_t id = 0;
  for_each_bucket([&](Bucket bucket) {
    id = bucket.id;
    return (passed += bucket.count) <= index;
  });
  return covering(stats_, values_of(id, steps_));
}

Bounds DDSketch::rank_bounds(double value) const {
  require_rankable(value);
  if (value < min()) return {0, 0, 0, 1};
  if (value >= max()) return {1, 1, 1, 1};
  const std::uint64_t id = kernels::bucket_of(value, steps_);
  std::uint64_t below = 0;
  std::uint64_t beside = 0;
  for_each_bucket([&](Bucket bucket) {
    if (order_of(bucket.id) <= order_of(id))
      (order_of(bucket.id) < order_of(id) ? below : beside) += bucket.count;
    return order_of(bucket.id) < order_of(id);
  });
  const auto share = [&](std::uint64_t part) {
    return static_cast<double>(part) / static_cast<double>(total());
  };
  // Counting the whole bucket is right for a value that repeats, and at most a bucket off
  // otherwise.
  return {share(below + beside), share(below), share(below + beside), 1};
}

MergeCheck DDSketch::compare_shape(const Sketch& same_kind) const {
  const DDSketch& other = as_self(same_kind);
  if (steps_ == other.steps_) return {true};
  return {.error = detail::error_of(ErrorCode::shape_mismatch,
                                    "cannot combine sketches with different relative errors: ",
                                    relative_error(), " and ", other.relative_error())};
}

void DDSketch::merge_state(const Sketch& same_kind) {
  const DDSketch& other = as_self(same_kind);
  const detail::ValueStats stats = stats_with(other);
  std::vector<Bucket> buckets;
  other.for_each_bucket([&](Bucket bucket) {
    buckets.push_back(bucket);
    return true;
  });
  // All growth comes first, so that a failure changes no count.
  if (octaves_.empty() && first_adds_.adds + buckets.size() <= max_first_adds) {
    first_adds_.reserve(buckets.size());
  } else {
    leave_first_adds();
    for (std::size_t first = 0, end = 0; first < buckets.size(); first = end) {
      while (end < buckets.size() && buckets[end].id >> 32 == buckets[first].id >> 32) ++end;
      make_room_for(buckets[first].id, end - first);
    }
  }
  for (const Bucket bucket : buckets) count_in(bucket);
  stats_ = stats;
}

void DDSketch::clear_state() noexcept {
  first_adds_.buckets.clear();
  first_adds_.adds = 0;
  thin_octaves_.clear();
  std::ranges::fill(counts_, 0);
  stats_ = {};
}

// The values are taken to span 128 octaves.
std::size_t DDSketch::peak_bytes() const noexcept {
  return 4 * kernels::octave_count + std::size_t{128} * 8 * steps_;
}

std::vector<Property> DDSketch::properties() const {
  return with_stats({{"relative_error", relative_error()}});
}

void DDSketch::encode(detail::Encoder& out) const {
  out.put(steps_);
  put_stats(out.state(), stats_);
  for_each_bucket([&](Bucket bucket) {
    out.state().put(static_cast<std::uint16_t>(bucket.id >> 32));
    out.state().put(static_cast<std::uint16_t>(bucket.id));
    out.state().put(bucket.count);
    return true;
  });
}

std::unique_ptr<Sketch> DDSketch::decode(detail::Decoder& in) {
  const auto steps = in.get<std::uint32_t>();
  require_sound(steps >= 1 && steps <= steps_for(min_relative_error), "its error is impossible");
  auto sketch = std::make_unique<DDSketch>(DDSketch(steps, in.runtime()));
  detail::ByteReader state(in.state());
  sketch->stats_ = get_stats(state);
  std::uint64_t left = sketch->total();
  for (std::int64_t previous = INT64_MIN; !state.at_end();) {
    const std::uint64_t octave = state.get<std::uint16_t>();
    const std::uint64_t step = state.get<std::uint16_t>();
    const std::uint64_t id = octave << 32 | step;
    const bool has_steps =
        (octave & infinite_exponent) != 0 && (octave & infinite_exponent) != infinite_exponent;
    require_sound(octave < kernels::octave_count && octave != negative_zero_octave &&
                      step < (has_steps ? steps : 1) && order_of(id) > previous,
                  "a bucket is impossible or out of order");
    previous = order_of(id);
    sketch->count_in({id, get_weight(state, left)});
  }
  require_sound(left == 0, "its counts do not add up");
  return sketch;
}

template class QuantileSketch<DDSketch>;

}  // namespace sketchline
