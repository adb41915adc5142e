#include "sketchline/counting_bloom.h"

#include <array>

#include "bloom/sizing.h"
#include "format/codec.h"
#include "keys/chunks.h"
#include "plan/planning.h"

namespace sketchline {
namespace {

constexpr std::array parameters{detail::capacity_parameter, detail::fpr_parameter};

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  const detail::FilterAim aim(std::move(arguments), options);
  return bloom::describe(bloom::plan_counting(aim.capacity, aim.fpr).shape, aim.arguments,
                         aim.guarantee());
}

}  // namespace

constinit const Kind CountingBloom::description{
    .name = "counting-bloom",
    .class_name = "CountingBloom",
    .summary = "a filter that can remove keys, and takes any number of repeats",
    .parameters = parameters,
    .abilities = {.membership = true, .distinct = true, .capacity = true, .removes = true},
    .id = 10,
    .create = detail::create_filter<CountingBloom>,
    .decode = decode,
    .plan = plan_sketch,
};

CountingBloom::CountingBloom(const Options& options)
    : CountingBloom(BloomFilter(bloom::plan_counting(options.capacity, options.fpr), options.seed,
                                {options.memory, options.backend})) {}

std::unique_ptr<Sketch> CountingBloom::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<CountingBloom>(
      CountingBloom(BloomFilter({cells_.shape_, capacity(), fpr()}, seed(), {memory, backend()})));
}

void CountingBloom::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  admit(keys);
  cells_.add(keys);
}

bool CountingBloom::remove_hash(std::uint64_t hash) noexcept {
  return cells_.ops_->remove_one(cells_.shape_, cells_.words(), hash);
}

void CountingBloom::remove(const Keys& keys, std::span<std::uint8_t> removed) {
  detail::change_each(keys, hasher(), size_bytes(), removed,
                      [this](kernels::Hashes hashes, std::uint8_t* out) {
                        // The batch lookup fetches the blocks. Each removal checks again, since it
                        // may repeat another.
                        cells_.ops_->contains(cells_.shape_, cells_.words(), hashes, out);
                        for (std::size_t i = 0; i < hashes.size(); ++i)
                          out[i] = out[i] != 0 && remove_hash(hashes[i]) ? 1 : 0;
                      });
}

void CountingBloom::merge_state(const Sketch& same_kind) {
  cells_.merge_state(static_cast<const CountingBloom&>(same_kind).cells_);
}
void CountingBloom::clear_state() noexcept { cells_.clear(); }
detail::Sharing CountingBloom::sharing() const noexcept { return cells_.sharing(); }

std::vector<Property> CountingBloom::properties() const {
  return {{"counters", cells_.bits()},
          {"probes", std::uint64_t{cells_.probes()}},
          {"capacity", capacity()},
          {"fpr", fpr()}};
}

void CountingBloom::encode(detail::Encoder& out) const { cells_.encode(out); }

std::unique_ptr<Sketch> CountingBloom::decode(detail::Decoder& in) {
  return std::make_unique<CountingBloom>(CountingBloom(BloomFilter::decode_cells(in, true)));
}

}  // namespace sketchline
