// The real error of a sketch on a stream, against exact answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sketchline/plan.h"
#include "sketchline/recording.h"
#include "sketchline/sketch.h"

namespace sketchline {

/// What the answers must meet, over the whole stream and in each group.
struct Target {
  /// For a filter.
  std::optional<double> fpr = {};
  /// In the answer's own unit, as a share of the true answer, and as a share of all the values.
  std::optional<double> error = {};
  std::optional<double> relative_error = {};
  std::optional<double> rank_error = {};
  /// The share of the answers that must be within those three.
  double coverage = default_confidence;
  /// The most wrong decisions of any seed.
  std::optional<std::uint64_t> flips = {};

  bool any() const { return fpr || error || relative_error || rank_error || flips; }
};

struct AuditOptions {
  Target target = {};
  /// Counts the answers that are on the wrong side of "more than this".
  std::optional<double> threshold = {};
  /// Also tries other sizes, and recommends one if there is a target.
  bool sweep = false;
  /// The seeds are `seed` and those after it. The default is 5, or 1 for quantiles, which do not
  /// depend on it, or up to 100 for a distinct counter, which gives only one answer.
  std::optional<std::uint64_t> seeds = {};
  std::uint64_t seed = default_seed;
  /// The default is every thousandth or, with groups, 0.5, 0.9 and 0.99.
  std::vector<double> quantiles = {};
  /// For the exact answers. Past it, only a share of the keys is checked.
  std::uint64_t memory = std::uint64_t{1} << 30;
  Backend backend = {};
};

/// `p99` is the error that 99% of the answers stay within, and so on.
struct Spread {
  double mean;
  double median;
  double p90;
  double p99;
  double p999;
  double worst;
};

/// Wrong decisions: the means over the seeds, and the sum of both for the worst seed.
struct Flips {
  double wrongly_over;
  double wrongly_under;
  double worst_seed;
};

enum class ErrorScale : std::uint8_t { absolute, relative, rank, flips, fpr };

/// The errors of some answers, over all the seeds.
struct Errors {
  std::uint64_t answers = 0;
  std::uint64_t too_high = 0;
  std::uint64_t too_low = 0;
  std::uint64_t beyond_promise = 0;
  Spread absolute = {};
  Spread relative = {};
  std::optional<Spread> rank = {};
  std::optional<Flips> flips = {};
  /// The one figure by which slices and sizes are compared; see `Audit::judged_by`.
  double judged = 0;
  /// True if there is no target.
  bool meets_target = true;
  /// The first limit that was missed.
  std::optional<ErrorScale> missed_on = {};
};

/// docs/auditing.md says what one answer is for each kind.
struct Audit {
  using Scale = ErrorScale;

  struct Group {
    KeyValue name;
    Errors errors;
  };
  /// The keys with a count from `from` up to `to`. For a distinct counter those are true answers,
  /// and for quantiles they are values of q.
  struct Band {
    double from;
    double to;
    Errors errors;
  };
  struct Answer {
    /// A key, or a value of q.
    std::optional<KeyValue> question;
    std::optional<KeyValue> group;
    std::uint64_t seed;
    double truth;
    double estimate;
  };
  struct Percentile {
    double share;
    double error;
  };
  struct Size {
    Arguments arguments;
    std::size_t bytes;
    /// It meets the target only if every group does and, where a DDSketch or a filter promises an
    /// error on the target's scale, only if that promise does.
    Errors errors;
  };

  std::string_view kind;
  AuditOptions options;
  Plan plan;
  std::uint64_t rows = 0;
  std::uint64_t total = 0;
  /// The different keys that were checked, and their share of all. If that is below 1, the flips
  /// and the exact table's size are scaled up from them.
  std::uint64_t checked_keys = 0;
  double checked_share = 1;
  /// The most that the sketch took with any seed.
  std::size_t bytes = 0;

  Errors errors = {};
  /// What the target limits, with a missed limit first, or else what the guarantee does.
  Scale judged_by = Scale::absolute;
  /// The promised bound, and the scale that it is on. It is absent if there is no one bound.
  std::optional<double> promised = {};
  Scale promised_on = Scale::absolute;
  /// Absent if nothing is promised.
  std::optional<bool> promise_holds = {};
  /// For a filter: the rate on absent keys at the end, and the mean of `Health::current_fpr`.
  std::optional<Bounds> fpr = {};
  double current_fpr = 0;

  std::vector<Percentile> percentiles = {};
  std::vector<Band> bands = {};
  /// The worst thousand, from the worst down.
  std::vector<Group> groups = {};
  std::uint64_t group_count = 0;
  std::uint64_t failing_groups = 0;
  std::vector<Answer> worst = {};

  /// From the smallest up. The one to recommend meets the target, as all larger ones do.
  std::vector<Size> sizes = {};
  std::optional<Size> recommended = {};

  bool meets_target() const { return errors.meets_target && failing_groups == 0; }
  bool passed() const { return meets_target() && promise_holds.value_or(true); }
};

class Auditor {
 public:
  /// Throws at once if the kind, the arguments or the options are wrong. A filter without a
  /// capacity is sized for the stream.
  Auditor(std::string_view kind, Arguments arguments, AuditOptions options = {});

  /// Runs on one thread, and gives the same result every time.
  Audit run(const Recording& stream) const;

 private:
  const Kind* kind_;
  Arguments arguments_;
  AuditOptions options_;
};

/// The findings in plain sentences, of which the first is the verdict. They hold no key or name.
std::vector<std::string> findings(const Audit& audit);

/// Such as "10 to 99".
std::string to_string(const Audit& audit, const Audit::Band& band);

/// One page that needs no other file, no network and no script. `subject` names the stream.
std::string to_html(const Audit& audit, std::string_view subject);
/// Writes that page, and replaces the file atomically.
void save_html(const Audit& audit, std::string_view subject, const std::filesystem::path& path);

}  // namespace sketchline
