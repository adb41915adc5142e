#include "audit/sweep.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/sketch/planning.h"
#include "sketchline/registry.h"

namespace sketchline::audit {
namespace {

/// The sizes on each side of the one that was asked for, even if there is no target.
constexpr int least_steps = 3;
constexpr double most_bytes = 1 << 30;
/// The search ends when a size that fails and one that passes are this close.
constexpr double close_enough = 1.05;

/// The target, if it is on a scale that the kind promises whatever the data. Other data can then
/// come up to the promise, so a size that does better on this data was only lucky.
std::optional<double> needed_promise(const Audit& audit) {
  using enum Guarantee::Measure;
  const Guarantee::Measure measure = audit.plan.guarantee.measure;
  if (measure == value) return audit.options.target.relative_error;
  return measure == false_positives ? audit.options.target.fpr : std::nullopt;
}

class Sweep {
 public:
  Sweep(const Audit& audit, const PlanOptions& stream,
        const std::function<Audit::Size(const Plan&)>& try_plan)
      : audit_(audit),
        stream_(stream),
        try_plan_(try_plan),
        arguments_(detail::without_size(find_kind(audit.kind), audit.plan.arguments)) {
    // Every filter that is tried is sized for just these keys.
    const auto capacity = audit.plan.guarantee.capacity;
    if (capacity && capacity != stream.keys) {
      arguments_.erase("capacity");
      return;
    }
    Errors errors = audit.errors;
    errors.meets_target = audit.meets_target() && promises_enough(audit.plan);
    tried_[audit.plan.bytes] = {audit.plan.arguments, audit.bytes, errors};
  }

  /// Goes up until a size meets the target, and down until one does not.
  void explore() {
    const bool is_filter = audit_.fpr.has_value();
    const double step = is_filter ? 1.25 : 2;  // A filter's error falls exponentially.
    if (tried_.empty()) try_out(plan(audit_.kind, arguments_, stream_));
    const auto start = static_cast<double>(tried_.begin()->first);
    const bool aims = audit_.options.target.any();
    const auto most = std::max(most_bytes, start);
    for (int steps = 1; start * std::pow(step, steps) <= most; ++steps) {
      if (steps > least_steps && (!aims || passes(tried_.rbegin()->second))) break;
      try_within(start * std::pow(step, steps));
    }
    for (int steps = 1; start / std::pow(step, steps) >= 64; ++steps) {
      if (steps > least_steps && (!aims || !passes(tried_.begin()->second))) break;
      try_within(start / std::pow(step, steps));
    }
  }

  void narrow() {
    const auto passing = first_of_passing();
    if (passing == tried_.begin() || passing == tried_.end()) return;
    auto low = static_cast<double>(std::prev(passing)->first);
    auto high = static_cast<double>(passing->first);
    while (high > close_enough * low) {
      const double middle = std::sqrt(low * high);
      (try_within(middle) ? high : low) = middle;
    }
  }

  void write(Audit& audit) const {
    for (const auto& [bytes, size] : tried_) audit.sizes.push_back(size);
    const auto passing = first_of_passing();
    if (audit.options.target.any() && passing != tried_.end()) audit.recommended = passing->second;
  }

 private:
  using Tried = std::map<std::size_t, Audit::Size>;

  static bool passes(const Audit::Size& size) { return size.errors.meets_target; }

  bool promises_enough(const Plan& plan) const {
    return plan.guarantee.error <= needed_promise(audit_).value_or(plan.guarantee.error);
  }

  /// A smaller size that passes below one that fails was only lucky.
  Tried::const_iterator first_of_passing() const {
    return std::find_if(tried_.rbegin(), tried_.rend(),
                        [](const auto& size) { return !passes(size.second); })
        .base();
  }

  /// Whether the best sketch within the budget meets the target.
  bool try_within(double budget) {
    PlanOptions options = stream_;
    options.bytes = static_cast<std::uint64_t>(budget) / 64 * 64;
    std::optional<Plan> found;
    try {
      found = plan(audit_.kind, arguments_, options);
    } catch (const Error&) {
      return false;  // No sketch is that small.
    }
    return try_out(*found);
  }

  bool try_out(const Plan& plan) {
    if (!tried_.contains(plan.bytes))
      (tried_[plan.bytes] = try_plan_(plan)).errors.meets_target &= promises_enough(plan);
    return passes(tried_[plan.bytes]);
  }

  const Audit& audit_;
  const PlanOptions& stream_;
  const std::function<Audit::Size(const Plan&)>& try_plan_;
  Arguments arguments_;
  /// By their planned bytes.
  Tried tried_;
};

}  // namespace

void sweep(Audit& audit, const PlanOptions& stream,
           const std::function<Audit::Size(const Plan&)>& try_plan) {
  Sweep search(audit, stream, try_plan);
  search.explore();
  search.narrow();
  search.write(audit);
}

}  // namespace sketchline::audit
