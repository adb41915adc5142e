// Times every operation of every kind, to find what is out of line. Prints tables in Markdown.
// usage: survey [KIND...]
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sketchline/sketchline.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <limits>
#include <optional>

#include "survey/inputs.h"

namespace sketchline::bench {
namespace {

constexpr std::size_t rows = 300'000;

/// A kind with its defaults, sized for `keys` if it needs a size.
struct Subject {
  std::string_view kind;
  std::uint64_t keys;

  AnySketch make() const {
    Arguments arguments;
    if (find_kind(kind).has<FixedCapacity>()) arguments["capacity"] = keys;
    if (kind == "count-min") arguments["bytes"] = 4 * keys + 1024;
    if (kind == "window") arguments = {{"of", std::string("hll")}, {"length", 60.0}};
    if (kind == "rate-limiter") arguments = {{"limit", 1e3}, {"length", 60.0}, {"traffic", keys}};
    if (find_kind(kind).has<Foreign>() && kind != "redis-hll")
      arguments["value_type"] = std::string(strings ? "text" : "int64");
    return {kind, arguments};
  }

  bool strings = false;
};

/// The least nanoseconds that `job(prepare())` takes, over some 60 ms.
template <class Prepare, class Job>
double least_time(Prepare prepare, Job job) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::nano> least = std::chrono::hours(1);
  const auto end = Clock::now() + std::chrono::milliseconds(60);
  for (int round = 0; round < 2 || Clock::now() < end; ++round) {
    auto state = prepare();
    const auto start = Clock::now();
    job(state);
    least = std::min<decltype(least)>(least, Clock::now() - start);
  }
  return least.count();
}

template <class Job>
double least_time(Job job) {
  return least_time([] { return 0; }, [&](int /*nothing*/) { job(); });
}

/// Calls `one(key)` or `many(keys)` until the input is used up.
template <class One, class Many>
void in_calls(const Input& input, One one, Many many) {
  for (std::size_t first = 0; first < input.keys.size(); first += input.per_call) {
    if (input.per_call == 1) {
      one(*input.keys.column().at<std::uint64_t>(first));
    } else {
      many(input.keys.slice(first, input.per_call));
    }
  }
}

void fill(AnySketch& sketch, const Input& input) {
  in_calls(
      input, [&](std::uint64_t key) { sketch.add(key); },
      [&](const Keys& keys) { sketch.add(keys); });
}

AnySketch filled(Subject subject, const Keys& keys) {
  AnySketch sketch = subject.make();
  sketch.add(keys);
  return sketch;
}

double add_time(Subject subject, const Input& input) {
  subject.strings = input.keys.kinds().strings;
  return least_time([&] { return subject.make(); },
                    [&](AnySketch& sketch) { fill(sketch, input); }) /
         static_cast<double>(input.keys.size());
}

double query_time(Subject subject, const Input& input) {
  subject.strings = input.keys.kinds().strings;
  const AnySketch sketch = filled(subject, input.keys.slice(0, input.keys.size() / 2));
  std::vector<std::uint64_t> counts(input.keys.size());
  std::vector<std::uint8_t> found(input.keys.size());
  const auto many = [&, is_filter = sketch.has<Membership>()](const Keys& keys) {
    if (is_filter) return sketch.contains(keys, {found.data(), keys.size()});
    sketch.query(keys, {counts.data(), keys.size()});
  };
  return least_time([&] {
           in_calls(input, [&](std::uint64_t key) { counts[0] += sketch.query(key); }, many);
         }) /
         static_cast<double>(input.keys.size());
}

/// The answer that reads the whole sketch.
void summarise(const AnySketch& sketch) {
  if (sketch.has<Cardinality>()) {
    sketch.distinct();
  } else if (sketch.has<HeavyHitters>()) {
    sketch.top(10);
  } else if (sketch.has<Quantiles>()) {
    sketch.quantile(0.99);
  } else if (sketch.has<Sampling>()) {
    sketch.sample();
  } else {
    sketch.health();
  }
}

/// Nothing where the kind refuses the job, as a cuckoo filter does a key's ninth copy.
std::string cell(const std::function<double()>& measure) {
  try {
    const double value = measure();
    return fmt::format("{:.{}f}", value, value < 1 ? 2 : static_cast<int>(value < 100));
  } catch (const Error&) {
    return "";
  }
}

void print_row(std::string_view label, const std::vector<std::string>& cells) {
  fmt::print("| {} | {} |\n", label, fmt::join(cells, " | "));
}

void print_header(std::string_view title, const std::vector<std::string>& columns) {
  fmt::print("\n");
  print_row(title, columns);
  print_row("---", std::vector<std::string>(columns.size(), "---"));
}

using KeyTimer = std::function<double(Subject, const Input&)>;

void print_key_table(std::string_view title, const std::vector<std::string_view>& names,
                     const KeyTimer& time) {
  static const std::vector<Input> inputs = make_inputs(rows);
  static const std::vector<std::uint64_t> many = make_integers(10 * rows);
  std::vector<std::string> columns(inputs.size());
  std::ranges::transform(inputs, columns.begin(), &Input::name);
  columns.emplace_back("10x the integers");
  print_header(title, columns);
  for (const std::string_view name : names) {
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const Input& input : inputs)
      cells.push_back(cell([&] { return time({name, rows}, input); }));
    cells.push_back(cell([&] { return time({name, many.size()}, {"", many, many.size(), {}}); }));
    if (!cells.front().empty()) print_row(name, cells);
  }
}

void print_sketch_table(const std::vector<std::string_view>& names, std::size_t count) {
  print_header(fmt::format("{} keys, µs", count),
               {"stored KB", "create", "add", "merge", "summarise", "save", "load"});
  const std::vector<std::uint64_t> keys = make_integers(count);
  const std::vector<std::uint64_t> other_keys = make_integers(count, count);
  // Short jobs are repeated, so that the clock does not count.
  const std::size_t repeats = count < 1000 ? 100 : 1;
  const auto timed = [repeats](auto start, auto job) {
    return cell([&] {
      return least_time([&] { return std::vector(repeats, start); },
                        [&](auto& states) { std::ranges::for_each(states, job); }) /
             1e3 / static_cast<double>(repeats);
    });
  };
  for (const std::string_view name : names) {
    const Subject subject{name, 2 * count};
    const AnySketch full = filled(subject, keys);
    const AnySketch other = filled(subject, other_keys);
    const std::vector<std::byte> bytes = full->to_bytes();
    print_row(name,
              {cell([&] { return static_cast<double>(bytes.size()) / 1024; }),
               timed(0, [&](int /*nothing*/) { subject.make(); }),
               timed(subject.make(), [&](AnySketch& sketch) { sketch.add(keys); }),
               timed(full, [&](AnySketch& sketch) { sketch.merge(other); }), timed(full, summarise),
               timed(full, [](const AnySketch& sketch) { sketch->to_bytes(); }),
               timed(0, [&](int /*nothing*/) { AnySketch::from_bytes(bytes); })});
  }
}

}  // namespace
}  // namespace sketchline::bench

int main(int argc, char** argv) {
  using namespace sketchline::bench;
  std::vector<std::string_view> names(argv + 1, argv + argc);
  for (const sketchline::Kind* kind : sketchline::kinds()) {
    if (argc == 1 && !kind->has<sketchline::Grouping>()) names.push_back(kind->name);
  }
  print_key_table("Add, ns per key", names, add_time);
  print_key_table("Query, ns per key", names, query_time);
  for (const std::size_t count : {std::size_t{10}, rows}) print_sketch_table(names, count);
}
