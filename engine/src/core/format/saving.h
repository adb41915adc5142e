// Replacing a file whole, or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "core/format/files.h"

namespace sketchline::detail {

/// What is being saved. It replaces only an empty file or another of its sort, so that a slip such
/// as `-o day*.log` loses nothing.
struct FileSort {
  std::string_view name;
  std::function<bool(std::span<const std::byte>)> includes;
};

/// As `Sketch::save` and the public `require_savable` do.
void save_file(const std::filesystem::path& path, const FileSort& sort,
               const std::function<void(const File&)>& write);
void require_savable(const std::filesystem::path& path, const FileSort& sort);

inline void save_text(const std::filesystem::path& path, const FileSort& sort,
                      std::string_view text) {
  save_file(path, sort,
            [text](const File& file) { file.write_all(std::as_bytes(std::span(text))); });
}

}  // namespace sketchline::detail
