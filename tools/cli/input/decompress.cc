#include <zlib.h>
#include <zstd.h>

#include <new>
#include <vector>

#include "failure.h"
#include "input/bytes.h"

namespace sketchline::cli {
namespace {

/// An archive is one or more frames, and must end where one does.
class Archive : public Bytes {
 public:
  explicit Archive(File& file) : file_(file), buffer_(std::size_t{128} << 10) {}
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;

  std::size_t read(std::span<char> into) final {
    while (true) {
      // Tapes and some uploads pad an archive with zeros.
      while (between_frames_ && !packed_.empty() && packed_.front() == 0)
        packed_ = packed_.subspan(1);
      if (!between_frames_ || !packed_.empty()) {
        const Step step = unpack(packed_, into);
        packed_ = packed_.subspan(step.used);
        between_frames_ = step.ends_frame;
        if (step.written != 0) return step.written;
      }
      if (!packed_.empty()) continue;
      packed_ = std::span(buffer_).first(file_.read(buffer_));
      if (!packed_.empty()) continue;
      if (!between_frames_) fail("{} is a truncated archive", file_.name());
      return 0;
    }
  }

 protected:
  struct Step {
    std::size_t used;
    std::size_t written;
    bool ends_frame;
  };

  [[noreturn]] void refuse(const char* reason) const {
    fail("cannot decompress {}: {}", file_.name(), reason);
  }

 private:
  virtual Step unpack(std::span<char> packed, std::span<char> into) = 0;

  File& file_;
  std::vector<char> buffer_;
  std::span<char> packed_;
  bool between_frames_ = true;
};

class Gzip final : public Archive {
 public:
  explicit Gzip(File& file) : Archive(file) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  Step unpack(std::span<char> packed, std::span<char> into) override {
    stream_.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    stream_.next_out = reinterpret_cast<Bytef*>(into.data());
    stream_.avail_out = static_cast<uInt>(into.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      refuse(stream_.msg != nullptr ? stream_.msg : zError(status));
    const Step step{packed.size() - stream_.avail_in, into.size() - stream_.avail_out,
                    status == Z_STREAM_END};
    if (step.ends_frame) inflateReset(&stream_);
    return step;
  }

  z_stream stream_{};
};

class Zstd final : public Archive {
 public:
  explicit Zstd(File& file) : Archive(file), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!context_) throw std::bad_alloc();
    // As for `zstd --long`. The window takes memory only as it fills.
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

 private:
  Step unpack(std::span<char> packed, std::span<char> into) override {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{into.data(), into.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    if (ZSTD_isError(status) != 0) refuse(ZSTD_getErrorName(status));
    return {in.pos, out.pos, status == 0};
  }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_;
};

}  // namespace

std::unique_ptr<Bytes> decompress(File& file) {
  if (file.starts_with("\x1F\x8B\x08")) return std::make_unique<Gzip>(file);
  if (file.starts_with("\x28\xB5\x2F\xFD")) return std::make_unique<Zstd>(file);
  // A skippable frame, as pzstd and the seekable format write, has one of sixteen marks.
  for (std::string mark = "\x50\x2A\x4D\x18"; mark[0] <= '\x5F'; ++mark[0]) {
    if (file.starts_with(mark)) return std::make_unique<Zstd>(file);
  }
  return nullptr;
}

}  // namespace sketchline::cli
