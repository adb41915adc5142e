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

class ClassicPcap final : public PacketReader {
 public:
  explicit ClassicPcap(Feed& feed) : feed_(feed), buffer_(std::size_t{64} << 10) {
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
  }

  std::uint32_t link_type() const override {
    const int link = pcap_datalink(capture_.get());
    return link == DLT_RAW ? raw_ip_link : static_cast<std::uint32_t>(link);
  }

  bool next(Packet& packet) override {
    pcap_pkthdr* header = nullptr;
    const u_char* data = nullptr;
    const int status = pcap_next_ex(capture_.get(), &header, &data);
    if (status == PCAP_ERROR_BREAK) return false;
    if (status != 1) refuse(pcap_geterr(capture_.get()));
    if (header->caplen > max_packet_bytes) refuse("a packet is longer than 256 KB");
    packet = {
        {static_cast<std::uint32_t>(header->ts.tv_sec),
         static_cast<std::uint32_t>(header->ts.tv_usec), header->caplen & 0xFFFFF, 0, header->len},
        {reinterpret_cast<const char*>(data), header->caplen}};
    return true;
  }

  bool is_drained() const override {
    return feed_.head().empty() && ftello(pcap_file(capture_.get())) == delivered_;
  }

 private:
  // No exception may pass through libpcap.
  static ssize_t read_stream(void* cookie, char* into, std::size_t size) noexcept {
    auto& self = *static_cast<ClassicPcap*>(cookie);
    try {
      const std::size_t count = self.feed_.read({into, size});
      self.delivered_ += static_cast<off64_t>(count);
      return static_cast<ssize_t>(count);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  }

  static int tell_stream(void* cookie, off64_t* offset, int whence) noexcept {
    if (*offset != 0 || whence != SEEK_CUR) return -1;
    *offset = static_cast<ClassicPcap*>(cookie)->delivered_;
    return 0;
  }

  [[noreturn]] void refuse(const char* reason) const {
    if (failure_) std::rethrow_exception(failure_);
    fail("cannot read the capture {}: {}", feed_.name(), reason);
  }

  struct Close {
    void operator()(pcap_t* capture) const { pcap_close(capture); }
  };

  Feed& feed_;
  std::vector<char> buffer_;
  off64_t delivered_ = 0;
  std::exception_ptr failure_;
  std::unique_ptr<pcap_t, Close> capture_;
};

class Capture final : public Bytes {
 public:
  Capture(std::unique_ptr<PacketReader> reader, bool eager)
      : reader_(std::move(reader)), eager_(eager) {
    put(CaptureHeader{.link_type = reader_->link_type()});
  }

  std::size_t read(std::span<char> into) override {
    out_ = into.subspan(spilled_.copy(into.data(), into.size()));
    spilled_.erase(0, into.size() - out_.size());
    const auto should_return = [&] {
      return out_.empty() || (eager_ && out_.size() != into.size() && reader_->is_drained());
    };
    for (Packet packet{}; !should_return() && reader_->next(packet);) {
      put(packet.header);
      put_bytes(packet.bytes);
    }
    return into.size() - out_.size();
  }

 private:
  void put_bytes(std::string_view bytes) {
    const std::size_t count = out_.empty() ? 0 : bytes.copy(out_.data(), out_.size());
    out_ = out_.subspan(count);
    if (count != bytes.size()) spilled_ += bytes.substr(count);
  }

  template <class Header>
  void put(const Header& header) {
    put_bytes({reinterpret_cast<const char*>(&header), sizeof header});
  }

  std::unique_ptr<PacketReader> reader_;
  bool eager_;
  /// What is left of the caller's buffer, and what did not fit in it.
  std::span<char> out_;
  std::string spilled_;
};

}  // namespace

std::unique_ptr<Bytes> normalise_capture(Feed& feed, bool eager) {
  const bool is_pcapng = feed.first_bytes(4) == "\x0A\x0D\x0D\x0A";
  return std::make_unique<Capture>(
      is_pcapng ? read_pcapng(feed) : std::make_unique<ClassicPcap>(feed), eager);
}

}  // namespace sketchline::cli
