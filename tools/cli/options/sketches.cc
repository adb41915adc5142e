// The options that choose, store and show a sketch.
#include "failure.h"
#include "options/options.h"
#include "options/values.h"
#include "text/numbers.h"

namespace sketchline::cli {

void add_backend(CLI::App& command, Settings& settings) {
  add_text(command, "--backend", "NAME", "The kernels to use; --version lists them",
           [&](const std::string& name) {
             settings.reading.backend = settings.runtime.backend = Backend(name);
           });
}

void add_seed(CLI::App& command, Settings& settings) {
  add_parsed(command, "--seed", "N", "The seed of the hash, or of the sample", settings.seed,
             parse_count);
}

void add_confidence(CLI::App& command, Settings& settings) {
  add_parsed(command, "--confidence", "P", "The confidence of the bounds (default 0.99)",
             settings.confidence, parse_probability);
}

void add_json(CLI::App& command, Settings& settings) {
  command.add_flag("--json", settings.json, "Print one JSON object");
}

void add_sketch(CLI::App& command, Settings& settings) {
  command.add_option("SKETCH", settings.sketch, "A saved sketch; - is standard input")
      ->required()
      ->type_name("");
}

void add_output(CLI::App& command, Settings& settings) {
  add_file(command, "-o,--output", "The sketch to write", settings.output)->required();
}

void add_saving(CLI::App& command, Settings& settings) {
  add_file(command, "-o,--output", "Also save the sketch, for merge and info", settings.output);
}

void add_kind(CLI::App& command, Settings& settings) {
  std::string help;
  for (const Kind* kind : kinds()) {
    if (!kind->has_plan) continue;
    help += fmt::format("{}{}: {}", help.empty() ? "" : "\n", kind->name, kind->summary);
    add_parameters(command, *kind, settings);
  }
  command.add_option("KIND", settings.kind, help)->required()->type_name("");
}

void add_distinct(CLI::App& command, Settings& settings) {
  add_parameters(command, HyperLogLog::description, settings);
}

void add_top_count(CLI::App& command, Settings& settings) {
  add_count(command, settings,
            "How many of the commonest keys to list (default 10, or 5 in a profile)");
}

void add_top_list(CLI::App& command, Settings& settings) {
  add_top_count(command, settings);
  add_parsed(command, "--share", "S",
             "List all keys that may have more than this share of the records", settings.share,
             parse_probability)
      ->excludes("-n");
  command.add_flag("--certain", settings.certain, "List only those that certainly have")
      ->needs("--share");
}

void add_top(CLI::App& command, Settings& settings) {
  add_top_list(command, settings);
  add_parameters(command, TopK::description, settings);
}

void add_quantile_list(CLI::App& command, Settings& settings) {
  add_quantiles_to(command, "From 0 to 1, between commas (default 0.5,0.9,0.99)",
                   settings.quantiles)
      ->each([&](const std::string&) { settings.quantiles_were_given = true; });
}

void add_ranks(CLI::App& command, Settings& settings) {
  add_parsed(command, "--rank", "LIST",
             "Give the share of the values that are at most each of these", settings.ranks,
             parse_reals);
}

void add_bounds(CLI::App& command, Settings& settings) {
  command.add_flag("--bounds", settings.bounds,
                   "Also print the lower and upper bound of each count");
  add_confidence(command, settings);
}

void add_fold(CLI::App& command, Settings& settings) {
  add_parsed(command, "--fpr", "P", "The rate to keep (default: the one that it was built for)",
             settings.fpr, parse_probability);
}

void add_two_or_more(CLI::App& command, Settings& settings) {
  command.add_option("SKETCH", settings.inputs, "Saved sketches of one kind")
      ->required()
      ->expected(2, CLI::detail::expected_max_vector_size)
      ->type_name("");
}

void add_two(CLI::App& command, Settings& settings) {
  add_two_or_more(command, settings);
  command.get_option("SKETCH")->expected(2);
}

void add_quantiles(CLI::App& command, Settings& settings) {
  add_quantile_list(command, settings);
  add_ranks(command, settings);
  add_parameters(command, DDSketch::description, settings);
}

void add_sample(CLI::App& command, Settings& settings) {
  add_count(command, settings, "The size of the sample")->required();
}

void add_dedup(CLI::App& command, Settings& settings) {
  add_parsed(command, "--fpr", "P", "The share of first occurrences that may be dropped by mistake",
             settings.fpr, parse_probability)
      ->required();
  add_text(command, "--window", "N",
           "Drop a record only if its key is among the N before it, or up to N/8 + 8 more",
           [&](const std::string& text) {
             settings.window = parse_count("--window", text);
             if (settings.window == 0 || settings.window > 1e10)
               fail("--window needs 1 to 1e10, not {}", text);
           });
}

void add_invert(CLI::App& command, Settings& settings) {
  command.add_flag("-v,--invert", settings.invert, "Print those that certainly are not");
}

void add_sketches(CLI::App& command, Settings& settings) {
  command.add_option("SKETCH", settings.inputs, "Saved sketches of one kind")
      ->required()
      ->type_name("");
  add_text(
      command, "--by", "FIELDS", "Take the groups of every sketch to be those of these fields",
      [&](const std::string& list) { settings.reading.by = parse_fields("--by", list, true); });
}

}  // namespace sketchline::cli
