// An audit as one HTML page. All text goes through `escaped`, and the page's policy forbids scripts
// and requests in any case.
#include <algorithm>
#include <array>
#include <cmath>

#include "audit/svg.h"
#include "audit/wording.h"
#include "audit/words.h"
#include "core/base/fail.h"
#include "core/format/saving.h"

namespace sketchline {
namespace {

using audit::error_text;
using detail::join;
using detail::number_text;
using detail::percent_text;
using detail::size_text;
using svg::escaped;
using Scale = Audit::Scale;
using Cells = std::vector<std::string>;

constexpr std::size_t most_rows = 40;
constexpr std::size_t longest_key = 200;

constexpr std::string_view head = R"(<!doctype html>
<html lang='en'><meta charset='utf-8'>
<meta http-equiv='Content-Security-Policy' content="default-src 'none'; style-src 'unsafe-inline'">
<meta name='viewport' content='width=device-width, initial-scale=1'>
<style>
:root { color-scheme: light dark; --page: #fff; --text: #1d2228; --faint: #59636e; --panel: #f3f5f7;
  --pass: #13753a; --fail: #b8321a; }
@media (prefers-color-scheme: dark) { :root { --page: #14181d; --text: #e3e7eb; --faint: #a0aab5;
  --panel: #20262d; --pass: #56cc85; --fail: #ff8a70; } svg [stroke^='#'], circle { filter: brightness(1.4); } }
body { margin: 0 auto; padding: 24px 16px; max-width: 1040px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; }
header { background: var(--panel); border-left: 6px solid var(--tone); border-radius: 6px; padding: 16px 20px; }
h1 { margin: 0; font-size: 24px; color: var(--tone); }
h2 { margin: 28px 0 8px; font-size: 17px; }
ul { margin: 0; padding-left: 20px; }
p { margin: 4px 0 10px; color: var(--faint); overflow-wrap: anywhere; }
.charts { display: grid; gap: 0 24px; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); }
svg { width: 100%; max-width: 560px; fill: currentColor; font-size: 12.5px; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 10px; text-align: right; white-space: nowrap; }
th { color: var(--faint); font-weight: 500; }
th:first-child, td:first-child { text-align: left; }
tr:nth-child(even) { background: var(--panel); }
bdi { display: inline-block; max-width: 26em; overflow: hidden; text-overflow: ellipsis; white-space: pre;
  vertical-align: bottom; font-family: ui-monospace, monospace; font-size: 13px; }
section bdi { max-width: 12em; } section th { white-space: normal; }
.bar { width: 160px; } .bar div { height: 12px; background: #2b8fd0; } .bar .missed { background: var(--fail); }
b { color: var(--fail); }
</style>
)";

/// Its direction of writing cannot leak into the row.
std::string verbatim(std::string_view words) {
  const std::string shown =
      escaped(words.substr(0, longest_key)) + (words.size() > longest_key ? "…" : "");
  return join("<bdi title='", shown, "'>", shown, "</bdi>");
}

std::string key_cell(const KeyValue& key) {
  if (const auto* real = std::get_if<double>(&key)) return verbatim(detail::text_of(*real, 15));
  return verbatim(std::visit([](const auto& held) { return detail::join(held); }, key));
}

/// The cells are HTML.
std::string table(std::string_view title, const Cells& header, const std::vector<Cells>& rows) {
  if (rows.empty()) return "";
  std::string html = join("<h2>", escaped(title), "</h2><div class='wide'><table>\n<tr>");
  for (const std::string& name : header) html += join("<th>", escaped(name), "</th>");
  for (const Cells& row : rows) {
    html += "\n<tr>";
    for (const std::string& cell : row) html += join("<td>", cell, "</td>");
  }
  return html + "\n</table></div>\n";
}

std::string chart(std::string_view title, const svg::Axis& x, const std::string& y_name,
                  Scale scale, std::vector<svg::Series> series) {
  double least = INFINITY;
  double most = 0;
  for (const svg::Series& line : series) {
    for (const auto& point : line.points) {
      least = std::min(least, point.second);
      most = std::max(most, point.second);
    }
  }
  const svg::Axis y{y_name, least > 0 && most > 30 * least ? 10.0 : 0.0,
                    [scale](double error) { return error_text(scale, error); }};
  const svg::Drawing drawing = svg::lines({0, 500, 200}, x, y, std::move(series));
  return join("<section><h2>", title, "</h2><svg role='img' aria-label='", title,
              "' viewBox='0 0 500 ", drawing.bottom, "'>\n", drawing.elements,
              "</svg></section>\n");
}

/// Adds a dashed level across the first series, unless it is so high that it would flatten that.
void add_level(std::vector<svg::Series>& series, const char* name, std::size_t colour,
               std::optional<double> level) {
  const auto& points = series.front().points;
  const auto near = [&](const auto& point) { return *level <= 20 * point.second; };
  if (!level || std::ranges::none_of(points, near)) return;
  svg::Series line{
      name, colour, true, {{points.front().first, *level}, {points.back().first, *level}}};
  series.push_back(std::move(line));
}

/// Flips have no spread, so their charts show the errors that cause them.
Scale spread_scale(const Audit& audit) {
  if (audit.fpr) return Scale::fpr;
  return audit.judged_by == Scale::flips ? Scale::absolute : audit.judged_by;
}

std::string name_of(Scale scale) {
  constexpr std::array names{"error", "relative error", "error in rank", "", "false-positive rate"};
  return names.at(static_cast<std::size_t>(scale));
}

std::string distribution_chart(const Audit& audit) {
  const Scale scale = spread_scale(audit);
  std::vector<svg::Series> series{{"measured", 0}};
  for (const auto [share, error] : audit.percentiles)
    series[0].points.emplace_back(1 / (1 - share), error);
  if (scale == audit.promised_on) add_level(series, "promised", 2, audit.promised);
  if (scale == audit.judged_by) add_level(series, "target", 1, audit::judged_limit(audit));
  const svg::Axis x{join("share of ", audit.fpr ? "seeds" : "answers", " within it"), 10,
                    [](double odds) { return detail::chance_text(1 - 1 / odds); }};
  return chart("Distribution of the error", x, name_of(scale), scale, std::move(series));
}

std::string place_name(const Audit& audit) {
  if (audit.errors.rank) return "quantile";
  return audit.promised_on == Scale::relative ? "different keys" : "true count";
}

std::string band_chart(const Audit& audit) {
  const Scale scale = audit.fpr                          ? Scale::fpr
                      : audit.promised_on == Scale::rank ? Scale::rank
                                                         : Scale::relative;
  std::vector<svg::Series> series{{audit.fpr ? "as keys first arrived" : "mean", 0}};
  if (!audit.fpr) series.insert(series.end(), {{"p99", 4}, {"worst", 3}});
  for (const auto& [from, to, errors] : audit.bands) {
    const Spread spread = scale == Scale::rank ? errors.rank.value_or(Spread()) : errors.relative;
    const std::array values{spread.mean, spread.p99, spread.worst};
    for (std::size_t i = 0; i < series.size(); ++i)
      series[i].points.emplace_back(errors.rank ? (from + to) / 2 : from, values[i]);
  }
  return chart(audit.errors.rank ? "Error against quantile" : "Error against frequency",
               {place_name(audit), audit.errors.rank ? 0.0 : 10.0,
                [](double place) { return number_text(place); }},
               name_of(scale), scale, std::move(series));
}

std::string size_chart(const Audit& audit) {
  if (audit.sizes.empty()) return "";
  std::vector<svg::Series> series{{"measured", 0}};
  for (const Audit::Size& size : audit.sizes)
    series[0].points.emplace_back(size.bytes, size.errors.judged);
  add_level(series, "target", 1, audit::judged_limit(audit));
  series.push_back({"this sketch", 4, false, {{audit.bytes, audit.errors.judged}}});
  if (const auto& best = audit.recommended)
    series.push_back({"recommended", 2, false, {{best->bytes, best->errors.judged}}});
  return chart("Error against memory", {"memory", 2, [](double bytes) { return size_text(bytes); }},
               audit::judged_name(audit), audit.judged_by, std::move(series));
}

std::string spread_table(const Audit& audit) {
  std::vector<Cells> rows;
  const auto add = [&](Scale scale, const Spread& spread) {
    Cells& row = rows.emplace_back(Cells{name_of(scale)});
    for (const double error : {spread.median, spread.p90, spread.p99, spread.p999, spread.worst})
      row.push_back(error_text(scale, error));
    row.push_back(audit.promised && scale == audit.promised_on ? error_text(scale, *audit.promised)
                                                               : "");
  };
  if (!audit.fpr) add(Scale::absolute, audit.errors.absolute);
  add(audit.fpr ? Scale::fpr : Scale::relative, audit.errors.relative);
  if (audit.errors.rank) add(Scale::rank, *audit.errors.rank);
  return table("Error", {"", "median", "p90", "p99", "p99.9", "worst", "promised"}, rows);
}

std::string judged_cell(const Audit& audit, const Errors& errors) {
  const bool is_within = errors.judged <= audit::judged_limit(audit).value_or(INFINITY);
  return join(errors.meets_target ? ""
              : is_within         ? "<b>missed elsewhere</b> "
                                  : "<b>missed</b> ",
              error_text(audit.judged_by, errors.judged));
}

std::string bar(const Errors& errors, double longest) {
  const double length = errors.judged < longest ? errors.judged / longest : longest > 0 ? 1 : 0;
  return join("<div class='bar'><div", errors.meets_target ? "" : " class='missed'",
              " style='width:", std::lround(100 * length), "%'></div></div>");
}

template <class Slices>
double most_judged(const Slices& slices) {
  double most = 0;
  for (const auto& slice : slices) most = std::max(most, slice.errors.judged);
  return most;
}

std::string group_chart(const Audit& audit) {
  const auto groups = std::span(audit.groups).first(std::min<std::size_t>(audit.groups.size(), 8));
  std::vector<Cells> rows;
  for (const auto& [name, errors] : groups)
    rows.push_back({key_cell(name), judged_cell(audit, errors), bar(errors, most_judged(groups))});
  return join("<section>", table("Worst groups", {"group", audit::judged_name(audit), ""}, rows),
              "</section>\n");
}

/// A row for each slice, with a bar for its judged error.
template <class Slice, class Name>
std::string slice_table(const Audit& audit, std::string_view title, const std::string& first_column,
                        const std::vector<Slice>& all, Name name) {
  const auto slices = std::span(all).first(std::min(all.size(), most_rows));
  std::vector<Cells> rows;
  for (const Slice& slice : slices) {
    const Errors& errors = slice.errors;
    Cells& row = rows.emplace_back(Cells{name(slice), number_text(errors.answers)});
    if (!audit.fpr) {
      row.insert(row.end(),
                 {number_text(errors.absolute.median), number_text(errors.absolute.worst),
                  percent_text(errors.relative.worst)});
    }
    row.push_back(judged_cell(audit, errors));
    row.push_back(bar(errors, most_judged(slices)));
  }
  Cells header{first_column, "answers"};
  if (!audit.fpr) header.insert(header.end(), {"median error", "worst", "worst relative"});
  header.insert(header.end(), {audit::judged_name(audit), ""});
  return table(title, header, rows);
}

std::string worst_table(const Audit& audit) {
  std::vector<Cells> rows;
  for (const Audit::Answer& answer : audit.worst) {
    const std::string asked = answer.question ? key_cell(*answer.question) : "";
    rows.push_back({answer.group
                        ? join(asked, answer.question ? " in " : "", key_cell(*answer.group))
                    : answer.question ? asked
                                      : "all keys",
                    detail::join(answer.seed), detail::text_of(answer.truth, 8),
                    detail::text_of(answer.estimate, 8)});
  }
  return table(audit.fpr ? "Keys that read as present before they were added" : "Worst answers",
               {"asked about", "seed", "truth", "answer"}, rows);
}

std::string summary(const Audit& audit, std::string_view subject) {
  const std::vector<std::string> lines = findings(audit);
  const bool judged = audit.promise_holds || audit.options.target.any();
  std::string html =
      join("<title>Audit of ", escaped(subject), "</title>\n<header style='--tone: var(",
           !judged          ? "--faint"
           : audit.passed() ? "--pass"
                            : "--fail",
           ")'><h1>", escaped(lines[0]), "</h1>\n<p>", escaped(audit.kind), " ",
           escaped(to_command_line(audit.plan.arguments)), " on ", verbatim(subject), ": ",
           number_text(audit.rows), " rows, ", audit.checked_share < 1 ? "about " : "",
           number_text(static_cast<double>(audit.checked_keys) / audit.checked_share),
           " different keys, ", audit.options.seeds.value_or(0),
           audit.options.seeds == 1U ? " seed" : " seeds", "</p>\n<ul>\n");
  for (const std::string& line : std::span(lines).subspan(1))
    html += join("<li>", escaped(line), "</li>\n");
  return html + "</ul></header>\n";
}

}  // namespace

std::string to_html(const Audit& audit, std::string_view subject) {
  const std::string groups_title =
      audit.group_count <= most_rows
          ? "Groups, from the worst down"
          : join("The worst ", most_rows, " of ", number_text(audit.group_count), " groups");
  return join(head, summary(audit, subject), spread_table(audit), "<h2>What is promised</h2><p>",
              escaped(to_string(audit.plan.guarantee)), "</p>\n<div class='charts'>\n",
              distribution_chart(audit), band_chart(audit), size_chart(audit), group_chart(audit),
              "</div>\n",
              slice_table(audit, groups_title, "group", audit.groups,
                          [](const Audit::Group& group) { return key_cell(group.name); }),
              slice_table(audit, join("By ", place_name(audit)), place_name(audit), audit.bands,
                          [&](const Audit::Band& band) { return to_string(audit, band); }),
              slice_table(audit, "Sizes that were tried", "size", audit.sizes,
                          [](const Audit::Size& size) {
                            return join(size_text(size.bytes), " ",
                                        verbatim(to_command_line(size.arguments)));
                          }),
              worst_table(audit), "</html>\n");
}

void save_html(const Audit& audit, std::string_view subject, const std::filesystem::path& path) {
  const auto is_page = [](std::span<const std::byte> old) {
    return detail::chars_of(old).starts_with(head.substr(0, head.find('\n')));
  };
  detail::save_text(path, {"report", is_page}, to_html(audit, subject));
}

}  // namespace sketchline
