// A Bloom filter as front ends see it.
#include <array>

#include "core/sketch/planning.h"
#include "families/filters/bloom_model.h"
#include "families/filters/bloom_sizing.h"
#include "sketchline/bloom_filter.h"

namespace sketchline {
namespace {

using Options = BloomFilter::Options;
constexpr std::array parameters{
    detail::capacity_option<Options>,
    detail::fpr_option<Options>,
    detail::option<&Options::bits>("bits", "the size, in place of capacity and fpr",
                                   Parameter::Role::replaces_capacity),
    detail::option<&Options::probes>("probes", "the bits that each key sets; goes with bits",
                                     Parameter::Role::replaces_capacity),
    detail::layout_option<Options>,
};

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  const auto shape_of = [](const Arguments& given) {
    return bloom::size_for(detail::options_of<BloomFilter>(given)).shape;
  };
  const detail::FilterRequest request(arguments, options);
  if (!arguments.contains("bits"))
    return bloom::plan_of(shape_of(request.arguments), request.arguments, request.guarantee());
  // With the bits given, the capacity says only for how many keys the rate is wanted.
  arguments.erase("capacity");
  const kernels::BloomShape shape = shape_of(arguments);
  Guarantee guarantee = request.guarantee();
  guarantee.error = bloom::expected_fpr(shape, request.capacity);
  return bloom::plan_of(shape, std::move(arguments), guarantee);
}

}  // namespace

constinit const Kind BloomFilter::description = detail::describe<BloomFilter, decode, plan_sketch>({
    .name = "bloom",
    .class_name = "BloomFilter",
    .summary = "was this key seen? May say yes wrongly, but never no",
    .parameters = parameters,
});

std::vector<Property> BloomFilter::properties() const {
  return table_.properties(Property{"layout", detail::name_of(layout())});
}

}  // namespace sketchline
