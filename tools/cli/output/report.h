// Printing a sketch's answers, for the whole or for each of its groups.
#pragma once

#include <string>
#include <vector>

#include "output/views.h"

namespace sketchline::cli {

struct Report {
  std::vector<std::unique_ptr<View>> views = {};
  /// Lines of their own before the answers, and the first members of the JSON object.
  std::vector<Property> properties = {};
  /// The last members of the JSON object, which have no lines.
  std::vector<Property> details = {};

  void print(const AnySketch& sketch, const Settings& settings) const;
};

/// One line for each, or one JSON object.
void print_properties(const std::vector<Property>& properties, bool as_json);

/// On one line, valid whatever bytes its strings hold, and with no raw control character.
std::string json_text(const Json& json);

/// Counts with their bounds, by name: a row each, or a member each.
void print_counts(const std::vector<std::pair<std::string, Bounds>>& counts, bool as_json);

}  // namespace sketchline::cli
