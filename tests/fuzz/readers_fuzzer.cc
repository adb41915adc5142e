// Reads the input in one format three ways: whole, in short pieces, and on the reference kernels.
// Beside not crashing, they must agree. The last three bytes choose the options.
// usage: readers_fuzzer --format=NAME [LIBFUZZER_OPTION...]
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <map>

#include "input/records.h"
#include "input/source.h"

namespace sketchline::cli {
namespace {

std::string format_name;

/// A pipe that holds `data`, and gives one piece for each read.
class Pieces {
 public:
  Pieces(std::string_view data, std::size_t piece_size) {
    if (pipe2(ends_.data(), O_DIRECT) != 0) std::abort();
    for (std::size_t at = 0; at < data.size(); at += piece_size) {
      const std::string_view piece = data.substr(at, piece_size);
      if (write(ends_[1], piece.data(), piece.size()) < 0) std::abort();
    }
    close(ends_[1]);
  }
  Pieces(const Pieces&) = delete;
  Pieces& operator=(const Pieces&) = delete;
  ~Pieces() { close(ends_[0]); }

  std::string path() const { return fmt::format("/dev/fd/{}", ends_[0]); }

 private:
  std::array<int, 2> ends_{};
};

Reading choose_reading(std::uint8_t fields, std::uint8_t flags) {
  std::array lists{"1", "2,-1", "a", "b,a", "1:hour", "a.b.0", "3"};
  if (format_name == "log")
    lists = {"client", "path,method", "bytes", "agent,referrer", "time:hour", "status,2", "-2"};
  if (format_name == "pcap")
    lists = {"flow", "src,dst", "length", "protocol,src_port", "time:day", "dst_port", "src"};
  const auto pick = [&](unsigned choice, bool allow_times) {
    return choice < lists.size() ? parse_fields("", lists[choice], allow_times)
                                 : std::vector<Field>();
  };
  const auto has = [&](int bit) { return (flags >> bit & 1) != 0; };
  Reading reading;
  reading.format = format_name;
  reading.key = pick(fields % 8, false);
  reading.profile = has(0);
  if (!reading.profile) reading.by = pick(fields / 8 % 8, true);
  if (!reading.profile && fields / 64 == 1) reading.weight = pick(2, false).front();
  if (has(1)) reading.delimiter = ',';
  if (reading.key.size() < 2 && has(2)) reading.type = has(3) ? KeyType::number : KeyType::value;
  reading.header = !has(4);
  reading.skip_bad = has(5);
  reading.skip_lines = has(6) ? 1 : 0;
  reading.quotes = !has(7);
  reading.header_is_stated = reading.header && fields / 64 != 0;
  reading.backslash = fields / 64 == 2;
  if (fields / 64 == 3) reading.comment = '#';
  return reading;
}

/// All that the commands could use of the records, or nothing if the input is refused.
std::optional<std::map<std::string, std::string>> read_all(const Pieces& input,
                                                           const Reading& reading) {
  std::map<std::string, std::string> seen;
  try {
    Source source(input.path(), reading, true);
    Records records(reading);
    for (Block block; !block.is_last();) {
      source.take(block);
      source.load(block);
      source.cut(block);
      records.parse(block.text(), source.format());
      const Rows& rows = records.rows();
      if (rows.fault) source.format().count_lines({block.text().data(), rows.fault->place});
      if (rows.fault || !block.fault().empty()) return {};
      for (std::size_t i = 0; i < records.size(); ++i) seen["records"] += records.line(i);
      for (std::size_t i = 0; i < rows.names.size(); ++i) {
        for (const std::string_view text : rows.columns[i]) {
          if (!text.empty()) seen["field " + rows.names[i]] += text;
        }
      }
      for (const auto& [name, keys] :
           {std::pair("keys", records.keys()), {"groups", records.groups()}}) {
        std::vector<Hash> hashes(keys.size());
        Hasher().hash(keys, hashes);
        for (std::size_t i = 0; i < hashes.size(); ++i)
          seen[name] += records.keys().is_null(i) ? "-" : std::to_string(hashes[i].bits);
      }
    }
  } catch (const std::runtime_error&) {
    return {};
  }
  return seen;
}

void check(std::string_view data) {
  // A pipe holds 16 pieces of one page.
  if (data.size() < 3 || data.size() > 16 * 4096) return;
  const auto option = [&](std::size_t back) {
    return static_cast<std::uint8_t>(data[data.size() - back]);
  };
  Reading reading = choose_reading(option(1), option(2));
  const std::size_t piece_size = std::min<std::size_t>(data.size() / 16 + 1 + option(3), 4096);
  data.remove_suffix(3);

  const auto whole = read_all(Pieces(data, 4096), reading);
  const auto in_pieces = read_all(Pieces(data, piece_size), reading);
  if (whole != in_pieces) std::abort();
  reading.backend = Backend("reference");
  if (read_all(Pieces(data, piece_size), reading) != in_pieces) std::abort();
}

}  // namespace
}  // namespace sketchline::cli

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const std::string_view argument : std::span(*arguments, *count)) {
    if (argument.starts_with("--format=")) sketchline::cli::format_name = argument.substr(9);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  sketchline::cli::check({data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
