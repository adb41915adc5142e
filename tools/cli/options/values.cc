#include "options/values.h"

#include <algorithm>
#include <sstream>

#include "failure.h"
#include "text/numbers.h"

namespace sketchline::cli {
namespace {

Value parse_argument(const Parameter& parameter, const std::string& option,
                     const std::string& text) {
  if (parameter.name == "bytes") return parse_size(option, text);
  if (parameter.type == Parameter::Type::count) return parse_count(option, text);
  if (parameter.type == Parameter::Type::real) return parse_real(option, text);
  return text;
}

}  // namespace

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

CLI::Option* add_count(CLI::App& command, Settings& settings, const std::string& help) {
  return add_text(command, "-n", "N", help, [&](const std::string& text) {
    settings.count = parse_count("-n", text);
    if (settings.count == 0 || settings.count > 1e9) fail("-n needs 1 to 1e9, not {}", text);
  });
}

CLI::Option* add_file(CLI::App& command, const std::string& names, const std::string& help,
                      std::string& file) {
  return add_text(command, names, "FILE", help, [&file, names](const std::string& path) {
    if (path.empty() || path == "-")
      fail("{} needs the name of a file", names.substr(names.find("--")));
    file = path;
  });
}

std::vector<double> parse_reals(const char* option, const std::string& list) {
  std::vector<double> values;
  std::istringstream items(list + ",");
  for (std::string text; std::getline(items, text, ',');)
    values.push_back(parse_real(option, text));
  return values;
}

CLI::Option* add_quantiles_to(CLI::App& command, const std::string& help,
                              std::vector<double>& quantiles) {
  return add_text(command, "-q,--quantiles", "LIST", help, [&](const std::string& list) {
    for (const double q : quantiles = parse_reals("--quantiles", list)) {
      if (!(q >= 0 && q <= 1))
        fail("--quantiles needs values from 0 to 1, such as 0.99, not {}", q);
    }
  });
}

void add_parameters(CLI::App& command, const Kind& kind, Settings& settings) {
  for (const Parameter& parameter : kind.parameters) {
    const std::string name(parameter.name);
    std::string option = "--" + name;
    std::replace(option.begin(), option.end(), '_', '-');
    const std::string help = fmt::format("{}: {}", kind.name, help_for(kind, parameter));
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

}  // namespace sketchline::cli
