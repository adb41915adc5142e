#include "formats/header_signs.h"

#include <algorithm>

#include "text/numbers.h"
#include "text/strings.h"
#include "text/times.h"

namespace sketchline::cli {
namespace {

bool is_number_or_time(std::string_view cell) {
  double value = 0;
  return parse_value(cell, '.', value) || parse_value(cell, ',', value) ||
         parse_time(cell, TimeUnit::day);
}

bool is_like_value(const std::string& cell) {
  const std::size_t start = cell.find_first_not_of("+-.");
  const std::size_t at = cell.find('@', 1);
  const bool is_email = at != std::string::npos && cell.find('.', at) != std::string::npos &&
                        cell.find(' ') == std::string::npos;
  return (start != std::string::npos && is_digit(cell[start])) || is_email ||
         cell.find("://") != std::string::npos;
}

/// What a record might have where it lacks a number.
bool may_stand_for_number(std::string_view cell) {
  const auto is = [cell](std::string_view word) { return equal_ignoring_case(cell, word); };
  return is_missing(cell) || is_number_or_time(cell) || is("none") || is("nil") || is("unknown") ||
         is("?");
}

}  // namespace

HeaderSigns::HeaderSigns(std::vector<std::string> first_row)
    : first_row_(std::move(first_row)),
      columns_(first_row_.size(), Values::none_yet),
      is_like_record_(std::any_of(first_row_.begin(), first_row_.end(), is_like_value)) {}

void HeaderSigns::see(const std::vector<std::string>& row) {
  for (std::size_t i = 0; i < std::min(row.size(), columns_.size()); ++i) {
    if (is_missing(row[i])) continue;
    is_like_record_ = is_like_record_ || row[i] == first_row_[i];
    if (columns_[i] != Values::other)
      columns_[i] = is_number_or_time(row[i]) ? Values::numbers : Values::other;
  }
}

bool HeaderSigns::show_header() const {
  for (std::size_t i = 0; i < columns_.size() && !is_like_record_; ++i) {
    if (columns_[i] == Values::numbers && !may_stand_for_number(first_row_[i])) return true;
  }
  return false;
}

}  // namespace sketchline::cli
