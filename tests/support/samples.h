// A small, fixed sketch of each stored form.
#pragma once

#include "support/variants.h"

namespace sketchline::test {

inline std::vector<Variant> foreign_variants() {
  const Value integers = std::string("int64");
  return {
      {"parquet", "parquet-bloom", {{"value_type", integers}, {"bytes", 96.0}}},
      {"redis", "redis-hll", {}},
      {"datasketches", "datasketches-hll", {{"value_type", integers}, {"precision", 9.0}}},
      {"postgres", "postgres-hll", {{"value_type", integers}, {"precision", 8.0}}},
  };
}

inline std::vector<Variant> stored_variants() {
  std::vector<Variant> all = variants();
  for (const std::string kind : {"hll", "ddsketch"})
    all.push_back({"grouped_" + kind, "grouped", {{"of", kind}}});
  all.push_back({"grouped_top_k", "grouped", {{"of", std::string("top-k")}}, false});
  for (Variant& variant : foreign_variants()) all.push_back(std::move(variant));
  return all;
}

/// Those, and wrappers of the kinds that have other abilities or change their form.
inline std::vector<Variant> contract_variants() {
  std::vector<Variant> all = stored_variants();
  const auto wrap = [&](const std::string& wrapper, const std::string& kind, Arguments arguments,
                        bool ignores_order) {
    arguments["of"] = kind;
    if (wrapper == "window") arguments["length"] = 2.0;
    std::string name = wrapper + "_of_" + kind;
    std::replace(name.begin(), name.end(), '-', '_');
    all.push_back({name, wrapper, arguments, ignores_order});
  };
  wrap("window", "counting-bloom", {{"capacity", 400.0}}, true);
  wrap("window", "hll", {{"precision", 8.0}}, true);
  wrap("window", "ddsketch", {}, true);
  wrap("window", "reservoir", {{"capacity", 10.0}}, false);
  wrap("grouped", "count-min", {{"width", 16.0}, {"top", 2.0}}, false);
  wrap("grouped", "exaloglog", {{"precision", 5.0}}, true);
  all.push_back({"ddsketch_fine", "ddsketch", {{"relative_error", 1e-5}}});
  return all;
}

inline AnySketch sample_of(const Variant& variant, int rounds) {
  AnySketch sketch = variant.make({}, find_kind(variant.kind).takes_seed ? 7 : default_seed);
  for (int i = 0; sketch.has<Foreign>() && i < rounds; ++i) sketch.add(i - 5);
  if (sketch.has<Foreign>()) return sketch;
  auto* const groups = sketch.get_if<Grouped>();
  const bool takes_strings = !answering(sketch).has<Quantiles>();
  for (int i = 0; i < rounds; ++i) {
    const std::string text(static_cast<std::size_t>(3 * i), 'k');
    const std::array<Key, 3> all{i - 5, i / 4.0, text};
    const Keys keys = Keys(all).slice(0, takes_strings ? 3 : 2);
    if (groups == nullptr) {
      put(sketch, keys);
    } else {
      groups->add(Keys(std::array<Key, 3>{"all", i % 9, -1 - i / 10}).slice(0, keys.size()), keys);
    }
  }
  return sketch;
}

}  // namespace sketchline::test
