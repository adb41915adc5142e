#include "sketchline/bloom_filter.h"

#include "core/keys/chunks.h"
#include "core/sketch/storage.h"
#include "families/filters/bloom_sizing.h"

namespace sketchline {

using kernels::Hashes;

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
  if (!fpr && !capacity()) {
    detail::fail(ErrorCode::invalid_argument,
                 "this filter was not sized for a rate, so fold needs an fpr");
  }
  table_.fold(fpr.value_or(table_.size().fpr));
}

std::unique_ptr<Sketch> BloomFilter::decode(detail::Decoder& in) {
  const Backend backend = in.runtime().backend;
  return std::make_unique<BloomFilter>(
      detail::BloomTable::decode(in, backend.select(kernels::bloom_kernels), false),
      Hasher(in.seed(), backend));
}

}  // namespace sketchline
