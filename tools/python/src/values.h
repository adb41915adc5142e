// Single values, between Python and the library.
#pragma once

#include <nanobind/nanobind.h>
#include <sketchline/sketchline.h>

#include <optional>

namespace sketchline::python {

namespace nb = nanobind;

Key rare_key_of(nb::handle object);

/// Borrows the text of a `str` or `bytes`. Throws for None, and for a type that is no key.
inline Key key_of(nb::handle object) {
  if (PyLong_CheckExact(object.ptr())) {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
    if (overflow == 0) return value;
  } else if (PyUnicode_CheckExact(object.ptr()) && PyUnicode_IS_COMPACT_ASCII(object.ptr())) {
    return std::string_view(static_cast<const char*>(PyUnicode_DATA(object.ptr())),
                            static_cast<std::size_t>(PyUnicode_GET_LENGTH(object.ptr())));
  } else if (PyFloat_CheckExact(object.ptr())) {
    return PyFloat_AS_DOUBLE(object.ptr());
  }
  return rare_key_of(object);
}

/// Whether it stands for one key, rather than a batch.
bool is_single(nb::handle object);

std::uint64_t weight_of(nb::handle object);

/// Text that is not UTF-8 becomes `bytes`.
nb::object object_of(const KeyValue& key);

}  // namespace sketchline::python
