#include "sketchline/sketch.h"

#include "core/fail.h"

namespace sketchline {

using detail::fail;

void Sketch::clear() noexcept {
  clear_state();
  key_kinds_ = {};
}

void Sketch::require_compatible(const Sketch& other) const {
  if (&kind() != &other.kind() && (abilities().foreign || other.abilities().foreign)) {
    const Kind& wanted = abilities().foreign ? kind() : other.kind();
    fail(ErrorCode::incompatible, "cannot combine sketches of different kinds: ", kind().name,
         " and ", other.kind().name, " hash their keys differently; build both as ",
         wanted.class_name, ", or with: sketchline build ", wanted.stands_for->name,
         " --compatible ", wanted.name);
  }
  if (&kind() != &other.kind()) {
    fail(ErrorCode::incompatible, "cannot combine sketches of different kinds: ", kind().name,
         " and ", other.kind().name);
  }
  if (seed() != other.seed() && !abilities().any_seed) {
    // The seeds may be secret, so the message leaves them out.
    fail(ErrorCode::incompatible, "cannot combine sketches with different seeds");
  }
  if (!empty() && !other.empty() && !key_kinds_.overlaps(other.key_kinds_)) {
    fail(ErrorCode::incompatible, "cannot combine a sketch of ", to_string(key_kinds_),
         " with a sketch of ", to_string(other.key_kinds_), ": 42 and \"42\" are different keys");
  }
}

void Sketch::merge_sketch(const Sketch& other) {
  require_compatible(other);
  merge_state(other);
  record(other.key_kinds_);
}

void Sketch::refuse(const char* action) const {
  fail(ErrorCode::unsupported, "a sketch of kind ", kind().name, " cannot ", action);
}

Bounds Sketch::distinct(double /*confidence*/) const { refuse("count distinct keys"); }

TopKeys Sketch::list_top(std::size_t /*count*/) const {
  fail(ErrorCode::unsupported, "a sketch of kind ", kind().name, " keeps no commonest keys");
}

Bounds Sketch::bound_quantile(double /*q*/) const {
  fail(ErrorCode::unsupported, "a sketch of kind ", kind().name, " has no quantiles");
}

std::vector<KeyValue> Sketch::list_sample() const {
  fail(ErrorCode::unsupported, "a sketch of kind ", kind().name, " keeps no sample");
}

std::uint64_t Sketch::total_weight() const {
  fail(ErrorCode::unsupported, "a sketch of kind ", kind().name, " keeps no total");
}

std::size_t Sketch::add_part(kernels::Hashes /*hashes*/, const std::uint64_t* /*weights*/,
                             detail::Part /*part*/) {
  fail(ErrorCode::unsupported, "a sketch of kind ", kind().name, " has no parts");
}

}  // namespace sketchline
