// How each released file was made, and the questions that were put to it. The files depend on
// these recipes, so add to them, but change none.
#pragma once

#include <sketchline/sketchline.h>

#include <cmath>
#include <functional>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

namespace sketchline::test {

struct Recipe {
  std::string name;
  std::string kind;
  Arguments arguments;
  int rows;
  /// Gives the filled sketch a form that adds alone do not.
  std::function<void(AnySketch&)> finish = {};

  friend std::ostream& operator<<(std::ostream& out, const Recipe& recipe) {
    return out << recipe.name;
  }
};

inline Value word(const char* text) { return std::string(text); }

/// Skewed integers of both signs, with a real and a string now and then where the kind takes them.
inline KeyValue row_key(const AnySketch& sketch, int row) {
  const int id = row % 3 == 0 ? row % 5 : row;
  if (!sketch.has<Foreign>() && row % 11 == 10) return id + 0.25;
  if (!sketch.has<Foreign>() && !sketch.has<Quantiles>() && row % 7 == 1)
    return "key " + std::to_string(id);
  return std::int64_t{id - 2};
}

inline AnySketch cook(const Recipe& recipe, int first_row = 0) {
  AnySketch sketch(recipe.kind, recipe.arguments,
                   find_kind(recipe.kind).takes_seed ? 7 : default_seed);
  auto* const groups = sketch.get_if<Grouped>();
  for (int row = first_row; row < first_row + recipe.rows; ++row) {
    const KeyValue value = row_key(groups != nullptr ? groups->model() : sketch, row);
    const std::array key{Key::of(value)};
    const std::array group{row % 20 == 0 ? Key(row % 3) : Key("large")};
    if (sketch.has<Timed>() && row % 10 == 0) sketch.advance_to(1000 + row % 200 / 10 + row / 200);
    groups != nullptr ? groups->add(group, key) : sketch.add(key);
  }
  if (recipe.finish) recipe.finish(sketch);
  return sketch;
}

inline std::vector<Recipe> filter_recipes() {
  const auto fold = [](AnySketch& sketch) { sketch.get_if<BloomFilter>()->fold(); };
  const auto intersect = [](AnySketch& sketch) {
    BloomFilter some({.capacity = 300, .seed = 7});
    for (int key = 0; key < 20; ++key) some.add(key);
    sketch.get_if<BloomFilter>()->intersect(some);
  };
  return {
      {"bloom_empty", "bloom", {{"capacity", 300.0}}, 0},
      {"bloom_narrow", "bloom", {{"capacity", 2000.0}}, 200},
      {"bloom_wide", "bloom", {{"bits", 4096.0}, {"probes", 8.0}}, 200},
      {"bloom_two_narrow", "bloom", {{"capacity", 4000.0}, {"fpr", 2e-4}}, 200},
      {"bloom_two_wide", "bloom", {{"bits", 8192.0}, {"probes", 16.0}}, 200},
      {"bloom_three", "bloom", {{"capacity", 500.0}, {"fpr", 1e-9}}, 200},
      {"bloom_classic", "bloom", {{"bits", 2001.0}, {"probes", 5.0}}, 200},
      {"bloom_folded", "bloom", {{"capacity", 100'000.0}}, 20, fold},
      {"bloom_intersected", "bloom", {{"capacity", 300.0}}, 200, intersect},
      {"cuckoo", "cuckoo", {{"capacity", 300.0}}, 30},
      {"cuckoo_long", "cuckoo", {{"capacity", 300.0}, {"fpr", 1e-9}}, 30},
      {"counting", "counting-bloom", {{"capacity", 300.0}}, 200},
      {"counting_several", "counting-bloom", {{"capacity", 300.0}, {"fpr", 1e-6}}, 200},
      {"scalable", "scalable-bloom", {{"capacity", 8.0}}, 200},
  };
}

inline std::vector<Recipe> counter_recipes() {
  const auto widen = [](AnySketch& sketch) { sketch.add(3, std::uint64_t{1} << 40); };
  const auto extremes = [](AnySketch& sketch) {
    sketch.add(std::array{std::nan(""), HUGE_VAL, -1e300, 1e-320});
  };
  const Value blocked = word("blocked");
  return {
      {"count_min_classic", "count-min", {{"width", 51.0}, {"depth", 3.0}}, 200},
      {"count_min_blocked", "count-min", {{"width", 64.0}, {"layout", blocked}}, 200},
      {"count_min_plain", "count-min", {{"width", 64.0}, {"update", word("plain")}}, 200},
      {"count_min_wide", "count-min", {{"width", 32.0}, {"wide", true}}, 200},
      {"count_min_widened", "count-min", {{"width", 32.0}, {"layout", blocked}}, 200, widen},
      {"count_min_top", "count-min", {{"epsilon", 0.05}, {"top", 5.0}}, 200},
      {"hll_empty", "hll", {}, 0},
      {"hll_sparse", "hll", {}, 200},
      {"hll_dense", "hll", {{"precision", 8.0}}, 2000},
      {"hll_started_dense", "hll", {{"precision", 8.0}, {"dense", true}}, 5},
      {"exaloglog_sparse", "exaloglog", {}, 200},
      {"exaloglog_dense", "exaloglog", {{"precision", 6.0}}, 2000},
      {"top_k_exact", "top-k", {}, 50},
      {"top_k_pruned", "top-k", {{"capacity", 12.0}}, 400},
      {"ddsketch_empty", "ddsketch", {}, 0},
      {"ddsketch_few", "ddsketch", {}, 41, extremes},
      {"ddsketch_many", "ddsketch", {{"relative_error", 0.05}}, 2001},
      {"ddsketch_fine", "ddsketch", {{"relative_error", 1e-5}}, 101},
      {"t_digest_few", "t-digest", {}, 41, extremes},
      {"t_digest_many", "t-digest", {{"compression", 10.0}}, 2001},
      {"reservoir_filling", "reservoir", {{"capacity", 30.0}}, 20},
      {"reservoir_full", "reservoir", {{"capacity", 10.0}}, 200, widen},
  };
}

inline std::vector<Recipe> composite_recipes() {
  const auto window = [](const char* kind, Arguments arguments) {
    arguments.insert({{"of", word(kind)}, {"length", 60.0}, {"panes", 6.0}});
    return arguments;
  };
  const auto move_on = [](AnySketch& sketch) { sketch.advance_to(1070); };
  return {
      {"window_unstarted", "window", window("hll", {}), 0},
      {"window_bloom", "window", window("bloom", {{"capacity", 400.0}}), 200, move_on},
      {"window_guarded", "window", window("hll", {{"max_jump", 100.0}}), 200},
      {"window_top_k", "window", window("top-k", {{"capacity", 7.0}}), 200},
      {"window_ddsketch", "window", window("ddsketch", {}), 200},
      {"window_reservoir", "window", window("reservoir", {{"capacity", 5.0}}), 200},
      {"rate_limiter", "rate-limiter", {{"limit", 50.0}, {"length", 60.0}, {"traffic", 99.0}}, 200},
      {"grouped_hll", "grouped", {{"of", word("hll")}, {"precision", 6.0}}, 200},
      {"grouped_dense", "grouped", {{"of", word("hll")}, {"precision", 6.0}, {"dense", true}}, 200},
      {"grouped_labelled", "grouped", {{"of", word("exaloglog")}, {"label", word("hour")}}, 200},
      {"grouped_top_k", "grouped", {{"of", word("top-k")}, {"capacity", 12.0}}, 200},
      {"grouped_count_min",
       "grouped",
       {{"of", word("count-min")}, {"width", 32.0}, {"top", 3.0}},
       200},
      {"grouped_ddsketch", "grouped", {{"of", word("ddsketch")}}, 200},
      {"grouped_t_digest", "grouped", {{"of", word("t-digest")}, {"compression", 10.0}}, 200},
  };
}

inline std::vector<Recipe> foreign_recipes() {
  const Arguments integers{{"value_type", word("int64")}, {"precision", 9.0}};
  return {
      {"parquet", "parquet-bloom", {{"value_type", word("int32")}, {"bytes", 512.0}}, 200},
      {"redis_sparse", "redis-hll", {}, 200},
      {"redis_dense", "redis-hll", {}, 9000},
      {"datasketches_list", "datasketches-hll", integers, 5},
      {"datasketches_set", "datasketches-hll", integers, 40},
      {"datasketches_registers", "datasketches-hll", integers, 2000},
      {"postgres_empty", "postgres-hll", integers, 0},
      {"postgres_explicit", "postgres-hll", integers, 20},
      {"postgres_sparse", "postgres-hll", integers, 150},
      {"postgres_full", "postgres-hll", integers, 2000},
  };
}

inline std::vector<Recipe> recipes() {
  std::vector<Recipe> all;
  for (const auto list : {filter_recipes, counter_recipes, composite_recipes, foreign_recipes}) {
    for (Recipe& recipe : list()) all.push_back(std::move(recipe));
  }
  return all;
}

/// Every answer that the sketch has, on one line. Reals have fewer digits than differ between
/// maths libraries.
inline std::string interview(const AnySketch& sketch) {
  std::ostringstream out;
  out.precision(10);
  const auto show_key = [&](const KeyValue& key) {
    std::visit([&](const auto& held) { out << ' ' << held; }, key);
  };
  const auto show = [&](const auto& bounds) {
    out << ' ' << bounds.estimate << " (" << bounds.lower << ' ' << bounds.upper << ')';
  };
  out << sketch.kind().name << " of " << to_string(sketch->key_kinds());
  if (sketch.has<Weighted>()) out << "; total " << sketch.total();
  if (sketch.has<Cardinality>()) out << "; distinct", show(sketch.distinct());
  if (sketch.has<Membership>() || sketch.has<Frequency>()) out << "; keys";
  for (int row = 0; row < 260 && (sketch.has<Membership>() || sketch.has<Frequency>());
       row += row < 16 ? 1 : 8) {
    const KeyValue key = row_key(sketch, row);
    if (Key::of(key).kind().overlaps(sketch->key_kinds())) out << ' ' << sketch.query(Key::of(key));
  }
  for (const auto& item : sketch.has<HeavyHitters>() ? sketch.top(3).items : TopKeys().items)
    out << "; top", show_key(item.key), show(item.count);
  for (const double q : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    if (sketch.has<Quantiles>() && sketch.total() != 0) out << "; q" << q, show(sketch.quantile(q));
  }
  if (sketch.has<Sampling>()) out << "; sample";
  for (const KeyValue& key : sketch.has<Sampling>() ? sketch.sample() : std::vector<KeyValue>())
    show_key(key);
  if (const auto* groups = sketch.get_if<Grouped>()) {
    groups->for_each([&](const Key& name, const AnySketch& part) {
      out << "; group", show_key(name.value()), out << " [" << interview(part) << ']';
    });
  }
  return out.str();
}

}  // namespace sketchline::test
