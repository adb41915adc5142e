#include "audit/exact_counts.h"

#include <algorithm>

#include "core/keys/chunks.h"
#include "core/keys/rows.h"

namespace sketchline::audit {

std::uint32_t KeyCounts::add(std::uint64_t hash, const KeyRef& key, std::uint64_t weight) {
  detail::KeyTable::Entry& entry = table_.entry(hash, key);
  entry.upper += weight;
  return static_cast<std::uint32_t>(&entry - table_.entries().data());
}

std::optional<std::uint32_t> KeyCounts::find(const KeyRef& key) const {
  const auto* const entry = table_.find(hasher().hash(key).bits, key);
  if (entry == nullptr) return {};
  return static_cast<std::uint32_t>(entry - table_.entries().data());
}

// A pass that runs out of memory starts again with half the keys. If new keys come at a steady
// rate, those passes together are no longer than the last.
ExactCounts ExactCounts::of(const Recording& stream, std::uint64_t memory, std::uint64_t reserved) {
  for (unsigned halvings = 0; halvings < 40; ++halvings) {
    ExactCounts exact(stream, halvings);
    exact.memory_ = memory;
    const auto fits = [&] {
      return exact.cell_count() < KeyCounts::max_size &&
             exact.keys_.size_bytes() + exact.groups_.size_bytes() + exact.cells_.size_bytes() +
                     exact.cell_count() * reserved <=
                 memory;
    };
    std::uint64_t rows_before = 0;
    stream.replay([&](const Recording::Rows& rows) {
      detail::require_originals(rows.keys);
      for (std::size_t first = 0; first < rows.keys.size() && fits(); first += kernels::max_chunk)
        exact.take(rows, first, rows_before);
      rows_before += rows.keys.size();
      return fits();
    });
    if (exact.keys_.size() == 0) break;
    if (fits()) return exact;
  }
  detail::fail(ErrorCode::out_of_memory, "a memory of ", memory,
               " bytes is too little for the exact answers of even one key");
}

void ExactCounts::take(const Recording::Rows& rows, std::size_t first, std::uint64_t rows_before) {
  const std::size_t size = std::min(kernels::max_chunk, rows.keys.size() - first);
  detail::Scratch<std::uint64_t> hashes;
  detail::Scratch<Key> keys;
  detail::Scratch<Key> groups;
  KeyCounts::hasher().hash_rows(rows.keys, first, {hashes.data(), size});
  detail::read_keys(rows.keys, first, {keys.data(), size});
  if (stream_->has_groups()) detail::read_keys(rows.groups, first, {groups.data(), size});
  for (std::size_t i = 0; i < size; ++i) {
    const std::uint64_t weight = rows.weights.empty() ? 1 : rows.weights[first + i];
    if (weight == 0 || !kernels::is_chosen(hashes[i], halvings_)) continue;
    const std::uint32_t key = keys_.add(hashes[i], keys[i], weight);
    if (key == first_rows_.size()) first_rows_.push_back(rows_before + first + i);
    if (stream_->has_groups())
      cells_.add(std::uint64_t{groups_.add(groups[i], weight)} << 32 | key, weight);
  }
}

ExactCounts::Cell ExactCounts::cell(std::size_t id) const {
  if (!stream_->has_groups()) return {0, static_cast<std::uint32_t>(id), keys_.count(id)};
  const std::uint64_t both = cells_.key(id).number().bits;
  return {static_cast<std::uint32_t>(both >> 32), static_cast<std::uint32_t>(both),
          cells_.count(id)};
}

void ExactCounts::replay_cells(std::size_t first, std::size_t end,
                               const std::function<void(const Recording::Rows&)>& visit) const {
  std::vector<Key> keys;
  std::vector<Key> groups;
  while (first < end) {
    keys.clear();
    groups.clear();
    for (; first < end && keys.size() < kernels::max_chunk; ++first) {
      const Cell next = cell(first);
      keys.push_back(keys_.key(next.key));
      if (stream_->has_groups()) groups.push_back(groups_.key(next.group));
    }
    visit({.keys = keys, .groups = groups});
  }
}

std::uint64_t ExactCounts::mean_key_bytes() const {
  std::uint64_t bytes = 0;
  for (std::size_t id = 0; id < keys_.size(); ++id) {
    if (const Key key = keys_.key(id); !key.is_number()) bytes += key.text().size();
  }
  return (bytes + keys_.size() / 2) / keys_.size();
}

}  // namespace sketchline::audit
