// Importing and exporting by the name of a format.
#include "core/format/hex.h"
#include "core/format/saving.h"
#include "core/sketch/factory.h"
#include "sketchline/registry.h"

namespace sketchline {

AnySketch import_sketch(std::string_view format, std::span<const std::byte> bytes,
                        const ImportOptions& options) {
  const Kind& kind = find_format(format);
  detail::require_valid(!bytes.empty(), format, "it is empty");
  const std::string_view text = detail::chars_of(bytes);
  const auto decoded = text.starts_with("\\x") ? detail::hex_within(text, format) : std::nullopt;
  return AnySketch(kind.factory->import(decoded ? *decoded : bytes, options));
}

std::vector<std::byte> export_sketch(std::string_view format, const Sketch& sketch) {
  const Kind& kind = find_format(format);
  if (&kind == &sketch.kind()) return sketch.require<Foreign>().exported();
  detail::fail(ErrorCode::incompatible, "a sketch of kind ", sketch.kind().name,
               " cannot become a ", format,
               ", which hashes its keys differently; build one of kind ", kind.name,
               " from the keys (", kind.class_name, " in C++ and Python)");
}

void export_file(std::string_view format, const Sketch& sketch, const std::filesystem::path& path,
                 bool as_hex) {
  const std::vector<std::byte> bytes = export_sketch(format, sketch);
  const auto is_export = [format](std::span<const std::byte> old) {
    try {
      import_sketch(format, old);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  detail::save_text(path, {format, is_export},
                    as_hex ? detail::hex_of(bytes) + '\n' : std::string(detail::chars_of(bytes)));
}

}  // namespace sketchline
