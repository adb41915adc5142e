// The bytes of an input, and the layers that unpack them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sketchline::cli {

class Bytes {
 public:
  virtual ~Bytes() = default;

  /// Waits for at least one byte, and returns how many it wrote; 0 at the end.
  virtual std::size_t read(std::span<char> into) = 0;
};

/// A file or a pipe. A file is read up to the size that it had when it was opened.
class File final : public Bytes {
 public:
  /// "-" is standard input.
  explicit File(const std::string& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override;

  std::size_t read(std::span<char> into) override;
  /// Whether the bytes that `read` will give start with these.
  bool starts_with(std::string_view magic);

  /// Whether `skip` and `read_at` work.
  bool is_regular() const { return size_.has_value(); }
  /// Passes over up to `size` bytes, and returns how many.
  std::size_t skip(std::size_t size);
  /// Safe from several threads.
  void read_at(std::uint64_t position, std::span<char> into) const;

  std::uint64_t position() const { return position_; }
  const std::string& name() const { return name_; }

 private:
  std::size_t read_fresh(std::span<char> into);

  std::string name_;
  int descriptor_;
  std::optional<std::uint64_t> size_;
  std::uint64_t position_ = 0;
  std::string peeked_;
  /// A terminal gives its end only once.
  bool at_end_ = false;
};

/// The name of an input in messages.
std::string input_name(const std::string& path);

/// The size of an input that gives the same bytes when it is opened again.
std::optional<std::uint64_t> size_if_regular(const std::string& path);

/// What a file of gzip or zstd holds; null for any other file.
std::unique_ptr<Bytes> decompress(File& file);

}  // namespace sketchline::cli
