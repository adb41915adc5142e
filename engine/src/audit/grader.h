// From answers to their errors, and whether those will do.
#pragma once

#include <vector>

#include "audit/questions.h"
#include "sketchline/audit.h"

namespace sketchline::audit {

/// Borrows all that it is given.
class Grader {
 public:
  /// `audit` gives the options and the scale to judge by.
  Grader(const Audit& audit, const Questions& questions, const Answers& answers)
      : audit_(audit), questions_(questions), answers_(answers) {}

  Errors whole() const;
  Errors slice(const Ids& ids) const;

  /// Of the judged error or, for flips, the absolute one.
  std::vector<Audit::Percentile> percentiles() const;
  /// Places in the answers, from the worst answer down, with no question twice.
  std::vector<std::size_t> worst(std::size_t count) const;

  /// For a filter, over all the seeds.
  Bounds fpr() const;
  double current_fpr() const;
  bool keeps_rate(double rate) const;

 private:
  using Scale = Audit::Scale;

  bool is_filter() const { return !answers_.false_positives.empty(); }
  double error_at(std::size_t place, std::size_t id, Scale scale) const;
  std::vector<double> errors_of(const Ids& ids, Scale scale) const;
  std::vector<double> rates() const;
  Flips flips_of(const Ids& ids, double threshold) const;

  const Audit& audit_;
  const Questions& questions_;
  const Answers& answers_;
};

}  // namespace sketchline::audit
