#include "commands/saving.h"

#include <unistd.h>

#include <filesystem>

#include "failure.h"

namespace sketchline::cli {

namespace fs = std::filesystem;

void check_output(const Settings& settings) {
  std::error_code unreadable;
  for (const std::string& input : settings.inputs) {
    if (fs::equivalent(input == "-" ? "/dev/stdin" : input, settings.output, unreadable)) {
      fail("{} is both an input and the output", settings.output);
    }
  }
  if (fs::exists(settings.output, unreadable) && !fs::is_regular_file(settings.output)) {
    fail("cannot save '{}': it is not a regular file", settings.output);
  }
  if (access((fs::absolute(settings.output).parent_path() / ".").c_str(), W_OK) != 0) {
    fail("cannot save '{}': {}", settings.output, system_reason());
  }
}

}  // namespace sketchline::cli
