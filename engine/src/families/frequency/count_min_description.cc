// Count-Min as front ends and files see it.
#include <algorithm>
#include <array>

#include "core/sketch/planning.h"
#include "families/frequency/count_min_sizing.h"
#include "sketchline/count_min.h"
#include "sketchline/kernels/memory.h"

namespace sketchline {

template <>
struct detail::Choices<CountMin::Update> {
  static constexpr std::array<std::string_view, 2> names{"conservative", "plain"};
};

namespace {

using Options = CountMin::Options;
constexpr std::array parameters{
    detail::option<&Options::epsilon>("epsilon",
                                      "the error, as a share of the total count (default 0.0001)",
                                      Parameter::Role::sets_size),
    detail::option<&Options::delta>(
        "delta", "the chance that an estimate has a greater error (default 0.01)"),
    detail::option<&Options::bytes>("bytes", "the size, in place of epsilon",
                                    Parameter::Role::sets_size),
    detail::option<&Options::width>("width", "counters per row, in place of epsilon",
                                    Parameter::Role::sets_size),
    detail::option<&Options::depth>("depth", "the number of rows", Parameter::Role::sets_size),
    detail::option<&Options::top>("top", "also keep this many of the hottest keys"),
    detail::layout_option<Options>,
    detail::option<&Options::update>("update", "conservative or plain"),
    detail::option<&Options::wide>("wide", "start with 64-bit counters"),
};

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  if (!arguments.contains("bytes") && !arguments.contains("width"))
    arguments.try_emplace("epsilon", options.error.value_or(count_min::default_epsilon));
  if (options.confidence != default_confidence &&
      !arguments.try_emplace("delta", 1 - options.confidence).second)
    detail::fail(ErrorCode::invalid_argument, "give only one of confidence and delta");
  Options sized = detail::options_of<CountMin>(arguments);
  count_min::form_for(sized);  // Checks them as they were given.
  const double delta =
      detail::risk_of_each(options, sized.delta.value_or(count_min::default_delta));
  if (options.queries != 1) arguments["delta"] = *(sized.delta = delta);
  const kernels::CountMinShape shape = count_min::form_for(sized).shape;
  const double epsilon = count_min::epsilon_of(shape, delta);
  const std::size_t table = count_min::table_bytes(shape, sized.wide);
  return {.arguments = std::move(arguments),
          .shape = {{"layout", detail::name_of(shape.blocked ? Layout::blocked : Layout::classic)},
                    {"width", std::uint64_t{shape.width}},
                    {"depth", std::uint64_t{shape.depth}},
                    {"epsilon", epsilon},
                    {"delta", delta}},
          .guarantee = {Guarantee::Measure::over_count, epsilon, delta},
          .bytes = table + detail::KeyTable::peak_bytes(sized.top, options.key_bytes),
          .cache_lines = std::min<std::size_t>(
              shape.blocked && !sized.wide ? shape.depth / 2 : shape.depth, table / 64),
          .textbook_bytes = std::ceil(std::numbers::e / epsilon) * std::ceil(-std::log(delta)) *
                            (sized.wide ? 8 : 4)};
}

/// A view's counters may lie at any address.
template <class Counter>
double share_in_use(const detail::CountMinTable& table) {
  const std::size_t counters = table.shape().counters();
  std::size_t used = 0;
  for (std::size_t i = 0; i < counters; ++i)
    used += kernels::load<Counter>(table.counters(), i) != 0 ? 1 : 0;
  return static_cast<double>(used) / static_cast<double>(counters);
}

}  // namespace

constinit const Kind CountMin::description = detail::describe<CountMin, decode, plan_sketch>({
    .name = "count-min",
    .class_name = "CountMin",
    .summary = "how often was this key seen? May count too high, but never too low",
    .parameters = parameters,
});

std::vector<Property> CountMin::properties() const {
  return {{"layout", detail::name_of(layout())},
          {"update", detail::name_of(update())},
          {"width", std::uint64_t{width()}},
          {"depth", std::uint64_t{depth()}},
          {"wide", wide()},
          {"top", std::uint64_t{hottest_count()}},
          {"epsilon", epsilon()},
          {"delta", delta_},
          {"total", total()}};
}

Health CountMin::health(double /*confidence*/) const {
  return {.fill = (wide() ? share_in_use<std::uint64_t> : share_in_use<std::uint32_t>)(table_),
          .error_bound = std::floor(epsilon() * static_cast<double>(total()))};
}

void CountMin::encode(detail::Encoder& out) const {
  out.put(total());
  out.put(delta_);
  out.put(width());
  out.put(depth());
  out.put(table_.shape().blocked);
  out.put(update() == Update::plain);
  out.put(wide());
  out.put(static_cast<std::uint32_t>(hottest_count()));
  if (hottest_) hottest_->encode(out.state());
  out.borrow_state({static_cast<const std::byte*>(table_.counters()),
                    count_min::table_bytes(table_.shape(), wide())});
}

std::unique_ptr<Sketch> CountMin::decode(detail::Decoder& in) {
  const auto total = in.get<std::uint64_t>();
  const auto delta = in.get<double>();
  const auto width = in.get<std::uint32_t>();
  const auto depth = in.get<std::uint32_t>();
  const auto shape = count_min::shape_of(width, depth, in.get_flag());
  const bool plain = in.get_flag();
  const bool wide = in.get_flag();
  const auto top = in.get<std::uint32_t>();
  detail::require_sound(shape && top <= detail::KeyTable::max_capacity, "its sizes are impossible");
  detail::require_sound(delta > 0 && delta < 1, "its delta is impossible");
  detail::ByteReader state(in.state());
  const auto table = state.get_bytes(count_min::table_bytes(*shape, wide));
  detail::require_sound(top != 0 || state.at_end(), "its sizes do not agree");

  const Hasher hasher(in.seed(), in.runtime().backend);
  auto sketch = std::make_unique<CountMin>(
      detail::CountMinTable({*shape, plain, wide}, hasher.backend(), in.keep(table), total), hasher,
      delta);
  sketch->keep_hottest(top, in.runtime().memory);
  if (top != 0) sketch->hottest_->decode(state, hasher, total);
  if (in.borrows()) return sketch;

  // Overflow is ruled out by watching the total, so no counter may be above it.
  const auto within_total = [&]<class Counter>(Counter /*type*/) {
    const std::span counters(static_cast<const Counter*>(sketch->table_.counters()),
                             table.size() / sizeof(Counter));
    const auto most = static_cast<Counter>(std::min<std::uint64_t>(total, ~Counter{0}));
    // No early exit, so that the compiler vectorises the scan.
    Counter above = 0;
    for (const Counter counter : counters) above |= counter > most ? 1 : 0;
    return above == 0;
  };
  detail::require_sound(wide ? within_total(std::uint64_t{}) : within_total(std::uint32_t{}),
                        "a counter is above the total");
  return sketch;
}

}  // namespace sketchline
