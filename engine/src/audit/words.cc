#include "audit/words.h"

#include <array>
#include <cmath>

#include "core/base/fail.h"

namespace sketchline::detail {

std::string number_text(double value) {
  if (!(std::abs(value) >= 99.95 && std::abs(value) < 1e15)) return text_of(value, 3);
  std::string text = join(std::llround(std::abs(value)));
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return value < 0 ? '-' + text : text;
}

std::string percent_text(double share) {
  if (share > 0 && share < 1e-6) return "1 in " + number_text(1 / share);
  return number_text(100 * share) + '%';
}

std::string chance_text(double share) { return text_of(100 * share, 12) + '%'; }

std::string size_text(double bytes) {
  constexpr std::array units{" bytes", " KB", " MB", " GB", " TB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return number_text(bytes) + units[unit];
}

double round_up(double value) {
  if (!(value > 1e-300 && std::isfinite(value))) return value;
  const double unit = std::pow(10, std::floor(std::log10(value)) - 2);
  // A value such as 0.01 may lie a hair above its own three digits.
  return std::ceil(value / unit - 1e-9) * unit;
}

}  // namespace sketchline::detail
