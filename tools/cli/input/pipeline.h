// The threads of a scan.
#pragma once

#include <cstddef>
#include <functional>

namespace sketchline::cli {

/// What a block goes through. Each step is given the block's lane. `load` and `work` run for many
/// blocks at once, and each of the others for one at a time, in order.
struct Steps {
  /// Returns false once there is no block left.
  std::function<bool(std::size_t)> take;
  std::function<void(std::size_t)> load;
  std::function<void(std::size_t)> cut;
  std::function<void(std::size_t)> work;
  std::function<void(std::size_t)> write;
};

/// Block k goes to lane k modulo `lanes`, once the block before it there has been written.
void run_pipeline(std::size_t lanes, const Steps& steps);

}  // namespace sketchline::cli
