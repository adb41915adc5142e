#include "core/format/saving.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <optional>
#include <string>

#include "core/format/files.h"

namespace sketchline::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* own_descriptors = "/proc/self/fd";

struct Destination {
  /// With links followed, since saving through one replaces what it points to.
  fs::path path;
  std::optional<struct stat> old = {};
  /// For a name such as /dev/stdout, which stands for a stream that is open already.
  std::optional<int> descriptor = {};
};

Destination find_destination(const fs::path& path, const FileSort& sort) {
  const bool exists = fs::exists(path);  // Throws for a loop of links.
  Destination found{fs::absolute(path)};
  for (std::error_code ignored; fs::is_symlink(found.path);) {
    if (fs::equivalent(found.path.parent_path(), own_descriptors, ignored))
      return {.path = path, .descriptor = std::stoi(found.path.filename())};
    found.path = found.path.parent_path() / fs::read_symlink(found.path);
  }
  if (exists) {
    checked(stat(found.path.c_str(), &found.old.emplace()));
    // Renaming would replace a device or a pipe itself.
    if (!S_ISREG(found.old->st_mode)) fail(ErrorCode::io, "it is not a regular file");
    // The bits are read too, because root has access to anything.
    if ((found.old->st_mode & 0222) == 0) fail(ErrorCode::io, "it is write-protected");
    checked(faccessat(AT_FDCWD, found.path.c_str(), W_OK, AT_EACCESS));
    if (found.old->st_size != 0 && !sort.includes(Mapping(found.path).bytes()))
      fail(ErrorCode::io, "it holds something other than a ", sort.name, "; remove it first");
  }
  checked(faccessat(AT_FDCWD, (found.path.parent_path() / ".").c_str(), W_OK, AT_EACCESS));
  return found;
}

/// A new file that is to take another's place. It has no name until it is whole, so a process that
/// dies leaves nothing. On a file system that lacks such files, it has a hidden one.
class Draft {
 public:
  Draft(fs::path target, mode_t mode) : target_(std::move(target)), file_(create(mode)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!name_.empty()) unlink(name_.c_str());
  }

  const File& file() const { return file_; }

  void put_in_place() {
    checked(fsync(file_.descriptor()));
    const auto link_as = [this](const char* name) {
      const fs::path own = fs::path(own_descriptors) / std::to_string(file_.descriptor());
      return linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    };
    // A link cannot replace a file, so that takes a second step.
    if (name_.empty() && link_as(target_.c_str()) != 0) checked(take_free_name(link_as));
    if (!name_.empty()) fs::rename(name_, target_);
    name_.clear();
    // The save has happened, so a folder that cannot be synced is no reason to report a failure.
    if (const int folder = open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC); folder >= 0)
      fsync(File(folder).descriptor());
  }

 private:
  int create(mode_t mode) {
    if (access(own_descriptors, F_OK) == 0) {
      const int nameless =
          open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
      if (nameless >= 0) return nameless;
    }
    return take_free_name([mode](const char* name) {
      return open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    });
  }

  template <class Make>
  int take_free_name(Make make) {
    for (unsigned attempt = 0;; ++attempt) {
      fs::path name = target_.parent_path() / join(".sketchline-", getpid(), "-", attempt, ".tmp");
      const int result = make(name.c_str());
      if (result >= 0) name_ = std::move(name);
      if (result >= 0 || errno != EEXIST) return result;
    }
  }

  fs::path target_;
  fs::path name_;
  File file_;
};

/// A file holds its seed, so the new one is open to just those who could read the old.
void keep_access(const Destination& place, int descriptor) {
  // Only root can give a file away. Others who may write it at least keep its group.
  if (fchown(descriptor, place.old->st_uid, place.old->st_gid) != 0 &&
      fchown(descriptor, static_cast<uid_t>(-1), place.old->st_gid) != 0)
    fail(ErrorCode::io, "its group cannot be kept by a user who is not in it; remove it first");
  constexpr const char* acl = "system.posix_acl_access";
  std::vector<char> entries(std::size_t{64} << 10);
  const ssize_t size = getxattr(place.path.c_str(), acl, entries.data(), entries.size());
  if (size > 0) {
    checked(fsetxattr(descriptor, acl, entries.data(), static_cast<std::size_t>(size), 0));
  } else {
    fremovexattr(descriptor, acl);  // The folder may have given it one.
  }
  checked(fchmod(descriptor, place.old->st_mode & 0777));
}

}  // namespace

void require_savable(const fs::path& path, const FileSort& sort) {
  naming_file("save", path, [&] { find_destination(path, sort); });
}

void save_file(const fs::path& path, const FileSort& sort,
               const std::function<void(const File&)>& write) {
  naming_file("save", path, [&] {
    const Destination place = find_destination(path, sort);
    if (place.descriptor) return write(File(dup(*place.descriptor)));
    Draft draft(place.path, place.old ? 0600 : 0666);
    if (place.old) keep_access(place, draft.file().descriptor());
    write(draft.file());
    draft.put_in_place();
  });
}

}  // namespace sketchline::detail
