#include "registry/arguments.h"

#include <algorithm>

#include "core/fail.h"

namespace sketchline::detail {
namespace {

const Value* find(const Arguments& arguments, std::string_view name) {
  const auto found = arguments.find(name);
  return found == arguments.end() ? nullptr : &found->second;
}

}  // namespace

void require_known(const Kind& kind, const Arguments& arguments) {
  for (const auto& argument : arguments) {
    const auto matches = [&](const Parameter& known) { return known.name == argument.first; };
    if (!kind.abilities.wraps &&
        std::none_of(kind.parameters.begin(), kind.parameters.end(), matches)) {
      fail(ErrorCode::invalid_argument, kind.name, " has no parameter '", argument.first, "'");
    }
  }
}

std::optional<std::uint64_t> count_argument(const Arguments& arguments, std::string_view name) {
  const Value* const value = find(arguments, name);
  if (value == nullptr) return {};
  if (const auto* count = std::get_if<std::uint64_t>(value)) return *count;
  const double real = *real_argument(arguments, name);
  const auto number = kernels::Number::of(real);
  if (number.domain == kernels::Number::Domain::natural) return number.bits;
  fail(ErrorCode::invalid_argument, name, " must be a whole number from 0 to 2^64 - 1, not ", real);
}

std::optional<double> real_argument(const Arguments& arguments, std::string_view name) {
  const Value* const value = find(arguments, name);
  if (value == nullptr) return {};
  if (const auto* real = std::get_if<double>(value)) return *real;
  if (const auto* count = std::get_if<std::uint64_t>(value)) return static_cast<double>(*count);
  fail(ErrorCode::invalid_argument, name, " must be a number");
}

bool flag_argument(const Arguments& arguments, std::string_view name, bool usual) {
  const Value* const value = find(arguments, name);
  if (value == nullptr) return usual;
  if (const auto* flag = std::get_if<bool>(value)) return *flag;
  // C and SQL have only numbers.
  for (const double number : {0, 1}) {
    if (*value == Value(number) || *value == Value(static_cast<std::uint64_t>(number)))
      return number != 0;
  }
  fail(ErrorCode::invalid_argument, name, " must be true or false");
}

std::optional<std::string> word_argument(const Arguments& arguments, std::string_view name) {
  const Value* const value = find(arguments, name);
  if (value == nullptr) return {};
  if (const auto* word = std::get_if<std::string>(value)) return *word;
  fail(ErrorCode::invalid_argument, name, " must be a word");
}

std::size_t choice_argument(const Arguments& arguments, std::string_view name,
                            std::span<const std::string_view> choices) {
  const Value* const value = find(arguments, name);
  if (value == nullptr) return 0;
  std::string words;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (*value == Value(std::string(choices[i]))) return i;
    words.append(i == 0 ? "" : ", ").append(choices[i]);
  }
  fail(ErrorCode::invalid_argument, name, " must be one of ", words);
}

AnySketch create_inner(std::span<const Parameter> own, Arguments arguments, std::uint64_t seed,
                       const Runtime& runtime) {
  const auto kind = word_argument(arguments, inner_kind_parameter.name);
  if (!kind) fail(ErrorCode::invalid_argument, "it needs the parameter 'of', the name of a kind");
  for (const Parameter& parameter : own) arguments.erase(std::string(parameter.name));
  return {*kind, arguments, seed, runtime};
}

}  // namespace sketchline::detail
