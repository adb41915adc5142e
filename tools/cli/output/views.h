// What a sketch has to show: its count, its commonest keys, its quantiles or its sample.
#pragma once

#include <fmt/format.h>
#include <sketchline/sketchline.h>

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "output/table.h"
#include "settings.h"

namespace sketchline::cli {

using Json = nlohmann::ordered_json;

/// One answer of a sketch, as members of a JSON object or as rows of a table.
class View {
 public:
  virtual ~View() = default;

  virtual void write(const AnySketch& sketch, Json& object) = 0;
  virtual std::vector<Table::Column> columns() const = 0;
  virtual void write(const AnySketch& sketch, Table& table) = 0;
  /// Says on standard error what a reader of the answers should know.
  virtual void warn() const {}
};

/// Each borrows the settings.
std::unique_ptr<View> count_view(const Settings& settings);
std::unique_ptr<View> top_view(const Settings& settings);
std::unique_ptr<View> quantile_view(const Settings& settings);
std::unique_ptr<View> rank_view(const Settings& settings);
std::unique_ptr<View> sample_view();

/// A count as an integer, if it fits one.
inline Value whole(double count) {
  return count < 0x1p64 ? Value(static_cast<std::uint64_t>(count)) : Value(count);
}

/// `estimate`, `lower`, `upper` and `confidence`, with the counts rounded outwards to whole keys.
std::vector<Property> count_properties(const Bounds& bounds);
/// Such as "about 12 distinct keys (11 to 13, with 99% confidence)".
std::string describe_count(const Bounds& bounds);

template <class... Held>
std::string text_of(const std::variant<Held...>& value) {
  return std::visit([](const auto& held) { return fmt::to_string(held); }, value);
}
template <Numeric T>
std::string text_of(T number) {
  return fmt::to_string(number);
}

/// Sets a member to a key. Bytes that are not UTF-8 also go, exactly, into `NAME_hex`.
void put_key(Json& object, const std::string& name, const KeyValue& key);

}  // namespace sketchline::cli
