/* A flow monitor in C. It takes packets in bursts of 32, as a router does, and reports the heavy
 * flows and the number of sources. Both sketches live in one static arena and never grow, so no
 * packet causes an allocation. The traffic is simulated: three heavy flows among 200,000 sources.
 */
#include <inttypes.h>
#include <sketchline/sketchline_c.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { burst_size = 32, burst_count = 50000, source_count = 200000, max_heavy = 16 };
static const uint64_t heavy_bytes = 20000000;

/* It has no padding, because a key is all of its bytes. */
typedef struct {
  uint32_t source;
  uint32_t destination;
  uint16_t source_port;
  uint16_t destination_port;
  uint32_t protocol;
} Flow;

typedef struct {
  Flow flows[burst_size];
  uint32_t sources[burst_size];
  uint64_t lengths[burst_size];
} Burst;

typedef struct {
  sketchline_sketch* flow_bytes;
  sketchline_sketch* sources;
  Flow heavy[max_heavy];
  size_t heavy_count;
} Monitor;

typedef struct {
  _Alignas(64) unsigned char bytes[2 << 20];
  size_t used;
  size_t allocations;
} Arena;

static void* allocate_from(void* context, size_t size, size_t alignment) {
  Arena* const arena = context;
  const size_t start = (arena->used + alignment - 1) / alignment * alignment;
  if (size > sizeof arena->bytes - start) return nullptr;
  arena->used = start + size;
  ++arena->allocations;
  return arena->bytes + start;
}

static sketchline_error error;

static void check(sketchline_status status) {
  if (status == SKETCHLINE_OK) return;
  fprintf(stderr, "flow_monitor: %s\n", error.message);
  exit(1);
}

static void receive(Burst* burst, uint32_t first_packet) {
  for (uint32_t i = 0; i < burst_size; ++i) {
    const uint32_t packet = first_packet + i;
    const uint32_t source = packet % 16 == 0 ? packet % 3 : 3 + packet / 2 % source_count;
    burst->flows[i] = (Flow){source, 0x0A000001, (uint16_t)(1024 + source % 50000), 443, 6};
    burst->sources[i] = source;
    burst->lengths[i] = source < 3 ? 1500 : 64 + packet % 500;
  }
}

static void note_heavy(Monitor* monitor, const Flow* flow) {
  for (size_t i = 0; i < monitor->heavy_count; ++i) {
    if (memcmp(&monitor->heavy[i], flow, sizeof *flow) == 0) return;
  }
  if (monitor->heavy_count < max_heavy) monitor->heavy[monitor->heavy_count++] = *flow;
}

static void watch(Monitor* monitor, const Burst* burst) {
  sketchline_keys flows = {.layout = SKETCHLINE_FIXED_WIDTH,
                           .data = burst->flows,
                           .count = burst_size,
                           .width = sizeof(Flow)};
  const sketchline_keys sources = {
      .layout = SKETCHLINE_U32, .data = burst->sources, .count = burst_size};
  uint64_t hashes[burst_size];
  uint64_t totals[burst_size];

  /* The sources are counted while the flows' counters are on their way from memory. */
  check(sketchline_hash(monitor->flow_bytes, &flows, hashes, &error));
  check(sketchline_prefetch(monitor->flow_bytes, &flows, &error));
  check(sketchline_add(monitor->sources, &sources, nullptr, &error));
  check(sketchline_add(monitor->flow_bytes, &flows, burst->lengths, &error));
  check(sketchline_query(monitor->flow_bytes, &flows, totals, &error));
  /* An estimate is never too low, so no heavy flow is missed. */
  for (size_t i = 0; i < burst_size; ++i) {
    if (totals[i] >= heavy_bytes) note_heavy(monitor, &burst->flows[i]);
  }
}

int main(void) {
  static Arena arena;
  const sketchline_options options = {.allocator = {.allocate = allocate_from, .context = &arena}};
  /* "wide" and "dense" give each sketch its final form at once. */
  const sketchline_parameter counters[] = {{.name = "bytes", .number = 1 << 20},
                                           {.name = "wide", .number = 1}};
  const sketchline_parameter registers[] = {{.name = "dense", .number = 1}};
  Monitor monitor = {};
  check(sketchline_create("count-min", counters, 2, &options, &monitor.flow_bytes, &error));
  check(sketchline_create("hll", registers, 1, &options, &monitor.sources, &error));

  const size_t allocations = arena.allocations;
  for (uint32_t number = 0; number < burst_count; ++number) {
    Burst burst;
    receive(&burst, number * burst_size);
    watch(&monitor, &burst);
  }

  sketchline_bounds sources;
  check(sketchline_distinct(monitor.sources, 0.99, &sources, &error));
  printf("sources %.0f\nheavy_flows %zu\n", sources.estimate, monitor.heavy_count);
  for (size_t i = 0; i < monitor.heavy_count; ++i) {
    uint64_t bytes = 0;
    check(sketchline_query_bytes(monitor.flow_bytes, &monitor.heavy[i], sizeof(Flow), &bytes,
                                 &error));
    printf("bytes_from_%" PRIu32 " %" PRIu64 "\n", monitor.heavy[i].source, bytes);
  }
  printf("allocations_while_watching %zu\n", arena.allocations - allocations);
  sketchline_free(monitor.flow_bytes);
  sketchline_free(monitor.sources);
  return 0;
}
