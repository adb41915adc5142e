#include "sketchline/scalable_bloom.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/keys/chunks.h"
#include "core/sketch/planning.h"
#include "families/filters/bloom_model.h"
#include "families/filters/bloom_sizing.h"

namespace sketchline {
namespace {

using kernels::Hashes;

/// Smaller filters would lengthen the chain to save a few hundred bytes.
constexpr std::uint64_t min_stage_capacity = 256;
constexpr std::uint64_t economical_from = 100'000;
constexpr std::size_t max_stages = 1000;

/// The share of the rate that is not yet given out. It falls slowly, so that late and large filters
/// pay few extra bits. All the filters have one hash, and its collisions are paid for from here.
constexpr double share_left_after(std::size_t stage) {
  return 24 / (static_cast<double>(stage) + 25);
}

/// A filter's own share of the rate, and the collisions that its sizing would otherwise charge to
/// it.
double rate_of(std::size_t stage, std::uint64_t capacity, double fpr) {
  const auto keys = static_cast<double>(capacity);
  return fpr * share_left_after(stage) / (static_cast<double>(stage) + 24) +
         bloom::collision_rate(keys);
}

/// The capacity of the next filter, once the chain is full with `size` keys in `held` bytes. It is
/// the largest, up to doubling, that keeps the promise about memory.
std::uint64_t next_capacity(std::size_t stage, std::uint64_t size, std::size_t held,
                            const ScalableBloom::Options& options) {
  std::uint64_t capacity = std::max(stage == 0 ? options.capacity : size, min_stage_capacity);
  if (stage == 0) return capacity;
  const double fpr = options.fpr;
  if (bloom::collision_rate(2 * static_cast<double>(size)) > fpr * share_left_after(stage)) {
    detail::fail(ErrorCode::full, "a growing filter cannot keep the rate ", fpr, " past ", size,
                 " keys, because their 64-bit hashes would collide too often");
  }
  const auto bytes_for = [](std::uint64_t keys, double rate) {
    return BloomFilter::bytes_for({.capacity = keys, .fpr = rate});
  };
  const std::size_t allowed =
      3 * bytes_for(size, fpr) * std::max<std::uint64_t>(100 * economical_from / size, 100) / 100;
  while (capacity > size / 8 &&
         held + bytes_for(capacity, rate_of(stage, capacity, fpr)) > allowed / 100 * 98) {
    capacity -= capacity / 8;
  }
  return capacity;
}

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  if (options.keys) arguments.try_emplace("capacity", ScalableBloom::Options().capacity);
  const detail::FilterRequest request(std::move(arguments), options);
  const ScalableBloom::Options chain{request.capacity,
                                     ScalableBloom({request.capacity, request.fpr}).fpr()};
  const std::uint64_t keys = options.keys.value_or(request.capacity);
  Plan plan{.arguments = request.arguments,
            .shape = {{"capacity", request.capacity}, {"fpr", request.fpr}, {"keys", keys}},
            .guarantee = {Guarantee::Measure::false_positives, request.fpr},
            .bytes = 0,
            .cache_lines = 0,
            .textbook_bytes = detail::classic_bloom_bytes(keys, request.fpr)};
  std::uint64_t stage = 0;
  for (std::uint64_t size = 0; size < keys; ++stage) {
    const std::uint64_t capacity = next_capacity(stage, size, plan.bytes, chain);
    const auto shape =
        bloom::size_for({.capacity = capacity, .fpr = rate_of(stage, capacity, request.fpr)}).shape;
    plan.bytes += shape.lines() * 64;
    plan.cache_lines += bloom::lines_per_key(shape);
    size += capacity;
  }
  plan.bytes += std::bit_ceil(stage) * sizeof(BloomFilter);
  plan.shape.push_back({"filters", stage});
  return plan;
}

using Options = ScalableBloom::Options;
constexpr std::array parameters{
    detail::option<&Options::capacity>("capacity", "the keys before it first grows"),
    detail::fpr_option<Options>,
};

}  // namespace

constinit const Kind ScalableBloom::description =
    detail::describe<ScalableBloom, decode, plan_sketch>({
        .name = "scalable-bloom",
        .class_name = "ScalableBloom",
        .summary = "a filter that grows with its keys; it cannot be merged",
        .parameters = parameters,
    });

ScalableBloom::ScalableBloom() : ScalableBloom(Options{}) {}

ScalableBloom::ScalableBloom(const Options& options)
    : SketchOf(options.seed, options.backend),
      stages_(options.memory),
      first_capacity_(options.capacity),
      fpr_(options.fpr) {
  detail::require_probability("fpr", fpr_);
  detail::require_within("capacity", first_capacity_, 1, bloom::max_bits);
  const auto keys = static_cast<double>(std::max(first_capacity_, min_stage_capacity));
  if (bloom::collision_rate(keys) > fpr_ * share_left_after(0)) {
    detail::fail(ErrorCode::invalid_argument, "fpr ", fpr_,
                 " is out of reach: 64-bit hashes collide more often than that");
  }
}

void ScalableBloom::grow() {
  const std::size_t stage = stages_.size();
  const std::uint64_t capacity =
      next_capacity(stage, size_, size_bytes() - bytes_of(stages_), {first_capacity_, fpr_});
  const double fpr = rate_of(stage, capacity, fpr_);
  stages_.emplace_back(BloomFilter::Options{.capacity = capacity,
                                            .fpr = fpr,
                                            .seed = seed(),
                                            .memory = stages_.get_allocator().memory,
                                            .backend = backend()});
  room_ = capacity;
}

bool ScalableBloom::contains_hash(std::uint64_t hash) const noexcept {
  return std::any_of(stages_.rbegin(), stages_.rend(),
                     [hash](const BloomFilter& stage) { return stage.table().contains(hash); });
}

void ScalableBloom::mark_found(Hashes hashes, std::uint8_t* found, std::size_t first_stage) const {
  detail::Scratch<std::uint8_t> in_stage;
  for (const BloomFilter& stage : std::span(stages_).subspan(first_stage)) {
    stage.table().contains(hashes, in_stage.data());
    for (std::size_t i = 0; i < hashes.size(); ++i) found[i] |= in_stage[i];
  }
}

void ScalableBloom::add_hashes(Hashes hashes, std::uint8_t* is_new) {
  detail::Scratch<std::uint8_t> found;
  std::fill_n(found.data(), hashes.size(), 0);
  std::fill_n(is_new, hashes.size(), 0);
  mark_found(hashes, found.data());
  for (std::size_t next = 0; next < hashes.size();) {
    if (found[next] != 0) {
      ++next;
      continue;
    }
    if (room_ == 0) grow();
    // No more unseen keys than there is room for, so that the cut between filters is exact.
    detail::Scratch<std::uint64_t> unseen;
    detail::Scratch<std::uint16_t> rows;
    std::size_t count = 0;
    for (; next < hashes.size() && count < room_; ++next) {
      unseen[count] = hashes[next];
      rows[count] = static_cast<std::uint16_t>(next);
      count += 1U - found[next];
    }
    BloomFilter& last = stages_.back();
    detail::Scratch<std::uint8_t> added;
    last.table().add_if_new({unseen.data(), count}, added.data());
    std::size_t fresh = 0;
    for (std::size_t i = 0; i < count; ++i) fresh += is_new[rows[i]] = added[i];
    size_ += fresh;
    room_ -= fresh;
    if (room_ == 0) mark_found(hashes.subspan(next), found.data() + next, stages_.size() - 1);
  }
}

bool ScalableBloom::add_if_new(const KeyRef& key) {
  const std::uint64_t hash = hash_of(key);
  const bool is_new = !contains_hash(hash);
  if (is_new && room_ == 0) grow();
  record(key.kind());
  if (!is_new) return false;
  BloomFilter& last = stages_.back();
  last.table().add(hash);
  ++size_;
  --room_;
  return true;
}

void ScalableBloom::add_if_new(const Keys& keys, std::span<std::uint8_t> is_new) {
  detail::require_place_per_key("answers", is_new.size(), keys.size());
  begin_batch(keys);
  detail::change_each(keys, hasher(), SIZE_MAX, is_new,
                      [this](Hashes hashes, std::uint8_t* out) { add_hashes(hashes, out); });
}

void ScalableBloom::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  begin_batch(keys);
  detail::for_each_chunk(keys, hasher(), SIZE_MAX, [this](const detail::Chunk& chunk) {
    detail::Scratch<std::uint8_t> is_new;
    add_hashes(chunk.hashes, is_new.data());
  });
}

void ScalableBloom::contains(const Keys& keys, std::span<std::uint8_t> found) const {
  detail::answer_each(keys, hasher(), size_bytes(), found,
                      [this](Hashes hashes, std::uint8_t* out) {
                        std::fill_n(out, hashes.size(), 0);
                        mark_found(hashes, out);
                      });
}

double ScalableBloom::current_fpr() const noexcept {
  double sum = 0;
  for (const BloomFilter& stage : stages_) sum += stage.current_fpr();
  return sum;
}

std::size_t ScalableBloom::size_bytes() const noexcept {
  std::size_t bytes = bytes_of(stages_);
  for (const BloomFilter& stage : stages_) bytes += stage.size_bytes();
  return bytes;
}

void ScalableBloom::clear_state() noexcept {
  stages_.clear();
  size_ = room_ = 0;
}

std::vector<Property> ScalableBloom::properties() const {
  return {{"capacity", first_capacity_},
          {"fpr", fpr_},
          {"size", size_},
          {"filters", std::uint64_t{stages_.size()}}};
}

Health ScalableBloom::health(double /*confidence*/) const {
  return {.fill = size_ != 0 ? static_cast<double>(size_) / static_cast<double>(size_ + room_) : 0,
          .keys = size_,
          .fpr = fpr_,
          .current_fpr = current_fpr(),
          .over_capacity = false};
}

void ScalableBloom::encode(detail::Encoder& out) const {
  out.put(first_capacity_);
  out.put(fpr_);
  out.put(size_);
  for (const BloomFilter& stage : stages_) put_sketch(out.state(), stage);
}

std::unique_ptr<Sketch> ScalableBloom::decode(detail::Decoder& in) {
  const Options options{in.get<std::uint64_t>(), in.get<double>(), in.seed(), in.runtime().memory,
                        in.runtime().backend};
  const auto size = in.get<std::uint64_t>();
  auto filter = std::make_unique<ScalableBloom>(options);
  std::uint64_t capacity = 0;
  for (detail::ByteReader state(in.state()); !state.at_end();) {
    const BloomFilter& stage = filter->stages_.emplace_back(std::move(
        static_cast<BloomFilter&>(*in.nested(state, {&BloomFilter::description}).sketch())));
    const std::uint64_t own = stage.capacity().value_or(0);
    detail::require_sound(stage.seed() == in.seed() && own >= 1 && own <= stage.bits() &&
                              capacity <= size && filter->stages_.size() <= max_stages,
                          "a filter in its chain is impossible");
    capacity += own;
  }
  detail::require_sound(size <= capacity, "its sizes do not agree");
  filter->size_ = size;
  filter->room_ = capacity - size;
  return filter;
}

}  // namespace sketchline
