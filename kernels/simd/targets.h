// The instruction sets to compile for. Include it before any Highway header.
#pragma once

#include "reference/reference.h"

// The low 15 bits are Highway's x86 targets, and the next 15 Arm's. Those left out add build time
// and size, but no speed here.
#define HWY_DISABLED_TARGETS \
  (0x3FFFFFFFLL &            \
   ~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_SVE | HWY_SVE_256 | HWY_SVE2_128))

// Highway's assertions call its library, and only its headers are used.
#define HWY_IS_DEBUG_BUILD 0

// Highway always compiles an emulated target. The reference kernels serve such CPUs instead.
#define SKETCHLINE_VECTOR_TARGET (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

/// Defines a family's table, from the kernels of that name in each target's namespace.
#define SKETCHLINE_EXPORT(name)                                             \
  constinit decltype(sketchline::kernels::name) sketchline::kernels::name { \
    &reference::name, HWY_CHOOSE_TARGET_LIST(name)                          \
  }
