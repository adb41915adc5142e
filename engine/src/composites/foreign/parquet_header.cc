#include "composites/foreign/parquet_header.h"

#include <array>
#include <utility>

#include "core/format/bytes.h"
#include "sketchline/key.h"

namespace sketchline::foreign {
namespace {

using detail::require_valid;

constexpr std::string_view name = "parquet-bloom";
constexpr int max_depth = 32;

enum Type : std::uint8_t {
  stop,
  yes,
  no,
  byte,
  i16,
  i32,
  i64,
  real,
  binary,
  list,
  set,
  map,
  structure,
  uuid
};

class Thrift : public detail::ByteReader {
 public:
  explicit Thrift(std::span<const std::byte> bytes) : ByteReader(bytes, name) {}

  std::int64_t integer() {
    const std::uint64_t zigzag = varint();
    return static_cast<std::int64_t>(zigzag >> 1 ^ -(zigzag & 1));
  }

  /// Calls `read(id, type)` for each field of a struct, and skips those that it does not take.
  template <class Read>
  void fields(int depth, Read read) {
    std::uint64_t id = 0;
    for (unsigned head = next(); head != stop; head = next()) {
      id = head / 16 != 0 ? id + head / 16 : static_cast<std::uint64_t>(integer());
      if (!read(id, head % 16) && head % 16 != yes && head % 16 != no) skip(head % 16, depth + 1);
    }
  }

 private:
  unsigned next() { return get<std::uint8_t>(); }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0, more = 0x80; more >= 0x80; shift += 7) {
      require_valid(shift < 64, name, "a number in its header does not end");
      more = next();
      value |= std::uint64_t{more % 0x80} << shift;
    }
    return value;
  }

  // Every value takes at least a byte, so no count can make this run longer than the input.
  void skip(unsigned type, int depth) {
    require_valid(type != stop && type <= uuid && depth <= max_depth, name,
                  "its header is not Thrift, or nests too deeply");
    if (type == structure) return fields(depth, [](std::uint64_t, unsigned) { return false; });
    if (type == list || type == set) {
      const unsigned head = next();
      for (std::uint64_t left = head / 16 == 15 ? varint() : head / 16; left != 0; --left)
        skip(head % 16, depth + 1);
    } else if (type == map) {
      std::uint64_t left = varint();
      for (const unsigned types = left != 0 ? next() : 0; left != 0; --left) {
        skip(types / 16, depth + 1);
        skip(types % 16, depth + 1);
      }
    } else if (type >= i16 && type <= i64) {
      varint();
    } else {
      get_bytes(type == binary ? varint() : type == real ? 8 : type == uuid ? 16 : 1);
    }
  }
};

}  // namespace

std::span<const std::byte> parquet_bitset(std::span<const std::byte> filter) {
  require_valid(
      !detail::chars_of(filter).starts_with("PAR1"), name,
      "it is a whole Parquet file; cut out the bytes at its column's bloom_filter_offset");
  Thrift header(filter);
  std::int64_t size = 0;
  // The algorithm, the hash and the compression are unions, of which only member 1 is defined.
  constexpr std::array choices{"algorithm", "hash", "compression"};
  std::array<bool, choices.size()> known{};
  header.fields(0, [&](std::uint64_t id, unsigned type) {
    if (id == 1 && type == i32) size = header.integer();
    if (id < 2 || id > 4 || type != structure) return id == 1 && type == i32;
    header.fields(1, [&](std::uint64_t member, unsigned /*type*/) {
      require_valid(member == 1, name, "it has an unknown ", choices.at(id - 2));
      known.at(id - 2) = true;
      return false;
    });
    return true;
  });
  require_valid(size != 0 && known == std::array{true, true, true}, name,
                "its header lacks a field; the obsolete layout with MurmurHash3 is not read");
  require_valid(size > 0 && size % 32 == 0 && size <= INT32_MAX, name, "its size of ", size,
                " bytes is not a number of blocks");
  require_valid(std::cmp_equal(size, header.rest().size()), name, "its header promises ", size,
                " bytes, but ", header.rest().size(), " follow");
  return header.rest();
}

std::vector<std::byte> with_parquet_header(std::span<const std::byte> bitset) {
  std::vector<std::byte> bytes;
  const auto put = [&bytes](std::size_t value) { bytes.push_back(static_cast<std::byte>(value)); };
  constexpr unsigned next_field = 16;
  put(next_field + i32);
  for (std::size_t zigzag = 2 * bitset.size(); zigzag != 0; zigzag /= 0x80)
    put(zigzag % 0x80 + (zigzag >= 0x80 ? 0x80 : 0));
  for (int choice = 0; choice < 3; ++choice) {
    for (const unsigned part : {next_field + structure, next_field + structure, 0U, 0U}) put(part);
  }
  put(stop);
  bytes.insert(bytes.end(), bitset.begin(), bitset.end());
  return bytes;
}

}  // namespace sketchline::foreign
