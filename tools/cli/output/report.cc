#include "output/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "output/streams.h"

namespace sketchline::cli {
namespace {

void put(Json& object, const std::vector<Property>& properties) {
  for (const Property& property : properties) {
    std::visit([&](const auto& value) { object[std::string(property.name)] = value; },
               property.value);
  }
}

void print_json(const Report& report, const AnySketch& sketch) {
  const auto answer = [&](const AnySketch& part, Json& object) {
    for (const auto& view : report.views) view->write(part, object);
  };
  const auto* const groups = sketch->as<Grouping>();
  Json object = Json::object();
  put(object, report.properties);
  if (groups == nullptr) answer(sketch, object);
  put(object, report.details);
  if (groups == nullptr) return write_output(json_text(object) + '\n');

  // The groups are written as they come, since all their objects together could fill the memory.
  object["groups"] = Json::array();
  std::string text = json_text(object);
  text.resize(text.size() - std::string_view("]}").size());
  const char* separator = "";
  groups->for_each([&](const Key& name, const AnySketch& part) {
    object.clear();
    put_key(object, "group", name.value());
    answer(part, object);
    text.append(std::exchange(separator, ",")).append(json_text(object));
    if (text.size() > 1 << 16) write_output(std::exchange(text, {}));
  });
  write_output(text + "]}\n");
}

std::string group_title(const Reading& reading) {
  std::vector<std::string> names;
  names.reserve(reading.by.size());
  for (const Field& field : reading.by)
    names.push_back(field.position != 0 ? "field " + field.label() : field.name);
  return names.empty() ? "group" : fmt::to_string(fmt::join(names, ","));
}

void print_view(View& view, const AnySketch& sketch, const Settings& settings) {
  const auto* const groups = sketch->as<Grouping>();
  Table table(view.columns(),
              std::vector(groups != nullptr ? 1 : 0, group_title(settings.reading)));
  if (groups == nullptr) {
    view.write(sketch, table);
  } else {
    groups->for_each([&](const Key& name, const AnySketch& part) {
      table.label({text_of(name.value())});
      view.write(part, table);
    });
  }
  table.flush();
}

void print_text(const Report& report, const AnySketch& sketch, const Settings& settings) {
  print_properties(report.properties, false);
  for (const auto& view : report.views) {
    if (!report.properties.empty() || view != report.views.front()) write_output("\n");
    print_view(*view, sketch, settings);
  }
}

}  // namespace

void print_properties(const std::vector<Property>& properties, bool as_json) {
  if (as_json) {
    Json object = Json::object();
    put(object, properties);
    return write_output(json_text(object) + '\n');
  }
  Table lines({{"", Table::Column::Sort::text}, {"", Table::Column::Sort::text}});
  for (const Property& property : properties) lines.add({property.name, text_of(property.value)});
  lines.flush();
}

void print_counts(const std::vector<std::pair<std::string, Bounds>>& counts, bool as_json) {
  Json object = Json::object();
  Table table({{"", Table::Column::Sort::text}, {"distinct"}, {"lower"}, {"upper"}});
  for (const auto& [name, bounds] : counts) {
    const std::vector<Property> count = count_properties(bounds);
    put(object[name], count);
    if (!as_json)
      table.add({name, text_of(count[0].value), text_of(count[1].value), text_of(count[2].value)});
  }
  as_json ? write_output(json_text(object) + '\n') : table.flush();
}

std::string json_text(const Json& json) {
  const auto dump = [&](bool ascii) {
    return json.dump(-1, ' ', ascii, Json::error_handler_t::replace);
  };
  // JSON itself lets the controls from 0x7F to 0x9F stand.
  std::string text = dump(false);
  std::string shown;
  append_printable(text, shown);
  return shown.size() == text.size() ? text : dump(true);
}

void Report::print(const AnySketch& sketch, const Settings& settings) const {
  if (settings.json) {
    print_json(*this, sketch);
  } else {
    print_text(*this, sketch, settings);
  }
  for (const auto& view : views) view->warn();
}

}  // namespace sketchline::cli
