#include "core/sketch/options.h"

#include "core/sketch/factory.h"

namespace sketchline {
namespace detail {

bool Argument::flag() const {
  if (const auto* given = std::get_if<bool>(&value)) return *given;
  // C and SQL have only numbers.
  if (!std::holds_alternative<std::string>(value) && (real() == 0 || real() == 1))
    return real() != 0;
  fail(ErrorCode::invalid_argument, name, " must be true or false");
}

double Argument::real() const {
  if (const auto* given = std::get_if<double>(&value)) return *given;
  if (const auto* given = std::get_if<std::uint64_t>(&value)) return static_cast<double>(*given);
  fail(ErrorCode::invalid_argument, name, " must be a number");
}

std::uint64_t Argument::count(std::uint64_t most) const {
  const auto* const given = std::get_if<std::uint64_t>(&value);
  const auto number = given != nullptr ? kernels::Number::of(*given) : kernels::Number::of(real());
  if (number.domain != kernels::Number::Domain::natural) {
    fail(ErrorCode::invalid_argument, name, " must be a whole number from 0 to 2^64 - 1, not ",
         real());
  }
  if (number.bits > most)
    fail(ErrorCode::invalid_argument, name, " ", number.bits, " is far too large");
  return number.bits;
}

std::int64_t Argument::whole() const {
  const auto number = kernels::Number::of(real());
  return static_cast<std::int64_t>(
      number.domain == kernels::Number::Domain::negative ? number.bits : count(INT64_MAX));
}

const std::string& Argument::word() const {
  if (const auto* given = std::get_if<std::string>(&value)) return *given;
  fail(ErrorCode::invalid_argument, name, " must be a word");
}

std::size_t Argument::choice(std::span<const std::string_view> choices) const {
  const auto* const given = std::get_if<std::string>(&value);
  std::string words;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (given != nullptr && *given == choices[i]) return i;
    words.append(i == 0 ? "" : ", ").append(choices[i]);
  }
  fail(ErrorCode::invalid_argument, name, " must be one of ", words);
}

void set_options(const Kind& kind, const Arguments& arguments, void* options) {
  for (const auto& [name, value] : arguments) {
    const auto parameter = std::ranges::find(kind.parameters, name, &Parameter::name);
    if (parameter == kind.parameters.end())
      fail(ErrorCode::invalid_argument, kind.name, " has no parameter '", name, "'");
    if (options != nullptr && parameter->field != nullptr)
      parameter->field->set(options, {name, value});
  }
}

void refuse_seed(std::string_view kind, std::uint64_t seed) {
  if (seed != default_seed)
    fail(ErrorCode::invalid_argument, kind, " has a fixed hash, and takes no seed");
}

}  // namespace detail

bool Kind::needs_capacity(const Arguments& arguments) const {
  const auto sizes_it = [&](const Parameter& parameter) {
    return (parameter.name == "capacity" || parameter.role == Parameter::Role::replaces_capacity) &&
           arguments.contains(parameter.name);
  };
  return has<FixedCapacity>() && !has<Timed>() && std::ranges::none_of(parameters, sizes_it);
}

}  // namespace sketchline
