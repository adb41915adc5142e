#include "input/records.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/numbers.h"

namespace sketchline::cli {
namespace {

constexpr std::string_view a_number =
    "a number that fits 64 bits; with --type text, keys keep every digit";
constexpr std::string_view a_weight =
    "a weight, which is a whole number from 0; --weight-scale 100 counts hundredths";
constexpr std::string_view a_time =
    "a whole time in ISO 8601 (2024-03-01 09:05), in a log's form (the field `time`) or since "
    "1970; --time-format describes another";

/// Most numbers in logs are a few digits and nothing else.
bool parse_digits(std::string_view text, std::uint64_t& number) {
  if (text.empty() || text.size() > 19) return false;
  number = 0;
  for (const char byte : text) {
    if (!is_digit(byte)) return false;
    number = 10 * number + static_cast<unsigned>(byte - '0');
  }
  return true;
}

bool parse_weight(std::string_view text, const Reading& reading, std::uint64_t& weight) {
  if (reading.weight_scale == 1 && parse_digits(text, weight)) return true;
  const auto number = parse_number(text, reading.decimal_mark);
  if (!number) return false;
  if (const auto* whole = std::get_if<std::uint64_t>(&*number))
    return !__builtin_mul_overflow(*whole, reading.weight_scale, &weight);
  const double scaled = std::visit([](auto value) { return static_cast<double>(value); }, *number) *
                        static_cast<double>(reading.weight_scale);
  // 1.15 x 100 falls just short of 115. Beyond 2^53, the digits that were written are lost.
  const double rounded = std::round(scaled);
  if (!(scaled >= 0 && scaled < 0x1p53 && std::abs(scaled - rounded) <= scaled * 0x1p-51))
    return false;
  weight = static_cast<std::uint64_t>(rounded);
  return true;
}

std::string_view number_advice(std::string_view field, char decimal_mark) {
  const char other = decimal_mark == '.' ? ',' : '.';
  if (field.find(other) == std::string_view::npos ||
      field.find_first_not_of("0123456789.,+- eE") != std::string_view::npos) {
    return "";
  }
  return other == ','
             ? "; use --decimal-comma for decimal commas, and remove those between thousands"
             : "; with --decimal-comma, a number has no points";
}

}  // namespace

void Records::parse(std::string_view block, const Format& format) {
  block_ = block;
  rows_.reset(format.fields().size());
  rows_.are_text = format.is_text();
  rows_.has_empty_strings = format.has_empty_strings();
  if (reading_.profile) {
    for (const Field& field : format.fields()) rows_.names.push_back(field.label());
  }
  format.parse(block, rows_);
  missing_ = 0;
  if (reading_.profile) return;
  if (!rows_.integers.empty()) {
    const std::span<const std::int64_t> with_signs(
        reinterpret_cast<const std::int64_t*>(rows_.integers.data()), size());
    keys_ = rows_.integers_are_signed ? Keys(with_signs) : Keys(rows_.integers);
    return;
  }
  convert(format);
  if (!first_flaw_) return;
  drop_flawed();
  convert(format);
}

void Records::convert(const Format& format) {
  missing_ = 0;
  first_flaw_.reset();
  const std::size_t key_count = std::max<std::size_t>(reading_.key.size(), 1);
  const std::span<const Column> columns = rows_.columns;
  key_texts_ = &joined(columns.first(key_count), joined_keys_);
  const bool numbers = key_count == 1 && format.has_number_keys();
  convert_keys(reading_.type.value_or(numbers ? KeyType::number : KeyType::text));
  if (reading_.weight) convert_weights(columns[key_count]);

  const std::span<const Column> by = columns.last(reading_.by.size());
  group_parts_.resize(by.size());
  for (std::size_t i = 0; i < by.size(); ++i) {
    if (const auto unit = reading_.by[i].per) {
      convert_times(by[i], *unit, format.has_epoch_times(), group_parts_[i]);
    } else {
      group_parts_[i] = by[i];
    }
  }
  if (!by.empty()) groups_ = joined(group_parts_, joined_groups_);
  if (missing_ != 0) keys_ = keys_.with_validity(validity_);
}

const Column& Records::joined(std::span<const Column> columns, Column& result) {
  // An empty cell beside a full one still tells records apart, so only all together are missing.
  const auto is_all_missing = [&](std::size_t row) {
    return std::all_of(columns.begin(), columns.end(),
                       [&](const Column& column) { return rows_.is_missing(column[row]); });
  };
  for (const Column& column : columns) {
    for (std::size_t row = 0; row < column.size(); ++row) {
      if (column[row].empty() && (is_null(column[row]) || is_all_missing(row))) [[unlikely]]
        mark_missing(row);
    }
  }
  if (columns.size() == 1) return columns.front();
  result.resize(size());
  for (std::size_t row = 0; row < result.size(); ++row) {
    std::size_t most = 0;
    for (const Column& column : columns) most += 2 * column[row].size() + 3;
    result[row] = rows_.write(most, [&](char* out) {
      for (const Column& column : columns) *(out = write_csv_field(column[row], out))++ = ',';
      return out - 1;
    });
  }
  return result;
}

void Records::convert_keys(KeyType type) {
  const Column& texts = *key_texts_;
  if (type == KeyType::text) {
    keys_ = texts;
    return;
  }
  if (type == KeyType::value) return convert_values();
  // Numbers of one type are hashed a vector at a time.
  naturals_.resize(size());
  std::size_t plain = 0;
  while (plain < texts.size() && parse_digits(texts[plain], naturals_[plain])) ++plain;
  keys_ = naturals_;
  if (plain == texts.size()) return;
  numbers_.assign(naturals_.begin(), naturals_.end());
  for (std::size_t row = plain; row < texts.size(); ++row) {
    if (const auto number = parse_number(texts[row], reading_.decimal_mark)) {
      numbers_[row] = std::visit([](auto value) { return Key(value); }, *number);
    } else {
      note_unread(row, texts[row], a_number);
    }
  }
  keys_ = numbers_;
}

void Records::convert_values() {
  const Column& texts = *key_texts_;
  values_.resize(size());
  std::size_t lengths = 0;
  for (std::size_t row = 0; row < texts.size(); ++row) {
    if (std::uint64_t whole = 0; parse_digits(texts[row], whole)) {
      values_[row] = static_cast<double>(whole);
    } else if (!parse_value(texts[row], reading_.decimal_mark, values_[row])) {
      note_unread(row, texts[row], "a number");
    } else if (std::isnan(values_[row])) {
      mark_missing(row);
    }
    lengths |= texts[row].size();
  }
  keys_ = values_;
  // Only a number of 16 digits or more can be past 2^53.
  const auto is_large = [](double value) { return std::abs(value) >= 0x1p53; };
  if (lengths < 16 || std::none_of(values_.begin(), values_.end(), is_large)) return;
  // The sketch needs such integers as they are, to keep its minimum and maximum outside them.
  numbers_.assign(values_.begin(), values_.end());
  for (std::size_t row = 0; row < texts.size(); ++row) {
    if (const auto number = parse_number(texts[row], reading_.decimal_mark))
      numbers_[row] = std::visit([](auto value) { return Key(value); }, *number);
  }
  keys_ = numbers_;
}

void Records::convert_weights(const Column& column) {
  weights_.resize(size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (!parse_weight(column[row], reading_, weights_[row]))
      note_unread(row, column[row], a_weight);
  }
}

void Records::convert_times(const Column& column, TimeUnit unit, bool are_epochs, Column& labels) {
  labels.resize(size());
  std::optional<Minute> last;
  std::string_view label;
  bool is_read = false;
  for (std::size_t row = 0; row < column.size(); ++row) {
    // A busy log has many records in each second.
    if (is_read && column[row] == column[row - 1]) {
      labels[row] = label;
      continue;
    }
    const auto time = are_epochs             ? parse_epoch(column[row])
                      : reading_.time_format ? reading_.time_format->parse(column[row])
                                             : parse_time(column[row], unit);
    is_read = time.has_value();
    if (!time) {
      note_unread(row, column[row], reading_.time_format ? "a time in that --time-format" : a_time);
    } else if (const Minute start = round_down(*time, unit); std::exchange(last, start) != start) {
      label = rows_.write(max_time_label,
                          [&](char* out) { return write_time_label(start, unit, out); });
    }
    labels[row] = label;
  }
}

void Records::mark_missing(std::size_t record) {
  if (missing_ == 0) validity_.assign((size() + 7) / 8, 0xFF);
  const auto bit = static_cast<std::uint8_t>(1U << (record % 8));
  if ((validity_[record / 8] & bit) != 0) ++missing_;
  validity_[record / 8] &= static_cast<std::uint8_t>(~bit);
}

void Records::note_unread(std::size_t record, std::string_view field, std::string_view wanted) {
  if (is_missing(field)) return mark_missing(record);
  if (!first_flaw_) flawed_.assign(size(), false);
  flawed_[record] = true;
  if (first_flaw_ && first_flaw_->record <= record) return;
  const bool is_time = wanted.find("time") != std::string_view::npos;
  first_flaw_ = {record, fmt::format("'{}' is not {}{}", excerpt(field), wanted,
                                     is_time ? "" : number_advice(field, reading_.decimal_mark))};
}

void Records::drop_flawed() {
  const std::size_t count = size();
  std::size_t kept = 0;
  for (std::size_t row = 0; row < count; ++row) {
    if (flawed_[row]) {
      if (rows_.reject(rows_.records[row], [&] { return first_flaw_->message; })) continue;
      break;
    }
    for (Column& column : rows_.columns) column[kept] = column[row];
    rows_.records[kept++] = rows_.records[row];
  }
  for (Column& column : rows_.columns) column.resize(kept);
  rows_.records.resize(kept);
}

std::string_view Records::line(std::size_t record) const {
  if (rows_.integers.empty()) return rows_.records[record];
  const std::size_t width = block_.size() / size();
  return block_.substr(record * width, width);
}

}  // namespace sketchline::cli
