// The least that a user of one sketch links.
#include <sketchline/bloom_filter.h>

int main(int argc, char** argv) {
  sketchline::BloomFilter seen({.capacity = 1000});
  seen.add(argv[0]);
  return seen.contains(argv[0]) && !seen.contains(argv[argc - 1] + 1) ? 0 : 1;
}
