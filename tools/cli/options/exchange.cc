// The options for other systems' formats.
#include "failure.h"
#include "options/options.h"
#include "options/values.h"
#include "text/numbers.h"

namespace sketchline::cli {
namespace {

std::string foreign_formats() {
  std::vector<std::string> lines;
  for (const Kind* kind : kinds()) {
    if (kind->has<Foreign>()) lines.push_back(fmt::format("{}: {}", kind->name, kind->summary));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

void add_exchange(CLI::App& command, Settings& settings, const char* name, const char* help) {
  command.add_option("FORMAT", settings.kind, foreign_formats())->required()->type_name("");
  command.add_option(name, settings.inputs.front(), help)->required()->type_name("");
}

}  // namespace

void add_compatible(CLI::App& command, Settings& settings) {
  command
      .add_option("--compatible", settings.compatible,
                  "Hash the keys as another system does, for export:\n" + foreign_formats())
      ->type_name("FORMAT");
  for (const Kind* kind : kinds()) {
    if (kind->has<Foreign>()) add_parameters(command, *kind, settings);
  }
}

void add_import(CLI::App& command, Settings& settings) {
  add_exchange(command, settings, "FILE", "The other system's bytes; - is standard input");
  add_parsed(command, "--value-type", "TYPE",
             "What its keys were: int16, int32, int64, float32, float64, text, utf16le, boolean or "
             "hash.\nWithout it, the sketch can be counted, but takes no keys",
             settings.import.value_type,
             [](const char*, const std::string& name) { return value_type_named(name); });
  add_parsed(command, "--seed", "N", "For postgres-hll: that of hll_hash_*, usually 0",
             settings.import.seed, parse_count);
}

void add_export(CLI::App& command, Settings& settings) {
  add_exchange(command, settings, "SKETCH",
               "A sketch that was imported, or built with --compatible");
  add_file(command, "-o,--output", "The file to write", settings.output)->required();
  command.add_flag("--hex", settings.hex, "Write \\x and digits, as SQL takes bytes");
}

}  // namespace sketchline::cli
