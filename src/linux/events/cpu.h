/* What kind of CPU this is, and so which of the built-in metrics it can count. */
#pragma once

#include "analysis/metrics/choice.h"

/* tare_metrics_choose() for this CPU. */
int tare_metrics_parse(struct tare_metrics **metrics, const char *text);
