// A log-structured store keeps a filter beside each sorted file, so that a lookup reads only the
// files that may hold its key. The filters are queried from mapped files, with no copy.
// usage: lsm_filters FOLDER
#include <sketchline/sketchline.h>

#include <algorithm>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

constexpr std::uint64_t file_count = 8;
constexpr std::uint64_t keys_per_file = 100'000;

struct SortedFile {
  /// Stands for the data on disk.
  std::vector<std::uint64_t> keys;
  sketchline::View<sketchline::BloomFilter> filter;
};

/// The files hold the even keys between them.
SortedFile flush(const std::filesystem::path& folder, std::uint64_t number) {
  std::vector<std::uint64_t> keys(keys_per_file);
  for (std::uint64_t i = 0; i < keys.size(); ++i) keys[i] = 2 * (i * file_count + number);
  sketchline::BloomFilter filter({.capacity = keys.size(), .fpr = 0.01});
  filter.add(keys);
  const std::filesystem::path path = folder / (std::to_string(number) + ".bloom");
  filter.save(path);
  return {std::move(keys), sketchline::View<sketchline::BloomFilter>::map(path)};
}

void run(const std::filesystem::path& folder) {
  std::vector<SortedFile> files;
  files.reserve(file_count);
  for (std::uint64_t number = 0; number < file_count; ++number)
    files.push_back(flush(folder, number));

  std::vector<std::uint64_t> wanted(100'000);
  std::iota(wanted.begin(), wanted.end(), 0);
  // The filters have one seed, so the keys are hashed once for all of them.
  std::vector<sketchline::Hash> hashes(wanted.size());
  const sketchline::Keys keys = files.front().filter->hasher().hash(wanted, hashes);

  std::vector<std::uint32_t> rows(wanted.size());
  std::size_t reads = 0;
  std::size_t found = 0;
  for (const SortedFile& file : files) {
    for (const std::uint32_t row : std::span(rows).first(file.filter->select(keys, rows))) {
      ++reads;
      found += std::binary_search(file.keys.begin(), file.keys.end(), wanted[row]) ? 1 : 0;
    }
  }
  std::cout << "found " << found << "\nfile_reads " << reads << "\nreads_without_filters "
            << wanted.size() * files.size() << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return std::fputs("usage: lsm_filters FOLDER\n", stderr), 2;
  try {
    run(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << "lsm_filters: " << error.what() << '\n';
    return 1;
  }
}
