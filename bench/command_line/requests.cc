// Writes one seeded day of web requests in a format that the command line reads.
// usage: requests log|csv|jsonl|u32be|pcap COUNT
#include <arpa/inet.h>
#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <string>
#include <string_view>

#include "support/streams.h"

namespace sketchline::bench {
namespace {

struct Request {
  std::uint32_t client;
  std::uint32_t second;
  std::string path;
  int status;
  std::uint64_t bytes;
  double latency;

  std::string address() const {
    return fmt::format(FMT_COMPILE("{}.{}.{}.{}"), client >> 24, client >> 16 & 255,
                       client >> 8 & 255, client & 255);
  }
  std::string clock() const {
    return fmt::format(FMT_COMPILE("{:02}:{:02}:{:02}"), second / 3600, second / 60 % 60,
                       second % 60);
  }
};

/// Clients and pages follow Zipf's law with exponent 1, over `count` of each.
Request request_number(std::uint64_t number, std::uint64_t count) {
  const auto skewed = [&](std::uint64_t draw, double most) {
    return std::pow(most, unit_interval(scramble(5 * number + draw)));
  };
  const auto rank = [&](std::uint64_t draw) {
    return scramble(static_cast<std::uint64_t>(skewed(draw, static_cast<double>(count))));
  };
  constexpr std::array folders{"", "/blog", "/images/products", "/static/js/vendor",
                               "/api/v2/users"};
  const std::uint64_t page = rank(1);
  return {static_cast<std::uint32_t>(rank(0)),
          static_cast<std::uint32_t>(number * 86'400 / count),
          fmt::format(FMT_COMPILE("{}/{:x}.html"), folders[page % 5], page >> (page / 5 % 56)),
          scramble(5 * number + 2) % 10 != 0 ? 200 : 404,
          static_cast<std::uint64_t>(skewed(3, 1e6)),
          std::round(skewed(4, 5000) * 10) / 10};
}

template <class... Numbers>
void put(std::string& out, Numbers... numbers) {
  (out.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
}

/// Ethernet, IPv4 and TCP, cut after the headers.
void put_packet(const Request& request, std::string& out) {
  put(out, 1'431'820'800 + request.second, 0U, 54U,
      static_cast<std::uint32_t>(54 + request.bytes % 1460));
  out.append(12, '\2');
  put(out, htons(0x0800), htonl(0x45000028), 0U, htonl(0x40060000), htonl(request.client),
      htonl(0x0A000001), htons(static_cast<std::uint16_t>(request.client | 0x8000)), htons(443), 0U,
      0U, htonl(0x50100000), 0U);
}

void put_request(std::string_view format, const Request& r, std::string& out) {
  const auto end = std::back_inserter(out);
  if (format == "log") {
    fmt::format_to(end, FMT_COMPILE("{} - - [17/May/2015:{} +0000] \"GET {} HTTP/1.1\" {} {} {}\n"),
                   r.address(), r.clock(), r.path, r.status, r.bytes, r.latency);
  } else if (format == "csv") {
    fmt::format_to(end, FMT_COMPILE("{},2015-05-17T{}Z,GET,\"{}\",{},{},{}\n"), r.address(),
                   r.clock(), r.path, r.status, r.bytes, r.latency);
  } else if (format == "jsonl") {
    fmt::format_to(
        end,
        FMT_COMPILE(R"({{"client":"{}","time":"2015-05-17T{}Z","request":{{"method":"GET",)"
                    R"("path":"{}"}},"status":{},"bytes":{},"latency":{}}})"
                    "\n"),
        r.address(), r.clock(), r.path, r.status, r.bytes, r.latency);
  } else if (format == "u32be") {
    put(out, htonl(r.client));
  } else {
    put_packet(r, out);
  }
}

}  // namespace
}  // namespace sketchline::bench

int main(int argc, char** argv) try {
  using namespace sketchline::bench;
  if (argc != 3) return std::fputs("usage: requests log|csv|jsonl|u32be|pcap COUNT\n", stderr), 2;
  const std::string_view format = argv[1];
  const std::uint64_t count = std::strtoull(argv[2], nullptr, 10);
  std::string out = format == "csv" ? "client,time,method,path,status,bytes,latency\n" : "";
  if (format == "pcap") put(out, 0xA1B2C3D4, 0x00040002, 0U, 0U, 65'535U, 1U);
  for (std::uint64_t number = 0; number < count; ++number) {
    put_request(format, request_number(number, count), out);
    if (out.size() < 1 << 20 && number + 1 != count) continue;
    if (std::fwrite(out.data(), 1, out.size(), stdout) != out.size()) return 1;
    out.clear();
  }
} catch (const std::exception& error) {
  return std::fputs(error.what(), stderr), 1;
}
