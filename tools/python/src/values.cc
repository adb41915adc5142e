#include "values.h"

#include <string>

namespace sketchline::python {
namespace {

Key integer_key(nb::handle object) {
  const nb::object whole = nb::steal(PyNumber_Index(object.ptr()));
  if (!whole.is_valid()) throw nb::python_error();
  if (long long value = 0; nb::try_cast(whole, value)) return value;
  if (unsigned long long value = 0; nb::try_cast(whole, value)) return value;
  PyErr_SetString(PyExc_OverflowError,
                  "an integer must be from -2**63 to 2**64 - 1; pass a larger one as text");
  throw nb::python_error();
}

/// Its type's letter in the `struct` module, if it is a scalar of NumPy's.
char scalar_format(nb::handle object) {
  Py_buffer view;
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return 0;
  }
  const char format = view.ndim == 0 && view.format != nullptr ? view.format[0] : '\0';
  PyBuffer_Release(&view);
  return format;
}

}  // namespace

Key rare_key_of(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyUnicode_Check(raw)) {
    Py_ssize_t size = 0;
    const char* const text = PyUnicode_AsUTF8AndSize(raw, &size);
    if (text == nullptr) throw nb::python_error();
    return std::string_view(text, static_cast<std::size_t>(size));
  }
  if (PyBytes_Check(raw)) {
    return std::string_view(PyBytes_AS_STRING(raw),
                            static_cast<std::size_t>(PyBytes_GET_SIZE(raw)));
  }
  if (PyLong_Check(raw) && !PyBool_Check(raw)) return integer_key(object);
  if (PyFloat_Check(raw)) return PyFloat_AS_DOUBLE(raw);
  const char format = scalar_format(object);
  if (std::string_view("bBhHiIlLqQ").find(format) != std::string_view::npos)
    return integer_key(object);
  if (format == 'e' || format == 'f' || format == 'd') return nb::cast<double>(nb::float_(object));
  nb::raise_type_error("a key must be an int, float, str or bytes, not %s",
                       nb::inst_name(object).c_str());
}

bool is_single(nb::handle object) {
  PyObject* const raw = object.ptr();
  if (PyLong_Check(raw) || PyUnicode_Check(raw) || PyBytes_Check(raw) || PyByteArray_Check(raw))
    return true;
  return Py_TYPE(raw)->tp_iter == nullptr && PySequence_Check(raw) == 0 &&
         !nb::hasattr(object, "__arrow_c_stream__") && !nb::hasattr(object, "__arrow_c_array__");
}

std::uint64_t weight_of(nb::handle object) {
  const Key number = key_of(object);
  std::uint64_t weight = 0;
  read_weights(std::span(&number, 1), {&weight, 1});
  return weight;
}

nb::object object_of(const KeyValue& key) {
  return std::visit(
      []<class T>(const T& held) -> nb::object {
        if constexpr (Numeric<T>) {
          return nb::cast(held);
        } else {
          PyObject* const text =
              PyUnicode_DecodeUTF8(held.data(), static_cast<Py_ssize_t>(held.size()), nullptr);
          if (text != nullptr) return nb::steal(text);
          PyErr_Clear();
          return nb::bytes(held.data(), held.size());
        }
      },
      key);
}

}  // namespace sketchline::python
