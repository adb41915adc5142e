// The methods that answer for batches of keys, or for the whole stream.
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <cstdlib>

#include "batches.h"
#include "classes.h"
#include "methods.h"
#include "values.h"

namespace sketchline::python {
namespace {

using namespace nb::literals;

/// One answer for each row of a source whose length is not known.
template <class Raw, class Shown = Raw>
class Answers {
 public:
  std::span<Raw> extend(std::size_t rows) {
    if (size_ + rows >= capacity_) {
      capacity_ = std::max(size_ + rows + 1, 2 * size_);
      void* const grown = std::realloc(data_.get(), capacity_ * sizeof(Raw));
      if (grown == nullptr) throw std::bad_alloc();
      std::ignore = data_.release();
      data_.reset(static_cast<Raw*>(grown));
    }
    return {data_.get() + std::exchange(size_, size_ + rows), rows};
  }

  nb::object array() && {
    extend(0);
    const nb::capsule owner(data_.get(), [](void* data) noexcept { std::free(data); });
    return nb::ndarray<nb::numpy, Shown, nb::ndim<1>>(data_.release(), {size_}, owner).cast();
  }

 private:
  std::unique_ptr<Raw, void (*)(void*)> data_{nullptr, std::free};
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// `decide(keys, flags)` for one key, as a bool, or for a batch, as an array.
template <class Decide>
nb::object flags_for(const SharedSketch& shared, nb::handle keys, Decide decide) {
  Answers<std::uint8_t, bool> flags;
  const bool single = is_single(keys);
  std::span<std::uint8_t> last;
  for_each_batch(
      single ? nb::make_tuple(keys) : keys, Destination::of(shared),
      [&](const Batch& batch) { decide(batch.keys, last = flags.extend(batch.keys.size())); });
  return single ? nb::bool_(last[0] != 0) : std::move(flags).array();
}

nb::object record(const char* type, const auto&... fields) {
  return call(nb::module_::import_("sketchline._records"), type, fields...);
}

template <class T>
nb::object object_of(const Interval<T>& bounds) {
  return record("Bounds", bounds.estimate, bounds.lower, bounds.upper, bounds.confidence);
}

void define_filters() {
  define_method<Membership>(
      "contains",
      [](const SharedSketch& shared, nb::handle keys) {
        return flags_for(shared, keys, [&](const Keys& some, std::span<std::uint8_t> found) {
          shared.read(SharedSketch::work_for(some.size()),
                      [&](const AnySketch& sketch) { sketch.contains(some, found); });
        });
      },
      "keys"_a.none(), "For each key, whether it may have been added. False is certain.");
  define_method<Removing>(
      "remove",
      [](SharedSketch& shared, nb::handle keys) {
        return flags_for(shared, keys, [&](const Keys& some, std::span<std::uint8_t> removed) {
          shared.write(SharedSketch::work_for(some.size()),
                       [&](AnySketch& sketch) { sketch.remove(some, removed); });
        });
      },
      "keys"_a.none(),
      "Takes out a key, or each of a batch, and says if it was there. Remove only keys "
      "that were added.");
}

/// The adds that say something of each key.
template <class Needed>
void define_telling_add(const char* name, void (Needed::*add)(const Keys&, std::span<std::uint8_t>),
                        const char* help) {
  const auto call = [add](SharedSketch& shared, nb::handle keys) {
    std::size_t rows = 0;
    nb::object flags = flags_for(shared, keys, [&](const Keys& some, std::span<std::uint8_t> out) {
      rows += some.size();
      shared.require_like_given(some);
      shared.write(SharedSketch::work_for(some.size()),
                   [&](AnySketch& sketch) { (sketch.require<Needed>().*add)(some, out); });
    });
    shared.count_added(rows);
    return flags;
  };
  define_method<Needed>(name, call, "keys"_a.none(), help);
}

void define_key_answers() {
  define_telling_add("add_if_new", &Deduplicating::add_if_new,
                     "Adds a key, or each of a batch, and says if it certainly was new.");
  define_telling_add("try_add", &Multiset::add,
                     "Adds a key, or each of a batch, and says if it had room.");
  define_method<Multiset>(
      "count",
      [](const SharedSketch& shared, nb::handle object) {
        const Key key = key_of(object);
        return shared.read(brief, [&](const AnySketch& sketch) {
          return sketch.asked_about<Multiset>(key.kind()).count(key);
        });
      },
      "key"_a, "The copies of a key. It may be too high, but never too low.");
  define_method<Frequency>(
      "count_bounds",
      [](const SharedSketch& shared, nb::handle object, double confidence) {
        const Key key = key_of(object);
        return object_of(shared.read(
            brief, [&](const AnySketch& sketch) { return sketch.count_bounds(key, confidence); }));
      },
      "key"_a, "confidence"_a = default_confidence,
      "The estimated count of a key, with its bounds.");
  define_method<Limiting>(
      "remaining",
      [](const SharedSketch& shared, nb::handle object) {
        const Key key = key_of(object);
        return shared.read(brief, [&](const AnySketch& sketch) {
          return sketch.require<Limiting>().remaining(key);
        });
      },
      "key"_a, "What the key could be admitted now.");
}

nb::object allow(SharedSketch& shared, Time time, nb::handle keys, nb::handle cost) {
  const std::uint64_t each = weight_of(cost);
  return flags_for(shared, keys, [&](const Keys& some, std::span<std::uint8_t> admitted) {
    const std::vector<std::uint64_t> costs(each != 1 ? some.size() : 0, each);
    shared.write(SharedSketch::work_for(some.size()),
                 [&](AnySketch& sketch) { sketch.allow(time, some, costs, admitted); });
  });
}

void define_times() {
  define_method<Timed>(
      "advance_to",
      [](SharedSketch& shared, Time time) {
        shared.write(lengthy, [&](AnySketch& sketch) { sketch.advance_to(time); });
      },
      "time"_a.noconvert(), "Moves the clock forward by any amount. Keys arrive at the clock.");
  define_method<Timed>(
      "reset_clock",
      [](SharedSketch& shared, Time time) {
        shared.write(lengthy, [&](AnySketch& sketch) { sketch.reset_clock(time); });
      },
      "time"_a.noconvert(),
      "Sets the clock, even back. Every key that it holds counts as arriving then.");
  define_method<Limiting>(
      "allow", allow, "time"_a.noconvert(), "keys"_a.none(), "cost"_a = 1,
      "Admits a request, or each of a batch, if its cost fits in what its key has left.");
}

nb::list items_of(const TopKeys& top) {
  nb::list items;
  for (const auto& [key, bounds] : top.items) {
    items.append(
        record("Item", python::object_of(key), bounds.estimate, bounds.lower, bounds.upper));
  }
  return items;
}

nb::list top(const SharedSketch& shared, std::size_t count) {
  return items_of(shared.read([&](const AnySketch& sketch) { return sketch.top(count); }));
}

nb::list above(const SharedSketch& shared, double share, bool certain) {
  using enum HeavyHitters::Avoid;
  return items_of(shared.read([&](const AnySketch& sketch) {
    return sketch.require<HeavyHitters>().above(share, certain ? false_positives : false_negatives);
  }));
}

nb::object estimate_intersection(const SharedSketch& shared, const SharedSketch& other,
                                 double confidence) {
  Bounds both{};
  shared.read_with(other, [&](const AnySketch& own, const AnySketch& theirs) {
    both = own.require<Overlap>().estimate_intersection(*theirs, confidence);
  });
  return object_of(both);
}

nb::object group(const SharedSketch& shared, nb::handle object) {
  const Key name = key_of(object);
  auto part =
      shared.read([&](const AnySketch& sketch) { return sketch.require<Grouping>().get(name); });
  return part ? python::object_of(std::move(*part)) : nb::none();
}

nb::list sample(const SharedSketch& shared) {
  nb::list keys;
  for (const KeyValue& key : shared.read([](const AnySketch& sketch) { return sketch.sample(); }))
    keys.append(python::object_of(key));
  return keys;
}

nb::dict groups(const SharedSketch& shared) {
  auto all = shared.read([](const AnySketch& sketch) {
    std::vector<std::pair<KeyValue, AnySketch>> copies;
    sketch.require<Grouping>().for_each(
        [&](const Key& name, const AnySketch& part) { copies.emplace_back(name.value(), part); });
    return copies;
  });
  nb::dict by_name;
  for (auto& [name, part] : all)
    by_name[python::object_of(name)] = python::object_of(std::move(part));
  return by_name;
}

void define_quantiles() {
  const auto quantile = [](const SharedSketch& shared, double q) {
    return shared.read(brief, [&](const AnySketch& sketch) { return sketch.quantile(q); });
  };
  define_method<Quantiles>(
      "quantile",
      [=](const SharedSketch& shared, double q) { return quantile(shared, q).estimate; }, "q"_a,
      "The estimated value at index floor(q * (n - 1)) of the sorted values.");
  define_method<Quantiles>(
      "quantile_bounds",
      [=](const SharedSketch& shared, double q) { return object_of(quantile(shared, q)); }, "q"_a,
      "The same, with bounds that are certain.");
  const auto rank = [](const SharedSketch& shared, double value) {
    return shared.read(brief, [&](const AnySketch& sketch) { return sketch.rank(value); });
  };
  define_method<Quantiles>(
      "rank",
      [=](const SharedSketch& shared, double value) { return rank(shared, value).estimate; },
      "value"_a, "The estimated share of the values that are at most this one.");
  define_method<Quantiles>(
      "rank_bounds",
      [=](const SharedSketch& shared, double value) { return object_of(rank(shared, value)); },
      "value"_a, "The same, with bounds that are certain.");
}

void define_summaries() {
  define_method<Cardinality>(
      "bounds",
      [](const SharedSketch& shared, double confidence) {
        return object_of(
            shared.read([&](const AnySketch& sketch) { return sketch.distinct(confidence); }));
      },
      "confidence"_a = default_confidence,
      "The estimated number of different keys, with its bounds.");
  define_method<Overlap>("estimate_intersection", estimate_intersection, "other"_a,
                         "confidence"_a = default_confidence,
                         "The estimated number of keys in both, with its bounds.");
  define_method<HeavyHitters>(
      "above", above, "share"_a, nb::kw_only(), "certain"_a = false,
      "The keys that may have more than this share of the weight, or that certainly have.");
  define_method<HeavyHitters>("top", top, "count"_a = 10,
                              "The commonest keys, each with its estimated count and bounds.");
  define_method<Sampling>("sample", sample, "The keys that were drawn, in the stream's order.");
  define_method<Weighted>(
      "total",
      [](const SharedSketch& shared) {
        return shared.read(brief, [](const AnySketch& sketch) { return sketch.total(); });
      },
      "The exact sum of the weights.");
  define_method<Grouping>("get", group, "group"_a, "A copy of one group's sketch, or None.");
  define_method<Grouping>("groups", groups, "A copy of each group's sketch, by its name.");
  define_method<Grouping>(
      "set_by",
      [](SharedSketch& shared, const std::string& columns) {
        shared.write(brief, [&](AnySketch& sketch) { sketch.require<Grouping>().set_by(columns); });
      },
      "columns"_a, "Says that the groups are those of other columns, to merge with those.");
}

}  // namespace

nb::object estimate_each(const SharedSketch& sketch, nb::handle keys) {
  Answers<std::uint64_t> counts;
  for_each_batch(keys, Destination::of(sketch), [&](const Batch& batch) {
    const std::span<std::uint64_t> out = counts.extend(batch.keys.size());
    sketch.read(SharedSketch::work_for(out.size()),
                [&](const AnySketch& any) { any.query(batch.keys, out); });
  });
  return std::move(counts).array();
}

void define_answers() {
  define_filters();
  define_key_answers();
  define_times();
  define_quantiles();
  define_summaries();
}

}  // namespace sketchline::python
