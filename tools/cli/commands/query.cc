// The commands that put each record to a saved sketch.
#include <fmt/format.h>

#include <vector>

#include "commands/commands.h"
#include "commands/files.h"
#include "failure.h"
#include "input/ingest.h"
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
  if (sketch.has<Foreign>())
    return sketch.require<Foreign>().takes_numbers() ? KeyType::number : KeyType::text;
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

/// For each record, the count, its bounds and the key.
void query_bounds(const AnySketch& sketch, Settings settings) {
  if (!sketch.has<Frequency>())
    fail("{} is of kind {}, which has no counts for --bounds", settings.sketch, sketch.kind().name);
  settings.reading.type = key_type_for(sketch, settings);
  const auto answer = [&](std::size_t /*lane*/, const Records& records, std::string& output) {
    const Keys keys = records.keys();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const CountBounds count =
          keys.is_null(i) ? CountBounds{} : sketch.count_bounds(keys[i], settings.confidence);
      fmt::format_to(std::back_inserter(output), "{}\t{}\t{}\t", count.estimate, count.lower,
                     count.upper);
      append_printable(records.key_text(i), output);
      output += '\n';
    }
  };
  scan(settings, {.handle = answer, .eager = true});
}

}  // namespace

void query(const Settings& asked) {
  Settings settings = asked;
  settings.reading.shows_keys = true;
  const AnySketch sketch = load_asked(settings);
  if (settings.bounds) return query_bounds(sketch, settings);
  if (!sketch.has<Querying>()) {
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
  if (!sketch.has<Membership>())
    fail("{} is of kind {}, which is not a filter", settings.sketch, sketch.kind().name);
  answer_each(
      sketch, settings,
      [&](const Records& records, std::size_t i, std::uint64_t answer, std::string& output) {
        if ((answer == 0) == settings.invert) output += records.line(i);
      });
}

// The keys leave as `build` put them in: a cuckoo filter has each once, and a counting one each
// time.
void remove(const Settings& asked) {
  Settings settings = asked;
  AnySketch sketch = load_asked(settings);
  sketch.require<Removing>();
  check_output(settings);
  settings.reading.type = key_type_for(sketch, settings);
  std::vector<std::uint8_t> removed;
  std::uint64_t absent = 0;
  const auto take_out = [&](const Keys& keys) {
    removed.resize(keys.size());
    sketch.remove(keys, removed);
    for (std::size_t i = 0; i < keys.size(); ++i)
      absent += removed[i] == 0 && !keys.is_null(i) ? 1 : 0;
  };
  if (sketch.has<Multiset>()) {
    const auto [hashes, kinds] = different_keys(settings, sketch->hasher());
    const Keys keys = sketch->hasher().adopt(hashes, kinds);
    take_out(keys);
    // Another copy may be a different key's, so taking that too could lose it.
    sketch.contains(keys, removed);
    if (const auto left = std::ranges::count(removed, 1); left != 0 && absent == 0) {
      fmt::print(stderr,
                 "sketchline: {} of these keys still read as present, by chance or because several "
                 "merged filters held them; one copy of each was removed\n",
                 left);
    }
  } else {
    scan(settings, {.handle_in_order = [&](std::size_t /*lane*/, const Records& records,
                                           std::string& /*output*/) { take_out(records.keys()); }});
  }
  if (absent != 0) {
    fail(
        "{} of these keys are not in {}, and removing keys that were never added can lose others; "
        "nothing was saved",
        absent, settings.sketch);
  }
  sketch->save(settings.output);
}

}  // namespace sketchline::cli
