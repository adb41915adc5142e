// Numbers as people read them.
#pragma once

#include <concepts>
#include <string>

namespace sketchline::detail {

/// Whole from 100 up, with commas, and otherwise to three digits.
std::string number_text(double value);
std::string number_text(std::unsigned_integral auto count) {
  return number_text(static_cast<double>(count));
}
std::string percent_text(double share);
/// A share near 1, with all the nines that it needs.
std::string chance_text(double share);
std::string size_text(double bytes);
std::string size_text(std::unsigned_integral auto bytes) {
  return size_text(static_cast<double>(bytes));
}

/// To three significant digits, so that the text of a bound is still a bound.
double round_up(double value);

}  // namespace sketchline::detail
