/* Which of the built-in metrics this machine's CPU can count. */
#pragma once

#include "analysis/metrics/choice.h"

/* tare_metrics_choose() for this CPU. */
int tare_metrics_parse(struct tare_metrics **metrics, const char *text);
