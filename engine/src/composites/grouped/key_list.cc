#include "composites/grouped/key_list.h"

#include <algorithm>
#include <cstring>

namespace sketchline::detail {

KeyList& KeyList::operator=(KeyList&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(memory_, other.memory_);
  std::swap(size_, other.size_);
  std::swap(count_, other.count_);
  std::swap(weight_bytes_, other.weight_bytes_);
  return *this;
}

void KeyList::clear() noexcept {
  if (bytes_ != nullptr) memory_->deallocate(bytes_, size_bytes(), 1);
  bytes_ = nullptr;
  size_ = count_ = 0;
}

bool KeyList::add(const Entry& entry) {
  if (entry.weight > UINT32_MAX) return false;
  auto weight = static_cast<std::uint32_t>(entry.weight);
  for (char* at = bytes_; at != bytes_ + size_;) {
    const auto tag = static_cast<std::uint8_t>(*at++);
    const bool found =
        tag == entry.tag && same_bytes(at, entry.payload.data(), entry.payload.size());
    at += KeyTag{tag}.payload_size();
    if (found) {
      if (weight_bytes_ == 0) return true;
      std::uint32_t held = 0;
      std::memcpy(&held, at, sizeof held);
      if (__builtin_add_overflow(held, weight, &weight)) return false;
      std::memcpy(at, &weight, sizeof weight);
      return true;
    }
    at += weight_bytes_;
  }
  if (count_ == max_keys) return false;

  const std::size_t size = size_ + 1 + entry.payload.size() + weight_bytes_;
  if (size > size_bytes()) {
    auto* const grown = static_cast<char*>(allocate_state(capacity_for(size), memory_, 1));
    std::copy_n(bytes_, size_, grown);
    if (bytes_ != nullptr) memory_->deallocate(bytes_, size_bytes(), 1);
    bytes_ = grown;
  }
  bytes_[size_] = static_cast<char>(entry.tag);
  char* const end = std::copy(entry.payload.begin(), entry.payload.end(), bytes_ + size_ + 1);
  if (weight_bytes_ != 0) std::memcpy(end, &weight, sizeof weight);
  size_ = static_cast<std::uint16_t>(size);
  ++count_;
  return true;
}

std::span<KeyList::Entry> KeyList::sorted(std::array<Entry, max_keys>& entries) const noexcept {
  const char* at = bytes_;
  for (Entry& entry : std::span(entries).first(count_)) {
    const auto tag = static_cast<std::uint8_t>(*at++);
    std::uint32_t weight = 1;
    if (weight_bytes_ != 0) std::memcpy(&weight, at + KeyTag{tag}.payload_size(), sizeof weight);
    entry = {tag, {at, KeyTag{tag}.payload_size()}, weight};
    at += KeyTag{tag}.payload_size() + weight_bytes_;
  }
  std::sort(entries.begin(), entries.begin() + count_);
  return std::span(entries).first(count_);
}

}  // namespace sketchline::detail
