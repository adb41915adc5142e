// JSON Lines. A field is a path such as `user.tags.0`, which a key with dots in it also matches.
#include <simdjson.h>

#include <bit>
#include <cstring>
#include <unordered_map>

#include "failure.h"
#include "formats/format.h"
#include "text/json_tokens.h"

namespace sketchline::cli {
namespace {

namespace json = simdjson::ondemand;

static_assert(block_padding >= simdjson::SIMDJSON_PADDING);

constexpr std::size_t max_depth = 512;
constexpr std::size_t no_column = SIZE_MAX;

/// Also takes `$.a[0]`, jq's `.a[0]` and the pointer `/a/0`. Each step comes out after a dot.
std::string dotted_path(std::string_view path) {
  const bool is_pointer = path.starts_with('/');
  if (path.starts_with("$.") || path.starts_with("$[")) path.remove_prefix(1);
  if (is_pointer || path.starts_with('.')) path.remove_prefix(1);
  std::string dotted = ".";
  for (std::size_t i = 0; i < path.size(); ++i) {
    const std::size_t close = path.find_first_not_of("0123456789", i + 1);
    if (path[i] == '[' && close != i + 1 && close < path.size() && path[close] == ']') {
      dotted.append(i == 0 ? "" : ".").append(path.substr(i + 1, close - i - 1));
      i = close;
    } else if (is_pointer && (path.substr(i, 2) == "~0" || path.substr(i, 2) == "~1")) {
      dotted += path[++i] == '0' ? '~' : '/';
    } else {
      dotted += is_pointer && path[i] == '/' ? '.' : path[i];
    }
  }
  return dotted;
}

std::string_view without_space_after(std::string_view text) {
  while (!text.empty() && (is_blank(text.back()) || text.back() == '\r')) text.remove_suffix(1);
  return text;
}

bool is_array_of_records(std::string_view line) {
  line = without_leading_blanks(line);
  return line.starts_with('[') && without_leading_blanks(line.substr(1)).starts_with('{');
}

/// Whether a token is a short number such as 200 or 0.25, which is checked without being converted.
/// Eight bytes can be read from it, because a block is padded.
bool is_plain_number(std::string_view token) {
  if (token.size() > 8) return false;
  constexpr std::uint64_t each = 0x0101010101010101;
  std::uint64_t word = 0;
  std::memcpy(&word, token.data(), sizeof word);
  const std::uint64_t values = word ^ each * '0';
  // The top bit of each byte that is no digit. A carry between bytes can only add to those.
  const std::uint64_t others =
      ((values + each * 0x76) | values) & (each * 0x80 >> (64 - 8 * token.size()));
  const std::size_t digits = std::min<std::size_t>(std::countr_zero(others) / 8, token.size());
  const bool has_fraction = (others & (others - 1)) == 0 && token[digits % token.size()] == '.' &&
                            digits + 1 < token.size();
  return (others == 0 || has_fraction) && digits != 0 && (token[0] != '0' || digits == 1);
}

/// Visits every value of each record of a block, since simdjson checks only those that are visited.
class Walker {
 public:
  /// With no `paths`, every value that is not an object gets a column.
  Walker(const std::vector<std::string>& paths, Rows& rows)
      : paths_(paths), rows_(rows), seen_in_(paths.size()) {}

  /// Returns what is wrong with the line, or null. `padded` runs from it to the end of the padding.
  [[gnu::flatten]] const char* read(std::string_view line, std::size_t padded) {
    thread_local json::parser parser;
    ++record_;
    found_.clear();
    path_size_ = 0;
    line_end_ = line.end();
    try {
      json::document document = parser.iterate(line.data(), line.size(), padded);
      document_ = &document;
      if (is_array_of_records(line)) return "it is an array of objects";
      if (document.is_scalar()) return "it is a bare value, not an object";
      json::value root = document.get_value();
      walk(root, 0, true);
      return document.current_location().error() == simdjson::SUCCESS ? "more follows its end"
                                                                      : nullptr;
    } catch (const simdjson::simdjson_error& error) {
      return error.what();
    }
  }

  /// The first path that the record lacks.
  std::optional<std::size_t> absent() const {
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      if (seen_in_[i].record != record_ && !paths_[i].empty()) return i;
    }
    return {};
  }

  bool has_too_many_fields() const { return too_many_fields_; }

  void commit() {
    for (const auto& [column, text] : found_) rows_.columns[column].push_back(text);
  }

 private:
  struct Sighting {
    std::size_t record = 0;
    std::size_t place = 0;
  };

  std::string_view path() const { return {path_.data(), path_size_}; }

  /// Extends the path, and returns whether anything at or below it is wanted.
  bool enter(std::string_view step) {
    const std::size_t parent = path_size_;
    const std::size_t size = parent + 1 + step.size();
    const auto leads_to = [&](std::string_view wanted) {
      return wanted.size() >= size && (wanted.size() == size || wanted[size] == '.') &&
             wanted.substr(parent + 1, step.size()) == step && wanted.starts_with(path()) &&
             wanted[parent] == '.';
    };
    if (!paths_.empty() && std::none_of(paths_.begin(), paths_.end(), leads_to)) return false;
    if (path_.size() < size) path_.resize(2 * size);
    path_[parent] = '.';
    std::copy(step.begin(), step.end(), path_.begin() + static_cast<std::ptrdiff_t>(parent + 1));
    path_size_ = size;
    return true;
  }

  /// A value is written piece by piece, so a copy of the whole would stall. None is made.
  [[gnu::always_inline]] void walk(json::value& value, std::size_t depth, bool wanted) {
    const std::string_view token = value.raw_json_token();
    if (token.empty()) throw simdjson::simdjson_error(simdjson::INCOMPLETE_ARRAY_OR_OBJECT);
    switch (token.front()) {
      case '"':
        if (wanted) keep(unescaped(without_space_after(token)));
        return;
      case '{':
        walk_object(value, depth + 1, wanted);
        if (wanted && !paths_.empty()) keep_from(token);
        return;
      case '[':
        walk_array(value, depth + 1, wanted && (!paths_.empty() || depth == 0));
        if (wanted && depth != 0) keep_from(token);
        return;
      case 'n':
        if (without_space_after(token) != "null")
          throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
        if (wanted) keep({});
        return;
      case 't':
      case 'f':
        value.get_bool().value();
        break;
      default:
        if (!is_plain_number(token) && value.get_double().error() != simdjson::SUCCESS &&
            !is_json_number(without_space_after(token)))
          throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
    }
    if (wanted) keep(without_space_after(token));
  }

  [[gnu::noinline, gnu::flatten]] void walk_object(json::value& value, std::size_t depth,
                                                   bool wanted) {
    if (depth > max_depth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const std::size_t parent = path_size_;
    json::object object = value.get_object();
    for (auto next : object) {
      if (next.error() != simdjson::SUCCESS) throw simdjson::simdjson_error(next.error());
      json::field& member = next.value_unsafe();
      const bool leads_on = wanted && may_lead_on(member.key()) && enter(name_of(member.key()));
      walk(member.value(), depth, leads_on);
      path_size_ = parent;
    }
  }

  [[gnu::noinline, gnu::flatten]] void walk_array(json::value& value, std::size_t depth,
                                                  bool wanted) {
    if (depth > max_depth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const std::size_t parent = path_size_;
    std::size_t index = 0;
    json::array array = value.get_array();
    for (auto element : array) {
      walk(element.value(), depth, wanted && enter(std::to_string(index++)));
      path_size_ = parent;
    }
  }

  /// Most keys are ruled out by their first byte.
  bool may_lead_on(json::raw_json_string key) const {
    const char first = *key.raw();
    return paths_.empty() || first == '\\' || first == '"' ||
           std::any_of(paths_.begin(), paths_.end(), [&](const std::string& wanted) {
             return wanted.size() > path_size_ && wanted[path_size_ + 1] == first;
           });
  }

  /// Keeps an object or array that has just been walked, as it was written.
  void keep_from(std::string_view first_token) {
    const auto next = document_->current_location();
    const char* const end = next.error() == simdjson::SUCCESS ? next.value_unsafe() : line_end_;
    if (path_size_ != 0) keep(without_space_after({first_token.data(), end}));
  }

  /// Of a string with its quotes.
  std::string_view unescaped(std::string_view token) {
    const std::string_view text = token.substr(1, token.size() - 2);
    if (text.find('\\') == std::string_view::npos) return text;
    return rows_.write(text.size(), [&](char* out) {
      char* const end = unescape_json(text, out);
      if (end == nullptr) throw simdjson::simdjson_error(simdjson::STRING_ERROR);
      return end;
    });
  }

  std::string_view name_of(json::raw_json_string key) {
    const char* end = key.raw();
    while (*end != '"') end += *end == '\\' ? 2 : 1;
    return unescaped({key.raw() - 1, end + 1});
  }

  [[gnu::noinline]] void keep(std::string_view text) {
    if (paths_.empty()) return keep_in(profiled_column(), text);
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      // Whatever lies below a null is missing too.
      const bool is_below =
          is_null(text) && paths_[i].starts_with(path()) && paths_[i][path_size_] == '.';
      if (is_below || paths_[i] == path()) keep_in(i, text);
    }
  }

  /// Of a key that an object has twice, the last value counts.
  void keep_in(std::size_t column, std::string_view text) {
    if (column == no_column) return;
    Sighting& seen = seen_in_[column];
    if (seen.record != record_) {
      seen = {record_, found_.size()};
      found_.emplace_back();
    }
    found_[seen.place] = {column, text};
  }

  std::size_t profiled_column() {
    const std::string_view name = path().substr(1);
    // Records mostly have their fields in one order.
    const std::size_t guess = found_.empty() ? 0 : found_.back().first + 1;
    if (guess < rows_.names.size() && rows_.names[guess] == name) return guess;
    if (const auto known = columns_.find(std::string(name)); known != columns_.end())
      return known->second;
    if (columns_.size() == max_profiled_fields) {
      too_many_fields_ = true;
      return no_column;
    }
    rows_.names.emplace_back(name);
    rows_.columns.emplace_back();
    seen_in_.emplace_back();
    return columns_.emplace(name, columns_.size()).first->second;
  }

  const std::vector<std::string>& paths_;
  Rows& rows_;
  json::document* document_ = nullptr;
  const char* line_end_ = nullptr;
  std::size_t record_ = 0;
  std::vector<Sighting> seen_in_;
  std::vector<std::pair<std::size_t, std::string_view>> found_;
  std::string path_;
  std::size_t path_size_ = 0;
  std::unordered_map<std::string, std::size_t> columns_;
  bool too_many_fields_ = false;
};

class JsonLines final : public TextFormat {
 public:
  JsonLines(Feed& feed, const Reading& reading) : TextFormat(feed, reading) {
    for (const Field& field : fields_)
      paths_.push_back(field.is_whole() ? "" : dotted_path(field.label()));
  }

  bool has_empty_strings() const override { return true; }

  void parse(std::string_view block, Rows& rows) const override {
    Splitter& lines = rows.splitters[0];
    lines.split(block, {});
    rows.lines = lines.size();
    Walker walker(paths_, rows);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string_view line = without_debris(lines[i].text());
      if (is_empty_row(line) || reading_.is_comment(line)) continue;
      const std::string_view text = without_line_end(line);
      const char* const flaw = walker.read(text, block.end() - text.begin() + block_padding);
      if (walker.has_too_many_fields()) {
        rows.fault = {line.data(), too_many_fields()};
        return;
      }
      if (flaw != nullptr || walker.absent()) [[unlikely]] {
        if (rows.reject(line, [&] { return describe_fault(text, flaw, walker); })) continue;
        return;
      }
      walker.commit();
      if (!paths_.empty() && paths_.front().empty()) rows.columns.front().push_back(text);
      rows.records.push_back(line);
    }
  }

 private:
  std::string describe_fault(std::string_view line, const char* flaw, const Walker& walker) const {
    const std::string_view bare = trimmed(line);
    const char* const advice = bare.starts_with('[') ? "; for one array of records, use jq -c '.[]'"
                               : bare == "{"         ? "; for records of many lines, use jq -c ."
                                                     : "";
    if (flaw != nullptr) return fmt::format("the line is not a JSON record: {}{}", flaw, advice);
    return fmt::format("there is no field {}{}", fields_[walker.absent().value()].label(), advice);
  }

  /// Empty for the whole record.
  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<Format> make_json_lines(std::string_view /*name*/, Feed& feed,
                                        const Reading& reading) {
  return std::make_unique<JsonLines>(feed, reading);
}

}  // namespace sketchline::cli
