// From an error or a budget to a plan. Each kind's own file knows its sizes.
#include "sketchline/plan.h"

#include <algorithm>
#include <charconv>

#include "core/base/search.h"
#include "core/sketch/planning.h"
#include "sketchline/registry.h"

namespace sketchline {
namespace {

using detail::fail;

/// The numbers with three significant digits, in ascending order from `10^exponent`.
double three_digit_number(std::uint64_t step, int exponent) {
  const std::string text = std::to_string(100 + step % 900) + 'e' +
                           std::to_string(static_cast<int>(step / 900) + exponent - 2);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// The first plan that fits, of those that `make(step)` gives from the largest down.
template <class Make>
Plan largest_within(std::uint64_t budget, std::uint64_t steps, Make make) {
  const auto fits = [&](std::uint64_t step) {
    try {
      return make(step).bytes <= budget;
    } catch (const Error&) {
      return false;  // Too large to make. Any other fault is thrown again below.
    }
  };
  return make(detail::first_passing(0, steps - 1, fits));
}

Plan within_budget(const Kind& kind, Arguments arguments, PlanOptions options) {
  const std::uint64_t budget = options.bytes.value_or(0);
  const bool sized = options.error || detail::without_size(kind, arguments) != arguments;
  if (kind.has<Membership>() && !options.keys && !arguments.contains("capacity") &&
      !arguments.contains("bits")) {
    constexpr std::uint64_t steps = std::uint64_t{900} * 13;
    return largest_within(budget, steps, [&](std::uint64_t step) {
      options.keys = static_cast<std::uint64_t>(three_digit_number(steps - 1 - step, 0));
      return kind.factory->plan(arguments, options);
    });
  }
  if (sized) return kind.factory->plan(arguments, options);
  const auto is_budget = [](const Parameter& parameter) { return parameter.name == "bytes"; };
  if (std::ranges::any_of(kind.parameters, is_budget)) {
    // What it keeps beside its table comes out of the budget too.
    return largest_within(budget, std::max<std::uint64_t>(budget / 64, 1), [&](std::uint64_t step) {
      arguments["bytes"] = budget - 64 * step;
      return kind.factory->plan(arguments, options);
    });
  }
  return largest_within(budget, std::uint64_t{900} * 18, [&](std::uint64_t step) {
    options.error = three_digit_number(step, -18);
    return kind.factory->plan(arguments, options);
  });
}

void validate(const Kind& kind, const Arguments& arguments, const PlanOptions& options) {
  if (kind.has<Foreign>()) {
    fail(ErrorCode::unsupported, kind.name, " has one fixed hash: plan or audit ",
         kind.stands_for->name, ", which errs alike");
  }
  if (!kind.has_plan) {
    fail(ErrorCode::unsupported, kind.name,
         " holds other sketches: plan or audit one of those, for the keys that it will get");
  }
  detail::set_options(kind, arguments, nullptr);
  detail::require_within("queries", options.queries, 1, std::uint64_t{1} << 50);
  detail::require_within("key_bytes", options.key_bytes, 0, std::uint64_t{1} << 30);
  detail::require_probability("confidence", options.confidence);
  if (!options.error) return;
  detail::require_probability("error", *options.error);
  for (const Parameter& parameter : kind.parameters) {
    if (parameter.role != Parameter::Role::other && arguments.contains(parameter.name))
      fail(ErrorCode::invalid_argument, "give only one of error and ", parameter.name);
  }
}

}  // namespace

Plan plan(std::string_view name, const Arguments& arguments, const PlanOptions& options) {
  const Kind& kind = find_kind(name);
  validate(kind, arguments, options);
  Plan result = options.bytes ? within_budget(kind, arguments, options)
                              : kind.factory->plan(arguments, options);
  if (options.bytes && result.bytes > *options.bytes) {
    fail(ErrorCode::invalid_argument, "a budget of ", *options.bytes,
         " bytes is too small: ", kind.name, " ", to_command_line(result.arguments), " takes ",
         result.bytes);
  }
  if (options.confidence != default_confidence && result.guarantee.risk == 0)
    fail(ErrorCode::invalid_argument, "the guarantee of ", kind.name, " has no confidence to set");
  if (const auto capacity = result.guarantee.capacity; capacity && options.keys > capacity) {
    fail(ErrorCode::invalid_argument, *options.keys, " keys are more than the capacity of ",
         *capacity);
  }

  // Open addressing at a load of 7/8, with a byte of control. Text needs an offset too.
  const double slot = (kind.has<Weighted>() ? 16 : 8) + 1;
  result.exact_bytes_per_key = slot * 8 / 7 + static_cast<double>(options.key_bytes);
  if (const auto keys = options.keys ? options.keys : result.guarantee.capacity)
    result.exact_bytes = static_cast<double>(*keys) * result.exact_bytes_per_key;
  return result;
}

std::string to_command_line(const Arguments& arguments) {
  std::string text;
  for (const auto& [name, value] : arguments) {
    if (value == Value(false)) continue;
    std::string option = name;
    std::ranges::replace(option, '_', '-');
    text.append(text.empty() ? "--" : " --").append(option);
    if (const auto* real = std::get_if<double>(&value)) text += ' ' + detail::text_of(*real, 15);
    if (const auto* count = std::get_if<std::uint64_t>(&value))
      text += ' ' + std::to_string(*count);
    if (const auto* word = std::get_if<std::string>(&value)) text += ' ' + *word;
  }
  return text;
}

}  // namespace sketchline
