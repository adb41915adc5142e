// Splits batches over lanes, hashes each piece once per seed, and runs the lanes on oneTBB.
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <mutex>
#include <optional>

#include "core/base/fail.h"
#include "core/keys/weights.h"
#include "core/sketch/shard.h"
#include "parallel/shards.h"
#include "sketchline/parallel.h"

namespace sketchline {
namespace {

using detail::fail;
using detail::min_keys_per_lane;
using detail::Shards;

constexpr std::size_t max_threads = 1024;
constexpr std::uint64_t max_total = std::numeric_limits<std::uint64_t>::max();

/// Rows that are hashed at a time. Their hashes stay in the core's cache for every sketch.
constexpr std::size_t rows_per_piece = 8 << 10;

std::size_t lanes_for(const ParallelOptions& options) {
  if (options.threads > max_threads) {
    fail(ErrorCode::invalid_argument, "threads must be at most ", max_threads, ", not ",
         options.threads);
  }
  if (options.threads != 0) return options.threads;
  return std::min(usable_cores(), max_threads);
}

/// The bytes of one copy of each sketch whose table cannot be shared.
std::size_t required_copy_bytes(const SketchRefs& sketches) {
  std::size_t bytes = 0;
  for (const Sketch& sketch : sketches) {
    if (sketch.has<Sharded>() && !sketch.has<Partitioned>())
      bytes += sketch.as<Sharded>()->peak_bytes();
  }
  return bytes;
}

std::size_t affordable_lanes(const SketchRefs& sketches, const ParallelOptions& options) {
  const auto is_serial = [](const Sketch& sketch) { return !sketch.has<Sharded>(); };
  if (std::ranges::any_of(sketches, is_serial)) return std::min<std::size_t>(lanes_for(options), 1);
  const std::size_t bytes = required_copy_bytes(sketches);
  return bytes == 0 ? lanes_for(options)
                    : 1 + std::min(lanes_for(options) - 1, options.memory_budget / bytes);
}

const std::uint64_t* from_row(const std::uint64_t* weights, std::size_t row) {
  return weights != nullptr ? weights + row : nullptr;
}

}  // namespace

class Ingestor::State {
 public:
  State(const SketchRefs& sketches, const ParallelOptions& options)
      : sketches_(sketches),
        options_(options),
        hashes_(affordable_lanes(sketches, options)),
        // Lanes fix the result; the machine's cores only decide how many run at once.
        arena_(static_cast<int>(std::min(lanes(), usable_cores()))) {
    for (const Sketch& sketch : sketches) {
      const auto is_this = [&](const Sketch& other) { return &other == &sketch; };
      if (std::ranges::count_if(sketches, is_this) > 1) {
        fail(ErrorCode::invalid_argument, "a sketch is listed twice");
      }
    }
  }

  std::size_t lanes() const noexcept { return hashes_.size(); }

  void add(const Keys& keys, const std::uint64_t* weights) {
    admit(keys, weights);
    const std::size_t used = std::clamp<std::size_t>(keys.size() / min_keys_per_lane, 1, lanes());
    run(used, [&](std::size_t lane) {
      const auto [begin, end] = Part{lane, used}.of(keys.size());
      feed(lane, keys.slice(begin, end - begin), from_row(weights, begin));
    });
  }

  void add_on_lane(std::size_t lane, const Keys& keys, const std::uint64_t* weights) {
    if (lane >= lanes())
      fail(ErrorCode::invalid_argument, "there is no lane ", lane, " among ", lanes());
    admit(keys, weights);
    feed(lane, keys, weights);
  }

  void flush() {
    if (!weight_room_) return;
    const auto holds_back = [](const Shards& one) { return one.needs_hashes(); };
    if (std::ranges::any_of(shards_, holds_back)) {
      run(lanes(), [&](std::size_t lane) {
        for (Shards& one : shards_) one.drain(lane);
      });
    }
    for (std::size_t gap = 1; gap < lanes(); gap *= 2) {
      run((lanes() + gap - 1) / (2 * gap), [&](std::size_t pair) {
        for (Shards& one : shards_) one.fold_lane((2 * pair + 1) * gap, 2 * pair * gap);
      });
    }
    weight_room_.reset();
  }

 private:
  /// The sketches that have one seed.
  struct Group {
    Hasher hasher;
    std::vector<Shards*> shards;
  };

  template <class Task>
  void run(std::size_t count, Task task) {
    if (count == 1) return task(0);
    arena_.execute(
        [&] { tbb::parallel_for(std::size_t{0}, count, task, tbb::static_partitioner()); });
  }

  /// Looks at the sketches afresh, since the caller may have changed them after the last flush.
  void start() {
    shards_.clear();
    groups_.clear();
    key_uses_.clear();
    std::size_t budget =
        options_.memory_budget -
        std::min(options_.memory_budget, (lanes() - 1) * required_copy_bytes(sketches_));
    std::uint64_t room = max_total;
    for (Sketch& sketch : sketches_) {
      const auto* const table = sketch.as<Partitioned>();
      const std::size_t copies = table != nullptr ? (lanes() - 1) * table->peak_bytes() : 0;
      const bool shared = copies > budget;
      budget -= shared ? 0 : copies;
      key_uses_.push_back(sketch.require<Adding>().key_use());
      if (const auto* const weighted = sketch.as<Weighted>())
        room = std::min(room, weighted->weight_room());
      auto group = std::ranges::find_if(
          groups_, [&](const Group& other) { return other.hasher.seed() == sketch.seed(); });
      if (group == groups_.end()) group = groups_.insert(group, {sketch.hasher(), {}});
      group->shards.push_back(&shards_.emplace_back(sketch, lanes(), shared, options_.memory));
    }
    weight_room_ = room;
  }

  /// Refuses a bad batch before any lane has touched it.
  void admit(const Keys& keys, const std::uint64_t* weights) {
    std::unique_lock lock(admitting_);
    if (!weight_room_) start();
    lock.unlock();
    for (const Group& group : groups_) group.hasher.require_hashable(keys);
    for (const KeyUse use : key_uses_) detail::require_usable(use, keys);
    const auto sums = [](const Shards& one) { return one.takes_weights(); };
    if (std::ranges::none_of(shards_, sums)) return;
    const std::uint64_t weight = detail::total_weight(keys, weights, max_total);
    lock.lock();
    if (weight > *weight_room_) detail::fail_total_overflow();
    *weight_room_ -= weight;
  }

  void feed(std::size_t lane, const Keys& keys, const std::uint64_t* weights) {
    for (std::size_t first = 0; first < keys.size(); first += rows_per_piece) {
      for (const Group& group : groups_) {
        Keys piece = keys.slice(first, rows_per_piece);
        if (group.shards.size() > 1 || group.shards.front()->needs_hashes()) {
          hashes_[lane].resize(rows_per_piece);
          piece = group.hasher.hash(piece, std::span(hashes_[lane]).first(piece.size()));
        }
        for (Shards* one : group.shards) one->add(lane, piece, from_row(weights, first));
      }
    }
  }

  SketchRefs sketches_;
  ParallelOptions options_;
  std::vector<std::vector<Hash>> hashes_;
  tbb::task_arena arena_;
  std::deque<Shards> shards_;
  std::vector<Group> groups_;
  std::vector<KeyUse> key_uses_;
  std::mutex admitting_;
  /// The weight that every sketch can still take; nothing if there is nothing to flush.
  std::optional<std::uint64_t> weight_room_;
};

Ingestor::Ingestor(const SketchRefs& sketches, const ParallelOptions& options)
    : state_(std::make_unique<State>(sketches, options)) {}

Ingestor::~Ingestor() {
  try {
    flush();
  } catch (...) {  // NOLINT(bugprone-empty-catch): only an explicit flush can report it.
  }
}

void Ingestor::add(const Keys& keys) { state_->add(keys, nullptr); }
void Ingestor::add(const Keys& keys, Weights weights) {
  state_->add(keys, detail::one_for_each(keys, weights));
}

void Ingestor::add_on_lane(std::size_t lane, const Keys& keys) {
  state_->add_on_lane(lane, keys, nullptr);
}

void Ingestor::add_on_lane(std::size_t lane, const Keys& keys, Weights weights) {
  state_->add_on_lane(lane, keys, detail::one_for_each(keys, weights));
}

std::size_t Ingestor::lanes() const noexcept { return state_->lanes(); }
void Ingestor::flush() { state_->flush(); }

namespace {

void add_once(Sketch& sketch, const Keys& keys, const std::uint64_t* weights,
              ParallelOptions options) {
  options.threads = lanes_for(options);
  options = Shards::tailor(sketch, keys.size(), options);
  if (options.threads <= 1) return sketch.require<Adding>().add_batch(keys, weights);
  Ingestor ingestor({sketch}, options);
  if (weights != nullptr) {
    ingestor.add(keys, {weights, keys.size()});
  } else {
    ingestor.add(keys);
  }
  ingestor.flush();
}

}  // namespace

void parallel_add(Sketch& sketch, const Keys& keys, const ParallelOptions& options) {
  add_once(sketch, keys, nullptr, options);
}

void parallel_add(Sketch& sketch, const Keys& keys, Weights weights,
                  const ParallelOptions& options) {
  add_once(sketch, keys, detail::one_for_each(keys, weights), options);
}

}  // namespace sketchline
