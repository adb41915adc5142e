#include "output/streams.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <unistd.h>

#include <cstdio>

#include "failure.h"

namespace sketchline::cli {
namespace {

bool status_is_shown = false;

bool is_plain_ascii(std::string_view text) {
  unsigned char others = 0;
  for (const char byte : text) others |= static_cast<unsigned char>(byte - ' ') > '~' - ' ' ? 1 : 0;
  return others == 0;
}

}  // namespace

void write_status(std::string_view status) {
  if (status_is_shown || !status.empty()) fmt::print(stderr, "\r{}\x1B[K", status);
  status_is_shown = !status.empty();
}

void write_output(std::string_view text) {
  if (text.empty()) return;
  write_status("");
  while (!text.empty()) {
    const ssize_t count = write(STDOUT_FILENO, text.data(), text.size());
    if (count < 0 && errno == EPIPE) throw ReaderLeft();
    if (count < 0) fail("cannot write the output: {}", system_reason());
    text.remove_prefix(count);
  }
}

void write_records(std::string_view records) {
  if (!output_is_terminal()) return write_output(records);
  std::string shown;
  while (!records.empty()) {
    const std::size_t end = std::min(records.find_first_of("\t\n"), records.size());
    const bool is_crlf = end != 0 && records.substr(end - 1).starts_with("\r\n");
    append_printable(records.substr(0, is_crlf ? end - 1 : end), shown);
    shown += records.substr(end, 1);
    records.remove_prefix(std::min(end + 1, records.size()));
  }
  write_output(shown);
}

void write_message(std::string_view message) {
  std::string line = "sketchline: ";
  append_printable(message, line);
  write_status("");
  std::fputs((line + '\n').c_str(), stderr);
}

bool output_is_terminal() {
  static const bool terminal = isatty(STDOUT_FILENO) != 0;
  return terminal;
}

void append_printable(std::string_view text, std::string& out) {
  if (is_plain_ascii(text)) {
    out += text;
    return;
  }
  // The bytes from 0x80 to 0x9F are controls too: after 0xC2 in UTF-8, and alone in other codes.
  const bool is_utf8 = simdjson::validate_utf8(text);
  const auto is_high_control = [&](std::size_t i) {
    return i < text.size() && (text[i] & 0xE0) == 0x80;
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte == 0xC2 && is_high_control(i + 1)) {
      out += fmt::format("\\xc2\\x{:02x}", static_cast<unsigned char>(text[++i]));
    } else if (byte < 0x20 || byte == 0x7F || (!is_utf8 && is_high_control(i))) {
      out += fmt::format("\\x{:02x}", byte);
    } else {
      out += text[i];
    }
  }
}

}  // namespace sketchline::cli
