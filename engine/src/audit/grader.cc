#include "audit/grader.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "audit/rates.h"

namespace sketchline::audit {
namespace {

/// Gives percentiles of a list, quickest if they are asked for in ascending order.
class Ranking {
 public:
  explicit Ranking(std::vector<double> errors) : errors_(std::move(errors)) {}

  double at(double share) {
    // The product may lie a hair above a whole number that it should equal.
    const double needed = std::ceil(share * static_cast<double>(errors_.size()) * (1 - 1e-14));
    const auto index = static_cast<std::ptrdiff_t>(std::max(needed, 1.0)) - 1;
    const auto begin = errors_.begin();
    if (index < settled_) settled_ = 0;
    std::nth_element(begin + settled_, begin + index, errors_.end());
    settled_ = index;
    return begin[index];
  }

  Spread spread() {
    const double sum = std::accumulate(errors_.begin(), errors_.end(), 0.0);
    return {
        sum / static_cast<double>(errors_.size()), at(0.5), at(0.9), at(0.99), at(0.999), at(1)};
  }

  std::size_t size() const { return errors_.size(); }

 private:
  std::vector<double> errors_;
  /// None before this place is above any from it on.
  std::ptrdiff_t settled_ = 0;
};

std::uint64_t sum_of(const std::vector<std::uint64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

}  // namespace

double Grader::error_at(std::size_t place, std::size_t id, Scale scale) const {
  if (scale == Scale::rank) return answers_.rank_errors[place];
  const double truth = questions_.all()[id].truth;
  if (answers_.estimates[place] == truth) return 0;
  const double error = std::abs(answers_.estimates[place] - truth);
  return scale == Scale::relative && !is_filter() && std::isfinite(error) ? error / std::abs(truth)
                                                                          : error;
}

std::vector<double> Grader::errors_of(const Ids& ids, Scale scale) const {
  std::vector<double> errors;
  errors.reserve(ids.size() * answers_.seeds);
  for (std::size_t first = 0; first < answers_.estimates.size(); first += questions_.all().size()) {
    for (const std::uint32_t id : ids) errors.push_back(error_at(first + id, id, scale));
  }
  return errors;
}

Flips Grader::flips_of(const Ids& ids, double threshold) const {
  const Guarantee::Measure measure = audit_.plan.guarantee.measure;
  const bool of_keys = measure == Guarantee::Measure::over_count ||
                       measure == Guarantee::Measure::sample_share || is_filter();
  const double each = of_keys ? 1 / audit_.checked_share : 1;
  Flips flips{};
  for (std::size_t first = 0; first < answers_.estimates.size(); first += questions_.all().size()) {
    const double before = flips.wrongly_over + flips.wrongly_under;
    for (const std::uint32_t id : ids) {
      const bool over = answers_.estimates[first + id] > threshold;
      if (over != (questions_.all()[id].truth > threshold))
        (over ? flips.wrongly_over : flips.wrongly_under) += each;
    }
    flips.worst_seed =
        std::max(flips.worst_seed, flips.wrongly_over + flips.wrongly_under - before);
  }
  flips.wrongly_over /= static_cast<double>(answers_.seeds);
  flips.wrongly_under /= static_cast<double>(answers_.seeds);
  return flips;
}

Errors Grader::slice(const Ids& ids) const {
  const Target& target = audit_.options.target;
  Errors errors{.answers = ids.size() * answers_.seeds};
  for (std::size_t first = 0; first < answers_.estimates.size(); first += questions_.all().size()) {
    for (const std::uint32_t id : ids) {
      errors.too_high += answers_.estimates[first + id] > questions_.all()[id].truth ? 1 : 0;
      errors.too_low += answers_.estimates[first + id] < questions_.all()[id].truth ? 1 : 0;
      errors.beyond_promise += answers_.beyond_promise[first + id] ? 1 : 0;
    }
  }
  const auto judge = [&](Scale scale, double value, std::optional<double> limit) {
    if (scale == audit_.judged_by) errors.judged = value;
    if (limit && value > *limit && std::exchange(errors.meets_target, false))
      errors.missed_on = scale;
  };
  const auto spread_on = [&](Scale scale, std::optional<double> limit) {
    Ranking ranking(errors_of(ids, scale));
    if (limit || scale == audit_.judged_by) judge(scale, ranking.at(target.coverage), limit);
    return ranking.spread();
  };
  errors.absolute = spread_on(Scale::absolute, target.error);
  errors.relative =
      is_filter() ? errors.absolute : spread_on(Scale::relative, target.relative_error);
  if (!answers_.rank_errors.empty()) errors.rank = spread_on(Scale::rank, target.rank_error);
  if (audit_.options.threshold || is_filter()) {
    const Flips flips = flips_of(ids, audit_.options.threshold.value_or(0));
    judge(Scale::flips, flips.worst_seed, target.flips);
    errors.flips = flips;
  }
  if (is_filter()) {
    judge(Scale::fpr, errors.absolute.mean, {});
    // A small slice has a few false positives by chance, and there may be very many slices.
    const double risk = alarm_risk / static_cast<double>(questions_.groups().size() + 1);
    if (target.fpr && bound_rate(errors.too_high, errors.answers, 1 - risk).lower > *target.fpr)
      errors.meets_target = false;
  }
  return errors;
}

// For a filter, the flips are of the keys as they arrived, and the rest is of the probes.
Errors Grader::whole() const {
  Errors errors = slice(questions_.whole());
  if (!is_filter()) return errors;
  const std::vector<std::uint64_t>& hits = answers_.false_positives;
  errors.answers = probe_count * answers_.seeds;
  errors.too_high = sum_of(hits);
  errors.too_low = answers_.lost_keys;
  errors.absolute = Ranking({hits.begin(), hits.end()}).spread();
  errors.relative = Ranking(rates()).spread();
  if (audit_.judged_by == Scale::fpr) errors.judged = current_fpr();
  const Target& target = audit_.options.target;
  if ((target.fpr && !keeps_rate(*target.fpr)) || (target.any() && answers_.lost_keys != 0))
    errors.meets_target = false;
  return errors;
}

std::vector<double> Grader::rates() const {
  std::vector<double> rates;
  rates.reserve(answers_.seeds);
  for (const std::uint64_t hits : answers_.false_positives)
    rates.push_back(static_cast<double>(hits) / probe_count);
  return rates;
}

Bounds Grader::fpr() const {
  return bound_rate(sum_of(answers_.false_positives), probe_count * answers_.seeds,
                    default_confidence);
}

double Grader::current_fpr() const {
  double sum = 0;
  for (const Health& health : answers_.healths) sum += health.current_fpr.value_or(0);
  return sum / static_cast<double>(answers_.seeds);
}

// The state gives the rate however low it is, and the probes check that it is the real one.
bool Grader::keeps_rate(double rate) const {
  return current_fpr() <= rate &&
         !exceeds(sum_of(answers_.false_positives), probe_count * answers_.seeds, rate);
}

std::vector<Audit::Percentile> Grader::percentiles() const {
  Ranking ranking(is_filter() ? rates() : errors_of(questions_.whole(), audit_.judged_by));
  std::vector<Audit::Percentile> points;
  const auto last = static_cast<int>(std::ceil(8 * std::log10(ranking.size())));
  for (int step = 0; step <= last; ++step) {
    const double share = 1 - std::pow(10, -step / 8.0);
    points.push_back({share, ranking.at(share)});
  }
  return points;
}

std::vector<std::size_t> Grader::worst(std::size_t count) const {
  std::vector<std::pair<double, std::size_t>> worst;
  for (const std::uint32_t id : questions_.whole()) {
    std::pair<double, std::size_t> own{0, id};
    for (std::size_t place = id; place < answers_.estimates.size();
         place += questions_.all().size())
      own = std::min(own, {-error_at(place, id, audit_.judged_by), place});
    if (own.first == 0 || (worst.size() == count && own > worst.back())) continue;
    worst.insert(std::ranges::lower_bound(worst, own), own);
    if (worst.size() > count) worst.pop_back();
  }
  std::vector<std::size_t> places(worst.size());
  std::transform(worst.begin(), worst.end(), places.begin(), [](auto one) { return one.second; });
  return places;
}

}  // namespace sketchline::audit
