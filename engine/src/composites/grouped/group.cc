#include "composites/grouped/group.h"

#include "core/format/stored_keys.h"
#include "core/keys/chunks.h"
#include "core/sketch/shard.h"

namespace sketchline::detail {
namespace {

using Entry = KeyList::Entry;

/// In a list of hashes, the tag is the kind of key that was hashed.
constexpr std::uint8_t hashed_number = 0;
constexpr std::uint8_t hashed_text = 1;

void add_entries(const GroupModel& model, std::span<const Entry> entries, AnySketch& sketch) {
  if (model.keeps_keys) {
    for (const Entry& entry : entries)
      sketch.require<Adding>().add_key(KeyTag{entry.tag}.key(entry.payload.data()), entry.weight);
    return;
  }
  std::array<Hash, KeyList::max_keys> hashes;
  KeyKinds kinds;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    hashes[i] = {kernels::load<std::uint64_t>(entries[i].payload.data(), 0)};
    (entries[i].tag == hashed_number ? kinds.numbers : kinds.strings) = true;
  }
  sketch.add(sketch->hasher().adopt({hashes.data(), entries.size()}, kinds));
}

void add_list(const GroupModel& model, const KeyList& list, AnySketch& sketch) {
  std::array<Entry, KeyList::max_keys> entries;
  add_entries(model, list.sorted(entries), sketch);
}

}  // namespace

Group::Group(const GroupModel& model, const Group& other) : Group(model) {
  if (other.has_sketch()) {
    keys_ = other.own();
  } else {
    absorb(model, other);
  }
}

void Group::turn_into_sketch(const GroupModel& model) {
  if (has_sketch()) return;
  AnySketch sketch = empty_copy(*model.sketch, model.memory);
  add_list(model, list(), sketch);
  keys_ = std::move(sketch);
}

void Group::add_entry(const GroupModel& model, const Entry& entry) {
  if (!has_sketch() && list().add(entry)) return;
  turn_into_sketch(model);
  add_entries(model, {&entry, 1}, own());
}

void Group::add(const GroupModel& model, const KeyRef& key, std::uint64_t weight) {
  const KeyTag tag = KeyTag::of(key);
  if (model.keeps_keys && tag.value > UINT8_MAX) turn_into_sketch(model);
  if (has_sketch()) return own().require<Adding>().add_key(key, weight);
  const auto own_tag = static_cast<std::uint8_t>(tag.value);
  if (model.keeps_keys && tag.is_text()) return add_entry(model, {own_tag, key.text(), weight});
  const std::uint64_t bits =
      model.keeps_keys ? key.number().bits : model.sketch->hasher().hash(key).bits;
  add_entry(model, {model.keeps_keys ? own_tag
                    : tag.is_text()  ? hashed_text
                                     : hashed_number,
                    {reinterpret_cast<const char*>(&bits), sizeof bits},
                    weight});
}

bool Group::add_run(const Keys& keys, const std::uint64_t* weights) {
  if (has_sketch()) own().require<Adding>().add_batch(keys, weights);
  return has_sketch();
}

void Group::absorb(const GroupModel& model, const Group& other) {
  if (other.has_sketch()) {
    turn_into_sketch(model);
    return merge_shard(*own(), *other.own());
  }
  std::array<Entry, KeyList::max_keys> entries;
  for (const Entry& entry : other.list().sorted(entries)) add_entry(model, entry);
}

const AnySketch& Group::sketch(const GroupModel& model, AnySketch& scratch) const {
  if (has_sketch()) return own();
  scratch->clear();
  add_list(model, list(), scratch);
  return scratch;
}

std::size_t Group::size_bytes() const noexcept {
  return has_sketch() ? own()->size_bytes() : list().size_bytes();
}

std::size_t Group::stored_size() const {
  return 1 + (has_sketch() ? 8 + encoded(*own()).file_size() : list().packed_size());
}

void Group::encode(const GroupModel& model, ByteWriter& out) const {
  out.put(static_cast<std::uint8_t>(has_sketch() ? 0 : list().size()));
  if (has_sketch()) return put_sketch(out, *own());
  std::array<Entry, KeyList::max_keys> entries;
  for (const Entry& entry : list().sorted(entries)) {
    out.put(entry.tag);
    out.put_bytes(std::as_bytes(std::span(entry.payload)));
    if (model.keeps_keys) out.put(static_cast<std::uint32_t>(entry.weight));
  }
}

void Group::decode(const GroupModel& model, ByteReader& in, const Decoder& file) {
  const auto count = in.get<std::uint8_t>();
  if (count == 0) {
    Decoder inner = file.nested(in);
    require_sound(&inner.kind() == &model.sketch.kind() && inner.seed() == model.sketch->seed(),
                  "its groups differ");
    keys_ = AnySketch(inner.sketch());
    require_sound(!own().require<Merging>().compare_shape(*model.sketch).error,
                  "its groups differ");
    return;
  }
  const bool takes_text = model.keeps_keys && !model.sketch.has<Quantiles>();
  for (std::size_t i = 0; i < count; ++i) {
    const auto tag = in.get<std::uint8_t>();
    const Entry entry{tag, chars_of(in.get_bytes(KeyTag{tag}.payload_size())),
                      model.keeps_keys ? in.get<std::uint32_t>() : 1};
    const bool possible = !model.keeps_keys ? tag <= hashed_text
                          : !KeyTag{tag}.is_text()
                              ? is_canonical(KeyTag{tag}.key(entry.payload.data()).number())
                              : takes_text;
    require_sound(possible && list().add(entry) && list().size() == i + 1,
                  "a group's key is impossible");
  }
}

}  // namespace sketchline::detail
