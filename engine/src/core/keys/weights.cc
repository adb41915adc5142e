#include "core/keys/weights.h"

#include "core/base/fail.h"
#include "core/keys/chunks.h"
#include "core/keys/rows.h"
#include "sketchline/weight.h"

namespace sketchline {

void Weight::refuse(double value) {
  detail::fail(ErrorCode::invalid_argument,
               "a weight must be a whole number from 0 to 2^64 - 1, not ", value);
}

void read_weights(const Keys& numbers, std::span<std::uint64_t> weights) {
  detail::require_place_per_key("weights", weights.size(), numbers.size());
  detail::require_originals(numbers);
  detail::Scratch<Key> rows;
  for (std::size_t first = 0; first < numbers.size(); first += kernels::max_chunk) {
    const std::size_t size = std::min(kernels::max_chunk, numbers.size() - first);
    detail::read_keys(numbers, first, {rows.data(), size});
    for (std::size_t i = 0; i < size; ++i) {
      const Key row = numbers.is_null(first + i) ? Key(0) : rows[i];
      if (!row.is_number())
        detail::fail(ErrorCode::invalid_argument, "a weight must be a number, not text");
      const bool is_natural = row.number().domain == kernels::Number::Domain::natural;
      weights[first + i] =
          is_natural ? row.number().bits : Weight(row.number().as_double()).value();
    }
  }
}

namespace detail {

const std::uint64_t* one_for_each(const Keys& keys, Weights weights) {
  require_one_per_key("weights", weights.size(), keys.size());
  return weights.data();
}

void fail_total_overflow() { fail(ErrorCode::overflow, "the total weight would pass 2^64 - 1"); }

std::uint64_t total_weight(const Keys& keys, const std::uint64_t* weights, std::uint64_t room) {
  __uint128_t total = 0;
  if (weights == nullptr) total = keys.size();
  for (std::size_t row = 0; weights != nullptr && row < keys.size(); ++row) total += weights[row];
  for (std::size_t first = 0; keys.column().validity != nullptr && first < keys.size();
       first += kernels::max_chunk) {
    RowList list;
    const auto nulls = list.null(keys, first, std::min(kernels::max_chunk, keys.size() - first));
    if (weights == nullptr) total -= nulls.size();
    for (std::size_t i = 0; weights != nullptr && i < nulls.size(); ++i)
      total -= weights[first + nulls[i]];
  }
  if (total > room) fail_total_overflow();
  return static_cast<std::uint64_t>(total);
}

}  // namespace detail
}  // namespace sketchline
