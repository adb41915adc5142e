#include "audit/exam.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "audit/exact.h"
#include "audit/rates.h"
#include "core/access.h"
#include "core/statistics.h"
#include "keys/chunks.h"
#include "keys/rows.h"
#include "sketchline/grouped.h"

namespace sketchline::audit {
namespace {

using detail::Access;

double real(std::uint64_t count) { return static_cast<double>(count); }

/// Asks about each key as it first arrives, when it is known to be absent.
class FilterExam final : public Exam {
 public:
  explicit FilterExam(const Oracle& oracle) : Exam(oracle, false) {
    for (std::size_t id = 0; id < oracle.cell_count(); ++id) {
      const Oracle::Cell cell = oracle.cell(id);
      if (cell.key == questions_.size())
        ask({0, real(oracle.keys().count(cell.key)), cell.key, cell.group});
    }
  }

 private:
  void answer(AnySketch& filter, const Guarantee& /*guarantee*/, const Page& page) const override {
    try {
      fill(filter, page);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::full) throw;  // The keys that it refused count as lost.
    }
    for (const Question& question : questions_)
      page.sheet.lost_keys += 1 - Access::answer_key(*filter, oracle_.keys().key(question.key));
    page.sheet.false_positives.push_back(count_false_positives(filter));
    page.sheet.healths.push_back(filter.health());
  }

  void fill(AnySketch& filter, const Page& page) const {
    std::size_t next = 0;
    const auto admit_next = [&] {
      const Key key = oracle_.keys().key(next);
      page.put(next++, real(Access::answer_key(*filter, key)), false);
      filter.add(key);
    };
    while (oracle_.complete() && next < questions_.size()) admit_next();
    if (oracle_.complete()) return;

    std::uint64_t start = 0;
    oracle_.stream().replay([&](const Recording::Rows& rows) {
      std::size_t done = 0;
      while (next < questions_.size() && oracle_.first_row(next) < start + rows.keys.size()) {
        const std::size_t row = oracle_.first_row(next) - start;
        add_unchecked(filter, rows.keys.slice(done, row - done));
        admit_next();
        done = row + 1;
      }
      add_unchecked(filter, rows.keys.slice(done, SIZE_MAX));
      start += rows.keys.size();
      return true;
    });
  }

  static void add_unchecked(AnySketch& filter, const Keys& keys) {
    if (!filter.abilities().stores_repeats) return filter.add(keys);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      Key key = 0;
      detail::read_keys(keys, row, {&key, 1});
      if (Access::answer_key(*filter, key) == 0) filter.add(key);
    }
  }
};

/// Asks for each key's count. A sample's answer is the key's share of it, times the total.
class CountExam final : public Exam {
 public:
  CountExam(const Oracle& oracle, const Abilities& abilities) : Exam(oracle, abilities.top) {
    for (std::size_t id = 0; id < oracle.cell_count(); ++id) {
      const Oracle::Cell cell = oracle.cell(id);
      const double count = real(per_group() ? cell.count : oracle.keys().count(cell.key));
      if (per_group() || cell.key == questions_.size()) {
        ask({count, count, cell.key, cell.group});
      } else {
        groups_[cell.group].push_back(cell.key);
      }
    }
  }

 private:
  void answer(AnySketch& sketch, const Guarantee& guarantee, const Page& page) const override {
    feed_stream(sketch);
    if (sketch.abilities().sample) return answer_from_sample(sketch, guarantee, page);
    std::vector<Key> keys;
    std::vector<std::uint64_t> counts;
    for_each_part(sketch, [&](const AnySketch& part, const Ids& ids) {
      const double allowed = guarantee.error * real(part.total());
      for (std::size_t first = 0; first < ids.size(); first += kernels::max_chunk) {
        const auto some =
            std::span(ids).subspan(first, std::min(kernels::max_chunk, ids.size() - first));
        keys.clear();
        for (const std::uint32_t id : some) keys.push_back(oracle_.keys().key(questions_[id].key));
        counts.resize(keys.size());
        part.query(keys, counts);
        for (std::size_t i = 0; i < some.size(); ++i)
          page.put(some[i], real(counts[i]), real(counts[i]) - questions_[some[i]].truth > allowed);
      }
    });
  }

  void answer_from_sample(const AnySketch& sketch, const Guarantee& guarantee,
                          const Page& page) const {
    const std::vector<KeyValue> sample = sketch.sample();
    std::vector<double> draws(questions_.size());
    for (const KeyValue& key : sample) {
      if (const auto id = oracle_.keys().find(Key::of(key))) ++draws[*id];
    }
    const double total = real(sketch.total());
    for (const std::uint32_t id : whole_) {
      const double count = draws[id] * total / real(sample.size());
      page.put(id, count,
               !oracle_.stream().has_weights() &&
                   std::abs(count - questions_[id].truth) > guarantee.error * total);
    }
  }
};

/// Asks for the count of each group or, without groups, at each power of ten and at the end.
class DistinctExam final : public Exam {
 public:
  explicit DistinctExam(const Oracle& oracle) : Exam(oracle, true) {
    const std::vector<std::uint64_t> counts = count_distinct(oracle);
    for (std::uint64_t count = 1; !per_group() && oracle.complete() && 10 * count <= counts[0];
         count *= 10)
      questions_.push_back({real(count), real(count), 0, 0});
    for (std::uint32_t group = 0; group < counts.size(); ++group)
      ask({real(counts[group]), real(counts[group]), 0, group});
  }

 private:
  void answer(AnySketch& sketch, const Guarantee& guarantee, const Page& page) const override {
    // Repeats change nothing, so an oracle that has all the keys is quicker than the stream.
    std::size_t done = 0;
    const auto feed_until = [&](std::size_t end) {
      oracle_.replay_cells(std::exchange(done, end), end,
                           [&](const Recording::Rows& rows) { feed(sketch, rows); });
    };
    const auto put = [&](const AnySketch& part, std::size_t id) {
      const double truth = questions_[id].truth;
      const double estimate = part.distinct().estimate;
      // A small count errs in whole keys.
      page.put(id, estimate, std::abs(estimate - truth) > guarantee.error * truth + 1);
    };
    for (std::size_t id = 0; id < whole_[0]; ++id) {
      feed_until(static_cast<std::size_t>(questions_[id].truth));
      put(sketch, id);
    }
    oracle_.complete() ? feed_until(oracle_.cell_count()) : feed_stream(sketch);
    for_each_part(sketch, [&](const AnySketch& part, const Ids& ids) { put(part, ids[0]); });
  }
};

class QuantileExam final : public Exam {
 public:
  QuantileExam(const Oracle& oracle, std::vector<double> quantiles) : Exam(oracle, true) {
    if (quantiles.empty() && per_group()) {
      quantiles = {0.5, 0.9, 0.99};
    } else if (quantiles.empty()) {
      for (int step = 0; step <= 1000; ++step) quantiles.push_back(step / 1000.0);
    }
    sorted_ = sort_values(oracle, quantiles);
    for (std::uint32_t group = 0; group < sorted_.size(); ++group) {
      if (sorted_[group].empty()) continue;
      for (const double q : quantiles) ask({step_at(sorted_[group], q)->value, q, 0, group});
    }
    if (questions_.empty()) detail::fail(ErrorCode::invalid_argument, "the stream has no numbers");
  }

 private:
  /// The share of the values that lie between the estimate and the true quantile.
  double rank_error(const Question& question, double estimate) const {
    const std::vector<Step>& steps = sorted_[question.group];
    const auto weight_of = [&](auto is_below) {
      const auto end = std::partition_point(steps.begin(), steps.end(), is_below);
      return end == steps.begin() ? 0 : real(std::prev(end)->reach);
    };
    const double below = weight_of([&](Step step) { return step.value < estimate; });
    const double up_to = weight_of([&](Step step) { return step.value <= estimate; });
    const double index = real(detail::quantile_index(question.place, steps.back().reach));
    return std::max({below - index, index + 1 - up_to, 0.0}) / real(steps.back().reach);
  }

  void answer(AnySketch& sketch, const Guarantee& guarantee, const Page& page) const override {
    feed_stream(sketch);
    page.sheet.rank_errors.resize(page.sheet.estimates.size());
    for_each_part(sketch, [&](const AnySketch& part, const Ids& ids) {
      for (const std::uint32_t id : ids) {
        const Question& question = questions_[id];
        const double estimate = part.quantile(question.place).estimate;
        page.put(id, estimate,
                 guarantee.measure == Guarantee::Measure::value &&
                     std::abs(estimate - question.truth) >
                         guarantee.error * std::abs(question.truth) + DBL_MIN);
        page.sheet.rank_errors[page.first + id] = rank_error(question, estimate);
      }
    });
  }

  std::vector<Steps> sorted_;
};

}  // namespace

std::unique_ptr<Exam> Exam::of(const Abilities& abilities, const Oracle& oracle,
                               std::vector<double> quantiles) {
  if (abilities.membership) return std::make_unique<FilterExam>(oracle);
  if (abilities.distinct) return std::make_unique<DistinctExam>(oracle);
  if (abilities.quantiles) return std::make_unique<QuantileExam>(oracle, std::move(quantiles));
  return std::make_unique<CountExam>(oracle, abilities);
}

Exam::Exam(const Oracle& oracle, bool may_group)
    : oracle_(oracle),
      groups_(oracle.groups().size()),
      per_group_(may_group && oracle.stream().has_groups()) {}

void Exam::sit(AnySketch sketch, const Guarantee& guarantee, Sheet& sheet) const {
  const Page page{sheet, sheet.estimates.size()};
  sheet.estimates.resize(page.first + questions_.size());
  sheet.beyond_promise.resize(sheet.estimates.size());
  if (per_group_) sketch = AnySketch(Grouped(*sketch));
  answer(sketch, guarantee, page);
  sheet.bytes = std::max(sheet.bytes, sketch->size_bytes());
  ++sheet.seeds;
}

void Exam::ask(const Question& question) {
  const auto id = static_cast<std::uint32_t>(questions_.size());
  questions_.push_back(question);
  whole_.push_back(id);
  if (!groups_.empty()) groups_[question.group].push_back(id);
}

void Exam::feed(AnySketch& sketch, const Recording::Rows& rows) const {
  if (!per_group_)
    return rows.weights.empty() ? sketch.add(rows.keys) : sketch.add(rows.keys, rows.weights);
  Grouped& groups = *sketch.get_if<Grouped>();
  if (rows.weights.empty()) return groups.add(rows.groups, rows.keys);
  groups.add(rows.groups, rows.keys, rows.weights);
}

void Exam::feed_stream(AnySketch& sketch) const {
  oracle_.stream().replay([&](const Recording::Rows& rows) {
    feed(sketch, rows);
    return true;
  });
}

void Exam::for_each_part(const AnySketch& sketch,
                         const std::function<void(const AnySketch&, const Ids&)>& visit) const {
  if (!per_group_) return visit(sketch, whole_);
  sketch.get_if<Grouped>()->for_each([&](const KeyRef& name, const AnySketch& part) {
    if (const auto group = oracle_.groups().find(name)) visit(part, groups_[*group]);
  });
}

}  // namespace sketchline::audit
