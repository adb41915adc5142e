// The questions that an audit puts to a sketch, and their true answers.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "audit/exact_counts.h"
#include "sketchline/any_sketch.h"
#include "sketchline/plan.h"

namespace sketchline::audit {

struct Question {
  double truth;
  /// What puts it in a band: a count, or q.
  double place;
  std::uint32_t key;
  std::uint32_t group;
};

/// The answers of the sketches of one size: each list has all the questions for each seed in turn.
struct Answers {
  std::vector<double> estimates = {};
  std::vector<bool> beyond_promise = {};
  /// Only for quantiles.
  std::vector<double> rank_errors = {};
  std::uint64_t seeds = 0;
  std::size_t bytes = 0;

  /// Only for filters: for each seed the false positives and the health, and in all the lost keys.
  std::vector<std::uint64_t> false_positives = {};
  std::vector<Health> healths = {};
  std::uint64_t lost_keys = 0;
};

using Ids = std::vector<std::uint32_t>;

class Questions {
 public:
  /// Those that suit sketches like the model. They borrow the counts.
  static std::unique_ptr<Questions> of(const Sketch& model, const ExactCounts& exact,
                                       std::vector<double> quantiles);
  Questions(const Questions&) = delete;
  Questions& operator=(const Questions&) = delete;
  virtual ~Questions() = default;

  /// Fills an empty sketch from the stream, and appends its answers.
  void put_to(AnySketch sketch, const Guarantee& guarantee, Answers& answers) const;

  const std::vector<Question>& all() const { return questions_; }
  /// The questions about the whole stream, and those of each group.
  const Ids& whole() const { return whole_; }
  const std::vector<Ids>& groups() const { return groups_; }
  /// Whether each group has a sketch of its own.
  bool per_group() const { return per_group_; }

 protected:
  /// The part of the answers that is for one seed.
  struct SeedAnswers {
    Answers& answers;
    std::size_t first;

    void put(std::size_t question, double estimate, bool beyond_promise) const {
      answers.estimates[first + question] = estimate;
      answers.beyond_promise[first + question] = beyond_promise;
    }
  };

  Questions(const ExactCounts& exact, bool may_group);

  /// Adds a question about the whole stream, and about its group.
  void ask(const Question& question);
  void feed(AnySketch& sketch, const Recording::Rows& rows) const;
  void feed_stream(AnySketch& sketch) const;
  /// Calls `visit(sketch, questions)` for the sketch, or for that of each group.
  void for_each_part(const AnySketch& sketch,
                     const std::function<void(const AnySketch&, const Ids&)>& visit) const;

  const ExactCounts& exact_;
  std::vector<Question> questions_;
  Ids whole_;
  std::vector<Ids> groups_;

 private:
  virtual void answer(AnySketch& sketch, const Guarantee& guarantee,
                      const SeedAnswers& out) const = 0;

  bool per_group_;
};

}  // namespace sketchline::audit
