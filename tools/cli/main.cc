// The command line's grammar. Each command's work is in commands/.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <vector>

#include "commands/commands.h"
#include "options/options.h"
#include "output/streams.h"

namespace sketchline::cli {
namespace {

struct Command {
  const char* name;
  const char* summary;
  const char* example;
  void (*run)(const Settings&);
  std::vector<void (*)(CLI::App&, Settings&)> options;
};

std::vector<Command> commands_on_keys() {
  return {
      {"distinct",
       "Estimate how many different keys there are",
       "distinct -f client --by time:hour access.log",
       distinct,
       {add_input, add_groups, add_seed, add_confidence, add_json, add_saving, add_distinct}},
      {"top",
       "List the commonest keys, with bounds on their counts",
       "top -f path --weight bytes -n 20 access.log",
       top,
       {add_input, add_weight, add_groups, add_seed, add_json, add_saving, add_top}},
      {"quantiles",
       "Estimate quantiles of numbers, within a relative error",
       "quantiles -f latency_ms --by request.method -q 0.5,0.99 events.jsonl.gz",
       quantiles,
       {add_input, add_weight, add_groups, add_json, add_saving, add_quantiles}},
      {"sample",
       "Draw records or keys at random, and print them in input order",
       "sample -n 100 --seed $RANDOM access.log",
       sample,
       {add_input, add_weight, add_seed, add_json, add_sample}},
      {"profile",
       "Summarise every field in one pass",
       "profile orders.csv",
       profile,
       {add_input, add_seed, add_confidence, add_top_count, add_quantile_list, add_json}},
      {"dedup",
       "Print the first record of each key, in order",
       "dedup --fpr 1e-9 -f 1 access.log",
       dedup,
       {add_input, add_seed, add_dedup}},
      {"build",
       "Build a sketch of the keys and save it",
       "build bloom -f 1 access.log -o clients.bloom",
       build,
       {add_kind, add_compatible, add_input, add_weight, add_groups, add_output, add_seed}},
      {"query",
       "For each record, print the sketch's answer, a tab and the key",
       "query paths.cm wanted.txt",
       query,
       {add_sketch, add_input, add_bounds}},
      {"filter",
       "Print the records whose key may be in a filter",
       "filter blocked.bloom -v -f 1 access.log",
       filter,
       {add_sketch, add_input, add_invert}},
  };
}

std::vector<Command> commands_on_sketches() {
  return {
      {"merge",
       "Combine saved sketches into one",
       "merge monday.hll tuesday.hll -o week.hll",
       merge,
       {add_sketches, add_output}},
      {"intersect",
       "Keep the keys that all of some Bloom filters hold",
       "intersect monday.bloom tuesday.bloom -o both.bloom",
       intersect,
       {add_two_or_more, add_output}},
      {"compare",
       "Estimate the union and the intersection of two distinct counters",
       "compare monday.hll tuesday.hll",
       compare,
       {add_two, add_confidence, add_json}},
      {"fold",
       "Shrink a Bloom filter to fit the keys that it holds",
       "fold week.bloom -o small.bloom",
       fold,
       {add_sketch, add_fold, add_output}},
      {"remove",
       "Take keys out of a cuckoo or counting filter",
       "remove blocked.cuckoo pardoned.txt -o blocked.cuckoo",
       remove,
       {add_sketch, add_input, add_output}},
      {"info",
       "Describe a saved sketch, and show what it holds",
       "info week.hll",
       info,
       {add_sketch, add_confidence, add_top_list, add_quantile_list, add_ranks, add_json}},
  };
}

std::vector<Command> other_commands() {
  return {
      {"plan",
       "Give the size and the guarantee of a sketch, from an error or a budget",
       "plan count-min --error 0.001 --queries 1000 --keys 5e6",
       plan,
       {add_kind, add_plan, add_confidence, add_json}},
      {"audit",
       "Measure a sketch's real error on the input; exit with 3 if it will not do",
       "audit count-min -f path --by status --bytes 64KB --max-error 50 --report audit.html "
       "access.log",
       audit,
       {add_kind, add_input, add_weight, add_groups, add_seed, add_audit, add_json}},
      {"import",
       "Read a sketch of Redis, PostgreSQL, DataSketches or Parquet",
       "import redis-hll visitors.bin -o visitors.hll",
       import_command,
       {add_import, add_output}},
      {"export",
       "Write a sketch for one of those systems",
       "export postgres-hll visitors.hll --hex -o visitors.txt",
       export_command,
       {add_export}},
  };
}

std::vector<Command> commands() {
  std::vector<Command> all = commands_on_keys();
  for (Command& command : commands_on_sketches()) all.push_back(std::move(command));
  for (Command& command : other_commands()) all.push_back(std::move(command));
  return all;
}

std::string version_text() {
  std::string names;
  for (const Backend backend : Backend::supported())
    names += fmt::format("{}{}", names.empty() ? "" : ", ", backend.name());
  return fmt::format("sketchline {}\nback end: {} (this CPU has {})", version(), Backend().name(),
                     names);
}

int run(int argc, char** argv) {
  // If standard input is closed, the next file to be opened would be read in its place.
  if (fcntl(STDIN_FILENO, F_GETFD) < 0) open("/dev/null", O_WRONLY);
  // A command may have a sketch to save after its reader has left.
  std::signal(SIGPIPE, SIG_IGN);

  CLI::App app("Answers questions about a stream of keys in one pass and little memory.",
               "sketchline");
  app.set_version_flag("--version", version_text, "Print the version and the back end in use");
  app.require_subcommand(0, 1);
  Settings settings;
  for (const Command& command : commands()) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    // Only the command that is named needs its options, and making them all would slow each start.
    parser.preparse_callback(
        [&parser, &settings, options = command.options](std::size_t /*count*/) {
          for (const auto add_options : options) add_options(parser, settings);
          add_backend(parser, settings);
        });
    parser.footer(fmt::format("Example: sketchline {}", command.example));
    parser.callback([&settings, action = command.run] { action(settings); });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    write_message(fmt::format("{} (see --help)", error.what()));
    return 2;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const ReaderLeft&) {
    std::signal(SIGPIPE, SIG_DFL);
    return std::raise(SIGPIPE);
  }
  if (!app.get_subcommands().empty()) return 0;
  std::fputs(app.help().c_str(), stderr);
  return 2;
}

}  // namespace
}  // namespace sketchline::cli

int main(int argc, char** argv) {
  try {
    return sketchline::cli::run(argc, argv);
  } catch (const std::exception& error) {
    sketchline::cli::write_message(error.what());
    return 1;
  }
}
