// The module, and the methods that every sketch has.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>

#include "batches.h"
#include "classes.h"
#include "methods.h"

namespace sketchline::python {
namespace {

using namespace nb::literals;

void require_same_size(const char* what, std::size_t size, std::size_t keys) {
  if (size == keys) return;
  throw Error(ErrorCode::invalid_argument, "there are " + std::to_string(keys) + " keys but " +
                                               std::to_string(size) + " " + what);
}

// The columns are read whole first, so that a bad weight or length changes nothing.
void update_rows(SharedSketch& shared, nb::handle source, nb::handle weight_source,
                 nb::handle group_source) {
  Column keys(source, Destination::of(shared));
  std::optional<std::vector<std::uint64_t>> weights;
  std::optional<Column> groups;
  if (!weight_source.is_none()) {
    require_same_size("weights", weights.emplace(Column(weight_source).weights()).size(),
                      keys.size());
  }
  if (!group_source.is_none())
    require_same_size("groups", groups.emplace(group_source).size(), keys.size());
  for (std::size_t first = 0; first < keys.size();) {
    check_signals();
    const Keys some = keys.from(first).slice(0, groups ? groups->from(first).size() : SIZE_MAX);
    const Weights own = weights ? Weights(*weights).subspan(first, some.size()) : Weights();
    const Keys names = groups ? groups->from(first).slice(0, some.size()) : Keys();
    shared.require_like_given(some, names);
    shared.write(SharedSketch::work_for(some.size()), [&](AnySketch& sketch) {
      if (!groups) return sketch.add(some, own);
      auto& all = sketch.require<Grouping>();
      weights ? all.add(names, some, own) : all.add(names, some);
    });
    first += some.size();
  }
}

std::vector<Time> times_of(nb::handle source) {
  const Column column(source);
  try {
    return column.weights();
  } catch (const Error&) {
    throw Error(ErrorCode::invalid_argument, "every time must be a whole number from 0");
  }
}

void update_at(SharedSketch& shared, nb::handle source, nb::handle time_source) {
  Column keys(source, Destination::of(shared));
  const std::vector<Time> times = times_of(time_source);
  require_same_size("times", times.size(), keys.size());
  for (std::size_t first = 0; first < keys.size();) {
    check_signals();
    const Keys some = keys.from(first);
    shared.require_like_given(some);
    shared.write(lengthy, [&](AnySketch& sketch) {
      sketch.require<Windowed>().add(std::span(times).subspan(first, some.size()), some);
    });
    first += some.size();
  }
  shared.count_added(keys.size());
}

void update(SharedSketch& shared, nb::handle keys, nb::handle weights) {
  if (!weights.is_none()) return update_rows(shared, keys, weights, nb::none());
  std::size_t rows = 0;
  for_each_batch(keys, Destination::of(shared), [&](const Batch& batch) {
    rows += batch.keys.size();
    shared.require_like_given(batch.keys);
    shared.write(SharedSketch::work_for(batch.keys.size()),
                 [&](AnySketch& sketch) { sketch.add(batch.keys); });
  });
  shared.count_added(rows);
}

nb::object copy(const SharedSketch& shared) {
  return object_of(shared.read([](const AnySketch& sketch) { return sketch; }));
}

nb::bytes to_bytes(const SharedSketch& shared) {
  const std::vector<std::byte> bytes =
      shared.read([](const AnySketch& sketch) { return sketch->to_bytes(); });
  return nb::bytes(bytes.data(), bytes.size());
}

/// Bytes cannot change while they are read without the GIL.
nb::bytes frozen(nb::handle data) {
  auto bytes = nb::steal<nb::bytes>(PyBytes_FromObject(data.ptr()));
  if (!bytes.is_valid()) throw nb::python_error();
  return bytes;
}

std::span<const std::byte> span_of(const nb::bytes& bytes) {
  return {static_cast<const std::byte*>(bytes.data()), bytes.size()};
}

nb::object from_bytes(nb::handle data) {
  const nb::bytes bytes = frozen(data);
  const auto view = span_of(bytes);
  return object_of([view] {
    const WithoutGil release;
    return AnySketch::from_bytes(view);
  }());
}

nb::object load(const std::filesystem::path& path) {
  return object_of([&path] {
    const WithoutGil release;
    return AnySketch::load(path);
  }());
}

nb::dict info(const SharedSketch& shared) {
  nb::dict all;
  for (const auto& [name, value] :
       shared.read([](const AnySketch& sketch) { return sketch.properties(); }))
    all[nb::cast(name)] = value;
  return all;
}

/// The options that its kind has, and no seed, which may be secret.
nb::str repr(nb::pointer_and_handle<SharedSketch> self) {
  const nb::dict properties = info(*self.p);
  nb::list parts;
  for (const Parameter& parameter :
       find_kind(nb::cast<std::string>(self.h.attr("kind"))).parameters) {
    const nb::object name = nb::cast(parameter.name);
    if (properties.contains(name)) parts.append(nb::str("{}={!r}").format(name, properties[name]));
  }
  const auto [kinds, bytes] = self.p->read(
      [](const AnySketch& sketch) { return std::pair(sketch->key_kinds(), sketch->size_bytes()); });
  return nb::str("<{} {}: holds {}, {:,} bytes>")
      .format(self.h.type().attr("__name__"), nb::str(", ").attr("join")(parts), to_string(kinds),
              bytes);
}

void define_adds() {
  define_method<Adding>(
      "update", update, "keys"_a, "weights"_a = nb::none(),
      "Adds a NumPy array, Arrow data such as a column of pandas or Polars, or any "
      "iterable. Nulls are skipped.");
  define_method<Windowed>(
      "update", update_at, "keys"_a, nb::kw_only(), "times"_a,
      "Adds each key at the time in its row, which moves the clock as far as `max_jump` "
      "allows.");
  define_method<Grouping>(
      "update",
      [](SharedSketch& shared, nb::handle keys, nb::handle weights, nb::handle groups) {
        update_rows(shared, keys, weights, groups);
      },
      "keys"_a, "weights"_a = nb::none(), nb::kw_only(), "groups"_a,
      "Adds each key to the group in its row.");
}

/// `a & b` and `a &= b`, or the like.
template <class Define>
void define_operators(Define define, const char* name, const char* in_place_name,
                      void (SharedSketch::*combine)(const SharedSketch&)) {
  define(name, [combine](const SharedSketch& own, const SharedSketch& other) {
    nb::object both = copy(own);
    (nb::inst_ptr<SharedSketch>(both)->*combine)(other);
    return both;
  });
  define(in_place_name,
         [combine](nb::pointer_and_handle<SharedSketch> self, const SharedSketch& other) {
           (self.p->*combine)(other);
           return nb::borrow(self.h);
         });
}

bool can_merge(const SharedSketch& shared, const SharedSketch& other) {
  bool can = false;
  shared.read_with(other, [&](const AnySketch& own, const AnySketch& theirs) {
    can = !own->check_merge(*theirs).error;
  });
  return can;
}

void define_merges(nb::class_<SharedSketch>& base) {
  define_operators([&](const char* name, auto call) { base.def(name, call, nb::is_operator()); },
                   "__or__", "__ior__", &SharedSketch::merge);
  define_operators([](const char* name,
                      auto call) { define_method<Intersecting>(name, call, nb::is_operator()); },
                   "__and__", "__iand__", &SharedSketch::intersect);
  define_method<Intersecting>("intersect", &SharedSketch::intersect, "other"_a,
                              "Keeps every key that both filters hold.");
  define_method<Folding>(
      "fold", &SharedSketch::fold, "fpr"_a = nb::none(),
      "Shrinks as far as the rate allows, by default the one that was asked for.");
  base.def("merge", &SharedSketch::merge, "other"_a,
           "Adds all that another sketch of the same kind and seed has seen.")
      .def("can_merge", can_merge, "other"_a, "Whether the kind, seed, keys and shape allow that.")
      .def(
          "clear",
          [](SharedSketch& shared) {
            shared.write(lengthy, [](AnySketch& sketch) { sketch->clear(); });
          },
          "Forgets every key, and keeps the options.")
      .def("copy", copy, "An independent sketch with the same contents.")
      .def("__copy__", copy);
}

void define_storage(nb::module_& module, nb::class_<SharedSketch>& base) {
  module.def("_decode", from_bytes);
  module.def("load", load, "path"_a, "The sketch in a file, of whatever kind.");
  base.def("to_bytes", to_bytes, "The sketch as its file, which every front end reads.")
      .def(
          "save",
          [](const SharedSketch& shared, const std::filesystem::path& path) {
            shared.read([&](const AnySketch& sketch) { sketch->save(path); });
          },
          "path"_a, "Writes the file, and replaces an old one atomically.")
      .def("__reduce__", [](const SharedSketch& shared) {
        return nb::make_tuple(nb::module_::import_("sketchline").attr("from_bytes"),
                              nb::make_tuple(to_bytes(shared)));
      });
}

nb::object import_bytes(std::string_view format, nb::handle data,
                        const std::optional<std::string>& value_type,
                        std::optional<std::uint64_t> seed) {
  const nb::bytes bytes =
      PyUnicode_Check(data.ptr()) ? nb::bytes(data.attr("encode")()) : frozen(data);
  return object_of(import_sketch(format, span_of(bytes),
                                 {value_type_named(value_type.value_or("unstated")), seed}));
}

void define_exchange(nb::module_& module) {
  module.def("import_sketch", import_bytes, "format"_a, "data"_a, nb::kw_only(),
             "value_type"_a = nb::none(), "seed"_a = nb::none(),
             "Reads another system's sketch. It takes keys only if their value type is stated.");
  module.def(
      "export_sketch",
      [](std::string_view format, const SharedSketch& shared) {
        const auto bytes =
            shared.read([&](const AnySketch& sketch) { return export_sketch(format, *sketch); });
        return nb::bytes(bytes.data(), bytes.size());
      },
      "format"_a, "sketch"_a, "The bytes that the other system reads.");
}

void define_module(nb::module_& module) {
  nb::set_leak_warnings(false);
  watch_forks();
  nb::register_exception_translator(translate);
  module.attr("Error") = error_type();
  module.attr("__version__") = version();
  nb::class_<SharedSketch> base = define_classes(module);
  base.def("info", info, "Its parameters, state and health, by name.")
      .def("__repr__", repr)
      .def_prop_ro("seed",
                   [](const SharedSketch& shared) {
                     return shared.read(brief,
                                        [](const AnySketch& sketch) { return sketch->seed(); });
                   })
      .def_prop_ro(
          "size_bytes",
          [](const SharedSketch& shared) {
            return shared.read(brief, [](const AnySketch& sketch) { return sketch->size_bytes(); });
          },
          "The memory that holds its state.");
  define_adds();
  define_merges(base);
  define_storage(module, base);
  define_exchange(module);
  define_single_key_methods();
  define_answers();
}

}  // namespace
}  // namespace sketchline::python

NB_MODULE(_core, module) {
  sketchline::python::define_module(module);
}  // NOLINT: nanobind's own code.
