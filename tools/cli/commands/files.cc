#include "commands/files.h"

#include <filesystem>

#include "failure.h"
#include "input/bytes.h"
#include "input/feed.h"
#include "output/streams.h"

namespace sketchline::cli {

std::string read_whole(const std::string& path, std::size_t most_bytes) {
  File file(path);
  const std::unique_ptr<Bytes> archive = decompress(file);
  Feed feed(archive ? *archive : file, file.name(), false);
  std::string bytes;
  while (!feed.at_end()) {
    const std::size_t size = bytes.size();
    if (size > most_bytes)
      fail("{} is over {} GB, the most that is read whole", file.name(), most_bytes >> 30);
    bytes.resize(size + piece_bytes);
    bytes.resize(size + feed.fill(std::span(bytes).subspan(size)));
  }
  return bytes;
}

AnySketch load_sketch(const std::string& path, const Settings& settings) {
  // A plain file is mapped, which spares a copy.
  if (size_if_regular(path)) {
    if (File file(path); !decompress(file)) return AnySketch::load(path, settings.runtime);
  }
  const std::string bytes = read_whole(path, std::size_t{4} << 30);
  try {
    return AnySketch::from_bytes(std::as_bytes(std::span(bytes)), settings.runtime);
  } catch (const Error& error) {
    fail("cannot load {}: {}", input_name(path), error.what());
  }
}

void refuse_input_as_output(const Settings& settings) {
  std::error_code unreadable;
  for (const std::string& input : settings.inputs) {
    if (std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, settings.output,
                                    unreadable))
      fail("{} is both an input and the output", settings.output);
  }
}

void check_output(const Settings& settings) {
  refuse_input_as_output(settings);
  require_savable(settings.output);
}

void print_then_save(const std::function<void()>& print, const std::function<void()>& save) {
  try {
    print();
  } catch (const ReaderLeft&) {
    save();
    throw;
  }
  save();
}

}  // namespace sketchline::cli
