#include "sketchline/sketch.h"

#include "core/keys/chunks.h"
#include "core/sketch/filter_runs.h"

namespace sketchline {

using detail::join;

void detail::refuse(const Kind& kind, const char* lack) {
  fail(ErrorCode::unsupported, "a sketch of kind ", kind.name, " ", lack);
}

void Sketch::clear() noexcept {
  clear_state();
  key_kinds_ = {};
}

MergeCheck Sketch::check_merge(const Sketch& other) const {
  const auto incompatible = [](const auto&... cause) {
    return MergeCheck{.error =
                          detail::error_of(ErrorCode::incompatible, "cannot combine ", cause...)};
  };
  if (&kind() != &other.kind()) {
    const Kind& foreign = has<Foreign>() ? kind() : other.kind();
    return incompatible("sketches of different kinds: ", kind().name, " and ", other.kind().name,
                        foreign.has<Foreign>()
                            ? join(" hash their keys differently; build both as ", foreign.name)
                            : "");
  }
  const auto* const merging = as<Merging>();
  if (merging == nullptr) {
    return {.error = detail::error_of(ErrorCode::unsupported, "a sketch of kind ", kind().name, " ",
                                      Merging::lack)};
  }
  // The seeds may be secret, so the message leaves them out.
  if (seed() != other.seed() && merging->needs_same_seed())
    return incompatible("sketches with different seeds");
  if (!empty() && !other.empty() && !key_kinds_.overlaps(other.key_kinds_)) {
    return incompatible("a sketch of ", to_string(key_kinds_), " with a sketch of ",
                        to_string(other.key_kinds_), ": 42 and \"42\" are different keys");
  }
  return merging->compare_shape(other);
}

void detail::require_mergeable(const Sketch& sketch, const Sketch& other) {
  if (const MergeCheck check = sketch.check_merge(other); check.error) throw Error(*check.error);
}

void detail::merge(Sketch& sketch, const Sketch& other) {
  require_mergeable(sketch, other);
  sketch.as<Merging>()->merge_state(other);
  sketch.record(other.key_kinds());
}

void Membership::query(const Keys& keys, std::span<std::uint64_t> answers) const {
  detail::require_place_per_key("answers", answers.size(), keys.size());
  detail::for_each_run(
      *this, keys,
      [out = answers.data()](std::size_t first, std::size_t size, const std::uint8_t* found) {
        std::copy_n(found, size, out + first);
      });
}

void Sketch::prefetch(const Keys& keys) const {
  if (const auto* const table = as<Prefetching>()) {
    detail::for_each_chunk(keys, hasher(), 0, [table](const detail::Chunk& chunk) {
      table->prefetch_hashes(chunk.hashes);
    });
  }
}

void Sketch::prefetch(const HashedKey& key) const noexcept {
  if (const auto* const table = as<Prefetching>()) table->prefetch_hashes({&key.hash.bits, 1});
}

}  // namespace sketchline
