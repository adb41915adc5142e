// Saving and loading, through POSIX files.
#include "format/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/fail.h"
#include "format/codec.h"
#include "sketchline/view.h"

namespace sketchline {
namespace {

namespace fs = std::filesystem;
using detail::fail;

/// Passes on the result of a system call, unless it failed.
template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

/// Runs `action`, and puts the file's name before any error.
template <class Action>
auto naming_file(std::string_view verb, const fs::path& path, Action action) {
  try {
    return action();
  } catch (const std::system_error& error) {
    fail(ErrorCode::io, "cannot ", verb, " '", path.string(), "': ", error.code().message());
  } catch (const Error& error) {
    fail(error.code(), "cannot ", verb, " '", path.string(), "': ", error.what());
  }
}

class File {
 public:
  explicit File(int descriptor) : descriptor_(checked(descriptor)) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  void write_all(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
      if (written < 0 && errno == EINTR) continue;
      bytes = bytes.subspan(static_cast<std::size_t>(checked(written)));
    }
  }

 private:
  int descriptor_;
};

/// Creates a file beside `target` under a name that no other writer has, and stores that name.
int create_beside(const fs::path& target, mode_t mode, fs::path& name) {
  for (unsigned attempt = 0;; ++attempt) {
    name = target.parent_path() /
           (".sketchline-" + std::to_string(getpid()) + "-" + std::to_string(attempt) + ".tmp");
    const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0 || errno != EEXIST) return descriptor;
  }
}

template <class Write>
void replace_file(const fs::path& path, Write write) {
  const fs::file_status old = fs::status(path);
  // Renaming would replace a device or a pipe itself.
  if (fs::exists(old) && !fs::is_regular_file(old)) fail(ErrorCode::io, "it is not a regular file");
  // Saving through a symbolic link replaces what it points to.
  fs::path target = fs::absolute(path);
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);

  // A file holds its seed, so the new one is never more open than the old.
  const mode_t mode = fs::exists(old) ? static_cast<mode_t>(old.permissions()) & 0777 : 0666;
  fs::path temporary;
  const File file(create_beside(target, mode, temporary));
  try {
    if (fs::exists(old)) checked(fchmod(file.descriptor(), mode));
    write(file);
    checked(fsync(file.descriptor()));
    fs::rename(temporary, target);
  } catch (...) {
    unlink(temporary.c_str());
    throw;
  }
  // The save has happened, so a folder that cannot be synced is no reason to report a failure.
  if (const int folder = open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    fsync(File(folder).descriptor());
  }
}

class Mapping {
 public:
  explicit Mapping(const fs::path& path) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status {};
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
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (size_ != 0) munmap(data_, size_);
  }

  std::span<const std::byte> bytes() const { return {static_cast<const std::byte*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace

void Sketch::save(const fs::path& path) const {
  naming_file("save", path, [&] {
    replace_file(path, [this](const File& file) {
      detail::Encoder(*this).write([&](auto piece) { file.write_all(piece); });
    });
  });
}

void detail::save_text(const fs::path& path, std::string_view text) {
  naming_file("save", path, [&] {
    replace_file(path,
                 [text](const File& file) { file.write_all(std::as_bytes(std::span(text))); });
  });
}

detail::Borrowed detail::map(const fs::path& path, const Kind* expected,
                             const ViewOptions& options) {
  return naming_file("map", path, [&] {
    auto mapping = std::make_shared<const Mapping>(path);
    AnySketch sketch = borrow(mapping->bytes(), expected, options).sketch;
    return Borrowed{std::move(mapping), std::move(sketch)};
  });
}

std::unique_ptr<Sketch> detail::load(const fs::path& path, const Kind* expected,
                                     const Runtime& runtime) {
  return naming_file("load", path,
                     [&] { return decode(Mapping(path).bytes(), expected, runtime); });
}

}  // namespace sketchline
