// What to read out of the inputs.
#pragma once

#include <sketchline/sketch.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/time_format.h"
#include "text/times.h"

namespace sketchline::cli {

/// A value is a number that is only measured, so rounding a huge one does no harm.
enum class KeyType : std::uint8_t { text, number, value };

/// A field as the user named it. Digits may be either a name or a position, so they set both.
/// With neither, it is the whole record.
struct Field {
  std::string name = {};
  /// From 1, or from -1 at the end; 0 if there is only a name.
  std::int64_t position = 0;
  /// For a group: the field is a time, to be rounded down to this.
  std::optional<TimeUnit> per = {};

  bool is_whole() const { return name.empty() && position == 0; }
  std::string label() const { return position != 0 ? std::to_string(position) : name; }

  /// Its index in a record of `count` fields; `count` or more if there is none.
  std::size_t index_among(std::size_t count) const {
    return static_cast<std::size_t>(position) + (position > 0 ? SIZE_MAX : count);
  }
};

/// Reads a list such as `3,path,"a, b",time:hour`.
std::vector<Field> parse_fields(std::string_view option, std::string_view list, bool allow_times);

/// The fields' names or numbers, as grouped sketches record them. Letter case does not count.
std::string columns_of(const std::vector<Field>& fields);

struct Reading {
  std::vector<Field> key;
  std::optional<Field> weight;
  std::vector<Field> by;
  /// Each of `key` stands alone, and an empty `key` means every field.
  bool profile = false;
  /// Keys are printed as they were read, so they are needed as text.
  bool shows_keys = false;
  /// The output is records as they were read, so it starts with their header.
  bool passes_records = false;

  /// Empty if the file's name decides.
  std::string format;
  std::optional<char> delimiter;
  bool header = true;
  /// The user vouches for the header, whatever it looks like.
  bool header_is_stated = false;
  /// Each row starts with a name, for which the header has no column.
  bool row_names = false;
  bool quotes = true;
  /// In a table, a backslash escapes a quote, a delimiter, a line end or itself.
  bool backslash = false;
  /// Lines that start with this are no records.
  std::optional<char> comment;
  std::uint64_t skip_lines = 0;
  bool skip_bad = false;

  std::optional<KeyType> type;
  char decimal_mark = '.';
  std::uint64_t weight_scale = 1;
  std::optional<TimeFormat> time_format;
  Backend backend;

  /// Reads the keys as the sketch takes them, unless the user said how.
  void suit(const Kind& kind) {
    if (kind.has<Quantiles>() && type != KeyType::text) type = KeyType::value;
  }
  void suit(const Sketch& sketch) {
    suit(sketch.kind());
    if (!type && sketch.has<Foreign>() && sketch.as<Foreign>()->takes_numbers())
      type = KeyType::number;
  }

  bool is_comment(std::string_view line) const { return comment && line.starts_with(*comment); }

  bool every_field() const { return profile && key.empty(); }
  /// Those of the key, the weight and the group, in that order.
  std::vector<Field> fields() const;
};

}  // namespace sketchline::cli
