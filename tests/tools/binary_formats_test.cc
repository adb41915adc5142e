// Raw integers and packet captures.
#include "tools/shell.h"

namespace sketchline::test {
namespace {

using namespace std::string_literals;
using Integers = Shell;

TEST_F(Integers, HaveTheWidthSignAndOrderThatTheFormatNames) {
  const std::string bytes = "\xFF\xFE\0\0\0\0\0\1"s;
  EXPECT_EQ(keys_of(bytes, "", "k.u32be"), "4294836224|1|");
  EXPECT_EQ(keys_of(bytes, "--format i16le"), "-257|0|0|256|");
  EXPECT_EQ(keys_of(bytes, "--format i8"), "-1|-2|0|0|0|0|0|1|");
  EXPECT_EQ(keys_of(bytes, "--format u64le"), "72057594037993215|");
  EXPECT_EQ(output("sketchline top --format i16be input -n 2"), "2\t2\t2\t0\n1\t1\t1\t-2\n");
  EXPECT_EQ(output("sketchline dedup --format u16be --fpr 1e-9 input"), "\xFF\xFE\0\0\0\1"s);
  EXPECT_COMPLAINT("head -c 7 input | sketchline distinct --format u32le",
                   "standard input:2: the last integer");
}

TEST_F(Integers, AreTheSameKeysAsNumbersInText) {
  write_file(folder / "k.u16be", "\0\7\1\0"s);
  output(
      "sketchline build hll k.u16be -o a; printf '7\\n256\\n' | sketchline build hll --type number "
      "-o b; cmp a b");
  EXPECT_EQ(
      output("echo 256 | sketchline build bloom --fpr 1e-9 -o text; sketchline query text k.u16be"),
      "0\t7\n1\t256\n");
}

std::string word(std::size_t value) {
  const auto low = static_cast<std::uint32_t>(value);
  return {reinterpret_cast<const char*>(&low), sizeof low};
}

std::string pcap(const std::vector<std::string>& packets, std::uint32_t link = 1) {
  std::string file =
      word(0xA1B2C3D4) + word(0x40002) + word(0) + word(0) + word(65'535) + word(link);
  for (const std::string& packet : packets)
    file += word(86'400) + word(5) + word(packet.size()) + word(1500) + packet;
  return file;
}

std::string block(std::uint32_t type, std::string body) {
  body.append(-body.size() % 4, '\0');
  return word(type) + word(body.size() + 12) + body + word(body.size() + 12);
}

std::string packet_block(std::uint32_t interface, const std::string& packet,
                         std::uint32_t ticks = 0) {
  return block(6,
               word(interface) + word(0) + word(ticks) + word(packet.size()) + word(1500) + packet);
}

std::string pcapng(const std::vector<std::string>& packets) {
  std::string file = block(0x0A0D0D0A, word(0x1A2B3C4D) + word(1) + std::string(8, '\xFF')) +
                     block(1, word(1) + word(65'535));
  for (const std::string& packet : packets) file += packet_block(0, packet);
  return file;
}

class Captures : public Shell {
 protected:
  const std::string ports = "\x13\x88\x01\xBB"s;
  const std::string ipv4 = "\x45\0\0\0\0\0\0\0\x40\x06\0\0\x0A\0\0\1\xC0\xA8\x64\xFF"s + ports;
  const std::string later_fragment = std::string(ipv4).replace(7, 1, "\1");
  /// UDP after a hop-by-hop header.
  const std::string ipv6 = "\x60\0\0\0\0\0\0\x40\x20\x01"s + std::string(13, '\0') + '\1' +
                           std::string(15, '\0') + "\1\x11\0\0\0\0\0\0\0"s + ports;
  const std::string macs = std::string(12, '\2');
  const std::vector<std::string> packets{macs + "\x08\0"s + ipv4,
                                         macs + "\x88\xA8\0\1\x81\0\0\2\x86\xDD"s + ipv6,
                                         macs + "\x08\x06 ARP", macs + "\x08\0"s + later_fragment};
};

TEST_F(Captures, GiveFlowsThroughVlansAndIpv6) {
  const std::string flows =
      "10.0.0.1:5000 > 192.168.100.255:443 tcp|[2001::1]:5000 > [::1]:443 udp||10.0.0.1:0 > "
      "192.168.100.255:0 tcp|";
  EXPECT_EQ(keys_of(pcap(packets), "", "c.pcap"), flows);
  EXPECT_EQ(keys_of(pcapng(packets), "-f flow", "c.pcapng"), flows);
  EXPECT_EQ(
      keys_of(pcap({ipv6}, 101), "--format pcap -f src,dst,src_port,dst_port,protocol,length"),
      "2001::1,::1,5000,443,17,1500|");
  const Result result =
      run("gzip c.pcap; sketchline top c.pcap.gz -f src --weight length --by time:day");
  EXPECT_EQ(result.out,
            "1970-01-02\t3000\t3000\t3000\t10.0.0.1\n1970-01-02\t1500\t1500\t1500\t2001::1\n");
  EXPECT_EQ(result.err, "sketchline: missing values skipped: 1\n");
}

TEST_F(Captures, MayHaveInterfacesOfDifferentLinksLengthsAndClocks) {
  const std::string in_seconds = word(0x10009) + word(0);
  const std::string merged = pcapng({packets[0]}) + block(1, word(1) + word(262'144) + in_seconds) +
                             block(5, "statistics") + packet_block(1, packets[1], 77);
  EXPECT_EQ(keys_of(merged, "-f src,time", "c.pcapng"), "10.0.0.1,0|2001::1,77|");
  EXPECT_EQ(
      keys_of(merged + block(1, word(101) + word(0)) + packet_block(2, ipv4), "-f src", "c.pcapng"),
      "10.0.0.1|2001::1|10.0.0.1|");
  EXPECT_COMPLAINT("sketchline dedup --fpr 1e-9 c.pcapng",
                   "c.pcapng:3: the packet has another link");
  EXPECT_COMPLAINT("head -c -1 c.pcapng | sketchline distinct --format pcap", "truncated");
  const std::string big_endian =
      "\x0A\x0D\x0D\x0A\0\0\0\x1C\x1A\x2B\x3C\x4D\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\x1C"
      "\0\0\0\1\0\0\0\x14\0\x65\0\0\0\0\0\0\0\0\0\x14"
      "\0\0\0\3\0\0\0\x28\0\0\0\x18"s +
      ipv4 + "\0\0\0\x28"s;
  EXPECT_EQ(keys_of(big_endian, "-f src,length", "c.pcapng"), "10.0.0.1,24|");
}

TEST_F(Captures, GivePortsBehindAnAuthenticationHeader) {
  const std::string header = "\6\4"s + std::string(22, '\0');
  const std::string over_ipv6 = ipv6.substr(0, 40).replace(6, 1, 1, 51) + header + ports;
  const std::string over_ipv4 = ipv4.substr(0, 20).replace(9, 1, 1, 51) + header + ports;
  EXPECT_EQ(keys_of(pcap({over_ipv6, over_ipv4}, 101), "-f protocol,src_port,dst_port", "c.pcap"),
            "6,5000,443|6,5000,443|");
}

TEST_F(Captures, AreFilteredIntoCaptures) {
  std::vector<std::string> many;
  for (int i = 0; i < 10'000; ++i) many.insert(many.end(), packets.begin(), packets.end());
  write_file(folder / "c.pcapng", pcapng(many));
  output("echo 2001::1 | sketchline build bloom --fpr 1e-9 -o wanted");
  EXPECT_EQ(output("cat c.pcapng | sketchline filter wanted -f src --format pcap | sketchline top "
                   "-f dst --format pcap"),
            "10000\t10000\t10000\t::1\n");
}

TEST_F(Captures, ThatAreDamagedNameTheCause) {
  write_file(folder / "c.pcap", pcap({packets[0], macs + "\x08\0\x45"s}));
  EXPECT_COMPLAINT("sketchline distinct c.pcap", "c.pcap:2: the packet's headers are broken");
  EXPECT_COMPLAINT("head -c -1 c.pcap > cut.pcap; sketchline distinct cut.pcap", "truncated");
  EXPECT_COMPLAINT("sketchline distinct < c.pcap", "--format pcap");
  EXPECT_COMPLAINT("sketchline distinct -f port c.pcap", "they have flow, src");
  write_file(folder / "radio.pcap", pcap({}, 105));
  EXPECT_COMPLAINT("sketchline distinct radio.pcap", "802.11");
}

}  // namespace
}  // namespace sketchline::test
