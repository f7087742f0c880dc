/* Telling a change in the work from a change in where the code landed. */
#pragma once

#include "bench/link.h"
#include "model/model.h"

/* Notes each benchmark whose time differs from its baseline's though its instructions do not. Where
 * those were not counted, the simulator counts them, if the command is there to run it. */
void tare_explain_placement(const struct tare_bench_program *programs, int program_count,
                            int (*stop)(void), struct tare_profile *profile);
