// The sorts of value that options take.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>
#include <vector>

#include "settings.h"

namespace sketchline::cli {

/// Options are read as text, because CLI11 would take -1 for a huge count and 010 for eight.
CLI::Option* add_text(CLI::App& command, const std::string& names, const std::string& type,
                      const std::string& help, const std::function<void(const std::string&)>& read);

/// An option that sets `value` to what `parse(option, text)` gives.
template <class T, class Parse>
CLI::Option* add_parsed(CLI::App& command, const char* option, const char* type, const char* help,
                        T& value, Parse parse) {
  return add_text(command, option, type, help, [&value, option, parse](const std::string& text) {
    value = parse(option, text);
  });
}

double parse_probability(const char* option, const std::string& text);
/// Numbers between commas.
std::vector<double> parse_reals(const char* option, const std::string& list);

CLI::Option* add_count(CLI::App& command, Settings& settings, const std::string& help);
CLI::Option* add_file(CLI::App& command, const std::string& names, const std::string& help,
                      std::string& file);
CLI::Option* add_quantiles_to(CLI::App& command, const std::string& help,
                              std::vector<double>& quantiles);

/// An option for each of the kind's parameters. Kinds share the options that have one name.
void add_parameters(CLI::App& command, const Kind& kind, Settings& settings);

}  // namespace sketchline::cli
