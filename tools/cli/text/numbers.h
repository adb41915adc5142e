// Numbers in text: keys, values and options.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace sketchline::cli {

using Number = std::variant<std::uint64_t, std::int64_t, double>;

/// Reads a decimal integer or real, which may have a sign and blanks around it. Gives nothing for
/// other text, and for a number with more digits than 64 bits keep, which would silently become a
/// neighbour.
std::optional<Number> parse_number(std::string_view text, char decimal_mark = '.');

/// The same as a double, to which any number is rounded. Returns whether `text` is one.
bool parse_value(std::string_view text, char decimal_mark, double& value);

/// Whether `text` is one of the usual marks for a missing value: nothing, `-`, `NA` or `null`.
bool is_missing(std::string_view text);

/// Reads the value of an option, or fails with the option's name.
std::uint64_t parse_count(std::string_view option, std::string_view text);
double parse_real(std::string_view option, std::string_view text);
/// The same for 0.01 or 1%, and for 4096, 4KB or 1.5GB. A KB is 1024 bytes.
double parse_share(std::string_view option, std::string_view text);
std::uint64_t parse_size(std::string_view option, std::string_view text);

}  // namespace sketchline::cli
