// Other systems' sketches, in and out.
#include "commands/commands.h"
#include "commands/saving.h"
#include "failure.h"

#include <cstdio>
#include <memory>

namespace sketchline::cli {
namespace {

std::vector<std::byte> read_whole(const std::string& path) {
  // The largest Parquet filter, and its header.
  constexpr std::size_t most_bytes = (std::size_t{2} << 30) + 4096;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb"), std::fclose);
  std::vector<std::byte> bytes;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const std::size_t size = bytes.size();
    if (size > most_bytes) fail("{} is over 2 GB, which no sketch of these formats is", path);
    bytes.resize(size + (1 << 20));
    bytes.resize(size + std::fread(&bytes[size], 1, 1 << 20, file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) fail("cannot read '{}': {}", path, system_reason());
  return bytes;
}

}  // namespace

void import_command(const Settings& settings) {
  sketchline::find_format(settings.kind);
  check_output(settings);
  ImportOptions options = settings.import;
  options.runtime = settings.runtime;
  import_sketch(settings.kind, read_whole(settings.inputs.front()), options)->save(settings.output);
}

void export_command(const Settings& settings) {
  check_output(settings);
  export_file(settings.kind, *AnySketch::load(settings.inputs.front(), settings.runtime),
              settings.output, settings.hex);
}

}  // namespace sketchline::cli
