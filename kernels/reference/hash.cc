#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "reference/reference.h"

namespace sketchline::kernels::reference {
namespace {

template <class T>
void numbers(const void* values, const Salts& salts, std::span<std::uint64_t> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    T value;
    std::memcpy(&value, static_cast<const char*>(values) + i * sizeof(T), sizeof(T));
    out[i] = hash_number(Number::of(value), salts);
  }
}

void strings(const std::string_view* keys, std::uint64_t seed, std::span<std::uint64_t> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = hash_bytes(keys[i], seed);
}

void fixed_width(const char* keys, std::size_t width, std::uint64_t seed,
                 std::span<std::uint64_t> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = hash_bytes({keys + i * width, width}, seed);
}

void xxh64_words(Hashes words, std::size_t width, std::uint64_t* out) {
  for (const std::uint64_t& word : words) *out++ = XXH64(&word, width, 0);
}

std::size_t choose(Hashes hashes, unsigned halvings, std::uint16_t* places) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    if (is_chosen(hashes[i], halvings)) places[count++] = static_cast<std::uint16_t>(i);
  }
  return count;
}

}  // namespace

constexpr HashKernels hash_kernels{
    .numbers = {numbers<std::int8_t>, numbers<std::int16_t>, numbers<std::int32_t>,
                numbers<std::int64_t>, numbers<std::uint8_t>, numbers<std::uint16_t>,
                numbers<std::uint32_t>, numbers<std::uint64_t>, numbers<float>, numbers<double>},
    .strings = strings,
    .fixed_width = fixed_width,
};
constexpr RehashKernels rehash_kernels{xxh64_words, choose};

}  // namespace sketchline::kernels::reference
