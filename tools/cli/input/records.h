// From a block of records to batches of keys, weights and groups.
#pragma once

#include <sketchline/sketchline.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/format.h"

namespace sketchline::cli {

/// The records of one block. Blank lines are not records.
class Records {
 public:
  explicit Records(const Reading& reading)
      : reading_(reading), rows_(reading.backend, reading.skip_bad) {}

  /// Stops at the first bad record, unless those are to be skipped. `block` must outlive the
  /// result.
  void parse(std::string_view block, const Format& format);

  std::size_t size() const { return rows_.records.size() + rows_.integers.size(); }

  /// One for each record. It is null if the key, its weight or its group is missing.
  Keys keys() const { return keys_; }
  /// Empty unless they were asked for.
  Weights weights() const { return weights_; }
  Keys groups() const { return groups_; }
  /// Needs `Reading::shows_keys`.
  std::string_view key_text(std::size_t record) const { return (*key_texts_)[record]; }
  /// The record as it was written, with its line end.
  std::string_view line(std::size_t record) const;

  /// For text: the records themselves, null where `keys` is.
  Keys lines() const {
    return missing_ == 0 ? Keys(rows_.records) : Keys(rows_.records).with_validity(validity_);
  }

  /// What the format found.
  const Rows& rows() const { return rows_; }
  std::uint64_t missing() const { return missing_; }

 private:
  struct Flaw {
    std::size_t record;
    std::string message;
  };

  void convert(const Format& format);
  void convert_keys(KeyType type);
  void convert_values();
  void convert_weights(const Column& column);
  void convert_times(const Column& column, TimeUnit unit, bool are_epochs, Column& labels);
  /// One text for each record from several columns, as a row of CSV.
  const Column& joined(std::span<const Column> columns, Column& result);

  void mark_missing(std::size_t record);
  /// For a field that could not be read: it is missing, or else the record is bad.
  void note_unread(std::size_t record, std::string_view field, std::string_view wanted);
  void drop_flawed();

  const Reading& reading_;
  std::string_view block_;
  Rows rows_;

  Keys keys_;
  Keys groups_;
  const Column* key_texts_ = nullptr;
  Column joined_keys_;
  Column joined_groups_;
  std::vector<Column> group_parts_;
  std::vector<Key> numbers_;
  std::vector<std::uint64_t> naturals_;
  std::vector<double> values_;
  std::vector<std::uint64_t> weights_;
  std::vector<std::uint8_t> validity_;
  std::uint64_t missing_ = 0;
  /// Whether each record is bad, if any is; and what is wrong with the first.
  std::vector<bool> flawed_;
  std::optional<Flaw> first_flaw_;
};

}  // namespace sketchline::cli
