// Giving up the GIL, in a process that may be exiting.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <utility>

namespace sketchline::python {

namespace nb = nanobind;

/// Runs a call that may take the GIL, as any Python code may. Once the interpreter is exiting, it
/// ends a daemon thread there by unwinding it, which C++ frames do not survive. So the thread
/// sleeps until the process ends instead, as it does from Python 3.14 on.
template <class Call>
auto surviving_exit(Call call) {
  try {
    return call();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// Calls an attribute, which may be written in Python.
template <class... Arguments>
nb::object call(nb::handle object, const char* name, Arguments&&... arguments) {
  const nb::object function = object.attr(name);
  return surviving_exit([&] { return function(std::forward<Arguments>(arguments)...); });
}

/// None if there is none. It may be a property that is written in Python.
inline nb::object attribute(nb::handle object, const char* name) {
  PyObject* const found =
      surviving_exit([&] { return PyObject_GetAttrString(object.ptr(), name); });
  if (found != nullptr) return nb::steal(found);
  if (PyErr_ExceptionMatches(PyExc_AttributeError) == 0) throw nb::python_error();
  PyErr_Clear();
  return nb::none();
}

/// Raises KeyboardInterrupt after Ctrl-C.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    surviving_exit([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

}  // namespace sketchline::python
