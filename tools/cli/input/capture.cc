#include "input/capture.h"

#include <pcap/pcap.h>
#include <stdio_ext.h>

#include <array>
#include <cstdio>
#include <exception>
#include <new>
#include <vector>

#include "failure.h"

namespace sketchline::cli {
namespace {

class Capture final : public Bytes {
 public:
  Capture(Bytes& bytes, std::string name, bool eager)
      : bytes_(bytes), name_(std::move(name)), eager_(eager), buffer_(std::size_t{64} << 10) {
    std::FILE* const stream = fopencookie(this, "r", {read_stream, nullptr, tell_stream, nullptr});
    if (stream == nullptr) throw std::bad_alloc();
    std::setvbuf(stream, buffer_.data(), _IOFBF, buffer_.size());
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    std::array<char, PCAP_ERRBUF_SIZE> reason{};
    capture_.reset(pcap_fopen_offline_with_tstamp_precision(stream, PCAP_TSTAMP_PRECISION_NANO,
                                                            reason.data()));
    if (!capture_) {
      std::fclose(stream);
      refuse(reason.data());
    }
    const int link = pcap_datalink(capture_.get());
    put(CaptureHeader{.link_type =
                          link == DLT_RAW ? raw_ip_link : static_cast<std::uint32_t>(link)});
  }

  std::size_t read(std::span<char> into) override {
    out_ = into.subspan(spilled_.copy(into.data(), into.size()));
    spilled_.erase(0, into.size() - out_.size());
    while (!out_.empty() && !(eager_ && out_.size() != into.size() && is_drained()) &&
           put_packet()) {
    }
    return into.size() - out_.size();
  }

 private:
  // No exception may pass through libpcap.
  static ssize_t read_stream(void* cookie, char* into, std::size_t size) noexcept {
    auto& self = *static_cast<Capture*>(cookie);
    try {
      const std::size_t count = self.bytes_.read({into, size});
      self.delivered_ += static_cast<off64_t>(count);
      return static_cast<ssize_t>(count);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  static int tell_stream(void* cookie, off64_t* offset, int whence) noexcept {
    if (*offset != 0 || whence != SEEK_CUR) return -1;
    *offset = static_cast<Capture*>(cookie)->delivered_;
    return 0;
  }

  bool is_drained() const { return ftello(pcap_file(capture_.get())) == delivered_; }

  [[noreturn]] void refuse(const char* reason) const {
    if (failure_) std::rethrow_exception(failure_);
    fail("cannot read the capture {}: {}", name_, reason);
  }

  void put_bytes(std::string_view bytes) {
    const std::size_t count = out_.empty() ? 0 : bytes.copy(out_.data(), out_.size());
    out_ = out_.subspan(count);
    if (count != bytes.size()) spilled_ += bytes.substr(count);
  }
  template <class Header>
  void put(const Header& header) {
    put_bytes({reinterpret_cast<const char*>(&header), sizeof header});
  }

  bool put_packet() {
    pcap_pkthdr* header = nullptr;
    const u_char* data = nullptr;
    const int status = pcap_next_ex(capture_.get(), &header, &data);
    if (status == PCAP_ERROR_BREAK) return false;
    if (status != 1) refuse(pcap_geterr(capture_.get()));
    put(PacketHeader{static_cast<std::uint32_t>(header->ts.tv_sec),
                     static_cast<std::uint32_t>(header->ts.tv_usec), header->caplen, header->len});
    put_bytes({reinterpret_cast<const char*>(data), header->caplen});
    return true;
  }

  struct Close {
    void operator()(pcap_t* capture) const { pcap_close(capture); }
  };

  Bytes& bytes_;
  std::string name_;
  bool eager_;
  std::vector<char> buffer_;
  off64_t delivered_ = 0;
  std::exception_ptr failure_;
  /// What is left of the caller's buffer, and what did not fit in it.
  std::span<char> out_;
  std::string spilled_;
  std::unique_ptr<pcap_t, Close> capture_;
};

}  // namespace

std::unique_ptr<Bytes> normalise_capture(Bytes& bytes, const std::string& name, bool eager) {
  return std::make_unique<Capture>(bytes, name, eager);
}

}  // namespace sketchline::cli
