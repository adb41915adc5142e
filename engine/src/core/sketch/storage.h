// Between sketches and the envelope, also for a sketch inside another's state.
#pragma once

#include "core/format/envelope.h"
#include "sketchline/sketch.h"

namespace sketchline::detail {

Encoder encoded(const Sketch& sketch);

/// An envelope whose kind has been found.
class Decoder : public Envelope {
 public:
  /// Throws unless the kind is accepted.
  Decoder(std::span<const std::byte> file, Accepted accepted, const Runtime& runtime,
          Opening opening = {false, true});

  const Kind& kind() const { return *kind_; }
  std::unique_ptr<Sketch> sketch();

  /// For the next sketch in this one's state, which `put_sketch` wrote.
  Decoder nested(ByteReader& state, Accepted accepted) const {
    return {state.get_bytes(state.get<std::uint64_t>()), accepted, runtime()};
  }
  Decoder nested(ByteReader& state) const { return nested(state, {nullptr, others_}); }

 private:
  const Kind* kind_;
  Kinds others_;
};

/// Its size, and then its own file.
inline void put_sketch(ByteWriter& out, const Sketch& sketch) {
  const Encoder encoder = encoded(sketch);
  out.put(std::uint64_t{encoder.file_size()});
  encoder.write([&](auto piece) { out.put_bytes(piece); });
}

}  // namespace sketchline::detail
