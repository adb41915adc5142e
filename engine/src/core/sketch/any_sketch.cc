#include "sketchline/any_sketch.h"

namespace sketchline {

void AnySketch::require_held(KeyKinds asked) const {
  // A foreign kind converts the keys, or refuses them itself.
  if (asked != sketch_->key_kinds() && !has<Foreign>())
    sketchline::require_held(sketch_->key_kinds(), asked);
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

}  // namespace sketchline
