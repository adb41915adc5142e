#include "shared_sketch.h"

#include <algorithm>
#include <string>

namespace sketchline::python {
namespace {

template <class... Some>
AbilitySet held(const AnySketch& sketch) {
  return ((sketch.has<Some>() ? ability_set<Some> : 0) | ...);
}

}  // namespace

SharedSketch::SharedSketch(AnySketch sketch)
    : abilities_(held<Membership, Frequency, Cardinality>(sketch)),
      seed_(sketch->seed()),
      capacity_(sketch.has<Multiset>() ? 0 : sketch.capacity().value_or(0)),
      unchecked_keys_(capacity_ == 0    ? INT64_MAX
                      : sketch->empty() ? static_cast<std::int64_t>(capacity_)
                                        : 0),
      given_(Given::of(sketch)),
      sketch_(std::move(sketch)) {}

SharedSketch::Given SharedSketch::Given::of(const AnySketch& sketch) {
  // Another system's sketch converts each key to its own type, or refuses it.
  if (sketch.has<Foreign>()) return {};
  const auto* const grouped = sketch->as<Grouping>();
  return {sketch->key_kinds(), grouped != nullptr ? grouped->name_kinds() : KeyKinds{}};
}

void SharedSketch::refuse_unless_changed(KeyKinds keys, KeyKinds groups) {
  // Since then it may have been cleared, or been given a batch of both kinds.
  const Given now = read(brief, Given::of);
  if (now.keys != given_.keys) given_.keys = {};
  if (now.groups != given_.groups) given_.groups = {};
  if (!given_.clashes(keys, groups)) return;
  const bool is_keys = Given::clash(given_.keys, keys);
  throw Error(ErrorCode::incompatible,
              std::string(is_keys ? "its keys are " : "its groups are named by ") +
                  to_string(is_keys ? given_.keys : given_.groups) + ", and these are " +
                  to_string(is_keys ? keys : groups) +
                  ", so 42 and \"42\" would both count; convert them first");
}

void SharedSketch::write_with(const SharedSketch& other,
                              const std::function<void(AnySketch&, const AnySketch&)>& use) {
  if (&other == this) {
    write(lengthy, [&](AnySketch& own) { use(own, AnySketch(own)); });
  } else {
    const User other_user(other.queue_);
    without_gil(&queue_, &other.queue_, [&] { use(sketch_, other.sketch_); });
  }
  given_ = read(brief, Given::of);
}

// A `Turn` reads at most one sketch, so this takes its own as a writer.
void SharedSketch::read_with(
    const SharedSketch& other,
    const std::function<void(const AnySketch&, const AnySketch&)>& use) const {
  if (&other == this) return read([&](const AnySketch& own) { use(own, own); });
  const User other_user(other.queue_);
  without_gil(&queue_, &other.queue_, [&] { use(sketch_, other.sketch_); });
}

void SharedSketch::merge(const SharedSketch& other) {
  write_with(other, [](AnySketch& own, const AnySketch& theirs) { own.merge(theirs); });
  if (capacity_ != 0) check_capacity();
}

void SharedSketch::intersect(const SharedSketch& other) {
  write_with(other, [](AnySketch& own, const AnySketch& theirs) {
    own.require<Intersecting>().intersect(*theirs);
  });
}

void SharedSketch::fold(std::optional<double> fpr) {
  capacity_ = write(lengthy, [fpr](AnySketch& own) {
    own.require<Folding>().fold(fpr);
    return own.capacity().value_or(0);
  });
  if (capacity_ != 0) unchecked_keys_ = 0;
}

void SharedSketch::check_capacity() {
  unchecked_keys_ = 0;
  const Health health =
      read(work_for(capacity_ / 16), [](const AnySketch& sketch) { return sketch.health(); });
  if (health.over_capacity == true) {
    throw Error(ErrorCode::full,
                "the filter got more different keys than its capacity of " +
                    std::to_string(capacity_) +
                    ", so its rate no longer holds; give it a higher one, or use ScalableBloom");
  }
  // A full filter may get repeats for ever, and must not be read for each few.
  const auto capacity = static_cast<double>(capacity_);
  unchecked_keys_ =
      static_cast<std::int64_t>(std::max(capacity - health.keys.value_or(0), capacity / 4));
}

}  // namespace sketchline::python
