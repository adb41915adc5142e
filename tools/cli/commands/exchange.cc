// Other systems' sketches, in and out.
#include "commands/commands.h"
#include "commands/files.h"

namespace sketchline::cli {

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
  export_file(settings.kind, *load_sketch(settings.inputs.front(), settings), settings.output,
              settings.hex);
}

}  // namespace sketchline::cli
