// One input, cut into blocks of whole records.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/format.h"
#include "input/bytes.h"
#include "input/feed.h"

namespace sketchline::cli {

/// A piece of an input on its way to being whole records. It is reused from piece to piece.
class Block {
 public:
  /// Valid after `Source::cut`, and followed by `block_padding` bytes.
  std::string_view text() const { return text_; }
  /// What is wrong with the record that follows the text; empty if nothing is.
  const std::string& fault() const { return fault_; }
  bool is_last() const { return is_last_; }

 private:
  friend class Source;

  /// Room before the piece, for the start of its first record.
  static constexpr std::size_t lead = 16 << 10;

  std::span<char> resize_piece(std::size_t size);

  std::string buffer_;
  std::span<char> piece_;
  /// Where in the file the piece is, if it has yet to be read.
  std::optional<std::uint64_t> position_;
  bool is_last_ = false;
  /// Holds the text if its first record started too far back for the lead.
  std::string long_text_;
  std::string_view text_;
  std::string fault_;
};

/// Each block goes through `take`, `load` and `cut`. The first and the last must see the blocks in
/// order, and may run beside each other. `load` may run on many threads.
class Source {
 public:
  Source(const std::string& path, const Reading& reading, bool eager);

  void take(Block& block);
  void load(Block& block) const;
  void cut(Block& block);

  const Format& format() const { return *format_; }
  const std::string& name() const { return file_.name(); }
  /// The bytes of the file itself that `take` has passed.
  std::uint64_t position() const { return file_.position(); }

 private:
  /// Reads on through `layer`, unless that is null.
  void put_on(std::unique_ptr<Bytes> layer);

  File file_;
  bool eager_;
  /// Each layer, and a feed of it, reads from those before.
  std::vector<std::unique_ptr<Bytes>> layers_;
  Feed file_feed_;
  Feed* feed_ = &file_feed_;
  std::unique_ptr<Format> format_;
  bool at_start_ = true;
  std::string unfinished_;
};

}  // namespace sketchline::cli
