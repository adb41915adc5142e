#include "reference/reference.h"

namespace sketchline::kernels::reference {
namespace {

using enum Dialect::Fields;

bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

void step(QuoteState& state, char byte, Dialect dialect) {
  if (byte == '"' && (state.inside || state.may_open)) {
    state.inside = !state.inside;
    state.may_open = !state.inside;
  } else {
    state.may_open = !state.inside && (byte == dialect.delimiter || byte == dialect.terminator);
  }
}

SplitCounts split(std::string_view text, Dialect dialect, std::uint32_t* field_ends,
                  std::uint32_t* record_ends) {
  SplitCounts counts;
  QuoteState state;
  char previous = dialect.terminator;
  for (std::uint32_t at = 0; at < text.size(); previous = text[at++]) {
    const char byte = text[at];
    const bool terminates = byte == dialect.terminator;
    if (terminates) ++counts.lines;
    if (dialect.fields == quoted) {
      if (previous == '"' && state.may_open && !terminates && byte != dialect.delimiter &&
          byte != '"' && byte != '\r') {
        counts.misquoted = true;
      }
      step(state, byte, dialect);
      if (state.inside) continue;
    }
    const bool separates =
        dialect.fields == blanks
            ? is_blank(byte) && !is_blank(previous) && previous != dialect.terminator
            : dialect.fields != whole && byte == dialect.delimiter;
    if (separates || terminates) field_ends[counts.fields++] = at;
    if (terminates) record_ends[counts.records++] = static_cast<std::uint32_t>(counts.fields);
  }
  return counts;
}

std::size_t skim(std::string_view text, Dialect dialect, QuoteState& state) {
  std::size_t length = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    step(state, text[at], dialect);
    if (!state.inside && text[at] == dialect.terminator) length = at + 1;
  }
  return length;
}

}  // namespace

constinit const TextKernels text_kernels{.split = split, .skim = skim};

}  // namespace sketchline::kernels::reference
