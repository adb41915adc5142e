#include "core/format/envelope.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "core/base/fail.h"
#include "sketchline/kernels/key_hash.h"

namespace sketchline::detail {
namespace {

// As in PNG, the high byte and the line ending expose a transfer that treated the file as text.
constexpr std::array<unsigned char, 8> magic{0x89, 'S', 'K', 'L', 'N', '\r', '\n', 0x1A};
constexpr std::uint16_t format_version = 1;
constexpr std::size_t state_alignment = 64;

struct Header {
  std::array<unsigned char, 8> magic;
  std::uint16_t version;
  std::uint16_t kind;
  std::uint8_t hash;
  std::uint8_t key_kinds;
  std::uint16_t state_offset;
  std::uint64_t seed;
  std::uint64_t state_size;
};
static_assert(sizeof(Header) == 32 && std::has_unique_object_representations_v<Header>);

using Checksum = std::uint64_t;

template <class... Parts>
[[noreturn]] void refuse_newer(const Parts&... novelty) {
  fail(ErrorCode::unsupported, "this sketch needs a newer Sketchline: it has ", novelty...);
}

std::uint8_t pack(KeyKinds kinds) {
  return static_cast<std::uint8_t>((kinds.numbers ? 1 : 0) | (kinds.strings ? 2 : 0) |
                                   (kinds.hashes ? 4 : 0));
}

KeyKinds unpack(std::uint8_t bits) {
  return {.numbers = (bits & 1) != 0, .strings = (bits & 2) != 0, .hashes = (bits & 4) != 0};
}

/// Checks the parts of a file that every version keeps: the magic, the length and the checksum.
Header read_header(std::span<const std::byte> file, bool verifies) {
  Header header{};
  if (file.empty()) fail(ErrorCode::damaged, "not a sketch: it is empty");
  std::memcpy(&header, file.data(), std::min(file.size(), sizeof header));
  if (!starts_as_sketch(file)) {
    fail(ErrorCode::damaged, "not a sketch: it does not start as a Sketchline file does");
  }
  require_sound(file.size() >= sizeof header + sizeof(Checksum), "it is cut short");
  const std::size_t body = file.size() - sizeof(Checksum);
  require_sound(header.state_offset <= body && header.state_size <= body - header.state_offset,
                "it is cut short");
  require_sound(header.state_size == body - header.state_offset, "it has bytes past its end");
  Checksum checksum = 0;
  std::memcpy(&checksum, file.data() + body, sizeof checksum);
  require_sound(!verifies || checksum == kernels::hash_bytes(chars_of(file.first(body)), 0),
                "its checksum does not match");
  return header;
}

}  // namespace

bool starts_as_sketch(std::span<const std::byte> file) {
  return !file.empty() &&
         std::memcmp(file.data(), magic.data(), std::min(file.size(), magic.size())) == 0;
}

void Encoder::finish(const Identity& identity) {
  const auto place = std::ranges::find(stored_kinds, identity.kind) - stored_kinds.begin();
  extend(-(sizeof(Header) + bytes().size()) % state_alignment);
  const Header header{.magic = magic,
                      .version = format_version,
                      .kind = static_cast<std::uint16_t>(place + 1),
                      .hash = !identity.is_foreign,
                      .key_kinds = pack(identity.key_kinds),
                      .state_offset = static_cast<std::uint16_t>(sizeof(Header) + bytes().size()),
                      .seed = identity.seed,
                      .state_size = table_.size() + state_.bytes().size() + deferred_size_};
  header_.put(header);
}

std::size_t Encoder::file_size() const {
  return sizeof(Header) + bytes().size() + table_.size() + state_.bytes().size() + deferred_size_ +
         sizeof(Checksum);
}

void Encoder::write(const Append& append) const {
  XXH3_state_t hash{};
  XXH3_64bits_reset(&hash);
  const auto put_piece = [&](std::span<const std::byte> piece) __attribute__((noinline)) {
    XXH3_64bits_update(&hash, piece.data(), piece.size());
    append(piece);
  };
  for (const auto piece : {header_.bytes(), bytes(), table_, state_.bytes()}) put_piece(piece);
  if (write_deferred_) write_deferred_(put_piece);
  const Checksum checksum = XXH3_64bits_digest(&hash);
  append(std::as_bytes(std::span(&checksum, 1)));
}

Envelope::Envelope(std::span<const std::byte> file, const Runtime& runtime, Opening opening)
    : runtime_(runtime), borrows_(opening.borrows) {
  const Header header = read_header(file, opening.verifies);
  if (header.version != format_version || header.kind - 1U >= stored_kinds.size() ||
      header.hash > 1) {
    refuse_newer("format version ", header.version, ", kind ", header.kind, " and hash ",
                 header.hash);
  }
  require_sound(header.state_offset != 0 && header.state_offset % state_alignment == 0,
                "its state is not aligned");
  if (header.key_kinds >= 8) refuse_newer("an unknown kind of key");
  ByteReader::operator=(
      ByteReader(file.subspan(sizeof header, header.state_offset - sizeof header)));
  state_ = file.subspan(header.state_offset, header.state_size);
  identity_ = {stored_kinds[header.kind - 1], header.hash == 0, unpack(header.key_kinds),
               header.seed};
}

std::span<const std::byte> Envelope::state() const {
  const auto is_zero = [](std::byte padding) { return padding == std::byte{0}; };
  if (rest().size() >= state_alignment || !std::all_of(rest().begin(), rest().end(), is_zero))
    refuse_newer("unknown parameters");
  return state_;
}

}  // namespace sketchline::detail
