#include <fmt/format.h>

#include "commands/commands.h"
#include "commands/files.h"
#include "failure.h"
#include "input/scan.h"
#include "output/audit_report.h"

namespace sketchline::cli {
namespace {

constexpr int missed_status = 3;

// The input is read once, so a pipe or a log that is still growing gives every pass the same rows.
Recording record(Settings settings, const Kind& kind) {
  settings.reading.suit(kind);
  Recording recording;
  const auto keep = [&](std::size_t /*lane*/, const Records& records, std::string& /*output*/) {
    recording.add({records.keys(), records.weights(), records.groups()});
  };
  scan(settings, {.handle_in_order = keep});
  return recording;
}

}  // namespace

void audit(const Settings& settings) {
  AuditOptions options = settings.audit;
  options.seed = settings.seed;
  options.backend = settings.runtime.backend;
  options.sweep = options.sweep || !settings.output.empty();
  const Auditor auditor(settings.kind, settings.arguments, options);
  const Kind& kind = find_kind(settings.kind);
  if (settings.reading.weight && !kind.has<Weighted>()) fail("{} takes no --weight", settings.kind);
  if (!settings.output.empty()) refuse_input_as_output(settings);

  const Audit result = auditor.run(record(settings, kind));
  const auto save_report = [&] {
    if (settings.output.empty()) return;
    const std::string subject = fmt::to_string(fmt::join(settings.inputs, ", "));
    save_html(result, subject == "-" ? "standard input" : subject, settings.output);
  };
  print_then_save([&] { print_audit(result, settings); }, save_report);
  if (!result.passed()) throw Refusal{missed_status};
}

}  // namespace sketchline::cli
