// One sketch for each group of a stream, as with GROUP BY.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "sketchline/any_sketch.h"

namespace sketchline {

namespace detail {
class Groups;
}

/// Holds distinct counters, lists of top keys or quantile sketches. A group of up to 32 different
/// keys is only a list of them, or of their hashes if the kind needs no more, so it takes about 80
/// bytes and 9 to 13 for each key. Its bytes are independent of order if those of the kind are.
///
/// `merge` needs the same kind, parameters, label and `by`, and a kind of name in common: 200 and
/// "200" are different groups.
class Grouped final : public SketchOf<Grouped, Grouping, Weighted, Merging> {
 public:
  struct Options {
    /// What the groups are, such as "hour", in up to 255 bytes.
    std::string label = {};
    std::pmr::memory_resource* memory = system_memory();
    /// The columns that name the groups, in up to 4,096 bytes. If it is empty, they may be any.
    std::string by = {};
  };

  /// `model` gives the kind, size and seed of every group, but not its keys.
  explicit Grouped(const Sketch& model);
  Grouped(const Sketch& model, const Options& options);
  Grouped(const Grouped& other);
  Grouped(Grouped&&) noexcept;
  Grouped& operator=(const Grouped& other) { return *this = Grouped(other); }
  Grouped& operator=(Grouped&&) noexcept;
  ~Grouped() override;

  /// Adds each key to the group in its row. A row is skipped if either is null. Throws, and changes
  /// nothing, if the total of all groups would pass 2^64 - 1. If there is no memory to grow, the
  /// rows before that point are counted.
  void add(const Keys& groups, const Keys& keys) override { add_rows(groups, keys, nullptr); }
  void add(const Keys& groups, const Keys& keys, Weights weights) override;

  /// A copy of one group's sketch, or nothing if it has had no key.
  std::optional<AnySketch> get(const KeyRef& group) const override;

  /// Calls `visit(group, sketch)` for each group: numbers by value, strings of digits by value, and
  /// then other strings by their bytes. The arguments are valid until it returns.
  void for_each(const std::function<void(const Key&, const AnySketch&)>& visit) const override;

  /// An empty sketch like those of the groups.
  const AnySketch& model() const noexcept override { return model_; }
  const std::string& label() const noexcept { return label_; }
  const std::string& by() const noexcept override { return by_; }
  /// Says that the groups are those of other columns, so that they merge with those.
  void set_by(std::string columns) override;
  /// Whether its groups are named by numbers, by strings or by both.
  KeyKinds name_kinds() const noexcept override;
  std::size_t group_count() const noexcept;
  /// Takes time in proportion to the number of groups.
  std::size_t size_bytes() const noexcept override;

  static const Kind description;

 private:
  static std::unique_ptr<Sketch> decode(detail::Decoder& in);

  const Ability* find_ability(AbilitySet wanted) const noexcept override;
  MergeCheck compare_shape(const Sketch& same_kind) const override;
  void merge_state(const Sketch& same_kind) override;
  void clear_state() noexcept override;
  void encode(detail::Encoder& out) const override;
  std::vector<Property> properties() const override;
  std::uint64_t total() const override { return total_; }

  void add_rows(const Keys& groups, const Keys& keys, const std::uint64_t* weights);

  AnySketch model_;
  std::unique_ptr<detail::Groups> groups_;
  std::string label_;
  std::string by_;
  std::uint64_t total_ = 0;
};

template <>
detail::Accepted detail::accepted_by<Grouped>() noexcept;

}  // namespace sketchline
