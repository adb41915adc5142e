#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <optional>

#include "output/streams.h"

namespace sketchline::cli {

/// How far a long run has come, if standard error is a terminal.
class Progress {
 public:
  explicit Progress(std::optional<std::uint64_t> total_bytes) : total_bytes_(total_bytes) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { write_status(""); }

  void show(std::uint64_t bytes) {
    if (!is_watched_ || Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(200);
    const double megabytes = static_cast<double>(bytes) / 1e6;
    const double rate = megabytes / std::chrono::duration<double>(Clock::now() - start_).count();
    std::string status = fmt::format("{:.0f} MB read, at {:.0f} MB/s", megabytes, rate);
    if (const double total = static_cast<double>(total_bytes_.value_or(0)) / 1e6;
        total > megabytes) {
      status += fmt::format(": {:.0f}%, {:.0f} s to go", 100 * megabytes / total,
                            (total - megabytes) / rate);
    }
    write_status(status);
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::optional<std::uint64_t> total_bytes_;
  bool is_watched_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::milliseconds(500);
};

}  // namespace sketchline::cli
