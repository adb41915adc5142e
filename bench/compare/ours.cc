#include "compare/ours.h"

namespace sketchline::bench {
namespace {

template <class T>
Keys view(std::span<const T> keys, const Hasher& hasher) {
  if constexpr (std::same_as<T, Flow>) {
    return Keys::fixed_width(std::as_bytes(keys), sizeof(Flow));
  } else if constexpr (std::same_as<T, Hash>) {
    return hasher.adopt(keys, {.numbers = true});
  } else {
    return keys;
  }
}

template <class T>
Key single(const T& key) {
  if constexpr (std::same_as<T, Flow>) {
    return Key::bytes(key);
  } else if constexpr (std::same_as<T, Hash>) {
    return key.bits;
  } else {
    return key;
  }
}

template <class Concrete>
struct Ours {
  static constexpr bool is_filter = std::derived_from<Concrete, Membership>;
  static constexpr bool is_counter = std::same_as<Concrete, CountMin>;

  template <class T>
  struct Library {
    using Answer = std::conditional_t<is_counter, std::uint64_t, std::uint8_t>;

    explicit Library(const typename Concrete::Options& options) : sketch(options) {}

    std::string name() const { return "Sketchline"; }
    std::size_t bytes() const { return sketch.size_bytes(); }
    void clear() { sketch.clear(); }
    void add_one(const T& key) { sketch.add(single(key)); }
    void add_many(std::span<const T> keys) { sketch.add(view(keys, sketch.hasher())); }

    Answer query_one(const T& key) const {
      if constexpr (is_filter) return sketch.contains(single(key));
      if constexpr (is_counter) return sketch.estimate(single(key));
      return 0;
    }
    void query_many(std::span<const T> keys, Answer* answers, std::size_t first) const {
      const std::span out(answers + first, keys.size());
      if constexpr (is_filter) sketch.contains(view(keys, sketch.hasher()), out);
      if constexpr (is_counter) sketch.estimate(view(keys, sketch.hasher()), out);
    }
    double distinct() const {
      if constexpr (!is_counter) return sketch.bounds().estimate;
      return 0;
    }

    Concrete sketch;
  };
};

}  // namespace

std::unique_ptr<Contender> our_sketch(const Batch& sample, const BloomFilter::Options& options) {
  return make_contender<Ours<BloomFilter>::Library>(sample, options);
}

std::unique_ptr<Contender> our_sketch(const Batch& sample, const CountMin::Options& options) {
  return make_contender<Ours<CountMin>::Library>(sample, options);
}

std::unique_ptr<Contender> our_sketch(const Batch& sample, const HyperLogLog::Options& options) {
  return make_contender<Ours<HyperLogLog>::Library>(sample, options);
}

std::unique_ptr<Contender> our_sketch(const Batch& sample, const ParquetBloom::Options& options) {
  return make_contender<Ours<ParquetBloom>::Library>(sample, options);
}

Keys keys_of(const Batch& batch, const Hasher& hasher) {
  return std::visit([&](auto keys) { return view(keys, hasher); }, batch);
}

}  // namespace sketchline::bench
