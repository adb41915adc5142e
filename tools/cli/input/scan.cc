#include "input/scan.h"

#include <sketchline/parallel.h>

#include <algorithm>
#include <deque>
#include <optional>

#include "failure.h"
#include "input/pipeline.h"
#include "input/source.h"
#include "output/progress.h"
#include "output/streams.h"

namespace sketchline::cli {
namespace {

struct alignas(64) Lane {
  explicit Lane(const Reading& reading) : records(reading) {}

  std::shared_ptr<Source> source;
  /// Of all the inputs, as they are stored.
  std::uint64_t bytes_so_far = 0;
  Block block;
  Records records;
  std::string output;
};

/// The blocks of all inputs, one input after another.
class Reader {
 public:
  Reader(const Settings& settings, bool eager) : settings_(settings), eager_(eager) {}

  bool take(Lane& lane) {
    if (!source_) {
      if (opened_ == settings_.inputs.size()) return false;
      source_ = std::make_shared<Source>(settings_.inputs[opened_++], settings_.reading, eager_);
    }
    source_->take(lane.block);
    lane.source = source_;
    lane.bytes_so_far = finished_bytes_ + source_->position();
    if (lane.block.is_last()) {
      finished_bytes_ = lane.bytes_so_far;
      source_.reset();
    }
    return true;
  }

 private:
  const Settings& settings_;
  bool eager_;
  std::size_t opened_ = 0;
  std::uint64_t finished_bytes_ = 0;
  std::shared_ptr<Source> source_;
};

std::optional<std::uint64_t> total_size(const std::vector<std::string>& inputs) {
  std::uint64_t total = 0;
  for (const std::string& input : inputs) {
    const auto size = size_if_regular(input);
    if (!size) return {};
    total += *size;
  }
  return total;
}

/// Takes the finished blocks in order, which is when their line numbers are known.
class Writer {
 public:
  Writer(const Settings& settings, const Scan& how)
      : passes_records_(how.passes_records),
        answers_each_(how.eager),
        quiet_(how.quiet),
        progress_(total_size(settings.inputs)) {}

  void finish(const Lane& lane) {
    const Format& format = lane.source->format();
    const Rows& rows = lane.records.rows();
    if (passes_records_) {
      pass_header(*lane.source, lane.records.size() != 0);
      write_records(lane.output);
    } else {
      write_output(lane.output);
    }
    const auto refuse = [&](std::uint64_t lines_before, const std::string& message) {
      fail("{}:{}: {}", lane.source->name(), format.header_lines() + lines_ + lines_before + 1,
           message);
    };
    if (rows.fault) {
      refuse(format.count_lines({lane.block.text().data(), rows.fault->place}),
             rows.fault->message);
    }
    if (!lane.block.fault().empty()) refuse(rows.lines, lane.block.fault());
    lines_ = lane.block.is_last() ? 0 : lines_ + rows.lines;
    records_ += lane.records.size();
    skipped_ += rows.skipped;
    missing_ += lane.records.missing();
    progress_.show(lane.bytes_so_far);
  }

  std::uint64_t missing() const { return missing_; }

  void report() const {
    if (records_ == 0 && skipped_ != 0)
      fail("all {} records are bad; without --skip-bad, the message says why", skipped_);
    if (quiet_) return;
    if (skipped_ != 0) write_message(fmt::format("bad records skipped: {}", skipped_));
    if (missing_ != 0)
      write_message(fmt::format("missing values{}: {}", answers_each_ ? "" : " skipped", missing_));
  }

 private:
  void pass_header(const Source& source, bool has_records) {
    const Format& format = source.format();
    if (!has_records && format.header().empty()) return;
    if (!shape_) {
      shape_ = format.shape();
      write_records(format.header());
    } else if (*shape_ != format.shape()) {
      fail(
          "{} has another format or other columns than the input before it, so their records "
          "cannot be printed as one",
          source.name());
    }
  }

  bool passes_records_;
  bool answers_each_;
  bool quiet_;
  std::uint64_t records_ = 0;
  Progress progress_;
  std::optional<std::string> shape_;
  std::uint64_t lines_ = 0;
  std::uint64_t skipped_ = 0;
  std::uint64_t missing_ = 0;
};

}  // namespace

std::size_t lanes_for(const Settings& settings) {
  return settings.threads != 0 ? settings.threads : usable_cores();
}

std::uint64_t scan(Settings settings, const Scan& how) {
  Reading& reading = settings.reading;
  reading.passes_records = how.passes_records;
  for (const Field& field : reading.by) {
    if (field.per && reading.time_format) reading.time_format->require(*field.per);
  }
  if (reading.key.size() > 1 && !reading.profile &&
      reading.type.value_or(KeyType::text) != KeyType::text)
    fail("a key of several fields is text, so it cannot be read as a number");
  std::deque<Lane> lanes;
  while (lanes.size() < lanes_for(settings)) lanes.emplace_back(reading);
  Reader reader(settings, how.eager);
  Writer writer(settings, how);
  const auto work = [&](std::size_t index) {
    Lane& lane = lanes[index];
    lane.records.parse(lane.block.text(), lane.source->format());
    lane.output.clear();
    if (how.handle) how.handle(index, lane.records, lane.output);
  };
  const auto write = [&](std::size_t index) {
    Lane& lane = lanes[index];
    if (how.handle_in_order) how.handle_in_order(index, lane.records, lane.output);
    writer.finish(lane);
    lane.source.reset();
  };
  run_pipeline(lanes.size(), {.take = [&](std::size_t i) { return reader.take(lanes[i]); },
                              .load = [&](std::size_t i) { lanes[i].source->load(lanes[i].block); },
                              .cut = [&](std::size_t i) { lanes[i].source->cut(lanes[i].block); },
                              .work = work,
                              .write = write});
  writer.report();
  return writer.missing();
}

}  // namespace sketchline::cli
