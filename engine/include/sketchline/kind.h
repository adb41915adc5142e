// The registry: one description of each kind of sketch, from which front ends build themselves.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "sketchline/backend.h"
#include "sketchline/hasher.h"
#include "sketchline/memory.h"

namespace sketchline {

class Sketch;
struct Plan;
struct PlanOptions;
struct ImportOptions;

namespace detail {
class Decoder;
}

/// What a sketch runs on. It is not saved, and never changes an answer.
struct Runtime {
  std::pmr::memory_resource* memory = system_memory();  ///< Must outlive the sketch.
  Backend backend = {};
};

using Value = std::variant<bool, std::uint64_t, double, std::string>;

/// Values for a kind's parameters, by name.
using Arguments = std::map<std::string, Value, std::less<>>;

/// One field of a kind's `Options`, under the same name.
struct Parameter {
  enum class Type : std::uint8_t { flag, count, real, word };

  std::string_view name;
  Type type;
  std::string_view help;
  /// Whether it settles the size or the error, so that a plan may choose it.
  bool sets_size = false;
};

/// One fact about a sketch, for display.
struct Property {
  std::string_view name;
  Value value;
};

/// Which of `AnySketch`'s optional calls work.
struct Abilities {
  bool weights = false;     ///< `add` with weights.
  bool membership = false;  ///< `query` gives 1 or 0.
  bool frequency = false;   ///< `query` gives a count that is never too low.
  bool distinct = false;    ///< `distinct`.
  bool top = false;         ///< `top`.
  bool quantiles = false;   ///< `quantile`. Its keys must be numbers.
  bool sample = false;      ///< `sample`.
  bool capacity = false;    ///< It fills up past the number of keys in the parameter `capacity`.
  bool removes = false;     ///< `remove`.
  bool stores_repeats = false;  ///< Each add of one key takes more room.
  bool in_place = false;        ///< A `View` can query it.
  bool merge = true;
  bool order_matters = false;  ///< Merging parts gives other bytes than adding their keys in order.
  bool any_seed = false;       ///< It merges with sketches of other seeds.
  bool timed = false;  ///< Its own calls take times. Through `AnySketch`, keys arrive at its clock.
  bool wraps = false;  ///< It holds another kind, which takes the parameters that it does not know.
  bool grouped = false;     ///< It is a `Grouped`, whose own calls take keys and give answers.
  bool foreign = false;     ///< It hashes keys as another system does, and can be exported.
  bool fixed_seed = false;  ///< It takes only the default seed.
  bool numeric = false;     ///< It takes only numbers, though it does not measure them.
};

struct Kind {
  std::string_view name;
  std::string_view class_name;
  std::string_view summary;
  std::span<const Parameter> parameters;
  /// One sketch's may differ with its parameters: see `Sketch::abilities`.
  Abilities abilities;

  /// For the library's own use: the kind's number in files, the two ways to make one, and
  /// its sizes. A kind that holds other sketches has no plan.
  std::uint16_t id;
  std::unique_ptr<Sketch> (*create)(const Arguments&, std::uint64_t seed, const Runtime&);
  std::unique_ptr<Sketch> (*decode)(detail::Decoder&);
  Plan (*plan)(Arguments, const PlanOptions&) = nullptr;
  /// Only for a foreign kind: its reader, and the kind of ours that does the same job.
  std::unique_ptr<Sketch> (*import)(std::span<const std::byte>, const ImportOptions&) = nullptr;
  const Kind* stands_for = nullptr;
};

std::span<const Kind* const> kinds() noexcept;

/// The kind with this name. Throws an error that lists the names if there is none.
const Kind& find_kind(std::string_view name);

}  // namespace sketchline
