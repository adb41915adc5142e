#include "sketchline/any_sketch.h"

#include "core/fail.h"
#include "keys/weights.h"
#include "registry/arguments.h"

namespace sketchline {
namespace {

using detail::fail;

std::unique_ptr<Sketch> create(const Kind& kind, const Arguments& arguments, std::uint64_t seed,
                               const Runtime& runtime) {
  detail::require_known(kind, arguments);
  return kind.create(arguments, seed, runtime);
}

}  // namespace

AnySketch::AnySketch(std::string_view kind, const Arguments& arguments, std::uint64_t seed,
                     const Runtime& runtime)
    : sketch_(create(find_kind(kind), arguments, seed, runtime)) {}

AnySketch AnySketch::from_bytes(std::span<const std::byte> bytes, const Runtime& runtime) {
  return AnySketch(detail::decode(bytes, nullptr, runtime));
}

AnySketch AnySketch::load(const std::filesystem::path& path, const Runtime& runtime) {
  return AnySketch(detail::load(path, nullptr, runtime));
}

void AnySketch::require_weights() const {
  if (!abilities().weights)
    fail(ErrorCode::unsupported, "a sketch of kind ", kind().name, " takes no weights");
}

void AnySketch::add(const Keys& keys, Weights weights) {
  require_weights();
  sketch_->add_batch(keys, detail::one_for_each(keys, weights));
}

void AnySketch::require_held(KeyKinds asked) const {
  const KeyKinds held = sketch_->key_kinds();
  KeyKinds either = held;
  either |= asked;
  // A foreign kind converts the keys, or refuses them itself.
  if (held.any() && either != held && !abilities().foreign) {
    fail(ErrorCode::incompatible, "the sketch holds only ", to_string(held),
         ", but was asked about ", to_string(asked));
  }
}

void AnySketch::query(const Keys& keys, std::span<std::uint64_t> answers) const {
  require_held(keys.kinds());
  sketch_->answer(keys, answers);
}

const Sketch& AnySketch::as_filter(const Keys& keys) const {
  if (!abilities().membership)
    fail(ErrorCode::unsupported, "a sketch of kind ", kind().name, " is not a filter");
  require_held(keys.kinds());
  return *sketch_;
}

std::vector<Property> AnySketch::properties(double confidence) const {
  std::vector<Property> all = sketch_->properties();
  const Health now = health(confidence);
  if (now.fill) all.push_back({"fill", *now.fill});
  if (now.current_fpr) all.push_back({"current_fpr", *now.current_fpr});
  if (now.error_bound) all.push_back({"error_bound", *now.error_bound});
  if (now.over_capacity) all.push_back({"over_capacity", *now.over_capacity});
  return all;
}

void AnySketch::allow(std::uint64_t time, const Keys& keys, Weights costs,
                      std::span<std::uint8_t> admitted) {
  sketch_->allow_batch(time, keys, costs.empty() ? nullptr : detail::one_for_each(keys, costs),
                       admitted);
}

}  // namespace sketchline
