#include "batches.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "values.h"

namespace sketchline::python {
namespace {

/// For keys that must be copied: enough to repay giving up the GIL, and few enough to stay in
/// cache.
constexpr std::size_t copied_rows = 16'384;
/// The most between two looks for a signal, each of which may have to wait for the GIL.
constexpr std::size_t uninterrupted_rows = std::size_t{1} << 22;

/// Hands a batch on, with looks for a signal if it is long.
struct Visit {
  const std::function<void(const Batch&)>& use;

  void operator()(const Batch& batch) const {
    if (batch.keys.size() < copied_rows) return use(batch);
    for (std::size_t first = 0; first < batch.keys.size(); first += uninterrupted_rows) {
      check_signals();
      use({batch.keys.slice(first, uninterrupted_rows), batch.owner});
    }
  }
};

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

void require_one_column(std::size_t columns) {
  if (columns != 1) nb::raise_type_error("keys need one column, but the table has %zu", columns);
}

/// A table stands for its only column.
void visit_arrow(const ArrowSchema& schema, const std::shared_ptr<ArrowBatch>& batch,
                 std::uint64_t seed, const Visit& visit) {
  const bool is_table = std::string_view(schema.format) == "+s";
  if (is_table) require_one_column(static_cast<std::size_t>(schema.n_children));
  const ArrowSchema& column = is_table ? *schema.children[0] : schema;
  const ArrowArray& array = batch->array;
  if (is_table && (array.n_children != 1 || (array.null_count != 0 && array.buffers[0] != nullptr)))
    throw nb::type_error("a struct with nulls cannot be keys; take its field");
  Keys keys;
  {
    const WithoutGil release;
    keys = batch->keys.emplace(column, is_table ? *array.children[0] : array, seed).keys();
  }
  const auto first = static_cast<std::size_t>(is_table ? array.offset : 0);
  visit({keys.slice(first, static_cast<std::size_t>(array.length)), batch});
}

void read_arrow_array(nb::handle source, std::uint64_t seed, const Visit& visit) {
  const nb::object capsules = call(source, "__arrow_c_array__");
  Released<ArrowSchema> schema;
  schema.take(nb::object(capsules[0]), "arrow_schema");
  const auto batch = std::make_shared<ArrowBatch>();
  batch->array.take(nb::object(capsules[1]), "arrow_array");
  visit_arrow(schema, batch, seed, visit);
}

void read_arrow_stream(nb::handle source, std::uint64_t seed, const Visit& visit) {
  Released<ArrowArrayStream> stream;
  stream.take(call(source, "__arrow_c_stream__"), "arrow_array_stream");
  // The producer may run a query on threads that need the GIL.
  const auto pull = [&stream](auto get, auto& result) {
    const WithoutGil release;
    if (surviving_exit([&] { return get(&stream, &result); }) == 0) return;
    const char* const cause = stream.get_last_error(&stream);
    throw Error(ErrorCode::io, std::string("the Arrow stream failed: ") +
                                   (cause != nullptr ? cause : "no cause given"));
  };
  Released<ArrowSchema> schema;
  pull(stream.get_schema, schema);
  while (true) {
    check_signals();
    const auto batch = std::make_shared<ArrowBatch>();
    pull(stream.get_next, batch->array);
    if (batch->array.release == nullptr) return;
    visit_arrow(schema, batch, seed, visit);
  }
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

/// Python's own types are not on the heap, which spares them the comparison.
bool is_pandas_na(nb::handle item) {
  PyTypeObject* const type = Py_TYPE(item.ptr());
  return (type->tp_flags & Py_TPFLAGS_HEAPTYPE) != 0 && std::string_view(type->tp_name) == "NAType";
}

/// Items of an iterable. While all are integers of 64 bits, they are kept as those.
class Items {
 public:
  explicit Items(std::size_t expected) { integers_.reserve(std::min(expected, copied_rows)); }

  std::size_t size() const { return size_; }

  [[gnu::always_inline]] void add(nb::object item) {
    const std::size_t row = size_++;
    if (item.is_none() || is_pandas_na(item)) [[unlikely]] {
      make_null(row);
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

  bool has_text() const { return !owners_.empty(); }

  void make_nans_null() {
    for (std::size_t row = 0; owners_.size() != size_ && row < keys_.size(); ++row) {
      if (is_nan(keys_[row])) make_null(row);
    }
  }

  Keys keys() const {
    const Keys all = keys_.empty() ? Keys(integers_) : Keys(keys_);
    return validity_.empty() ? all : all.with_validity(validity_);
  }

 private:
  void make_null(std::size_t row) {
    validity_.resize(copied_rows / 8, 0xFF);
    validity_[row / 8] &= static_cast<std::uint8_t>(~(1U << row % 8));
  }

  std::size_t size_ = 0;
  std::vector<std::int64_t> integers_;
  std::vector<Key> keys_;
  std::vector<std::uint8_t> validity_;
  /// The strings that the keys borrow.
  std::vector<nb::object> owners_;
};

[[gnu::flatten]] void read_items(nb::handle source, bool among_text, const Visit& visit) {
  const std::size_t expected = nb::len_hint(source);
  const nb::iterator items = surviving_exit([&] { return nb::iter(source); });
  for (bool more = true; more;) {
    const auto batch = std::make_shared<Items>(expected);
    while (more && batch->size() < copied_rows) {
      nb::object item = nb::steal(surviving_exit([&] { return PyIter_Next(items.ptr()); }));
      more = item.is_valid();
      if (more) batch->add(std::move(item));
    }
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    among_text = among_text || batch->has_text();
    if (among_text) batch->make_nans_null();
    visit({batch->keys(), batch});
  }
}

void refuse_objects(nb::handle source) {
  const nb::object types = attribute(source, "dtypes");
  const nb::str type =
      surviving_exit([&] { return nb::str(types.is_none() ? attribute(source, "dtype") : types); });
  if (type.equal(nb::str("Object")) || type.equal(nb::str("[Object]")))
    throw nb::type_error("a column of type Object cannot be keys; cast it to text or numbers");
}

/// NumPy's letter for the type of an array, or 0 if the type is not NumPy's.
char kind_of_dtype(nb::handle array) {
  const nb::object type = attribute(array, "dtype");
  return nb::hasattr(type, "byteorder") ? *nb::str(type.attr("kind")).c_str() : '\0';
}

/// pandas hands its columns over through PyArrow, which may be absent, and wants objects of one
/// type.
bool can_use_arrow(nb::handle column) {
  if (kind_of_dtype(column) == 'O') return false;
  // pandas has imported it, if it is there.
  PyObject* const pyarrow = PyDict_GetItemString(PyImport_GetModuleDict(), "pyarrow");
  return pyarrow != nullptr && pyarrow != Py_None;
}

void read_pandas(nb::handle column, bool among_text, const Visit& visit) {
  // Only integers have no mark for a missing value.
  const char kind = kind_of_dtype(column);
  if ((kind == 'i' || kind == 'u') && read_buffer(call(column, "to_numpy"), visit)) return;
  read_items(
      call(column, "to_numpy", nb::arg("dtype") = "object", nb::arg("na_value") = nb::none()),
      among_text, visit);
}

void read_source(nb::handle source, Destination destination, const Visit& visit) {
  const auto [seed, among_text] = destination;
  if (PyList_CheckExact(source.ptr()) || PyTuple_CheckExact(source.ptr()))
    return read_items(source, among_text, visit);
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
  if (has("iloc") && has("columns")) {
    require_one_column(nb::len(attribute(source, "columns")));
    return read_source(call(source, "squeeze", "columns"), destination, visit);
  }
  const bool is_pandas = has("isna") && has("to_numpy");
  if (!is_pandas || can_use_arrow(source)) {
    if (has("__arrow_c_array__")) return read_arrow_array(source, seed, visit);
    if (has("__arrow_c_stream__")) return read_arrow_stream(source, seed, visit);
  }
  if (is_pandas) return read_pandas(source, among_text, visit);
  // A masked array's buffer shows the values under the mask too.
  if (has("filled") && kind_of_dtype(source) != 'M')
    return read_items(call(source, "tolist"), among_text, visit);
  if (!read_buffer(source, visit)) read_items(source, among_text, visit);
}

}  // namespace

void for_each_batch(nb::handle source, Destination destination,
                    const std::function<void(const Batch&)>& visit) {
  read_source(source, destination, {visit});
}

Column::Column(nb::handle source, Destination destination) {
  for_each_batch(source, destination, [this](const Batch& batch) {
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
  const WithoutGil release;
  std::vector<std::uint64_t> all(size_);
  std::span<std::uint64_t> rest = all;
  for (const Batch& batch : batches_) {
    read_weights(batch.keys, rest.first(batch.keys.size()));
    rest = rest.subspan(batch.keys.size());
  }
  return all;
}

}  // namespace sketchline::python
