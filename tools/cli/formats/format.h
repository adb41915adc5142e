// The interface of the input formats.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/rows.h"
#include "input/feed.h"
#include "input/reading.h"
#include "text/strings.h"

namespace sketchline::cli {

/// The bytes after a block that may be read.
inline constexpr std::size_t block_padding = 64;

/// The layout of one input. Its constructor takes from the feed whatever precedes the records.
class Format {
 public:
  virtual ~Format() = default;

  /// Given each piece in turn, with the unfinished record before it: how many of its bytes
  /// complete records.
  virtual std::size_t cut(std::string_view unfinished, std::string_view piece) = 0;
  /// What completes a record that the input ends in, or nothing if it is broken.
  virtual std::optional<char> terminator() const { return {}; }
  /// What is wrong with a record that does not end.
  virtual std::string_view unfinished_cause() const { return "the record is cut short"; }

  /// Reads whole records. Safe from several threads.
  virtual void parse(std::string_view block, Rows& rows) const = 0;
  /// The lines, packets or integers in the start of a block.
  virtual std::uint64_t count_lines(std::string_view records) const = 0;

  virtual bool is_text() const { return false; }
  /// Whether an empty field is a string, since the format has another mark for a missing one.
  virtual bool has_empty_strings() const { return false; }

  /// Whether the first field is a number unless `--type` says otherwise.
  virtual bool has_number_keys() const { return false; }

  /// Whether a time is known to be seconds since 1970, however few.
  virtual bool has_epoch_times() const { return false; }

  /// What must be written before records that are passed on, and the lines before the records.
  const std::string& header() const { return header_; }
  std::uint64_t header_lines() const { return header_lines_; }
  /// Equal for inputs whose records can follow each other under one header.
  const std::string& shape() const { return shape_; }
  const std::vector<Field>& fields() const { return fields_; }

 protected:
  explicit Format(const Reading& reading) : fields_(reading.fields()) {}

  std::vector<Field> fields_;
  std::string header_;
  std::uint64_t header_lines_ = 0;
  std::string shape_;
};

/// Records that end at a byte. It drops a byte-order mark and the lines to skip, and refuses what
/// would split without complaint and give a wrong answer.
class TextFormat : public Format {
 public:
  std::size_t cut(std::string_view unfinished, std::string_view piece) override;
  std::optional<char> terminator() const final;
  std::string_view unfinished_cause() const final;
  std::uint64_t count_lines(std::string_view records) const final;
  bool is_text() const final { return true; }

 protected:
  TextFormat(Feed& feed, const Reading& reading, char terminator = '\n');

  void drop_lines(Feed& feed, std::size_t size);

  Reading reading_;
  RecordCutter cutter_;
  char terminator_;
};

/// The start of the input, through `count` lines that are neither blank nor comments.
std::string_view first_lines(Feed& feed, const Reading& reading, std::size_t count);

/// The place of a field among a format's fixed `names`, in any letter case; their number if it is
/// none of them.
inline std::size_t find_name(const Field& field, std::span<const std::string_view> names) {
  const auto matches = [&](std::string_view name) { return equal_ignoring_case(name, field.name); };
  return std::find_if(names.begin(), names.end(), matches) - names.begin();
}

using MakeFormat = std::unique_ptr<Format> (*)(std::string_view name, Feed&, const Reading&);

std::unique_ptr<Format> make_lines(std::string_view name, Feed& feed, const Reading& reading);
std::unique_ptr<Format> make_table(std::string_view name, Feed& feed, const Reading& reading);
std::unique_ptr<Format> make_json_lines(std::string_view name, Feed& feed, const Reading& reading);
std::unique_ptr<Format> make_integers(std::string_view name, Feed& feed, const Reading& reading);
std::unique_ptr<Format> make_packets(std::string_view name, Feed& feed, const Reading& reading);

}  // namespace sketchline::cli
