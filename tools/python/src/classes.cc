#include "classes.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>

#include <map>

#include "values.h"

namespace sketchline::python {
namespace {

/// Never freed, since sketches can outlive the module's attributes.
std::map<const Kind*, nb::handle>& classes() {
  static std::map<const Kind*, nb::handle> all;
  return all;
}

Value argument_of(nb::handle name, nb::handle value) {
  if (PyBool_Check(value.ptr())) return value.is(nb::handle(Py_True));
  // As in SlidingWindow(of=HyperLogLog).
  if (value.is_type() && nb::hasattr(value, "kind"))
    return nb::cast<std::string>(value.attr("kind"));
  if (PyUnicode_Check(value.ptr())) return nb::cast<std::string>(value);
  if (std::uint64_t count = 0; PyIndex_Check(value.ptr()) != 0 && nb::try_cast(value, count))
    return count;
  if (double real = 0; nb::try_cast(value, real)) return real;
  nb::raise_type_error("%s must be a number, a word or a bool, not %s", nb::str(name).c_str(),
                       nb::inst_name(value).c_str());
}

void construct(nb::pointer_and_handle<SharedSketch> self, const nb::args& unnamed,
               const nb::kwargs& options) {
  if (!unnamed.empty())
    throw nb::type_error("options need their names, as in BloomFilter(capacity=1000)");
  if (!nb::hasattr(self.h.type(), "kind"))
    throw nb::type_error("make one of Sketch's subclasses, such as HyperLogLog");
  Arguments arguments;
  std::uint64_t seed = default_seed;
  for (const auto [name, value] : options) {
    if (value.is_none()) continue;
    if (!name.equal(nb::str("seed"))) {
      arguments[nb::cast<std::string>(name)] = argument_of(name, value);
    } else if (PyIndex_Check(value.ptr()) == 0 || !nb::try_cast(value, seed)) {
      throw Error(ErrorCode::invalid_argument, "seed must be an int from 0 to 2**64 - 1");
    }
  }
  new (self.p)
      SharedSketch(AnySketch(nb::cast<std::string>(self.h.type().attr("kind")), arguments, seed));
}

std::string doc_of(const Kind& kind) {
  std::string doc(kind.summary);
  doc[0] = static_cast<char>(std::toupper(doc[0]));
  doc += doc.ends_with('?') ? "\n\nKeyword options:\n" : ".\n\nKeyword options:\n";
  for (const Parameter& parameter : kind.parameters) {
    doc.append("    ")
        .append(parameter.name)
        .append(": ")
        .append(help_for(kind, parameter))
        .append("\n");
  }
  if (!kind.takes_seed) return doc;
  return doc +
         "    seed: of the hash or the sample; sketches that hash need one seed to merge (default "
         "0)\n";
}

/// The type and the default of each option, which the tests hold the stubs to.
nb::dict options_of(const Kind& kind) {
  constexpr std::array types{"bool", "int", "float", "str"};
  nb::dict options;
  for (const Parameter& parameter : kind.parameters) {
    options[nb::cast(parameter.name)] =
        nb::make_tuple(types.at(std::to_underlying(parameter.type)), default_of(kind, parameter));
  }
  if (kind.takes_seed) options["seed"] = nb::make_tuple("int", default_seed);
  return options;
}

}  // namespace

nb::class_<SharedSketch> define_classes(nb::module_& module) {
  nb::class_<SharedSketch> base(module, "Sketch", "What every sketch has. Threads may share one.",
                                nb::is_weak_referenceable());
  base.def("__init__", construct);
  base.attr("__module__") = "sketchline";
  for (const Kind* kind : kinds()) {
    nb::dict members;
    members["kind"] = kind->name;
    members["_options"] = options_of(*kind);
    members["__doc__"] = doc_of(*kind);
    members["__module__"] = "sketchline";
    members["__slots__"] = nb::tuple();
    nb::object type = base.type()(kind->class_name, nb::make_tuple(base), members);
    module.attr(nb::cast(kind->class_name)) = type;
    classes()[kind] = type.release();
  }
  return base;
}

std::vector<nb::handle> classes_with(AbilitySet needed) {
  std::vector<nb::handle> chosen;
  for (const auto& [kind, type] : classes()) {
    if ((kind->abilities & needed) != 0) chosen.push_back(type);
  }
  return chosen;
}

nb::object object_of(AnySketch sketch) {
  nb::object object = nb::inst_alloc(classes().at(&sketch.kind()));
  new (nb::inst_ptr<SharedSketch>(object)) SharedSketch(std::move(sketch));
  nb::inst_mark_ready(object);
  return object;
}

nb::handle error_type() {
  static PyObject* const type = PyErr_NewExceptionWithDoc(
      "sketchline.Error", "A sketch refused an option, a key, a merge or damaged bytes.",
      PyExc_ValueError, nullptr);
  return type;
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::io || error.code() == ErrorCode::out_of_memory) {
      PyErr_Format(error.code() == ErrorCode::io ? PyExc_OSError : PyExc_MemoryError, "%s",
                   error.what());
      return;
    }
    const nb::object raised = nb::steal(
        PyObject_CallFunction(error_type().ptr(), "N", PyUnicode_FromFormat("%s", error.what())));
    const nb::object code = nb::steal(PyUnicode_FromString(to_string(error.code()).data()));
    if (raised.is_valid() && code.is_valid() &&
        PyObject_SetAttrString(raised.ptr(), "code", code.ptr()) == 0)
      PyErr_SetObject(error_type().ptr(), raised.ptr());
  }
}

}  // namespace sketchline::python
