#include "input/pipeline.h"

#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <sketchline/parallel.h>

#include <algorithm>
#include <atomic>
#include <tuple>
#include <vector>

namespace sketchline::cli {
namespace {

/// Orders the steps that hold it one after another. oneTBB does so too, but inside a library that
/// ThreadSanitizer cannot see into.
class alignas(64) Baton {
 public:
  void receive() const { std::ignore = passes_.load(std::memory_order_acquire); }
  void pass() { passes_.fetch_add(1, std::memory_order_release); }

 private:
  std::atomic<unsigned> passes_ = 0;
};

class Holding {
 public:
  explicit Holding(Baton& baton) : baton_(baton) { baton.receive(); }
  Holding(const Holding&) = delete;
  Holding& operator=(const Holding&) = delete;
  ~Holding() { baton_.pass(); }

 private:
  Baton& baton_;
};

}  // namespace

void run_pipeline(std::size_t lanes, const Steps& steps) {
  std::vector<Baton> of_lane(lanes);
  Baton taking;
  Baton cutting;
  Baton writing;
  std::size_t blocks = 0;
  const auto on_lane = [&of_lane](const std::function<void(std::size_t)>& step) {
    return [&](std::size_t lane) {
      const Holding own(of_lane[lane]);
      step(lane);
      return lane;
    };
  };
  const auto take = [&](tbb::flow_control& flow) {
    const Holding turn(taking);
    const std::size_t lane = blocks++ % lanes;
    const Holding own(of_lane[lane]);
    if (!steps.take(lane)) flow.stop();
    return lane;
  };
  const auto cut = [&](std::size_t lane) {
    const Holding turn(cutting);
    return on_lane(steps.cut)(lane);
  };
  const auto write = [&](std::size_t lane) {
    const Holding turn(writing);
    on_lane(steps.write)(lane);
  };

  // With one token for each lane and blocks leaving in order, a lane is free when its turn comes.
  using enum tbb::filter_mode;
  const auto filters = tbb::make_filter<void, std::size_t>(serial_in_order, take) &
                       tbb::make_filter<std::size_t, std::size_t>(parallel, on_lane(steps.load)) &
                       tbb::make_filter<std::size_t, std::size_t>(serial_in_order, cut) &
                       tbb::make_filter<std::size_t, std::size_t>(parallel, on_lane(steps.work)) &
                       tbb::make_filter<std::size_t, void>(serial_in_order, write);
  taking.pass();
  tbb::task_arena(static_cast<int>(std::min(lanes, usable_cores()))).execute([&] {
    tbb::parallel_pipeline(lanes, filters);
  });
  taking.receive();
  writing.receive();
}

}  // namespace sketchline::cli
