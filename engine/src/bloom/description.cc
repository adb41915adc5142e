// The Bloom filter as front ends and files see it.
#include <array>

#include "bloom/model.h"
#include "bloom/sizing.h"
#include "bloom/table.h"
#include "format/codec.h"
#include "plan/planning.h"
#include "sketchline/bloom_filter.h"

namespace sketchline {
namespace {

using enum Parameter::Type;

constexpr std::array parameters{
    detail::capacity_parameter,
    detail::fpr_parameter,
    Parameter{"bits", count, "the size, in place of capacity and fpr", true},
    Parameter{"probes", count, "the bits that each key sets; goes with bits", true},
    detail::layout_parameter,
};

BloomFilter::Options options_of(const Arguments& arguments, std::uint64_t seed = default_seed,
                                const Runtime& runtime = {}) {
  return {
      .capacity = detail::count_argument(arguments, "capacity"),
      .fpr = detail::real_argument(arguments, "fpr"),
      .bits = detail::count_argument(arguments, "bits"),
      .probes = detail::count_argument(arguments, "probes"),
      .seed = seed,
      .layout = detail::layout_argument(arguments),
      .memory = runtime.memory,
      .backend = runtime.backend,
  };
}

std::unique_ptr<Sketch> create(const Arguments& arguments, std::uint64_t seed,
                               const Runtime& runtime) {
  return std::make_unique<BloomFilter>(options_of(arguments, seed, runtime));
}

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  const bool is_study = arguments.contains("bits");
  const detail::FilterAim aim(arguments, options);
  if (!is_study) {
    return bloom::describe(bloom::plan(options_of(aim.arguments)).shape, aim.arguments,
                           aim.guarantee());
  }
  // With the bits given, the capacity says only for how many keys the rate is wanted.
  arguments.erase("capacity");
  const kernels::BloomShape shape = bloom::plan(options_of(arguments)).shape;
  Guarantee guarantee = aim.guarantee();
  guarantee.error = bloom::expected_fpr(shape, aim.capacity);
  return bloom::describe(shape, std::move(arguments), guarantee);
}

}  // namespace

constinit const Kind BloomFilter::description{
    .name = "bloom",
    .class_name = "BloomFilter",
    .summary = "was this key seen? May say yes wrongly, but never no",
    .parameters = parameters,
    .abilities = {.membership = true, .distinct = true, .capacity = true, .in_place = true},
    .id = 1,
    .create = create,
    .decode = decode,
    .plan = plan_sketch,
};

std::vector<Property> BloomFilter::properties() const {
  std::vector<Property> properties{
      {"layout", detail::name_of(layout())}, {"bits", bits()}, {"probes", std::uint64_t{probes()}}};
  if (capacity_ != 0) properties.insert(properties.end(), {{"capacity", capacity_}, {"fpr", fpr_}});
  return properties;
}

Health BloomFilter::examine(double /*confidence*/) const {
  const bloom::Fill fill = bloom::measure(shape_, table_, backend());
  const Bounds keys = bloom::bound_keys(shape_, fill.set_bits, near_certainty);
  return {.fill = static_cast<double>(fill.set_bits) / static_cast<double>(shape_.bits),
          .keys = keys.estimate,
          .fpr = fpr(),
          .current_fpr = fill.fpr,
          .over_capacity = capacity_ != 0
                               ? std::optional(keys.lower > static_cast<double>(capacity_))
                               : std::nullopt};
}

void BloomFilter::encode(detail::Encoder& out) const {
  out.put(shape_.bits);
  out.put(capacity_);
  out.put(fpr_);
  out.put(shape_.probes);
  out.put(static_cast<std::uint8_t>(shape_.lane_bits));
  out.put(intersected_);
  out.borrow_state(table_.as<std::byte>());
}

std::unique_ptr<Sketch> BloomFilter::decode(detail::Decoder& in) {
  return std::make_unique<BloomFilter>(decode_cells(in, false));
}

BloomFilter BloomFilter::decode_cells(detail::Decoder& in, bool counting) {
  const auto bits = in.get<std::uint64_t>();
  const auto capacity = in.get<std::uint64_t>();
  const auto fpr = in.get<double>();
  const auto probes = in.get<std::uint32_t>();
  const auto shape = bloom::shape_of(bits, probes, in.get<std::uint8_t>());
  const bool intersected = in.get_flag();
  const auto state = in.state();
  detail::require_sound(
      shape && shape->counting() == counting && state.size() == shape->lines() * 64,
      "its sizes do not agree");
  detail::require_sound(capacity == 0 ? fpr == 0 : fpr > 0 && fpr < 1, "its rate is impossible");
  for (std::uint64_t bit = bits; !shape->counting() && bit < state.size() * 8; ++bit) {
    detail::require_sound((state[bit / 8] >> (bit % 8) & std::byte{1}) == std::byte{0},
                          "a bit past its size is set");
  }

  BloomFilter filter({*shape, capacity, fpr}, in.seed(), in.runtime().backend, in.keep(state));
  filter.intersected_ = intersected;
  return filter;
}

}  // namespace sketchline
