// The header of a Parquet filter, which is a struct in Thrift's compact protocol.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sketchline::foreign {

/// The bits that follow the header. Throws unless they are all that does.
std::span<const std::byte> parquet_bitset(std::span<const std::byte> filter);

std::vector<std::byte> with_parquet_header(std::span<const std::byte> bitset);

}  // namespace sketchline::foreign
