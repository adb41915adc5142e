// Other systems' sketches, in and out.
#include "commands/commands.h"
#include "commands/files.h"
#include "failure.h"

namespace sketchline::cli {

std::string build_command(const Kind& format) {
  return fmt::format("sketchline build {} --compatible {}", format.stands_for->name, format.name);
}

void import_command(const Settings& settings) {
  sketchline::find_format(settings.kind);
  check_output(settings);
  ImportOptions options = settings.import;
  options.runtime = settings.runtime;
  // The largest Parquet filter, and its header.
  const std::string bytes = read_whole(settings.inputs.front(), (std::size_t{2} << 30) + 4096);
  import_sketch(settings.kind, std::as_bytes(std::span(bytes)), options)->save(settings.output);
}

void export_command(const Settings& settings) {
  refuse_input_as_output(settings);
  const Kind& format = sketchline::find_format(settings.kind);
  const AnySketch sketch = load_sketch(settings.inputs.front(), settings);
  if (&sketch.kind() != &format) {
    fail(
        "a sketch of kind {} cannot become a {}, which hashes its keys differently; build one from "
        "the keys with: {}",
        sketch.kind().name, format.name, build_command(format));
  }
  export_file(settings.kind, *sketch, settings.output, settings.hex);
}

}  // namespace sketchline::cli
