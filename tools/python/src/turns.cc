#include "turns.h"

#include <pthread.h>

#include <condition_variable>
#include <mutex>

namespace sketchline::python {
namespace {

/// What all queues share. Its mutex is held only to change them.
struct Desk {
  std::uint64_t forks = 0;
  std::mutex mutex = {};
  std::condition_variable changed = {};
  std::size_t writers = 0;
  std::size_t waiting_forks = 0;
};

/// Never destroyed, since daemon threads may wait at it while the process exits.
Desk* desk = nullptr;

void before_fork() {
  std::unique_lock lock(desk->mutex);
  ++desk->waiting_forks;
  desk->changed.wait(lock, [] { return desk->writers == 0; });
}

void in_parent() {
  const std::scoped_lock lock(desk->mutex);
  --desk->waiting_forks;
  desk->changed.notify_all();
}

void in_child() { new (desk) Desk{desk->forks + 1}; }

}  // namespace

void watch_forks() {
  desk = new Desk;
  pthread_atfork(before_fork, in_parent, in_child);
}

User::User(Queue& queue) : queue_(queue) {
  if (queue.forks != desk->forks) queue = {.forks = desk->forks};
  ++queue.users;
}

// Both tickets are taken at once, so two merges have one order in every queue that they share.
Turn::Turn(Queue* written, Queue* read) : written_(written), read_(read) {
  std::unique_lock lock(desk->mutex);
  const std::uint64_t write_ticket = written != nullptr ? written->next_ticket++ : 0;
  const std::uint64_t read_ticket = read != nullptr ? read->next_ticket++ : 0;
  desk->changed.wait(lock, [&] {
    return (read == nullptr || (read->now_serving == read_ticket && !read->has_writer)) &&
           (written == nullptr || (written->now_serving == write_ticket && !written->has_writer &&
                                   written->readers == 0 && desk->waiting_forks == 0));
  });
  if (read != nullptr) {
    ++read->now_serving;
    ++read->readers;
    desk->changed.notify_all();
  }
  if (written != nullptr) {
    ++written->now_serving;
    written->has_writer = true;
    ++desk->writers;
  }
}

Turn::~Turn() {
  const std::scoped_lock lock(desk->mutex);
  if (read_ != nullptr) --read_->readers;
  if (written_ != nullptr) {
    written_->has_writer = false;
    --desk->writers;
  }
  desk->changed.notify_all();
}

}  // namespace sketchline::python
