// Count-Min as front ends and files see it.
#include <algorithm>
#include <array>

#include "count_min/sizing.h"
#include "format/codec.h"
#include "plan/planning.h"
#include "sketchline/count_min.h"
#include "sketchline/kernels/memory.h"

namespace sketchline {
namespace {

using enum Parameter::Type;

/// In the order of `CountMin::Update`.
constexpr std::array<std::string_view, 2> update_names{"conservative", "plain"};

constexpr std::array parameters{
    Parameter{"epsilon", real, "the error, as a share of the total count (default 0.0001)", true},
    Parameter{"delta", real, "the chance that an estimate has a greater error (default 0.01)"},
    Parameter{"bytes", count, "the size, in place of epsilon", true},
    Parameter{"width", count, "counters per row, in place of epsilon", true},
    Parameter{"depth", count, "the number of rows", true},
    Parameter{"top", count, "also keep this many of the hottest keys"},
    detail::layout_parameter,
    Parameter{"update", word, "conservative (the default) or plain"},
    Parameter{"wide", flag, "start with 64-bit counters"},
};

CountMin::Options options_of(const Arguments& arguments, std::uint64_t seed = default_seed,
                             const Runtime& runtime = {}) {
  return {
      .epsilon = detail::real_argument(arguments, "epsilon"),
      .delta = detail::real_argument(arguments, "delta"),
      .bytes = detail::count_argument(arguments, "bytes"),
      .width = detail::count_argument(arguments, "width"),
      .depth = detail::count_argument(arguments, "depth"),
      .top = detail::count_argument(arguments, "top").value_or(0),
      .seed = seed,
      .layout = detail::layout_argument(arguments),
      .update =
          static_cast<CountMin::Update>(detail::choice_argument(arguments, "update", update_names)),
      .wide = detail::flag_argument(arguments, "wide"),
      .memory = runtime.memory,
      .backend = runtime.backend,
  };
}

std::unique_ptr<Sketch> create(const Arguments& arguments, std::uint64_t seed,
                               const Runtime& runtime) {
  return std::make_unique<CountMin>(options_of(arguments, seed, runtime));
}

Plan plan_sketch(Arguments arguments, const PlanOptions& options) {
  if (!arguments.contains("bytes") && !arguments.contains("width"))
    arguments.try_emplace("epsilon", options.error.value_or(count_min::default_epsilon));
  if (options.confidence != default_confidence &&
      !arguments.try_emplace("delta", 1 - options.confidence).second)
    detail::fail(ErrorCode::invalid_argument, "give only one of confidence and delta");
  const double delta = detail::risk_of_each(options, count_min::plan(options_of(arguments)).delta);
  if (options.queries != 1) arguments["delta"] = delta;
  const CountMin::Plan sized = count_min::plan(options_of(arguments));
  const kernels::CountMinShape& shape = sized.shape;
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
double share_in_use(const detail::Buffer& table, std::size_t counters) {
  std::size_t used = 0;
  for (std::size_t i = 0; i < counters; ++i)
    used += kernels::load<Counter>(table.data<void>(), i) != 0 ? 1 : 0;
  return static_cast<double>(used) / static_cast<double>(counters);
}

}  // namespace

constinit const Kind CountMin::description{
    .name = "count-min",
    .class_name = "CountMin",
    .summary = "how often was this key seen? May count too high, but never too low",
    .parameters = parameters,
    .abilities =
        {.weights = true, .frequency = true, .top = true, .in_place = true, .order_matters = true},
    .id = 2,
    .create = create,
    .decode = decode,
    .plan = plan_sketch,
};

Abilities CountMin::abilities() const noexcept {
  Abilities own = description.abilities;
  own.top = hottest_.has_value();
  own.order_matters = own.top || rule_ == Update::conservative;
  return own;
}

std::vector<Property> CountMin::properties() const {
  return {{"layout", detail::name_of(layout())},
          {"update", std::string(update_names[static_cast<std::size_t>(rule_)])},
          {"width", std::uint64_t{width()}},
          {"depth", std::uint64_t{depth()}},
          {"wide", wide_},
          {"top", std::uint64_t{hottest_count()}},
          {"epsilon", epsilon()},
          {"delta", delta_},
          {"total", total_}};
}

Health CountMin::examine(double /*confidence*/) const {
  return {.fill = (wide_ ? share_in_use<std::uint64_t>
                         : share_in_use<std::uint32_t>)(table_, shape_.counters()),
          .error_bound = std::floor(epsilon() * static_cast<double>(total_))};
}

void CountMin::encode(detail::Encoder& out) const {
  out.put(total_);
  out.put(delta_);
  out.put(shape_.width);
  out.put(shape_.depth);
  out.put(shape_.blocked);
  out.put(rule_ == Update::plain);
  out.put(wide_);
  out.put(static_cast<std::uint32_t>(hottest_count()));
  if (hottest_) hottest_->encode(out.state());
  out.borrow_state(table_.as<std::byte>().first(count_min::table_bytes(shape_, wide_)));
}

std::unique_ptr<Sketch> CountMin::decode(detail::Decoder& in) {
  const auto total = in.get<std::uint64_t>();
  const auto delta = in.get<double>();
  const auto width = in.get<std::uint32_t>();
  const auto depth = in.get<std::uint32_t>();
  const auto shape = count_min::shape_of(width, depth, in.get_flag());
  const Update update = in.get_flag() ? Update::plain : Update::conservative;
  const bool wide = in.get_flag();
  const auto top = in.get<std::uint32_t>();
  detail::require_sound(shape && top <= detail::KeyTable::max_capacity, "its sizes are impossible");
  detail::require_sound(delta > 0 && delta < 1, "its delta is impossible");
  detail::Reader state(in.state());
  const auto table = state.get_bytes(count_min::table_bytes(*shape, wide));
  detail::require_sound(top != 0 || state.at_end(), "its sizes do not agree");

  auto sketch = std::make_unique<CountMin>(
      CountMin({*shape, delta, update, wide, top}, in.seed(), in.runtime(), in.keep(table)));
  if (top != 0) sketch->hottest_->decode(state, sketch->hasher(), total);
  sketch->total_ = total;
  sketch->prepare_for(total);
  if (in.borrows()) return sketch;

  // Overflow is ruled out by watching the total, so no counter may be above it.
  const auto within_total = [total]<class Counter>(std::span<Counter> counters) {
    const auto most = static_cast<Counter>(std::min<std::uint64_t>(total, ~Counter{0}));
    // No early exit, so that the compiler vectorises the scan.
    Counter above = 0;
    for (const Counter counter : counters) above |= counter > most ? 1 : 0;
    return above == 0;
  };
  detail::require_sound(wide ? within_total(sketch->table_.as<std::uint64_t>())
                             : within_total(sketch->table_.as<std::uint32_t>()),
                        "a counter is above the total");
  return sketch;
}

}  // namespace sketchline
