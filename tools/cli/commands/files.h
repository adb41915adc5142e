// The files that commands read and write whole.
#pragma once

#include <functional>
#include <string>

#include "settings.h"

namespace sketchline::cli {

/// "-" is standard input. It may be gzip or zstd.
std::string read_whole(const std::string& path, std::size_t most_bytes);

AnySketch load_sketch(const std::string& path, const Settings& settings);

// These fail before the work, rather than after a pipe is used up.
void refuse_input_as_output(const Settings& settings);
/// The same, and that a sketch could be saved there.
void check_output(const Settings& settings);

/// Saves only once all is printed, so that a command that fails leaves its file as it was. A reader
/// that leaves early is no failure.
void print_then_save(const std::function<void()>& print, const std::function<void()>& save);

}  // namespace sketchline::cli
