#include "sketchline/cuckoo_filter.h"

#include <array>
#include <cmath>

#include "core/keys/chunks.h"
#include "core/sketch/planning.h"
#include "families/filters/bloom_model.h"
#include "families/filters/cuckoo_table.h"

namespace sketchline {
namespace {

using detail::fail;
using kernels::CuckooShape;
using kernels::Hashes;

/// Keeps the buckets within 32 bits.
constexpr std::uint64_t max_capacity = 16'000'000'000;

/// Shorter fingerprints give each bucket too few others to move keys to.
constexpr std::uint32_t min_fingerprint_bits = 8;

/// The rate when every slot is taken. A lookup meets eight fingerprints, and the value 1 is twice
/// as likely as the others, since it stands in for 0.
double full_fpr(const CuckooShape& shape) {
  const auto values = static_cast<double>(shape.mask()) + 1;
  return 8 * (values + 2) / (values * values);
}

CuckooShape shape_for(std::uint64_t capacity, double fpr) {
  const auto keys =
      static_cast<double>(detail::require_within("capacity", capacity, 1, max_capacity));
  detail::require_probability("fpr", fpr);
  // A small table fills less evenly, and needs the spare slots.
  const double slots = keys / 0.96 + 2 * std::sqrt(keys) + 24;
  CuckooShape shape{static_cast<std::uint32_t>(slots / kernels::cuckoo_bucket_slots) + 1,
                    min_fingerprint_bits};
  for (; shape.fingerprint_bits <= kernels::cuckoo_max_fingerprint_bits; ++shape.fingerprint_bits) {
    if (full_fpr(shape) + bloom::collision_rate(slots) <= fpr) return shape;
  }
  fail(ErrorCode::invalid_argument, "fpr ", fpr, " is out of reach for a cuckoo filter of ",
       capacity, " keys");
}

/// Calls `use(hash, i)` for each hash, while the buckets of later ones are being fetched.
template <class Use>
void visit_ahead(const CuckooShape& shape, const char* table, Hashes hashes, Use use) {
  const std::size_t ahead = shape.bytes() > kernels::cached_table_bytes ? 16 : hashes.size();
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    if (i + ahead < hashes.size()) {
      const std::uint64_t first = shape.first_bucket(hashes[i + ahead]);
      const std::uint64_t second =
          shape.other_bucket(first, shape.fingerprint_of(hashes[i + ahead]));
      __builtin_prefetch(table + first * shape.fingerprint_bits / 2);
      __builtin_prefetch(table + second * shape.fingerprint_bits / 2);
    }
    use(hashes[i], i);
  }
}

using Options = CuckooFilter::Options;
constexpr std::array parameters{
    detail::capacity_option<Options>,
    detail::fpr_option<Options>,
};

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  const detail::FilterRequest request(std::move(arguments), options);
  const CuckooShape shape = shape_for(request.capacity, request.fpr);
  return {.arguments = request.arguments,
          .shape = {{"capacity", request.capacity},
                    {"fpr", request.fpr},
                    {"fingerprint_bits", std::uint64_t{shape.fingerprint_bits}}},
          .guarantee = request.guarantee(),
          .bytes = shape.bytes(),
          .cache_lines = 2,
          .textbook_bytes =
              static_cast<double>(request.capacity) * (3 - std::log2(request.fpr)) / 0.955 / 8};
}

}  // namespace

constinit const Kind CuckooFilter::description =
    detail::describe<CuckooFilter, decode, plan_sketch>({
        .name = "cuckoo",
        .class_name = "CuckooFilter",
        .summary = "a filter that can remove keys, and holds a copy for each add",
        .parameters = parameters,
    });

CuckooFilter::CuckooFilter(const Options& options)
    : CuckooFilter(shape_for(options.capacity, options.fpr), options, {}) {}

CuckooFilter::CuckooFilter(const CuckooShape& shape, const Options& options,
                           std::span<const std::byte> state)
    : SketchOf(options.seed, options.backend),
      shape_(shape),
      table_(shape.bytes(), options.memory, state),
      capacity_(options.capacity),
      fpr_(options.fpr) {}

bool CuckooFilter::add_hash(std::uint64_t hash) noexcept {
  const bool added = cuckoo::insert(shape_, table_.data<void>(), shape_.first_bucket(hash),
                                    shape_.fingerprint_of(hash));
  size_ += added ? 1 : 0;
  return added;
}

bool CuckooFilter::remove_hash(std::uint64_t hash) noexcept {
  const bool removed = cuckoo::erase(shape_, table_.data<void>(), shape_.first_bucket(hash),
                                     shape_.fingerprint_of(hash));
  size_ -= removed ? 1 : 0;
  return removed;
}

unsigned CuckooFilter::count(const KeyRef& key) const noexcept {
  const std::uint64_t hash = hash_of(key);
  return cuckoo::count(shape_, table_.data<void>(), shape_.first_bucket(hash),
                       shape_.fingerprint_of(hash));
}

bool CuckooFilter::add(const KeyRef& key) noexcept {
  const bool added = add_hash(hash_of(key));
  if (added) record(key.kind());
  return added;
}

void CuckooFilter::add(const Keys& keys, std::span<std::uint8_t> added) {
  detail::require_place_per_key("answers", added.size(), keys.size());
  begin_batch(keys);
  detail::change_each(
      keys, hasher(), size_bytes(), added, [this](Hashes hashes, std::uint8_t* out) {
        visit_ahead(shape_, table_.data<char>(), hashes,
                    [&](std::uint64_t hash, std::size_t i) { out[i] = add_hash(hash) ? 1 : 0; });
      });
}

void CuckooFilter::add_batch(const Keys& keys, const std::uint64_t* /*weights*/) {
  begin_batch(keys);
  detail::for_each_chunk(keys, hasher(), size_bytes(), [this](const detail::Chunk& chunk) {
    visit_ahead(shape_, table_.data<char>(), chunk.hashes, [&](std::uint64_t hash, std::size_t i) {
      if (!add_hash(hash)) refuse_row(chunk.first + chunk.row(i));
    });
  });
}

void CuckooFilter::add_key(const KeyRef& key, std::uint64_t /*weight*/) {
  if (!add(key)) refuse_row(0);
}

void CuckooFilter::refuse_row(std::size_t row) const {
  fail(ErrorCode::full, "the cuckoo filter has no room for row ", row, ": it holds ", size_,
       " keys at a capacity of ", capacity_, ", and one key fits at most 8 times");
}

void CuckooFilter::remove(const Keys& keys, std::span<std::uint8_t> removed) {
  detail::change_each(
      keys, hasher(), size_bytes(), removed, [this](Hashes hashes, std::uint8_t* out) {
        visit_ahead(shape_, table_.data<char>(), hashes,
                    [&](std::uint64_t hash, std::size_t i) { out[i] = remove_hash(hash) ? 1 : 0; });
      });
}

void CuckooFilter::contains(const Keys& keys, std::span<std::uint8_t> found) const {
  detail::answer_each(keys, hasher(), size_bytes(), found,
                      [this](Hashes hashes, std::uint8_t* out) {
                        backend()
                            .select(kernels::cuckoo_kernels)
                            .contains(shape_, table_.data<void>(), hashes, out);
                      });
}

MergeCheck CuckooFilter::compare_shape(const Sketch& same_kind) const {
  const CuckooFilter& other = as_self(same_kind);
  if (shape_ == other.shape_) return {true};
  return {.error = detail::error_of(ErrorCode::shape_mismatch,
                                    "cannot combine filters of different shapes: capacity ",
                                    capacity_, " at fpr ", fpr_, " and capacity ", other.capacity_,
                                    " at fpr ", other.fpr_)};
}

void CuckooFilter::merge_state(const Sketch& same_kind) {
  const CuckooFilter& other = as_self(same_kind);
  detail::Buffer merged(table_.size(), table_.memory(), table_.as<std::byte>());
  for (std::uint64_t slot = 0; slot < shape_.slots(); ++slot) {
    const std::uint64_t fingerprint = shape_.get(other.table_.data<void>(), slot);
    if (fingerprint == 0 || cuckoo::insert(shape_, merged.data<void>(),
                                           slot / kernels::cuckoo_bucket_slots, fingerprint))
      continue;
    if (size_ + other.size_ <= capacity_) {
      fail(ErrorCode::incompatible,
           "the filters share a key, which fits at most 8 times; build one filter from all the "
           "keys, or use a Bloom filter");
    }
    fail(ErrorCode::full, "the filters hold ", size_ + other.size_,
         " keys together at a capacity of ", capacity_);
  }
  table_ = std::move(merged);
  size_ += other.size_;
}

void CuckooFilter::clear_state() noexcept {
  table_.zero();
  size_ = 0;
}

std::vector<Property> CuckooFilter::properties() const {
  return {{"capacity", capacity_},
          {"fpr", fpr_},
          {"fingerprint_bits", std::uint64_t{shape_.fingerprint_bits}},
          {"size", size_}};
}

Health CuckooFilter::health(double /*confidence*/) const {
  return {.fill = load_factor(),
          .keys = size_,
          .fpr = fpr_,
          .current_fpr = load_factor() * full_fpr(shape_),
          .over_capacity = size_ > capacity_};
}

void CuckooFilter::encode(detail::Encoder& out) const {
  out.put(capacity_);
  out.put(fpr_);
  out.put(shape_.buckets);
  out.put(shape_.fingerprint_bits);
  out.borrow_state(table_.as<std::byte>());
}

std::unique_ptr<Sketch> CuckooFilter::decode(detail::Decoder& in) {
  const Options options{in.get<std::uint64_t>(), in.get<double>(), in.seed(), in.runtime().memory,
                        in.runtime().backend};
  const CuckooShape shape{in.get<std::uint32_t>(), in.get<std::uint32_t>()};
  detail::require_sound(shape.buckets >= 1 && shape.fingerprint_bits >= min_fingerprint_bits &&
                            shape.fingerprint_bits <= kernels::cuckoo_max_fingerprint_bits &&
                            in.state().size() == shape.bytes(),
                        "its sizes do not agree");
  detail::require_sound(options.capacity >= 1 && options.capacity <= shape.slots() &&
                            options.fpr > 0 && options.fpr < 1,
                        "its capacity or rate is impossible");
  auto filter = std::make_unique<CuckooFilter>(CuckooFilter(shape, options, in.state()));
  filter->size_ = cuckoo::count_all(shape, filter->table_.data<void>());
  return filter;
}

}  // namespace sketchline
