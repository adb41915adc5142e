#include "sketchline/recording.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <system_error>
#include <vector>

#include "core/keys/chunks.h"
#include "core/keys/rows.h"
#include "core/keys/weights.h"
#include "sketchline/detail/core/keys/key_store.h"

namespace sketchline {
namespace {

using detail::fail;
using detail::KeyTag;

constexpr std::size_t block_bytes = std::size_t{8} << 20;

/// Arrays, one after another, in a file that no other process can open.
class Spill {
 public:
  Spill() = default;
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  template <class T>
  void put(const std::vector<T>& items) {
    if (descriptor_ < 0) open_nameless();
    const std::uint64_t count = items.size();
    transfer(pwrite, reinterpret_cast<const char*>(&count), sizeof count, size_);
    transfer(pwrite, reinterpret_cast<const char*>(items.data()), count * sizeof(T), size_);
  }

  template <class T>
  void get(std::vector<T>& items, std::uint64_t& at) const {
    std::uint64_t count = 0;
    transfer(pread, reinterpret_cast<char*>(&count), sizeof count, at);
    items.resize(count);
    transfer(pread, reinterpret_cast<char*>(items.data()), count * sizeof(T), at);
  }

  std::uint64_t size() const { return size_; }

 private:
  [[noreturn]] static void refuse(int cause) {
    fail(ErrorCode::io,
         "cannot keep the stream in a temporary file: ", std::generic_category().message(cause),
         "; set TMPDIR to a folder with room");
  }

  void open_nameless() {
    std::error_code no_folder;
    std::string name = std::filesystem::temp_directory_path(no_folder) / "sketchline-XXXXXX";
    if (no_folder) refuse(no_folder.value());
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) refuse(errno);
    unlink(name.c_str());
  }

  template <class Call, class Byte>
  void transfer(Call call, Byte* bytes, std::size_t size, std::uint64_t& at) const {
    while (size != 0) {
      const ssize_t done = call(descriptor_, bytes, size, static_cast<off_t>(at));
      if (done < 0 && errno == EINTR) continue;
      if (done <= 0) refuse(done < 0 ? errno : EIO);
      bytes += done;
      size -= static_cast<std::size_t>(done);
      at += static_cast<std::uint64_t>(done);
    }
  }

  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

struct Column {
  /// After a zero: for each key, a number's bits or the end of its text.
  std::vector<std::uint64_t> words{0};
  /// Each key's tag, without the length of its text. While all are the same, there is only one.
  std::vector<std::uint8_t> tags;
  std::vector<char> texts;

  std::size_t size() const { return words.size() - 1; }
  std::size_t size_bytes() const { return 8 * words.size() + tags.size() + texts.size(); }

  void put(const KeyRef& key) {
    const auto tag = static_cast<std::uint8_t>(std::min(KeyTag::of(key).value, KeyTag::first_text));
    if (tags.size() != 1 || tags[0] != tag) {
      tags.resize(size(), tags.empty() ? tag : tags[0]);
      tags.push_back(tag);
    }
    if (!key.is_number()) texts.insert(texts.end(), key.text().begin(), key.text().end());
    words.push_back(key.is_number() ? key.number().bits : texts.size());
  }

  Keys keys(std::vector<Key>& mixed) const {
    if (tags.size() == 1 && tags[0] == KeyTag::first_text) return Keys::from_offsets(words, texts);
    if (tags.size() <= 1 && (tags.empty() || tags[0] == 0)) return std::span(words).subspan(1);
    mixed.clear();
    for (std::size_t row = 0, start = 0; row < size(); ++row) {
      const KeyTag tag{tags[tags.size() == 1 ? 0 : row]};
      const std::uint64_t word = words[row + 1];
      mixed.push_back(tag.is_text() ? Key(std::string_view(texts.data() + start, word - start))
                                    : tag.number(word));
      if (tag.is_text()) start = word;
    }
    return mixed;
  }
};

struct Block {
  Column keys;
  Column groups;
  std::vector<std::uint64_t> weights;

  template <class Use>
  void for_each_array(Use use) {
    for (Column* column : {&keys, &groups}) {
      use(column->words);
      use(column->tags);
      use(column->texts);
    }
    use(weights);
  }
};

struct Columns {
  bool weights;
  bool groups;
  /// If the keys are only hashes.
  std::optional<std::uint64_t> seed;

  bool operator==(const Columns&) const = default;
};

Columns columns_of(const Recording::Rows& rows) {
  const Columns columns{!rows.weights.empty(), rows.groups.size() != 0, {}};
  if (columns.weights) detail::one_for_each(rows.keys, rows.weights);
  if (columns.groups) {
    detail::require_one_per_key("groups", rows.groups.size(), rows.keys.size());
    detail::require_originals(rows.groups);
  }
  const detail::KeyColumn& keys = rows.keys.column();
  if (keys.layout != detail::KeyColumn::Layout::hashes_only) return columns;
  return {columns.weights, columns.groups, keys.seed};
}

}  // namespace

struct Recording::State {
  Spill spill;
  Block latest;
  std::optional<Columns> columns;
  KeyKinds kinds;
  std::uint64_t size = 0;
  std::uint64_t total = 0;
  /// What stopped an add halfway.
  std::exception_ptr failure;

  void require_whole() const {
    if (failure) std::rethrow_exception(failure);
  }

  void keep(const Rows& rows, std::size_t first, std::size_t count, const Columns& given) {
    detail::Scratch<Key> keys;
    detail::Scratch<Key> groups;
    const Keys source =
        given.seed ? Keys(std::span(rows.keys.column().hashes, rows.keys.size())) : rows.keys;
    detail::read_keys(source, first, {keys.data(), count});
    if (given.groups) detail::read_keys(rows.groups, first, {groups.data(), count});
    for (std::size_t i = 0; i < count; ++i) {
      if (rows.keys.is_null(first + i) || rows.groups.is_null(first + i)) continue;
      latest.keys.put(keys[i]);
      if (given.groups) latest.groups.put(groups[i]);
      if (given.weights) latest.weights.push_back(rows.weights[first + i]);
      total += given.weights ? latest.weights.back() : 1;
      ++size;
    }
    if (latest.keys.size_bytes() + latest.groups.size_bytes() < block_bytes) return;
    latest.for_each_array([this](auto& array) {
      spill.put(array);
      array.clear();
    });
    latest.keys.words = latest.groups.words = {0};
  }
};

Recording::Recording() : state_(std::make_unique<State>()) {}
Recording::Recording(Recording&&) noexcept = default;
Recording& Recording::operator=(Recording&&) noexcept = default;
Recording::~Recording() = default;

void Recording::add(const Rows& rows) {
  State& state = *state_;
  state.require_whole();
  const Columns given = columns_of(rows);
  if (rows.keys.size() == 0) return;
  if (state.columns.value_or(given) != given) {
    fail(ErrorCode::incompatible,
         "the rows of a recording must all have weights, groups and hashes, or all lack them");
  }
  detail::total_weight(rows.keys, given.weights ? rows.weights.data() : nullptr, ~state.total);
  state.columns = given;
  state.kinds |= rows.keys.kinds();
  try {
    for (std::size_t first = 0; first < rows.keys.size(); first += kernels::max_chunk)
      state.keep(rows, first, std::min(kernels::max_chunk, rows.keys.size() - first), given);
  } catch (...) {
    state.failure = std::current_exception();
    throw;
  }
}

void Recording::replay(const std::function<bool(const Rows&)>& visit) const {
  const State& state = *state_;
  state.require_whole();
  const auto seed = state.columns ? state.columns->seed : std::nullopt;
  std::vector<Key> keys;
  std::vector<Key> groups;
  const auto play = [&](const Block& block) {
    const std::span hashes(reinterpret_cast<const Hash*>(block.keys.words.data()) + 1,
                           block.keys.size());
    return visit({seed ? Hasher(*seed).adopt(hashes, state.kinds) : block.keys.keys(keys),
                  block.weights, block.groups.keys(groups)});
  };
  Block block;
  for (std::uint64_t at = 0; at < state.spill.size();) {
    block.for_each_array([&](auto& array) { state.spill.get(array, at); });
    if (!play(block)) return;
  }
  if (state.latest.keys.size() != 0) play(state.latest);
}

std::uint64_t Recording::size() const noexcept { return state_->size; }
std::uint64_t Recording::total() const noexcept { return state_->total; }
bool Recording::has_weights() const noexcept { return state_->columns && state_->columns->weights; }
bool Recording::has_groups() const noexcept { return state_->columns && state_->columns->groups; }

}  // namespace sketchline
