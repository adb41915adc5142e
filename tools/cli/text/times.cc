// Every record may have a time, so the usual forms are read here: `strptime` and `timegm` take
// longer than all the rest of a record's work.
#include "text/times.h"

#include <algorithm>
#include <charconv>

#include "text/strings.h"

namespace sketchline::cli {
namespace {

using namespace std::chrono;

/// Takes the parts of a time from the left. After a mismatch, `sound` stays false.
struct Cursor {
  std::string_view rest;
  bool sound = true;

  bool take(char byte) {
    if (!rest.starts_with(byte)) return false;
    rest.remove_prefix(1);
    return true;
  }
  void expect(char byte) { sound &= take(byte); }
  bool at_digit() const { return !rest.empty() && is_digit(rest.front()); }

  template <std::size_t Digits>
  int number(int most) {
    if (rest.size() < Digits) return sound = false;
    int value = 0;
    for (std::size_t i = 0; i < Digits; ++i) {
      sound &= is_digit(rest[i]);
      value = 10 * value + (rest[i] - '0');
    }
    rest.remove_prefix(Digits);
    sound &= value <= most;
    return value;
  }
  void skip_fraction() {
    if (!take('.') && !take(',')) return;
    sound &= at_digit();
    while (at_digit()) rest.remove_prefix(1);
  }
};

minutes take_clock(Cursor& in) {
  const hours hour(in.number<2>(24));
  if (!in.take(':') && !in.at_digit()) return hour;
  const minutes minute(in.number<2>(hour == 24h ? 0 : 59));
  if (in.take(':') || in.at_digit()) {
    in.number<2>(60);
    in.skip_fraction();
  }
  return hour + minute;
}

minutes take_zone(Cursor& in) {
  in.take(' ');
  if (in.rest.empty() || in.take('Z') || in.take('z')) return {};
  if (in.rest == "UTC" || in.rest == "GMT") {
    in.rest = {};
    return {};
  }
  const bool behind = in.take('-');
  if (!behind) in.expect('+');
  minutes offset = hours(in.number<2>(23));
  if (in.take(':') || in.at_digit()) offset += minutes(in.number<2>(59));
  return behind ? -offset : offset;
}

std::optional<Minute> finish(Cursor& in, year_month_day date, bool has_clock) {
  const minutes clock = has_clock ? take_clock(in) : 0min;
  const minutes zone = has_clock ? take_zone(in) : 0min;
  if (!in.sound || !in.rest.empty() || !date.ok()) return {};
  return if_in_range(sys_days(date) + clock - zone);
}

std::optional<Minute> parse_iso(std::string_view text, TimeUnit unit) {
  Cursor in{text};
  const year its_year(in.number<4>(9999));
  const bool divided = in.take('-') || in.take('/');
  const month its_month(in.number<2>(12));
  if (divided) in.expect(text[4]);
  const day its_day(in.number<2>(31));
  const bool has_clock =
      in.take('T') || in.take('t') || in.take(' ') || (!divided && in.at_digit());
  // The clock may be in the next field, and then every record would fall in the first hour.
  in.sound &= has_clock || unit == TimeUnit::day;
  return finish(in, {its_year, its_month, its_day}, has_clock);
}

unsigned month_named(std::string_view name) {
  constexpr std::string_view names = "janfebmaraprmayjunjulaugsepoctnovdec";
  unsigned number = 0;
  for (unsigned i = 0; i < 12; ++i) {
    const std::string_view known = names.substr(3 * i, 3);
    if ((name[0] | ' ') == known[0] && (name[1] | ' ') == known[1] && (name[2] | ' ') == known[2])
      number = i + 1;
  }
  return number;
}

std::optional<Minute> parse_log_time(std::string_view text) {
  Cursor in{text};
  const day its_day(in.number<2>(31));
  const month its_month(month_named(text.substr(3, 3)));
  in.rest = text.substr(6);
  in.expect('/');
  const year its_year(in.number<4>(9999));
  in.expect(':');
  return finish(in, {its_year, its_month, its_day}, true);
}

char* write_digits(char* out, int digits, long value) {
  for (int i = digits; i-- != 0; value /= 10) out[i] = static_cast<char>('0' + value % 10);
  return out + digits;
}

}  // namespace

// The size tells the unit: 1e11 seconds is the year 5138, and as many milliseconds is 1973.
std::optional<Minute> parse_epoch(std::string_view text) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  Cursor in{{end, text.end()}};
  in.skip_fraction();
  if (error != std::errc{} || text.starts_with('-') || !in.sound || !in.rest.empty()) return {};
  while (count >= 100'000'000'000) count /= 1000;
  return floor<minutes>(sys_seconds(seconds(count)));
}

std::string_view name_of(TimeUnit unit) {
  return std::array{"minute", "hour", "day"}[static_cast<std::size_t>(unit)];
}

std::optional<TimeUnit> find_time_unit(std::string_view name) {
  for (const TimeUnit unit : {TimeUnit::minute, TimeUnit::hour, TimeUnit::day}) {
    if (name == name_of(unit)) return unit;
  }
  return {};
}

[[gnu::flatten]] std::optional<Minute> parse_time(std::string_view text, TimeUnit unit) {
  text = trimmed(text);
  // With only one bracket, the zone was left behind in the next field.
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (text.size() > 11 && text[2] == '/') return parse_log_time(text);
  // Digits alone are a date, as in 20150517 or 201505171005, if they can be a recent one.
  const bool has_marks = text.size() > 8 && (!is_digit(text[4]) || text[8] == 'T');
  const bool fits = text.size() == 8 || text.size() == 12 || text.size() == 14;
  if (has_marks || (fits && (text.starts_with("19") || text.starts_with("20")))) {
    if (const auto time = parse_iso(text, unit)) return time;
  }
  // A smaller number is likelier a year, or a spreadsheet's count of days.
  const auto time = parse_epoch(text);
  return time >= sys_seconds(100'000'000s) ? time : std::nullopt;
}

std::optional<Minute> if_in_range(Minute time) {
  constexpr Minute first = sys_days(year(0) / 1 / 1);
  constexpr Minute end = sys_days(year(10'000) / 1 / 1);
  return time >= first && time < end ? std::optional(time) : std::nullopt;
}

Minute round_down(Minute time, TimeUnit unit) {
  if (unit == TimeUnit::minute) return time;
  return unit == TimeUnit::hour ? Minute(floor<hours>(time)) : Minute(floor<days>(time));
}

char* write_time_label(Minute time, TimeUnit unit, char* out) {
  const sys_days midnight = floor<days>(time);
  const year_month_day date(midnight);
  *(out = write_digits(out, 4, static_cast<int>(date.year()))) = '-';
  *(out = write_digits(out + 1, 2, static_cast<unsigned>(date.month()))) = '-';
  out = write_digits(out + 1, 2, static_cast<unsigned>(date.day()));
  if (unit == TimeUnit::day) return out;
  const long minute_of_day = (time - midnight).count();
  *out = 'T';
  out = write_digits(out + 1, 2, minute_of_day / 60);
  if (unit == TimeUnit::minute) {
    *out = ':';
    out = write_digits(out + 1, 2, minute_of_day % 60);
  }
  *out = 'Z';
  return out + 1;
}

}  // namespace sketchline::cli
