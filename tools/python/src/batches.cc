#include "batches.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "values.h"

namespace sketchline::python {
namespace {

using Visit = std::function<void(const Batch&)>;

/// For keys that must be copied: enough to repay giving up the GIL, and few enough to stay in
/// cache.
constexpr std::size_t copied_rows = 16'384;

/// A struct of the Arrow C Data Interface, released when it goes.
template <class Struct>
struct Released : Struct {
  Released() : Struct{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }

  void take(nb::handle capsule, const char* label) {
    auto* const source = static_cast<Struct*>(PyCapsule_GetPointer(capsule.ptr(), label));
    if (source == nullptr) throw nb::python_error();
    static_cast<Struct&>(*this) = std::exchange(*source, Struct{});
    if (this->release == nullptr) throw nb::value_error("the Arrow data has already been consumed");
  }
};

struct ArrowBatch {
  Released<ArrowArray> array;
  std::optional<ArrowKeys> keys;
};

/// A table stands for its only column.
void visit_arrow(const ArrowSchema& schema, const std::shared_ptr<ArrowBatch>& batch,
                 std::uint64_t seed, const Visit& visit) {
  const bool is_table = std::string_view(schema.format) == "+s";
  if (is_table && schema.n_children != 1) {
    nb::raise_type_error("keys need one column, but the table has %d",
                         static_cast<int>(schema.n_children));
  }
  const ArrowSchema& column = is_table ? *schema.children[0] : schema;
  const ArrowArray& array = batch->array;
  if (is_table && (array.n_children != 1 || (array.null_count != 0 && array.buffers[0] != nullptr)))
    throw nb::type_error("a struct with nulls cannot be keys; take its field");
  Keys keys;
  {
    const nb::gil_scoped_release release;
    keys = batch->keys.emplace(column, is_table ? *array.children[0] : array, seed).keys();
  }
  const auto first = static_cast<std::size_t>(is_table ? array.offset : 0);
  visit({keys.slice(first, static_cast<std::size_t>(array.length)), batch});
}

void read_arrow_array(nb::handle source, std::uint64_t seed, const Visit& visit) {
  const nb::object capsules = source.attr("__arrow_c_array__")();
  Released<ArrowSchema> schema;
  schema.take(nb::object(capsules[0]), "arrow_schema");
  const auto batch = std::make_shared<ArrowBatch>();
  batch->array.take(nb::object(capsules[1]), "arrow_array");
  visit_arrow(schema, batch, seed, visit);
}

void read_arrow_stream(nb::handle source, std::uint64_t seed, const Visit& visit) {
  Released<ArrowArrayStream> stream;
  stream.take(source.attr("__arrow_c_stream__")(), "arrow_array_stream");
  // The producer may run a query on threads that need the GIL.
  const auto pull = [&stream](auto call, auto& result) {
    const nb::gil_scoped_release release;
    if (call(&stream, &result) == 0) return;
    const char* const cause = stream.get_last_error(&stream);
    throw Error(ErrorCode::io, std::string("the Arrow stream failed: ") +
                                   (cause != nullptr ? cause : "no cause given"));
  };
  Released<ArrowSchema> schema;
  pull(stream.get_schema, schema);
  while (PyErr_CheckSignals() == 0) {
    const auto batch = std::make_shared<ArrowBatch>();
    pull(stream.get_next, batch->array);
    if (batch->array.release == nullptr) return;
    visit_arrow(schema, batch, seed, visit);
  }
  throw nb::python_error();
}

template <class T>
void read_numbers(const std::shared_ptr<Py_buffer>& view, const Visit& visit) {
  const auto size = static_cast<std::size_t>(view->shape[0]);
  const Py_ssize_t stride = view->strides != nullptr ? view->strides[0] : view->itemsize;
  if (stride == sizeof(T) && reinterpret_cast<std::uintptr_t>(view->buf) % alignof(T) == 0)
    return visit({Keys::numbers(std::span(static_cast<const T*>(view->buf), size)), view});
  for (std::size_t first = 0; first < size; first += copied_rows) {
    const auto copy = std::make_shared<std::vector<T>>(std::min(copied_rows, size - first));
    const char* const start =
        static_cast<const char*>(view->buf) + static_cast<Py_ssize_t>(first) * stride;
    T* const out = copy->data();
    for (Py_ssize_t i = 0, count = std::ssize(*copy); i < count; ++i)
      std::memcpy(out + i, start + i * stride, sizeof(T));
    visit({Keys::numbers(*copy), copy});
  }
}

/// Returns false if the source is not an array of this machine's numbers.
bool read_buffer(nb::handle source, const Visit& visit) {
  const std::shared_ptr<Py_buffer> view(new Py_buffer{}, [](Py_buffer* taken) {
    PyBuffer_Release(taken);
    delete taken;
  });
  if (PyObject_GetBuffer(source.ptr(), view.get(), PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return false;
  }
  if (view->ndim != 1)
    nb::raise_type_error("keys need an array of one dimension, not %d", view->ndim);
  std::string_view format = view->format;
  if (format.starts_with('<') || format.starts_with('=') || format.starts_with('@'))
    format.remove_prefix(1);
  const auto read_if = [&]<class T>(std::string_view letters, T /*type*/) {
    const bool matches = format.size() == 1 && letters.find(format[0]) != std::string_view::npos &&
                         view->itemsize == sizeof(T);
    if (matches) read_numbers<T>(view, visit);
    return matches;
  };
  return read_if("lq", std::int64_t{}) || read_if("LQ", std::uint64_t{}) ||
         read_if("d", double{}) || read_if("il", std::int32_t{}) ||
         read_if("IL", std::uint32_t{}) || read_if("f", float{}) || read_if("h", std::int16_t{}) ||
         read_if("H", std::uint16_t{}) || read_if("b", std::int8_t{}) ||
         read_if("B", std::uint8_t{});
}

/// Items of an iterable. While all are integers of 64 bits, they are kept as those.
class Items {
 public:
  explicit Items(std::size_t expected) { integers_.reserve(std::min(expected, copied_rows)); }

  std::size_t size() const { return size_; }

  [[gnu::always_inline]] void add(nb::object item) {
    const std::size_t row = size_++;
    if (item.is_none()) [[unlikely]] {
      validity_.resize(copied_rows / 8, 0xFF);
      validity_[row / 8] &= static_cast<std::uint8_t>(~(1U << row % 8));
      item = nb::int_(0);
    }
    if (keys_.empty()) {
      if (std::int64_t value = 0; read_integer(item, value)) return integers_.push_back(value);
      keys_.reserve(integers_.capacity());
      owners_.reserve(integers_.capacity());
      keys_.insert(keys_.end(), integers_.begin(), integers_.end());
    }
    // A key that is made in its place spares a stall: a copy would wait for its parts to be stored.
    const Key key = key_of(item);
    if (key.is_number()) {
      keys_.emplace_back(key.number());
    } else {
      keys_.emplace_back(key.text());
      owners_.push_back(std::move(item));
    }
  }

  Keys keys() const {
    const Keys all = keys_.empty() ? Keys(integers_) : Keys(keys_);
    return validity_.empty() ? all : all.with_validity(validity_);
  }

 private:
  std::size_t size_ = 0;
  std::vector<std::int64_t> integers_;
  std::vector<Key> keys_;
  std::vector<std::uint8_t> validity_;
  /// The strings that the keys borrow.
  std::vector<nb::object> owners_;
};

[[gnu::flatten]] void read_items(nb::handle source, const Visit& visit) {
  const std::size_t expected = nb::len_hint(source);
  const nb::iterator items = nb::iter(source);
  for (bool more = true; more;) {
    const auto batch = std::make_shared<Items>(expected);
    while (more && batch->size() < copied_rows) {
      nb::object item = nb::steal(PyIter_Next(items.ptr()));
      more = item.is_valid();
      if (more) batch->add(std::move(item));
    }
    if (PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0) throw nb::python_error();
    visit({batch->keys(), batch});
  }
}

void refuse_objects(nb::handle source) {
  const nb::str type(nb::getattr(source, "dtypes", nb::getattr(source, "dtype", nb::none())));
  if (type.equal(nb::str("Object")) || type.equal(nb::str("[Object]")))
    throw nb::type_error("a column of type Object cannot be keys; cast it to text or numbers");
}

}  // namespace

void for_each_batch(nb::handle source, std::uint64_t seed, const Visit& visit) {
  if (PyList_CheckExact(source.ptr()) || PyTuple_CheckExact(source.ptr()))
    return read_items(source, visit);
  // Looking for what a type lacks costs more than a short batch does.
  if (std::string_view(Py_TYPE(source.ptr())->tp_name) == "numpy.ndarray" &&
      read_buffer(source, visit))
    return;
  if (is_single(source)) {
    nb::raise_type_error("this needs an array or an iterable, not one %s",
                         nb::inst_name(source).c_str());
  }
  const auto has = [type = source.type()](const char* name) { return nb::hasattr(type, name); };
  // Polars would hand over the addresses of its objects.
  if (has("n_chunks")) refuse_objects(source);
  // A frame of pandas would hand over its index as a column too.
  if (has("iloc") && has("columns") && nb::len(nb::getattr(source, "columns")) == 1)
    return for_each_batch(source.attr("squeeze")("columns"), seed, visit);
  if (has("__arrow_c_array__")) return read_arrow_array(source, seed, visit);
  if (has("__arrow_c_stream__")) return read_arrow_stream(source, seed, visit);
  // A masked array's buffer shows the values under the mask too.
  if (has("filled") && !nb::str(source.attr("dtype").attr("kind")).equal(nb::str("M")))
    return read_items(source.attr("tolist")(), visit);
  // The arrays and indexes of pandas have their own marks for a missing value.
  if (has("isna") && has("to_numpy")) {
    return read_items(
        source.attr("to_numpy")(nb::arg("dtype") = "object", nb::arg("na_value") = nb::none()),
        visit);
  }
  if (!read_buffer(source, visit)) read_items(source, visit);
}

Column::Column(nb::handle source, std::uint64_t seed) {
  for_each_batch(source, seed, [this](const Batch& batch) {
    batches_.push_back(batch);
    size_ += batch.keys.size();
  });
}

Keys Column::from(std::size_t first) {
  while (first >= current_start_ + batches_[current_].keys.size())
    current_start_ += batches_[current_++].keys.size();
  return batches_[current_].keys.slice(first - current_start_, SIZE_MAX);
}

std::vector<std::uint64_t> Column::weights() const {
  const nb::gil_scoped_release release;
  std::vector<std::uint64_t> all(size_);
  std::span<std::uint64_t> rest = all;
  for (const Batch& batch : batches_) {
    read_weights(batch.keys, rest.first(batch.keys.size()));
    rest = rest.subspan(batch.keys.size());
  }
  return all;
}

}  // namespace sketchline::python
