#include "commands/field_profile.h"

#include <cmath>

#include "text/numbers.h"
#include "text/strings.h"

namespace sketchline::cli {
namespace {

/// A table may have thousands of fields, so each keeps fewer keys than `top` does.
std::uint64_t top_capacity(const Settings& settings) {
  return std::clamp<std::uint64_t>(4 * settings.count.value_or(0), 2048, TopK::max_capacity);
}

/// No mark is longer, unless it has blanks around it, which marks of any length could.
constexpr std::size_t longest_mark = 6;

}  // namespace

FieldProfile::FieldProfile(const Settings& settings)
    : distinct(HyperLogLog::description.name, {}, settings.seed, settings.runtime),
      top(TopK::description.name, {{"capacity", top_capacity(settings)}}, settings.seed,
          settings.runtime),
      values(DDSketch::description.name, {}, settings.seed, settings.runtime),
      decimal_mark_(settings.reading.decimal_mark) {}

void FieldProfile::add(const Column& column, const Rows& rows, ProfileScratch& scratch) {
  scratch.texts.clear();
  scratch.values.clear();
  const char other_mark = decimal_mark_ == '.' ? ',' : '.';
  for (const std::string_view text : column) {
    if (rows.is_missing(text)) continue;
    if (double value = 0; parse_value(text, decimal_mark_, value) && !std::isnan(value)) {
      scratch.values.push_back(value);
    } else if (text.size() <= longest_mark &&
               (is_missing(text) || equal_ignoring_case(text, "nan"))) {
      const auto known = marks_.find(text);
      ++(known != marks_.end() ? known->second : marks_[std::string(text)]);
      continue;
    } else {
      if (others_ == other_marks_ && parse_value(text, other_mark, value)) ++other_marks_;
      ++others_;
    }
    scratch.texts.push_back(text);
  }
  scratch.hashes.resize(scratch.texts.size());
  const Keys keys = distinct->hasher().hash(scratch.texts, scratch.hashes);
  distinct.add(keys);
  top.add(keys);
  values.add(scratch.values);
}

void FieldProfile::merge(const FieldProfile& other) {
  distinct.merge(other.distinct);
  top.merge(other.top);
  values.merge(other.values);
  for (const auto& [mark, count] : other.marks_) marks_[mark] += count;
  others_ += other.others_;
  other_marks_ += other.other_marks_;
}

void FieldProfile::finish() {
  if (is_numeric() || has_other_decimal_mark()) return;
  for (const auto& [mark, count] : marks_) {
    distinct.add(std::span(&mark, 1));
    top.add(std::span(&mark, 1), {&count, 1});
  }
}

}  // namespace sketchline::cli
