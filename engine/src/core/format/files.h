// POSIX files, whose errors become the library's.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <span>
#include <string_view>
#include <system_error>

#include "core/base/fail.h"

namespace sketchline::detail {

/// Passes on the result of a system call, unless it failed.
template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

/// Runs `action`, and puts the file's name before any error.
template <class Action>
auto naming_file(std::string_view verb, const std::filesystem::path& path, Action action) {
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
  void write_all(std::span<const std::byte> bytes) const;

 private:
  int descriptor_;
};

/// The bytes of a regular file.
class Mapping {
 public:
  explicit Mapping(const std::filesystem::path& path);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::span<const std::byte> bytes() const { return {static_cast<const std::byte*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace sketchline::detail
