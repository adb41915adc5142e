// The commands that ask a saved sketch about each record.
#include <fmt/format.h>

#include <vector>

#include "commands/commands.h"
#include "commands/files.h"
#include "failure.h"
#include "input/scan.h"
#include "output/streams.h"

namespace sketchline::cli {
namespace {

AnySketch load_asked(const Settings& settings) {
  if (settings.sketch == "-" &&
      std::count(settings.inputs.begin(), settings.inputs.end(), "-") != 0)
    fail("standard input cannot give both the sketch and the records");
  return load_sketch(settings.sketch, settings);
}

/// Reads the records as the kind of key that the sketch holds, so that 42 cannot miss "42".
KeyType key_type_for(const AnySketch& sketch, const Settings& settings) {
  if (settings.reading.type) return *settings.reading.type;
  if (sketch.abilities().foreign)
    return sketch.abilities().numeric ? KeyType::number : KeyType::text;
  const KeyKinds held = sketch->key_kinds();
  if (held.numbers && held.strings) {
    fail("{} holds both numbers and text; say which to look up with --type", settings.sketch);
  }
  return held.numbers ? KeyType::number : KeyType::text;
}

/// Calls `print(records, record, answer, output)` for each record of the inputs.
template <class Print>
void answer_each(const AnySketch& sketch, Settings settings, Print print) {
  settings.reading.type = key_type_for(sketch, settings);
  std::vector<std::vector<std::uint64_t>> answers(lanes_for(settings));
  const auto answer = [&](std::size_t lane, const Records& records, std::string& output) {
    answers[lane].resize(records.size());
    sketch.query(records.keys(), answers[lane]);
    for (std::size_t i = 0; i < records.size(); ++i) print(records, i, answers[lane][i], output);
  };
  scan(settings, {.handle = answer, .eager = true, .passes_records = !settings.reading.shows_keys});
}

}  // namespace

void query(const Settings& asked) {
  Settings settings = asked;
  settings.reading.shows_keys = true;
  const AnySketch sketch = load_asked(settings);
  const Abilities abilities = sketch.abilities();
  if (!abilities.membership && !abilities.frequency) {
    fail("{} is of kind {}, which cannot be asked about a key; see sketchline info",
         settings.sketch, sketch.kind().name);
  }
  answer_each(sketch, settings,
              [](const Records& records, std::size_t i, std::uint64_t answer, std::string& output) {
                const fmt::format_int digits(answer);
                output.append(digits.data(), digits.size()).push_back('\t');
                append_printable(records.key_text(i), output);
                output += '\n';
              });
}

void filter(const Settings& settings) {
  const AnySketch sketch = load_asked(settings);
  if (!sketch.abilities().membership)
    fail("{} is of kind {}, which is not a filter", settings.sketch, sketch.kind().name);
  answer_each(
      sketch, settings,
      [&](const Records& records, std::size_t i, std::uint64_t answer, std::string& output) {
        if ((answer == 0) == settings.invert) output += records.line(i);
      });
}

}  // namespace sketchline::cli
