#include "sketchline/detail/families/key_table.h"

#include <algorithm>

#include "core/format/stored_keys.h"

namespace sketchline::detail {

void KeyTable::prepare_for(const KeyRef& key) {
  if (!key.is_number()) keys_.reserve(key.text().size());
  const std::size_t limit = entries_per_capacity * capacity_;
  if (entries_.size() >= limit) {
    scratch_.resize(entries_.size());
  } else if (room_ == 0 || entries_.size() == entries_.capacity()) {
    reserve(std::min(std::max<std::size_t>(2 * entries_.size(), 4), limit));
  }
}

KeyTable::Entry& KeyTable::entry_without_room(std::uint64_t hash, const KeyRef& key) {
  if (const Entry* known = find(hash, key)) return entries_[known - entries_.data()];
  prepare_for(key);
  if (room_ == 0) {
    drop_lowest();
    rebuild_slots();
  }
  return entry(hash, key);
}

// In a skewed stream about half the keys are new, in no pattern that a CPU could predict. So each
// is written as a new entry in any case, and arithmetic picks that entry or the one that was there.
std::size_t KeyTable::count_numbers(kernels::Hashes hashes, const Key* numbers) noexcept {
  std::size_t size = entries_.size();
  const std::size_t count = std::min({hashes.size(), room_, entries_.capacity() - size});
  room_ += size;
  entries_.resize(size + count);
  Entry* const entries = entries_.data();
  const std::span slots = slots_.slots();
  const std::uint64_t floor = floor_;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t hash = hashes[i];
    const StoredKey key = StoredKey::of(numbers[i].number());
    entries[size] = {hash, key, floor, floor};
    std::size_t is_new = 0;
    std::size_t position = 0;
    std::uint32_t& slot = decltype(slots_)::probe(slots, hash, [&](std::size_t held) {
      is_new = held == 0 ? 1 : 0;
      position = held + (-is_new & (size + 1));
      const StoredKey other = entries[position - 1].key;
      return __builtin_expect(((other.bits ^ key.bits) | (other.tag.value ^ key.tag.value)) == 0,
                              1);
    });
    ++entries[position - 1].upper;
    slot = static_cast<std::uint32_t>(position);
    size += is_new;
  }
  entries_.resize(size);
  room_ -= size;
  return count;
}

// At a load of a quarter, a key seldom meets another, which would cost a mispredicted branch.
void KeyTable::reserve(std::size_t entries) {
  entries_.reserve(entries);
  if (slots_.size() < 4 * entries) slots_ = OpenTable<std::uint32_t>(memory(), 4 * entries);
  rebuild_slots();
}

void KeyTable::rebuild_slots() noexcept {
  slots_.clear();
  for (std::uint32_t i = 0; i < entries_.size(); ++i) slots_.insert(entries_[i].hash, i + 1);
  const std::size_t most = std::min(slots_.size() / 4, entries_per_capacity * capacity_);
  room_ = most - std::min(most, entries_.size());
}

// The floor rises to the count in place capacity + 1. So each unit that it rises is paid for by
// that many different keys, and it never passes total / (capacity + 1).
void KeyTable::drop_lowest() noexcept {
  // Most keys were seen once, and need not go through the selection.
  std::size_t seen_once = 0;
  std::size_t higher = 0;
  for (const Entry& entry : entries_) {
    scratch_[higher] = entry.upper;
    higher += static_cast<std::size_t>(entry.upper > floor_) &
              static_cast<std::size_t>(entry.upper - floor_ > 1);
    seen_once += static_cast<std::size_t>(entry.upper - floor_ == 1);
  }
  if (higher > capacity_) {
    std::uint64_t* const counts = scratch_.data();
    std::nth_element(counts, counts + capacity_, counts + higher, std::greater());
    floor_ = counts[capacity_];
    higher = std::count_if(counts, counts + capacity_,
                           [this](std::uint64_t count) { return count > floor_; });
  } else if (higher + seen_once > capacity_) {
    ++floor_;
  } else {
    higher += seen_once;
  }

  // Keys at the floor fill the places that are left, so that a flat stream still has some to list.
  std::size_t ties_left = capacity_ - higher;
  std::size_t kept = 0;
  const std::uint64_t floor = floor_;
  for (const Entry entry : entries_) {
    const std::size_t tie =
        static_cast<std::size_t>(entry.upper == floor) & static_cast<std::size_t>(ties_left != 0);
    ties_left -= tie;
    entries_[kept] = entry;
    kept += tie | static_cast<std::size_t>(entry.upper > floor);
  }
  entries_.resize(kept);
  keys_.compact(entries_);
}

KeyTable KeyTable::merged(const KeyTable& other,
                          const std::function<std::uint64_t(std::uint64_t)>& upper_of) const {
  KeyTable result(std::min(capacity_, other.capacity_), memory());
  (upper_of ? result.inherited_ : result.floor_) = absent_bound() + other.absent_bound();
  result.entries_.reserve(entries_.size() + other.entries_.size());
  const auto append = [&](const Entry& entry, const KeyRef& key, std::uint64_t upper,
                          std::uint64_t uncertain) {
    result.entries_.push_back({entry.hash, result.keys_.keep(key),
                               upper_of ? upper_of(entry.hash) : entry.upper + upper,
                               upper_of ? 0 : entry.uncertain + uncertain});
  };
  for (const Entry& entry : entries_) {
    const Entry* const twin = other.find(entry.hash, key(entry));
    append(entry, key(entry), twin != nullptr ? twin->upper : other.floor_,
           twin != nullptr ? twin->uncertain : other.floor_);
  }
  for (const Entry& entry : other.entries_) {
    if (find(entry.hash, other.key(entry)) == nullptr)
      append(entry, other.key(entry), floor_, floor_);
  }
  if (result.entries_.size() > entries_per_capacity * result.capacity_) {
    result.scratch_.resize(result.entries_.size());
    result.drop_lowest();
  }
  result.reserve(result.entries_.size());
  return result;
}

bool KeyTable::add_exact(const KeyTable& other) {
  if (other.absent_bound() != 0 || other.capacity_ < capacity_) return false;
  std::size_t needed = entries_.size();
  for (const Entry& theirs : other.entries_)
    needed += find(theirs.hash, other.key(theirs)) == nullptr ? 1 : 0;
  const std::size_t limit = entries_per_capacity * capacity_;
  if (needed > limit) return false;
  // All growth comes first, so that a failure changes no count.
  keys_.reserve(other.keys_.used_bytes());
  if (needed > std::min(entries_.capacity(), entries_.size() + room_))
    reserve(std::clamp(2 * entries_.size(), needed, limit));
  for (const Entry& theirs : other.entries_)
    entry(theirs.hash, other.key(theirs)).upper += theirs.upper;
  return true;
}

void KeyTable::clear() noexcept {
  entries_.clear();
  keys_.clear();
  floor_ = inherited_ = 0;
  rebuild_slots();
}

void KeyTable::encode(ByteWriter& out) const {
  out.put(floor_);
  out.put(inherited_);
  for (const Entry& entry : entries_) {
    out.put(entry.upper);
    out.put(entry.uncertain);
    put_key(out, key(entry));
  }
}

void KeyTable::decode(ByteReader& in, const Hasher& hasher, std::uint64_t total) {
  floor_ = in.get<std::uint64_t>();
  inherited_ = in.get<std::uint64_t>();
  require_sound(absent_bound() <= total, "a count is impossible");
  while (!in.at_end()) {
    const auto upper = in.get<std::uint64_t>();
    const auto uncertain = in.get<std::uint64_t>();
    const Key key = get_key(in);
    const std::uint64_t hash = hasher.hash(key).bits;
    require_sound(uncertain <= upper && upper <= total, "a count is impossible");
    require_sound(entries_.size() < entries_per_capacity * capacity_ && find(hash, key) == nullptr,
                  "it has too many keys, or one twice");
    Entry& added = entry(hash, key);
    added.upper = upper;
    added.uncertain = uncertain;
  }
}

}  // namespace sketchline::detail
