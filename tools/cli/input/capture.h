// Packet captures, through libpcap.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "input/bytes.h"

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
  std::uint32_t captured_length;
  std::uint32_t length;
};

/// Raw IP has one number in files, but libpcap reports another that differs between systems.
inline constexpr std::uint32_t raw_ip_link = 101;

/// Any pcap or pcapng file, rewritten in that one form, which can be cut into blocks and passed on.
/// With `eager`, a read returns once no more has arrived.
std::unique_ptr<Bytes> normalise_capture(Bytes& bytes, const std::string& name, bool eager);

}  // namespace sketchline::cli
