// A value of postgresql-hll: three bytes of header, and then nothing, hashes, some registers or
// all. Its fields are packed from the highest bit of each byte.
#include <algorithm>
#include <array>
#include <cmath>

#include "composites/foreign/counter_format.h"
#include "composites/foreign/murmur.h"
#include "core/format/hex.h"
#include "families/distinct/registers.h"

namespace sketchline {
namespace foreign {
namespace {

constexpr std::string_view name = "postgres-hll";

enum Form : std::uint8_t { undefined, empty, explicit_hashes, sparse, full };
constexpr unsigned version = 1;
constexpr std::size_t header_bytes = 3;
constexpr std::uint8_t sparse_flag = 0x40;
/// The rest of that byte gives the most hashes that are listed: none, a power of two, or this.
constexpr unsigned automatic = 63;
constexpr unsigned most_threshold_code = 15;
/// The format has room for more, which is read, but the extension refuses it.
constexpr unsigned most_precision = 17;
constexpr unsigned most_register_bits = 7;

/// Ranks stop at what a register can hold, or at what a hash can give.
unsigned top_rank(const Scheme& scheme) {
  return std::min((1U << scheme.register_bits) - 1, 64 - scheme.precision);
}
std::size_t full_bytes(const Scheme& scheme) {
  return (std::size_t{scheme.register_bits} << scheme.precision) / 8;
}

void hash(const Values& values, const Scheme& scheme, std::uint64_t* out) {
  for (const std::uint64_t word : values.words) {
    *out++ =
        scheme.type == ValueType::hash ? word : Murmur3::of(word, values.width, scheme.seed).first;
  }
  for (const std::string_view text : values.texts) *out++ = Murmur3::of(text, scheme.seed).first;
}

// A hash with nothing above its register has rank 0 there, as the empty string's does.
std::size_t translate(kernels::Hashes hashes, const Scheme& scheme, std::uint64_t* out) {
  const std::uint64_t cap = std::uint64_t{1} << (top_rank(scheme) - 1);
  std::size_t count = 0;
  for (const std::uint64_t theirs : hashes) {
    out[count] = std::rotr(theirs, static_cast<int>(scheme.precision)) | cap;
    count += theirs >> scheme.precision != 0 ? 1 : 0;
  }
  return count;
}

std::size_t most_listed(const Scheme& scheme) {
  const unsigned code = scheme.cutoffs & automatic;
  return code == automatic ? full_bytes(scheme) / 8 : std::size_t{1} << code >> 1;
}

std::uint64_t field_at(Bytes body, std::size_t index, unsigned bits) {
  std::uint64_t field = 0;
  for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
    field = field << 1 | (std::to_integer<unsigned>(body[bit / 8]) >> (7 - bit % 8) & 1);
  return field;
}

class FieldWriter {
 public:
  void put(std::uint64_t field, unsigned bits) {
    for (; bits-- != 0; ++size_) {
      if (size_ % 8 == 0) bytes.emplace_back();
      bytes.back() |= static_cast<std::byte>((field >> bits & 1) << (7 - size_ % 8));
    }
  }

  std::vector<std::byte> bytes;

 private:
  std::size_t size_ = 0;
};

std::vector<std::uint64_t> read_hashes(Bytes body) {
  require_valid(body.size() % 8 == 0, name, "its list of hashes is cut short");
  std::vector<std::uint64_t> hashes;
  for (std::size_t i = 0; i < body.size() / 8; ++i) {
    hashes.push_back(field_at(body, i, 64));
    require_valid(
        i == 0 || static_cast<std::int64_t>(hashes[i - 1]) < static_cast<std::int64_t>(hashes[i]),
        name, "its hashes are not in ascending order");
  }
  return hashes;
}

std::vector<std::uint8_t> read_registers(Bytes body, Form form, const Scheme& scheme) {
  const unsigned width = scheme.register_bits;
  const unsigned bits = form == sparse ? scheme.precision + width : width;
  require_valid(form == sparse || body.size() == full_bytes(scheme), name, "its registers need ",
                full_bytes(scheme), " bytes, but have ", body.size());
  require_valid(8 * body.size() % bits < 8, name, "its last register is cut short");
  std::vector<std::uint8_t> ranks(std::size_t{1} << scheme.precision);
  for (std::size_t i = 0, next = 0; i < 8 * body.size() / bits; ++i) {
    const std::uint64_t field = field_at(body, i, bits);
    const std::uint64_t rank = field % (1U << width);
    if (rank == 0) continue;  // Padding can look like one more entry.
    const std::size_t index = form == sparse ? field >> width : i;
    require_valid(index >= std::exchange(next, index + 1), name,
                  "its registers are not in ascending order");
    require_valid(rank <= top_rank(scheme), name, "no hash gives a register of ", rank);
    ranks[index] = static_cast<std::uint8_t>(rank);
  }
  return ranks;
}

Image read_binary(Bytes bytes) {
  require_valid(bytes.size() >= header_bytes, name, "its header is cut short");
  const auto byte = [&](std::size_t i) { return std::to_integer<std::uint8_t>(bytes[i]); };
  const auto form = static_cast<Form>(byte(0) % 16);
  require_valid(byte(0) / 16U == version && form <= full, name,
                "it starts neither with a byte from 0x11 to 0x14 nor, as text, with \\x");
  require_valid(form != undefined, name, "it is the undefined value, which has no count");
  Image image{{.precision = byte(1) % 32U, .register_bits = byte(1) / 32U + 1, .cutoffs = byte(2)}};
  const Scheme& scheme = image.scheme;
  require_valid(scheme.precision >= 4 && scheme.precision <= 21, name, "its log2m is ",
                scheme.precision, ", not from 4 to 21");
  const unsigned code = scheme.cutoffs & ~sparse_flag;
  require_valid(code <= most_threshold_code || code == automatic, name,
                "its expthresh is impossible, or above 16384");
  const Bytes body = bytes.subspan(header_bytes);
  require_valid(form != empty || body.empty(), name, "it is marked as empty, but is not");
  if (form == explicit_hashes) image.listed = read_hashes(body);
  if (form >= sparse) image.ranks = read_registers(body, form, scheme);
  return image;
}

Image read(Bytes bytes) {
  const bool is_binary = !bytes.empty() && std::to_integer<unsigned>(bytes[0]) / 16 == version;
  const auto decoded = is_binary ? std::nullopt : detail::hex_within(detail::chars_of(bytes), name);
  return read_binary(decoded ? *decoded : bytes);
}

std::vector<std::byte> write(const Image& image) {
  const Scheme& scheme = image.scheme;
  const unsigned width = scheme.register_bits;
  const unsigned entry_bits = scheme.precision + width;
  const auto used =
      image.ranks.size() - static_cast<std::size_t>(std::ranges::count(image.ranks, 0));
  // The extension would take the padding after entries of under 8 bits for another.
  const bool is_sparse = (scheme.cutoffs & sparse_flag) != 0 &&
                         used * entry_bits < 8 * full_bytes(scheme) && entry_bits >= 8;
  FieldWriter out;
  out.put(version, 4);
  out.put(!image.ranks.empty()   ? is_sparse ? sparse : full
          : image.listed.empty() ? empty
                                 : explicit_hashes,
          4);
  out.put(width - 1, 3);
  out.put(scheme.precision, 5);
  out.put(scheme.cutoffs, 8);
  std::vector<std::int64_t> hashes(image.listed.begin(), image.listed.end());
  std::ranges::sort(hashes);
  for (const std::int64_t listed : hashes) out.put(static_cast<std::uint64_t>(listed), 64);
  for (std::size_t index = 0; index < image.ranks.size(); ++index) {
    if (is_sparse && image.ranks[index] != 0) out.put(index, scheme.precision);
    if (!is_sparse || image.ranks[index] != 0) out.put(image.ranks[index], width);
  }
  return out.bytes;
}

/// Flajolet's estimator, as in `hll_cardinality`, but without its overflow for wide registers.
double their_count(const Scheme& scheme, const distinct::Sums& sums) {
  const double size = std::ldexp(1.0, static_cast<int>(scheme.precision));
  constexpr std::array small_factors{0.673, 0.697, 0.709};
  const double factor =
      scheme.precision <= 6 ? small_factors.at(scheme.precision - 4) : 0.7213 / (1 + 1.079 / size);
  const double raw = factor * size * size / sums.plain;
  const double range = std::ldexp(size, (1 << scheme.register_bits) - 2);
  if (sums.empty > 0 && raw < 2.5 * size) return size * std::log(size / sums.empty);
  return raw <= range / 30 ? raw : -range * std::log1p(-std::min(raw / range, 1.0));
}

// Their estimator is biased in places, so the bounds come from ours.
Bounds count(const Scheme& scheme, std::size_t listed, const HyperLogLog* registers,
             double confidence) {
  const auto exact = static_cast<double>(listed);
  if (registers == nullptr) return {exact, exact, exact, confidence};
  const distinct::Sums sums = distinct::sums_of(*registers, top_rank(scheme));
  Bounds bounds = distinct::bound_dense<HyperLogLog>(sums.reading, scheme.precision, confidence);
  // Registers that are too narrow for the count leave it far less certain than their number says.
  if (sums.saturated_share > 0.5) bounds = {0, sums.reading.certain, INFINITY, confidence};
  return around(std::min(their_count(scheme, sums), 0x1p64), bounds);
}

void add_properties(const Scheme& scheme, std::vector<Property>& properties) {
  const bool is_automatic = (scheme.cutoffs & automatic) == automatic;
  properties.insert(
      properties.end(),
      {{"regwidth", std::uint64_t{scheme.register_bits}},
       {"expthresh", is_automatic ? Value(-1.0) : Value(std::uint64_t{most_listed(scheme)})},
       {"sparseon", std::uint64_t{(scheme.cutoffs & sparse_flag) != 0}}});
}

constexpr std::array types{ValueType::boolean, ValueType::int16,   ValueType::int32,
                           ValueType::int64,   ValueType::float32, ValueType::float64,
                           ValueType::bytes,   ValueType::hash};
constexpr CounterFormat format{
    .values = {.format = name, .types = types},
    .has_seed = true,
    .folds = false,
    .hash = hash,
    .translate = translate,
    .most_listed = most_listed,
    .read = read,
    .write = write,
    .count = count,
    .more_properties = add_properties,
};

Scheme scheme_of(const PostgresHll::Options& options) {
  const auto threshold = static_cast<std::uint64_t>(options.expthresh);
  const unsigned code =
      options.expthresh == -1 ? automatic : static_cast<unsigned>(std::bit_width(threshold));
  if (options.expthresh != -1 && (std::popcount(threshold) > 1 || code > most_threshold_code)) {
    detail::fail(ErrorCode::invalid_argument,
                 "expthresh must be -1, 0 or a power of two up to 16384, not ", options.expthresh);
  }
  return {format.values.checked(options.value_type), options.seed,
          static_cast<unsigned>(
              detail::require_within("precision", options.precision, 4, most_precision)),
          static_cast<unsigned>(
              detail::require_within("regwidth", options.regwidth, 1, most_register_bits)),
          static_cast<std::uint8_t>(code | (options.sparseon ? sparse_flag : 0U))};
}

/// A flag could not be turned off on a command line.
constexpr Parameter as_count(Parameter flag) {
  flag.type = Parameter::Type::count;
  return flag;
}

using Options = PostgresHll::Options;
constexpr std::array parameters{
    value_type_option<Options>,
    detail::option<&Options::precision>("precision", "its log2m"),
    detail::option<&Options::regwidth>("regwidth", "the bits of a register"),
    detail::option<&Options::expthresh>("expthresh",
                                        "the most hashes that are listed, or -1 for automatic"),
    as_count(detail::option<&Options::sparseon>("sparseon", "1 or 0")),
};

}  // namespace
}  // namespace foreign

PostgresHll::PostgresHll(const Options& options)
    : ForeignCounter(
          {foreign::format, foreign::scheme_of(options), {options.memory, options.backend}}) {}

constinit const Kind PostgresHll::description = foreign::describe<PostgresHll, foreign::format>({
    .name = foreign::name,
    .class_name = "PostgresHll",
    .summary = "an hll that the postgresql-hll extension can read",
    .parameters = foreign::parameters,
});

}  // namespace sketchline
