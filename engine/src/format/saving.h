// Replacing a file whole, or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

namespace sketchline::detail {

/// What is being saved. It replaces only an empty file or another of its sort, so that a slip such
/// as `-o day*.log` loses nothing.
struct FileSort {
  std::string_view name;
  std::function<bool(std::span<const std::byte>)> includes;
};

/// As `Sketch::save` does.
void save_text(const std::filesystem::path& path, const FileSort& sort, std::string_view text);

}  // namespace sketchline::detail
