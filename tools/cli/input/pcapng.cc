// pcapng files. libpcap refuses those whose interfaces differ in link type or snapshot length, as
// they do when captures are merged.
#include <algorithm>
#include <cstring>
#include <vector>

#include "failure.h"
#include "input/capture.h"

namespace sketchline::cli {
namespace {

enum BlockType : std::uint32_t {
  interface_description = 1,
  obsolete_packet = 2,
  simple_packet = 3,
  enhanced_packet = 6,
  section_header = 0x0A0D0D0A,
};
enum OptionCode : std::uint16_t { time_resolution = 9, time_offset = 14 };

constexpr std::uint32_t byte_order_mark = 0x1A2B3C4D;
constexpr std::uint32_t max_link_type = 4094;
/// A block's type and length, and its length again at the end.
constexpr std::size_t frame_bytes = 12;

struct Interface {
  std::uint32_t link_type;
  std::uint32_t snapshot_length;
  std::uint64_t ticks_per_second = 1'000'000;
  std::uint64_t offset_seconds = 0;
};

class Pcapng final : public PacketReader {
 public:
  explicit Pcapng(Feed& feed) : feed_(feed) {
    for (Packet none{}; interfaces_.empty();) {
      require(take_block(), "it has no interface");
      read_block(none);
    }
    link_type_ = interfaces_.front().link_type;
  }

  std::uint32_t link_type() const override { return link_type_; }
  bool is_drained() const override { return feed_.head().empty(); }

  bool next(Packet& packet) override {
    while (take_block()) {
      if (read_block(packet)) return true;
    }
    return false;
  }

 private:
  void require(bool condition, const char* fault) const {
    if (!condition) fail("cannot read the capture {}: {}", feed_.name(), fault);
  }

  template <class T>
  T get(std::string_view bytes, std::size_t at) const {
    require(at + sizeof(T) <= bytes.size(), "a block is shorter than its fields");
    std::uint64_t value = 0;
    std::memcpy(&value, &bytes[at], sizeof(T));
    return static_cast<T>(is_swapped_ ? __builtin_bswap64(value) >> (64 - 8 * sizeof(T)) : value);
  }

  bool take_block() {
    const std::string_view start = feed_.first_bytes(frame_bytes);
    if (start.empty()) return false;
    require(start.size() == frame_bytes, "it is truncated");
    type_ = get<std::uint32_t>(start, 0);
    if (type_ == section_header) {
      is_swapped_ = start[8] == 0x1A;
      require(get<std::uint32_t>(start, 8) == byte_order_mark, "its byte order is unknown");
    }
    const auto size = get<std::uint32_t>(start, 4);
    require(size >= frame_bytes && size % 4 == 0 && size <= max_record_bytes,
            "a block has an impossible length");
    const std::string_view block = feed_.first_bytes(size);
    require(block.size() == size, "it is truncated");
    require(get<std::uint32_t>(block, size - 4) == size, "a block's two lengths differ");
    body_ = block.substr(8, size - frame_bytes);
    feed_.drop(size);
    return true;
  }

  /// Returns whether it is a packet.
  bool read_block(Packet& packet) {
    if (type_ == section_header) {
      require(get<std::uint16_t>(body_, 4) == 1, "its version is unknown");
      interfaces_.clear();
    } else if (type_ == interface_description) {
      interfaces_.push_back(read_interface());
    } else if (type_ == simple_packet) {
      const auto length = get<std::uint32_t>(body_, 0);
      const std::uint32_t most = interface(0).snapshot_length;
      packet = packet_of(interface(0), 0, 4, most != 0 ? std::min(length, most) : length, length);
    } else if (type_ == enhanced_packet || type_ == obsolete_packet) {
      const std::uint32_t id =
          type_ == enhanced_packet ? get<std::uint32_t>(body_, 0) : get<std::uint16_t>(body_, 0);
      const std::uint64_t ticks =
          std::uint64_t{get<std::uint32_t>(body_, 4)} << 32 | get<std::uint32_t>(body_, 8);
      packet = packet_of(interface(id), ticks, 20, get<std::uint32_t>(body_, 12),
                         get<std::uint32_t>(body_, 16));
    }
    return type_ == simple_packet || type_ == enhanced_packet || type_ == obsolete_packet;
  }

  Interface read_interface() const {
    Interface read{get<std::uint16_t>(body_, 0), get<std::uint32_t>(body_, 4)};
    require(read.link_type <= max_link_type, "an interface has an unknown link type");
    for (std::size_t at = 8; at < body_.size();
         at += 4 + (get<std::uint16_t>(body_, at + 2) + std::size_t{3}) / 4 * 4) {
      const auto code = get<std::uint16_t>(body_, at);
      if (code == time_offset) read.offset_seconds = get<std::uint64_t>(body_, at + 4);
      if (code != time_resolution) continue;
      // A power of ten or, with the top bit, of two.
      const auto power = get<std::uint8_t>(body_, at + 4);
      require(power <= 19 || (power >= 128 && power < 192), "its times are too fine");
      read.ticks_per_second = 1;
      for (int i = 0; i < power % 128; ++i) read.ticks_per_second *= power < 128 ? 10 : 2;
    }
    return read;
  }

  const Interface& interface(std::uint32_t id) const {
    require(id < interfaces_.size(), "a packet has no interface");
    return interfaces_[id];
  }

  Packet packet_of(const Interface& from, std::uint64_t ticks, std::size_t start,
                   std::uint32_t captured, std::uint32_t length) const {
    require(start + captured <= body_.size(), "a packet is longer than its block");
    require(captured <= max_packet_bytes, "a packet is longer than 256 KB");
    const __uint128_t fraction = ticks % from.ticks_per_second;
    const std::uint32_t other_link = from.link_type == link_type_ ? 0 : from.link_type + 1;
    return {{static_cast<std::uint32_t>(ticks / from.ticks_per_second + from.offset_seconds),
             static_cast<std::uint32_t>(fraction * 1'000'000'000 / from.ticks_per_second),
             captured & 0xFFFFF, other_link & 0xFFF, length},
            body_.substr(start, captured)};
  }

  Feed& feed_;
  bool is_swapped_ = false;
  std::uint32_t type_ = 0;
  std::string_view body_;
  std::vector<Interface> interfaces_;
  std::uint32_t link_type_ = 0;
};

}  // namespace

std::unique_ptr<PacketReader> read_pcapng(Feed& feed) { return std::make_unique<Pcapng>(feed); }

}  // namespace sketchline::cli
