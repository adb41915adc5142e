#pragma once

#include "sketchline/backend.h"
#include "sketchline/memory.h"

namespace sketchline {

/// What a sketch runs on. It is not saved, and never changes an answer.
struct Runtime {
  std::pmr::memory_resource* memory = system_memory();  ///< Must outlive the sketch.
  Backend backend = {};
};

}  // namespace sketchline
