#include "output/views.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "output/streams.h"

namespace sketchline::cli {
namespace {

using enum Table::Column::Sort;

std::array<Value, 3> whole_counts(const Bounds& bounds) {
  return {whole(std::round(bounds.estimate)), whole(std::floor(bounds.lower)),
          whole(std::ceil(bounds.upper))};
}

/// The estimate and its bounds, to a thousandth of their width. The bounds round outwards.
std::array<std::string, 3> rounded(const Bounds& bounds) {
  const double scale = std::min(bounds.upper - bounds.lower, std::abs(bounds.estimate));
  if (!(scale > 1e-6 && scale > 1e-9 * std::abs(bounds.estimate) && scale < 1e15))
    return {text_of(bounds.estimate), text_of(bounds.lower), text_of(bounds.upper)};
  const int decimals = std::max(3 - static_cast<int>(std::floor(std::log10(scale))), 0);
  const double unit = std::pow(10, decimals);
  // Whole numbers print far faster than reals, and there may be a million groups.
  const auto text = [&](double units) {
    std::string digits = fmt::format_int(static_cast<std::int64_t>(std::abs(units))).str();
    if (decimals != 0) {
      digits.insert(0, std::max(decimals + 1 - static_cast<int>(digits.size()), 0), '0');
      digits.insert(digits.size() - decimals, 1, '.');
    }
    return units < 0 ? '-' + digits : digits;
  };
  return {text(std::round(bounds.estimate * unit)), text(std::floor(bounds.lower * unit)),
          text(std::ceil(bounds.upper * unit))};
}

void put_properties(Json& object, const std::vector<Property>& properties,
                    std::initializer_list<std::string_view> names) {
  for (const Property& property : properties) {
    if (std::find(names.begin(), names.end(), property.name) == names.end()) continue;
    std::visit([&](const auto& value) { object[std::string(property.name)] = value; },
               property.value);
  }
}

class CountView final : public View {
 public:
  explicit CountView(const Settings& settings) : confidence_(settings.confidence) {}

  void write(const AnySketch& sketch, Json& object) override {
    put_properties(object, count_properties(sketch.distinct(confidence_)),
                   {"estimate", "lower", "upper", "confidence"});
  }
  std::vector<Table::Column> columns() const override {
    return {{"distinct"}, {"lower"}, {"upper"}, {"", bar}};
  }
  void write(const AnySketch& sketch, Table& table) override {
    const Bounds bounds = sketch.distinct(confidence_);
    const auto [estimate, lower, upper] = whole_counts(bounds);
    table.add({text_of(estimate), text_of(lower), text_of(upper)}, bounds.estimate);
  }

 private:
  double confidence_;
};

class TopView final : public View {
 public:
  explicit TopView(const Settings& settings) : settings_(settings) {}

  void write(const AnySketch& sketch, Json& object) override {
    const TopKeys top = list(sketch);
    Json& items = object["items"] = Json::array();
    for (const auto& [key, count] : top.items) {
      Json& item = items.emplace_back();
      put_key(item, "key", key);
      item["estimate"] = count.estimate;
      item["lower"] = count.lower;
      item["upper"] = count.upper;
    }
    object["others_upper"] = top.others_upper;
    object["separated"] = top.separated;
    object["total"] = sketch.total();
  }
  std::vector<Table::Column> columns() const override {
    return {{"count"}, {"lower"}, {"upper"}, {"", bar}, {"key", text}};
  }
  void write(const AnySketch& sketch, Table& table) override {
    for (const auto& [key, count] : list(sketch).items) {
      table.add({text_of(count.estimate), text_of(count.lower), text_of(count.upper), text_of(key)},
                static_cast<double>(count.estimate));
    }
  }
  void warn() const override {
    if (unclear_lists_ == 0) return;
    write_message(fmt::format(
        "{}the bounds do not separate these keys from the rest, which may have counts of up to {}",
        lists_ == 1 ? "" : fmt::format("in {} of {} groups, ", unclear_lists_, lists_),
        others_upper_));
  }

 private:
  TopKeys list(const AnySketch& sketch) {
    const auto avoid =
        settings_.certain ? TopK::Avoid::false_positives : TopK::Avoid::false_negatives;
    TopKeys top = settings_.share ? sketch.require<HeavyHitters>().above(*settings_.share, avoid)
                                  : sketch.top(settings_.count.value_or(default_top_count));
    ++lists_;
    if (!top.separated) {
      ++unclear_lists_;
      others_upper_ = std::max(others_upper_, top.others_upper);
    }
    return top;
  }

  const Settings& settings_;
  std::uint64_t lists_ = 0;
  std::uint64_t unclear_lists_ = 0;
  std::uint64_t others_upper_ = 0;
};

/// A sketch without values has no answers.
std::span<const double> asked_of(const AnySketch& sketch, std::span<const double> questions) {
  return questions.first(sketch.total() != 0 ? questions.size() : 0);
}

class QuantileView final : public View {
 public:
  explicit QuantileView(const Settings& settings) : quantiles_(settings.quantiles) {
    for (const double q : quantiles_) labels_.push_back(text_of(q));
  }

  void write(const AnySketch& sketch, Json& object) override {
    Json& items = object["quantiles"] = Json::array();
    for (const double q : asked_of(sketch, quantiles_)) {
      const Bounds value = sketch.quantile(q);
      Json& item = items.emplace_back();
      item["q"] = q;
      item["value"] = value.estimate;
      item["lower"] = value.lower;
      item["upper"] = value.upper;
    }
    put_properties(object, sketch.properties(), {"count", "min", "max", "relative_error"});
  }
  std::vector<Table::Column> columns() const override {
    return {{"q"}, {"value"}, {"lower"}, {"upper"}, {"", bar}};
  }
  void write(const AnySketch& sketch, Table& table) override {
    auto label = labels_.begin();
    for (const double q : asked_of(sketch, quantiles_)) {
      const Bounds bounds = sketch.quantile(q);
      const auto [value, lower, upper] = rounded(bounds);
      table.add({*label++, value, lower, upper}, bounds.estimate);
    }
  }

 private:
  const std::vector<double>& quantiles_;
  std::vector<std::string> labels_;
};

class RankView final : public View {
 public:
  explicit RankView(const Settings& settings) : values_(settings.ranks) {}

  void write(const AnySketch& sketch, Json& object) override {
    Json& items = object["ranks"] = Json::array();
    for (const double value : asked_of(sketch, values_)) {
      const Bounds rank = sketch.rank(value);
      items.push_back({{"value", value},
                       {"rank", rank.estimate},
                       {"lower", rank.lower},
                       {"upper", rank.upper}});
    }
  }
  std::vector<Table::Column> columns() const override {
    return {{"value"}, {"rank"}, {"lower"}, {"upper"}, {"", bar}};
  }
  void write(const AnySketch& sketch, Table& table) override {
    for (const double value : asked_of(sketch, values_)) {
      const Bounds bounds = sketch.rank(value);
      const auto [rank, lower, upper] = rounded(bounds);
      table.add({text_of(value), rank, lower, upper}, bounds.estimate);
    }
  }

 private:
  const std::vector<double>& values_;
};

/// JSON has no infinity or NaN, so such a key is written as text.
Json key_json(const KeyValue& key) {
  const auto* real = std::get_if<double>(&key);
  if (real != nullptr && !std::isfinite(*real)) return text_of(key);
  return std::visit([](const auto& held) { return Json(held); }, key);
}

class SampleView final : public View {
 public:
  void write(const AnySketch& sketch, Json& object) override {
    Json& items = object["sample"] = Json::array();
    for (const KeyValue& key : sketch.sample()) items.push_back(key_json(key));
    object["total"] = sketch.total();
  }
  std::vector<Table::Column> columns() const override { return {{"", text}}; }
  void write(const AnySketch& sketch, Table& table) override {
    for (const KeyValue& key : sketch.sample()) table.add({text_of(key)});
  }
};

}  // namespace

std::unique_ptr<View> count_view(const Settings& settings) {
  return std::make_unique<CountView>(settings);
}
std::unique_ptr<View> top_view(const Settings& settings) {
  return std::make_unique<TopView>(settings);
}
std::unique_ptr<View> quantile_view(const Settings& settings) {
  return std::make_unique<QuantileView>(settings);
}
std::unique_ptr<View> rank_view(const Settings& settings) {
  return std::make_unique<RankView>(settings);
}
std::unique_ptr<View> sample_view() { return std::make_unique<SampleView>(); }

std::vector<Property> count_properties(const Bounds& bounds) {
  const auto [estimate, lower, upper] = whole_counts(bounds);
  return {{"estimate", estimate},
          {"lower", lower},
          {"upper", upper},
          {"confidence", bounds.confidence}};
}

std::string describe_count(const Bounds& bounds) {
  const auto [estimate, lower, upper] = whole_counts(bounds);
  return fmt::format("about {} distinct keys ({} to {}, with {:g}% confidence)", text_of(estimate),
                     text_of(lower), text_of(upper), 100 * bounds.confidence);
}

void put_key(Json& object, const std::string& name, const KeyValue& key) {
  object[name] = key_json(key);
  const auto* bytes = std::get_if<std::string>(&key);
  if (bytes == nullptr || simdjson::validate_utf8(*bytes)) return;
  const std::span digits(reinterpret_cast<const unsigned char*>(bytes->data()), bytes->size());
  object[name + "_hex"] = fmt::format("{:02x}", fmt::join(digits, ""));
}

}  // namespace sketchline::cli
