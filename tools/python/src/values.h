// Single values, between Python and the library.
#pragma once

#include <nanobind/nanobind.h>
#include <sketchline/sketchline.h>

#include <cstdint>

namespace sketchline::python {

namespace nb = nanobind;

Key rare_key_of(nb::handle object);

/// Returns whether it is a plain `int` that fits.
inline bool read_integer(nb::handle object, std::int64_t& value) {
  if (!PyLong_CheckExact(object.ptr())) return false;
  int overflow = 0;
  value = PyLong_AsLongAndOverflow(object.ptr(), &overflow);
  return overflow == 0;
}

/// Borrows the text of a `str` or `bytes`. Throws for None, and for a type that is no key.
[[gnu::always_inline]] inline Key key_of(nb::handle object) {
  if (std::int64_t value = 0; read_integer(object, value)) return value;
  if (PyUnicode_CheckExact(object.ptr()) && PyUnicode_IS_COMPACT_ASCII(object.ptr())) {
    return std::string_view(static_cast<const char*>(PyUnicode_DATA(object.ptr())),
                            static_cast<std::size_t>(PyUnicode_GET_LENGTH(object.ptr())));
  }
  if (PyFloat_CheckExact(object.ptr())) return PyFloat_AS_DOUBLE(object.ptr());
  return rare_key_of(object);
}

inline bool is_nan(const KeyRef& key) {
  return key.is_number() &&
         key.number() == kernels::Number{kernels::canonical_nan, kernels::Number::Domain::real};
}

/// Whether it stands for one key, rather than a batch.
bool is_single(nb::handle object);

std::uint64_t weight_of(nb::handle object);

/// Text that is not UTF-8 becomes `bytes`.
nb::object object_of(const KeyValue& key);

}  // namespace sketchline::python
