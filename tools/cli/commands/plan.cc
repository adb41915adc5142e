#include <cmath>

#include "commands/commands.h"
#include "output/report.h"

namespace sketchline::cli {

void plan(const Settings& settings) {
  Arguments arguments = settings.arguments;
  PlanOptions options = settings.plan;
  options.confidence = settings.confidence;
  if (const auto budget = arguments.extract("bytes"))
    options.bytes = std::get<std::uint64_t>(budget.mapped());
  const Plan result = sketchline::plan(settings.kind, arguments, options);

  std::vector<Property> lines{{"kind", settings.kind},
                              {"options", to_command_line(result.arguments)},
                              {"guarantee", to_string(result.guarantee, options.queries)},
                              {"error", result.guarantee.error}};
  lines.insert(lines.end(), result.shape.begin(), result.shape.end());
  lines.insert(lines.end(), {{"cache_lines", std::uint64_t{result.cache_lines}},
                             {"bytes", std::uint64_t{result.bytes}},
                             {"textbook_bytes", whole(std::ceil(result.textbook_bytes))}});
  if (result.exact_bytes) lines.push_back({"exact_bytes", whole(std::ceil(*result.exact_bytes))});
  lines.push_back({"exact_is_smaller_up_to_keys",
                   whole(static_cast<double>(result.bytes) / result.exact_bytes_per_key)});
  print_properties(lines, settings.json);
}

}  // namespace sketchline::cli
