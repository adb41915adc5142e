// The addresses, protocol and ports of a captured packet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sketchline::cli {

struct Flow {
  enum class Sort : std::uint8_t { ip, not_ip, broken };

  Sort sort = Sort::not_ip;
  /// 4 or 16 bytes each.
  std::string_view source = {};
  std::string_view destination = {};
  /// What follows IPv6's extension headers, and any Authentication Header.
  std::uint8_t protocol = 0;
  /// 0 unless this is the start of a TCP or UDP packet.
  std::uint16_t source_port = 0;
  std::uint16_t destination_port = 0;
  /// False if the capture stops short of the protocol or the ports.
  bool is_complete = false;
};

/// Where a link layer says what it carries, and where that starts.
struct LinkLayer {
  std::optional<std::size_t> ether_type_at;
  std::size_t size;
};

/// By its number in capture files.
std::optional<LinkLayer> find_link_layer(std::uint32_t link_type);

Flow read_flow(std::string_view packet, LinkLayer link);

/// Each writes the usual text, and returns its end. A flow is `10.0.0.1:5555 > [::1]:443 tcp`.
inline constexpr std::size_t max_address_text = 48;
inline constexpr std::size_t max_flow_text = 128;
char* write_address(std::string_view address, char* out);
char* write_flow(const Flow& flow, char* out);

}  // namespace sketchline::cli
