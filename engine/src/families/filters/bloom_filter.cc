#include "sketchline/bloom_filter.h"

#include <array>

#include "core/keys/chunks.h"
#include "core/sketch/planning.h"
#include "families/filters/bloom_model.h"
#include "families/filters/bloom_sizing.h"

namespace sketchline {
namespace {

using kernels::Hashes;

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

std::unique_ptr<Sketch> decode(detail::Decoder& in) {
  const Backend backend = in.runtime().backend;
  return std::make_unique<BloomFilter>(
      detail::BloomTable::decode(in, backend.select(kernels::bloom_kernels), false),
      Hasher(in.seed(), backend));
}

}  // namespace

constinit const Kind BloomFilter::description = detail::describe<BloomFilter, decode, plan_sketch>({
    .name = "bloom",
    .class_name = "BloomFilter",
    .summary = "was this key seen? May say yes wrongly, but never no",
    .parameters = parameters,
});

BloomFilter::BloomFilter(const Options& options)
    : BloomBased({bloom::size_for(options), options.backend.select(kernels::bloom_kernels),
                  options.memory},
                 options.seed, options.backend) {}

std::size_t BloomFilter::bytes_for(const Options& options) {
  return bloom::size_for(options).shape.lines() * 64;
}

std::unique_ptr<Sketch> BloomFilter::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<BloomFilter>(table_.empty_copy(memory), hasher());
}

void BloomFilter::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  begin_batch(keys);
  table_.add(keys, hasher());
}

std::size_t BloomFilter::add_part(Hashes hashes, const std::uint64_t* /*weights*/, Part part) {
  table_.add(hashes, part);
  return hashes.size();
}

bool BloomFilter::add_if_new(const KeyRef& key) noexcept {
  record(key.kind());
  const std::uint64_t hash = hash_of(key);
  const bool is_new = !table_.contains(hash);
  table_.add(hash);
  return is_new;
}

void BloomFilter::add_if_new(const Keys& keys, std::span<std::uint8_t> is_new) {
  detail::require_place_per_key("answers", is_new.size(), keys.size());
  begin_batch(keys);
  detail::change_each(keys, hasher(), size_bytes(), is_new,
                      [this](Hashes hashes, std::uint8_t* out) { table_.add_if_new(hashes, out); });
}

void BloomFilter::intersect(const Sketch& other) {
  detail::require_mergeable(*this, other);
  table_.intersect(as_self(other).table_);
  record(other.key_kinds());
}

void BloomFilter::fold(std::optional<double> fpr) {
  if (!fpr && !capacity())
    detail::fail(ErrorCode::invalid_argument,
                 "this filter was not sized for a rate, so fold needs an fpr");
  table_.fold(fpr.value_or(table_.size().fpr));
}

std::vector<Property> BloomFilter::properties() const {
  return table_.properties(Property{"layout", detail::name_of(layout())});
}

}  // namespace sketchline
