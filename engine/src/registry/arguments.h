// Reading a kind's options out of the named values that a front end collected.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sketchline/any_sketch.h"
#include "sketchline/layout.h"

namespace sketchline::detail {

void require_known(const Kind& kind, const Arguments& arguments);

// Each gives nothing if the argument is absent, and throws if it has the wrong type.
std::optional<std::uint64_t> count_argument(const Arguments& arguments, std::string_view name);
std::optional<double> real_argument(const Arguments& arguments, std::string_view name);
std::optional<std::string> word_argument(const Arguments& arguments, std::string_view name);
bool flag_argument(const Arguments& arguments, std::string_view name, bool usual = false);

/// The position among `choices` of the word that was given, or 0 if none was.
std::size_t choice_argument(const Arguments& arguments, std::string_view name,
                            std::span<const std::string_view> choices);

inline constexpr Parameter capacity_parameter{
    "capacity", Parameter::Type::count, "the number of different keys up to which the rate holds"};
inline constexpr Parameter fpr_parameter{"fpr", Parameter::Type::real,
                                         "the false-positive rate (default 0.01)", true};
inline constexpr double default_fpr = 0.01;

/// For the filters whose only parameters are those two.
template <class Filter>
std::unique_ptr<Sketch> create_filter(const Arguments& arguments, std::uint64_t seed,
                                      const Runtime& runtime) {
  const typename Filter::Options defaults;
  return std::make_unique<Filter>(
      typename Filter::Options{count_argument(arguments, "capacity").value_or(defaults.capacity),
                               real_argument(arguments, "fpr").value_or(defaults.fpr), seed,
                               runtime.memory, runtime.backend});
}

inline constexpr Parameter inner_kind_parameter{
    "of", Parameter::Type::word, "the kind of sketch, which gets all other parameters"};

/// For a kind that wraps another: the sketch that the arguments beyond its `own` describe.
AnySketch create_inner(std::span<const Parameter> own, Arguments arguments, std::uint64_t seed,
                       const Runtime& runtime);

/// In the order of `Layout`.
inline constexpr std::array<std::string_view, 3> layout_names{"automatic", "blocked", "classic"};
inline constexpr Parameter layout_parameter{"layout", Parameter::Type::word,
                                            "automatic (the default), blocked or classic"};

inline Layout layout_argument(const Arguments& arguments) {
  return static_cast<Layout>(choice_argument(arguments, layout_parameter.name, layout_names));
}

inline std::string name_of(Layout layout) {
  return std::string(layout_names[static_cast<std::size_t>(layout)]);
}

}  // namespace sketchline::detail
