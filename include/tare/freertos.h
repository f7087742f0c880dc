/* Gives each FreeRTOS task its own regions. Include it at the end of FreeRTOSConfig.h, and compile
 * tare's files with TARE_BARE_TASKS set to the most tasks there will be, the idle task included. */
#ifndef TARE_FREERTOS_H
#define TARE_FREERTOS_H

/* Some ports include FreeRTOSConfig.h in their assembly. */
#if !defined(__ASSEMBLER__) && !defined(TARE_DISABLE)

#include "bare.h"

#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "tare counts on one core"
#endif

/* If a tracer has the kernel's hook already, add this to its definition. */
#define TARE_FREERTOS_SWITCHED_IN() tare_bare_switch(pxCurrentTCB, pxCurrentTCB->pcTaskName)

#ifndef traceTASK_SWITCHED_IN
#define traceTASK_SWITCHED_IN() TARE_FREERTOS_SWITCHED_IN()
#elif !defined(TARE_FREERTOS_OWN_HOOK)
#error \
    "add TARE_FREERTOS_SWITCHED_IN() to traceTASK_SWITCHED_IN(), and define TARE_FREERTOS_OWN_HOOK"
#endif

#else
#define TARE_FREERTOS_SWITCHED_IN()
#endif

#endif
