#include "grouped/group.h"

#include <cstring>

#include "format/nested.h"
#include "format/stored_keys.h"
#include "keys/chunks.h"

namespace sketchline::detail {
namespace {

using Entry = KeyList::Entry;

/// In a list of hashes, the form is the kind of key that was hashed.
constexpr std::uint8_t hashed_number = 0;
constexpr std::uint8_t hashed_text = 1;

std::uint64_t bits_of(const Entry& entry) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, entry.bytes.data(), sizeof bits);
  return bits;
}

Key key_of(const Entry& entry) {
  if (entry.form >= KeyList::first_text_form) return entry.bytes;
  return Key(kernels::Number{bits_of(entry), static_cast<kernels::Number::Domain>(entry.form)});
}

void add_entries(const GroupModel& model, std::span<const Entry> entries, Sketch& sketch) {
  if (model.keeps_keys) {
    for (const Entry& entry : entries) Access::add_key(sketch, key_of(entry), entry.weight);
    return;
  }
  std::array<Hash, KeyList::max_keys> hashes;
  KeyKinds kinds;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    hashes[i] = {bits_of(entries[i])};
    (entries[i].form == hashed_number ? kinds.numbers : kinds.strings) = true;
  }
  Access::add_batch(sketch, sketch.hasher().adopt({hashes.data(), entries.size()}, kinds), nullptr);
}

void add_list(const GroupModel& model, const KeyList& list, Sketch& sketch) {
  std::array<Entry, KeyList::max_keys> entries;
  add_entries(model, list.sorted(entries), sketch);
}

}  // namespace

Group::Group(const GroupModel& model, const Group& other) : Group(model) {
  if (other.has_sketch()) {
    sketch_ = other.sketch_;
  } else {
    absorb(model, other);
  }
}

void Group::turn_into_sketch(const GroupModel& model) {
  if (has_sketch()) return;
  AnySketch sketch = Access::empty_copy(*model.sketch, model.memory);
  add_list(model, list_, *sketch);
  sketch_ = std::move(sketch);
  list_.clear();
}

void Group::add_entry(const GroupModel& model, const Entry& entry) {
  if (!has_sketch() && list_.add(entry)) return;
  turn_into_sketch(model);
  add_entries(model, {&entry, 1}, *sketch_);
}

void Group::add(const GroupModel& model, const KeyRef& key, std::uint64_t weight) {
  const bool is_text = !key.is_number();
  if (!has_sketch() && model.keeps_keys && is_text && key.text().size() > KeyList::max_text)
    turn_into_sketch(model);
  if (has_sketch()) return Access::add_key(*sketch_, key, weight);
  if (model.keeps_keys && is_text) {
    const auto form = static_cast<std::uint8_t>(KeyList::first_text_form + key.text().size());
    return add_entry(model, {form, key.text(), weight});
  }
  const std::uint64_t bits =
      model.keeps_keys ? key.number().bits : model.sketch->hasher().hash(key).bits;
  const std::uint8_t form = model.keeps_keys ? static_cast<std::uint8_t>(key.number().domain)
                            : is_text        ? hashed_text
                                             : hashed_number;
  add_entry(model, {form, {reinterpret_cast<const char*>(&bits), sizeof bits}, weight});
}

bool Group::add_run(const Keys& keys, const std::uint64_t* weights) {
  if (has_sketch()) Access::add_batch(*sketch_, keys, weights);
  return has_sketch();
}

void Group::absorb(const GroupModel& model, const Group& other) {
  if (other.has_sketch()) {
    turn_into_sketch(model);
    return Access::merge_part(*sketch_, *other.sketch_);
  }
  std::array<Entry, KeyList::max_keys> entries;
  for (const Entry& entry : other.list_.sorted(entries)) add_entry(model, entry);
}

const AnySketch& Group::sketch(const GroupModel& model, AnySketch& scratch) const {
  if (has_sketch()) return sketch_;
  scratch->clear();
  add_list(model, list_, *scratch);
  return scratch;
}

std::size_t Group::size_bytes() const noexcept {
  return has_sketch() ? sketch_->size_bytes() : list_.size_bytes();
}

std::size_t Group::stored_size() const {
  return 1 + (has_sketch() ? 8 + Encoder(*sketch_).file_size() : list_.packed_size());
}

void Group::encode(const GroupModel& model, Writer& out) const {
  out.put(static_cast<std::uint8_t>(list_.size()));
  if (has_sketch()) return put_sketch(out, *sketch_);
  std::array<Entry, KeyList::max_keys> entries;
  for (const Entry& entry : list_.sorted(entries)) {
    out.put(entry.form);
    out.put_bytes(std::as_bytes(std::span(entry.bytes)));
    if (model.keeps_keys) out.put(static_cast<std::uint32_t>(entry.weight));
  }
}

void Group::decode(const GroupModel& model, Reader& in, const Runtime& runtime) {
  const auto count = in.get<std::uint8_t>();
  if (count == 0) {
    Decoder inner(get_sketch_bytes(in), runtime);
    require_sound(&inner.kind() == &model.sketch.kind() && inner.seed() == model.sketch->seed(),
                  "its groups differ");
    sketch_ = Access::own(inner.sketch());
    return;
  }
  const bool takes_text = model.keeps_keys && !model.sketch.abilities().quantiles;
  for (std::size_t i = 0; i < count; ++i) {
    const auto form = in.get<std::uint8_t>();
    const Entry entry{form, chars_of(in.get_bytes(KeyList::payload_size(form))),
                      model.keeps_keys ? in.get<std::uint32_t>() : 1};
    const bool possible = !model.keeps_keys                 ? form <= hashed_text
                          : form < KeyList::first_text_form ? is_canonical(key_of(entry).number())
                                                            : takes_text;
    require_sound(possible && list_.add(entry) && list_.size() == i + 1,
                  "a group's key is impossible");
  }
}

}  // namespace sketchline::detail
