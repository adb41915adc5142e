#include "core/sketch/storage.h"

#include <algorithm>

#include "core/format/hex.h"
#include "core/sketch/factory.h"
#include "sketchline/view.h"

namespace sketchline {
namespace detail {

Encoder encoded(const Sketch& sketch) {
  Encoder encoder;
  sketch.encode(encoder);
  encoder.finish({sketch.kind().name, sketch.has<Foreign>(), sketch.key_kinds(), sketch.seed()});
  return encoder;
}

Decoder::Decoder(std::span<const std::byte> file, Accepted accepted, const Runtime& runtime,
                 Opening opening)
    : Envelope(file, runtime, opening), kind_(accepted.expected), others_(accepted.others) {
  const std::string_view name = identity().kind;
  if (kind_ == nullptr) {
    const auto found = std::ranges::find(others_, name, &Kind::name);
    require_sound(found != others_.end(), "it holds a kind that it cannot");
    kind_ = *found;
  }
  if (kind_->name != name)
    fail(ErrorCode::incompatible, "the sketch is of kind ", name, ", not ", kind_->name);
  if (kind_->has<Foreign>() != identity().is_foreign)
    fail(ErrorCode::unsupported, "this sketch needs a newer Sketchline: it has another hash");
}

std::unique_ptr<Sketch> Decoder::sketch() {
  std::unique_ptr<Sketch> sketch = kind_->factory->decode(*this);
  require_sound(sketch->seed() == seed(), "it has a seed, but its kind has none");
  sketch->record(identity().key_kinds);
  return sketch;
}

std::unique_ptr<Sketch> decode(std::span<const std::byte> bytes, Accepted accepted,
                               const Runtime& runtime) {
  // SQL prints a sketch as `\x` and digits.
  const bool is_text =
      !starts_as_sketch(bytes) && chars_of(bytes).find("x89534") != std::string::npos;
  const auto digits = is_text ? hex_within(chars_of(bytes), "sketch") : std::nullopt;
  Decoder in(digits ? *digits : bytes, accepted, runtime);
  return in.sketch();
}

Borrowed borrow(std::span<const std::byte> bytes, Accepted accepted, const ViewOptions& options) {
  Decoder in(bytes, accepted, {.backend = options.backend},
             {.borrows = true, .verifies = options.verify_checksum});
  if (!in.kind().has<Viewable>()) refuse(in.kind(), Viewable::lack);
  return {nullptr, AnySketch(in.sketch())};
}

}  // namespace detail

std::size_t Sketch::write(std::span<std::byte> bytes) const {
  const detail::Encoder encoder = detail::encoded(*this);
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
  const detail::Encoder encoder = detail::encoded(*this);
  std::vector<std::byte> bytes;
  bytes.reserve(encoder.file_size());
  encoder.write([&](auto piece) { bytes.insert(bytes.end(), piece.begin(), piece.end()); });
  return bytes;
}

}  // namespace sketchline
