// Times in text, and the minutes, hours and days that they fall in.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sketchline::cli {

using Minute = std::chrono::sys_time<std::chrono::minutes>;

enum class TimeUnit : std::uint8_t { minute, hour, day };
std::optional<TimeUnit> find_time_unit(std::string_view name);
std::string_view name_of(TimeUnit unit);

/// Reads ISO 8601, a web server's `17/May/2015:10:05:03 +0000`, or the seconds, milliseconds,
/// microseconds or nanoseconds since 1970. A time without a zone is taken as UTC. It must be
/// precise enough for `unit`.
std::optional<Minute> parse_time(std::string_view text, TimeUnit unit);
std::optional<Minute> parse_epoch(std::string_view text);
/// Nothing for a time whose year does not have the four digits of a label.
std::optional<Minute> if_in_range(Minute time);

Minute round_down(Minute time, TimeUnit unit);

/// Writes `2015-05-17`, `2015-05-17T10Z` or `2015-05-17T10:05Z`, and returns the end.
inline constexpr std::size_t max_time_label = 17;
char* write_time_label(Minute time, TimeUnit unit, char* out);

}  // namespace sketchline::cli
