// Every kind by its name, and other systems' formats by theirs.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sketchline/any_sketch.h"
#include "sketchline/foreign.h"

namespace sketchline {

Kinds kinds() noexcept;

/// The kind with this name. Throws an error that lists the names if there is none.
const Kind& find_kind(std::string_view name);

/// The value that a parameter has when it is left out, if it has one.
std::optional<Value> default_of(const Kind& kind, const Parameter& parameter);

/// A parameter's help, with its default if it has one.
std::string help_for(const Kind& kind, const Parameter& parameter);

/// The `Foreign` kind with this name. Throws an error that lists them if there is none.
const Kind& find_format(std::string_view name);

/// Throws, with the cause, if the bytes are cut short or do not agree with themselves.
AnySketch import_sketch(std::string_view format, std::span<const std::byte> bytes,
                        const ImportOptions& options = {});

/// Throws, and says how to build the right sketch, unless this one is of that format.
std::vector<std::byte> export_sketch(std::string_view format, const Sketch& sketch);
/// Replaces the file atomically. With `as_hex`, it holds `\x` and digits, as SQL has bytes.
void export_file(std::string_view format, const Sketch& sketch, const std::filesystem::path& path,
                 bool as_hex = false);

}  // namespace sketchline
