// Packet captures, in one form whatever their files have.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "input/feed.h"

namespace sketchline::cli {

/// The two headers of a classic pcap file in this machine's byte order, with nanoseconds.
struct CaptureHeader {
  std::uint32_t magic = 0xA1B23C4D;
  std::uint16_t major_version = 2;
  std::uint16_t minor_version = 4;
  std::uint64_t unused = 0;
  std::uint32_t snapshot_length = 262'144;
  std::uint32_t link_type = 0;
};
struct PacketHeader {
  std::uint32_t seconds;
  std::uint32_t nanoseconds;
  std::uint32_t captured_length : 20;
  /// A pcapng file may have several link types. For a packet of another than the first, which
  /// a classic file cannot hold, this is one more than its number.
  std::uint32_t other_link : 12;
  std::uint32_t length;
};

/// Raw IP has one number in files, but libpcap reports another that differs between systems.
inline constexpr std::uint32_t raw_ip_link = 101;

inline constexpr std::uint32_t max_packet_bytes = CaptureHeader().snapshot_length;

struct Packet {
  PacketHeader header;
  std::string_view bytes;
};

class PacketReader {
 public:
  virtual ~PacketReader() = default;
  /// That of the first interface.
  virtual std::uint32_t link_type() const = 0;
  /// Returns false at the end. The bytes are valid until the next call.
  virtual bool next(Packet& packet) = 0;
  /// Whether `next` would have to wait for more input.
  virtual bool is_drained() const = 0;
};

std::unique_ptr<PacketReader> read_pcapng(Feed& feed);

/// Any pcap or pcapng file, rewritten in that one form, which can be cut into blocks and passed on.
/// With `eager`, a read returns once no more has arrived.
std::unique_ptr<Bytes> normalise_capture(Feed& feed, bool eager);

}  // namespace sketchline::cli
