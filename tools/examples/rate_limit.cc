// Limits each client to 100 requests a minute, for ten minutes in which one client floods.
#include <sketchline/sketchline.h>

#include <cstdint>
#include <iostream>
#include <string>

int main() try {
  constexpr sketchline::Time minute = 60'000;
  // A real server adds a secret `.seed`, since its clients choose their keys.
  sketchline::RateLimiter limiter({.limit = 100, .length = minute, .traffic = 100'000});

  std::uint64_t flood_admitted = 0;
  std::uint64_t others_refused = 0;
  for (sketchline::Time now = 0; now < 10 * minute; ++now) {
    // This clock is trusted, so it may jump after a quiet spell. Times from packets would go only
    // to `allow`, which refuses a wild one.
    limiter.advance_to(now);
    flood_admitted += limiter.allow(now, "203.0.113.9") ? 1 : 0;
    others_refused += limiter.allow(now, "client" + std::to_string(now % 5000)) ? 0 : 1;
  }
  std::cout << "flood_requests 600000\nflood_admitted " << flood_admitted << "\nothers_refused "
            << others_refused << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
