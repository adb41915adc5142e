#include "parallel/shards.h"

#include <algorithm>
#include <deque>
#include <thread>
#include <utility>

#include "core/keys/weights.h"
#include "core/sketch/shard.h"

namespace sketchline::detail {
namespace {

/// Hashes that a lane gathers for each visit to the parts: enough to make the locks all but free.
constexpr std::size_t hashes_per_visit = 32 << 10;

}  // namespace

Shards::Shards(Sketch& sketch, std::size_t lanes, bool shared, std::pmr::memory_resource* memory)
    : sketch_(sketch),
      adding_(sketch.require<Adding>()),
      shared_(shared ? sketch.as<Partitioned>() : nullptr),
      takes_weights_(sketch.has<Weighted>()),
      memory_(memory),
      lanes_(lanes) {}

ParallelOptions Shards::tailor(const Sketch& sketch, std::size_t keys, ParallelOptions options) {
  const auto* const table = sketch.as<Partitioned>();
  const std::size_t size = sketch.size_bytes();
  if (!sketch.has<Sharded>()) options.threads = 1;
  options.threads = std::clamp<std::size_t>(keys / min_keys_per_lane, 1, options.threads);
  if (table != nullptr && (options.threads - 1) * table->peak_bytes() > options.memory_budget)
    return options;
  // By measurement: a copy beats sharing once it takes a key for every 8 bytes, and beats leaving
  // its thread idle at a key for every 32.
  if (table != nullptr && !table->depends_on_order() && keys / options.threads < size / 8) {
    options.memory_budget = 0;
  } else {
    options.threads = std::clamp<std::size_t>(keys / (size / 32 + 1), 1, options.threads);
  }
  return options;
}

void Shards::add(std::size_t lane, const Keys& keys, const std::uint64_t* weights) {
  Lane& own = lanes_[lane];
  if (shared_ != nullptr) {
    if (own.hashes.size() + keys.size() > hashes_per_visit) drain(lane);
    gather(own, keys, takes_weights_ ? weights : nullptr);
  } else if (lane == 0) {
    const std::unique_lock lock(whole_);
    adding_.add_batch(keys, weights);
  } else {
    if (!own.copy) {
      const std::shared_lock lock(whole_);
      own.copy = empty_copy(sketch_, memory_);
    }
    own.copy->require<Adding>().add_batch(keys, weights);
  }
}

void Shards::gather(Lane& lane, const Keys& keys, const std::uint64_t* weights) const {
  const auto append = [&](std::vector<std::uint64_t>& list, const std::uint64_t* values) {
    if (keys.column().validity == nullptr) {
      list.insert(list.end(), values, values + keys.size());
      return;
    }
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (!keys.is_null(row)) list.push_back(values[row]);
    }
  };
  lane.hashes.reserve(hashes_per_visit);
  if (weights != nullptr) {
    lane.weights.reserve(hashes_per_visit);
    lane.weights.resize(lane.hashes.size(), 1);
    append(lane.weights, weights);
  }
  append(lane.hashes, keys.column().hashes);
  if (!lane.weights.empty()) lane.weights.resize(lane.hashes.size(), 1);
  lane.kinds |= keys.kinds();
  if (takes_weights_) lane.weight += total_weight(keys, weights, ~lane.weight);
}

// Every part takes every hash, by an update whose order does not matter. So whichever lane gets to
// a part first, the table ends the same.
void Shards::drain(std::size_t lane) {
  Lane& own = lanes_[lane];
  if (own.hashes.empty()) return;
  own.applied.resize(lanes_.size());
  std::deque<std::size_t> waiting;
  for (std::size_t i = 0; i < lanes_.size(); ++i) waiting.push_back((lane + i) % lanes_.size());
  for (; !waiting.empty(); waiting.pop_front()) {
    const std::size_t part = waiting.front();
    if (const std::unique_lock lock(lanes_[part].part_in_use, std::try_to_lock); lock) {
      apply(own, {part, lanes_.size()});
    } else {
      waiting.push_back(part);
      std::this_thread::yield();
    }
  }
  own.applied.clear();
  own.hashes.clear();
  own.weights.clear();
}

void Shards::apply(Lane& lane, Part part) {
  std::shared_lock lock(whole_);
  for (std::size_t& done = lane.applied[part.index]; done < lane.hashes.size();) {
    const std::size_t count = std::min(kernels::max_chunk, lane.hashes.size() - done);
    const std::size_t taken = shared_->add_part(
        {&lane.hashes[done], count}, lane.weights.empty() ? nullptr : &lane.weights[done], part);
    done += taken;
    if (taken == count) continue;
    lock.unlock();
    {
      const std::unique_lock alone(whole_);
      shared_->make_room();
    }
    lock.lock();
  }
}

void Shards::fold_lane(std::size_t from, std::size_t into) {
  Lane& source = lanes_[from];
  Lane& target = lanes_[into];
  target.kinds |= std::exchange(source.kinds, {});
  target.weight += std::exchange(source.weight, 0);
  if (into == 0) {
    sketch_.record(std::exchange(target.kinds, {}));
    if (shared_ != nullptr) shared_->record_weight(std::exchange(target.weight, 0));
  }
  if (!source.copy) return;
  if (into != 0 && !target.copy) {
    target.copy = std::exchange(source.copy, {});
    return;
  }
  merge_shard(into == 0 ? sketch_ : **target.copy, **source.copy);
  source.copy.reset();
}

}  // namespace sketchline::detail
