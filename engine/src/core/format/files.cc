#include "core/format/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace sketchline::detail {

namespace fs = std::filesystem;

void File::write_all(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    bytes = bytes.subspan(static_cast<std::size_t>(checked(written)));
  }
}

Mapping::Mapping(const fs::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  checked(fstat(file.descriptor(), &status));
  if (!S_ISREG(status.st_mode)) fail(ErrorCode::io, "it is not a regular file");
  size_ = static_cast<std::size_t>(status.st_size);
  if (size_ == 0) return;
  data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (data_ == MAP_FAILED) checked(-1);  // NOLINT(performance-no-int-to-ptr)
#ifdef MADV_HUGEPAGE
  // Some file systems then read it into huge pages, which spare a view most misses of the TLB.
  madvise(data_, size_, MADV_HUGEPAGE);
#endif
}

Mapping::~Mapping() {
  if (size_ != 0) munmap(data_, size_);
}

}  // namespace sketchline::detail
