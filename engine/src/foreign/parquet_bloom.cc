// Parquet's split-block filter. It is our blocked filter with narrow lanes and one segment.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <bit>
#include <numeric>

#include "bloom/sizing.h"
#include "foreign/counter_format.h"
#include "foreign/parquet_header.h"
#include "format/codec.h"
#include "keys/chunks.h"
#include "keys/rows.h"
#include "registry/arguments.h"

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

BloomFilter::Plan plan_of(const ParquetBloom::Options& options) {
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
  backend->hash.xxh64_words(values.words, values.width, hashes);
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

constexpr std::array parameters{
    foreign::value_type_parameter,
    detail::capacity_parameter,
    detail::fpr_parameter,
    Parameter{"bytes", Parameter::Type::count, "the size, in place of capacity and fpr"},
};

std::unique_ptr<Sketch> create(const Arguments& arguments, std::uint64_t seed,
                               const Runtime& runtime) {
  foreign::refuse_seed(name, seed);
  return std::make_unique<ParquetBloom>(ParquetBloom::Options{
      foreign::value_type_argument(arguments), detail::count_argument(arguments, "capacity"),
      detail::real_argument(arguments, "fpr"), detail::count_argument(arguments, "bytes"),
      runtime.memory, runtime.backend});
}

}  // namespace

constinit const Kind ParquetBloom::description{
    .name = sketchline::name,
    .class_name = "ParquetBloom",
    .summary = "a bloom filter that Parquet's readers can use",
    .parameters = parameters,
    .abilities = {.membership = true,
                  .distinct = true,
                  .capacity = true,
                  .foreign = true,
                  .fixed_seed = true},
    .id = 15,
    .create = create,
    .decode = decode,
    .import = import,
    .stands_for = &BloomFilter::description,
};

ParquetBloom::ParquetBloom(const Options& options)
    : ParquetBloom(rules.checked(options.value_type),
                   BloomFilter(plan_of(options), default_seed, {options.memory, options.backend})) {
}

ParquetBloom::ParquetBloom(ValueType type, BloomFilter filter)
    : FilterOf(default_seed, filter.backend()), type_(type), filter_(std::move(filter)) {}

Abilities ParquetBloom::abilities() const noexcept {
  return foreign::with_type(description.abilities, type_);
}

std::unique_ptr<Sketch> ParquetBloom::empty_copy(std::pmr::memory_resource* memory) const {
  const BloomFilter::Plan plan{filter_.shape_, filter_.capacity_, filter_.fpr_};
  return std::make_unique<ParquetBloom>(
      ParquetBloom(type_, BloomFilter(plan, default_seed, {memory, backend()})));
}

void ParquetBloom::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  foreign::for_each_values(keys, type_, rules, [this](const Values& values) {
    detail::Scratch<std::uint64_t> hashes;
    hash_values(values, filter_.shape_, backend(), hashes.data());
    filter_.ops_->add(filter_.shape_, filter_.words(), {hashes.data(), values.size()});
    record(foreign::kinds_of(type_));
  });
}

void ParquetBloom::add(const KeyRef& key) {
  const foreign::OneValue value(key, type_, rules);
  filter_.ops_->add_one(filter_.shape_, filter_.words(),
                        hash_one(value.values(), filter_.shape_, backend()));
  record(foreign::kinds_of(type_));
}

bool ParquetBloom::may_hold_real(std::uint64_t word, bool found) const {
  const std::size_t width = type_ == ValueType::float32 ? 4 : 8;
  const std::uint64_t sign = std::uint64_t{1} << (8 * width - 1);
  const std::uint64_t magnitude = word & ~sign;
  if (magnitude != 0) return found || magnitude > (width == 4 ? 0xFFULL << 23 : 0x7FFULL << 52);
  const std::array other_zero{word ^ sign};
  return found || filter_.ops_->contains_one(
                      filter_.shape_, filter_.words(),
                      hash_one({other_zero, width, {}, 0, nullptr}, filter_.shape_, backend()));
}

template <class Answer>
void ParquetBloom::look_up(const Keys& keys, std::span<Answer> answers) const {
  detail::require_place_per_key("answers", answers.size(), keys.size());
  const bool has_nulls = keys.column().validity != nullptr;
  if (has_nulls) std::fill_n(answers.begin(), keys.size(), 0);
  foreign::for_each_values(keys, type_, rules, [&](const Values& values) {
    detail::Scratch<std::uint64_t> hashes;
    detail::Scratch<std::uint8_t> found;
    hash_values(values, filter_.shape_, backend(), hashes.data());
    filter_.find({hashes.data(), values.size()}, found.data());
    if (is_real(type_)) {
      for (std::size_t i = 0; i < values.size(); ++i)
        found[i] = may_hold_real(values.words[i], found[i] != 0) ? 1 : 0;
    }
    if (!has_nulls) std::copy_n(found.data(), values.size(), answers.data() + values.first);
    for (std::size_t i = 0; has_nulls && i < values.size(); ++i)
      answers[values.first + values.rows[i]] = found[i];
  });
}

void ParquetBloom::find_each(const Keys& keys, std::span<std::uint8_t> found) const {
  look_up(keys, found);
}
void ParquetBloom::answer(const Keys& keys, std::span<std::uint64_t> answers) const {
  look_up(keys, answers);
}

bool ParquetBloom::contains(const KeyRef& key) const {
  const foreign::OneValue value(key, type_, rules);
  const bool found = filter_.ops_->contains_one(
      filter_.shape_, filter_.words(), hash_one(value.values(), filter_.shape_, backend()));
  return is_real(type_) ? may_hold_real(value.values().words[0], found) : found;
}

void ParquetBloom::merge_state(const Sketch& same_kind) {
  const auto& other = static_cast<const ParquetBloom&>(same_kind);
  rules.require_same(type_, other.type_);
  if (filter_.bits() != other.filter_.bits()) {
    fail(ErrorCode::incompatible, "cannot combine filters of ", filter_.bits() / 8, " and ",
         other.filter_.bits() / 8, " bytes; build the second with --bytes ", filter_.bits() / 8);
  }
  filter_.merge(other.filter_);
}

detail::Sharing ParquetBloom::sharing() const noexcept {
  return {.copy_bytes = size_bytes(), .require_addable = detail::require_originals};
}

std::vector<Property> ParquetBloom::properties() const {
  std::vector<Property> all = filter_.properties();
  all.front() = {"value_type", std::string(to_string(type_))};
  return all;
}

std::vector<std::byte> ParquetBloom::exported() const {
  return foreign::with_parquet_header(filter_.table_.as<std::byte>().first(filter_.bits() / 8));
}

std::unique_ptr<Sketch> ParquetBloom::import(std::span<const std::byte> bytes,
                                             const ImportOptions& options) {
  foreign::refuse_seed(name, options.seed.value_or(default_seed));
  const ValueType type = rules.checked(options.value_type, true);
  const auto bitset = foreign::parquet_bitset(bytes);
  const BloomShape shape = shape_of(bitset.size());
  auto filter = std::make_unique<ParquetBloom>(
      ParquetBloom(type, BloomFilter({shape}, default_seed, options.runtime.backend,
                                     {shape.lines() * 64, options.runtime.memory, bitset})));
  if (filter->filter_.estimate() != 0) filter->record(foreign::kinds_of(type));
  return filter;
}

void ParquetBloom::encode(detail::Encoder& out) const {
  out.put(static_cast<std::uint8_t>(type_));
  filter_.encode(out);
}

std::unique_ptr<Sketch> ParquetBloom::decode(detail::Decoder& in) {
  foreign::refuse_seed(name, in.seed());
  const ValueType type = rules.checked(static_cast<ValueType>(in.get<std::uint8_t>()), true);
  BloomFilter filter = BloomFilter::decode_cells(in, false);
  detail::require_sound(filter.shape_ == shape_of(filter.bits() / 8), "its shape is not Parquet's");
  return std::make_unique<ParquetBloom>(ParquetBloom(type, std::move(filter)));
}

}  // namespace sketchline
