#include "composites/grouped/groups.h"

#include <algorithm>
#include <array>

#include "families/frequency/listing.h"

namespace sketchline::detail {
namespace {

constexpr std::size_t max_groups = std::size_t{1} << 31;

/// Fewer groups than this stay in the core's cache.
constexpr std::size_t cached_groups = 4096;

bool is_digits(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char byte) { return byte >= '0' && byte <= '9'; });
}

/// The eight bytes from `first` on, as a number that sorts as they do.
std::uint64_t bytes_at(std::string_view text, std::size_t first) {
  std::uint64_t word = 0;
  if (first < text.size()) text.copy(reinterpret_cast<char*>(&word), sizeof word, first);
  return __builtin_bswap64(word);
}

}  // namespace

void Groups::reserve(std::size_t groups, std::size_t name_bytes) {
  const std::size_t needed = all_.size() + groups;
  if (needed > max_groups) fail(ErrorCode::full, "there are more than 2^31 groups");
  names_.reserve(name_bytes);
  if (needed > all_.capacity()) all_.reserve(std::max(needed, 2 * all_.size()));
  if (2 * needed <= slots_.size()) return;
  OpenTable<Slot> grown(memory(), 2 * needed);
  for (const Slot slot : slots_.slots()) {
    if (slot) grown.insert(slot.tag, slot);
  }
  slots_ = std::move(grown);
}

void Groups::insert(std::uint64_t hash, const KeyRef& name, Group group) noexcept {
  all_.push_back({names_.keep(name), std::move(group)});
  name_kinds_ |= name.kind();
  slots_.insert(hash, {static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(all_.size())});
}

void Groups::clear() noexcept {
  all_.clear();
  slots_.clear();
  names_.clear();
  name_kinds_ = {};
}

// Each load gives the address of the next, so each is made for all the hashes before the next is.
void Groups::prefetch(kernels::Hashes hashes) const noexcept {
  if (all_.size() < cached_groups) return;
  const auto likely_group = [&](std::uint64_t hash) -> const Named& {
    const auto has_tag = [hash](Slot slot) { return slot.tag == static_cast<std::uint32_t>(hash); };
    return all_[std::max(slots_.find(hash, has_tag).position, 1U) - 1];
  };
  for (const std::uint64_t hash : hashes) slots_.prefetch(hash);
  for (const std::uint64_t hash : hashes) {
    const Named& named = likely_group(hash);
    __builtin_prefetch(&named);
    __builtin_prefetch(reinterpret_cast<const char*>(&named + 1) - 1);
  }
  for (const std::uint64_t hash : hashes) prefetch_contents(likely_group(hash));
}

// Names are compared through sixteen of their bytes, from where they start to differ, which spares
// nearly every comparison its cache misses.
void Groups::visit_sorted(const std::function<void(const Key&, const Group&)>& visit) const {
  struct Item {
    /// Its sort of name and length, if that matters, and then its bytes.
    std::array<std::uint64_t, 3> order;
    const Named* named;
  };
  std::optional<std::string_view> shared;
  for (const Named& named : all_) {
    if (!named.name.tag.is_text()) continue;
    const std::string_view text = name(named).text();
    const std::string_view so_far = shared.value_or(text);
    shared = {text.begin(),
              std::mismatch(text.begin(), text.end(), so_far.begin(), so_far.end()).first};
  }
  std::vector<Item> items;
  items.reserve(all_.size());
  for (const Named& named : all_) {
    const std::string_view text = named.name.tag.is_text() ? name(named).text() : "";
    const std::uint64_t rank = !named.name.tag.is_text() ? 0
                               : is_digits(text)         ? text.size()
                                                         : ~0ULL;
    const std::size_t first = shared.value_or("").size();
    items.push_back({{rank, bytes_at(text, first), bytes_at(text, first + 8)}, &named});
  }
  std::ranges::sort(items, [this](const Item& a, const Item& b) {
    for (std::size_t i = 0; i < a.order.size(); ++i) {
      if (a.order[i] != b.order[i]) return a.order[i] < b.order[i];
    }
    return precedes(name(*a.named), name(*b.named));
  });
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i + 16 < items.size()) {
      __builtin_prefetch(items[i + 16].named);
      prefetch_contents(*items[i + 8].named);
    }
    visit(name(*items[i].named), items[i].named->group);
  }
}

std::size_t Groups::size_bytes() const noexcept {
  std::size_t bytes = bytes_of(all_) + slots_.size_bytes() + names_.size_bytes();
  for (const Named& named : all_) bytes += named.group.size_bytes();
  return bytes;
}

}  // namespace sketchline::detail
