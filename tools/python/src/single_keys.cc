// The calls for one key. They are plain C methods of each class, which the interpreter calls
// directly: a binding's dispatch would take longer than the sketch does.

#include "classes.h"
#include "methods.h"
#include "values.h"

namespace sketchline::python {
namespace {

/// Turns exceptions into Python's errors, and gives `failed` then.
template <class Result, class Use>
Result with_sketch(PyObject* self, Result failed, Use use) noexcept {
  try {
    if (!nb::inst_ready(self)) throw nb::type_error("the sketch's __init__ has not run");
    return use(*nb::inst_ptr<SharedSketch>(self));
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const Error&) {
    translate(std::current_exception(), nullptr);
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return failed;
}

bool is_missing(const SharedSketch& shared, const Key& key) {
  return is_nan(key) && shared.holds_only_text();
}

std::uint64_t answer(const SharedSketch& shared, nb::handle object) {
  if (object.is_none()) return 0;
  const Key key = key_of(object);
  if (is_missing(shared, key)) return 0;
  return shared.read(brief, [&](const AnySketch& sketch) { return sketch.query(key); });
}

[[gnu::flatten]] PyObject* add(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                               PyObject* names) {
  return with_sketch<PyObject*>(self, nullptr, [&](SharedSketch& shared) {
    const Py_ssize_t named = names != nullptr ? PyTuple_GET_SIZE(names) : 0;
    if (count == 0 || count + named > 2 ||
        (named == 1 && PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(names, 0), "weight") != 0))
      throw nb::type_error("add() takes a key and, optionally, a weight");
    if (arguments[0] == Py_None) Py_RETURN_NONE;
    const Key key = key_of(arguments[0]);
    const std::uint64_t weight = count + named == 2 ? weight_of(arguments[1]) : 1;
    if (is_missing(shared, key)) Py_RETURN_NONE;
    shared.require_like_given(key.kind());
    shared.write(brief, [&](AnySketch& sketch) { sketch.add(key, weight); });
    shared.count_added(1);
    Py_RETURN_NONE;
  });
}

PyObject* estimate(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
  return with_sketch<PyObject*>(self, nullptr, [&](const SharedSketch& shared) {
    if (count == 0 && shared.has<Cardinality>()) {
      return PyFloat_FromDouble(
          shared.read([](const AnySketch& sketch) { return sketch.distinct().estimate; }));
    }
    if (count != 1 || !shared.has<Frequency>()) {
      throw nb::type_error(
          "estimate() takes keys for a sketch of counts, and nothing for one of distinct keys");
    }
    if (is_single(arguments[0])) return PyLong_FromUnsignedLongLong(answer(shared, arguments[0]));
    return estimate_each(shared, arguments[0]).release().ptr();
  });
}

int contains(PyObject* self, PyObject* key) {
  return with_sketch(self, -1, [&](const SharedSketch& shared) {
    if (!shared.has<Membership>()) throw nb::type_error("this sketch is not a filter");
    return answer(shared, key) != 0 ? 1 : 0;
  });
}

template <class Function>
PyCFunction as_method(Function* function) noexcept {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

template <class... Needed>
void attach(PyMethodDef& method) {
  for (const nb::handle type : classes_with(ability_set<Needed...>)) {
    type.attr(method.ml_name) =
        nb::steal(PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method));
  }
}

}  // namespace

void define_single_key_methods() {
  static PyMethodDef add_method{
      "add", as_method(add), METH_FASTCALL | METH_KEYWORDS,
      "add($self, key, /, weight=1)\n--\n\nAdds one int, float, str or bytes. None is skipped."};
  static PyMethodDef estimate_method{
      "estimate", as_method(estimate), METH_FASTCALL,
      "With no argument, the estimated number of different keys. With a key, its count, which is "
      "never too low. With a batch, an array of those."};
  attach<Adding>(add_method);
  attach<Cardinality, Frequency>(estimate_method);

  define_method<Membership>(
      "__contains__",
      [](nb::pointer_and_handle<SharedSketch> self, nb::handle key) {
        const int found = contains(self.h.ptr(), key.ptr());
        if (found < 0) throw nb::python_error();
        return found == 1;
      },
      nb::arg("key").none());
  // The operator then goes straight to the function, without looking that method up.
  for (const nb::handle type : classes_with(ability_set<Membership>))
    reinterpret_cast<PyTypeObject*>(type.ptr())->tp_as_sequence->sq_contains = contains;
}

}  // namespace sketchline::python
