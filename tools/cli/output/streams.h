// Standard output and standard error.
#pragma once

#include <string>
#include <string_view>

namespace sketchline::cli {

/// Thrown when nothing reads standard output any more.
struct ReaderLeft {};

/// Writes to standard output at once, or fails with the reason.
void write_output(std::string_view text);

/// The same for records as they were read. A terminal gets no control but their tabs and line ends.
void write_records(std::string_view records);

/// Writes a line to standard error, after the program's name.
void write_message(std::string_view message);

/// Shows a line on standard error until anything else is written there or to the terminal.
void write_status(std::string_view status);

bool output_is_terminal();

/// Appends `text` with each control character as `\xNN`, so that it can neither drive a terminal
/// nor break a row.
void append_printable(std::string_view text, std::string& out);

}  // namespace sketchline::cli
