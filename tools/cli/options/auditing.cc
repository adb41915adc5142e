// The options of `plan` and `audit`.
#include "options/options.h"
#include "options/values.h"
#include "text/numbers.h"

namespace sketchline::cli {

void add_plan(CLI::App& command, Settings& settings) {
  PlanOptions& plan = settings.plan;
  command.get_option("--bytes")->description(
      "The budget of memory, for any kind: 4096, 64KB or 1.5GB");
  add_parsed(command, "--error", "E", "The error to meet, for any kind, such as 0.01 or 1%",
             plan.error, parse_probability);
  add_parsed(command, "--queries", "Q", "Make the guarantee hold for this many answers at once",
             plan.queries, parse_count);
  add_parsed(command, "--keys", "N", "The different keys that you expect", plan.keys, parse_count);
  add_parsed(command, "--key-bytes", "N", "Their mean length, if they are text", plan.key_bytes,
             parse_count);
}

void add_audit(CLI::App& command, Settings& settings) {
  AuditOptions& audit = settings.audit;
  Target& target = audit.target;
  for (CLI::Option* option : {
           add_parsed(command, "--max-fpr", "P", "Of a filter", target.fpr, parse_probability),
           add_parsed(command, "--max-error", "E", "In counts, or the values' own unit",
                      target.error, parse_real),
           add_parsed(command, "--max-relative-error", "R",
                      "As a share of the true answer, such as 0.01 or 1%", target.relative_error,
                      parse_share),
           add_parsed(command, "--max-rank-error", "R",
                      "Of a quantile, as a share of all the values", target.rank_error,
                      parse_share),
           add_parsed(command, "--coverage", "S",
                      "The share of answers that must meet those three (default 0.99)",
                      target.coverage, parse_share),
           add_parsed(command, "--max-flips", "N",
                      "Wrong decisions at the threshold, or a filter's wrongly known keys",
                      target.flips, parse_count),
       }) {
    option->group("Target, for the whole input and for each group");
  }
  add_parsed(command, "--threshold", "T", "Count the answers on the wrong side of this",
             audit.threshold, parse_real);
  command.add_flag("--sweep", audit.sweep,
                   "Try other sizes, and recommend the smallest that meets the target");
  add_file(command, "--report", "Write an HTML page; this sweeps too", settings.output);
  add_parsed(command, "--seeds", "N",
             "How many seeds to try (default 5, or more for a distinct counter)", audit.seeds,
             parse_count);
  add_parsed(command, "--memory", "SIZE",
             "For exact answers; past it only some keys are checked (default 1GB)", audit.memory,
             parse_size);
  add_count(command, settings, "How many of the worst groups to list (default 10, at most 1000)");
  add_quantiles_to(command,
                   "The quantiles to check (default every thousandth; with --by, 0.5,0.9,0.99)",
                   audit.quantiles);
}

}  // namespace sketchline::cli
