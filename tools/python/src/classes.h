// One Python class for each kind in the registry.
#pragma once

#include <vector>

#include "shared_sketch.h"

namespace sketchline::python {

/// Makes `Sketch` and its subclasses, which have only their constructors so far.
nb::class_<SharedSketch> define_classes(nb::module_& module);

/// The classes whose sketches can have any of these abilities.
std::vector<nb::handle> classes_with(AbilitySet needed);

template <class Needed, class Function, class... Extra>
void define_method(const char* name, Function function, const Extra&... extra) {
  for (const nb::handle type : classes_with(ability_set<Needed>))
    nb::cpp_function_def(function, nb::scope(type), nb::name(name), nb::is_method(), extra...);
}

/// As an instance of its kind's class.
nb::object object_of(AnySketch sketch);

/// Sets Python's error from the exception that is being handled, if it is the library's.
void translate(const std::exception_ptr& failure, void* payload);
nb::handle error_type();

}  // namespace sketchline::python
