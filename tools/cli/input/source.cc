#include "input/source.h"

#include <algorithm>
#include <array>
#include <utility>

#include "failure.h"
#include "formats/choice.h"
#include "input/capture.h"
#include "input/encoding.h"

namespace sketchline::cli {
namespace {

using namespace std::string_view_literals;

constexpr auto capture = "is a packet capture; use --format pcap"sv;

/// Files that would be read without complaint, and give a wrong answer.
constexpr std::array<std::pair<std::string_view, std::string_view>, 12> foreign_starts{{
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
}};

void refuse_foreign(Feed& feed) {
  // It waits for more only while what has come could be the start.
  const auto starts_with = [&feed](std::string_view start) {
    std::size_t size = 1;
    while (size <= start.size() && feed.first_bytes(size) == start.substr(0, size)) ++size;
    return size > start.size();
  };
  if (starts_with("BZh") && feed.first_bytes(10).ends_with("1AY&SY"))
    fail("{} is compressed; pipe it through bzip2 -dc", feed.name());
  for (const auto& [start, complaint] : foreign_starts) {
    // The four bytes of pcapng could be empty lines.
    if (starts_with(start) && (start[0] != '\n' || feed.first_bytes(8).ends_with('\0')))
      fail("{} {}", feed.name(), complaint);
  }
}

}  // namespace

std::span<char> Block::resize_piece(std::size_t size) {
  // One more byte may be needed to end the last record.
  buffer_.resize(std::max(buffer_.size(), lead + size + 1 + block_padding));
  return piece_ = {buffer_.data() + lead, size};
}

Source::Source(const std::string& path, const Reading& reading, bool eager)
    : file_(path), eager_(eager && !file_.is_regular()), file_feed_(file_, name(), eager_) {
  const FileName named = read_file_name(path);
  const FormatChoice format = choose_format(path, reading);
  // Raw integers may start with any bytes, so a name that promises them is believed.
  const bool is_raw = !named.compressed && named.format.make == make_integers;
  if (!is_raw) put_on(decompress(file_));
  if (named.compressed && layers_.empty())
    fail("{} is named as an archive, but it is truncated, or neither gzip nor zstd", name());

  if (format.make == make_packets) {
    put_on(normalise_capture(*feed_, eager_));
  } else if (!is_raw) {
    refuse_foreign(*feed_);
  }
  if (format.is_text()) put_on(from_utf16(*feed_));
  if (format.is_text() && format.name != "nul") put_on(from_bare_returns(*feed_));
  format_ = format.make(format.name, *feed_, reading);
}

void Source::put_on(std::unique_ptr<Bytes> layer) {
  if (!layer) return;
  auto feed = std::make_unique<Feed>(*layer, name(), eager_);
  feed_ = feed.get();
  layers_.push_back(std::move(layer));
  layers_.push_back(std::move(feed));
}

void Source::take(Block& block) {
  block.position_.reset();
  std::string().swap(block.long_text_);
  if (std::exchange(at_start_, false)) {
    feed_->first_bytes(1);
    const std::string_view head = feed_->head();
    std::copy(head.begin(), head.end(), block.resize_piece(head.size()).begin());
    block.is_last_ = feed_->at_end();
  } else if (file_.is_regular() && layers_.empty()) {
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
