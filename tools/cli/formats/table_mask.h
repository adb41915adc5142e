// Comments and backslash escapes in a table, which the splitter does not know.
#pragma once

#include <sketchline/splitter.h>

#include <optional>
#include <string_view>

#include "input/reading.h"

namespace sketchline::cli {

/// Copies a table byte for byte, but with comments as blanks and escaped bytes as plain ones. The
/// copy is split in its place.
class TableMask {
 public:
  TableMask(Dialect dialect, const Reading& reading)
      : dialect_(dialect), comment_(reading.comment), backslash_(reading.backslash) {}

  bool is_needed() const { return comment_ || backslash_; }

  /// Takes the next piece of the table.
  void apply(std::string_view piece, char* out) {
    for (const char byte : piece) *out++ = mask(byte);
  }

  /// Writes a field without its quotes and escapes, and returns the end.
  char* unescape(std::string_view field, bool is_quoted, char* out) const {
    if (is_quoted) field = field.substr(1, field.size() - 2);
    for (std::size_t i = 0; i < field.size(); *out++ = field[i++]) {
      if (i + 1 < field.size() &&
          (field[i] == '"' ? is_quoted
                           : backslash_ && field[i] == '\\' && is_special(field[i + 1])))
        ++i;
    }
    return out;
  }

 private:
  bool is_special(char byte) const {
    return byte == '"' || byte == '\\' || byte == '\n' || byte == dialect_.delimiter;
  }

  char mask(char byte) {
    in_comment_ = byte != '\n' && (in_comment_ || (at_row_start_ && byte == comment_));
    if (in_comment_) return ' ';
    if (after_backslash_ && is_special(byte)) byte = '_';
    after_backslash_ = backslash_ && byte == '\\';
    if (byte == '"' && dialect_.fields == Dialect::Fields::quoted && (in_quotes_ || may_open_)) {
      in_quotes_ = !in_quotes_;
      may_open_ = !in_quotes_;
    } else {
      may_open_ = !in_quotes_ && (byte == dialect_.delimiter || byte == '\n');
    }
    at_row_start_ = !in_quotes_ && byte == '\n';
    return byte;
  }

  Dialect dialect_;
  std::optional<char> comment_;
  bool backslash_;
  bool at_row_start_ = true;
  bool in_comment_ = false;
  bool after_backslash_ = false;
  bool in_quotes_ = false;
  bool may_open_ = true;
};

/// A table as it was written, and as it is split.
struct MaskedText {
  std::string_view written;
  std::string_view split;

  std::string_view as_written(std::string_view part) const {
    return {written.data() + (part.data() - split.data()), part.size()};
  }
};

}  // namespace sketchline::cli
