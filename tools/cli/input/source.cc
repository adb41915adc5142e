#include "input/source.h"

#include <algorithm>
#include <array>
#include <utility>

#include "failure.h"
#include "formats/choice.h"
#include "input/capture.h"

namespace sketchline::cli {
namespace {

using namespace std::string_view_literals;

constexpr auto utf16 = "is UTF-16; save it as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8"sv;
constexpr auto capture = "is a packet capture; use --format pcap"sv;

/// Files that would be read without complaint, and give a wrong answer.
constexpr std::array<std::pair<std::string_view, std::string_view>, 14> foreign_starts{{
    {"\x1F\x8B\x08"sv, "is compressed twice; pipe it through zcat"},
    {"\x28\xB5\x2F\xFD"sv, "is compressed twice; unpack it once"},
    {"\xFD\x37zXZ"sv, "is compressed; pipe it through xz -dc"},
    {"\x04\x22\x4D\x18"sv, "is compressed; pipe it through lz4 -dc"},
    {"PK\x03\x04"sv,
     "is a zip archive or a workbook; pipe its text through unzip -p, or save it as text"},
    {"\x89SKLN"sv, "is a sketch; see sketchline info"},
    {"PAR1\x15"sv, "is a Parquet file; export it as CSV"},
    {"\xD4\xC3\xB2\xA1"sv, capture},
    {"\xA1\xB2\xC3\xD4"sv, capture},
    {"\x4D\x3C\xB2\xA1"sv, capture},
    {"\xA1\xB2\x3C\x4D"sv, capture},
    {"\x0A\x0D\x0D\x0A"sv, capture},
    {"\xFF\xFE"sv, utf16},
    {"\xFE\xFF"sv, utf16},
}};

void refuse_foreign(const Feed& feed, bool is_text) {
  const std::string_view head = feed.head();
  if (head.starts_with("BZh") && head.size() > 4 && head.substr(4).starts_with("1AY&SY"))
    fail("{} is compressed; pipe it through bzip2 -dc", feed.name());
  for (const auto& [start, complaint] : foreign_starts) {
    // Two bytes say too little about integers, and pcapng's four could be empty lines.
    const bool is_certain =
        (is_text || start.size() > 2) && (start[0] != '\n' || head.substr(0, 8).ends_with('\0'));
    if (is_certain && head.starts_with(start)) fail("{} {}", feed.name(), complaint);
  }
}

}  // namespace

std::span<char> Block::resize_piece(std::size_t size) {
  // One more byte may be needed to end the last record.
  buffer_.resize(std::max(buffer_.size(), lead + size + 1 + block_padding));
  return piece_ = {buffer_.data() + lead, size};
}

Source::Source(const std::string& path, const Reading& reading, bool eager) : file_(path) {
  const FileName named = read_file_name(path);
  const FormatChoice format = choose_format(path, reading);
  // Raw integers may start with any bytes, so a name that promises them is believed.
  const bool is_raw = !named.compressed && named.format.make == make_integers;
  if (!is_raw) archive_ = decompress(file_);
  if (named.compressed && !archive_)
    fail("{} is named as an archive, but it is truncated, or neither gzip nor zstd", name());
  eager = eager && !file_.is_regular();
  Bytes& bytes = archive_ ? *archive_ : file_;
  if (format.make == make_packets) capture_ = normalise_capture(bytes, name(), eager);
  feed_.emplace(capture_ ? *capture_ : bytes, name(), eager);
  feed_->extend_head();
  if (!is_raw && !capture_) refuse_foreign(*feed_, format.is_text());
  format_ = format.make(format.name, *feed_, reading);
}

void Source::take(Block& block) {
  block.position_.reset();
  std::string().swap(block.long_text_);
  if (std::exchange(at_start_, false)) {
    const std::string_view head = feed_->head();
    std::copy(head.begin(), head.end(), block.resize_piece(head.size()).begin());
    block.is_last_ = feed_->at_end();
  } else if (file_.is_regular() && !archive_ && !capture_) {
    block.position_ = file_.position();
    block.is_last_ = block.resize_piece(file_.skip(piece_bytes)).size() < piece_bytes;
  } else {
    block.resize_piece(feed_->fill(block.resize_piece(piece_bytes)));
    block.is_last_ = feed_->at_end();
  }
}

void Source::load(Block& block) const {
  if (block.position_) file_.read_at(*block.position_, block.piece_);
}

void Source::cut(Block& block) {
  std::string_view piece(block.piece_.data(), block.piece_.size());
  std::size_t whole = format_->cut(unfinished_, piece);
  const bool leaves_some = whole != piece.size() || (whole == 0 && !unfinished_.empty());
  if (const auto end = format_->terminator(); block.is_last_ && leaves_some && end) {
    block.piece_.data()[piece.size()] = *end;
    piece = {piece.data(), whole = piece.size() + 1};
  }

  if (whole == 0) {
    block.text_ = piece.substr(0, 0);
  } else if (unfinished_.size() <= Block::lead) {
    char* const begin = block.piece_.data() - unfinished_.size();
    block.text_ = {begin, unfinished_.copy(begin, Block::lead) + whole};
    unfinished_.clear();
  } else {
    block.long_text_ = std::exchange(unfinished_, {});
    block.long_text_.append(piece.substr(0, whole)).append(block_padding, ' ');
    block.text_ = {block.long_text_.data(), block.long_text_.size() - block_padding};
  }
  unfinished_ += piece.substr(whole);

  const std::string_view cause = format_->unfinished_cause();
  block.fault_ = block.is_last_ && !unfinished_.empty() ? cause : "";
  if (unfinished_.size() > max_record_bytes) {
    block.fault_ = fmt::format("the record is longer than the limit of {} MB{}{}",
                               max_record_bytes >> 20, cause.empty() ? "" : ": ", cause);
  }
}

}  // namespace sketchline::cli
