#include "text/time_format.h"

#include <algorithm>
#include <ctime>

#include "failure.h"
#include "text/strings.h"

namespace sketchline::cli {

using namespace std::chrono;

TimeFormat::TimeFormat(std::string_view format) {
  for (std::size_t at = 0, end = 0; at < format.size(); at = end + 1) {
    end = format[at] == '%' ? format.find_first_not_of("-_0^#EO", at + 1) : at;
    if (end == std::string_view::npos) fail("--time-format ends within a term: '{}'", format);
    if (end != at) terms_ += format[end];
    if (end != at && format[end] == 'f' && !before_fraction_) {
      before_fraction_ = pattern_;
    } else {
      pattern_ += format.substr(at, end + 1 - at);
    }
  }
  if (has("Z")) fail("--time-format cannot read the name of a zone (%Z), only its offset (%z)");
  if (has("GgVUW")) fail("--time-format cannot read a date by its week (%G, %V, %U or %W)");
  if (has("Il") != has("pP")) fail("--time-format needs %I and %p together, or %H alone");
  if (has("j") && !has("Yy")) fail("--time-format needs the year of %j");
  if (has("s") && terms_.find_first_not_of("sfz%nt") != std::string::npos)
    fail("--time-format can have only %f and %z beside %s");
}

void TimeFormat::require(TimeUnit unit) const {
  const bool is_precise = unit == TimeUnit::day    ? has("deDFjxcs")
                          : unit == TimeUnit::hour ? has("HIklRTXrcs")
                                                   : has("MRTXrcs");
  if (!is_precise) fail("--time-format has no {0}, so it cannot be grouped by {0}", name_of(unit));
}

std::optional<Minute> TimeFormat::parse(std::string_view text) const {
  std::string whole(trimmed(text));
  std::tm parts{};
  if (before_fraction_) {
    const char* const digits = strptime(whole.c_str(), before_fraction_->c_str(), &parts);
    if (digits == nullptr || !is_digit(*digits)) return {};
    const auto first = whole.begin() + (digits - whole.c_str());
    whole.erase(first, std::find_if_not(first, whole.end(), is_digit));
  }
  parts = {};
  parts.tm_mday = 1;
  parts.tm_year = -1900;
  if (strptime(whole.c_str(), pattern_.c_str(), &parts) != whole.c_str() + whole.size()) return {};
  if (parts.tm_year > 10'000) return {};
  // %Y takes the 26 of 01.03.26 as the year 26.
  if (has("YF") && parts.tm_year < 1000 - 1900) return {};
  // A count of seconds is one instant in every zone, and strptime has made it a local time.
  if (has("s")) return if_in_range(floor<minutes>(sys_seconds(seconds(std::mktime(&parts)))));
  const year_month_day date(year(1900 + parts.tm_year), month(parts.tm_mon + 1),
                            day(parts.tm_mday));
  if (!date.ok()) return {};
  return if_in_range(sys_days(date) + hours(parts.tm_hour) +
                     minutes(parts.tm_min - parts.tm_gmtoff / 60));
}

}  // namespace sketchline::cli
