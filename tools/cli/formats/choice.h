// The formats by name, and by the extension of a file.
#pragma once

#include <string>
#include <string_view>

#include "formats/format.h"

namespace sketchline::cli {

struct FormatChoice {
  std::string_view name;
  MakeFormat make;

  bool is_text() const { return make != make_integers && make != make_packets; }
};

inline constexpr std::string_view format_names =
    "lines, log, nul, csv, tsv, jsonl, pcap, or integers such as u8, i16le and u32be";

/// Fails if there is no such format.
FormatChoice find_format(std::string_view name);

struct FileName {
  /// Lines, unless the extension names another.
  FormatChoice format;
  bool compressed;
};
FileName read_file_name(const std::string& path);

inline FormatChoice choose_format(const std::string& path, const Reading& reading) {
  return reading.format.empty() ? read_file_name(path).format : find_format(reading.format);
}

}  // namespace sketchline::cli
