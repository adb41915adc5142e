// Bytes as SQL writes them: `\x` and two digits for each.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sketchline::detail {

std::string hex_of(std::span<const std::byte> bytes);

/// The bytes of the one such value in `text`, which may be all of psql's table. Gives nothing if
/// there is none, and throws if there are several or it is cut short.
std::optional<std::vector<std::byte>> hex_within(std::string_view text, std::string_view format);

}  // namespace sketchline::detail
