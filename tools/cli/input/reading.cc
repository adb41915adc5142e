#include "input/reading.h"

#include <sketchline/splitter.h>

#include <cctype>
#include <charconv>

#include "failure.h"
#include "text/strings.h"

namespace sketchline::cli {
namespace {

Field parse_field(std::string_view option, std::string_view text, bool allow_times) {
  Field field;
  if (const std::size_t colon = text.rfind(':'); allow_times && colon != std::string_view::npos) {
    field.per = find_time_unit(text.substr(colon + 1));
    for (const char* other : {":second", ":week", ":month", ":year"}) {
      if (text.ends_with(other))
        fail("{} rounds a time to a minute, hour or day, not as in '{}'", option, text);
    }
    if (field.per) text = text.substr(0, colon);
  }
  if (text.size() > 2 && text.starts_with('"') && text.ends_with('"')) {
    field.name.resize(text.size());
    field.name.resize(unquote(text, field.name.data()));
    return field;
  }
  if (trimmed(text).empty()) fail("{} needs the name or number of a field", option);
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), field.position);
  if (error != std::errc{} || end != digits.end()) field.position = 0;
  if (field.position == 0 || digits == text) field.name = text;
  return field;
}

}  // namespace

std::vector<Field> parse_fields(std::string_view option, std::string_view list, bool allow_times) {
  const std::string line = std::string(list) + '\0';
  Splitter splitter;
  splitter.split(line, {.fields = Dialect::Fields::quoted, .terminator = '\0'});
  if (splitter.size() != 1) fail("{} has a quote that is not closed: {}", option, list);
  std::vector<Field> fields;
  for (std::size_t i = 0; i < splitter[0].size(); ++i)
    fields.push_back(parse_field(option, splitter[0][i], allow_times));
  return fields;
}

std::string columns_of(const std::vector<Field>& fields) {
  std::string names;
  for (const Field& field : fields)
    names.append(names.empty() ? "" : ",").append(trimmed(field.label()));
  for (char& byte : names) byte = static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));
  return names;
}

std::vector<Field> Reading::fields() const {
  std::vector<Field> all = key;
  if (all.empty() && !profile) all.emplace_back();
  if (weight) all.push_back(*weight);
  all.insert(all.end(), by.begin(), by.end());
  return all;
}

}  // namespace sketchline::cli
