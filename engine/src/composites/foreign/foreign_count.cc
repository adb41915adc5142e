#include "sketchline/detail/composites/foreign_count.h"

#include <algorithm>

#include "composites/foreign/counter_format.h"
#include "core/keys/chunks.h"
#include "core/keys/rows.h"

namespace sketchline::detail {
namespace {

using foreign::CounterFormat;
using Scheme = ForeignCount::Scheme;

/// Our register for theirs, and theirs for ours.
std::uint64_t counterpart(const CounterFormat& format, const Scheme& scheme, std::uint64_t index) {
  return format.folds ? foreign::reversed(index) >> (64 - scheme.precision) : index;
}

void add_own(HyperLogLog& registers, const std::uint64_t* hashes, std::size_t count) {
  registers.add(
      registers.hasher().adopt({reinterpret_cast<const Hash*>(hashes), count}, {.hashes = true}));
}

}  // namespace

ForeignCount::ForeignCount(const CounterFormat& format, const Scheme& scheme,
                           const Runtime& runtime)
    : format_(&format), scheme_(scheme), backend_(runtime.backend), listed_(runtime.memory) {
  require_within("precision", scheme.precision, HyperLogLog::min_precision,
                 HyperLogLog::max_precision);
  if (!format.has_seed) refuse_seed(format.values.format, scheme.seed);
  require_within("seed", scheme.seed, 0, INT32_MAX);
}

ForeignCount ForeignCount::import(const CounterFormat& format, std::span<const std::byte> bytes,
                                  const ImportOptions& options) {
  const ValueType type = format.values.checked(options.value_type, true);
  if (format.has_seed && type != ValueType::unstated && type != ValueType::hash && !options.seed) {
    fail(ErrorCode::invalid_argument, format.values.format,
         " does not record its seed, so state it beside the value type: 0, unless the hash "
         "function was given one");
  }
  foreign::Image image = format.read(bytes);
  image.scheme.type = type;
  image.scheme.seed = options.seed.value_or(0);
  ForeignCount count(format, image.scheme, options.runtime);
  std::ranges::sort(image.listed);
  count.listed_.assign(image.listed.begin(), image.listed.end());
  if (image.ranks.empty()) return count;

  count.leave_list();
  const unsigned rest = 64 - image.scheme.precision;
  std::vector<std::uint64_t> hashes;
  for (std::uint64_t index = 0; index < image.ranks.size(); ++index) {
    if (const unsigned rank = image.ranks[index]; rank != 0) {
      hashes.push_back(counterpart(format, image.scheme, index) << rest |
                       (rank <= rest ? std::uint64_t{1} << (rank - 1) : 0));
    }
  }
  add_own(*count.registers_, hashes.data(), hashes.size());
  return count;
}

std::vector<std::byte> ForeignCount::exported() const {
  foreign::Image image{scheme_, {listed_.begin(), listed_.end()}};
  const auto ours = registers_ ? registers_->registers() : std::span<const std::uint8_t>();
  image.ranks.assign(ours.begin(), ours.end());
  for (std::uint64_t index = 0; format_->folds && index < ours.size(); ++index)
    image.ranks[counterpart(*format_, scheme_, index)] = ours[index];
  return format_->write(image);
}

// The state is the other system's own image, which keeps all that there is.
void ForeignCount::encode(Encoder& out) const {
  out.put(static_cast<std::uint8_t>(scheme_.type));
  out.state().put_bytes(exported());
}

ForeignCount ForeignCount::decode(const CounterFormat& format, Decoder& in) {
  const auto type = static_cast<ValueType>(in.get<std::uint8_t>());
  ForeignCount count = import(format, in.state(), {type, in.seed(), in.runtime()});
  require_sound(count.scheme_.type == type && chars_of(count.exported()) == chars_of(in.state()),
                "its image is not as it is saved");
  return count;
}

void ForeignCount::raise(HyperLogLog& registers, kernels::Hashes hashes) const {
  Scratch<std::uint64_t> ours;
  for (; !hashes.empty(); hashes = hashes.subspan(std::min(hashes.size(), kernels::max_chunk))) {
    const auto some = hashes.first(std::min(hashes.size(), kernels::max_chunk));
    add_own(registers, ours.data(), format_->translate(some, scheme_, ours.data()));
  }
}

void ForeignCount::leave_list() {
  if (registers_) return;
  std::pmr::memory_resource* const memory = listed_.get_allocator().memory;
  registers_.emplace(HyperLogLog::Options{.precision = static_cast<int>(scheme_.precision),
                                          .dense = true,
                                          .memory = memory,
                                          .backend = backend_});
  raise(*registers_, listed_);
  listed_ = Vector<std::uint64_t>(memory);
}

void ForeignCount::add_hashes(kernels::Hashes hashes) {
  if (registers_) return raise(*registers_, hashes);
  std::vector<std::uint64_t> fresh;
  std::copy_if(hashes.begin(), hashes.end(), std::back_inserter(fresh),
               [this](std::uint64_t hash) { return !std::ranges::binary_search(listed_, hash); });
  std::ranges::sort(fresh);
  fresh.erase(std::unique(fresh.begin(), fresh.end()), fresh.end());
  if (fresh.empty()) return;
  if (listed_.size() + fresh.size() > format_->most_listed(scheme_)) {
    leave_list();
    return raise(*registers_, fresh);
  }
  const auto middle = listed_.insert(listed_.end(), fresh.begin(), fresh.end());
  std::inplace_merge(listed_.begin(), middle, listed_.end());
}

void ForeignCount::add(const Keys& keys, const std::function<void(KeyKinds)>& record) {
  foreign::for_each_values(keys, scheme_.type, format_->values, [&](const foreign::Values& values) {
    if (values.size() == 0) return;
    Scratch<std::uint64_t> hashes;
    format_->hash(values, scheme_, hashes.data());
    add_hashes({hashes.data(), values.size()});
    record(foreign::kinds_of(scheme_.type));
  });
}

KeyKinds ForeignCount::add(const KeyRef& key) {
  const foreign::OneValue value(key, scheme_.type, format_->values);
  if (value.values().size() == 0) return {};
  std::uint64_t theirs = 0;
  format_->hash(value.values(), scheme_, &theirs);
  if (!registers_) {
    add_hashes({&theirs, 1});
  } else if (std::uint64_t ours = 0; format_->translate({&theirs, 1}, scheme_, &ours) != 0) {
    registers_->add(HashedKey{{ours}, default_seed, {.hashes = true}});
  }
  return foreign::kinds_of(scheme_.type);
}

MergeCheck ForeignCount::compare_shape(const ForeignCount& other) const {
  if (scheme_.type != other.scheme_.type)
    return {.error = format_->values.mismatch(scheme_.type, other.scheme_.type)};
  if (format_->folds || scheme_ == other.scheme_) return {scheme_ == other.scheme_};
  const auto options = [](const ForeignCount& count) {
    std::string text;
    for (const auto& [name, value] : count.properties()) {
      std::visit([&](const auto& held) { text += join(text.empty() ? "" : ", ", name, " ", held); },
                 value);
    }
    return text;
  };
  return {.error = detail::error_of(ErrorCode::shape_mismatch,
                                    "cannot combine sketches with different parameters: (",
                                    options(*this), ") and (", options(other),
                                    "); build the second with those of the first")};
}

void ForeignCount::merge(const ForeignCount& other) {
  Scheme lower = scheme_;
  lower.precision = std::min(scheme_.precision, other.scheme_.precision);
  ForeignCount both(*format_, lower, {listed_.get_allocator().memory, backend_});
  for (const ForeignCount* part : {static_cast<const ForeignCount*>(this), &other}) {
    both.add_hashes(part->listed_);
    if (!part->registers_) continue;
    both.leave_list();
    both.registers_->merge(*part->registers_);
  }
  *this = std::move(both);
}

void ForeignCount::clear() noexcept {
  listed_.clear();
  registers_.reset();
}

Bounds ForeignCount::bounds(double confidence) const {
  require_probability("confidence", confidence);
  return format_->count(scheme_, listed_.size(), registers_ ? &*registers_ : nullptr, confidence);
}

KeyKinds ForeignCount::key_kinds() const noexcept {
  return !listed_.empty() || (registers_ && !registers_->empty()) ? foreign::kinds_of(scheme_.type)
                                                                  : KeyKinds{};
}

std::vector<Property> ForeignCount::properties() const {
  std::vector<Property> all{{"value_type", std::string(to_string(scheme_.type))},
                            {"precision", std::uint64_t{scheme_.precision}}};
  if (format_->more_properties != nullptr) format_->more_properties(scheme_, all);
  return all;
}

}  // namespace sketchline::detail
