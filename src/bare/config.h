/* The build's options and their defaults. Set them with -D, or in a header named by
 * -DTARE_BARE_CONFIG='"file.h"'. Only tare's own files need them. */
#pragma once

#ifdef TARE_BARE_CONFIG
#include TARE_BARE_CONFIG
#endif

/* With the firmware's probes compiled out, compat/perf.h still needs the clock. */
#undef TARE_DISABLE

/* ESP-IDF says which chip it builds for. These have Espressif's own counter in place of mcycle. */
#if defined(__riscv) && __has_include("sdkconfig.h")
#include "sdkconfig.h"
#if !defined(TARE_BARE_ESP32C3) &&                                               \
    (defined(CONFIG_IDF_TARGET_ESP32C2) || defined(CONFIG_IDF_TARGET_ESP32C3) || \
     defined(CONFIG_IDF_TARGET_ESP32C6) || defined(CONFIG_IDF_TARGET_ESP32H2))
#define TARE_BARE_ESP32C3
#endif
#endif

#if defined(TARE_BARE_USER_SOURCE)
#define TARE_USES_USER
#elif defined(TARE_BARE_CFU)
#define TARE_USES_CFU
#elif defined(TARE_BARE_ESP32C3)
#define TARE_USES_ESP32C3
#elif defined(__riscv)
#define TARE_USES_RISCV
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define TARE_USES_CORTEX_M
#else
#define TARE_USES_USER
#endif

#ifndef TARE_BARE_COUNTERS
#ifdef TARE_USES_RISCV
#define TARE_BARE_COUNTERS 2
#else
#define TARE_BARE_COUNTERS 1
#endif
#endif

#ifndef TARE_BARE_REGIONS
#define TARE_BARE_REGIONS 32
#endif
#ifndef TARE_BARE_DEPTH
#define TARE_BARE_DEPTH 12
#endif
#ifndef TARE_BARE_LAYERS
#define TARE_BARE_LAYERS 128
#endif
#ifndef TARE_BARE_TASKS
#define TARE_BARE_TASKS 0
#endif
#ifndef TARE_BARE_HANDLES
#define TARE_BARE_HANDLES 16
#endif
#ifndef TARE_BARE_NAME_BYTES
#define TARE_BARE_NAME_BYTES 256
#endif
#ifndef TARE_BARE_STATISTICS
#define TARE_BARE_STATISTICS 0
#endif
#ifndef TARE_BARE_BINS
#define TARE_BARE_BINS 256
#endif
#ifndef TARE_BARE_TABLE
#define TARE_BARE_TABLE 1
#endif

/* Such a build wants every byte, and settles for wider bounds. */
#define TARE_IS_MINIMAL (!TARE_BARE_TABLE && !TARE_BARE_LAYERS)

_Static_assert(TARE_BARE_COUNTERS >= 1 && TARE_BARE_COUNTERS <= 8, "TARE_BARE_COUNTERS is 1 to 8");
_Static_assert(TARE_BARE_REGIONS >= 2 && TARE_BARE_REGIONS <= 4095,
               "TARE_BARE_REGIONS is 2 to 4095");
_Static_assert(TARE_BARE_DEPTH >= 2 && TARE_BARE_DEPTH <= 64, "TARE_BARE_DEPTH is 2 to 64");
_Static_assert(TARE_BARE_LAYERS >= 0 && TARE_BARE_LAYERS <= 65534,
               "TARE_BARE_LAYERS is 0 to 65534");
_Static_assert(TARE_BARE_TASKS >= 0 && TARE_BARE_TASKS < TARE_BARE_REGIONS,
               "each task takes one of TARE_BARE_REGIONS");
_Static_assert(TARE_BARE_BINS >= 1, "TARE_BARE_BINS is at least 1");
