// What a profile knows of one field.
#pragma once

#include <sketchline/sketchline.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/rows.h"
#include "settings.h"

namespace sketchline::cli {

/// Working space, which the fields of one lane share.
struct ProfileScratch {
  Column texts;
  std::vector<double> values;
  std::vector<Hash> hashes;
};

class FieldProfile {
 public:
  explicit FieldProfile(const Settings& settings);

  void add(const Column& column, const Rows& rows, ProfileScratch& scratch);
  void merge(const FieldProfile& other);
  /// Decides what the field holds. No more may be added afterwards.
  void finish();

  /// Whether most of its values are numbers.
  bool is_numeric() const { return !has_other_decimal_mark() && values.total() > others_; }
  bool has_other_decimal_mark() const { return others_ != 0 && others_ == other_marks_; }
  std::uint64_t present() const { return top.total(); }
  std::uint64_t non_numbers() const { return others_; }

  AnySketch distinct;
  AnySketch top;
  AnySketch values;

 private:
  char decimal_mark_;
  /// `NA` and the like are missing among numbers, but may be keys among text: it is Namibia's code.
  std::map<std::string, std::uint64_t, std::less<>> marks_;
  /// The values that are not numbers, and those of them that would be with the other decimal mark.
  std::uint64_t others_ = 0;
  std::uint64_t other_marks_ = 0;
};

}  // namespace sketchline::cli
