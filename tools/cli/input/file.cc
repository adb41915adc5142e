#include <fcntl.h>
#include <oneapi/tbb/task_group.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "failure.h"
#include "input/bytes.h"

namespace sketchline::cli {
namespace {

/// A quiet pipe must not hold back the report of a failure on another thread.
void wait_for_bytes(int descriptor) {
  for (pollfd wanted{descriptor, POLLIN, 0}; poll(&wanted, 1, 100) == 0;) {
    if (tbb::is_current_task_group_canceling()) fail("the scan was cancelled");
  }
}

}  // namespace

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

std::optional<std::uint64_t> size_if_regular(const std::string& path) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  return path == "-" || error ? std::nullopt : std::optional(size);
}

File::File(const std::string& path)
    : name_(input_name(path)),
      descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY)) {
  if (descriptor_ < 0) fail("cannot read {}: {}", name_, system_reason());
  // The files of /proc and /sys have no true size, and no blocks.
  if (struct stat status{};
      fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode) && status.st_blocks != 0) {
    position_ = static_cast<std::uint64_t>(lseek(descriptor_, 0, SEEK_CUR));
    size_ = std::max<std::uint64_t>(status.st_size, position_);
    lseek(descriptor_, 0, SEEK_END);
  } else {
    // A larger pipe lets its writer run on while a block is parsed. Refusal only costs speed.
    fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
  }
}

File::~File() { close(descriptor_); }

std::size_t File::skip(std::size_t size) {
  size = std::min<std::uint64_t>(size, size_.value() - position_);
  position_ += size;
  return size;
}

void File::read_at(std::uint64_t position, std::span<char> into) const {
  while (!into.empty()) {
    const ssize_t count =
        pread(descriptor_, into.data(), into.size(), static_cast<off_t>(position));
    if (count < 0) fail("cannot read {}: {}", name_, system_reason());
    if (count == 0) fail("{} was cut short while it was read", name_);
    position += count;
    into = into.subspan(count);
  }
}

std::size_t File::read_fresh(std::span<char> into) {
  if (is_regular()) {
    const std::size_t size = skip(into.size());
    read_at(position_ - size, into.first(size));
    return size;
  }
  wait_for_bytes(descriptor_);
  const ssize_t count = ::read(descriptor_, into.data(), into.size());
  if (count < 0) fail("cannot read {}: {}", name_, system_reason());
  position_ += count;
  return count;
}

std::size_t File::read(std::span<char> into) {
  if (peeked_.empty()) return at_end_ ? 0 : read_fresh(into);
  const std::size_t count = peeked_.copy(into.data(), into.size());
  peeked_.erase(0, count);
  return count;
}

bool File::starts_with(std::string_view magic) {
  // It waits for more only while those that have come could be the start of `magic`.
  while (!at_end_ && peeked_.size() < magic.size() && magic.starts_with(peeked_)) {
    std::array<char, 4096> more;
    const std::size_t count = read_fresh(more);
    peeked_.append(more.data(), count);
    at_end_ = count == 0;
  }
  return peeked_.starts_with(magic);
}

}  // namespace sketchline::cli
