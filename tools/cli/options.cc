#include "options.h"

#include <algorithm>
#include <functional>
#include <sstream>

#include "failure.h"
#include "formats/choice.h"
#include "text/numbers.h"

namespace sketchline::cli {
namespace {

/// Options are read as text, because CLI11 would take -1 for a huge count and 010 for eight.
CLI::Option* add_text(CLI::App& command, const std::string& names, const std::string& type,
                      const std::string& help,
                      const std::function<void(const std::string&)>& read) {
  return command.add_option_function<std::string>(names, read, help)->type_name(type);
}

double parse_probability(const char* option, const std::string& text) {
  const double value = parse_share(option, text);
  if (!(value > 0 && value < 1)) fail("{} must be above 0 and below 1, not {}", option, text);
  return value;
}

/// An option that sets `value` to what `parse(option, text)` gives.
template <class T, class Parse>
CLI::Option* add_parsed(CLI::App& command, const char* option, const char* type, const char* help,
                        T& value, Parse parse) {
  return add_text(command, option, type, help, [&value, option, parse](const std::string& text) {
    value = parse(option, text);
  });
}

CLI::Option* add_count(CLI::App& command, Settings& settings, const std::string& help) {
  return add_text(command, "-n", "N", help, [&](const std::string& text) {
    settings.count = parse_count("-n", text);
    if (settings.count == 0 || settings.count > 1e9) fail("-n needs 1 to 1e9, not {}", text);
  });
}

Value parse_argument(const Parameter& parameter, const std::string& option,
                     const std::string& text) {
  if (parameter.name == "bytes") return parse_size(option, text);
  if (parameter.type == Parameter::Type::count) return parse_count(option, text);
  if (parameter.type == Parameter::Type::real) return parse_real(option, text);
  return text;
}

/// An option for each of the kind's parameters. Kinds share the options that have one name.
void add_parameters(CLI::App& command, const Kind& kind, Settings& settings) {
  for (const Parameter& parameter : kind.parameters) {
    const std::string name(parameter.name);
    std::string option = "--" + name;
    std::replace(option.begin(), option.end(), '_', '-');
    const std::string help = fmt::format("{}: {}", kind.name, parameter.help);
    CLI::Option* added = command.get_option_no_throw(option);
    if (added != nullptr) {
      added->description(added->get_description() + "\n" + help);
    } else if (parameter.type == Parameter::Type::flag) {
      added = command.add_flag_callback(
          option, [&settings, name] { settings.arguments[name] = true; }, help);
    } else {
      added = add_text(command, option, "VALUE", help, [&, name, option](const std::string& text) {
        settings.arguments[name] = parse_argument(parameter, option, text);
      });
    }
    added->group("Parameters");
  }
}

/// The option may be repeated, and each value may be a list.
void add_fields(CLI::App& command, const std::string& names, const std::string& help,
                std::vector<Field>& fields, bool allow_times) {
  const auto read = [&fields, allow_times,
                     option = names.substr(names.find("--"))](const std::string& list) {
    for (Field& field : parse_fields(option, list, allow_times)) fields.push_back(std::move(field));
  };
  add_text(command, names, "FIELDS", help, read)->trigger_on_parse();
}

void add_layout(CLI::App& command, Reading& reading) {
  const auto group = [](CLI::Option* option) { option->group("Input"); };
  group(add_text(command, "--format", "NAME",
                 fmt::format("{}\nThe default follows each file's extension", format_names),
                 [&](const std::string& name) { reading.format = find_format(name).name; }));
  group(add_text(command, "-d,--delimiter", "CHAR",
                 "Split fields on this, not on blanks or what a table seems to use",
                 [&](const std::string& text) {
                   const char byte = text == "\\t" ? '\t' : text.size() == 1 ? text.front() : '\n';
                   if (byte == '\n' || byte == '\r')
                     fail("--delimiter needs one byte or \\t, and no line end, not '{}'", text);
                   reading.delimiter = byte;
                   reading.quotes &= byte != '"';
                 }));
  group(command.add_flag_callback(
      "--no-header", [&] { reading.header = false; }, "A table's first row is a record"));
  group(command.add_flag_callback(
      "--no-quotes", [&] { reading.quotes = false; }, "A table's quotes are plain text"));
  group(add_text(
      command, "--skip-lines", "N", "Pass over the first lines of each input, such as a title",
      [&](const std::string& text) { reading.skip_lines = parse_count("--skip-lines", text); }));
  group(command.add_flag_callback(
      "--decimal-comma", [&] { reading.decimal_mark = ','; }, "Numbers are written as 1,5"));
  group(command.add_flag("--skip-bad", reading.skip_bad,
                         "Skip and count records that are malformed or lack a field"));
}

CLI::Option* add_file(CLI::App& command, const std::string& names, const std::string& help,
                      std::string& file) {
  return add_text(command, names, "FILE", help, [&file, names](const std::string& path) {
    if (path.empty() || path == "-")
      fail("{} needs the name of a file", names.substr(names.find("--")));
    file = path;
  });
}

void add_quantiles_to(CLI::App& command, const std::string& help, std::vector<double>& quantiles) {
  add_text(command, "-q,--quantiles", "LIST", help, [&](const std::string& list) {
    quantiles.clear();
    std::istringstream items(list + ",");
    for (std::string text; std::getline(items, text, ',');) {
      const double q = quantiles.emplace_back(parse_real("--quantiles", text));
      if (!(q >= 0 && q <= 1))
        fail("--quantiles needs values from 0 to 1, such as 0.99, not {}", text);
    }
  });
}

std::string foreign_formats() {
  std::vector<std::string> lines;
  for (const Kind* kind : kinds()) {
    if (kind->abilities.foreign) lines.push_back(fmt::format("{}: {}", kind->name, kind->summary));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

void add_exchange(CLI::App& command, Settings& settings, const char* name, const char* help) {
  command.add_option("FORMAT", settings.kind, foreign_formats())->required()->type_name("");
  command.add_option(name, settings.inputs.front(), help)->required()->type_name("");
}

}  // namespace

void add_backend(CLI::App& command, Settings& settings) {
  add_text(command, "--backend", "NAME", "The kernels to use; --version lists them",
           [&](const std::string& name) {
             settings.reading.backend = settings.runtime.backend = Backend(name);
           });
}

void add_input(CLI::App& command, Settings& settings) {
  Reading& reading = settings.reading;
  command
      .add_option("INPUT", settings.inputs,
                  "Files, which may be gzip or zstd; none or - is standard input")
      ->type_name("");
  add_fields(command, "-f,--field",
             "The key, if not the whole record: numbers from 1 (or from -1 at the end),\nnames or "
             "JSON paths, between commas",
             reading.key, false);
  add_text(command, "--type", "TYPE", "text, or number so that 1, 01 and 1.0 are one key",
           [&](const std::string& text) {
             if (text != "text" && text != "number")
               fail("--type needs text or number, not '{}'", text);
             reading.type = text == "text" ? KeyType::text : KeyType::number;
           });
  add_layout(command, reading);
  add_text(command, "--threads", "N", "The default is one for each core",
           [&](const std::string& text) {
             settings.threads = parse_count("--threads", text);
             if (settings.threads == 0 || settings.threads > 1024)
               fail("--threads needs 1 to 1024, not {}", text);
           });
}

void add_weight(CLI::App& command, Settings& settings) {
  Reading& reading = settings.reading;
  add_text(command, "--weight", "FIELD",
           "Count each record this many times, to sum bytes or amounts",
           [&](const std::string& text) {
             const std::vector<Field> fields = parse_fields("--weight", text, false);
             if (fields.size() != 1) fail("--weight needs one field, not '{}'", text);
             reading.weight = fields.front();
           });
  add_text(command, "--weight-scale", "N",
           "Multiply the weights, which must come out whole: 100 for cents",
           [&](const std::string& text) {
             reading.weight_scale = parse_count("--weight-scale", text);
             if (reading.weight_scale == 0) fail("--weight-scale needs 1 or more");
           })
      ->needs("--weight");
}

void add_groups(CLI::App& command, Settings& settings) {
  add_fields(command, "--by",
             "Answer for each group; FIELD:minute, FIELD:hour and FIELD:day round a time, in UTC",
             settings.reading.by, true);
  add_text(command, "--time-format", "FORMAT",
           "How those times are written, as for strptime: '%d/%m/%Y %H:%M'",
           [&](const std::string& format) {
             if (format.find("%Z") != std::string::npos)
               fail("--time-format cannot read the name of a zone (%Z), only its offset (%z)");
             settings.reading.time_format = format;
           })
      ->needs("--by");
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
  command.add_option("SKETCH", settings.sketch, "A saved sketch")->required()->type_name("");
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
    if (kind->plan == nullptr) continue;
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

void add_top(CLI::App& command, Settings& settings) {
  add_top_count(command, settings);
  add_parsed(command, "--share", "S",
             "List all keys that may have more than this share of the records", settings.share,
             parse_probability)
      ->excludes("-n");
  command.add_flag("--certain", settings.certain, "List only those that certainly have")
      ->needs("--share");
  add_parameters(command, TopK::description, settings);
}

void add_quantile_list(CLI::App& command, Settings& settings) {
  add_quantiles_to(command, "From 0 to 1, between commas (default 0.5,0.9,0.99)",
                   settings.quantiles);
}

void add_quantiles(CLI::App& command, Settings& settings) {
  add_quantile_list(command, settings);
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
}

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

void add_compatible(CLI::App& command, Settings& settings) {
  command
      .add_option("--compatible", settings.compatible,
                  "Hash the keys as another system does, for export:\n" + foreign_formats())
      ->type_name("FORMAT");
  for (const Kind* kind : kinds()) {
    if (kind->abilities.foreign) add_parameters(command, *kind, settings);
  }
}

void add_import(CLI::App& command, Settings& settings) {
  add_exchange(command, settings, "FILE", "The other system's bytes; - is standard input");
  add_parsed(command, "--value-type", "TYPE",
             "What its keys were: int16, int32, int64, float32, float64, text, utf16le, boolean or "
             "hash.\nWithout it, the sketch can be counted, but takes no keys",
             settings.import.value_type,
             [](const char*, const std::string& name) { return value_type_named(name); });
  add_parsed(command, "--seed", "N", "For postgres-hll: that of hll_hash_*, usually 0",
             settings.import.seed, parse_count);
}

void add_export(CLI::App& command, Settings& settings) {
  add_exchange(command, settings, "SKETCH",
               "A sketch that was imported, or built with --compatible");
  add_file(command, "-o,--output", "The file to write", settings.output)->required();
  command.add_flag("--hex", settings.hex, "Write \\x and digits, as SQL takes bytes");
}

}  // namespace sketchline::cli
