// One library's sketch behind a common face. The loops over keys are inside the virtual calls, so
// each library is inlined as its users would have it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compare/workload.h"

namespace sketchline::bench {

/// Keys per call that stands for the whole batch.
inline constexpr std::size_t whole_batch = SIZE_MAX / 2;

class Contender {
 public:
  virtual ~Contender() = default;

  virtual std::string name() const = 0;
  virtual std::size_t bytes() const = 0;
  virtual bool has_bulk_calls() const = 0;
  virtual void clear() = 0;
  virtual void add(const Batch& keys, std::size_t per_call) = 0;

  /// Leaves the answers in `scratch`, which has a word for each key, in the library's own format.
  virtual void query(const Batch& keys, std::size_t per_call, std::uint64_t* scratch) const = 0;
  /// The answers as numbers, for measuring errors rather than time.
  virtual std::vector<std::uint64_t> answers(const Batch& keys) const = 0;

  virtual double distinct() const = 0;
};

using Contenders = std::vector<std::unique_ptr<Contender>>;

/// Wraps a `Library`, which has `name`, `bytes`, `clear`, and any of these for keys of type `Key`:
/// `add_one`, `add_many`, `query_one`, `query_many`, `distinct`. Its answers have the type
/// `Answer`.
template <class Key, class Library>
class Adapter final : public Contender {
  using Answer = typename Library::Answer;
  using Rows = std::span<const Key>;

 public:
  template <class... Options>
  explicit Adapter(const Options&... options) : library_(options...) {}

  std::string name() const override { return library_.name(); }
  std::size_t bytes() const override { return library_.bytes(); }
  bool has_bulk_calls() const override { return bulk; }
  void clear() override { library_.clear(); }

  void add(const Batch& batch, std::size_t per_call) override {
    const Rows keys = std::get<Rows>(batch);
    if constexpr (bulk) {
      if (per_call > 1) {
        for (std::size_t first = 0; first < keys.size(); first += per_call) {
          library_.add_many(keys.subspan(first, std::min(per_call, keys.size() - first)));
        }
        return;
      }
    }
    for (const Key& key : keys) library_.add_one(key);
  }

  void query(const Batch& batch, std::size_t per_call, std::uint64_t* scratch) const override {
    const Rows keys = std::get<Rows>(batch);
    auto* const answers = reinterpret_cast<Answer*>(scratch);
    if constexpr (requires { library_.query_many(keys, answers, 0); }) {
      if (per_call > 1) {
        for (std::size_t first = 0; first < keys.size(); first += per_call) {
          library_.query_many(keys.subspan(first, std::min(per_call, keys.size() - first)), answers,
                              first);
        }
        return;
      }
    }
    if constexpr (requires { library_.query_one(keys[0]); }) {
      for (std::size_t i = 0; i < keys.size(); ++i) answers[i] = library_.query_one(keys[i]);
    }
  }

  std::vector<std::uint64_t> answers(const Batch& batch) const override {
    const std::size_t count = std::get<Rows>(batch).size();
    std::vector<std::uint64_t> scratch(count);
    query(batch, requires { Library::packs_answers; } ? 1 : whole_batch, scratch.data());
    const auto* const raw = reinterpret_cast<const Answer*>(scratch.data());
    return {raw, raw + count};
  }

  double distinct() const override {
    if constexpr (requires { library_.distinct(); }) return library_.distinct();
    return 0;
  }

 private:
  static constexpr bool bulk = requires(Library library, Rows keys) { library.add_many(keys); };

  Library library_;
};

/// A contender from `Library<Key>`, for the type of the keys in `sample`.
template <template <class> class Library, class... Options>
std::unique_ptr<Contender> make_contender(const Batch& sample, const Options&... options) {
  return std::visit(
      [&]<class Key>(std::span<const Key> /*keys*/) -> std::unique_ptr<Contender> {
        return std::make_unique<Adapter<Key, Library<Key>>>(options...);
      },
      sample);
}

}  // namespace sketchline::bench
