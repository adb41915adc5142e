// The HLL of Apache DataSketches: a list or a set of coupons, or registers of 4, 6 or 8 bits.
#include <algorithm>
#include <array>
#include <cmath>

#include "composites/foreign/counter_format.h"
#include "composites/foreign/murmur.h"
#include "families/distinct/coupons.h"
#include "families/distinct/registers.h"

namespace sketchline {
namespace foreign {
namespace {

constexpr std::string_view name = "datasketches-hll";
constexpr std::uint64_t hash_seed = 9001;

/// A coupon is a rank above an address, whose low bits are the register.
constexpr unsigned address_bits = 26;
constexpr std::uint64_t address_mask = (1U << address_bits) - 1;
constexpr unsigned max_rank = 63;
constexpr std::size_t most_in_list = 7;

enum Mode : std::uint8_t { list, set, registers };
enum Width : std::uint8_t { four_bits, six_bits, eight_bits };
constexpr std::array<std::uint8_t, 3> header_words{2, 3, 10};
constexpr std::uint8_t serial_version = 1;
constexpr std::uint8_t family = 7;
constexpr std::uint8_t empty_flag = 0x04;
constexpr std::uint8_t compact_flag = 0x08;
constexpr std::uint8_t out_of_order_flag = 0x10;

struct Header {
  std::uint8_t words;
  std::uint8_t version;
  std::uint8_t family;
  std::uint8_t precision;
  std::uint8_t table_bits;
  std::uint8_t flags;
  /// A list's count, or the least register.
  std::uint8_t least;
  std::uint8_t form;
};

std::uint64_t coupon_of(Murmur3 hash) {
  return std::uint64_t{std::min<unsigned>(std::countl_zero(hash.second) + 1, max_rank)}
             << address_bits |
         (hash.first & address_mask);
}

void hash(const Values& values, const Scheme& scheme, std::uint64_t* out) {
  for (std::uint64_t word : values.words) {
    if (scheme.type == ValueType::float64) {
      const auto value = std::bit_cast<double>(word);
      word = value == 0 ? 0 : std::isnan(value) ? kernels::canonical_nan : word;
    }
    *out++ = coupon_of(Murmur3::of(word, 8, hash_seed));
  }
  for (const std::string_view text : values.texts) *out++ = coupon_of(Murmur3::of(text, hash_seed));
}

std::size_t translate(kernels::Hashes coupons, const Scheme& scheme, std::uint64_t* out) {
  const unsigned rest = 64 - scheme.precision;
  for (const std::uint64_t coupon : coupons) {
    const std::uint64_t below = (std::uint64_t{1} << rest) - 1;
    *out++ =
        (reversed(coupon) & ~below) | (std::uint64_t{1} << ((coupon >> address_bits) - 1) & below);
  }
  return coupons.size();
}

std::size_t most_listed(const Scheme& scheme) {
  return scheme.precision < 8 ? most_in_list : std::size_t{3} << (scheme.precision - 5);
}

using detail::ByteReader;

/// The words that are in use, sorted, of a table that must have `count` different ones.
std::vector<std::uint64_t> read_table(ByteReader& fields, std::size_t cells, std::size_t count) {
  std::vector<std::uint64_t> words;
  for (ByteReader table(fields.get_bytes(4 * cells)); !table.at_end();) {
    if (const auto word = table.get<std::uint32_t>(); word != 0) words.push_back(word);
  }
  std::ranges::sort(words);
  require_valid(words.size() == count, name, "it says that it has ", count, " entries, but has ",
                words.size());
  require_valid(std::ranges::adjacent_find(words) == words.end() &&
                    (words.empty() || words[0] > address_mask),
                name, "an entry is repeated, or has no rank");
  return words;
}

unsigned set_table_bits(std::size_t count) {
  return std::max(static_cast<unsigned>(std::bit_width((4 * count - 1) / 3)), 5U);
}

std::size_t cells_of(const Header& header, std::size_t count, unsigned table_bits) {
  if ((header.flags & compact_flag) != 0) return count;
  require_valid(table_bits <= header.precision + 1U, name, "its table is too large for its lgK");
  return std::size_t{1} << table_bits;
}

std::vector<std::uint64_t> read_coupons(ByteReader& fields, const Header& header,
                                        const Scheme& scheme) {
  const bool is_list = header.form % 4 == list;
  const std::size_t count = is_list ? header.least : fields.get<std::uint32_t>();
  require_valid(
      is_list ? count <= most_in_list : count > most_in_list && count <= most_listed(scheme), name,
      "a ", is_list ? "list" : "set", " cannot have ", count, " coupons");
  const unsigned table_bits = is_list                  ? 3
                              : header.table_bits >= 5 ? header.table_bits
                                                       : set_table_bits(count);
  return read_table(fields, cells_of(header, count, table_bits), count);
}

/// A nibble is relative to the least register, and 15 sends the reader to a table of exceptions.
void read_nibbles(ByteReader& fields, const Header& header, std::size_t exceptions,
                  std::span<std::uint8_t> ranks) {
  const Bytes nibbles = fields.get_bytes(ranks.size() / 2);
  constexpr std::uint8_t excepted = 0xFF;
  require_valid(header.least <= max_rank, name, "its least register is above 63");
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const unsigned nibble = std::to_integer<unsigned>(nibbles[i / 2]) >> 4 * (i % 2) & 15;
    ranks[i] = nibble == 15 ? excepted : static_cast<std::uint8_t>(header.least + nibble);
  }
  for (const std::uint64_t word :
       read_table(fields, exceptions != 0 ? cells_of(header, exceptions, header.table_bits) : 0,
                  exceptions)) {
    const std::uint64_t index = word & address_mask;
    require_valid(index < ranks.size() && ranks[index] == excepted &&
                      word >> address_bits >= header.least + 15U,
                  name, "an exception does not match its register");
    ranks[index] = static_cast<std::uint8_t>(word >> address_bits);
  }
  require_valid(std::ranges::find(ranks, excepted) == ranks.end(), name,
                "a register lacks its exception");
}

// The running estimate and the sums are passed over: the registers are all that can be trusted.
std::vector<std::uint8_t> read_registers(ByteReader& fields, const Header& header) {
  fields.get_bytes(3 * sizeof(double) + 4);
  const auto exceptions = fields.get<std::uint32_t>();
  const unsigned width = header.form / 4;
  require_valid(exceptions == 0 || width == four_bits, name, "only HLL_4 can have exceptions");
  std::vector<std::uint8_t> ranks(std::size_t{1} << header.precision);
  if (width == four_bits) {
    read_nibbles(fields, header, exceptions, ranks);
  } else if (width == six_bits) {
    distinct::Registers<HyperLogLog>::restore(fields.get_bytes(ranks.size() / 4 * 3 + 1).data(),
                                              ranks, header.precision);
  } else {
    std::memcpy(ranks.data(), fields.get_bytes(ranks.size()).data(), ranks.size());
  }
  const std::uint8_t highest = *std::ranges::max_element(ranks);
  require_valid(highest <= max_rank, name, "a register is above 63");
  if (highest == 0) ranks.clear();
  return ranks;
}

Image read(Bytes bytes) {
  ByteReader fields(bytes, name);
  const auto header = fields.get<Header>();
  require_valid(header.version == serial_version && header.family == family, name,
                "it is of family ", header.family, " and version ", header.version,
                ", where an HLL has 7 and 1; decode Base64 or hex first");
  require_valid(header.precision >= 4 && header.precision <= 21, name, "its lgK is ",
                header.precision);
  const unsigned mode = header.form % 4;
  require_valid(
      mode <= registers && header.form / 4 <= eight_bits && header.words == header_words[mode],
      name, "its mode, its type and the size of its header do not agree");
  Image image{{.precision = header.precision}};
  if (mode == registers) {
    image.ranks = read_registers(fields, header);
  } else {
    image.listed = read_coupons(fields, header, image.scheme);
  }
  require_valid((header.flags & empty_flag) == 0 || (image.listed.empty() && image.ranks.empty()),
                name, "it is marked as empty, but is not");
  // An updatable image may be padded.
  require_valid(std::ranges::count(fields.rest(), std::byte{0}) == std::ssize(fields.rest()), name,
                fields.rest().size(), " more bytes follow its end");
  return image;
}

// The libraries believe these fields. Without the order of the keys there is no running estimate,
// which the out-of-order flag tells them.
void write_registers(std::span<const std::uint8_t> ranks, detail::ByteWriter& out) {
  std::array<double, 2> sums{};
  for (const std::uint8_t rank : ranks) sums[rank / 32] += std::ldexp(1.0, -rank);
  for (const double field : {0.0, sums[0], sums[1]}) out.put(field);
  out.put(static_cast<std::uint32_t>(std::ranges::count(ranks, 0)));
  out.put(std::uint32_t{0});
  out.put_bytes(std::as_bytes(ranks));
}

std::vector<std::byte> write(const Image& image) {
  const std::size_t count = image.listed.size();
  const Mode mode = !image.ranks.empty() ? registers : count > most_in_list ? set : list;
  Header header{header_words[mode],
                serial_version,
                family,
                static_cast<std::uint8_t>(image.scheme.precision),
                0,
                compact_flag,
                0,
                static_cast<std::uint8_t>(4 * eight_bits + mode)};
  if (mode == registers) header.flags |= out_of_order_flag;
  if (mode == set) header.table_bits = static_cast<std::uint8_t>(set_table_bits(count));
  if (mode == list) {
    header.table_bits = 3;
    header.least = static_cast<std::uint8_t>(count);
    if (count == 0) header.flags |= empty_flag;
  }
  detail::ByteWriter out;
  out.put(header);
  if (mode == registers) write_registers(image.ranks, out);
  if (mode == set) out.put(static_cast<std::uint32_t>(count));
  for (const std::uint64_t coupon : image.listed) out.put(static_cast<std::uint32_t>(coupon));
  return {out.bytes().begin(), out.bytes().end()};
}

Bounds count(const Scheme& /*scheme*/, std::size_t listed, const HyperLogLog* dense,
             double confidence) {
  return dense != nullptr ? dense->bounds(confidence)
                          : distinct::bound_sparse(static_cast<std::uint32_t>(listed), confidence);
}

constexpr std::array types{ValueType::int64, ValueType::float64, ValueType::bytes,
                           ValueType::utf16le};
constexpr CounterFormat format{
    .values = {.format = name, .types = types, .takes_unsigned = true, .skips_empty = true},
    .has_seed = false,
    .folds = true,
    .hash = hash,
    .translate = translate,
    .most_listed = most_listed,
    .read = read,
    .write = write,
    .count = count,
};

using Options = DataSketchesHll::Options;
constexpr std::array parameters{
    value_type_option<Options>,
    detail::option<&Options::precision>("precision", "their lgK, from 4 to 21"),
};

}  // namespace
}  // namespace foreign

DataSketchesHll::DataSketchesHll(const Options& options)
    : ForeignCounter({foreign::format,
                      {.type = foreign::format.values.checked(options.value_type),
                       .precision = static_cast<unsigned>(
                           detail::require_within("precision", options.precision, 4, 21))},
                      {options.memory, options.backend}}) {}

constinit const Kind DataSketchesHll::description =
    foreign::describe<DataSketchesHll, foreign::format>({
        .name = foreign::name,
        .class_name = "DataSketchesHll",
        .summary = "an hll that DataSketches, Spark and Druid can read",
        .parameters = foreign::parameters,
    });

}  // namespace sketchline
