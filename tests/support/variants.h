// One sketch for each form of each kind: every path through the kernels and the file format.
#pragma once

#include <sketchline/sketchline.h>

#include <ostream>
#include <string>
#include <vector>

namespace sketchline::test {

struct Variant {
  std::string name;
  std::string kind;
  Arguments arguments;
  /// Whether its bytes are independent of the order of keys and merges.
  bool ignores_order = true;

  template <class Some>
  bool has() const {
    return make().has<Some>();
  }
  /// Whether any two of its sketches can merge.
  bool merges() const { return has<Merging>() && !has<Multiset>(); }
  bool takes_strings() const { return !has<Quantiles>(); }
  /// Whether it is a Count-Min table and nothing more, so that merging only adds counters.
  bool is_bare_table() const { return kind == "count-min" && !arguments.contains("top"); }

  AnySketch make(const Runtime& runtime = {}, std::uint64_t seed = default_seed) const {
    return {kind, arguments, seed, runtime};
  }

  friend std::ostream& operator<<(std::ostream& out, const Variant& variant) {
    return out << variant.name;
  }
};

inline std::vector<Variant> table_variants() {
  const Value blocked = std::string("blocked");
  const Value plain = std::string("plain");
  return {
      {"bloom_narrow", "bloom", {{"capacity", 2000.0}, {"fpr", 0.01}}},
      {"bloom_wide", "bloom", {{"bits", 8192.0}, {"probes", 8.0}}},
      {"bloom_two_narrow", "bloom", {{"capacity", 4000.0}, {"fpr", 2e-4}}},
      {"bloom_two_wide", "bloom", {{"bits", 8192.0}, {"probes", 16.0}}},
      {"bloom_three", "bloom", {{"capacity", 500.0}, {"fpr", 1e-9}}},
      {"bloom_classic", "bloom", {{"bits", 9001.0}, {"probes", 5.0}}},
      {"count_min_classic", "count-min", {{"width", 101.0}, {"depth", 4.0}}, false},
      {"count_min_three_rows", "count-min", {{"width", 50.0}, {"depth", 3.0}}, false},
      {"count_min_blocked",
       "count-min",
       {{"width", 104.0}, {"depth", 4.0}, {"layout", blocked}},
       false},
      {"count_min_six_rows",
       "count-min",
       {{"width", 48.0}, {"depth", 6.0}, {"layout", blocked}},
       false},
      {"count_min_deep",
       "count-min",
       {{"width", 8.0}, {"depth", 64.0}, {"layout", blocked}},
       false},
      {"count_min_wide",
       "count-min",
       {{"width", 64.0}, {"layout", blocked}, {"wide", true}},
       false},
      {"count_min_plain", "count-min", {{"width", 64.0}, {"layout", blocked}, {"update", plain}}},
      {"count_min_plain_classic",
       "count-min",
       {{"width", 77.0}, {"depth", 5.0}, {"update", plain}}},
      {"count_min_top", "count-min", {{"width", 64.0}, {"top", 5.0}}, false},
  };
}

inline std::vector<Variant> other_variants() {
  return {
      {"top_k_small", "top-k", {{"capacity", 7.0}}, false},
      {"top_k_default", "top-k", {}, false},
      {"ddsketch", "ddsketch", {}},
      {"ddsketch_coarse", "ddsketch", {{"relative_error", 0.5}}},
      {"t_digest", "t-digest", {}, false},
      {"t_digest_coarse", "t-digest", {{"compression", 10.0}}, false},
      {"reservoir", "reservoir", {{"capacity", 10.0}}, false},
      {"exaloglog_smallest", "exaloglog", {{"precision", 4.0}}},
      {"exaloglog_default", "exaloglog", {}},
      {"cuckoo", "cuckoo", {{"capacity", 3000.0}}, false},
      {"cuckoo_long", "cuckoo", {{"capacity", 500.0}, {"fpr", 1e-9}}, false},
      {"counting", "counting-bloom", {{"capacity", 500.0}}},
      {"counting_several", "counting-bloom", {{"capacity", 300.0}, {"fpr", 1e-6}}},
      {"scalable", "scalable-bloom", {{"capacity", 1.0}}, false},
      {"window_bloom",
       "window",
       {{"of", std::string("bloom")}, {"length", 2.0}, {"capacity", 400.0}}},
      {"window_top_k",
       "window",
       {{"of", std::string("top-k")}, {"length", 3.0}, {"capacity", 7.0}},
       false},
      {"rate_limiter",
       "rate-limiter",
       {{"limit", 1e15}, {"length", 1.0}, {"traffic", 100.0}},
       false},
      {"hll_smallest", "hll", {{"precision", 4.0}}},
      {"hll_small", "hll", {{"precision", 8.0}}},
      {"hll_default", "hll", {}},
      {"hll_dense", "hll", {{"precision", 5.0}, {"dense", true}}},
  };
}

inline std::vector<Variant> variants() {
  std::vector<Variant> all = table_variants();
  for (Variant& variant : other_variants()) all.push_back(std::move(variant));
  return all;
}

/// The sketch, or the model of its groups.
inline const AnySketch& answering(const AnySketch& sketch) {
  const auto* const groups = sketch.get_if<Grouped>();
  return *(groups != nullptr ? &groups->model() : &sketch);
}

/// Adds the keys. A cuckoo filter takes those that it has room for. Among groups, a key's hash
/// picks a large one or one of many small ones.
inline void put(AnySketch& sketch, const Keys& keys, Weights weights = {}) {
  if (auto* const groups = sketch.get_if<Grouped>()) {
    std::vector<Hash> hashes(keys.size());
    Hasher().hash(keys, hashes);
    std::vector<std::uint64_t> names;
    for (const Hash hash : hashes) names.push_back(hash.bits % 8 == 0 ? hash.bits % 997 : 1000);
    return weights.empty() ? groups->add(names, keys) : groups->add(names, keys, weights);
  }
  if (!weights.empty()) return sketch.add(keys, weights);
  auto* const cuckoo = sketch.get_if<CuckooFilter>();
  if (cuckoo == nullptr) return sketch.add(keys);
  std::vector<std::uint8_t> added(keys.size());
  cuckoo->add(keys, added);
}

/// The answer for each key, or nothing from a kind that answers no questions about keys.
inline std::vector<std::uint64_t> key_answers(const AnySketch& sketch, const Keys& keys) {
  if (!sketch.has<Querying>()) return {};
  std::vector<std::uint64_t> result(keys.size(), 7);
  sketch.query(keys, result);
  return result;
}

/// Those, and then all that it says about the whole stream, to compare with another sketch's.
inline std::vector<std::uint64_t> answers(const AnySketch& sketch, const Keys& keys) {
  std::vector<std::uint64_t> all = key_answers(sketch, keys);
  const auto note = [&](const KeyRef& value) { all.push_back(Hasher().hash(value).bits); };
  const auto note_bounds = [&](const auto& bounds) {
    for (const auto value : {bounds.estimate, bounds.lower, bounds.upper}) note(value);
  };
  if (sketch.has<Weighted>()) note(sketch.total());
  if (sketch.has<Cardinality>()) note_bounds(sketch.distinct());
  for (const double q : {0.0, 0.3, 0.99}) {
    if (sketch.has<Quantiles>() && sketch.total() != 0) note_bounds(sketch.quantile(q));
  }
  for (const TopKeys::Item& item : (sketch.has<HeavyHitters>() ? sketch.top(3) : TopKeys()).items) {
    note(Key::of(item.key));
    note_bounds(item.count);
  }
  for (const KeyValue& key : sketch.has<Sampling>() ? sketch.sample() : std::vector<KeyValue>())
    note(Key::of(key));
  if (const auto* const groups = sketch.get_if<Grouped>()) {
    groups->for_each([&](const Key& name, const AnySketch& part) {
      note(name);
      for (const std::uint64_t answer : answers(part, keys.slice(0, 0))) all.push_back(answer);
    });
  }
  return all;
}

}  // namespace sketchline::test
