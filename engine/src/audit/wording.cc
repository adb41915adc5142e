#include "audit/wording.h"

#include <array>

#include "audit/words.h"
#include "core/base/fail.h"

namespace sketchline {
namespace {

using audit::error_text;
using detail::join;
using detail::number_text;
using detail::percent_text;
using detail::size_text;
using Scale = Audit::Scale;

std::string verdict(const Audit& audit) {
  const bool broken = audit.promise_holds == false;
  if (!audit.meets_target())
    return join("FAIL: the target is missed", broken ? ", and the promise is broken." : ".");
  if (broken) return "FAIL: the promise is broken.";
  if (audit.options.target.any()) return "PASS: the target is met.";
  return audit.promise_holds ? "PASS: the promise holds. No target was given."
                             : "No verdict: nothing is promised, and no target was given.";
}

std::string about_rate(const Audit& audit, const Bounds& fpr) {
  std::string text =
      join(number_text(audit.errors.too_high), " of ", number_text(audit.errors.answers),
           " absent keys read as present: ", percent_text(fpr.estimate),
           ". The filter's state gives ", percent_text(audit.current_fpr),
           audit.promised
               ? join(", and its promise is ", percent_text(detail::round_up(*audit.promised)), ".")
               : ".");
  const double keys = static_cast<double>(audit.checked_keys) / audit.checked_share;
  if (const auto capacity = audit.plan.guarantee.capacity;
      capacity && keys > static_cast<double>(*capacity)) {
    text += join(" It got ", number_text(keys), " different keys, at a capacity of ",
                 number_text(*capacity), ".");
  }
  if (audit.errors.too_low != 0) text += " It had no room for some, which read as absent.";
  return text;
}

std::string about_errors(const Audit& audit) {
  const Errors& errors = audit.errors;
  if (errors.too_high + errors.too_low == 0)
    return join("All ", number_text(errors.answers), " answers were exact.");
  return join("Of ", number_text(errors.answers), " answers, ", number_text(errors.too_high),
              " were too high and ", number_text(errors.too_low), " too low. The median error was ",
              number_text(errors.absolute.median), " and the worst ",
              number_text(errors.absolute.worst), "; as shares of the true answer, ",
              percent_text(errors.relative.median), " and ", percent_text(errors.relative.worst),
              ".");
}

std::string about_promise(const Audit& audit) {
  const double risk = audit.plan.guarantee.risk;
  return join("The promised bound",
              audit.promised ? join(" of ", error_text(audit.promised_on, *audit.promised)) : "",
              " was exceeded by ", number_text(audit.errors.beyond_promise), " answers; ",
              risk == 0 ? "none may." : join("about ", percent_text(risk), " may."));
}

std::string about_target(const Audit& audit) {
  const Target& target = audit.options.target;
  std::string limits;
  const auto add = [&](const char* name, Scale scale, std::optional<double> limit) {
    if (limit)
      limits += join(limits.empty() ? "" : " and ", name, " at most ", error_text(scale, *limit));
  };
  add("an error of", Scale::absolute, target.error);
  add("a relative error of", Scale::relative, target.relative_error);
  add("an error in rank of", Scale::rank, target.rank_error);
  if (!limits.empty()) limits += join(" for ", detail::chance_text(target.coverage), " of answers");
  add("a false-positive rate of", Scale::fpr, target.fpr);
  add("a number of wrong decisions of", Scale::flips, target.flips);
  std::string text = join("The target is ", limits, ". The ", audit::judged_name(audit), " is ",
                          error_text(audit.judged_by, audit.errors.judged), ".");
  if (audit.group_count == 0) return text;
  return join(text, " The target is missed in ", number_text(audit.failing_groups), " of ",
              number_text(audit.group_count), " groups.");
}

std::string about_flips(const Audit& audit, const Flips& flips) {
  if (!audit.options.threshold) {
    return join("As they first arrived, ", number_text(flips.wrongly_over),
                " keys already read as present on average, and at most ",
                number_text(flips.worst_seed), ".");
  }
  return join("On average ", number_text(flips.wrongly_over), " answers were wrongly over ",
              detail::text_of(*audit.options.threshold, 15), ", and ",
              number_text(flips.wrongly_under), " wrongly not. The worst seed had ",
              number_text(flips.worst_seed), " in all.");
}

std::string about_sizes(const Audit& audit) {
  if (!audit.recommended) return "No size up to 1 GB meets the target.";
  return join("The smallest sketch that meets the target here takes ",
              size_text(audit.recommended->bytes), ": ",
              to_command_line(audit.recommended->arguments));
}

std::string about_subset(const Audit& audit) {
  const bool asks_keys = audit.promised_on == Scale::absolute || audit.fpr;
  return join("All the keys would not fit ", size_text(audit.options.memory),
              ", so the audit holds a hash-chosen 1 in ", number_text(1 / audit.checked_share),
              ": ", number_text(audit.checked_keys), " keys. The sketch saw them all. ",
              asks_keys ? "Its worst errors may be among the others."
                        : "Further passes made the true answers exact.",
              audit.group_count != 0 ? " Groups with none of those keys were not checked." : "");
}

}  // namespace

std::string audit::error_text(Scale scale, double error) {
  return scale == Scale::absolute || scale == Scale::flips ? number_text(error)
                                                           : percent_text(error);
}

std::string audit::judged_name(const Audit& audit) {
  if (audit.judged_by == Scale::fpr) return "false-positive rate";
  if (audit.judged_by == Scale::flips) return "most wrong decisions of any seed";
  constexpr std::array names{"error", "relative error", "error in rank"};
  return join(names.at(static_cast<std::size_t>(audit.judged_by)), " that ",
              detail::chance_text(audit.options.target.coverage), " stay within");
}

std::optional<double> audit::judged_limit(const Audit& audit) {
  const Target& target = audit.options.target;
  const std::array<std::optional<double>, 5> limits{target.error, target.relative_error,
                                                    target.rank_error, target.flips, target.fpr};
  return limits.at(static_cast<std::size_t>(audit.judged_by));
}

std::vector<std::string> findings(const Audit& audit) {
  std::vector<std::string> lines{verdict(audit)};
  if (audit.checked_share < 1) lines.push_back(about_subset(audit));
  if (audit.options.target.any()) lines.push_back(about_target(audit));
  lines.push_back(audit.fpr ? about_rate(audit, *audit.fpr) : about_errors(audit));
  if (audit.promise_holds && !audit.fpr) lines.push_back(about_promise(audit));
  if (audit.errors.flips) lines.push_back(about_flips(audit, *audit.errors.flips));
  lines.push_back(join("The sketch took ", size_text(audit.bytes),
                       ", and an exact table would take ",
                       size_text(audit.plan.exact_bytes.value_or(0)), "."));
  if (audit.options.sweep && audit.options.target.any()) lines.push_back(about_sizes(audit));
  return lines;
}

std::string to_string(const Audit& audit, const Audit::Band& band) {
  if (audit.errors.rank) return join(band.from, " to ", band.to);
  if (band.to == band.from + 1) return number_text(band.from);
  return join(number_text(band.from), " to ", number_text(band.to - 1));
}

}  // namespace sketchline
