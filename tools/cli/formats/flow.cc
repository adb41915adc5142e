#include "formats/flow.h"

#include <arpa/inet.h>
#include <pcap/dlt.h>
#include <sketchline/hasher.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "input/capture.h"

namespace sketchline::cli {
namespace {

constexpr unsigned ipv4_type = 0x0800;
constexpr unsigned ipv6_type = 0x86DD;

std::uint8_t byte_at(std::string_view bytes, std::size_t at) {
  return static_cast<std::uint8_t>(bytes[at]);
}

std::uint16_t pair_at(std::string_view bytes, std::size_t at) {
  return static_cast<std::uint16_t>(byte_at(bytes, at) << 8 | byte_at(bytes, at + 1));
}

std::string_view after(std::string_view bytes, std::size_t size) {
  return bytes.substr(std::min(size, bytes.size()));
}

constexpr bool is_vlan(unsigned type) { return type == 0x8100 || type == 0x88A8 || type == 0x9100; }

Flow with_ports(Flow flow, std::string_view payload, bool is_start) {
  const bool has_ports = is_start && (flow.protocol == IPPROTO_TCP || flow.protocol == IPPROTO_UDP);
  flow.is_complete = !has_ports || payload.size() >= 4;
  if (has_ports && flow.is_complete) {
    flow.source_port = pair_at(payload, 0);
    flow.destination_port = pair_at(payload, 2);
  }
  return flow;
}

bool is_extension(std::uint8_t protocol, bool is_ipv6) {
  return protocol == IPPROTO_AH ||
         (is_ipv6 && (protocol == IPPROTO_HOPOPTS || protocol == IPPROTO_ROUTING ||
                      protocol == IPPROTO_FRAGMENT || protocol == IPPROTO_DSTOPTS));
}

/// `rest` follows the IP header. `is_start` is false in any fragment but the first.
Flow past_extensions(Flow flow, std::string_view rest, bool is_start) {
  // Where the capture stops inside these headers, the last of them stands for the protocol.
  while (is_start && is_extension(flow.protocol, flow.source.size() == 16) && rest.size() >= 8) {
    const bool is_fragment = flow.protocol == IPPROTO_FRAGMENT;
    const std::size_t unit = is_fragment ? 0 : flow.protocol == IPPROTO_AH ? 4 : 8;
    is_start = !is_fragment || pair_at(rest, 2) / 8 == 0;
    flow.protocol = byte_at(rest, 0);
    rest = after(rest, 8 + unit * byte_at(rest, 1));
  }
  return with_ports(flow, rest, is_start);
}

Flow read_ipv4(std::string_view packet) {
  if (packet.size() < 20 || byte_at(packet, 0) < 0x45 || byte_at(packet, 0) > 0x4F)
    return {Flow::Sort::broken};
  return past_extensions(
      {Flow::Sort::ip, packet.substr(12, 4), packet.substr(16, 4), byte_at(packet, 9)},
      after(packet, 4 * (byte_at(packet, 0) % 16)), pair_at(packet, 6) % 0x2000 == 0);
}

Flow read_ipv6(std::string_view packet) {
  if (packet.size() < 40 || byte_at(packet, 0) / 16 != 6) return {Flow::Sort::broken};
  return past_extensions(
      {Flow::Sort::ip, packet.substr(8, 16), packet.substr(24, 16), byte_at(packet, 6)},
      packet.substr(40), true);
}

char* write_text(std::string_view text, char* out) {
  return std::copy(text.begin(), text.end(), out);
}

char* write_number(unsigned number, char* out) { return std::to_chars(out, out + 5, number).ptr; }

/// A byte in decimal and then a dot. A table spares the unpredictable branches on its length.
struct Octet {
  std::array<char, 4> text;
  std::uint8_t size;
};
constexpr auto octets = [] {
  std::array<Octet, 256> all{};
  for (unsigned value = 0; value < all.size(); ++value) {
    auto& [text, size] = all[value];
    for (const unsigned place : {100, 10, 1}) {
      if (value >= place || place == 1) text[size++] = static_cast<char>('0' + value / place % 10);
    }
    text[size++] = '.';
  }
  return all;
}();

char* write_endpoint(std::string_view address, std::uint16_t port, char* out) {
  const bool brackets = address.size() == 16;
  if (brackets) *out++ = '[';
  out = write_address(address, out);
  if (brackets) *out++ = ']';
  *out++ = ':';
  return write_number(port, out);
}

// inet_ntop takes ten times as long as all the rest of a packet, and addresses come again.
char* write_ipv6(std::string_view address, char* out) {
  struct Known {
    std::array<char, 16> address;
    std::array<char, max_address_text - 1> text;
    std::uint8_t size;
  };
  thread_local std::array<Known, 1024> cache{};
  Known& known = cache[Hasher().hash(address).bits % cache.size()];
  if (known.size == 0 || std::memcmp(known.address.data(), address.data(), 16) != 0) {
    std::memcpy(known.address.data(), address.data(), 16);
    inet_ntop(AF_INET6, known.address.data(), known.text.data(), sizeof known.text);
    known.size = static_cast<std::uint8_t>(std::strlen(known.text.data()));
  }
  std::memcpy(out, known.text.data(), known.text.size());
  return out + known.size;
}

}  // namespace

std::optional<LinkLayer> find_link_layer(std::uint32_t link_type) {
  switch (link_type) {
    case DLT_EN10MB:
      return {{12, 14}};
    case DLT_LINUX_SLL:
      return {{14, 16}};
    case DLT_LINUX_SLL2:
      return {{0, 20}};
    case DLT_NULL:
    case DLT_LOOP:
      return {{std::nullopt, 4}};
    case raw_ip_link:
    case DLT_IPV4:
    case DLT_IPV6:
      return {{std::nullopt, 0}};
    default:
      return {};
  }
}

Flow read_flow(std::string_view packet, LinkLayer link) {
  if (packet.size() < link.size) return {Flow::Sort::broken};
  std::string_view rest = packet.substr(link.size);
  const unsigned version = rest.empty() ? 0 : byte_at(rest, 0) / 16;
  unsigned type = version == 4 ? ipv4_type : version == 6 ? ipv6_type : 0;
  if (link.ether_type_at) type = pair_at(packet, *link.ether_type_at);
  for (; is_vlan(type); rest.remove_prefix(4)) {
    if (rest.size() < 4) return {Flow::Sort::broken};
    type = pair_at(rest, 2);
  }
  if (type == ipv4_type) return read_ipv4(rest);
  return type == ipv6_type ? read_ipv6(rest) : Flow();
}

char* write_address(std::string_view address, char* out) {
  if (address.size() == 16) return write_ipv6(address, out);
  for (std::size_t i = 0; i < 4; ++i) {
    const Octet& octet = octets[byte_at(address, i)];
    std::memcpy(out, octet.text.data(), octet.text.size());
    out += octet.size;
  }
  return out - 1;
}

char* write_flow(const Flow& flow, char* out) {
  out = write_text(" > ", write_endpoint(flow.source, flow.source_port, out));
  out = write_endpoint(flow.destination, flow.destination_port, out);
  if (flow.protocol == IPPROTO_TCP) return write_text(" tcp", out);
  if (flow.protocol == IPPROTO_UDP) return write_text(" udp", out);
  return write_number(flow.protocol, write_text(" ", out));
}

}  // namespace sketchline::cli
