#include "sketchline/grouped.h"

#include <array>

#include "composites/grouped/groups.h"
#include "core/format/stored_keys.h"
#include "core/keys/chunks.h"
#include "core/keys/rows.h"
#include "core/keys/weights.h"
#include "core/sketch/factory.h"
#include "core/sketch/shard.h"
#include "families/kinds.h"

namespace sketchline {
namespace {

using detail::fail;
using detail::Group;
using detail::GroupModel;
using detail::Groups;
using detail::require_sound;

constexpr std::size_t chunk_size = 256;
constexpr std::size_t max_by_bytes = 4096;
/// Fewer rows of one group than this do not repay a batch call.
constexpr std::size_t min_run = 12;

/// A list counts the repeats of a key, so they must act as a weight does, or not at all.
template <class SketchOrKind>
bool fits_in_group(const SketchOrKind& inner) {
  return (inner.template has<Cardinality>() || inner.template has<HeavyHitters>() ||
          inner.template has<Quantiles>()) &&
         inner.template has<Sharded>() && !inner.template has<Membership>() &&
         !inner.template has<Foreign>();
}

AnySketch empty_model(const Sketch& model, std::pmr::memory_resource* memory) {
  if (!fits_in_group(model)) {
    fail(ErrorCode::unsupported, "a sketch of kind ", model.kind().name,
         " cannot be grouped; only those of distinct counts, top keys and quantiles can");
  }
  return detail::empty_copy(model, memory);
}

void require_plain(const Keys& keys) {
  detail::require_originals(keys);
  if (keys.kinds().hashes) fail(ErrorCode::unsupported, "groups need keys, not their hashes");
}

bool same_key(const KeyRef& a, const KeyRef& b) {
  if (a.is_number() != b.is_number()) return false;
  if (a.is_number()) return a.number() == b.number();
  return a.text().size() == b.text().size() &&
         detail::same_bytes(a.text().data(), b.text().data(), a.text().size());
}

std::size_t text_size(const KeyRef& key) { return key.is_number() ? 0 : key.text().size(); }

/// Adds up to `chunk_size` rows. Neighbours often share a group, as in a log that is grouped by
/// time, so each run of them is looked up once.
void add_chunk(Groups& all, const GroupModel& model, const Keys& groups, const Keys& keys,
               const std::uint64_t* weights) {
  detail::Scratch<Key> names;
  detail::Scratch<Key> rows;
  detail::read_keys(groups, 0, {names.data(), groups.size()});
  detail::read_keys(keys, 0, {rows.data(), keys.size()});
  std::array<std::uint64_t, chunk_size> hashes;
  std::array<std::pair<std::uint16_t, std::uint16_t>, chunk_size> runs;
  std::size_t count = 0;
  for (std::size_t end = 0; end < keys.size();) {
    const std::size_t first = end++;
    if (groups.is_null(first) || keys.is_null(first)) continue;
    while (end < keys.size() && !groups.is_null(end) && same_key(names[end], names[first])) ++end;
    hashes[count] = model.sketch->hasher().hash(names[first]).bits;
    runs[count++] = {first, end};
  }
  all.prefetch({hashes.data(), count});

  const auto add_to = [&](Group& group, std::size_t row, std::size_t end) {
    for (; row < end; ++row) {
      const std::uint64_t* const rest = weights != nullptr ? weights + row : nullptr;
      if (end - row >= min_run && group.add_run(keys.slice(row, end - row), rest)) return;
      if (!keys.is_null(row)) group.add(model, rows[row], rest != nullptr ? *rest : 1);
    }
  };
  for (std::size_t run = 0; run < count; ++run) {
    const auto [first, end] = runs[run];
    if (Group* const known = all.find(hashes[run], names[first])) {
      add_to(*known, first, end);
    } else {
      Group group(model);
      add_to(group, first, end);
      all.reserve(1, text_size(names[first]));
      all.insert(hashes[run], names[first], std::move(group));
    }
  }
}

using Options = Grouped::Options;
constexpr std::array parameters{
    detail::inner_kind_option,
    detail::option<&Options::label>("label", "what the groups are; only equal labels merge"),
    detail::option<&Options::by>("by", "the columns that name them; different ones do not merge"),
};

}  // namespace

constinit const Kind Grouped::description = detail::describe<Grouped, decode>({
    .name = "grouped",
    .class_name = "Grouped",
    .summary = "a distinct count, top keys or quantiles for each group",
    .parameters = parameters,
});

Grouped::Grouped(const Sketch& model) : Grouped(model, Options{}) {}

Grouped::Grouped(const Sketch& model, const Options& options)
    : SketchOf(model.seed(), model.backend()),
      model_(empty_model(model, options.memory)),
      groups_(std::make_unique<Groups>(options.memory)),
      label_(options.label) {
  detail::require_within("the length of the label", label_.size(), 0, UINT8_MAX);
  set_by(options.by);
}

KeyKinds Grouped::name_kinds() const noexcept { return groups_->name_kinds(); }

void Grouped::set_by(std::string columns) {
  detail::require_within("the length of by", columns.size(), 0, max_by_bytes);
  by_ = std::move(columns);
}

Grouped::Grouped(const Grouped& other)
    : SketchOf(other),
      model_(other.model_),
      groups_(std::make_unique<Groups>(system_memory())),
      label_(other.label_),
      by_(other.by_),
      total_(other.total_) {
  const GroupModel model{model_, system_memory()};
  for (const Groups::Named& named : other.groups_->all()) {
    const Key name = other.groups_->name(named);
    groups_->reserve(1, text_size(name));
    groups_->insert(hash_of(name), name, Group(model, named.group));
  }
}

Grouped::Grouped(Grouped&&) noexcept = default;
Grouped& Grouped::operator=(Grouped&&) noexcept = default;
Grouped::~Grouped() = default;

template <>
detail::Accepted detail::accepted_by<Grouped>() noexcept {
  return {&Grouped::description, family_kinds()};
}

const Ability* Grouped::find_ability(AbilitySet wanted) const noexcept {
  const bool lacks = wanted == ability_set<Weighted> && !model_.has<Weighted>();
  return lacks ? nullptr : SketchOf::find_ability(wanted);
}

void Grouped::add(const Keys& groups, const Keys& keys, Weights weights) {
  model_.require<Weighted>();
  add_rows(groups, keys, detail::one_for_each(keys, weights));
}

void Grouped::add_rows(const Keys& groups, const Keys& keys, const std::uint64_t* weights) {
  detail::require_one_per_key("groups", groups.size(), keys.size());
  require_plain(groups);
  require_plain(keys);
  detail::require_usable(model_.require<Adding>().key_use(), keys);
  std::uint64_t weight = 0;
  KeyKinds kinds;
  // Rows that have no group must leave no trace, so the keys are counted between them.
  for (std::size_t first = 0, end = 0; first < keys.size(); first = end + 1) {
    end = groups.column().validity == nullptr ? keys.size() : first;
    while (end < keys.size() && !groups.is_null(end)) ++end;
    const Keys rows = keys.slice(first, end - first);
    weight += detail::total_weight(rows, weights != nullptr ? weights + first : nullptr,
                                   ~total_ - weight);
    kinds |= rows.kinds();
  }
  total_ += weight;
  record(kinds);
  const GroupModel model{model_, groups_->memory()};
  for (std::size_t first = 0; first < keys.size(); first += chunk_size) {
    add_chunk(*groups_, model, groups.slice(first, chunk_size), keys.slice(first, chunk_size),
              weights != nullptr ? weights + first : nullptr);
  }
}

std::optional<AnySketch> Grouped::get(const KeyRef& group) const {
  const Group* const found = groups_->find(hash_of(group), group);
  if (found == nullptr) return {};
  AnySketch scratch = model_;
  return found->sketch({model_, groups_->memory()}, scratch);
}

void Grouped::for_each(const std::function<void(const Key&, const AnySketch&)>& visit) const {
  const GroupModel model{model_, groups_->memory()};
  AnySketch scratch = model_;
  groups_->visit_sorted(
      [&](const Key& name, const Group& group) { visit(name, group.sketch(model, scratch)); });
}

MergeCheck Grouped::compare_shape(const Sketch& same_kind) const {
  const Grouped& other = as_self(same_kind);
  const auto incompatible = [](const auto&... cause) {
    return MergeCheck{
        .error = detail::error_of(ErrorCode::incompatible, "cannot combine groups ", cause...)};
  };
  if (&model_.kind() != &other.model_.kind()) {
    return incompatible("of different kinds: ", model_.kind().name, " and ",
                        other.model_.kind().name);
  }
  if (label_ != other.label_) {
    return incompatible("by '", label_, "' with groups by '", other.label_, "'");
  }
  if (!by_.empty() && !other.by_.empty() && by_ != other.by_) {
    return incompatible("by '", by_, "' with groups by '", other.by_,
                        "'; if those mean the same, rename one with set_by");
  }
  const KeyKinds names = name_kinds();
  const KeyKinds other_names = other.name_kinds();
  if (names.any() && other_names.any() && !names.overlaps(other_names)) {
    return incompatible("named by ", to_string(names), " with groups named by ",
                        to_string(other_names), ": 200 and \"200\" are different groups");
  }
  if (model_->check_merge(*other.model_).same_shape) return {true};
  return {.error = detail::error_of(ErrorCode::shape_mismatch,
                                    "cannot combine groups whose sketches have other parameters")};
}

void Grouped::merge_state(const Sketch& same_kind) {
  const Grouped& other = as_self(same_kind);
  detail::require_room(total_, other.total_);

  // Every new state is made before any old one is replaced, so that a failure changes nothing.
  const GroupModel model{model_, groups_->memory()};
  const auto theirs = other.groups_->all();
  std::vector<Group> merged;
  merged.reserve(theirs.size());
  std::size_t new_groups = 0;
  std::size_t name_bytes = 0;
  for (const Groups::Named& named : theirs) {
    const Key name = other.groups_->name(named);
    Group& both = merged.emplace_back(model);
    if (const Group* const own = groups_->find(hash_of(name), name)) {
      both.absorb(model, *own);
    } else {
      ++new_groups;
      name_bytes += text_size(name);
    }
    both.absorb(model, named.group);
  }
  groups_->reserve(new_groups, name_bytes);
  if (by_.empty()) by_ = other.by_;
  for (std::size_t i = 0; i < merged.size(); ++i) {
    const Key name = other.groups_->name(theirs[i]);
    if (Group* const own = groups_->find(hash_of(name), name)) {
      *own = std::move(merged[i]);
    } else {
      groups_->insert(hash_of(name), name, std::move(merged[i]));
    }
  }
  total_ += other.total_;
}

void Grouped::clear_state() noexcept {
  groups_->clear();
  total_ = 0;
}

std::size_t Grouped::group_count() const noexcept { return groups_->all().size(); }

std::size_t Grouped::size_bytes() const noexcept {
  return model_->size_bytes() + groups_->size_bytes();
}

std::vector<Property> Grouped::properties() const {
  return {{"of", std::string(model_.kind().name)},
          {"label", label_},
          {"by", by_},
          {"group_count", std::uint64_t{group_count()}},
          {"total", total_}};
}

void Grouped::encode(detail::Encoder& out) const {
  out.put(total_);
  out.put(static_cast<std::uint8_t>(label_.size()));
  out.put_bytes(std::as_bytes(std::span(label_)));
  if (!by_.empty()) {
    out.put(static_cast<std::uint16_t>(by_.size()));
    out.put_bytes(std::as_bytes(std::span(by_)));
  }
  put_sketch(out.state(), *model_);
  std::size_t size = 0;
  for (const Groups::Named& named : groups_->all())
    size += detail::stored_size(groups_->name(named)) + named.group.stored_size();
  out.defer_state(size, [this](const detail::Encoder::Append& append) {
    const GroupModel model{model_, groups_->memory()};
    detail::ByteWriter piece;
    groups_->visit_sorted([&](const Key& name, const Group& group) {
      put_key(piece, name);
      group.encode(model, piece);
      if (piece.bytes().size() < 1 << 20) return;
      append(piece.bytes());
      piece.clear();
    });
    append(piece.bytes());
  });
}

std::unique_ptr<Sketch> Grouped::decode(detail::Decoder& in) {
  const auto total = in.get<std::uint64_t>();
  const std::string label(detail::chars_of(in.get_bytes(in.get<std::uint8_t>())));
  const std::size_t by_size = in.rest().size() < 2 ? 0 : in.get<std::uint16_t>();
  require_sound(by_size <= max_by_bytes, "its sizes do not agree");
  const std::string by(detail::chars_of(in.get_bytes(by_size)));
  detail::ByteReader state(in.state());
  detail::Decoder inner = in.nested(state);
  // Before it is decoded, so that a file cannot nest groups without end.
  require_sound(fits_in_group(inner.kind()), "it groups a kind that cannot be");
  const std::unique_ptr<Sketch> empty = inner.sketch();
  require_sound(fits_in_group(*empty), "it groups a kind that cannot be");
  auto sketch = std::make_unique<Grouped>(*empty, Options{label, in.runtime().memory, by});
  sketch->total_ = total;
  const GroupModel model{sketch->model_, in.runtime().memory};
  while (!state.at_end()) {
    const Key name = get_key(state);
    const std::uint64_t hash = sketch->hash_of(name);
    require_sound(sketch->groups_->find(hash, name) == nullptr, "it has a group twice");
    Group group(model);
    group.decode(model, state, in);
    sketch->groups_->reserve(1, text_size(name));
    sketch->groups_->insert(hash, name, std::move(group));
  }
  return sketch;
}

}  // namespace sketchline
