#include "formats/choice.h"

#include <filesystem>

#include "failure.h"

namespace sketchline::cli {
namespace {

struct Named {
  std::string_view name;
  FormatChoice format;
};

constexpr FormatChoice lines{"lines", make_lines};
constexpr FormatChoice tsv{"tsv", make_table};
constexpr FormatChoice jsonl{"jsonl", make_json_lines};
constexpr FormatChoice pcap{"pcap", make_packets};

constexpr std::array formats{
    Named{"lines", lines},
    Named{"log", {"log", make_lines}},
    Named{"nul", {"nul", make_lines}},
    Named{"csv", {"csv", make_table}},
    Named{"tsv", tsv},
    Named{"tab", tsv},
    Named{"jsonl", jsonl},
    Named{"ndjson", jsonl},
    Named{"json", jsonl},
    Named{"pcap", pcap},
    Named{"pcapng", pcap},
    Named{"cap", pcap},
};

constexpr std::array<std::string_view, 14> integer_formats{
    "u8",    "i8",    "u16le", "u16be", "i16le", "i16be", "u32le",
    "u32be", "i32le", "i32be", "u64le", "u64be", "i64le", "i64be"};

std::optional<FormatChoice> format_named(std::string_view name) {
  for (const Named& known : formats) {
    if (equal_ignoring_case(known.name, name)) return known.format;
  }
  for (const std::string_view known : integer_formats) {
    if (equal_ignoring_case(known, name)) return {{known, make_integers}};
  }
  return {};
}

}  // namespace

FormatChoice find_format(std::string_view name) {
  const auto format = format_named(name);
  if (!format) fail("there is no format '{}'; the formats are {}", name, format_names);
  return *format;
}

FileName read_file_name(const std::string& path) {
  FileName result{lines, false};
  for (auto name = std::filesystem::path(path).filename(); name.has_extension();
       name = name.stem()) {
    const std::string extension = name.extension().string().substr(1);
    const auto is = [&](std::string_view known) { return equal_ignoring_case(extension, known); };
    if (is("gz") || is("zst") || is("zstd")) {
      result.compressed = true;
    } else if (extension.find_first_not_of("0123456789-_") != std::string::npos) {
      // A rotated file ends in a number or a date. Any program's log may be named .log.
      const std::string bare = extension.substr(0, extension.find('-'));
      if (!equal_ignoring_case(bare, "log")) result.format = format_named(bare).value_or(lines);
      break;
    }
  }
  return result;
}

}  // namespace sketchline::cli
