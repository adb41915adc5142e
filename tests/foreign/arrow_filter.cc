// Arrow's own Parquet filter, for the round trips. It reads FILE, or starts with 64 KB if there is
// none. For each line of input it prints whether the key was there, adds it, and then saves.
// usage: arrow_filter FILE int32|int64|float32|float64|text
#include <arrow/io/file.h>
#include <parquet/bloom_filter.h>
#include <parquet/properties.h>

#include <filesystem>
#include <iostream>
#include <string>

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  const std::string path = argv[1];
  const std::string type = argv[2];
  parquet::BlockSplitBloomFilter filter;
  filter.Init(64 << 10);
  if (std::filesystem::exists(path)) {
    filter = parquet::BlockSplitBloomFilter::Deserialize(
        parquet::default_reader_properties(),
        arrow::io::ReadableFile::Open(path).ValueOrDie().get());
  }
  for (std::string line; std::getline(std::cin, line);) {
    const std::uint64_t hash = type == "int32"     ? filter.Hash(std::stoi(line))
                               : type == "int64"   ? filter.Hash(std::stol(line))
                               : type == "float32" ? filter.Hash(std::stof(line))
                               : type == "float64" ? filter.Hash(std::stod(line))
                                                   : filter.Hash(std::string_view(line));
    std::cout << filter.FindHash(hash);
    filter.InsertHash(hash);
  }
  filter.WriteTo(arrow::io::FileOutputStream::Open(path).ValueOrDie().get());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
