// Times that are written as the user says.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "text/times.h"

namespace sketchline::cli {

/// The terms of `strptime`, and `%f` for the digits of a second's fraction.
class TimeFormat {
 public:
  /// Fails for a format that `strptime` would read, but with a part left out of the time.
  explicit TimeFormat(std::string_view format);

  /// Fails unless its times are precise enough for `unit`.
  void require(TimeUnit unit) const;

  std::optional<Minute> parse(std::string_view text) const;

 private:
  bool has(std::string_view any_of) const {
    return terms_.find_first_of(any_of) != std::string::npos;
  }

  /// The format without its `%f`, and the part before that.
  std::string pattern_;
  std::optional<std::string> before_fraction_;
  /// The letter of each term.
  std::string terms_;
};

}  // namespace sketchline::cli
