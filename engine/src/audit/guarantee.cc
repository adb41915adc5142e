// Guarantees in words.
#include <algorithm>

#include "audit/words.h"
#include "core/base/fail.h"
#include "sketchline/plan.h"

namespace sketchline {
namespace {

using detail::join;
using detail::number_text;
using detail::percent_text;
using detail::round_up;
using enum Guarantee::Measure;

std::string how_surely(const Guarantee& guarantee, std::uint64_t queries) {
  if (guarantee.risk == 0) return "For certain, it is";
  const double chance = std::max(1 - guarantee.risk * static_cast<double>(queries), 0.0);
  return join("With a chance of ", detail::chance_text(chance),
              queries == 1 ? ", it is" : join(", ", number_text(queries), " at once are all"));
}

std::string about_filter(const Guarantee& guarantee, std::uint64_t queries) {
  std::string text = join(
      "A key that was added always reads as present. ",
      guarantee.capacity ? join("Up to a capacity of ", number_text(*guarantee.capacity), ", any")
                         : "Any",
      " other key wrongly does so with a chance of at most ",
      percent_text(round_up(guarantee.error)), ".");
  if (queries == 1) return text;
  const double any = std::min(guarantee.error * static_cast<double>(queries), 1.0);
  return join(text, " The chance that any of ", number_text(queries), " do is at most ",
              percent_text(round_up(any)), ".");
}

}  // namespace

std::string to_string(const Guarantee& guarantee, std::uint64_t queries) {
  const double error = round_up(guarantee.error);
  const std::string surely = how_surely(guarantee, queries);
  const std::string share = percent_text(error);
  switch (guarantee.measure) {
    case false_positives:
      return about_filter(guarantee, queries);
    case over_count:
      return join("An estimate is never too low. ", surely, " too high by at most ", share,
                  " of the total of all counts, not of the key's own count: by ",
                  number_text(1e6 * error), " when the total is a million.");
    case distinct_count:
      return join("An estimate may be too high or too low. ", surely, " within ", share,
                  " of the true number of different keys.");
    case value:
      return join("A quantile may be too high or too low. ", surely, " within ", share,
                  " of the true value.");
    case rank:
      return join(
          "A quantile may be too high or too low, and no bound is proved. Its rank is "
          "usually off by far less than ",
          share, " of all the values.");
    case sample_share:
      break;
  }
  return join("A share that is read from the sample may be too high or too low. ", surely,
              " off by at most ", share, " of all the rows, if they have no weights.");
}

}  // namespace sketchline
