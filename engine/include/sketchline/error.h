// The one exception type that the library throws.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace sketchline {

enum class ErrorCode {
  invalid_argument = 1,  ///< A parameter, weight or buffer that cannot work.
  unsupported,           ///< This kind of sketch, or this CPU, cannot do that.
  incompatible,          ///< Another kind of sketch, another seed, or another kind of key.
  shape_mismatch,        ///< Sketches of one kind whose sizes or layouts cannot be combined.
  overflow,              ///< The total weight would pass 2^64 - 1.
  out_of_memory,
  full,       ///< A filter has no room for a key.
  time_jump,  ///< A window's clock is wrong, or a time is past its `max_jump`.
  damaged,    ///< Bytes that are not a whole, valid sketch.
  io,         ///< The system refused to read or write a file.
};

/// The name of the enumerator.
std::string_view to_string(ErrorCode code) noexcept;

/// `what()` names the cause in words fit to show a user.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace sketchline
