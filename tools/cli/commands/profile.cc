#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "commands/commands.h"
#include "commands/field_profile.h"
#include "failure.h"
#include "input/scan.h"
#include "output/report.h"
#include "output/streams.h"

namespace sketchline::cli {
namespace {

constexpr std::uint64_t profile_top_count = 5;

/// The fields that one lane has met.
struct alignas(64) Lane {
  std::map<std::string, FieldProfile, std::less<>> fields;
  ProfileScratch scratch;
};

struct Profile {
  std::uint64_t records = 0;
  /// In the order in which they first came.
  std::vector<std::pair<std::string, FieldProfile>> fields;
};

Profile read_profile(const Settings& settings) {
  std::vector<Lane> lanes(lanes_for(settings));
  const auto add = [&](std::size_t index, const Records& records, std::string& /*output*/) {
    Lane& lane = lanes[index];
    const Rows& rows = records.rows();
    for (std::size_t i = 0; i < rows.names.size(); ++i) {
      lane.fields.try_emplace(rows.names[i], settings)
          .first->second.add(rows.columns[i], rows, lane.scratch);
    }
  };
  Profile profile;
  std::map<std::string, std::size_t, std::less<>> places;
  const auto note_names = [&](std::size_t /*lane*/, const Records& records,
                              std::string& /*output*/) {
    profile.records += records.size();
    for (const std::string& name : records.rows().names) {
      if (places.try_emplace(name, places.size()).second)
        profile.fields.emplace_back(name, settings);
    }
    if (places.size() > max_profiled_fields) fail("{}; choose some with -f", too_many_fields());
  };
  scan(settings, {add, note_names});
  for (Lane& lane : lanes) {
    for (const auto& [name, part] : std::exchange(lane.fields, {}))
      profile.fields[places[name]].second.merge(part);
  }
  for (auto& [name, field] : profile.fields) field.finish();
  return profile;
}

void print_json(const Profile& profile, const Settings& settings) {
  Json fields = Json::array();
  for (const auto& [name, field] : profile.fields) {
    Json& object = fields.emplace_back();
    put_key(object, "name", name);
    object["missing"] = profile.records - field.present();
    count_view(settings)->write(field.distinct, object["distinct"]);
    top_view(settings)->write(field.top, object["top"]);
    if (!field.is_numeric()) continue;
    object["non_numbers"] = field.non_numbers();
    quantile_view(settings)->write(field.values, object["numbers"]);
  }
  write_output(json_text({{"records", profile.records}, {"fields", fields}}) + '\n');
}

/// In a pipe, each row starts with the field and what the row is about.
void print_rows(View& view, const AnySketch& sketch, const std::string& name, const char* about) {
  Table table(view.columns(), std::vector<std::string>(output_is_terminal() ? 0 : 2));
  table.label({name, about});
  view.write(sketch, table);
  table.flush();
}

void print_field(const std::string& name, const FieldProfile& field, std::uint64_t records,
                 const Settings& settings) {
  const std::uint64_t missing = records - field.present();
  const std::uint64_t strays = field.is_numeric() ? field.non_numbers() : 0;
  if (output_is_terminal()) {
    std::string line = "\n";
    append_printable(name, line);
    write_output(fmt::format("{}: {} missing, {}{}\n", line, missing,
                             strays != 0 ? fmt::format("{} not numbers, ", strays) : "",
                             describe_count(field.distinct.distinct(settings.confidence))));
  } else {
    Table counts({});
    counts.add({name, "records", text_of(records)});
    counts.add({name, "missing", text_of(missing)});
    if (field.is_numeric()) counts.add({name, "non_numbers", text_of(strays)});
    counts.flush();
    print_rows(*count_view(settings), field.distinct, name, "distinct");
  }
  print_rows(*top_view(settings), field.top, name, "top");
  if (field.is_numeric()) print_rows(*quantile_view(settings), field.values, name, "quantile");
}

}  // namespace

void profile(const Settings& asked) {
  Settings settings = asked;
  settings.reading.profile = true;
  settings.count = settings.count.value_or(profile_top_count);
  if (settings.reading.type)
    fail("a profile decides which fields are numbers, so it takes no --type");
  std::vector<Field>& chosen = settings.reading.key;
  for (auto field = chosen.begin(); field != chosen.end(); ++field) {
    const auto repeats = [&](const Field& other) { return other.label() == field->label(); };
    if (std::any_of(chosen.begin(), field, repeats)) fail("--field names {} twice", field->label());
  }

  const Profile profile = read_profile(settings);
  if (settings.json) {
    print_json(profile, settings);
  } else {
    if (output_is_terminal()) write_output(fmt::format("{} records\n", profile.records));
    for (const auto& [name, field] : profile.fields)
      print_field(name, field, profile.records, settings);
  }
  for (const auto& [name, field] : profile.fields) {
    if (!field.has_other_decimal_mark()) continue;
    write_message(fmt::format("{} is taken as text, but would be numbers {} --decimal-comma", name,
                              settings.reading.decimal_mark == '.' ? "with" : "without"));
  }
}

}  // namespace sketchline::cli
