// The course of an audit: exact answers, the sketch's answers for each seed, and their comparison.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "audit/grader.h"
#include "audit/rates.h"
#include "audit/sweep.h"
#include "core/sketch/planning.h"
#include "sketchline/audit.h"
#include "sketchline/registry.h"

namespace sketchline {
namespace {

using audit::Answers;
using audit::ExactCounts;
using audit::Grader;
using audit::Ids;
using audit::Questions;
using detail::fail;
using Measure = Guarantee::Measure;
using Scale = Audit::Scale;

constexpr std::uint64_t default_seeds = 5;
constexpr std::size_t most_groups = 1000;
constexpr std::size_t most_answers = 10;

void validate(const Kind& kind, const AuditOptions& options) {
  const Target& target = options.target;
  const auto require = [](bool met, const auto&... message) {
    if (!met) fail(ErrorCode::invalid_argument, message...);
  };
  const bool is_filter = kind.has<Membership>();
  require(!target.fpr || is_filter, "only a filter has a false-positive rate to limit");
  require(
      !is_filter || !(target.error || target.relative_error || options.threshold ||
                      target.coverage != Target().coverage),
      "a filter has no error to limit but its false-positive rate, and no threshold or coverage");
  require(kind.has<Quantiles>() || (!target.rank_error && options.quantiles.empty()), kind.name,
          " has no quantiles or ranks");
  require(!target.flips || options.threshold || is_filter, "a limit on flips needs a threshold");
  require(!options.threshold || std::isfinite(*options.threshold), "the threshold must be finite");
  for (const auto& limit : {target.error, target.relative_error, target.rank_error}) {
    require(limit.value_or(0) >= 0, "a limit on an error must be 0 or more, not ",
            limit.value_or(0));
  }
  if (target.fpr) detail::require_probability("the limit on the rate", *target.fpr);
  require(target.coverage > 0 && target.coverage <= 1,
          "coverage must be above 0 and at most 1, not ", target.coverage);
  for (const double q : options.quantiles)
    require(q >= 0 && q <= 1, "q must be from 0 to 1, not ", q);
  detail::require_within("seeds", options.seeds.value_or(1), 1, 10'000);
  require(options.memory >= 1 << 16, "memory must be at least 64 KB, not ", options.memory,
          " bytes");
}

bool counts_distinct(const Kind& kind) {
  return kind.has<Cardinality>() && !kind.has<Membership>();
}

std::uint64_t seeds_for(const Kind& kind, const ExactCounts& exact) {
  if (kind.has<Quantiles>()) return 1;
  if (!counts_distinct(kind)) return default_seeds;
  const std::size_t affordable =
      100'000'000 / (exact.complete() ? exact.cell_count() : exact.stream().size());
  return std::max<std::uint64_t>(std::min(100 / exact.group_count(), affordable), default_seeds);
}

/// The memory for a cell's question, its places in lists, and its answers and errors.
std::uint64_t reserved_bytes(const Kind& kind, const AuditOptions& options) {
  if (counts_distinct(kind) || kind.has<Quantiles>()) return 32;
  return 48 + 16 * options.seeds.value_or(default_seeds);
}

Scale promised_scale(Measure measure) {
  if (measure == Measure::false_positives) return Scale::fpr;
  if (measure == Measure::rank) return Scale::rank;
  return measure == Measure::distinct_count || measure == Measure::value ? Scale::relative
                                                                         : Scale::absolute;
}

Scale judged_scale(const Target& target, Scale promised) {
  if (target.fpr) return Scale::fpr;
  if (target.error) return Scale::absolute;
  if (target.relative_error) return Scale::relative;
  if (target.rank_error) return Scale::rank;
  return target.flips ? Scale::flips : promised;
}

Answers answers_of(const Audit& audit, const Questions& questions, const Plan& plan) {
  const AuditOptions& options = audit.options;
  const std::uint64_t seeds = options.seeds.value_or(default_seeds);
  Answers answers;
  answers.estimates.reserve(seeds * questions.all().size());
  for (std::uint64_t i = 0; i < seeds; ++i) {
    questions.put_to({audit.kind, plan.arguments, options.seed + i, {.backend = options.backend}},
                     plan.guarantee, answers);
  }
  return answers;
}

void judge_filter(Audit& audit, const Grader& grader, const ExactCounts& exact) {
  const Guarantee& guarantee = audit.plan.guarantee;
  audit.fpr = grader.fpr();
  audit.current_fpr = grader.current_fpr();
  // A filter that was given its bits was sized for no rate, and would keep even one of 100%.
  if (audit.plan.arguments.contains("bits")) return;
  const bool overfull = exact.complete() && guarantee.capacity < audit.checked_keys;
  audit.promised = guarantee.error;
  audit.promise_holds =
      audit.errors.too_low == 0 &&
      grader.keeps_rate(audit::tolerated_rate(guarantee.error, guarantee.capacity, overfull,
                                              audit.options.seeds.value_or(1)));
}

void judge_promise(Audit& audit, const Grader& grader, const ExactCounts& exact,
                   const Questions& questions) {
  const Guarantee& guarantee = audit.plan.guarantee;
  const Errors& errors = audit.errors;
  if (guarantee.measure == Measure::rank ||
      (guarantee.measure == Measure::sample_share && exact.stream().has_weights()))
    return;
  if (guarantee.measure == Measure::false_positives) return judge_filter(audit, grader, exact);
  audit.promised = guarantee.error;
  if (audit.promised_on == Scale::absolute) {
    audit.promised = guarantee.error * static_cast<double>(audit.total);
    if (questions.per_group()) audit.promised.reset();
  }
  audit.promise_holds = !audit::exceeds(errors.beyond_promise, errors.answers, guarantee.risk) &&
                        (guarantee.measure != Measure::over_count || errors.too_low == 0);
}

/// The band that a question's place is in.
std::pair<double, double> band_of(double place, bool is_quantile) {
  if (is_quantile) {
    constexpr std::array edges{0.0, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1.0};
    const auto* const above = std::upper_bound(edges.begin(), edges.end() - 1, place);
    return {above[-1], above[0]};
  }
  if (place < 2) return {1, 2};
  double end = 10;
  while (end <= place) end *= 10;
  return {std::max(end / 10, 2.0), end};
}

void slice_by_band(Audit& audit, const Grader& grader, const Questions& questions) {
  std::map<std::pair<double, double>, Ids> bands;
  const bool is_quantile = audit.errors.rank.has_value();
  for (std::uint32_t id = 0; id < questions.all().size(); ++id)
    bands[band_of(questions.all()[id].place, is_quantile)].push_back(id);
  for (const auto& [edges, ids] : bands)
    audit.bands.push_back({edges.first, edges.second, grader.slice(ids)});
}

void slice_by_group(Audit& audit, const Grader& grader, const ExactCounts& exact,
                    const Questions& questions) {
  const auto worse = [](const Audit::Group& a, const Audit::Group& b) {
    return std::tuple(!a.errors.meets_target, a.errors.judged, a.errors.absolute.mean, b.name) >
           std::tuple(!b.errors.meets_target, b.errors.judged, b.errors.absolute.mean, a.name);
  };
  const auto keep_worst = [&] {
    std::ranges::sort(audit.groups, worse);
    audit.groups.resize(std::min(audit.groups.size(), most_groups));
  };
  for (std::size_t group = 0; group < questions.groups().size(); ++group) {
    if (questions.groups()[group].empty()) continue;
    audit.groups.push_back(
        {exact.groups().key(group).value(), grader.slice(questions.groups()[group])});
    ++audit.group_count;
    audit.failing_groups += audit.groups.back().errors.meets_target ? 0 : 1;
    if (audit.groups.size() == 4 * most_groups) keep_worst();
  }
  keep_worst();
}

void list_worst(Audit& audit, const Grader& grader, const ExactCounts& exact,
                const Questions& questions, const Answers& answers) {
  for (const std::size_t place : grader.worst(most_answers)) {
    const audit::Question& question = questions.all()[place % questions.all().size()];
    Audit::Answer answer{{},
                         {},
                         audit.options.seed + place / questions.all().size(),
                         question.truth,
                         answers.estimates[place]};
    if (audit.errors.rank) {
      answer.question = question.place;
    } else if (audit.plan.guarantee.measure != Measure::distinct_count) {
      answer.question = exact.keys().key(question.key).value();
    }
    if (questions.per_group()) answer.group = exact.groups().key(question.group).value();
    audit.worst.push_back(std::move(answer));
  }
}

void examine(Audit& audit, const ExactCounts& exact, const Questions& questions) {
  const Answers answers = answers_of(audit, questions, audit.plan);
  const Grader grader(audit, questions, answers);
  audit.bytes = answers.bytes;
  audit.errors = grader.whole();
  if (const auto missed = audit.errors.missed_on; missed && missed != audit.judged_by) {
    audit.judged_by = *missed;
    audit.errors = grader.whole();
  }
  audit.percentiles = grader.percentiles();
  judge_promise(audit, grader, exact, questions);
  slice_by_band(audit, grader, questions);
  slice_by_group(audit, grader, exact, questions);
  list_worst(audit, grader, exact, questions, answers);
}

Audit::Size try_size(const Audit& audit, const Questions& questions, const Plan& plan) {
  const Answers answers = answers_of(audit, questions, plan);
  const Grader grader(audit, questions, answers);
  Errors errors = grader.whole();
  const auto fails = [&](const Ids& ids) {
    return !ids.empty() && !grader.slice(ids).meets_target;
  };
  if (audit.options.target.any() && errors.meets_target)
    errors.meets_target = std::none_of(questions.groups().begin(), questions.groups().end(), fails);
  return {plan.arguments, answers.bytes, errors};
}

/// All but certainly no fewer than the stream has.
std::uint64_t most_keys(const ExactCounts& exact) {
  const auto keys = static_cast<double>(exact.keys().size());
  if (exact.complete()) return exact.keys().size();
  return static_cast<std::uint64_t>((keys + 4 * std::sqrt(keys)) * exact.scale());
}

}  // namespace

Auditor::Auditor(std::string_view kind, Arguments arguments, AuditOptions options)
    : kind_(&find_kind(kind)), arguments_(std::move(arguments)), options_(std::move(options)) {
  const AnySketch trial(kind, plan(kind, arguments_, {.keys = 1}).arguments);
  validate(*kind_, options_);
}

Audit Auditor::run(const Recording& stream) const {
  if (stream.total() == 0) fail(ErrorCode::invalid_argument, "the stream has no keys to audit");
  if (stream.has_weights() && !kind_->has<Weighted>())
    fail(ErrorCode::unsupported, "a sketch of kind ", kind_->name, " takes no weights");
  const ExactCounts exact =
      ExactCounts::of(stream, options_.memory, reserved_bytes(*kind_, options_));
  const PlanOptions for_stream{.keys = most_keys(exact), .key_bytes = exact.mean_key_bytes()};
  PlanOptions for_asked = for_stream;
  if (kind_->has<FixedCapacity>() && arguments_.contains("capacity")) for_asked.keys.reset();

  Audit audit{.kind = kind_->name,
              .options = options_,
              .plan = plan(kind_->name, arguments_, for_asked),
              .rows = stream.size(),
              .total = stream.total(),
              .checked_keys = exact.keys().size(),
              .checked_share = 1 / exact.scale()};
  const auto questions =
      Questions::of(*AnySketch(audit.kind, audit.plan.arguments), exact, options_.quantiles);
  audit.options.seeds = options_.seeds.value_or(seeds_for(*kind_, exact));
  const std::size_t entries = questions->per_group() ? exact.cell_count() : exact.keys().size();
  audit.plan.exact_bytes =
      static_cast<double>(entries) * exact.scale() * audit.plan.exact_bytes_per_key;
  audit.promised_on = promised_scale(audit.plan.guarantee.measure);
  audit.judged_by = judged_scale(options_.target, audit.promised_on);

  examine(audit, exact, *questions);
  if (options_.sweep) {
    audit::sweep(audit, for_stream,
                 [&](const Plan& other) { return try_size(audit, *questions, other); });
  }
  return audit;
}

}  // namespace sketchline
