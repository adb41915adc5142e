// The C API, views and the other forms of a lookup, each against the plain C++ call.
#include <unistd.h>

#include <cstring>

#include "compare/scenario.h"
#include "sketchline/sketchline.h"
#include "sketchline/sketchline_c.h"
#include "support/streams.h"

namespace sketchline::bench {
namespace {

const char* const group = "Interfaces";
constexpr std::size_t batch_size = 100'000;
constexpr std::size_t key_count = 40 * batch_size;

using Batches = std::function<void(std::span<const std::uint64_t>)>;

/// A sketch in every form that it can be asked through.
template <class Concrete>
struct Forms {
  explicit Forms(const typename Concrete::Options& options) : plain(options) {
    plain.add(distinct_keys(std::min(plain.size_bytes() / 2, key_count), key_count / 2));
    const std::vector<std::byte> file = plain.to_bytes();
    const std::string backend(options.backend.name());
    const sketchline_options runtime{0, {}, backend.c_str(), 0};
    if (sketchline_from_bytes(file.data(), file.size(), &runtime, &handle, nullptr) !=
        SKETCHLINE_OK)
      throw std::runtime_error("the C API refused a sketch");
    for (const std::size_t shift : {0, 1}) {
      // From the library's allocator, so that the pages are of the same size.
      detail::Buffer& copy = copies.emplace_back(file.size() + shift, system_memory());
      std::memcpy(copy.data<std::byte>() + shift, file.data(), file.size());
      views.emplace_back(copy.as<std::byte>().subspan(shift),
                         ViewOptions{.backend = options.backend});
    }
    const auto path =
        std::filesystem::temp_directory_path() / ("sketchline-bench-" + std::to_string(getpid()));
    plain.save(path);
    views.push_back(View<Concrete>::map(path, {.backend = options.backend}));
    std::filesystem::remove(path);
  }
  Forms(const Forms&) = delete;
  Forms& operator=(const Forms&) = delete;
  ~Forms() { sketchline_free(handle); }

  Concrete plain;
  sketchline_sketch* handle = nullptr;
  std::vector<detail::Buffer> copies;
  std::vector<View<Concrete>> views;
};

constexpr std::array view_names{", view", ", view not aligned", ", mapped file"};

sketchline_keys c_keys(std::span<const std::uint64_t> keys) {
  sketchline_keys result{};
  result.layout = SKETCHLINE_U64;
  result.data = keys.data();
  result.count = keys.size();
  return result;
}

void race(Track& track, const std::string& label, const Batches& other, const Batches& plain) {
  if (!track.wants(group, label)) return;
  static const std::vector<std::uint64_t> keys = distinct_keys(key_count);
  // Each is run once before it is timed, or the shared cache would still hold the other's table.
  const auto each_batch = [](const Batches& use) {
    return [&use] {
      for (std::size_t first = 0; first < key_count; first += batch_size)
        use(std::span(keys).subspan(first, batch_size));
    };
  };
  track.run(
      {.group = group,
       .label = label,
       .entries = {{.name = "Sketchline", .prepare = each_batch(other), .run = each_batch(other)},
                   {.name = "the plain C++ call",
                    .prepare = each_batch(plain),
                    .run = each_batch(plain)}}},
      key_count);
}

template <class Concrete>
void race_adds(Track& track, const std::string& name, Forms<Concrete>& forms) {
  race(
      track, name + " add, C",
      [&](auto keys) {
        const sketchline_keys batch = c_keys(keys);
        keep(sketchline_add(forms.handle, &batch, nullptr, nullptr));
      },
      [&](auto keys) { forms.plain.add(keys); });
  if (forms.plain.size_bytes() > small_state) return;
  race(
      track, name + " add, C, 1 per call",
      [&](auto keys) {
        for (const std::uint64_t key : keys)
          keep(sketchline_add_u64(forms.handle, key, 1, nullptr));
      },
      [&](auto keys) {
        for (const std::uint64_t key : keys) forms.plain.add(key);
      });
}

void race_filter(Track& track, std::size_t state) {
  const std::string name = "Bloom " + size_label(state);
  Forms<BloomFilter> forms({.bits = 8 * state, .probes = 8, .backend = track.backend});
  std::vector<std::uint8_t> found(batch_size);
  std::vector<std::uint32_t> rows(batch_size);
  const Batches plain = [&](auto keys) { forms.plain.contains(keys, found); };
  for (std::size_t i = 0; i < view_names.size(); ++i) {
    race(
        track, name + " lookup" + view_names[i],
        [&](auto keys) { forms.views[i]->contains(keys, found); }, plain);
  }
  race(
      track, name + " lookup, as a bitmap",
      [&](auto keys) { forms.plain.contains_bitmap(keys, found); }, plain);
  race(
      track, name + " lookup, as rows", [&](auto keys) { keep(forms.plain.select(keys, rows)); },
      plain);
  race(
      track, name + " lookup, C",
      [&](auto keys) {
        const sketchline_keys batch = c_keys(keys);
        keep(sketchline_contains(forms.handle, &batch, found.data(), nullptr));
      },
      plain);
  if (state == small_state) {
    std::uint64_t answer = 0;
    race(
        track, name + " lookup, C, 1 per call",
        [&](auto keys) {
          for (const std::uint64_t key : keys)
            keep(sketchline_query_u64(forms.handle, key, &answer, nullptr));
        },
        [&](auto keys) {
          for (const std::uint64_t key : keys) keep(forms.plain.contains(key));
        });
  }
  race_adds(track, name, forms);
}

void race_counter(Track& track, std::size_t state) {
  const std::string name = "Count-Min " + size_label(state);
  Forms<CountMin> forms({.bytes = state, .backend = track.backend});
  std::vector<std::uint64_t> counts(batch_size);
  const Batches plain = [&](auto keys) { forms.plain.estimate(keys, counts); };
  for (std::size_t i = 0; i < view_names.size(); ++i) {
    race(
        track, name + " estimate" + view_names[i],
        [&](auto keys) { forms.views[i]->estimate(keys, counts); }, plain);
  }
  race(
      track, name + " estimate, C",
      [&](auto keys) {
        const sketchline_keys batch = c_keys(keys);
        keep(sketchline_query(forms.handle, &batch, counts.data(), nullptr));
      },
      plain);
  race_adds(track, name, forms);
}

}  // namespace

void race_interfaces(Track& track) {
  if (!track.wants(group, "")) return;
  for (const std::size_t state : {small_state, medium_state, large_state}) {
    race_filter(track, state);
    race_counter(track, state);
  }
  Forms<HyperLogLog> forms({.dense = true, .backend = track.backend});
  const auto estimates = [](const HyperLogLog& counter) {
    return [&counter] {
      for (int i = 0; i < 1000; ++i) keep(counter.estimate());
    };
  };
  track.run({.group = group,
             .label = "HyperLogLog estimate, view",
             .entries = {{.name = "Sketchline", .run = estimates(*forms.views[0])},
                         {.name = "the plain C++ call", .run = estimates(forms.plain)}}},
            1000);
  race_adds(track, "HyperLogLog", forms);
}

}  // namespace sketchline::bench
