// Parallel ingest. Link `sketchline::parallel`.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <memory_resource>
#include <vector>

#include "sketchline/sketch.h"

namespace sketchline {

/// The cores that this process may run on, within the CPU quota of its container.
std::size_t usable_cores();

struct ParallelOptions {
  /// At most 1024. 0 means `usable_cores()`.
  std::size_t threads = 0;
  /// The most memory for per-thread copies. Threads share a Bloom or Count-Min table whose
  /// copies do not fit; for other kinds, fewer threads are used.
  /// Beside this, each thread has up to 1 MB of buffers.
  std::size_t memory_budget = std::size_t{1} << 30;
  /// Where the copies come from. Several threads use it at once.
  std::pmr::memory_resource* memory = system_memory();
};

using SketchRefs = std::vector<std::reference_wrapper<Sketch>>;

/// Feeds a stream of batches to one or more sketches on several threads. Sketches with the same
/// seed share one hashing pass.
///
/// A sketch whose bytes do not depend on order ends with the bytes of a serial run. Any other keeps
/// its bounds, and repeats for the same batches, threads and budget. Conservative Count-Min ends
/// between the true counts and plain Count-Min's.
///
/// The sketches must outlive the ingestor, and nothing else may use them between an add and the
/// next `flush`. A memory resource that two of them share must be safe for threads.
class Ingestor {
 public:
  explicit Ingestor(const SketchRefs& sketches, const ParallelOptions& options = {});
  Ingestor(const Ingestor&) = delete;
  Ingestor& operator=(const Ingestor&) = delete;
  /// Flushes, but cannot report a failure.
  ~Ingestor();

  /// Splits the batch over the threads, and returns when the keys are no longer needed. A small
  /// batch stays on the calling thread. Sketches that have no weights ignore them.
  /// Throws, and changes nothing, if a total would pass 2^64 - 1.
  void add(const Keys& keys);
  void add(const Keys& keys, Weights weights);

  /// For callers with their own threads, as when each parses its own input: adds on the calling
  /// thread. Calls may run at once if their lanes, from 0 to `lanes() - 1`, differ.
  void add_on_lane(std::size_t lane, const Keys& keys);
  void add_on_lane(std::size_t lane, const Keys& keys, Weights weights);
  std::size_t lanes() const noexcept;

  /// Brings the sketches up to date with all that was added. More may be added afterwards.
  void flush();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Adds one batch on several threads, as an `Ingestor` would. It uses only as many threads as the
/// batch repays, so a small one is added serially.
void parallel_add(Sketch& sketch, const Keys& keys, const ParallelOptions& options = {});
void parallel_add(Sketch& sketch, const Keys& keys, Weights weights,
                  const ParallelOptions& options = {});

}  // namespace sketchline
