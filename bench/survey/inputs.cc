#include "survey/inputs.h"

#include <fmt/format.h>
#include <sketchline/arrow.h>

#include <array>
#include <optional>

#include "support/streams.h"

namespace sketchline::bench {
namespace {

/// Strings back to back, as Arrow holds them.
struct Texts {
  std::string bytes;
  std::vector<std::int32_t> offsets{0};

  template <class Spell>
  Texts(const std::vector<std::uint64_t>& ids, Spell spell) {
    for (const std::uint64_t id : ids)
      offsets.push_back(static_cast<std::int32_t>(bytes.append(spell(id)).size()));
  }

  Keys keys() const { return Keys::from_offsets(offsets, bytes); }
};

std::string word(std::uint64_t id) {
  return fmt::format("{:016x}", scramble(id)).substr(0, 3 + scramble(id + 1) % 13);
}

std::string uuid(std::uint64_t id) { return fmt::format("{:018x}{:018x}", id, scramble(id)); }

std::string path(std::uint64_t id) {
  return fmt::format("/{:x<{}}/{}", word(id), scramble(id + 2) % 70, id);
}

/// An Arrow dictionary of strings.
class Dictionary {
 public:
  Dictionary(const std::vector<std::uint64_t>& rows, std::size_t size)
      : texts_(distinct_keys(size), word), indices_(rows.begin(), rows.end()) {
    buffers_ = {nullptr, texts_.offsets.data(), texts_.bytes.data(), nullptr, indices_.data()};
    const auto keep = [](auto* /*borrowed*/) {};
    ArrowSchema values_type{};
    values_type.format = "u";
    values_type.release = keep;
    ArrowSchema type = values_type;
    type.format = "i";
    type.dictionary = &values_type;
    ArrowArray values{};
    values.release = keep;
    ArrowArray array = values;
    values.length = static_cast<std::int64_t>(size);
    values.n_buffers = 3;
    values.buffers = buffers_.data();
    array.length = static_cast<std::int64_t>(rows.size());
    array.n_buffers = 2;
    array.buffers = &buffers_[3];
    array.dictionary = &values;
    keys_ = std::make_unique<ArrowKeys>(type, array);
  }

  Keys keys() const { return keys_->keys(); }

 private:
  Texts texts_;
  std::vector<std::int32_t> indices_;
  std::array<const void*, 5> buffers_{};
  std::unique_ptr<ArrowKeys> keys_;
};

struct Columns {
  explicit Columns(std::size_t count)
      : integers(make_integers(count)),
        ranks(zipf_ranks(count, count, 1.2, 1)),
        skewed(ranks.begin(), ranks.end()),
        floats(log_normal_values(count, 2)),
        validity((count + 7) / 8),
        words(integers, word),
        uuids(integers, uuid),
        paths(ranks, path),
        dictionary(zipf_ranks(count, 3000, 0.7, 3), 3000) {
    for (std::size_t row = 0; row < count; ++row) {
      if (integers[row] % 10 != 0) validity[row / 8] |= static_cast<std::uint8_t>(1U << (row % 8));
    }
  }

  std::vector<std::uint64_t> integers;
  std::vector<std::uint64_t> ranks;
  std::vector<std::int32_t> skewed;
  std::vector<double> floats;
  std::vector<std::uint8_t> validity;
  Texts words;
  Texts uuids;
  Texts paths;
  Dictionary dictionary;
};

}  // namespace

std::vector<std::uint64_t> make_integers(std::size_t count, std::uint64_t first_id) {
  std::vector<std::uint64_t> integers = distinct_keys(count, first_id);
  for (std::uint64_t& integer : integers) integer >>= 1;
  return integers;
}

std::vector<Input> make_inputs(std::size_t count) {
  const auto owner = std::make_shared<const Columns>(count);
  const Keys integers = owner->integers;
  return {
      {"integers", integers, count, owner},
      {"skewed", owner->skewed, count, owner},
      {"floats", owner->floats, count, owner},
      {"nulls", integers.with_validity(owner->validity), count, owner},
      {"100 per call", integers, 100, owner},
      {"7 per call", integers, 7, owner},
      {"1 per call", integers, 1, owner},
      {"words", owner->words.keys(), count, owner},
      {"UUIDs", owner->uuids.keys(), count, owner},
      {"paths", owner->paths.keys(), count, owner},
      {"dictionary", owner->dictionary.keys(), count, owner},
  };
}

}  // namespace sketchline::bench
