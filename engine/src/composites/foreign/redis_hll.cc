// Redis's HyperLogLog: a header of 16 bytes, and 16,384 registers as runs or in 6 bits each.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "composites/foreign/counter_format.h"
#include "composites/foreign/murmur.h"
#include "families/distinct/registers.h"

namespace sketchline {
namespace foreign {
namespace {

using Packing = distinct::Registers<HyperLogLog>;

constexpr std::string_view name = "redis-hll";
constexpr std::string_view magic = "HYLL";
constexpr unsigned precision = 14;
constexpr std::size_t register_count = std::size_t{1} << precision;
constexpr std::size_t header_bytes = 16;
/// A server turns a longer sparse string dense, by default.
constexpr std::size_t most_sparse_bytes = 3000;
constexpr unsigned most_sparse_rank = 32;

void hash(const Values& values, const Scheme& /*scheme*/, std::uint64_t* out) {
  for (const std::string_view text : values.texts) *out++ = murmur64a(text, 0xADC83B19);
}

std::size_t translate(kernels::Hashes hashes, const Scheme& /*scheme*/, std::uint64_t* out) {
  for (const std::uint64_t theirs : hashes) *out++ = std::rotr(theirs, precision);
  return hashes.size();
}

/// Returns what is left after the last run.
Bytes read_runs(Bytes bytes, std::vector<std::uint8_t>& ranks) {
  detail::ByteReader body(bytes, name);
  const auto next = [&body]() -> unsigned { return body.get<std::uint8_t>(); };
  while (ranks.size() < register_count) {
    const unsigned code = next();
    const unsigned length = code >= 0x80   ? code % 4
                            : code >= 0x40 ? (code - 0x40) * 256 + next()
                                           : code;
    require_valid(length < register_count - ranks.size(), name,
                  "its runs cover more than 16384 registers");
    ranks.insert(ranks.end(), length + 1,
                 static_cast<std::uint8_t>(code >= 0x80 ? code / 4 % 32 + 1 : 0));
  }
  return body.rest();
}

// The cached count is never read: a server believes it, but it may be stale or wrong.
Image read(Bytes bytes) {
  require_valid(
      detail::chars_of(bytes).starts_with(magic), name,
      "it does not start with HYLL; save the reply to GET as raw bytes, not that to DUMP");
  require_valid(bytes.size() >= header_bytes, name, "its header is cut short");
  const auto encoding = std::to_integer<unsigned>(bytes[4]);
  require_valid(encoding <= 1, name, "its encoding is ", encoding);
  Image image{{.precision = precision}};
  Bytes rest = bytes.subspan(header_bytes);
  if (encoding == 1) {
    rest = read_runs(rest, image.ranks);
  } else {
    const std::size_t size = Packing::stored_bytes(register_count);
    require_valid(rest.size() >= size, name, "it is cut short: a dense one has 12304 bytes, not ",
                  bytes.size());
    image.ranks.resize(register_count);
    require_valid(Packing::restore(rest.data(), image.ranks, precision), name,
                  "a register is above 51");
    rest = rest.subspan(size);
  }
  // redis-cli ends its output with a line end.
  const std::string_view end = detail::chars_of(rest);
  require_valid(end.empty() || end == "\n" || end == "\r\n", name, end.size(),
                " bytes follow its last register");
  if (std::ranges::all_of(image.ranks, std::logical_not())) image.ranks.clear();
  return image;
}

/// Returns false if only the dense form will do.
bool write_runs(std::span<const std::uint8_t> ranks, detail::ByteWriter& out) {
  const auto put = [&out](std::size_t byte) { out.put(static_cast<std::uint8_t>(byte)); };
  while (!ranks.empty() && ranks[0] <= most_sparse_rank &&
         out.bytes().size() <= most_sparse_bytes) {
    const std::size_t rank = ranks[0];
    const std::size_t most = rank == 0 ? ranks.size() : std::min<std::size_t>(ranks.size(), 4);
    std::size_t length = 1;
    while (length < most && ranks[length] == rank) ++length;
    if (rank == 0 && length > 64) put(0x40 + (length - 1) / 256);
    put(rank == 0 ? length - 1 : 0x80 + (rank - 1) * 4 + length - 1);
    ranks = ranks.subspan(length);
  }
  return ranks.empty() && out.bytes().size() <= most_sparse_bytes;
}

std::vector<std::byte> write(const Image& image) {
  std::vector<std::uint8_t> ranks = image.ranks;
  ranks.resize(register_count);
  detail::ByteWriter out;
  const auto start = [&out](std::uint32_t encoding) {
    out.clear();
    out.put_bytes(std::as_bytes(std::span(magic)));
    out.put(encoding);
    out.put(std::uint64_t{1} << 63);  // Marks the cached count as stale.
  };
  start(1);
  if (!write_runs(ranks, out)) {
    start(0);
    Packing::store(ranks, out.extend(Packing::stored_bytes(register_count)).data());
  }
  return {out.bytes().begin(), out.bytes().end()};
}

Bounds count(const Scheme& /*scheme*/, std::size_t /*listed*/, const HyperLogLog* registers,
             double confidence) {
  if (registers == nullptr) return {0, 0, 0, confidence};
  const double sum = distinct::sums_of(*registers, kernels::hll_max_rank(precision)).corrected;
  const double figure = std::round(register_count * register_count / (2 * std::numbers::ln2 * sum));
  return around(std::min(figure, 0x1p64), registers->bounds(confidence));
}

constexpr std::array types{ValueType::bytes};
constexpr CounterFormat format{
    .values = {.format = name, .types = types, .writes_integers_out = true},
    .has_seed = false,
    .folds = false,
    .hash = hash,
    .translate = translate,
    .most_listed = [](const Scheme&) { return std::size_t{0}; },
    .read = read,
    .write = write,
    .count = count,
};

}  // namespace
}  // namespace foreign

RedisHll::RedisHll(const Options& options)
    : ForeignCounter(
          {foreign::format, {.type = ValueType::bytes, .precision = foreign::precision}, options}) {
}

constinit const Kind RedisHll::description = foreign::describe<RedisHll, foreign::format>({
    .name = foreign::name,
    .class_name = "RedisHll",
    .summary = "an hll that Redis and Valkey can read",
});

}  // namespace sketchline
