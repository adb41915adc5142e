// A stream that can be played again.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "sketchline/keys.h"
#include "sketchline/weight.h"

namespace sketchline {

/// Keeps rows in order. It holds some 8 MB of them in memory, and the rest in a nameless file in
/// the temporary folder. A row takes 8 or 9 bytes for each column, and its text.
class Recording {
 public:
  struct Rows {
    Keys keys;
    /// Each is empty, or has one for each key.
    Weights weights = {};
    Keys groups = {};
  };

  Recording();
  Recording(Recording&&) noexcept;
  Recording& operator=(Recording&&) noexcept;
  ~Recording();

  /// Skips the rows whose key or group is null. All calls must give the same columns, and keys that
  /// are only hashes must all be of one seed. If it runs out of disk or memory, every later call
  /// throws.
  void add(const Rows& rows);

  /// Calls `visit` with long batches, which are valid until it returns. It stops if that gives
  /// false.
  void replay(const std::function<bool(const Rows&)>& visit) const;

  std::uint64_t size() const noexcept;
  /// The sum of the weights, or the number of rows.
  std::uint64_t total() const noexcept;
  bool has_weights() const noexcept;
  bool has_groups() const noexcept;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace sketchline
