#include "audit/svg.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/fail.h"

namespace sketchline::svg {
namespace {

using detail::join;

double pixel(double place) { return std::round(place * 10) / 10; }

/// Maps values to pixels, between round ticks that enclose them.
class Scale {
 public:
  Scale(const Axis& axis, const std::vector<double>& values, double from, double to)
      : axis_(axis), from_(from), to_(to) {
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    const double low = axis.base != 0 ? warp(*least) : std::min(*least, 0.0);
    const double span = warp(*most) > low ? warp(*most) - low : 1;
    step_ = axis.base != 0 ? std::ceil(span / 5) : std::pow(10, std::floor(std::log10(span / 2)));
    if (axis.base == 0 && span / step_ > 6) step_ *= span / step_ > 12 ? 5 : 2;
    first_ = std::floor(low / step_ + 1e-9);
    last_ = std::max(std::ceil(warp(*most) / step_ - 1e-9), first_ + 1);
  }

  double operator()(double value) const {
    return pixel(from_ + (to_ - from_) * (warp(value) / step_ - first_) / (last_ - first_));
  }

  /// Calls `use(place, label)` for each tick.
  template <class Use>
  void for_each_tick(Use use) const {
    for (int tick = static_cast<int>(first_); tick <= last_; ++tick) {
      const double value = axis_.base != 0 ? std::pow(axis_.base, tick * step_) : tick * step_;
      use((*this)(value), axis_.label ? axis_.label(value) : detail::join(value));
    }
  }

 private:
  double warp(double value) const {
    return axis_.base != 0 ? std::log(value) / std::log(axis_.base) : value;
  }

  const Axis& axis_;
  double from_;
  double to_;
  double step_;
  double first_;
  double last_;
};

bool shows(const Axis& axis, double value) {
  return std::abs(value) < 1e200 && (axis.base == 0 || value > 1e-200);
}

/// A line, after its sample in the legend. Few points get dots, so that even one shows.
std::string draw(const Series& line, const Scale& x, const Scale& y, double legend_x,
                 double legend_y) {
  const char* const colour = colours[line.colour % colours.size()];
  std::string path = join("M", legend_x, " ", legend_y, "h24");
  std::string dots;
  const char* move = "M";
  for (const auto& [across, up] : line.points) {
    path += join(std::exchange(move, "L"), x(across), " ", y(up));
    if (!line.dashed && line.points.size() <= 20) {
      dots += join("<circle cx='", x(across), "' cy='", y(up), "' r='",
                   line.points.size() == 1 ? 6 : 3, "' fill='", colour, "'/>");
    }
  }
  return join("<path d='", path, "' fill='none' stroke='", colour, "' stroke-width='2'",
              line.dashed ? " stroke-dasharray='5 4'" : "", "/>", dots, "\n",
              text(legend_x + 30, legend_y + 4, line.name));
}

}  // namespace

Drawing lines(const Box& box, const Axis& x_axis, const Axis& y_axis, std::vector<Series> series) {
  std::vector<double> xs;
  std::vector<double> ys;
  for (Series& line : series) {
    std::erase_if(line.points, [&](const auto& point) {
      return !shows(x_axis, point.first) || !shows(y_axis, point.second);
    });
    for (const auto& [x, y] : line.points) {
      xs.push_back(x);
      ys.push_back(y);
    }
  }
  if (xs.empty()) return {text(16, box.top + 14, "There is nothing to draw."), box.top + 24};
  const double left = 84;
  const double right = box.width - 32;
  const double top = box.top + 28;
  const double bottom = top + box.plot_height;
  const Scale x(x_axis, xs, left, right);
  const Scale y(y_axis, ys, bottom, top);

  std::string body = text(16, top - 14, y_axis.name) +
                     text((left + right) / 2, bottom + 38, x_axis.name, "text-anchor='middle'");
  x.for_each_tick([&](double at, const std::string& label) {
    body += rule(at, top, at, bottom, 0.15) + text(at, bottom + 18, label, "text-anchor='middle'");
  });
  y.for_each_tick([&](double at, const std::string& label) {
    body += rule(left, at, right, at, 0.15) + text(left - 6, at + 4, label, "text-anchor='end'");
  });
  double legend_x = left;
  double legend_y = bottom + 58;
  for (const Series& line : series) {
    const double width = 50 + 7.0 * static_cast<double>(line.name.size());
    if (legend_x > left && legend_x + width > box.width) {
      legend_x = left;
      legend_y += 20;
    }
    body += draw(line, x, y, legend_x, legend_y);
    legend_x += width;
  }
  return {body, legend_y + 16};
}

std::string text(double x, double y, std::string_view words, std::string_view attributes) {
  return join("<text x='", pixel(x), "' y='", pixel(y), "' ", attributes, ">", escaped(words),
              "</text>\n");
}

std::string rule(double x1, double y1, double x2, double y2, double opacity) {
  return join("<path d='M", pixel(x1), " ", pixel(y1), "L", pixel(x2), " ", pixel(y2),
              "' stroke='currentColor' opacity='", opacity, "'/>\n");
}

std::string escaped(std::string_view words) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  for (const char letter : words) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < 0x20 || byte == 0x7F) {
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    } else if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      result += join("&#", unsigned{byte}, ";");
    } else {
      result += letter;
    }
  }
  return result;
}

}  // namespace sketchline::svg
