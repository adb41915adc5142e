// Putting fingerprints into a cuckoo table, and taking them out.
#pragma once

#include <cstdint>

#include "sketchline/kernels/cuckoo.h"

namespace sketchline::cuckoo {

/// Each takes either of the fingerprint's two buckets. An insert that fails changes nothing.
bool insert(const kernels::CuckooShape& shape, void* table, std::uint64_t bucket,
            std::uint64_t fingerprint) noexcept;
bool erase(const kernels::CuckooShape& shape, void* table, std::uint64_t bucket,
           std::uint64_t fingerprint) noexcept;
unsigned count(const kernels::CuckooShape& shape, const void* table, std::uint64_t bucket,
               std::uint64_t fingerprint) noexcept;
std::uint64_t count_all(const kernels::CuckooShape& shape, const void* table) noexcept;

}  // namespace sketchline::cuckoo
