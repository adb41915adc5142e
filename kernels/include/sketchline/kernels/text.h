// Finding the records and fields of delimited text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sketchline/kernels/backends.h"

namespace sketchline::kernels {

struct Dialect {
  enum class Fields : std::uint8_t {
    whole,      ///< A record is one field.
    blanks,     ///< A field ends at the first of a run of spaces and tabs.
    delimited,  ///< A field ends at each `delimiter`.
    quoted,     ///< The same, but a field that starts with `"` runs to the matching one.
  };

  Fields fields = Fields::whole;
  char delimiter = ',';
  char terminator = '\n';
};

/// What the bytes so far mean for the next one.
struct QuoteState {
  bool inside = false;
  /// A quote here would open a field, or double the quote that closed one.
  bool may_open = true;
};

struct SplitCounts {
  std::size_t fields = 0;
  std::size_t records = 0;
  /// The terminators, those inside quotes included.
  std::size_t lines = 0;
  /// Whether a closing quote is followed by more of its field.
  bool misquoted = false;

  bool operator==(const SplitCounts&) const = default;
};

/// The elements past the last result that `split` may write to.
inline constexpr std::size_t split_slack = 64;

struct TextKernels {
  /// Writes the position of the byte that ends each field and, for each record, the number of
  /// fields up to its end. `text` starts a record, and has fewer than 2^32 bytes.
  SplitCounts (*split)(std::string_view text, Dialect, std::uint32_t* field_ends,
                       std::uint32_t* record_ends);
  /// For quoted fields: the length of `text` up to the end of its last record, or 0.
  std::size_t (*skim)(std::string_view text, Dialect, QuoteState&);
};
extern const ByBackend<TextKernels> text_kernels;

}  // namespace sketchline::kernels
