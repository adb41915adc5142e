#include "input/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "failure.h"
#include "text/strings.h"

namespace sketchline::cli {
namespace {

class Utf16 final : public Bytes {
 public:
  explicit Utf16(Feed& feed) : feed_(feed), converter_(iconv_open("UTF-8", "UTF-16")) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1)
      fail("cannot read {} as UTF-16: {}", feed.name(), system_reason());
  }
  Utf16(const Utf16&) = delete;
  Utf16& operator=(const Utf16&) = delete;
  ~Utf16() override { iconv_close(converter_); }

  std::size_t read(std::span<char> into) override {
    while (ready_.empty()) {
      if (convert_head() || feed_.extend_head()) continue;
      if (!feed_.head().empty()) fail("{} is UTF-16 that is cut short", feed_.name());
      return 0;
    }
    const std::size_t count = ready_.copy(into.data(), into.size());
    ready_.remove_prefix(count);
    return count;
  }

 private:
  /// Returns whether it used any of it.
  bool convert_head() {
    const std::string_view head = feed_.head();
    text_.resize(2 * head.size());
    char* in = const_cast<char*>(head.data());
    char* out = text_.data();
    std::size_t in_left = head.size();
    std::size_t out_left = text_.size();
    if (iconv(converter_, &in, &in_left, &out, &out_left) == SIZE_MAX && errno != EINVAL)
      fail("{} starts as UTF-16, but is not valid UTF-16", feed_.name());
    feed_.drop(head.size() - in_left);
    ready_ = {text_.data(), out};
    return in_left != head.size();
  }

  Feed& feed_;
  iconv_t converter_;
  std::string text_;
  std::string_view ready_;
};

class BareReturns final : public Bytes {
 public:
  explicit BareReturns(Feed& feed) : feed_(feed) {}

  std::size_t read(std::span<char> into) override {
    const std::size_t count = feed_.read(into);
    std::replace(into.data(), into.data() + count, '\r', '\n');
    return count;
  }

 private:
  Feed& feed_;
};

}  // namespace

std::unique_ptr<Bytes> from_utf16(Feed& feed) {
  const std::string_view mark = feed.first_bytes(2);
  return mark == "\xFF\xFE" || mark == "\xFE\xFF" ? std::make_unique<Utf16>(feed) : nullptr;
}

std::unique_ptr<Bytes> from_bare_returns(Feed& feed) {
  if (without_line_end(feed.line_at(0)).find('\r') == std::string_view::npos) return nullptr;
  // A cell may hold a line feed where returns end the rows, and the other way round.
  std::string_view text = feed.first_bytes(piece_bytes);
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  std::ptrdiff_t lead = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') --lead;
    if (text[i] == '\r' && text[i + 1] != '\n' && text[i + 1] != '\r') ++lead;
  }
  return lead > 0 ? std::make_unique<BareReturns>(feed) : nullptr;
}

}  // namespace sketchline::cli
