#include "format/codec.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "core/access.h"
#include "core/fail.h"
#include "format/hex.h"
#include "sketchline/view.h"

namespace sketchline {
namespace detail {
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

/// A foreign kind has the hash of its own system.
std::uint8_t hash_of(const Kind& kind) { return kind.abilities.foreign ? 0 : 1; }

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
  require_sound(!verifies || checksum == XXH3_64bits(file.data(), body),
                "its checksum does not match");
  return header;
}

}  // namespace

bool starts_as_sketch(std::span<const std::byte> file) {
  return !file.empty() &&
         std::memcmp(file.data(), magic.data(), std::min(file.size(), magic.size())) == 0;
}

Encoder::Encoder(const Sketch& sketch) {
  sketch.encode(*this);
  extend(-(sizeof(Header) + bytes().size()) % state_alignment);
  const Header header{.magic = magic,
                      .version = format_version,
                      .kind = sketch.kind().id,
                      .hash = hash_of(sketch.kind()),
                      .key_kinds = pack(sketch.key_kinds()),
                      .state_offset = static_cast<std::uint16_t>(sizeof(Header) + bytes().size()),
                      .seed = sketch.seed(),
                      .state_size = table_.size() + state_.bytes().size() + deferred_size_};
  header_.put_bytes(std::as_bytes(std::span(&header, 1)));
}

std::size_t Encoder::file_size() const {
  return sizeof(Header) + bytes().size() + table_.size() + state_.bytes().size() + deferred_size_ +
         sizeof(Checksum);
}

void Encoder::write(const Append& append) const {
  XXH3_state_t hash{};
  XXH3_64bits_reset(&hash);
  const auto put_piece = [&](std::span<const std::byte> piece) {
    XXH3_64bits_update(&hash, piece.data(), piece.size());
    append(piece);
  };
  for (const auto piece : {header_.bytes(), bytes(), table_, state_.bytes()}) put_piece(piece);
  if (write_deferred_) write_deferred_(put_piece);
  const Checksum checksum = XXH3_64bits_digest(&hash);
  append(std::as_bytes(std::span(&checksum, 1)));
}

Decoder::Decoder(std::span<const std::byte> file, const Runtime& runtime, Opening opening)
    : runtime_(runtime), borrows_(opening.borrows) {
  const Header header = read_header(file, opening.verifies);
  for (const Kind* kind : kinds()) {
    if (kind->id == header.kind) kind_ = kind;
  }
  if (header.version != format_version || kind_ == nullptr || header.hash != hash_of(*kind_)) {
    refuse_newer("format version ", header.version, ", kind ", header.kind, " and hash ",
                 header.hash);
  }
  require_sound(header.state_offset != 0 && header.state_offset % state_alignment == 0,
                "its state is not aligned");
  if (header.key_kinds >= 8) refuse_newer("an unknown kind of key");
  Reader::operator=(Reader(file.subspan(sizeof header, header.state_offset - sizeof header)));
  state_ = file.subspan(header.state_offset, header.state_size);
  seed_ = header.seed;
  key_kinds_ = unpack(header.key_kinds);
}

std::unique_ptr<Sketch> Decoder::sketch() {
  std::unique_ptr<Sketch> sketch = kind_->decode(*this);
  require_sound(sketch->seed() == seed_, "it has a seed, but its kind has none");
  sketch->key_kinds_ = key_kinds_;
  return sketch;
}

std::span<const std::byte> Decoder::state() const {
  const auto is_zero = [](std::byte padding) { return padding == std::byte{0}; };
  if (rest().size() >= state_alignment || !std::all_of(rest().begin(), rest().end(), is_zero))
    refuse_newer("unknown parameters");
  return state_;
}

void Decoder::require_kind(const Kind* expected) const {
  if (expected == nullptr || expected == kind_) return;
  fail(ErrorCode::incompatible, "the sketch is of kind ", kind_->name, ", not ", expected->name);
}

std::unique_ptr<Sketch> decode(std::span<const std::byte> bytes, const Kind* expected,
                               const Runtime& runtime) {
  // SQL prints a sketch as `\x` and digits.
  const bool is_text =
      !starts_as_sketch(bytes) && chars_of(bytes).find("x89534") != std::string::npos;
  const auto digits = is_text ? hex_within(chars_of(bytes), "sketch") : std::nullopt;
  Decoder in(digits ? *digits : bytes, runtime);
  in.require_kind(expected);
  return in.sketch();
}

Borrowed borrow(std::span<const std::byte> bytes, const Kind* expected,
                const ViewOptions& options) {
  Decoder in(bytes, {.backend = options.backend},
             {.borrows = true, .verifies = options.verify_checksum});
  in.require_kind(expected);
  if (!in.kind().abilities.in_place) {
    fail(ErrorCode::unsupported, "a sketch of kind ", in.kind().name,
         " cannot be queried in place; load it");
  }
  return {nullptr, Access::own(in.sketch())};
}

}  // namespace detail

std::size_t Sketch::write(std::span<std::byte> bytes) const {
  const detail::Encoder encoder(*this);
  if (encoder.file_size() > bytes.size()) return encoder.file_size();
  std::byte* end = bytes.data();
  encoder.write([&](std::span<const std::byte> piece) {
    // The table of a sketch that was built in place is already there.
    if (piece.data() != end && !piece.empty()) std::memmove(end, piece.data(), piece.size());
    end += piece.size();
  });
  return encoder.file_size();
}

std::vector<std::byte> Sketch::to_bytes() const {
  const detail::Encoder encoder(*this);
  std::vector<std::byte> bytes;
  bytes.reserve(encoder.file_size());
  encoder.write([&](auto piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
  return bytes;
}

}  // namespace sketchline
