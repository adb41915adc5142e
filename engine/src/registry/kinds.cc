// Finding kinds by name, and making their sketches.
#include <algorithm>
#include <array>

#include "core/sketch/factory.h"
#include "families/kinds.h"
#include "sketchline/grouped.h"
#include "sketchline/rate_limiter.h"
#include "sketchline/registry.h"

namespace sketchline {
namespace {

using detail::fail;

constexpr std::array composite_kinds{&SlidingWindow::description, &RateLimiter::description,
                                     &Grouped::description,       &ParquetBloom::description,
                                     &RedisHll::description,      &DataSketchesHll::description,
                                     &PostgresHll::description};

const Kind& find_among(std::string_view noun, AbilitySet needed, std::string_view name) {
  std::string names;
  for (const Kind* kind : kinds()) {
    if ((kind->abilities & needed) != needed) continue;
    if (kind->name == name) return *kind;
    names.append(names.empty() ? "" : ", ").append(kind->name);
  }
  fail(ErrorCode::invalid_argument, "there is no ", noun, " '", name, "'; the ", noun, "s are ",
       names);
}

std::unique_ptr<Sketch> create(const Kind& kind, const detail::Request& request) {
  if (!kind.takes_seed) detail::refuse_seed(kind.name, request.seed);
  if (!std::ranges::contains(kind.parameters, detail::inner_kind_option.name, &Parameter::name))
    return kind.factory->create(request);

  Arguments own;
  Arguments rest = request.arguments;
  for (const Parameter& parameter : kind.parameters)
    own.insert(rest.extract(std::string(parameter.name)));
  const auto inner = detail::argument<std::string>(own, detail::inner_kind_option.name);
  if (!inner) fail(ErrorCode::invalid_argument, "it needs the parameter 'of', the name of a kind");
  const auto model = create(find_kind(*inner), {rest, request.seed, request.runtime});
  return kind.factory->create({own, request.seed, request.runtime, model.get()});
}

}  // namespace

Kinds kinds() noexcept {
  static const auto all = [] {
    std::array<const Kind*, detail::stored_kinds.size()> list{};
    std::ranges::copy(composite_kinds, std::ranges::copy(detail::family_kinds(), list.begin()).out);
    return list;
  }();
  return all;
}

const Kind& find_kind(std::string_view name) { return find_among("kind", 0, name); }
const Kind& find_format(std::string_view name) {
  return find_among("format", ability_set<Foreign>, name);
}

std::optional<Value> default_of(const Kind& kind, const Parameter& parameter) {
  return parameter.field != nullptr ? kind.factory->default_of(*parameter.field) : std::nullopt;
}

std::string help_for(const Kind& kind, const Parameter& parameter) {
  const auto text_of = [](const auto& value) { return detail::join(value); };
  const std::string usual = std::visit(text_of, default_of(kind, parameter).value_or(false));
  // These stand for "not given".
  if (usual.empty() || usual == "0" || usual == "unstated" || parameter.help.contains("(default"))
    return std::string(parameter.help);
  return detail::join(parameter.help, " (default ", usual, ")");
}

template <>
detail::Accepted detail::accepted_by<AnySketch>() noexcept {
  return {nullptr, kinds()};
}

AnySketch::AnySketch(std::string_view kind, const Arguments& arguments, std::uint64_t seed,
                     const Runtime& runtime)
    : AnySketch(create(find_kind(kind), {arguments, seed, runtime})) {}

AnySketch AnySketch::build(const Kind& kind, const Keys& keys, Arguments arguments,
                           std::uint64_t seed, const Runtime& runtime) {
  if (kind.needs_capacity(arguments))
    arguments["capacity"] = std::max<std::uint64_t>(keys.size(), 1);
  AnySketch sketch(create(kind, {arguments, seed, runtime, nullptr, &keys}));
  if (sketch.has<Adding>() || sketch.has<Grouping>()) sketch.add(keys);
  return sketch;
}

AnySketch AnySketch::from_bytes(std::span<const std::byte> bytes, const Runtime& runtime) {
  return AnySketch(detail::decode(bytes, detail::accepted_by<AnySketch>(), runtime));
}

AnySketch AnySketch::load(const std::filesystem::path& path, const Runtime& runtime) {
  return AnySketch(detail::load(path, detail::accepted_by<AnySketch>(), runtime));
}

}  // namespace sketchline
