#include "output/audit_report.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "output/report.h"
#include "output/streams.h"

namespace sketchline::cli {
namespace {

using enum Table::Column::Sort;

/// In the order of `Audit::Scale`.
constexpr std::array scale_names{"absolute", "relative", "rank", "flips", "fpr"};

const char* name_of(Audit::Scale scale) { return scale_names.at(static_cast<std::size_t>(scale)); }

std::span<const Audit::Group> listed_groups(const Audit& audit, const Settings& settings) {
  return std::span(audit.groups)
      .first(
          std::min<std::size_t>(audit.groups.size(), settings.count.value_or(default_top_count)));
}

Json json_of(const Spread& spread) {
  return {{"mean", spread.mean}, {"median", spread.median}, {"p90", spread.p90},
          {"p99", spread.p99},   {"p99.9", spread.p999},    {"worst", spread.worst}};
}

void put_errors(Json& object, const Errors& errors) {
  object["answers"] = errors.answers;
  object["too_high"] = errors.too_high;
  object["too_low"] = errors.too_low;
  object["beyond_promise"] = errors.beyond_promise;
  object["absolute"] = json_of(errors.absolute);
  object["relative"] = json_of(errors.relative);
  if (errors.rank) object["rank"] = json_of(*errors.rank);
  if (const auto& flips = errors.flips) {
    object["flips"] = {{"wrongly_over", flips->wrongly_over},
                       {"wrongly_under", flips->wrongly_under},
                       {"worst_seed", flips->worst_seed}};
  }
  object["judged"] = errors.judged;
  object["meets_target"] = errors.meets_target;
}

Json json_of(const Audit::Size& size) {
  Json object{{"options", to_command_line(size.arguments)}, {"bytes", size.bytes}};
  put_errors(object, size.errors);
  return object;
}

void put_slices(Json& object, const Audit& audit, const Settings& settings) {
  for (const char* list : {"bands", "groups", "worst", "sizes"}) object[list] = Json::array();
  for (const auto& [from, to, errors] : audit.bands)
    put_errors(object["bands"].emplace_back(Json{{"from", from}, {"to", to}}), errors);
  for (const auto& [name, errors] : listed_groups(audit, settings)) {
    Json& item = object["groups"].emplace_back();
    put_key(item, "group", name);
    put_errors(item, errors);
  }
  for (const Audit::Answer& answer : audit.worst) {
    Json& item = object["worst"].emplace_back(
        Json{{"seed", answer.seed}, {"truth", answer.truth}, {"estimate", answer.estimate}});
    if (answer.question) put_key(item, audit.errors.rank ? "q" : "key", *answer.question);
    if (answer.group) put_key(item, "group", *answer.group);
  }
  for (const Audit::Size& size : audit.sizes) object["sizes"].push_back(json_of(size));
  if (audit.recommended) object["recommended"] = json_of(*audit.recommended);
}

Json json_of(const Audit& audit, const Settings& settings) {
  Json object{{"kind", audit.kind},
              {"options", to_command_line(audit.plan.arguments)},
              {"passed", audit.passed()},
              {"findings", findings(audit)},
              {"guarantee", to_string(audit.plan.guarantee)},
              {"rows", audit.rows},
              {"total", audit.total},
              {"checked_keys", audit.checked_keys},
              {"checked_share", audit.checked_share},
              {"seeds", audit.options.seeds.value_or(0)},
              {"bytes", audit.bytes},
              {"exact_bytes", std::ceil(audit.plan.exact_bytes.value_or(0))},
              {"group_count", audit.group_count},
              {"failing_groups", audit.failing_groups},
              {"judged_by", name_of(audit.judged_by)},
              {"promised_on", name_of(audit.promised_on)}};
  if (audit.promised) object["promised"] = *audit.promised;
  if (audit.promise_holds) object["promise_holds"] = *audit.promise_holds;
  if (const auto& fpr = audit.fpr) {
    object["fpr"] = {{"estimate", fpr->estimate}, {"lower", fpr->lower}, {"upper", fpr->upper}};
    object["current_fpr"] = audit.current_fpr;
  }
  put_errors(object, audit.errors);
  object["meets_target"] = audit.meets_target();
  put_slices(object, audit, settings);
  return object;
}

std::string brief(double value) {
  return value >= 1000 && value < 1e15 ? fmt::format("{:.0f}", value)
                                       : fmt::format("{:.4g}", value);
}

void print_spreads(const Audit& audit) {
  using enum ErrorScale;
  Table table({{"error", text}, {"median"}, {"p90"}, {"p99"}, {"p99.9"}, {"worst"}, {"promised"}});
  const auto add = [&](Audit::Scale scale, const Spread& spread) {
    table.add({name_of(scale), brief(spread.median), brief(spread.p90), brief(spread.p99),
               brief(spread.p999), brief(spread.worst),
               audit.promised && scale == audit.promised_on ? brief(*audit.promised) : "-"});
  };
  if (!audit.fpr) add(absolute, audit.errors.absolute);
  add(audit.fpr ? fpr : relative, audit.errors.relative);
  if (audit.errors.rank) add(rank, *audit.errors.rank);
  table.flush();
}

template <class Slices, class Name>
void print_slices(const Audit& audit, const char* sort, const Slices& slices, Name name) {
  if (slices.empty()) return;
  write_output("\n");
  const std::string judged =
      audit.judged_by >= Audit::Scale::flips
          ? name_of(audit.judged_by)
          : fmt::format("{} p{:g}", name_of(audit.judged_by), 100 * audit.options.target.coverage);
  Table table({{"slice", text},
               {"answers"},
               {"mean error"},
               {"worst"},
               {judged},
               {"", bar},
               {"target", text},
               {"", text}});
  for (const auto& slice : slices) {
    const Errors& errors = slice.errors;
    const Spread& spread = audit.fpr ? errors.relative : errors.absolute;
    const char* const verdict = errors.meets_target ? "met" : "missed";
    table.add({sort, text_of(errors.answers), brief(spread.mean), brief(spread.worst),
               brief(errors.judged), audit.options.target.any() ? verdict : "-", name(slice)},
              errors.judged);
  }
  table.flush();
}

}  // namespace

void print_audit(const Audit& audit, const Settings& settings) {
  if (settings.json) return write_output(json_text(json_of(audit, settings)) + '\n');
  write_output(fmt::format("{}\n\n", fmt::join(findings(audit), "\n")));
  print_spreads(audit);
  print_slices(audit, audit.errors.rank ? "q" : "count", audit.bands,
               [&](const Audit::Band& band) { return to_string(audit, band); });
  print_slices(audit, "group", listed_groups(audit, settings),
               [](const Audit::Group& group) { return text_of(group.name); });
  print_slices(audit, "size", audit.sizes, [](const Audit::Size& size) {
    return fmt::format("{} bytes: {}", size.bytes, to_command_line(size.arguments));
  });
}

}  // namespace sketchline::cli
