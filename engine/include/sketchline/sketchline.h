// The whole public API, layer by layer, except parallel ingest, which is in
// <sketchline/parallel.h>. A header includes only those of its own layer and of the layers above
// it.
#pragma once

// core/base
#include "sketchline/backend.h"
#include "sketchline/bounds.h"
#include "sketchline/error.h"
#include "sketchline/memory.h"
#include "sketchline/runtime.h"
#include "sketchline/version.h"

// core/keys
#include "sketchline/arrow.h"
#include "sketchline/arrow_abi.h"
#include "sketchline/hasher.h"
#include "sketchline/key.h"
#include "sketchline/keys.h"
#include "sketchline/splitter.h"
#include "sketchline/weight.h"

// core/sketch
#include "sketchline/abilities.h"
#include "sketchline/any_sketch.h"
#include "sketchline/guarantee.h"
#include "sketchline/health.h"
#include "sketchline/kind.h"
#include "sketchline/layout.h"
#include "sketchline/sketch.h"
#include "sketchline/top_keys.h"
#include "sketchline/view.h"

// families
#include "sketchline/bloom_filter.h"
#include "sketchline/count_min.h"
#include "sketchline/counting_bloom.h"
#include "sketchline/cuckoo_filter.h"
#include "sketchline/dd_sketch.h"
#include "sketchline/distinct_counter.h"
#include "sketchline/exa_log_log.h"
#include "sketchline/hyper_log_log.h"
#include "sketchline/in_place.h"
#include "sketchline/quantile_sketch.h"
#include "sketchline/reservoir.h"
#include "sketchline/scalable_bloom.h"
#include "sketchline/t_digest.h"
#include "sketchline/top_k.h"

// composites
#include "sketchline/concurrent.h"
#include "sketchline/foreign.h"
#include "sketchline/grouped.h"
#include "sketchline/rate_limiter.h"
#include "sketchline/sliding_window.h"
#include "sketchline/value_type.h"

// registry
#include "sketchline/registry.h"

// audit
#include "sketchline/audit.h"
#include "sketchline/monitor.h"
#include "sketchline/plan.h"
#include "sketchline/recording.h"
