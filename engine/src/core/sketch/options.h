// Between a kind's `Options` and the named values that front ends have. A kind declares each option
// once, as `option<&Options::field>(name, help)`; its type and default follow from the field.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/fail.h"
#include "sketchline/kind.h"
#include "sketchline/layout.h"
#include "sketchline/runtime.h"

namespace sketchline::detail {

/// Specialised for each enum of options: its `names`, in order.
template <class Enum>
struct Choices;
template <>
struct Choices<Layout> {
  static constexpr std::array<std::string_view, 3> names{"automatic", "blocked", "classic"};
};

template <class Enum>
std::string name_of(Enum choice) {
  return std::string(Choices<Enum>::names[std::to_underlying(choice)]);
}

/// A value that was given under a name. Each conversion throws if it is of another type.
struct Argument {
  std::string_view name;
  const Value& value;

  bool flag() const;
  double real() const;
  std::uint64_t count(std::uint64_t most = UINT64_MAX) const;
  std::int64_t whole() const;
  const std::string& word() const;
  /// The place of its word among the choices.
  std::size_t choice(std::span<const std::string_view> choices) const;

  template <class T>
  T as() const {
    if constexpr (std::same_as<T, bool>) {
      return flag();
    } else if constexpr (std::same_as<T, double>) {
      return real();
    } else if constexpr (std::same_as<T, std::int64_t>) {
      return whole();
    } else if constexpr (std::integral<T>) {
      return static_cast<T>(count(std::numeric_limits<T>::max()));
    } else if constexpr (std::same_as<T, std::string>) {
      return word();
    } else if constexpr (requires { Choices<T>::named; }) {
      return Choices<T>::named(word());
    } else {
      return static_cast<T>(choice(Choices<T>::names));
    }
  }
};

template <class T>
std::optional<T> argument(const Arguments& arguments, std::string_view name) {
  const auto found = arguments.find(name);
  if (found == arguments.end()) return {};
  return Argument{name, found->second}.as<T>();
}

/// One field of some `Options`.
struct Field {
  void (*set)(void* options, Argument argument);
  std::optional<Value> (*get)(const void* options);
};

template <auto Member>
struct FieldOf;

template <class Options, class Held, Held Options::* Member>
struct FieldOf<Member> {
  template <class T>
  static T unwrapped(std::optional<T>);
  using T = decltype(unwrapped(std::optional(std::declval<Held>())));

  static constexpr Parameter::Type type = std::same_as<T, bool>            ? Parameter::Type::flag
                                          : OneOf<T, double, std::int64_t> ? Parameter::Type::real
                                          : std::integral<T>               ? Parameter::Type::count
                                                                           : Parameter::Type::word;

  static void set(void* options, Argument argument) {
    static_cast<Options*>(options)->*Member = argument.as<T>();
  }
  static std::optional<Value> get(const void* options) {
    return std::optional<T>(static_cast<const Options*>(options)->*Member)
        .transform([](T held) -> Value {
          if constexpr (std::is_enum_v<T>) {
            return name_of(held);
          } else if constexpr (type == Parameter::Type::count) {
            return static_cast<std::uint64_t>(held);
          } else if constexpr (type == Parameter::Type::real) {
            return static_cast<double>(held);
          } else {
            return held;
          }
        });
  }
  static constexpr Field field{set, get};
};

template <auto Member>
constexpr Parameter option(std::string_view name, std::string_view help,
                           Parameter::Role role = Parameter::Role::other) {
  return {name, FieldOf<Member>::type, help, role, &FieldOf<Member>::field};
}

/// The options that several kinds have.
inline constexpr double default_fpr = 0.01;
template <class Options>
constexpr Parameter capacity_option = option<&Options::capacity>(
    "capacity", "the number of different keys up to which the rate holds");
template <class Options>
constexpr Parameter fpr_option = option<&Options::fpr>(
    "fpr", "the false-positive rate (default 0.01)", Parameter::Role::sets_size);
template <class Options>
constexpr Parameter layout_option =
    option<&Options::layout>("layout", "automatic, blocked or classic");
/// A kind that has this holds another, whose sketch it is given as a model.
inline constexpr Parameter inner_kind_option{"of", Parameter::Type::word,
                                             "the kind of sketch, which gets all other parameters"};

/// Throws for a name that the kind lacks. With null `options` it only checks the names.
void set_options(const Kind& kind, const Arguments& arguments, void* options);

template <class Self>
typename Self::Options options_of(const Arguments& arguments, std::uint64_t seed = 0,
                                  const Runtime& runtime = {}) {
  typename Self::Options options;
  set_options(Self::description, arguments, &options);
  options.memory = runtime.memory;
  if constexpr (requires { options.backend; }) options.backend = runtime.backend;
  if constexpr (requires { options.seed; }) options.seed = seed;
  return options;
}

}  // namespace sketchline::detail
