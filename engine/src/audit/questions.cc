#include "audit/questions.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include "audit/exact.h"
#include "audit/rates.h"
#include "core/base/statistics.h"
#include "core/keys/chunks.h"
#include "core/keys/rows.h"
#include "sketchline/grouped.h"

namespace sketchline::audit {
namespace {

double real(std::uint64_t count) { return static_cast<double>(count); }

/// Asks about each key as it first arrives, when it is known to be absent.
class FilterQuestions final : public Questions {
 public:
  explicit FilterQuestions(const ExactCounts& exact) : Questions(exact, false) {
    for (std::size_t id = 0; id < exact.cell_count(); ++id) {
      const ExactCounts::Cell cell = exact.cell(id);
      if (cell.key == questions_.size())
        ask({0, real(exact.keys().count(cell.key)), cell.key, cell.group});
    }
  }

 private:
  void answer(AnySketch& filter, const Guarantee& /*guarantee*/,
              const SeedAnswers& out) const override {
    try {
      fill(filter, out);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::full) throw;  // The keys that it refused count as lost.
    }
    for (const Question& question : questions_) {
      out.answers.lost_keys +=
          1 - filter.require<Querying>().query(exact_.keys().key(question.key));
    }
    out.answers.false_positives.push_back(count_false_positives(filter));
    out.answers.healths.push_back(filter.health());
  }

  void fill(AnySketch& filter, const SeedAnswers& out) const {
    std::size_t next = 0;
    const auto admit_next = [&] {
      const Key key = exact_.keys().key(next);
      out.put(next++, real(filter.require<Querying>().query(key)), false);
      filter.add(key);
    };
    while (exact_.complete() && next < questions_.size()) admit_next();
    if (exact_.complete()) return;

    std::uint64_t start = 0;
    exact_.stream().replay([&](const Recording::Rows& rows) {
      std::size_t done = 0;
      while (next < questions_.size() && exact_.first_row(next) < start + rows.keys.size()) {
        const std::size_t row = exact_.first_row(next) - start;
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
    if (!filter.has<Multiset>()) return filter.add(keys);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const Key key = keys[row];
      if (filter.require<Querying>().query(key) == 0) filter.add(key);
    }
  }
};

/// Asks for each key's count. A sample's answer is the key's share of it, times the total.
class CountQuestions final : public Questions {
 public:
  CountQuestions(const ExactCounts& exact, const Sketch& model)
      : Questions(exact, model.has<HeavyHitters>()) {
    for (std::size_t id = 0; id < exact.cell_count(); ++id) {
      const ExactCounts::Cell cell = exact.cell(id);
      const double count = real(per_group() ? cell.count : exact.keys().count(cell.key));
      if (per_group() || cell.key == questions_.size()) {
        ask({count, count, cell.key, cell.group});
      } else {
        groups_[cell.group].push_back(cell.key);
      }
    }
  }

 private:
  void answer(AnySketch& sketch, const Guarantee& guarantee,
              const SeedAnswers& out) const override {
    feed_stream(sketch);
    if (sketch.has<Sampling>()) return answer_from_sample(sketch, guarantee, out);
    std::vector<Key> keys;
    std::vector<std::uint64_t> counts;
    for_each_part(sketch, [&](const AnySketch& part, const Ids& ids) {
      const double allowed = guarantee.error * real(part.total());
      for (std::size_t first = 0; first < ids.size(); first += kernels::max_chunk) {
        const auto some =
            std::span(ids).subspan(first, std::min(kernels::max_chunk, ids.size() - first));
        keys.clear();
        for (const std::uint32_t id : some) keys.push_back(exact_.keys().key(questions_[id].key));
        counts.resize(keys.size());
        part.query(keys, counts);
        for (std::size_t i = 0; i < some.size(); ++i)
          out.put(some[i], real(counts[i]), real(counts[i]) - questions_[some[i]].truth > allowed);
      }
    });
  }

  void answer_from_sample(const AnySketch& sketch, const Guarantee& guarantee,
                          const SeedAnswers& out) const {
    const std::vector<KeyValue> sample = sketch.sample();
    std::vector<double> draws(questions_.size());
    for (const KeyValue& key : sample) {
      if (const auto id = exact_.keys().find(Key::of(key))) ++draws[*id];
    }
    const double total = real(sketch.total());
    for (const std::uint32_t id : whole_) {
      const double count = draws[id] * total / real(sample.size());
      out.put(id, count,
              !exact_.stream().has_weights() &&
                  std::abs(count - questions_[id].truth) > guarantee.error * total);
    }
  }
};

/// Asks for the count of each group or, without groups, at each power of ten and at the end.
class DistinctQuestions final : public Questions {
 public:
  explicit DistinctQuestions(const ExactCounts& exact) : Questions(exact, true) {
    const std::vector<std::uint64_t> counts = count_distinct(exact);
    for (std::uint64_t count = 1; !per_group() && exact.complete() && 10 * count <= counts[0];
         count *= 10)
      questions_.push_back({real(count), real(count), 0, 0});
    for (std::uint32_t group = 0; group < counts.size(); ++group)
      ask({real(counts[group]), real(counts[group]), 0, group});
  }

 private:
  void answer(AnySketch& sketch, const Guarantee& guarantee,
              const SeedAnswers& out) const override {
    // Repeats change nothing, so counts that have all the keys are quicker than the stream.
    std::size_t done = 0;
    const auto feed_until = [&](std::size_t end) {
      exact_.replay_cells(std::exchange(done, end), end,
                          [&](const Recording::Rows& rows) { feed(sketch, rows); });
    };
    const auto put = [&](const AnySketch& part, std::size_t id) {
      const double truth = questions_[id].truth;
      const double estimate = part.distinct().estimate;
      // A small count errs in whole keys.
      out.put(id, estimate, std::abs(estimate - truth) > guarantee.error * truth + 1);
    };
    for (std::size_t id = 0; id < whole_[0]; ++id) {
      feed_until(static_cast<std::size_t>(questions_[id].truth));
      put(sketch, id);
    }
    exact_.complete() ? feed_until(exact_.cell_count()) : feed_stream(sketch);
    for_each_part(sketch, [&](const AnySketch& part, const Ids& ids) { put(part, ids[0]); });
  }
};

class QuantileQuestions final : public Questions {
 public:
  QuantileQuestions(const ExactCounts& exact, std::vector<double> quantiles)
      : Questions(exact, true) {
    if (quantiles.empty() && per_group()) {
      quantiles = {0.5, 0.9, 0.99};
    } else if (quantiles.empty()) {
      for (int step = 0; step <= 1000; ++step) quantiles.push_back(step / 1000.0);
    }
    sorted_ = sort_values(exact, quantiles);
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
      const auto end = std::ranges::partition_point(steps, is_below);
      return end == steps.begin() ? 0 : real(std::prev(end)->reach);
    };
    const double below = weight_of([&](Step step) { return step.value < estimate; });
    const double up_to = weight_of([&](Step step) { return step.value <= estimate; });
    const double index = real(detail::quantile_index(question.place, steps.back().reach));
    return std::max({below - index, index + 1 - up_to, 0.0}) / real(steps.back().reach);
  }

  void answer(AnySketch& sketch, const Guarantee& guarantee,
              const SeedAnswers& out) const override {
    feed_stream(sketch);
    out.answers.rank_errors.resize(out.answers.estimates.size());
    for_each_part(sketch, [&](const AnySketch& part, const Ids& ids) {
      for (const std::uint32_t id : ids) {
        const Question& question = questions_[id];
        const double estimate = part.quantile(question.place).estimate;
        out.put(id, estimate,
                guarantee.measure == Guarantee::Measure::value &&
                    std::abs(estimate - question.truth) >
                        guarantee.error * std::abs(question.truth) + DBL_MIN);
        out.answers.rank_errors[out.first + id] = rank_error(question, estimate);
      }
    });
  }

  std::vector<Steps> sorted_;
};

}  // namespace

std::unique_ptr<Questions> Questions::of(const Sketch& model, const ExactCounts& exact,
                                         std::vector<double> quantiles) {
  if (model.has<Membership>()) return std::make_unique<FilterQuestions>(exact);
  if (model.has<Cardinality>()) return std::make_unique<DistinctQuestions>(exact);
  if (model.has<Quantiles>())
    return std::make_unique<QuantileQuestions>(exact, std::move(quantiles));
  return std::make_unique<CountQuestions>(exact, model);
}

Questions::Questions(const ExactCounts& exact, bool may_group)
    : exact_(exact),
      groups_(exact.groups().size()),
      per_group_(may_group && exact.stream().has_groups()) {}

void Questions::put_to(AnySketch sketch, const Guarantee& guarantee, Answers& answers) const {
  const SeedAnswers out{answers, answers.estimates.size()};
  answers.estimates.resize(out.first + questions_.size());
  answers.beyond_promise.resize(answers.estimates.size());
  if (per_group_) sketch = AnySketch(Grouped(*sketch));
  answer(sketch, guarantee, out);
  answers.bytes = std::max(answers.bytes, sketch->size_bytes());
  ++answers.seeds;
}

void Questions::ask(const Question& question) {
  const auto id = static_cast<std::uint32_t>(questions_.size());
  questions_.push_back(question);
  whole_.push_back(id);
  if (!groups_.empty()) groups_[question.group].push_back(id);
}

void Questions::feed(AnySketch& sketch, const Recording::Rows& rows) const {
  if (!per_group_)
    return rows.weights.empty() ? sketch.add(rows.keys) : sketch.add(rows.keys, rows.weights);
  auto& groups = sketch.require<Grouping>();
  if (rows.weights.empty()) return groups.add(rows.groups, rows.keys);
  groups.add(rows.groups, rows.keys, rows.weights);
}

void Questions::feed_stream(AnySketch& sketch) const {
  exact_.stream().replay([&](const Recording::Rows& rows) {
    feed(sketch, rows);
    return true;
  });
}

void Questions::for_each_part(
    const AnySketch& sketch, const std::function<void(const AnySketch&, const Ids&)>& visit) const {
  if (!per_group_) return visit(sketch, whole_);
  sketch.require<Grouping>().for_each([&](const KeyRef& name, const AnySketch& part) {
    if (const auto group = exact_.groups().find(name)) visit(part, groups_[*group]);
  });
}

}  // namespace sketchline::audit
