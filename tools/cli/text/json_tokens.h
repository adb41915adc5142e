// The tokens of JSON that programs write, but simdjson will not convert.
#pragma once

#include <string_view>

namespace sketchline::cli {

/// Any number of JSON's grammar, however large, or Python's `NaN`, `Infinity` or `-Infinity`.
bool is_json_number(std::string_view token);

/// Writes what stands between a string's quotes without its escapes, in no more bytes, and returns
/// the end; null if an escape is wrong. Half a surrogate pair, as JavaScript leaves where it cuts a
/// string, is encoded like any other code point.
char* unescape_json(std::string_view text, char* out);

}  // namespace sketchline::cli
