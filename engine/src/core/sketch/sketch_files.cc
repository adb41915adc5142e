// Sketches in files. It is apart from storage.cc, so that only programs that use files link it.
#include "core/format/saving.h"
#include "core/sketch/storage.h"
#include "sketchline/view.h"

namespace sketchline {

namespace fs = std::filesystem;

void require_savable(const fs::path& path) {
  detail::require_savable(path, {"sketch", detail::starts_as_sketch});
}

void Sketch::save(const fs::path& path) const {
  detail::save_file(path, {"sketch", detail::starts_as_sketch}, [this](const detail::File& file) {
    detail::encoded(*this).write([&](auto piece) { file.write_all(piece); });
  });
}

namespace detail {

Borrowed map(const fs::path& path, Accepted accepted, const ViewOptions& options) {
  return naming_file("map", path, [&] {
    auto mapping = std::make_shared<const Mapping>(path);
    AnySketch sketch = borrow(mapping->bytes(), accepted, options).sketch;
    return Borrowed{std::move(mapping), std::move(sketch)};
  });
}

std::unique_ptr<Sketch> load(const fs::path& path, Accepted accepted, const Runtime& runtime) {
  return naming_file("load", path,
                     [&] { return decode(Mapping(path).bytes(), accepted, runtime); });
}

}  // namespace detail
}  // namespace sketchline
