#pragma once

#include <filesystem>
#include <string_view>

namespace sketchline::detail {

/// Replaces the file atomically, as `Sketch::save` does.
void save_text(const std::filesystem::path& path, std::string_view text);

}  // namespace sketchline::detail
