// How a `Kind` is derived from its class.
#pragma once

#include <memory>

#include "core/sketch/options.h"
#include "core/sketch/storage.h"
#include "sketchline/guarantee.h"

namespace sketchline {
struct ImportOptions;
}

namespace sketchline::detail {

/// All that a sketch can be made from.
struct Request {
  const Arguments& arguments;
  std::uint64_t seed;
  const Runtime& runtime;
  /// For a kind that holds another.
  const Sketch* model = nullptr;
  /// For a kind that is built from all its keys at once.
  const Keys* keys = nullptr;
};

struct Factory {
  std::unique_ptr<Sketch> (*create)(const Request&);
  std::optional<Value> (*default_of)(const Field&);
  std::unique_ptr<Sketch> (*decode)(Decoder&);
  /// These two may be null.
  Plan (*plan)(Arguments, const PlanOptions&);
  std::unique_ptr<Sketch> (*import)(std::span<const std::byte>, const ImportOptions&);
};

/// Throws unless it is the default.
void refuse_seed(std::string_view kind, std::uint64_t seed);

template <class Self>
concept HoldsAnother = std::constructible_from<Self, const Sketch&, typename Self::Options>;

template <class Self>
std::unique_ptr<Sketch> create(const Request& request) {
  const auto options = options_of<Self>(request.arguments, request.seed, request.runtime);
  if constexpr (HoldsAnother<Self>) {
    return std::make_unique<Self>(*request.model, options);
  } else if constexpr (std::constructible_from<Self, const Keys&, typename Self::Options>) {
    if (request.keys == nullptr) refuse(Self::description, "is built from all its keys at once");
    return std::make_unique<Self>(*request.keys, options);
  } else {
    return std::make_unique<Self>(options);
  }
}

template <class Self, auto Decode, auto MakePlan, auto Import>
constexpr Factory factory{create<Self>,
                          [](const Field& field) {
                            const typename Self::Options defaults;
                            return field.get(&defaults);
                          },
                          Decode, MakePlan, Import};

/// Completes a description. `kind.abilities` has only those that it passes on from another sketch.
template <class Self, auto Decode, auto MakePlan = nullptr, auto Import = nullptr>
constexpr Kind describe(Kind kind) noexcept {
  kind.abilities |= Abilities::implemented_by<Self>;
  kind.takes_seed =
      HoldsAnother<Self> || requires(typename Self::Options options) { options.seed; };
  kind.has_plan = !std::is_null_pointer_v<decltype(MakePlan)>;
  kind.factory = &factory<Self, Decode, MakePlan, Import>;
  return kind;
}

}  // namespace sketchline::detail
