#include "sketchline/counting_bloom.h"

#include <array>

#include "core/keys/chunks.h"
#include "core/sketch/planning.h"
#include "families/filters/bloom_sizing.h"

namespace sketchline {
namespace {

using Options = CountingBloom::Options;
constexpr std::array parameters{
    detail::capacity_option<Options>,
    detail::fpr_option<Options>,
};

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  const detail::FilterRequest request(std::move(arguments), options);
  return bloom::plan_of(bloom::counting_size_for(request.capacity, request.fpr).shape,
                        request.arguments, request.guarantee());
}

}  // namespace

constinit const Kind CountingBloom::description =
    detail::describe<CountingBloom, decode, plan_sketch>({
        .name = "counting-bloom",
        .class_name = "CountingBloom",
        .summary = "a filter that can remove keys, and takes any number of repeats",
        .parameters = parameters,
    });

CountingBloom::CountingBloom(const Options& options)
    : BloomBased({bloom::counting_size_for(options.capacity, options.fpr),
                  options.backend.select(kernels::counting_bloom_kernels), options.memory},
                 options.seed, options.backend) {}

std::unique_ptr<Sketch> CountingBloom::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<CountingBloom>(
      CountingBloom(table_.empty_copy(memory), seed(), backend()));
}

void CountingBloom::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  begin_batch(keys);
  table_.add(keys, hasher());
}

std::size_t CountingBloom::add_part(kernels::Hashes hashes, const std::uint64_t* /*weights*/,
                                    Part part) {
  table_.add(hashes, part);
  return hashes.size();
}

// The batch lookup fetches the blocks. Each removal checks again, since it may repeat another.
void CountingBloom::remove(const Keys& keys, std::span<std::uint8_t> removed) {
  detail::change_each(keys, hasher(), size_bytes(), removed,
                      [this](kernels::Hashes hashes, std::uint8_t* out) {
                        table_.contains(hashes, out);
                        for (std::size_t i = 0; i < hashes.size(); ++i)
                          out[i] = out[i] != 0 && table_.remove(hashes[i]) ? 1 : 0;
                      });
}

std::unique_ptr<Sketch> CountingBloom::decode(detail::Decoder& in) {
  const Backend backend = in.runtime().backend;
  return std::make_unique<CountingBloom>(CountingBloom(
      detail::BloomTable::decode(in, backend.select(kernels::counting_bloom_kernels), true),
      in.seed(), backend));
}

}  // namespace sketchline
