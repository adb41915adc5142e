// The lock of a sketch. Threads go in the order that they came, so readers cannot starve a writer.
// A fork waits for the writers, and the child forgets every other thread.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sketchline::python {

struct Queue {
  /// The threads that have given up the GIL for this sketch. The GIL guards it.
  std::size_t users = 0;
  std::uint64_t forks = 0;
  std::uint64_t next_ticket = 0;
  std::uint64_t now_serving = 0;
  std::size_t readers = 0;
  bool has_writer = false;
};

/// Counts a thread among the users. It needs the GIL at both ends.
class User {
 public:
  explicit User(Queue& queue);
  User(const User&) = delete;
  User& operator=(const User&) = delete;
  ~User() { --queue_.users; }

 private:
  Queue& queue_;
};

/// Waits, without the GIL, to write one sketch, read another, or both. Either may be null.
class Turn {
 public:
  Turn(Queue* written, Queue* read);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

 private:
  Queue* written_;
  Queue* read_;
};

/// Once, before any turn.
void watch_forks();

}  // namespace sketchline::python
