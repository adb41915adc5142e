// The options that say what to read, and how.
#include "failure.h"
#include "formats/choice.h"
#include "options/options.h"
#include "options/values.h"
#include "text/numbers.h"

namespace sketchline::cli {
namespace {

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
  group(command.add_flag("--header", reading.header_is_stated, "A table's first row is its header")
            ->excludes("--no-header"));
  group(command
            .add_flag("--row-names", reading.row_names,
                      "Each row starts with a name that has no column in the header, as from R")
            ->excludes("--no-header"));
  group(command.add_flag("--backslash", reading.backslash,
                         "A table escapes quotes as \\\", as Spark and MySQL do"));
  group(add_text(command, "--comment", "CHAR", "Pass over every line that starts with this",
                 [&](const std::string& text) {
                   if (text.size() != 1) fail("--comment needs one byte, not '{}'", text);
                   reading.comment = text.front();
                 }));
  group(command.add_flag_callback(
      "--no-quotes", [&] { reading.quotes = false; }, "Quotes are plain text"));
  group(add_text(
      command, "--skip-lines", "N", "Pass over the first lines of each input, such as a title",
      [&](const std::string& text) { reading.skip_lines = parse_count("--skip-lines", text); }));
  group(command.add_flag_callback(
      "--decimal-comma", [&] { reading.decimal_mark = ','; }, "Numbers are written as 1,5"));
  group(command.add_flag("--skip-bad", reading.skip_bad,
                         "Skip and count records that are malformed or lack a field"));
}

}  // namespace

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
           [&](const std::string& format) { settings.reading.time_format.emplace(format); })
      ->needs("--by");
}

}  // namespace sketchline::cli
