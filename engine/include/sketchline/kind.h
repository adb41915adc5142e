// The description of a kind of sketch, from which front ends build themselves.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "sketchline/abilities.h"

namespace sketchline {

namespace detail {
struct Factory;
struct Field;
}  // namespace detail

using Value = std::variant<bool, std::uint64_t, double, std::string>;

/// Values for a kind's parameters, by name.
using Arguments = std::map<std::string, Value, std::less<>>;

/// One field of a kind's `Options`, under the same name.
struct Parameter {
  enum class Type : std::uint8_t { flag, count, real, word };
  /// A plan may choose those that set the size or the error. Some take the place of a capacity.
  enum class Role : std::uint8_t { other, sets_size, replaces_capacity };

  std::string_view name;
  Type type;
  std::string_view help;
  Role role = Role::other;
  const detail::Field* field = nullptr;
};

/// One fact about a sketch, for display.
struct Property {
  std::string_view name;
  Value value;
};

struct Kind {
  std::string_view name;
  std::string_view class_name;
  std::string_view summary;
  std::span<const Parameter> parameters = {};
  /// For a `Foreign` kind, the kind of ours that does the same job.
  const Kind* stands_for = nullptr;

  // The rest follows from its class.
  AbilitySet abilities = 0;
  bool takes_seed = false;
  bool has_plan = false;
  const detail::Factory* factory = nullptr;

  /// Whether its sketches can have the ability. With some options, one may still lack it.
  template <class Some>
  bool has() const noexcept {
    return (abilities & ability_set<Some>) != 0;
  }

  /// Whether the arguments leave a capacity to be given, or to be counted from the keys.
  bool needs_capacity(const Arguments& arguments) const;
};

using Kinds = std::span<const Kind* const>;

}  // namespace sketchline
