#include "families/filters/cuckoo_table.h"

#include <array>
#include <bit>
#include <cstring>

namespace sketchline::cuckoo {
namespace {

using kernels::cuckoo_bucket_slots;
using kernels::CuckooShape;

/// The buckets that a search may reach: enough to fill a table to 97%.
constexpr std::size_t max_search = 2730;

/// Compares all the slots in a word at once. A bucket is read as `Loads` words.
template <unsigned Loads>
class Table {
 public:
  /// How many of a bucket's slots hold some value, and where the first of them starts.
  struct Matches {
    unsigned count = 0;
    std::uint64_t first_bit = 0;
  };

  Table(const CuckooShape& shape, const void* table)
      : shape_(shape),
        bytes_(static_cast<char*>(const_cast<void*>(table))),
        width_(shape.fingerprint_bits) {
    for (unsigned slot = 0; slot < slots_per_load; ++slot)
      lowest_ |= std::uint64_t{1} << slot * width_;
    highest_ = lowest_ << (width_ - 1);
  }

  Matches match(std::uint64_t bucket, std::uint64_t value) const {
    Matches found;
    for (unsigned part = Loads; part-- != 0;) {
      const std::uint64_t slot = bucket * cuckoo_bucket_slots + part * slots_per_load;
      const std::uint64_t differences = shape_.word_at(bytes_, slot) ^ value * lowest_;
      // Adding the other bits of a slot carries into its top one unless they are all clear.
      const std::uint64_t others = highest_ - lowest_;
      const std::uint64_t equal =
          (~(((differences & others) + others) | differences) & highest_) >> (width_ - 1);
      found.count += equal * lowest_ >> (slots_per_load - 1) * width_ & 7;
      if (Loads == 1 || equal != 0)
        found.first_bit = slot * width_ + std::countr_zero(equal | std::uint64_t{1} << 63);
    }
    return found;
  }

  /// Puts `value` in place of `old`, in whichever bucket has more of those. Filling the emptier
  /// bucket puts off the time when keys must be moved.
  bool replace(std::array<std::uint64_t, 2> buckets, std::uint64_t old, std::uint64_t value) const {
    const Matches first = match(buckets[0], old);
    const Matches second = match(buckets[1], old);
    if (first.count + second.count == 0) return false;
    const std::uint64_t is_second = second.count > first.count ? ~std::uint64_t{0} : 0;
    put(first.first_bit ^ (is_second & (first.first_bit ^ second.first_bit)), value);
    return true;
  }

  // A breadth-first search finds the shortest chain of moves that frees a slot, before any is made.
  // The queue is a complete tree: after the two roots, each node has a child for each of its slots.
  [[gnu::noinline]] bool make_room_and_put(std::array<std::uint64_t, 2> roots,
                                           std::uint64_t fingerprint) const {
    std::array<std::uint32_t, max_search> queue;
    for (std::size_t root = 0; root < roots.size(); ++root)
      queue[root] = static_cast<std::uint32_t>(roots[root]);
    const auto parent = [](std::size_t node) { return (node - 2) / cuckoo_bucket_slots; };
    const auto slot_behind = [&](std::size_t node) {
      return std::uint64_t{queue[parent(node)]} * cuckoo_bucket_slots +
             (node - 2) % cuckoo_bucket_slots;
    };
    for (std::size_t node = roots.size(); node < max_search; ++node) {
      queue[node] = static_cast<std::uint32_t>(
          shape_.other_bucket(queue[parent(node)], shape_.get(bytes_, slot_behind(node))));
      const Matches free_slots = match(queue[node], 0);
      if (free_slots.count == 0) continue;
      std::uint64_t hole = free_slots.first_bit;
      for (std::size_t step = node; step >= roots.size(); step = parent(step)) {
        put(hole, shape_.get(bytes_, slot_behind(step)));
        hole = slot_behind(step) * width_;
      }
      put(hole, fingerprint);
      return true;
    }
    return false;
  }

 private:
  static constexpr unsigned slots_per_load = cuckoo_bucket_slots / Loads;

  void put(std::uint64_t bit, std::uint64_t fingerprint) const {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_ + bit / 8, sizeof word);
    word = (word & ~(shape_.mask() << bit % 8)) | fingerprint << bit % 8;
    std::memcpy(bytes_ + bit / 8, &word, sizeof word);
  }

  CuckooShape shape_;
  char* bytes_;
  std::uint64_t width_;
  /// The lowest and the highest bit of each slot in a word.
  std::uint64_t lowest_ = 0;
  std::uint64_t highest_;
};

template <class Use>
auto with_table(const CuckooShape& shape, const void* table, Use use) {
  if (shape.loads_per_bucket() == 1) return use(Table<1>(shape, table));
  return shape.loads_per_bucket() == 2 ? use(Table<2>(shape, table)) : use(Table<4>(shape, table));
}

}  // namespace

[[gnu::flatten]] bool insert(const CuckooShape& shape, void* table, std::uint64_t bucket,
                             std::uint64_t fingerprint) noexcept {
  const std::array buckets{bucket, shape.other_bucket(bucket, fingerprint)};
  return with_table(shape, table, [&](const auto& slots) {
    return slots.replace(buckets, 0, fingerprint) || slots.make_room_and_put(buckets, fingerprint);
  });
}

[[gnu::flatten]] bool erase(const CuckooShape& shape, void* table, std::uint64_t bucket,
                            std::uint64_t fingerprint) noexcept {
  const std::array buckets{bucket, shape.other_bucket(bucket, fingerprint)};
  return with_table(shape, table,
                    [&](const auto& slots) { return slots.replace(buckets, fingerprint, 0); });
}

[[gnu::flatten]] unsigned count(const CuckooShape& shape, const void* table, std::uint64_t bucket,
                                std::uint64_t fingerprint) noexcept {
  const std::uint64_t other = shape.other_bucket(bucket, fingerprint);
  return with_table(shape, table, [&](const auto& slots) {
    return slots.match(bucket, fingerprint).count +
           (other != bucket ? slots.match(other, fingerprint).count : 0);
  });
}

std::uint64_t count_all(const CuckooShape& shape, const void* table) noexcept {
  return with_table(shape, table, [&](const auto& slots) {
    std::uint64_t count = shape.slots();
    for (std::uint64_t bucket = 0; bucket < shape.buckets; ++bucket)
      count -= slots.match(bucket, 0).count;
    return count;
  });
}

}  // namespace sketchline::cuckoo
