// Parquet's split-block filter. It is our blocked filter with narrow lanes and one segment.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <numeric>

#include "composites/foreign/counter_format.h"
#include "composites/foreign/parquet_header.h"
#include "core/keys/chunks.h"
#include "families/filters/bloom_sizing.h"

namespace sketchline {
namespace {

using detail::fail;
using foreign::Values;
using kernels::BloomShape;

constexpr std::string_view name = "parquet-bloom";
constexpr std::uint64_t block_bytes = 32;
/// Arrow's reader takes no more.
constexpr std::uint64_t most_planned_bytes = std::uint64_t{128} << 20;

constexpr std::array types{ValueType::int32, ValueType::int64, ValueType::float32,
                           ValueType::float64, ValueType::bytes};
constexpr foreign::ValueRules rules{.format = name, .types = types, .takes_unsigned = true};

BloomShape shape_of(std::uint64_t bytes) {
  if (bytes == 0 || bytes % block_bytes != 0 || bytes > INT32_MAX)
    fail(ErrorCode::invalid_argument, "bytes must be a multiple of 32 below 2 GB, not ", bytes);
  return bloom::shape_of(8 * bytes, kernels::bloom_block_probes, 32).value();
}

detail::BloomSize size_for(const ParquetBloom::Options& options) {
  if (options.bytes && !options.capacity && !options.fpr) return {shape_of(*options.bytes)};
  if (options.bytes || options.capacity.value_or(0) == 0) {
    fail(ErrorCode::invalid_argument,
         "a Parquet filter needs either a capacity, with an optional fpr, or bytes");
  }
  const double fpr = options.fpr.value_or(detail::default_fpr);
  detail::require_probability("fpr", fpr);
  for (std::uint64_t bytes = block_bytes; bytes <= most_planned_bytes; bytes *= 2) {
    if (*options.capacity <= 8 * bytes && bloom::holds(shape_of(bytes), *options.capacity, fpr))
      return {shape_of(bytes), *options.capacity, fpr};
  }
  fail(ErrorCode::invalid_argument, "capacity ", *options.capacity, " at fpr ", fpr,
       " needs more than the 128 MB that Parquet's readers take");
}

/// XXH64 branches several times on the length, so strings of one length are hashed together.
void hash_texts(std::span<const std::string_view> texts, std::uint64_t* hashes) {
  constexpr std::size_t classes = 64;
  std::array<std::uint16_t, classes + 1> starts{};
  for (const std::string_view text : texts) ++starts[text.size() % classes + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  detail::Scratch<std::uint16_t> order;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    order[starts[texts[i].size() % classes]++] = static_cast<std::uint16_t>(i);
    __builtin_prefetch(texts[i].data());
  }
  const std::size_t extent = kernels::extent_of(texts);
  for (const std::uint16_t i : std::span(order.data(), texts.size())) {
    kernels::prefetch_later_keys(texts[i].data(), extent);
    hashes[i] = XXH64(texts[i].data(), texts[i].size(), 0);
  }
}

/// Parquet picks a block by the high half of a hash, and we by all of it. Unless the blocks are a
/// power of two, the low half can carry into the next block, which a step back undoes.
void hash_values(const Values& values, const BloomShape& shape, Backend backend,
                 std::uint64_t* hashes) {
  backend.select(kernels::rehash_kernels).xxh64_words(values.words, values.width, hashes);
  if (values.texts.size() == 1)
    hashes[0] = XXH64(values.texts[0].data(), values.texts[0].size(), 0);
  if (values.texts.size() > 1) hash_texts(values.texts, hashes);
  const std::uint64_t blocks = shape.segment_blocks;
  if (std::has_single_bit(blocks)) return;
  for (std::uint64_t& hash : std::span(hashes, values.size())) {
    if (static_cast<__uint128_t>(hash) * blocks >> 64 != (hash >> 32) * blocks >> 32)
      hash -= std::uint64_t{1} << 32;
  }
}

std::uint64_t hash_one(const Values& value, const BloomShape& shape, Backend backend) {
  std::uint64_t hash = 0;
  hash_values(value, shape, backend, &hash);
  return hash;
}

bool is_real(ValueType type) { return type == ValueType::float32 || type == ValueType::float64; }

using Options = ParquetBloom::Options;
constexpr std::array parameters{
    foreign::value_type_option<Options>,
    detail::capacity_option<Options>,
    detail::fpr_option<Options>,
    detail::option<&Options::bytes>("bytes", "the size, in place of capacity and fpr",
                                    Parameter::Role::replaces_capacity),
};

}  // namespace

constinit const Kind ParquetBloom::description =
    detail::describe<ParquetBloom, decode, nullptr, import>({
        .name = sketchline::name,
        .class_name = "ParquetBloom",
        .summary = "a bloom filter that Parquet's readers can use",
        .parameters = parameters,
        .stands_for = &BloomFilter::description,
    });

ParquetBloom::ParquetBloom(const Options& options)
    : ParquetBloom(
          rules.checked(options.value_type),
          {size_for(options), options.backend.select(kernels::bloom_kernels), options.memory},
          options.backend) {}

std::unique_ptr<Sketch> ParquetBloom::empty_copy(std::pmr::memory_resource* memory) const {
  return std::make_unique<ParquetBloom>(ParquetBloom(type_, table_.empty_copy(memory), backend()));
}

void ParquetBloom::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  foreign::for_each_values(keys, type_, rules, [this](const Values& values) {
    detail::Scratch<std::uint64_t> hashes;
    hash_values(values, table_.shape(), backend(), hashes.data());
    table_.add({hashes.data(), values.size()});
    record(foreign::kinds_of(type_));
  });
}

void ParquetBloom::add(const KeyRef& key) {
  const foreign::OneValue value(key, type_, rules);
  table_.add(hash_one(value.values(), table_.shape(), backend()));
  record(foreign::kinds_of(type_));
}

bool ParquetBloom::may_hold_real(std::uint64_t word, bool found) const {
  const std::size_t width = type_ == ValueType::float32 ? 4 : 8;
  const std::uint64_t sign = std::uint64_t{1} << (8 * width - 1);
  const std::uint64_t magnitude = word & ~sign;
  if (magnitude != 0) return found || magnitude > (width == 4 ? 0xFFULL << 23 : 0x7FFULL << 52);
  const std::array other_zero{word ^ sign};
  return found ||
         table_.contains(hash_one({other_zero, width, {}, 0, nullptr}, table_.shape(), backend()));
}

void ParquetBloom::contains(const Keys& keys, std::span<std::uint8_t> answers) const {
  detail::require_place_per_key("answers", answers.size(), keys.size());
  const bool has_nulls = keys.column().validity != nullptr;
  if (has_nulls) std::fill_n(answers.begin(), keys.size(), 0);
  foreign::for_each_values(keys, type_, rules, [&](const Values& values) {
    detail::Scratch<std::uint64_t> hashes;
    detail::Scratch<std::uint8_t> found;
    hash_values(values, table_.shape(), backend(), hashes.data());
    table_.contains({hashes.data(), values.size()}, found.data());
    if (is_real(type_)) {
      for (std::size_t i = 0; i < values.size(); ++i)
        found[i] = may_hold_real(values.words[i], found[i] != 0) ? 1 : 0;
    }
    if (!has_nulls) std::copy_n(found.data(), values.size(), answers.data() + values.first);
    for (std::size_t i = 0; has_nulls && i < values.size(); ++i)
      answers[values.first + values.rows[i]] = found[i];
  });
}

bool ParquetBloom::contains(const KeyRef& key) const {
  const foreign::OneValue value(key, type_, rules);
  const bool found = table_.contains(hash_one(value.values(), table_.shape(), backend()));
  return is_real(type_) ? may_hold_real(value.values().words[0], found) : found;
}

MergeCheck ParquetBloom::compare_shape(const Sketch& same_kind) const {
  const ParquetBloom& other = as_self(same_kind);
  if (type_ != other.type_) return {.error = rules.mismatch(type_, other.type_)};
  if (table_.shape() == other.table_.shape()) return {true};
  const std::uint64_t bytes = table_.shape().bits / 8;
  return {.error = detail::error_of(ErrorCode::incompatible, "cannot combine filters of ", bytes,
                                    " and ", other.table_.shape().bits / 8,
                                    " bytes; build the second with bytes ", bytes)};
}

std::vector<Property> ParquetBloom::properties() const {
  return table_.properties(Property{"value_type", detail::name_of(type_)});
}

std::vector<std::byte> ParquetBloom::exported() const {
  return foreign::with_parquet_header(table_.bytes().first(table_.shape().bits / 8));
}

std::unique_ptr<Sketch> ParquetBloom::import(std::span<const std::byte> bytes,
                                             const ImportOptions& options) {
  detail::refuse_seed(name, options.seed.value_or(default_seed));
  const ValueType type = rules.checked(options.value_type, true);
  const auto bitset = foreign::parquet_bitset(bytes);
  const auto [memory, backend] = options.runtime;
  auto filter = std::make_unique<ParquetBloom>(ParquetBloom(
      type, {{shape_of(bitset.size())}, backend.select(kernels::bloom_kernels), memory, bitset},
      backend));
  if (filter->estimate() != 0) filter->record(foreign::kinds_of(type));
  return filter;
}

void ParquetBloom::encode(detail::Encoder& out) const {
  out.put(static_cast<std::uint8_t>(type_));
  table_.encode(out);
}

std::unique_ptr<Sketch> ParquetBloom::decode(detail::Decoder& in) {
  detail::refuse_seed(name, in.seed());
  const ValueType type = rules.checked(static_cast<ValueType>(in.get<std::uint8_t>()), true);
  const Backend backend = in.runtime().backend;
  auto table = detail::BloomTable::decode(in, backend.select(kernels::bloom_kernels), false);
  detail::require_sound(table.shape() == shape_of(table.shape().bits / 8),
                        "its shape is not Parquet's");
  return std::make_unique<ParquetBloom>(ParquetBloom(type, std::move(table), backend));
}

}  // namespace sketchline
