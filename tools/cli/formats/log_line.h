// The named fields of a line in Common or Combined Log Format:
//   client ident user [time] "method path protocol" status bytes "referrer" "agent"
#pragma once

#include <sketchline/splitter.h>

#include <array>
#include <cstdint>
#include <string_view>

#include "text/strings.h"

namespace sketchline::cli {

class LogLine {
 public:
  enum Part : std::uint8_t { client, time, method, path, status, bytes, referrer, agent };
  static constexpr std::array<std::string_view, 8> names{"client", "time",  "method",   "path",
                                                         "status", "bytes", "referrer", "agent"};
  /// Splitting at the quotes leaves only short, regular pieces to look through.
  static constexpr Dialect dialect{.fields = Dialect::Fields::delimited, .delimiter = '"'};

  /// Returns whether the line has this format.
  bool read(SplitRecord line) {
    std::size_t next = 0;
    start_ = line[next++];
    // The user's name may be "", or have quotes.
    while (!start_.ends_with("] ") && next < line.size())
      start_ = {start_.begin(), line[next++].end()};
    request_ = take_quoted(line, next);
    if (is_null(request_)) return false;
    result_ = line[next++];
    referrer_ = agent_ = {};
    has_stray_quote_ = false;
    if (line.size() >= next + 4) {
      referrer_ = take_quoted(line, next);
      if (next < line.size() && line[next] == " ") agent_ = take_quoted(line, ++next);
      has_stray_quote_ = is_combined() && next + 1 < line.size() && !has_whole_fields(line, next);
    }
    return read_start() && result_.size() > 5 && result_[0] == ' ' && is_digit(result_[1]) &&
           is_digit(result_[2]) && is_digit(result_[3]) && result_[4] == ' ';
  }

  bool is_combined() const { return !is_null(agent_); }

  /// Whether the agent or the referrer has a quote that is not escaped, so that its end is unknown.
  bool has_stray_quote() const { return has_stray_quote_; }

  /// A request that is not HTTP, such as `-`, has no method and no path.
  std::string_view operator[](Part part) const {
    switch (part) {
      case client:
        return client_;
      case time:
        return time_;
      case method:
      case path:
        return request_part(part);
      case status:
        return result_.substr(1, 3);
      case bytes:
        return first_word(without_returns(result_.substr(5)));
      case referrer:
        return referrer_;
      case agent:
        return agent_;
    }
    return {};
  }

 private:
  static std::string_view first_word(std::string_view text) {
    return text.substr(0, text.find(' '));
  }

  /// Joins the pieces between which a backslash escapes the quote. Null if no quote closes them.
  static std::string_view take_quoted(SplitRecord line, std::size_t& next) {
    for (const std::size_t first = next; next + 1 < line.size();) {
      const std::string_view piece = line[next++];
      if (!piece.ends_with('\\') || (piece.size() - piece.find_last_not_of('\\')) % 2 == 1)
        return {line[first].begin(), piece.end()};
    }
    return {};
  }

  /// Whether the pieces after the agent are further fields, whose own quotes pair up.
  static bool has_whole_fields(SplitRecord line, std::size_t next) {
    if (line[next].find_first_of(" \t,|") != 0) return false;
    while (next + 1 < line.size()) {
      if (is_null(take_quoted(line, ++next))) return false;
    }
    return true;
  }

  bool read_start() {
    constexpr std::size_t usual_time = std::string_view("[17/May/2015:10:05:03 +0000] ").size();
    const bool usual = start_.size() > usual_time && start_[start_.size() - usual_time] == '[';
    const std::size_t open = usual ? start_.size() - usual_time : start_.rfind('[');
    if (open == std::string_view::npos) return false;
    time_ = start_.substr(open + 1, start_.size() - open - 3);
    const std::string_view who = start_.substr(0, open);
    client_ = first_word(who);
    // A further word before the time would be a virtual host or a proxy, in the client's place.
    const std::string_view user = who.substr(client_.size());
    return !client_.empty() &&
           (user.starts_with(" - ") || std::count(user.begin(), user.end(), ' ') == 3);
  }

  std::string_view request_part(Part part) const {
    const std::size_t gap = request_.starts_with("GET ") ? 3 : request_.find(' ');
    if (gap == std::string_view::npos) return {};
    if (part == method) return request_.substr(0, gap);
    const std::string_view rest = request_.substr(gap + 1);
    constexpr std::size_t usual_protocol = std::string_view(" HTTP/1.1").size();
    if (rest.size() > usual_protocol && rest.substr(rest.size() - usual_protocol, 6) == " HTTP/")
      return rest.substr(0, rest.size() - usual_protocol);
    return rest.substr(0, rest.rfind(" HTTP/"));
  }

  std::string_view start_;
  std::string_view client_;
  std::string_view time_;
  std::string_view request_;
  std::string_view result_;
  std::string_view referrer_;
  std::string_view agent_;
  bool has_stray_quote_ = false;
};

}  // namespace sketchline::cli
