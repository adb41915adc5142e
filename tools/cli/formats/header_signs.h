// Whether a table's own rows show that the first is a header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sketchline::cli {

/// They do if a word stands above a column of numbers or times, and no cell of the first row looks
/// like a value or comes again below.
class HeaderSigns {
 public:
  HeaderSigns() = default;
  explicit HeaderSigns(std::vector<std::string> first_row);

  void see(const std::vector<std::string>& row);
  bool show_header() const;

 private:
  enum class Values : std::uint8_t { none_yet, numbers, other };

  std::vector<std::string> first_row_;
  std::vector<Values> columns_;
  bool is_like_record_ = false;
};

}  // namespace sketchline::cli
