// The packets of a capture, in the form that input/capture.h gives them.
#include <pcap/pcap.h>

#include <cstring>

#include "failure.h"
#include "formats/flow.h"
#include "formats/format.h"
#include "input/capture.h"

namespace sketchline::cli {
namespace {

enum class Part : std::uint8_t { flow, src, dst, src_port, dst_port, protocol, length, time };
constexpr std::array<std::string_view, 8> names{"flow",     "src",      "dst",    "src_port",
                                                "dst_port", "protocol", "length", "time"};

template <class Header>
Header header_of(std::string_view bytes) {
  Header header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

std::size_t record_size(std::string_view record) {
  return sizeof(PacketHeader) + header_of<PacketHeader>(record).captured_length;
}

/// A packet that is not IP has only a length and a time.
std::string_view text_of(Part part, const PacketHeader& header, const Flow& flow, Rows& rows) {
  if (part == Part::length) return rows.write_number(header.length);
  if (part == Part::time) return rows.write_number(header.seconds);
  if (flow.sort != Flow::Sort::ip) return {};
  if (part == Part::src || part == Part::dst) {
    return rows.write(max_address_text, [&](char* out) {
      return write_address(part == Part::src ? flow.source : flow.destination, out);
    });
  }
  if (part == Part::protocol) return rows.write_number(flow.protocol);
  if (!flow.is_complete) return {};
  if (part == Part::flow)
    return rows.write(max_flow_text, [&](char* out) { return write_flow(flow, out); });
  return rows.write_number(part == Part::src_port ? flow.source_port : flow.destination_port);
}

std::string describe_unknown(std::uint32_t link_type) {
  return fmt::format(
      "has the link type '{}'; only Ethernet, Linux cooked, loopback and raw IP are read",
      pcap_datalink_val_to_description_or_dlt(static_cast<int>(link_type)));
}

class Packets final : public Format {
 public:
  Packets(Feed& feed, const Reading& reading)
      : Format(reading), passes_packets_(reading.passes_records) {
    shape_ = header_ = feed.first_bytes(sizeof(CaptureHeader));
    feed.drop(header_.size());
    if (reading.every_field()) {
      for (const std::string_view name : names) fields_.push_back({std::string(name)});
    }
    for (const Field& field : fields_) {
      const std::size_t place = field.is_whole() ? 0 : find_name(field, names);
      if (place == names.size())
        fail("packets have no field '{}'; they have {}", field.label(), fmt::join(names, ", "));
      parts_.push_back(static_cast<Part>(place));
    }
    if (*std::min_element(parts_.begin(), parts_.end()) >= Part::length) return;
    const std::uint32_t link_type = header_of<CaptureHeader>(header_).link_type;
    link_ = find_link_layer(link_type);
    if (!link_) fail("{} {}", feed.name(), describe_unknown(link_type));
  }

  std::size_t cut(std::string_view unfinished, std::string_view piece) override {
    const std::string first = std::string(unfinished.substr(0, sizeof(PacketHeader)))
                                  .append(piece.substr(0, sizeof(PacketHeader)));
    std::size_t whole = 0;
    if (first.size() < sizeof(PacketHeader)) return whole;
    for (std::size_t end = record_size(first) - unfinished.size(); end <= piece.size();
         end += record_size(piece.substr(end))) {
      whole = end;
    }
    return whole;
  }

  std::uint64_t count_lines(std::string_view records) const override {
    std::uint64_t count = 0;
    for (; !records.empty(); ++count) records.remove_prefix(record_size(records));
    return count;
  }

  bool has_number_keys() const override { return parts_.front() >= Part::src_port; }

  bool has_epoch_times() const override { return true; }

  void parse(std::string_view block, Rows& rows) const override {
    while (!block.empty()) {
      ++rows.lines;
      const std::string_view record = block.substr(0, record_size(block));
      block.remove_prefix(record.size());
      const auto header = header_of<PacketHeader>(record);
      std::optional<LinkLayer> link = link_;
      if (header.other_link != 0) [[unlikely]] {
        if (passes_packets_) {
          rows.fault = {record.data(),
                        "the packet has another link type than the first, so one pcap file cannot "
                        "hold both; split the capture by interface"};
          return;
        }
        if (link_) link = find_link_layer(header.other_link - 1U);
        if (link_ && !link) {
          const auto cause = [&] {
            return "the packet " + describe_unknown(header.other_link - 1U);
          };
          if (rows.reject(record, cause)) continue;
          return;
        }
      }
      const Flow flow = link ? read_flow(record.substr(sizeof(PacketHeader)), *link) : Flow();
      if (flow.sort == Flow::Sort::broken) {
        if (rows.reject(record, [] { return "the packet's headers are broken or cut short"; }))
          continue;
        return;
      }
      rows.records.push_back(record);
      for (std::size_t i = 0; i < parts_.size(); ++i)
        rows.columns[i].push_back(text_of(parts_[i], header, flow, rows));
    }
  }

 private:
  bool passes_packets_;
  std::vector<Part> parts_;
  /// Nothing if no field needs a look inside the packets.
  std::optional<LinkLayer> link_;
};

}  // namespace

std::unique_ptr<Format> make_packets(std::string_view /*name*/, Feed& feed,
                                     const Reading& reading) {
  return std::make_unique<Packets>(feed, reading);
}

}  // namespace sketchline::cli
