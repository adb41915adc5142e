// The methods that only some classes have.
#pragma once

#include "shared_sketch.h"

namespace sketchline::python {

/// `add`, `in` and `estimate`.
void define_single_key_methods();
/// The calls that read a sketch.
void define_answers();

/// One count for each row, as a NumPy array.
nb::object estimate_each(const SharedSketch& sketch, nb::handle keys);

}  // namespace sketchline::python
